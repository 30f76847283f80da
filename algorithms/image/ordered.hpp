// What the filters that only compare values share.
#pragma once

#include <bplg/algorithms/image/call.hpp>

namespace bplg::detail::imaging {

// The narrowest type that a filter is compiled for, and that holds the input and the border's constant as the
// output would.
ElementType ordered_type(const char* function, const InputView& in, const InputView& out,
                         const image::FilterOptions& options);

// f(a value of that type)
template <class F>
Step in_ordered_type(ElementType type, const F& f) {
  using T = ElementType;
  return type == T::uint8     ? f(std::uint8_t{})
         : type == T::int16   ? f(std::int16_t{})
         : type == T::uint16  ? f(std::uint16_t{})
         : type == T::int64   ? f(std::int64_t{})
         : type == T::float32 ? f(0.0F)
                              : f(0.0);
}

}  // namespace bplg::detail::imaging
