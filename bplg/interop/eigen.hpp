// Views of Eigen objects. Whoever holds one has included Eigen, so this header need not.
#pragma once

#include <bplg/core/view.hpp>

namespace Eigen {  // NOLINT(readability-identifier-naming)
template <class Derived>
class DenseBase;
}

namespace bplg {
namespace detail {

// A segment derives from the DenseBase of a block, not from its own, so let overloading find the base.
template <class Derived>
void accept_eigen(const Eigen::DenseBase<Derived>*);
template <class Object>
using AcceptEigen = decltype(accept_eigen(std::declval<std::remove_reference_t<Object>*>()));

template <class Object>
inline constexpr bool is_eigen = valid<AcceptEigen, Object>;

template <class Object>
inline constexpr bool has_own_view<Object, std::enable_if_t<is_eigen<Object>>> = true;

template <class Object>
using RowStrideOf = decltype(std::declval<Object&>().rowStride());

// Whether the object is memory with strides, and not a formula such as a + b.
template <class Object>
inline constexpr bool is_stored = valid<RowStrideOf, Object>&& valid<DataOf, Object>;

}  // namespace detail

/// A view of an Eigen vector, matrix, array, block or map, without a copy. What Eigen knows at compile time
/// to be a vector has one axis. All else has two, (rows, columns), whatever its storage order. The object may
/// be a temporary, as blocks and maps are, but its memory must outlive the view.
template <class Object, class = std::enable_if_t<detail::is_eigen<Object>>>
auto view(Object&& object) {
  using Plain = std::remove_reference_t<Object>;
  static_assert(detail::is_stored<Plain>,
                "bplg: this Eigen expression is not in memory; assign it to a matrix and view that");
  if constexpr (Plain::IsVectorAtCompileTime) {
    const auto stride = Plain::RowsAtCompileTime == 1 ? object.colStride() : object.rowStride();
    return view(object.data(), Dims(object.size()), Dims(stride));
  } else {
    return view(object.data(), Dims(object.rows(), object.cols()),
                Dims(object.rowStride(), object.colStride()));
  }
}

}  // namespace bplg
