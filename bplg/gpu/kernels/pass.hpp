// One pass over memory is one kernel, and a kernel is a list of stages. In a stage each thread reads its
// nodes into registers, computes them, and writes them. The first stage reads global memory and the last
// writes it; between them the data is in one buffer of shared memory, laid out anew for each exchange.
#pragma once

#include <bplg/gpu/kernels/butterflies.hpp>
#include <bplg/gpu/kernels/routes.hpp>
#include <bplg/gpu/kernels/vector_access.hpp>

namespace bplg::detail::gpu {

// Which nodes a thread takes: t, t + Threads, … of a list of all the block's nodes, one in each iteration.
// The list goes along each line, or else `Across` the lines: whichever coalesces. It has the first `Listed`
// nodes of each line. A last node that would spoil a round number, as a mirror's does, gets iterations of its
// own. A place in the list stands for `VectorWidth` neighbours, which one thread takes together.
template <class TheLines, unsigned Nodes, unsigned Listed, bool Across, unsigned VectorWidth>
struct ThreadMap {
  using Lines = TheLines;
  static constexpr bool across = Across;
  static constexpr int vector_width = VectorWidth;
  static constexpr unsigned places = Lines::count * Listed / VectorWidth;

  template <unsigned Threads>
  static constexpr int listed_iterations = (places + Threads - 1) / Threads;
  template <unsigned Threads>
  static constexpr int iterations = listed_iterations<Threads> +
                                    ((Nodes - Listed) * Lines::count + Threads - 1) / Threads;

  struct Place {
    Size line;  // 64 bits, so that its constant part folds into addresses
    unsigned node;
    bool exists;
  };

  template <unsigned Threads>
  static BPLG_DEVICE Place place(unsigned t, int iteration) {
    if (iteration >= listed_iterations<Threads>) {
      // From the last thread down: that one has just read the node's neighbours, which share its sectors.
      const unsigned line = (iteration - listed_iterations<Threads>)*Threads + (Threads - 1 - t);
      return {line, Listed, line < Lines::count};
    }
    // Where the counts divide, say so: a thread then keeps its node or its line in every iteration.
    constexpr unsigned row = (Across ? Lines::count : Listed) / VectorWidth;
    const unsigned first = iteration * Threads;
    const bool even = Threads % row == 0 || first % row + Threads <= row;
    const Size fast = (even ? Size{first % row} + t % row : (first + t) % row) * VectorWidth;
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
template <class Work, class Mapping, class Source, class Destination, bool Waits>
struct Stage {
  using In = typename Work::In;
  using Out = typename Work::Out;
  template <unsigned Threads>
  static constexpr int iterations = Mapping::template iterations<Threads>;

  // Calls f(i, line, node, lanes) for the node of thread t in each iteration i.
  template <unsigned Threads, class F>
  static BPLG_DEVICE void each_node(Parameters parameters, unsigned t, const F& f) {
    BPLG_UNROLL
    for (int i = 0; i < iterations<Threads>; ++i) {
      const auto place = Mapping::template place<Threads>(t, i);
      const auto line = Mapping::Lines::get(parameters, place.line);
      const bool exists = place.exists && line.exists && Work::exists(line, place.node);
      const unsigned lanes = Work::shuffles ? lanes_where(exists) : 0;
      if (exists) f(i, line, place.node, lanes);
    }
  }

  // Global memory is slow to answer, so all its reads come first.
  template <unsigned Threads>
  static BPLG_DEVICE void read_global(Parameters parameters, unsigned t, In* x) {
    with_alignment<Source::needs_alignment, VectorsOf<Source>::global>(parameters, [&](auto alignment) {
      each_node<Threads>(parameters, t, [&](int i, const auto& line, unsigned node, unsigned /*lanes*/) {
        Work::template read<Source, decltype(alignment)::value>(parameters, line, node, x[i]);
      });
    });
  }

  template <class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, unsigned node, const Out& y) {
    with_alignment<Destination::needs_alignment, VectorsOf<Destination>::global>(
        parameters, [&](auto alignment) {
          Work::template write<Destination, decltype(alignment)::value>(parameters, line, node, y);
        });
  }

  template <unsigned Threads, bool FromGlobal>
  static BPLG_DEVICE void run(Parameters parameters) {
    if constexpr (!FromGlobal) block_barrier();
    const unsigned t = stage_thread<Threads>();

    // Arrays are cleared because a value that is set only under a condition would hold its register from the
    // kernel's first instruction on.
    In loaded[FromGlobal ? iterations<Threads> : 1]{};
    if constexpr (FromGlobal) read_global<Threads>(parameters, t, loaded);
    const auto result = [&](int i, const auto& line, unsigned node, unsigned lanes) {
      In& x = loaded[FromGlobal ? i : 0];
      if constexpr (!FromGlobal) {
        with_alignment<Source::needs_alignment>(parameters, [&](auto alignment) {
          Work::template read<Source, decltype(alignment)::value>(parameters, line, node, x);
        });
      }
      return Work::compute(parameters, line, node, x, lanes);
    };

    if constexpr (!Waits) {
      each_node<Threads>(parameters, t, [&](int i, const auto& line, unsigned node, unsigned lanes) {
        write(parameters, line, node, result(i, line, node, lanes));
      });
    } else {
      Out y[iterations<Threads>]{};
      each_node<Threads>(parameters, t, [&](int i, const auto& line, unsigned node, unsigned lanes) {
        y[i] = result(i, line, node, lanes);
      });
      block_barrier();
      // No load moves across a branch. With one for each node, a Map's further inputs would arrive node by
      // node.
      with_alignment<Destination::needs_alignment, VectorsOf<Destination>::global>(
          parameters, [&](auto alignment) {
            each_node<Threads>(
                parameters, t, [&](int i, const auto& line, unsigned node, unsigned /*lanes*/) {
                  Work::template write<Destination, decltype(alignment)::value>(parameters, line, node, y[i]);
                });
          });
    }
  }
};

// Always true, which no compiler can tell. NVRTC's time grows with the square of a basic block, and ptxas
// moves so much within one that it spills. A test of this between stages costs two instructions, and prevents
// both.
BPLG_DEVICE bool ends_basic_block(Parameters parameters) {
  return in_register(static_cast<int>(parameters.word[aligned_word])) <= aligned_for_vectors;
}

// `Blocks` should fit a multiprocessor at once, which caps the registers.
template <int WordCount, int Threads, int Blocks, class First, class... Rest>
BPLG_KERNEL(Threads, Blocks)
void pass_kernel(const Words<WordCount> words) {
  const Parameters parameters{words.item};
  First::template run<Threads, true>(parameters);
  // Up to here, it pays more that a stage's twiddles can be loaded during the one before.
  constexpr bool is_short = sizeof...(Rest) < 12;
  ((is_short || ends_basic_block(parameters) ? Rest::template run<Threads, false>(parameters) : void()), ...);
}

}  // namespace bplg::detail::gpu
