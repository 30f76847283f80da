// Floyd and Steinberg's error diffusion. Each element is rounded to black or white, and passes its error on:
//
//            ·    7
//       3    5    1       sixteenths
//
// The terms are added in the order of the serial loop. Each ends in a division by 16, which is exact, so it
// makes no difference whether a compiler fuses it with the sum.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

template <class T>
struct Dither {
  static constexpr const char* name = "dither";
  using Network = Serial<2>;

  template <class V>
  struct State {
    V error, is_white;
  };

  T black, white;

  template <class Above>
  BPLG_FN State<T> operator()(const State<T>& left, const Above& above, T x) const {
    const auto share = [](const State<T>& from, T sixteenths)
                           BPLG_INLINE { return from.error * sixteenths * T(0.0625); };
    const T value =
        x - black + share(above(-1), 1) + share(above(0), 5) + share(above(1), 3) + share(left, 7);
    const T range = white - black, is_white = static_cast<T>(value >= range * T(0.5));
    return {bplg::is_finite(value) ? value - is_white * range : 0, is_white};
  }

  BPLG_FN unsigned char leave(const State<T>& state) const { return state.is_white != 0; }
};

}  // namespace bplg::detail::imaging
