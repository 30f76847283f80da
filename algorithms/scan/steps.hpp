// What the plans of scan, reduce and recurrence share.
#pragma once

#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/scan.hpp>

namespace bplg::detail {

// The type that an operation is compiled for. Signed sums and products are the bits of unsigned ones, which
// alone may wrap around. Refuses an operation that the elements lack.
ElementType working_type(const char* function, Operation op, ElementType elements);

// f(T{}) for the T, among those given, that an array of `type` is computed in.
template <class First, class... Rest, class F>
auto for_type(ElementType type, const F& f) {
  if constexpr (sizeof...(Rest) > 0) {
    if (element_type_of<First> != computed_type(type)) return for_type<Rest...>(type, f);
  }
  return f(First{});
}

template <class F>
auto for_floats(ElementType type, const F& f) {
  return for_type<float, double, Complex<float>, Complex<double>>(type, f);
}
template <class F>
auto for_unsigned(ElementType type, const F& f) {
  return for_type<std::uint32_t, std::uint64_t>(type, f);
}
template <class F>
auto for_summable(ElementType type, const F& f) {
  return holds_integers(type) ? for_unsigned(type, f) : for_floats(type, f);
}
template <class F>
auto for_ordered(ElementType type, const F& f) {
  return for_type<float, double, std::int32_t, std::int64_t, std::uint32_t, std::uint64_t>(type, f);
}

// An input of that shape whose elements are all `value`, in the type that `type` is computed in.
Operand filled(Planner& planner, ElementType type, const Dims& shape, double value);

// The steps of a recurrence on a, b and h[−1].
std::vector<Step> recurrence_steps(ElementType type, Size length, bool exclusive);

}  // namespace bplg::detail
