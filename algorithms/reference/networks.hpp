// Each network by its plain definition, on one line: a node at a time, at the operator's own radices, least
// first. It shares with the engine only the way that an operator's members are called.
#pragma once

#include <bplg/core/error.hpp>
#include <bplg/network/operator_traits.hpp>
#include <bplg/network/wiring.hpp>

#include <algorithm>
#include <vector>

namespace bplg::detail::plain {

template <class Op>
struct Position {
  static constexpr bool first = false;

  const Op* op;
  Size length, span;
  int stage;
  Size index, group, problem;
  int radix;
  Size room = 1;  // on the padding, zeros follow a table to this many times its size

  template <class T>
  T load(const Table<T>& table, Size i) const {
    if (i < 0 || i >= table.size() * room)
      fail("an operator reads entry ", i, " of a table of ", table.size());
    return i < table.size() ? table.data()[i] : T{};
  }

  auto weight(int q) const { return op->weight(q, Node{length, span, radix, index}); }
};

template <class Op>
Position<Op> element_position(const Op& op, std::size_t length, Size index, Size problem) {
  return {&op, static_cast<Size>(length), 1, 0, index, 0, problem, 1};
}

// In a line whose first `given` elements are data, and the rest padding.
template <class Op>
Position<Op> padded_position(const Op& op, std::size_t length, std::size_t given, std::size_t i,
                             Size problem) {
  Position<Op> at = element_position(op, length, i, problem);
  if (i >= given) at.room = divide_up(at.length, static_cast<Size>(given));
  return at;
}

// The radices of the stages from the shortest span up, or nothing if their product cannot be `length`.
bool factor(Size length, unsigned long long radices, std::vector<int>& factors);
int prime_factors(int radix);

template <class Op, class V>
auto enter_all(const Op& op, const std::vector<V>& x, std::size_t given, Size problem) {
  std::vector<decltype(detail::enter(op, x[0], element_position(op, 1, 0, 0)))> states;
  for (std::size_t i = 0; i < x.size(); ++i)
    states.push_back(detail::enter(op, x[i], padded_position(op, x.size(), given, i, problem)));
  return states;
}

template <class Op, class State>
auto leave_all(const Op& op, const std::vector<State>& states, std::size_t given, Size problem) {
  std::vector<decltype(detail::leave(op, states[0], element_position(op, 1, 0, 0)))> y;
  for (std::size_t i = 0; i < states.size(); ++i)
    y.push_back(detail::leave(op, states[i], padded_position(op, states.size(), given, i, problem)));
  return y;
}

// One stage of Merge or Split. Sub-result s is stored from s · span on. Merge g joins the sub-results
// g + q · groups if they are interleaved and g · R + q if they are halves, and becomes sub-result g.
template <int R, class Op, class State>
void butterfly_stage(const Op& op, std::vector<State>& line, Size span, int stage, Size problem) {
  constexpr bool merging = NetworkOf<Op>::kind == Kind::merge;
  const auto length = static_cast<Size>(line.size());
  const Size groups = length / (span * R);
  const std::vector<State> before = line;
  for (Size g = 0; g < groups; ++g) {
    for (Size k = 0; k < span; ++k) {
      const auto part = [&](int q) {
        return (NetworkOf<Op>::interleaved ? g + q * groups : g * R + q) * span + k;
      };
      const auto whole = [&](int q) { return g * R * span + k + q * span; };
      State x[R];
      for (int q = 0; q < R; ++q) x[q] = before[merging ? part(q) : whole(q)];
      op(x, Position<Op>{&op, length, span, stage, k, g, problem, R});
      for (int q = 0; q < R; ++q) line[merging ? whole(q) : part(q)] = x[q];
    }
  }
}

template <unsigned long long Radices, class Op, class V>
auto butterfly(const Op& op, const std::vector<V>& x, std::size_t given, std::vector<int> radices,
               Size problem) {
  constexpr bool merging = NetworkOf<Op>::kind == Kind::merge;
  auto states = enter_all(op, x, given, problem);
  if (!merging) std::reverse(radices.begin(), radices.end());
  Size span = merging ? 1 : static_cast<Size>(x.size());
  int stage = 0;
  for (const int radix : radices) {
    if (!merging) span /= radix;
    static_for<max_radix + 1>([&](auto candidate) {
      constexpr int r = decltype(candidate)::value;
      if constexpr ((Radices >> r & 1) != 0) {
        if (r == radix) butterfly_stage<r>(op, states, span, stage, problem);
      }
    });
    if (merging) span *= radix;
    stage += prime_factors(radix);
  }
  return leave_all(op, states, given, problem);
}

template <class Op, class V>
auto stencil(const Op& op, const std::vector<V>& x, Size problem) {
  constexpr Active active = NetworkOf<Op>::active;
  auto states = enter_all(op, x, x.size(), problem);
  using State = typename decltype(states)::value_type;
  const auto n = static_cast<Size>(x.size());

  std::vector<Size> strides;
  for (Size s = 1; active == Active::everywhere ? s < n
                   : active == Active::thinning ? 2 * s <= n
                                                : s <= n;
       s *= 2)
    strides.push_back(s);
  if (active == Active::filling) std::reverse(strides.begin(), strides.end());

  int stage = 0;
  for (const Size s : strides) {
    const std::vector<State> before = states;
    const auto read = [&](Size i) -> State {
      return i >= 0 && i < n ? before[i] : op.template boundary<State>();
    };
    for (Size i = 0; i < n; ++i) {
      if (active == Active::thinning && (i + 1) % (2 * s) != 0) continue;
      if (active == Active::filling && (i + 1) % (2 * s) != s) continue;
      states[i] = op(read(i - s), before[i], read(i + s), Position<Op>{&op, n, s, stage, i, 0, problem, 1});
    }
    ++stage;
  }
  return leave_all(op, states, x.size(), problem);
}

template <class Op, class V>
std::vector<V> mirror(const Op& op, const std::vector<V>& x, Size problem) {
  const auto n = static_cast<Size>(x.size());
  std::vector<V> y = x;
  for (Size k = 0; 2 * k <= n; ++k) {
    V pair[2] = {x[k], x[(n - k) % n]};
    op(pair, element_position(op, x.size(), k, problem));
    y[(n - k) % n] = pair[1];
    y[k] = pair[0];
  }
  return y;
}

// The elements that a node's ports name, in order.
template <class... Each>
std::vector<Size> touched(Ports<Each...> /*ports*/, const Size* offsets, Size node) {
  std::vector<Size> elements;
  const auto add = [&](int direction, int width) {
    for (int i = 0; i < width; ++i) elements.push_back(*offsets + direction * width * node + i);
    ++offsets;
  };
  (add(Each::direction, Each::width), ...);
  return elements;
}

template <class Op, class V>
auto route(const Op& op, const std::vector<V>& x, Size problem) {
  using From = typename NetworkOf<Op>::From;
  using To = typename NetworkOf<Op>::To;
  const auto n = static_cast<Size>(x.size());
  const Wiring wiring = op.wiring(n);
  if (wiring.length < 1) fail("a Route needs an output length of at least 1, but has ", wiring.length);
  std::vector<Routed<Op, V>> y(wiring.length);
  for (Size k = 0; k < wiring.nodes; ++k) {
    const std::vector<Size> from = touched(From{}, wiring.from, k);
    const std::vector<Size> to = touched(To{}, wiring.to, k);
    V read[From::values] = {};
    Routed<Op, V> written[To::values] = {};
    for (int p = 0; p < From::values; ++p) {
      const Size i = wiring.wraps ? (from[p] % n + n) % n : from[p];
      if (i >= 0 && i < n) read[p] = x[i];
    }
    op(read, written, element_position(op, x.size(), k, problem));
    for (int p = To::values - 1; p >= 0; --p) {
      if (to[p] >= 0 && to[p] < wiring.length) y[to[p]] = written[p];
    }
  }
  return y;
}

}  // namespace bplg::detail::plain
