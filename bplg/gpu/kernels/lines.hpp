// Which lines a block takes. The batch is numbered in mixed radix, nearest neighbours first, and block b
// takes `Problems` in a row. A problem is one line, or where a kernel covers several axes, a tile of lines. A
// line too long for a block is cut into parts, which count as one more dimension of the batch.
#pragma once

#include <bplg/gpu/kernels/parameters.hpp>

namespace bplg::detail::gpu {

template <int Rank>
struct Line {
  unsigned local;  // within the block
  bool exists;     // false past the end of the batch
  unsigned part;
  Size problem;
  Size coordinate[Rank];
};

// Σ coordinate · stride
template <class... Strides, int Rank>
BPLG_DEVICE Size offset_of(Parameters parameters, const Line<Rank>& line) {
  static_assert(sizeof...(Strides) == Rank);
  const Size strides[] = {Strides::get(parameters)...};
  Size offset = 0;
  BPLG_UNROLL
  for (int d = 0; d < Rank; ++d) offset += line.coordinate[d] * strides[d];
  return offset;
}

// From `Word`: the number of problems; then for each dimension but the last, its extent and ⌈2^64 / extent⌉.
// `PartDimension` is −1 for whole lines.
template <int Word, int Rank, int Problems, int PartDimension>
struct Batch {
  static constexpr int rank = Rank;
  static constexpr unsigned problems = Problems;

  template <int LineRank>
  static BPLG_DEVICE void place(Parameters parameters, Size in_block, Line<LineRank>& line) {
    const Size first = Size{block_index()} * Problems;
    line.exists = Problems == 1 || in_block < parameters.number(Word) - first;
    Size rest = first + in_block;
    BPLG_UNROLL
    for (int d = 0; d + 1 < Rank; ++d) {
      const auto quotient = static_cast<Size>(high_product(rest, parameters.word[Word + 2 + 2 * d]));
      line.coordinate[d] = rest - quotient * parameters.number(Word + 1 + 2 * d);
      rest = quotient;
    }
    line.coordinate[Rank - 1] = rest;
    line.part =
        PartDimension < 0 ? 0 : static_cast<unsigned>(line.coordinate[PartDimension < 0 ? 0 : PartDimension]);
  }
};

// The lines along one axis. `Tile` are the extents of the kernel's other axes, whose coordinates follow the
// batch's. Consecutive lines are of one problem, unless `ProblemsFirst`. A launch may take only a chunk of
// the batch, so `FirstWord` has the number of its first problem.
template <class TheBatch, class ProblemStrides, int FirstWord, bool ProblemsFirst, int... Tile>
struct Lines;

template <class TheBatch, class... ProblemStrides, int FirstWord, bool ProblemsFirst, int... Tile>
struct Lines<TheBatch, List<ProblemStrides...>, FirstWord, ProblemsFirst, Tile...> {
  static constexpr unsigned in_problem = (1U * ... * Tile);
  static constexpr unsigned count = TheBatch::problems * in_problem;

  static BPLG_DEVICE auto get(Parameters parameters, Size in_block) {
    const auto local = static_cast<unsigned>(in_block);
    Line<TheBatch::rank + sizeof...(Tile)> line;
    line.local = local;
    constexpr bool problems_first = ProblemsFirst && in_problem > 1;
    TheBatch::place(parameters,
                    in_problem == 1  ? in_block
                    : problems_first ? local % TheBatch::problems
                                     : local / in_problem,
                    line);
    [[maybe_unused]] unsigned rest = problems_first ? local / TheBatch::problems : local;
    [[maybe_unused]] int d = TheBatch::rank;
    ((line.coordinate[d++] = rest % Tile, rest /= Tile), ...);
    line.problem = parameters.number(FirstWord) + offset_of<ProblemStrides...>(parameters, line);
    return line;
  }
};

}  // namespace bplg::detail::gpu
