// One pass over memory is one kernel, and a kernel is a list of stages. In a stage each thread reads its
// nodes into registers, computes them, and writes them. The first stage reads global memory and the last
// writes it; between them the data is in one buffer of shared memory, laid out anew for each exchange.
#pragma once

#include <bplg/gpu/kernels/butterflies.hpp>
#include <bplg/gpu/kernels/routes.hpp>
#include <bplg/gpu/kernels/vector_access.hpp>

namespace bplg::detail::gpu {

// Thread t takes nodes t, t + Threads, … of a list of all the block's nodes. The list runs along each line,
// or else `Across` the lines: whichever keeps neighbours in memory together. It has the first `Listed` nodes
// of each line. A last node that would spoil a round number, as a mirror's does, is dealt in turns of its
// own. A place in the list may stand for several neighbours, which one thread takes `Together`.
template <class TheLines, unsigned Nodes, unsigned Listed, bool Across, unsigned Together>
struct Deal {
  using Lines = TheLines;
  static constexpr bool across = Across;
  static constexpr int abreast = Together;
  static constexpr unsigned places = Lines::count * Listed / Together;

  template <unsigned Threads>
  static constexpr int listed_turns = (places + Threads - 1) / Threads;
  template <unsigned Threads>
  static constexpr int turns = listed_turns<Threads> +
                               ((Nodes - Listed) * Lines::count + Threads - 1) / Threads;

  struct Place {
    Size line;  // wide, so that its constant part folds into addresses
    unsigned node;
    bool exists;
  };

  template <unsigned Threads>
  static BPLG_DEVICE Place place(unsigned t, int turn) {
    if (turn >= listed_turns<Threads>) {
      const unsigned line = (turn - listed_turns<Threads>)*Threads + t;
      return {line, Listed, line < Lines::count};
    }
    // Where the counts divide, say so: a thread then keeps its node or its line from turn to turn.
    constexpr unsigned row = (Across ? Lines::count : Listed) / Together;
    const unsigned first = turn * Threads;
    const bool even = Threads % row == 0 || first % row + Threads <= row;
    const Size fast = (even ? Size{first % row} + t % row : (first + t) % row) * Together;
    const Size slow = even ? Size{first / row} + t / row : (first + t) / row;
    return {Across ? fast : slow, static_cast<unsigned>(Across ? slow : fast),
            first + Threads <= places || first + t < places};
  }
};

// Addresses that stages have in common cost less to compute again than to keep in registers, so each stage
// asks anew.
template <unsigned Threads>
BPLG_DEVICE unsigned stage_thread() {
  const unsigned t = fresh_thread_index();
  assume_below(t, Threads);
  return t;
}

// A barrier comes before the reads of shared memory. Another comes between the reads and the writes if the
// stage `Waits`, because a thread may write what another reads.
template <class Work, class TheDeal, class Source, class Destination, bool Waits>
struct Stage {
  using In = typename Work::In;
  using Out = typename Work::Out;
  template <unsigned Threads>
  static constexpr int turns = TheDeal::template turns<Threads>;

  // Calls f(turn, line, node, lanes) for each node of thread t.
  template <unsigned Threads, class F>
  static BPLG_DEVICE void each_node(Parameters parameters, unsigned t, const F& f) {
    BPLG_UNROLL
    for (int turn = 0; turn < turns<Threads>; ++turn) {
      const auto place = TheDeal::template place<Threads>(t, turn);
      const auto line = TheDeal::Lines::get(parameters, place.line);
      const bool exists = place.exists && line.exists && Work::exists(line, place.node);
      const unsigned lanes = Work::shuffles ? lanes_where(exists) : 0;
      if (exists) f(turn, line, place.node, lanes);
    }
  }

  // Global memory is slow to answer, so all its reads come first.
  template <unsigned Threads>
  static BPLG_DEVICE void read_global(Parameters parameters, unsigned t, In* x) {
    with_width<Source::widens, RunsOf<Source>::global>(parameters, [&](auto wide) {
      each_node<Threads>(parameters, t, [&](int turn, const auto& line, unsigned node, unsigned /*lanes*/) {
        Work::template read<Source, decltype(wide)::value>(parameters, line, node, x[turn]);
      });
    });
  }

  template <class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, unsigned node, const Out& y) {
    with_width<Destination::widens, RunsOf<Destination>::global>(parameters, [&](auto wide) {
      Work::template write<Destination, decltype(wide)::value>(parameters, line, node, y);
    });
  }

  template <unsigned Threads, bool FromGlobal>
  static BPLG_DEVICE void run(Parameters parameters) {
    if constexpr (!FromGlobal) block_barrier();
    const unsigned t = stage_thread<Threads>();

    // Arrays are cleared because a value that is set only under a condition would hold its register from the
    // kernel's first instruction on.
    In early[FromGlobal ? turns<Threads> : 1]{};
    if constexpr (FromGlobal) read_global<Threads>(parameters, t, early);
    const auto result = [&](int turn, const auto& line, unsigned node, unsigned lanes) {
      In& x = early[FromGlobal ? turn : 0];
      if constexpr (!FromGlobal) {
        with_width<Source::widens>(parameters, [&](auto wide) {
          Work::template read<Source, decltype(wide)::value>(parameters, line, node, x);
        });
      }
      return Work::compute(parameters, line, node, x, lanes);
    };

    if constexpr (!Waits) {
      each_node<Threads>(parameters, t, [&](int turn, const auto& line, unsigned node, unsigned lanes) {
        write(parameters, line, node, result(turn, line, node, lanes));
      });
    } else {
      Out y[turns<Threads>]{};
      each_node<Threads>(parameters, t, [&](int turn, const auto& line, unsigned node, unsigned lanes) {
        y[turn] = result(turn, line, node, lanes);
      });
      block_barrier();
      each_node<Threads>(parameters, t, [&](int turn, const auto& line, unsigned node, unsigned /*lanes*/) {
        write(parameters, line, node, y[turn]);
      });
    }
  }
};

// `Blocks` should fit a multiprocessor at once, which caps the registers.
template <int WordCount, int Threads, int Blocks, class First, class... Rest>
BPLG_KERNEL(Threads, Blocks)
void pass_kernel(const Words<WordCount> words) {
  const Parameters parameters{words.item};
  First::template run<Threads, true>(parameters);
  (Rest::template run<Threads, false>(parameters), ...);
}

}  // namespace bplg::detail::gpu
