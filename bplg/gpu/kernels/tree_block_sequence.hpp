// A sequential Tree within one thread block. The summary passes from each thread to the next through their
// slots, and the context back, so one thread of a line works at a time.
#pragma once

#include <bplg/gpu/kernels/tree_block.hpp>

namespace bplg::detail::gpu {

// Its functions are those of BlockTree, and every thread must make the same calls.
template <class Op, class Item, class Shape>
class BlockSequence : public BlockTree<Op, Item, Shape> {
  using Base = BlockTree<Op, Item, Shape>;
  using Base::factors_, Base::op_, Base::rank_, Base::slot_;

 public:
  using Base::Base, Base::holds;
  using Types = typename Base::Types;
  using Summary = typename Base::Summary;
  using Context = typename Base::Context;
  using Accumulator = typename Base::Accumulator;

  template <class Read, class Write>
  BPLG_DEVICE Verdict whole_line(int length, const Read& read, const Write& write) {
    Summary summary{};
    up_sweep(summary, false, length, read);
    Context context{};
    if (rank_ == 0 && length > 0) context = op_.root(summary, length);
    Accumulator accumulator{};
    down_sweep(context, accumulator, length, read, write);
    return this->judge(summary, accumulator, length > 0, length);
  }

  // Takes rank 0's summary through `length` elements. Unless it `resumes`, they are the first of their line.
  template <class Read>
  BPLG_DEVICE void up_sweep(Summary& summary, bool resumes, int length, const Read& read) {
    const int last = last_rank(length);
    BPLG_UNROLL_BY(Shape::unrolled)
    for (auto& factors : factors_) factors = {};
    BPLG_UNROLL_BY(1)
    for (int turn = 0; turn < Shape::ranks; ++turn, wait_for_line()) {
      if (turn != rank_ || rank_ > last) continue;
      Summary passing = rank_ > 0 ? Base::template get<Summary>(slot_) : summary;
      if (rank_ == 0 && !resumes) passing = Types::start(op_, read(0));
      BPLG_UNROLL_BY(Shape::unrolled)
      for (int i = 0; i < Shape::items; ++i) {
        if (holds(i, length)) factors_[i] = Types::fold(op_, passing, read(i), 0);
      }
      Base::put(this->partner(rank_ < last ? 1 : -rank_), passing);
    }
    if (rank_ == 0 && length > 0) summary = Base::template get<Summary>(slot_);
  }

  // Takes rank 0's context back through them.
  template <class Read, class Write>
  BPLG_DEVICE void down_sweep(Context& context, Accumulator& accumulator, int length, const Read& read,
                              const Write& write) {
    const int last = last_rank(length);
    if (rank_ == 0 && length > 0) Base::put(this->partner(last), context);
    BPLG_UNROLL_BY(1)
    for (int turn = Shape::ranks - 1; turn >= 0; --turn) {
      wait_for_line();
      if (turn != rank_ || rank_ > last) continue;
      context = Base::template get<Context>(slot_);
      BPLG_UNROLL_BY(Shape::unrolled)
      for (int i = Shape::items - 1; i >= 0; --i) {
        if (!holds(i, length)) continue;
        const Item item = read(i);
        write(i, Types::leave(op_, item, Types::unfold(op_, context, factors_[i], item, 0), accumulator));
      }
      if (rank_ > 0) Base::put(this->partner(-1), context);
    }
  }

 private:
  static BPLG_DEVICE int last_rank(int length) { return (length + Shape::items - 1) / Shape::items - 1; }

  static BPLG_DEVICE void wait_for_line() { Base::wait_for_partner(Shape::ranks > 1 ? Base::top_span() : 1); }
};

}  // namespace bplg::detail::gpu
