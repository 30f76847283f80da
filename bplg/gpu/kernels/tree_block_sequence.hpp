// A sequential Tree within one thread block. The summary passes from each run to the next through their
// slots, and the context back, so one thread of a line works at a time.
#pragma once

#include <bplg/gpu/kernels/tree_block.hpp>

namespace bplg::detail::gpu {

// Its functions are those of BlockTree, and every thread must make the same calls.
template <class Op, class In, class Shape>
class BlockSequence : public BlockTree<Op, In, Shape> {
  using Base = BlockTree<Op, In, Shape>;
  using Base::notes_, Base::op_, Base::run_, Base::slot_;

 public:
  using Base::Base, Base::holds;
  using Types = typename Base::Types;
  using Summary = typename Base::Summary;
  using Context = typename Base::Context;
  using Tally = typename Base::Tally;

  template <class Read, class Write>
  BPLG_DEVICE Verdict whole_line(int length, const Read& read, const Write& write) {
    Summary summary{};
    climb(summary, false, length, read);
    Context context{};
    if (run_ == 0 && length > 0) context = op_.root(summary, length);
    Tally tally{};
    descend(context, tally, length, read, write);
    return this->judge(summary, tally, length > 0, length);
  }

  // Takes run 0's summary through `length` elements. Unless it `resumes`, they are the first of their line.
  template <class Read>
  BPLG_DEVICE void climb(Summary& summary, bool resumes, int length, const Read& read) {
    const int last = last_run(length);
    BPLG_UNROLL_BY(Shape::unrolled)
    for (auto& note : notes_) note = {};
    BPLG_UNROLL_BY(1)
    for (int turn = 0; turn < Shape::runs; ++turn, wait_for_line()) {
      if (turn != run_ || run_ > last) continue;
      Summary passing = run_ > 0 ? Base::template get<Summary>(slot_) : summary;
      if (run_ == 0 && !resumes) passing = op_.start(Types::enter(op_, read(0)));
      BPLG_UNROLL_BY(Shape::unrolled)
      for (int i = 0; i < Shape::items; ++i) {
        if (holds(i, length)) notes_[i] = op_.fold(passing, Types::enter(op_, read(i)));
      }
      Base::put(this->partner(run_ < last ? 1 : -run_), passing);
    }
    if (run_ == 0 && length > 0) summary = Base::template get<Summary>(slot_);
  }

  // Takes run 0's context back through them.
  template <class Read, class Write>
  BPLG_DEVICE void descend(Context& context, Tally& tally, int length, const Read& read, const Write& write) {
    const int last = last_run(length);
    if (run_ == 0 && length > 0) Base::put(this->partner(last), context);
    BPLG_UNROLL_BY(1)
    for (int turn = Shape::runs - 1; turn >= 0; --turn) {
      wait_for_line();
      if (turn != run_ || run_ > last) continue;
      context = Base::template get<Context>(slot_);
      BPLG_UNROLL_BY(Shape::unrolled)
      for (int i = Shape::items - 1; i >= 0; --i) {
        if (!holds(i, length)) continue;
        const auto element = Types::enter(op_, read(i));
        op_.unfold(context, notes_[i], element);
        write(i, Types::leave(op_, element, context, tally));
      }
      if (run_ > 0) Base::put(this->partner(-1), context);
    }
  }

 private:
  static BPLG_DEVICE int last_run(int length) { return (length + Shape::items - 1) / Shape::items - 1; }

  static BPLG_DEVICE void wait_for_line() { Base::wait_for_partner(Shape::runs > 1 ? Base::top_span() : 1); }
};

}  // namespace bplg::detail::gpu
