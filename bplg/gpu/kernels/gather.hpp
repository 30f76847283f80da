// The kernel of a Gather: a thread for each output. Its first axes are the operator's, from the last.
#pragma once

#include <bplg/gpu/kernels/volume.hpp>

namespace bplg::detail::gpu {

template <class Frame, int Rank>
struct GatherSource {
  using In = typename Frame::In;

  using Place = typename Frame::Place;

  Frame frame;
  Place output;

  BPLG_DEVICE Place origin() const {
    Place place = output;
    BPLG_UNROLL
    for (int axis = 0; axis < Rank; ++axis) place.item[axis] = 0;
    return place;
  }
  BPLG_DEVICE int length(int axis) const { return frame.input_length(Rank - 1 - axis); }

  BPLG_DEVICE Place moved(Place place, int axis, int i) const {
    place.item[Rank - 1 - axis] += i;
    return place;
  }

  BPLG_DEVICE In read(const Place& place) const {
    bool inside = true;
    BPLG_UNROLL
    for (int axis = 0; axis < Rank; ++axis)
      inside =
          inside && static_cast<unsigned>(place.item[axis]) < static_cast<unsigned>(frame.input_length(axis));
    return inside ? frame.read(place) : In{0};
  }
  BPLG_DEVICE auto read_pair(const Place& place) const {
    return bplg::tuple(read(place), read(moved(place, Rank - 1, 1)));
  }
};

template <int WordCount, class Frame, int Threads, int StepsWord>
BPLG_KERNEL(Threads, 1)
void gather_kernel(const BPLG_GRID_CONSTANT Words<WordCount> words) {
  constexpr int rank = NetworkOf<typename Frame::Op>::rank;
  const Frame frame{{words.item}};
  const auto thread = Frame::template thread<Threads>();
  if (thread >= frame.threads()) return;
  const auto place = frame.place_of(thread);
  const auto at = frame.at(place);
  const Sampler<GatherSource<Frame, rank>, rank> x{{frame, place}};
  auto state = frame.op().template start<typename Frame::In>(at);
  const auto steps = static_cast<int>(frame.parameters.number(StepsWord));
  BPLG_UNROLL_BY(4)
  for (int step = 0; step < steps; ++step) fold_into(frame.op(), state, x, step, at);
  frame.write(place, detail::leave(frame.op(), state, at));
}

}  // namespace bplg::detail::gpu
