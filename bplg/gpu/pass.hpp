// One pass over memory is one kernel, and a kernel is a list of stages. In a stage each thread reads its
// nodes into registers, computes them, and writes them. The first stage reads global memory and the last
// writes it; between them the data is in one buffer of shared memory, laid out anew for each exchange.
#pragma once

#include <bplg/gpu/butterflies.hpp>
#include <bplg/gpu/routes.hpp>
#include <bplg/gpu/runs.hpp>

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

// Which threads must wait for one another.
enum class Fence { none, warp, block };

template <Fence Scope>
BPLG_DEVICE void fence() {
  if constexpr (Scope == Fence::warp) warp_barrier();
  if constexpr (Scope == Fence::block) block_barrier();
}

// One fence comes `Before` the reads, and one `Between` them and the writes, if a thread may write what
// another reads.
template <class Work, class TheDeal, class Source, class Destination, Fence Before, Fence Between>
struct Stage {
  using In = typename Work::In;
  using Out = typename Work::Out;

  template <unsigned Threads, bool FromGlobal>
  static BPLG_DEVICE void run(Parameters parameters) {
    constexpr int turns = TheDeal::template turns<Threads>;
    fence<Before>();
    // Addresses that stages have in common cost less to compute again than to keep in registers.
    const unsigned t = fresh_thread_index();
    assume(t < Threads);
    const auto each_node = [&](const auto& f) {
      BPLG_UNROLL
      for (int turn = 0; turn < turns; ++turn) {
        const auto place = TheDeal::template place<Threads>(t, turn);
        const auto line = TheDeal::Lines::get(parameters, place.line);
        const bool exists = place.exists && line.exists && Work::exists(line, place.node);
        const unsigned lanes = Work::shuffles ? lanes_where(exists) : 0;
        if (exists) f(turn, line, place.node, lanes);
      }
    };

    // Global memory is slow to answer, so all its reads come first. Arrays are cleared because a value that
    // is set only under a condition would hold its register from the kernel's first instruction on.
    In early[FromGlobal ? turns : 1]{};
    if constexpr (FromGlobal) {
      with_width<Source::widens, RunsOf<Source>::global>(parameters, [&](auto wide) {
        each_node([&](int turn, const auto& line, unsigned node, unsigned /*lanes*/) {
          Work::template read<Source, decltype(wide)::value>(parameters, line, node, early[turn]);
        });
      });
    }
    const auto result = [&](int turn, const auto& line, unsigned node, unsigned lanes) {
      In& x = early[FromGlobal ? turn : 0];
      if constexpr (!FromGlobal) {
        with_width<Source::widens>(parameters, [&](auto wide) {
          Work::template read<Source, decltype(wide)::value>(parameters, line, node, x);
        });
      }
      return Work::compute(parameters, line, node, x, lanes);
    };
    const auto write = [&](const auto& line, unsigned node, const Out& y) {
      with_width<Destination::widens, RunsOf<Destination>::global>(parameters, [&](auto wide) {
        Work::template write<Destination, decltype(wide)::value>(parameters, line, node, y);
      });
    };

    if constexpr (Between == Fence::none) {
      each_node([&](int turn, const auto& line, unsigned node, unsigned lanes) {
        write(line, node, result(turn, line, node, lanes));
      });
    } else {
      Out y[turns]{};
      each_node([&](int turn, const auto& line, unsigned node, unsigned lanes) {
        y[turn] = result(turn, line, node, lanes);
      });
      fence<Between>();
      each_node(
          [&](int turn, const auto& line, unsigned node, unsigned /*lanes*/) { write(line, node, y[turn]); });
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
