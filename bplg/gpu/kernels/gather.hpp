// The kernel of a Gather: a thread for each output. Its first axes are the operator's, from the last.
#pragma once

#include <bplg/gpu/kernels/volume.hpp>

namespace bplg::detail::gpu {

template <class Frame, int Rank>
struct GatherSource {
  using In = typename Frame::In;

  struct Position {
    typename Frame::Place place;
    bool inside;
  };

  Frame frame;
  typename Frame::Place output;

  BPLG_DEVICE Position origin() const { return {output, true}; }
  BPLG_DEVICE int length(int axis) const { return frame.input_length(Rank - 1 - axis); }

  BPLG_DEVICE Position moved(Position position, int axis, int i) const {
    position.place.item[Rank - 1 - axis] = i;
    if (axis + 1 < Rank) position.inside = position.inside && is_within(axis, i);
    return position;
  }

  BPLG_DEVICE In read(const Position& position) const {
    return position.inside && is_within(Rank - 1, position.place.item[0]) ? frame.read(position.place) : In{0};
  }
  BPLG_DEVICE auto read_pair(const Position& position) const {
    return bplg::tuple(read(position), read(moved(position, Rank - 1, position.place.item[0] + 1)));
  }

 private:
  BPLG_DEVICE bool is_within(int axis, int i) const { return static_cast<unsigned>(i) < static_cast<unsigned>(length(axis)); }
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
