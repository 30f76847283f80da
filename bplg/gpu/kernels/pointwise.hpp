// The kernel of a Map on arrays of any real types. Each thread takes a few vectors of a row.
#pragma once

#include <bplg/gpu/kernels/volume.hpp>

namespace bplg::detail::gpu {

// The grid counts vectors of `Width` along axis 0. There, bit k of `Repeated` gives input k a stride of 0.
template <int WordCount, class Frame, int Threads, int Width, int Vectors, int Repeated>
BPLG_KERNEL(Threads, 1)
void pointwise_kernel(const BPLG_GRID_CONSTANT Words<WordCount> words) {
  using Index = typename Frame::Index;
  const Frame frame{{words.item}};
  const auto number_of = [](int v) {
    return (static_cast<Index>(block_index()) * Vectors + v) * Threads + thread_index();
  };
  const auto place_of = [&](int v) {
    auto place = frame.place_of(number_of(v));
    place.item[0] *= Width;
    return place;
  };
  const auto apply = [&](const typename Frame::In& x) { return apply_map(frame.op(), x, TableReader{}); };

  bool whole =
      frame.parameters.word[aligned_word] == aligned_for_vectors && number_of(Vectors - 1) < frame.threads();
  BPLG_UNROLL
  for (int v = 0; v < Vectors; ++v) whole = whole && place_of(v).item[0] + Width <= frame.length(0);
  if (!whole) {
    BPLG_UNROLL_BY(1)
    for (int i = 0; i < Vectors * Width && number_of(i / Width) < frame.threads(); ++i) {
      auto place = place_of(i / Width);
      place.item[0] += i % Width;
      if (place.item[0] < frame.length(0)) frame.write(place, apply(frame.template read<false>(place)));
    }
    return;
  }

  typename Frame::In x[Vectors][Width];
  static_for<Frame::inputs>([&](auto k) {
    constexpr int input = decltype(k)::value, count = (Repeated >> input & 1) != 0 ? 1 : Width;
    using Vector = Values<Stored<typename Frame::template Input<input>>, count>;
    BPLG_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const auto vector = load<Vector, sizeof(Vector)>(frame.address(input, place_of(v)));
      BPLG_UNROLL
      for (int i = 0; i < Width; ++i) Frame::template set<input>(x[v][i], vector.item[i % count]);
    }
  });
  BPLG_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    typename Frame::Out y[Width];
    BPLG_UNROLL
    for (int i = 0; i < Width; ++i) y[i] = apply(x[v][i]);
    static_for<Frame::outputs>([&](auto k) {
      Values<decltype(Frame::template stored<decltype(k)::value>(y[0])), Width> vector;
      BPLG_UNROLL
      for (int i = 0; i < Width; ++i) vector.item[i] = Frame::template stored<decltype(k)::value>(y[i]);
      store<sizeof vector>(frame.address(Frame::inputs + k.value, place_of(v)), vector);
    });
  }
}

}  // namespace bplg::detail::gpu
