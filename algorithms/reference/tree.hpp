// A Tree by its plain definition, on one line: every range is cut in the middle, and `fold` is used only
// where the operator is sequential. It shares with the engine only the way that an operator's members are
// called.
#pragma once

#include <bplg/algorithms/reference/networks.hpp>
#include <bplg/network/tree_rounds.hpp>

#include <optional>

namespace bplg::detail::plain {

// One way up and down.
template <class Op, class Item>
class TreePass {
 public:
  using T = TreeOf<Op, Item>;

  typename T::Summary summary{};
  typename T::Accumulator accumulator{};
  std::vector<typename T::Output> results;

  TreePass(const Op& op, const std::vector<Item>& items) : op_(op), items_(items) {
    const auto n = static_cast<Size>(items.size());
    results.resize(T::reduces ? 1 : n);
    if constexpr (is_sequential<Op>) {
      std::vector<typename T::FoldFactors> factors;
      summary = T::start(op, items[0]);
      for (Size i = 0; i < n; ++i) factors.push_back(T::fold(op, summary, items[i], i));
      auto context = op.root(summary, n);
      for (Size i = n - 1; i >= 0; --i)
        results[i] = T::leave(op, items[i], T::unfold(op, context, factors[i], items[i], i), accumulator);
    } else {
      std::vector<typename T::MergeFactors> factors(n);  // by the first element of the right part
      summary = up(0, n, factors);
      if constexpr (T::reduces) {
        results[0] = op.root(summary, n);
      } else {
        down(0, n, op.root(summary, n), factors);
      }
    }
  }

 private:
  template <class Factors>
  typename T::Summary up(Size first, Size count, Factors& factors) const {
    if (count == 1) return T::start(op_, items_[first]);
    const Cut cut{count / 2, count - count / 2};
    auto whole = up(first, cut.left, factors);
    factors[first + cut.left] = T::merge(op_, whole, up(first + cut.left, cut.right, factors), cut);
    return whole;
  }

  template <class Factors>
  void down(Size first, Size count, typename T::Context context, const Factors& factors) {
    if (count == 1) {
      results[first] = T::leave(op_, items_[first], context, accumulator);
      return;
    }
    const Cut cut{count / 2, count - count / 2};
    down(first + cut.left, cut.right, op_.split(context, factors[first + cut.left], cut), factors);
    down(first, cut.left, context, factors);
  }

  const Op& op_;
  const std::vector<Item>& items_;
};

// Nothing, if the line is left pending for another operator.
template <class Op, class V>
auto tree(const Op& op, const std::vector<V>& x, Size problem, bool is_last) {
  using Item = TreeItem<V, Position<Op>>;
  using R = Rounds<Op, Item>;
  using Out = TreeOutput<Op, Item>;
  const auto n = static_cast<Size>(x.size());
  std::vector<Item> items;
  for (Size i = 0; i < n; ++i) items.push_back({x[i], element_position(op, x.size(), i, problem)});

  std::optional<std::vector<Out>> y(std::in_place);
  Verdict verdict = Verdict::again();
  if constexpr (R::iterates) {
    std::vector<typename R::State> states(n);
    typename R::Progress progress{};
    while (verdict.code == Verdict::unfinished) {
      std::vector<typename R::RoundItem> round;
      for (Size i = 0; i < n; ++i) round.push_back(R::resumed(items[i], states[i], progress, i));
      const TreePass pass(op, round);
      states = pass.results;
      verdict = op.review(progress, pass.accumulator);
    }
    for (const auto& state : states) y->push_back(op.result(state, progress));
  } else {
    const TreePass pass(op, items);
    *y = pass.results;
    verdict = TreeOf<Op, Item>::verdict(op, pass.summary, pass.accumulator, n);
  }
  if (is_last && verdict.code == Verdict::pending) verdict.code = Verdict::abandoned;
  for (Size i = 0; !verdict.kept && i < n; ++i) {
    static_for<Members<Out>::count>([&](auto member) {
      auto& value = Members<Out>::template get<decltype(member)::value>((*y)[i]);
      value = blank_of<std::decay_t<decltype(value)>>(op, verdict.code);
    });
  }
  if (verdict.code == Verdict::pending) y.reset();
  return y;
}

// The results of the first operator that does not leave the line pending.
template <class V, class First, class... Later>
auto trees(const std::vector<V>& x, Size problem, const First& first, const Later&... later) {
  auto y = tree(first, x, problem, sizeof...(Later) == 0);
  if constexpr (sizeof...(Later) > 0) {
    if (!y) return trees(x, problem, later...);
  }
  return *y;
}

}  // namespace bplg::detail::plain
