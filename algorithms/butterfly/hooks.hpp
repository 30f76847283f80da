// Finds the Maps at either end of a pipeline that a Tree next to them can run as it loads and stores.
#pragma once

#include <bplg/algorithms/butterfly/stages.hpp>

#include <tuple>

namespace bplg::detail {

template <class Stage>
inline constexpr bool is_hook = false;
template <class Op, class... Beside>
inline constexpr bool is_hook<OperatorStage<Op, Beside...>> = is_map<Op> && !valid<DeclaredWeight, Op>;

// How many stages from `first` on are hooks.
template <class... Stages>
constexpr std::size_t hooks_from(std::size_t first) {
  constexpr bool hooks[] = {is_hook<Stages>..., false};
  std::size_t end = first;
  while (hooks[end]) ++end;
  return end - first;
}

// A line that is blanked or retried would pass them by.
template <class Op, class In>
constexpr bool takes_hooks(const OperatorStage<Op>* /*stage*/, List<In> /*input*/) {
  if constexpr (NetworkOf<Op>::kind == Kind::tree) return !RoundOf<Op, TreeItem<In, ScalarAt<Op>>>::judges;
  return false;
}
constexpr bool takes_hooks(...) { return false; }

template <class Stage>
inline constexpr bool reduces = false;
template <class Op>
inline constexpr bool reduces<OperatorStage<Op>> = is_reduction<Op>;

// Hooks, with the types of all the arrays that a Tree reads so far.
template <class Hooks, class... Read>
struct HookChain {
  Hooks hooks;

  template <class Op, class... Beside, int... I>
  auto then(const OperatorStage<Op, Beside...>& stage, Indices<I...> /*beside*/) const {
    using Longer = Hook<Hooks, Op, int{sizeof...(Read)} + I...>;
    return HookChain<Longer, Read..., Beside...>{Longer{hooks, stage.op}};
  }
  template <class Op, class... Beside>
  auto then(const OperatorStage<Op, Beside...>& stage) const {
    return then(stage, IndicesTo<sizeof...(Beside)>{});
  }

  using Values = OneValue<Read...>;
  using Fresh = HookChain<NoHook, Read...>;
  static std::vector<ValueType> types() { return {value_type<Read>()...}; }
};

template <class... In>
HookChain<NoHook, In...> no_hooks(List<In...> /*inputs*/) {
  return {};
}

template <std::size_t First, std::size_t End, class Stages, class Chained>
auto with_hooks(const Stages& stages, const Chained& chain) {
  if constexpr (First == End) {
    return chain;
  } else {
    return with_hooks<First + 1, End>(stages, chain.then(std::get<First>(stages)));
  }
}

// Appends the stages from `First` to before `End` as one step. That at `At` is the Tree.
template <class In, std::size_t First, std::size_t At, std::size_t End, class Stages>
void append_hooked(const Stages& stages, Line& line) {
  auto load = with_hooks<First, At>(stages, no_hooks(typename Members<In>::Types{}));
  auto store = with_hooks<At + 1, End>(stages, typename decltype(load)::Fresh{});
  auto op = std::get<At>(stages).op;
  using Fused = Hooked<decltype(op), Members<In>::count, decltype(load.hooks), decltype(store.hooks)>;
  Step step = make_step<typename decltype(store)::Values>(Fused{op, load.hooks, store.hooks}, line.length);
  step.name = name_of_operator<decltype(op)>();
  step.input = value_type<In>();
  step.beside_types = decltype(store)::types();
  step.beside_types.erase(step.beside_types.begin(), step.beside_types.begin() + Members<In>::count);
  add_tree<In>(line, std::move(step));
}

}  // namespace bplg::detail
