// A Tree that iterates: a line goes up and down the tree in rounds, until its operator is content.
//
// From one round to the next each element keeps a State, and each line its Progress. Both start as all zeros,
// and are templates on the types of the inputs:
//
//   template <class... V> using State = …;
//   template <class... V> using Progress = …;
//
//   Element enter(V x, [V y, …], State, Progress, Real index, [At])    the index in the first input's type
//   State   leave(Element, Context, [At])
//   Verdict review(Progress&, Accumulator)    on scalars, in place of `verdict`
//   V       result(State, Progress)           after the last round
//
// `review` returns Verdict::again() for another round. The fields of Progress must have one width.
#pragma once

#include <bplg/core/lanes.hpp>
#include <bplg/network/tree_traits.hpp>

namespace bplg::detail {

// A round is a plain Tree with three more inputs, whose output is the next State. Any other operator makes
// just one, on its inputs as they are.
template <class Op, class Item, class Inputs = typename Members<decltype(Item::values)>::Types, class = void>
struct Rounds {
  static constexpr bool iterates = false;
  using RoundItem = Item;
};

template <class Op, class Item, class... In>
struct Rounds<Op, Item, List<In...>,
              Void<typename Op::template State<In...>, typename Op::template Progress<In...>>> {
  static constexpr bool iterates = true;
  using State = typename Op::template State<In...>;
  using Progress = typename Op::template Progress<In...>;
  using Index = Plain<decltype(Tuple<In...>::first)>;
  using RoundItem = TreeItem<Tuple<In..., State, Progress, Index>, decltype(Item::at)>;

  static BPLG_FN RoundItem resumed(const Item& item, const State& state, const Progress& progress,
                                   const Index& index) {
    return {joined(item.values, IndicesTo<sizeof...(In)>{}, state, progress, index), item.at};
  }

 private:
  template <class Values, int... K, class... More>
  static BPLG_FN auto joined(const Values& values, Indices<K...> /*inputs*/, const More&... more) {
    return bplg::tuple(Members<Values>::template get<K>(values)..., more...);
  }
};

template <class Op, class Item>
using RoundOf = TreeOf<Op, typename Rounds<Op, Item>::RoundItem>;

template <class Op, class Item>
BPLG_FN auto tree_output() {
  using R = Rounds<Op, Item>;
  if constexpr (R::iterates) {
    return decltype(some<const Op&>().result(some<typename R::State>(), some<typename R::Progress>())){};
  } else {
    return typename TreeOf<Op, Item>::Output{};
  }
}

// What a Tree gives for each element, or a reduction for each line.
template <class Op, class Item>
using TreeOutput = decltype(tree_output<Op, Item>());

}  // namespace bplg::detail
