// The kernels of a Serial. Their own words, from `Word`, are the states' address and a part's length.
#pragma once

#include <bplg/gpu/kernels/volume.hpp>

namespace bplg::detail::gpu {

// The states of all threads are interleaved, so that those in step are neighbours.
template <class Frame, int Axis, class Ends, bool Unchanging>
struct SerialLine : TableReader {
  using Value = typename Frame::In;
  using State = SerialState<typename Frame::Op, Value>;

  Frame frame;
  typename Frame::Place place;
  State* states;
  int length, first, last;

  BPLG_DEVICE Value read(int i) const {
    if constexpr (same<Ends, void>)
      return frame.template read<Unchanging>(moved(i));
    else
      return frame.template read_unless<Unchanging>(Ends::is_constant(i, length),
                                                    moved(Ends::inside(i, length)));
  }
  template <class Y>
  BPLG_DEVICE void write(int i, const Y& y) const {
    frame.write(moved(i), static_cast<typename Frame::Out>(y));
  }
  BPLG_DEVICE State& state(int j) const { return states[j * static_cast<Size>(frame.threads())]; }

 private:
  BPLG_DEVICE typename Frame::Place moved(int i) const {
    auto result = place;
    result.item[Axis] = i;
    return result;
  }
};

// A thread for each part of each line, along `Axis`.
template <int WordCount, class Frame, int Threads, int Word, int Axis, class Ends, bool Unchanging>
BPLG_KERNEL(Threads, 1)
void serial_kernel(const BPLG_GRID_CONSTANT Words<WordCount> words) {
  using Line = SerialLine<Frame, Axis, Ends, Unchanging>;
  const Frame frame{{words.item}};
  const auto thread = Frame::template thread<Threads>();
  if (thread >= frame.threads()) return;
  const auto place = frame.place_of(thread);
  auto* const states = reinterpret_cast<typename Line::State*>(frame.parameters.pointer(Word)) + thread;
  const int part = static_cast<int>(frame.parameters.number(Word + 1)), length = frame.input_length(Axis);
  const int first = place.item[Axis] * part;
  frame.op()(Line{{}, frame, place, states, length, first, bplg::min(first + part, length)});
}

// A wavefront: a block for each volume, whose axis 0 is along the lines. It takes a band of lines at a time,
// a thread for each, and each thread hands its newest state to the next. The last one leaves its states in
// memory for the next band.
template <int WordCount, class Frame, int Threads, int Word>
BPLG_KERNEL(Threads, 1)
void skewed_kernel(const BPLG_GRID_CONSTANT Words<WordCount> words) {
  using In = typename Frame::In;
  using State = SerialState<typename Frame::Op, In>;
  constexpr int skew = NetworkOf<typename Frame::Op>::skew;
  const Frame frame{{words.item}};
  const int length = frame.length(0), lines = frame.length(1);
  const auto thread = static_cast<int>(thread_index());
  State* const newest = reinterpret_cast<State*>(shared_memory());  // two sets, for odd and even steps
  State* const seam = reinterpret_cast<State*>(frame.parameters.pointer(Word)) + Size{length} * block_index();
  auto place = frame.place_of(block_index());

  for (int band = 0; band < lines; band += Threads) {
    place.item[1] = band + thread;
    const auto is_inside = [&](int i) { return i >= 0 && i < length && band + thread < lines; };
    // What step i takes from memory is loaded during the step before.
    In x{};
    State incoming{}, left{}, above[2 * skew] = {};
    const int steps = length + skew * bplg::min(Threads, lines - band);
    for (int step = 0, i = -skew * (thread + 1); step < steps; ++step, ++i) {
      if (thread > 0 && step > 0) incoming = newest[(step - 1) % 2 * Threads + thread - 1];
      BPLG_UNROLL
      for (int d = 1; d < 2 * skew; ++d) above[d - 1] = above[d];
      above[2 * skew - 1] = incoming;
      const In own = x;
      place.item[0] = i + 1;
      if (is_inside(i + 1)) x = frame.read(place);
      incoming = State{};
      if (thread == 0 && band > 0 && i + skew < length) incoming = seam[i + skew];

      place.item[0] = i;
      if (is_inside(i)) {
        left = frame.op()(left, Above<State, skew>{above}, own);
        frame.write(place, detail::leave(frame.op(), left, NotCallable{}));
        if (thread == Threads - 1) seam[i] = left;
      } else {
        left = State{};
      }
      newest[step % 2 * Threads + thread] = left;
      block_barrier();
    }
  }
}

}  // namespace bplg::detail::gpu
