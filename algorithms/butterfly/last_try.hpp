// A Tree that no other follows. A line that it would leave pending is blanked, and not left undefined.
#pragma once

#include <bplg/network/tree_rounds.hpp>

namespace bplg::detail {

template <class Op>
struct LastTry : Op {
  static constexpr bool is_last_try = true;  // for one that only `accepts`

  template <class Summary, class Accumulator>
  BPLG_FN Verdict verdict(const Summary& summary, const Accumulator& total, Size length) const {
    return settled(Op::verdict(summary, total, length));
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
