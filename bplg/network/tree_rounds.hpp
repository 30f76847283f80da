// A Tree that iterates: a line goes up and down the tree in rounds, until its operator is content.
//
// From one round to the next each element keeps a State, and each line its Progress. Both start as all zeros,
// and are templates on the types of the inputs:
//
//   template <class... V> using State = …;
//   template <class... V> using Progress = …;
//
//   Element enter(V x, [V y, …], State, Progress, Real position)    the position in the line is rounded
//   State   leave(Element, Context)
//   Verdict review(Progress&, Accumulator)     on scalars, in place of `verdict`; again() asks for another
//   round V       result(State, Progress)      after the last
#pragma once

#include <bplg/core/lanes.hpp>
#include <bplg/network/tree.hpp>

namespace bplg::detail {

template <class Op, class... In>
using DeclaredState = typename Op::template State<In...>;

template <class Op, class... In>
inline constexpr bool iterates = valid<DeclaredState, Op, In...>;

// A round is a plain Tree with three more inputs, whose output is the next State. Any other operator makes
// just one, on its inputs as they are.
template <bool Iterates, class Op, class... In>
struct Rounds {
  using Inputs = OneOrTuple<In...>;
  using Round = TreeOf<Op, Inputs>;
  using Output = typename Round::Output;
};

template <class Op, class... In>
struct Rounds<true, Op, In...> {
  using State = typename Op::template State<In...>;
  using Progress = typename Op::template Progress<In...>;
  using Position = Plain<decltype(Tuple<In...>::first)>;
  using Inputs = Tuple<In..., State, Progress, Position>;
  using Round = TreeOf<Op, Inputs>;
  using Output = decltype(some<const Op&>().result(some<State>(), some<Progress>()));

  static BPLG_FN Inputs inputs(const OneOrTuple<In...>& values, const State& state, const Progress& progress,
                               const Position& position) {
    return join(values, IndicesTo<sizeof...(In)>{}, state, progress, position);
  }

 private:
  template <int... K, class... More>
  static BPLG_FN Inputs join(const OneOrTuple<In...>& values, Indices<K...> /*inputs*/, const More&... more) {
    return bplg::tuple(Members<OneOrTuple<In...>>::template get<K>(values)..., more...);
  }
};

template <class Op, class... In>
using RoundsOf = Rounds<iterates<Op, In...>, Op, In...>;

}  // namespace bplg::detail
