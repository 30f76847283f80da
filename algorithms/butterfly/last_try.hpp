// A Tree that no other follows. A line that it would leave pending is blanked, and not left undefined.
#pragma once

#include <bplg/network/tree_rounds.hpp>

namespace bplg::detail {

template <class Op>
struct LastTry : Op {
  template <class Summary, class Accumulator>
  BPLG_FN Verdict verdict(const Summary& summary, const Accumulator& total, Size length) const {
    return settled(Op::verdict(summary, total, length));
  }

  template <class Summary, class Base = Op, class = EarlyVerdictCall<Base, Summary>>
  BPLG_FN Verdict verdict(const Summary& summary, Size length) const {
    return settled(Base::verdict(summary, length));
  }

  template <class Progress, class Accumulator>
  BPLG_FN Verdict review(Progress& progress, const Accumulator& total) const {
    return settled(Op::review(progress, total));
  }

  static BPLG_FN Verdict settled(Verdict given) {
    return given.code == Verdict::pending ? Verdict::blank(Verdict::abandoned) : given;
  }
};

}  // namespace bplg::detail
