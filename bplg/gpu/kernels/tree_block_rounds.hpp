// A Tree that iterates, within one thread block. Every thread of a line reviews each round, and so has the
// line's progress.
#pragma once

#include <bplg/gpu/kernels/tree_block.hpp>
#include <bplg/network/tree_rounds.hpp>

namespace bplg::detail::gpu {

// Its functions are those of BlockTree, and every thread must make the same calls.
template <class Op, class Item, class Shape>
class BlockRounds : public BlockTree<Op, typename Rounds<Op, Item>::RoundItem, Shape> {
  using R = Rounds<Op, Item>;
  using Base = BlockTree<Op, typename R::RoundItem, Shape>;
  using Base::op_, Base::rank_;

 public:
  using Base::Base;
  using State = typename R::State;
  using Progress = typename R::Progress;
  using Accumulator = typename Base::Accumulator;

  // The states wait in registers. Only a line that is kept is written.
  template <class Read, class Write>
  BPLG_DEVICE Verdict whole_line(int length, const Read& read, const Write& write) {
    State states[Shape::items] = {};
    Progress progress{};
    const auto resume = [&](int i) { return resumed(read(i), states[i], progress, 0, i); };
    const Verdict verdict = iterate(length > 0, progress, [&](bool active, Accumulator& accumulator) {
      const int rows = active ? length : 0;
      typename Base::Summary summary = this->up_sweep(rows, resume);
      typename Base::Context context{};
      if (rank_ == 0 && active) context = op_.root(summary, length);
      this->down_sweep(context, accumulator, rows, resume,
                       [&](int i, const State& state) { states[i] = state; });
    });
    BPLG_UNROLL_BY(Shape::unrolled)
    for (int i = 0; i < Shape::items; ++i) {
      if (verdict.kept && this->holds(i, length)) write(i, op_.result(states[i], progress));
    }
    this->announce(verdict);
    return verdict;
  }

  // A round's inputs for an item of the tile that starts at element `start`.
  BPLG_DEVICE auto resumed(const Item& inputs, const State& state, const Progress& progress, Size start,
                           int item) const {
    return R::resumed(inputs, state, progress,
                      static_cast<typename R::Index>(start + (rank_ * Shape::items + item)));
  }

  // Calls round(active, accumulator) while any line of the block is active. Returns the verdict of the
  // thread's own, and the block has just passed a barrier.
  template <class Round>
  BPLG_DEVICE Verdict iterate(bool taken, Progress& progress, const Round& round) {
    Verdict verdict = taken ? Verdict::again() : Verdict::retry();
    BPLG_UNROLL_BY(1)
    do {
      const bool active = verdict.code == Verdict::unfinished;
      Accumulator accumulator{};
      round(active, accumulator);
      this->combine_threads(accumulator);
      if (rank_ == 0) Base::put(this->slot_, accumulator);
      block_barrier();
      if (active) verdict = op_.review(progress, Base::template get<Accumulator>(this->partner(-rank_)));
    } while (block_barrier_or(verdict.code == Verdict::unfinished));
    return verdict;
  }
};

}  // namespace bplg::detail::gpu
