/// A view describes an array that it does not own: a pointer, an element type, a shape, strides and a device.
///
///   element (i, j, …) is data[i · strides[0] + j · strides[1] + …]
///
/// Strides count elements, and are row-major by default. They may be negative, and zero on an input.
#pragma once

#include <bplg/core/device.hpp>
#include <bplg/core/dims.hpp>
#include <bplg/core/element_type.hpp>
#include <bplg/core/table.hpp>

#include <tuple>

namespace bplg {

/// A view to read from, whose element type is known only at run time. Any view converts to it.
class InputView {
 public:
  /// Without strides it is row-major.
  InputView(const void* data, ElementType type, const Dims& shape, Device device = {});
  InputView(const void* data, ElementType type, const Dims& shape, const Dims& strides, Device device = {});

  /// size() is the number of elements.
  const void* data() const { return data_; }
  ElementType type() const { return type_; }
  Device device() const { return device_; }
  const Dims& shape() const { return shape_; }
  const Dims& strides() const { return strides_; }
  int rank() const { return shape_.size(); }
  Size size() const { return size_; }

 private:
  const void* data_;
  ElementType type_;
  Device device_;
  Size size_;
  Dims shape_, strides_;
};

/// An `InputView` that may be written.
class OutputView : public InputView {
 public:
  // Not inline: GCC would see fresh memory go to a pointer to const, and warn that it is read uninitialised.
  /// Without strides it is row-major.
  OutputView(void* data, ElementType type, const Dims& shape, Device device = {});
  OutputView(void* data, ElementType type, const Dims& shape, const Dims& strides, Device device = {});

  /// The first element.
  void* data() const { return const_cast<void*>(InputView::data()); }
};

/// What `view` returns: an `OutputView` whose type is known at compile time, or an `InputView` if `T` is
/// const.
template <class T>
class View : public std::conditional_t<std::is_const_v<T>, InputView, OutputView> {
  using Base = std::conditional_t<std::is_const_v<T>, InputView, OutputView>;

 public:
  using Value = T;  ///< the element type

  /// Without strides it is row-major.
  View(T* data, const Dims& shape, Device device = {}) : Base(data, element_type_of<T>, shape, device) {}
  View(T* data, const Dims& shape, const Dims& strides, Device device = {})
      : Base(data, element_type_of<T>, shape, strides, device) {}

  /// From View<float> to View<const float>.
  template <class Writable,
            class = std::enable_if_t<std::is_same_v<const Writable, T> && !std::is_const_v<Writable>>>
  View(const View<Writable>& view) : Base(view) {}  // NOLINT(google-explicit-constructor)

  /// The first element.
  T* data() const { return static_cast<T*>(Base::data()); }
};

/// Several arrays that an operator reads or writes side by side. Inputs broadcast as in NumPy.
template <class... T>
struct Zip {
  std::tuple<View<T>...> views;
};
template <class... T>
Zip<T...> zip(const View<T>&... views) {
  return {{views...}};
}

namespace detail {

// The offsets, in elements, of the first and last element in memory. Zero for an empty view.
struct Reach {
  Size lowest = 0, highest = 0;
};
Reach reach_of(const Dims& shape, const Dims& strides);

void check_within(const InputView& view, Size container_size);

// Between a view and the Table that holds it.
TableHeader table_header(const InputView& view);
InputView view_of_table(const TableHeader& header);

template <class U, class T>
TableHeader table_header(const View<U>& view, List<T> /*entries*/) {
  static_assert(same<Element<U>, Element<T>>, "bplg: the view's elements are not of the table's type");
  return table_header(view);
}

template <class Container>
using DataOf = decltype(std::declval<Container&>().data());

// Thrust's device containers hand out a pointer wrapped in a class.
template <class Container, class... Layout>
auto view_of_container(Container& container, const Layout&... layout) {
  const auto checked = [&](auto* data, Device device) {
    View<std::remove_pointer_t<decltype(data)>> result(data, layout..., device);
    check_within(result, static_cast<Size>(container.size()));
    return result;
  };
  if constexpr (std::is_pointer_v<DataOf<Container>>) {
    return checked(container.data(), Device::cpu());
  } else {
    return checked(container.data().get(), Device::cuda());
  }
}

// Specialised for a container whose data() and size() do not describe it, such as an Eigen block.
template <class Container, class = void>
inline constexpr bool has_own_view = false;

template <class Container>
using IfContainer = std::enable_if_t<valid<DataOf, Container> && !has_own_view<std::remove_cv_t<Container>>>;

}  // namespace detail

/// Views of raw memory, which is on the host unless `device` says otherwise. A null pointer is enough for
/// planning.
template <class T>
View<T> view(T* data, const Dims& shape, Device device = {}) {
  return {data, shape, device};
}
template <class T>
View<T> view(T* data, const Dims& shape, const Dims& strides, Device device = {}) {
  return {data, shape, strides, device};
}

/// Views of a `std::vector`, `std::array`, `thrust::device_vector` or the like. They know their device, and
/// are checked against the container's size. Without a shape the view is 1-D.
template <class Container, class = detail::IfContainer<Container>>
auto view(Container& container) {
  return detail::view_of_container(container, Dims(container.size()));
}
template <class Container, class = detail::IfContainer<Container>>
auto view(Container& container, const Dims& shape) {
  return detail::view_of_container(container, shape);
}
template <class Container, class = detail::IfContainer<Container>>
auto view(Container& container, const Dims& shape, const Dims& strides) {
  return detail::view_of_container(container, shape, strides);
}

}  // namespace bplg
