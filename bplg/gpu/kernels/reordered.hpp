// An array whose element i lies at place Order(i). It lets a stage leave its results where the first pass of
// an interleaved network will want them, so that this pass too can work in place.
#pragma once

#include <bplg/gpu/kernels/parameters.hpp>

namespace bplg::detail::gpu {

template <class Inner, class Order>
struct Reordered {
  using Raw = void;
  static constexpr bool widens = Inner::widens;
  static constexpr int run_bytes = 0;

  static BPLG_DEVICE Size place(Size i) { return Order::template of<Size>(static_cast<unsigned>(i)); }

  template <int Wide, class Line>
  static BPLG_DEVICE auto read(Parameters parameters, const Line& line, Size base, Size offset) {
    return Inner::template read<Wide>(parameters, line, place(base + offset), 0);
  }

  template <int Wide, class Line, class T>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    Inner::template write<Wide>(parameters, line, place(base + offset), 0, value);
  }
};

}  // namespace bplg::detail::gpu
