// The kernel of a Map on arrays of any real types. Each thread takes one vector of a row.
#pragma once

#include <bplg/gpu/kernels/volume.hpp>

namespace bplg::detail::gpu {

// The grid counts vectors of `Width` along axis 0. There, bit k of `Repeated` gives input k a stride of 0.
template <int WordCount, class Frame, int Threads, int Width, int Repeated>
BPLG_KERNEL(Threads, 1)
void pointwise_kernel(const BPLG_GRID_CONSTANT Words<WordCount> words) {
  const Frame frame{{words.item}};
  const auto thread = Frame::template thread<Threads>();
  if (thread >= frame.threads()) return;
  auto place = frame.place_of(thread);
  place.item[0] *= Width;
  const auto apply = [&](const typename Frame::In& x) { return apply_map(frame.op(), x, TableReader{}); };

  const int count = bplg::min(frame.length(0) - place.item[0], Width);
  if (frame.parameters.word[aligned_word] != aligned_for_vectors || count < Width) {
    BPLG_UNROLL_BY(1)
    for (int i = 0; i < count; ++i, ++place.item[0])
      frame.write(place, apply(frame.template read<false>(place)));
    return;
  }

  typename Frame::In x[Width];
  static_for<Frame::inputs>([&](auto k) {
    constexpr int input = decltype(k)::value, distinct = (Repeated >> input & 1) != 0 ? 1 : Width;
    using Vector = Values<Stored<typename Frame::template Input<input>>, distinct>;
    const auto vector = load<Vector, sizeof(Vector)>(frame.address(input, place));
    BPLG_UNROLL
    for (int i = 0; i < Width; ++i) Frame::template set<input>(x[i], vector.item[i % distinct]);
  });
  typename Frame::Out y[Width];
  BPLG_UNROLL
  for (int i = 0; i < Width; ++i) y[i] = apply(x[i]);
  static_for<Frame::outputs>([&](auto k) {
    Values<decltype(Frame::template stored<decltype(k)::value>(y[0])), Width> vector;
    BPLG_UNROLL
    for (int i = 0; i < Width; ++i) vector.item[i] = Frame::template stored<decltype(k)::value>(y[i]);
    store<sizeof vector>(frame.address(Frame::inputs + k.value, place), vector);
  });
}

}  // namespace bplg::detail::gpu
