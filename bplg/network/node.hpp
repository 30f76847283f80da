// One node of Merge or Split at any radix R that is a product of the operator's own. With R = r · m:
//
//   m nodes of radix r at span L, one for each group,   then   r nodes of radix m at span r L, one for each k
//
// and Split runs the two levels the other way round. Either way the operator sees the positions that it
// would see if each level were a stage. A node has R − 1 weights: r − 1 for the first level, then m − 1 for
// each node of the second.
#pragma once

#include <bplg/network/operator_traits.hpp>

namespace bplg::detail {

// The own radix that a node of radix R starts with, or 0 if R is no product of the operator's radices.
BPLG_ANYWHERE constexpr int inner_radix(unsigned long long native, int radix) {
  for (int r = radix; r >= 2; --r) {
    if (radix % r == 0 && (native >> r & 1) != 0 && (r == radix || inner_radix(native, radix / r) != 0))
      return r;
  }
  return 0;
}

BPLG_FN constexpr int count_prime_factors(Size n) {
  int count = 0;
  for (Size p = 2; n > 1; ++p) {
    for (; n % p == 0; n /= p) ++count;
  }
  return count;
}

// `groups` is the number of merges in the node's stage, length / (span · R).
template <class Op, class State, int R, class Position>
BPLG_FN void apply_node(const Op& op, State (&x)[R], const Position& at, Size groups) {
  constexpr int r = inner_radix(native_radices<Op, State>, R);
  if constexpr (r == R) {
    op(x, at);
  } else {
    constexpr int m = R / r;
    constexpr bool interleaved = NetworkOf<Op>::interleaved;
    constexpr bool merging = NetworkOf<Op>::kind == Kind::merge;
    constexpr int short_stage = merging ? 0 : count_prime_factors(m);
    constexpr int long_stage = merging ? count_prime_factors(r) : 0;
    State part[m][r];  // element k of sub-result g, between the levels

    const auto short_level = [&](int g) BPLG_INLINE {
      const auto group = interleaved ? at.group + groups * g : at.group * Size{m} + Size{g};
      op(part[g], node_at<Position::first>(at.length, at.span, at.stage + short_stage, at.index, group,
                                           at.problem, at.memory, at.slot));
    };
    const auto long_level = [&](State(&y)[m], int k) BPLG_INLINE {
      apply_node(op, y,
                 node_at<false>(at.length, at.span * r, at.stage + long_stage, at.index + at.span * k,
                                at.group, at.problem, at.memory, at.slot + r - 1 + k * (m - 1)),
                 groups);
    };

    if constexpr (merging) {
      BPLG_UNROLL
      for (int g = 0; g < m; ++g) {
        BPLG_UNROLL
        for (int q = 0; q < r; ++q) part[g][q] = x[interleaved ? g + m * q : g * r + q];
        short_level(g);
      }
    }
    BPLG_UNROLL
    for (int k = 0; k < r; ++k) {
      State y[m];
      BPLG_UNROLL
      for (int g = 0; g < m; ++g) y[g] = merging ? part[g][k] : x[k + r * g];
      long_level(y, k);
      BPLG_UNROLL
      for (int g = 0; g < m; ++g) (merging ? x[k + r * g] : part[g][k]) = y[g];
    }
    if constexpr (!merging) {
      BPLG_UNROLL
      for (int g = 0; g < m; ++g) {
        short_level(g);
        BPLG_UNROLL
        for (int q = 0; q < r; ++q) x[interleaved ? g + m * q : g * r + q] = part[g][q];
      }
    }
  }
}

}  // namespace bplg::detail
