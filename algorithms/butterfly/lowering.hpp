// From the types of a call's views, through its stages, to a chain.
#pragma once

#include <bplg/algorithms/butterfly/fusing.hpp>
#include <bplg/algorithms/butterfly/hooks.hpp>

#include <tuple>

namespace bplg::detail {

// One side of a call: the value that its arrays make together, and those arrays.
template <class Given>
struct Side {
  static_assert(never<Given>,
                "bplg: butterfly takes typed views, from bplg::view(…), or bplg::zip(…) of several");
};
template <class T>
struct Side<View<T>> {
  using Value = ValueOf<T>;
  static constexpr bool writable = !std::is_const_v<T>;

  template <class Erased>
  static std::vector<Erased> views(const View<T>& view) {
    return {view};
  }
};
template <class... T>
struct Side<Zip<T...>> {
  using Value = decltype(as_one_value(some<ValueOf<T>>()...));
  static constexpr bool writable = (!std::is_const_v<T> && ...);

  template <class Erased>
  static std::vector<Erased> views(const Zip<T...>& zipped) {
    return std::apply([](const auto&... each) { return std::vector<Erased>{each...}; }, zipped.views);
  }
};

// What the stages make of an In, or NotCallable from the first that does not take what it gets.
template <class In>
In through();
template <class In, class Stage, class... Rest>
auto through() {
  if constexpr (Stage::template takes<In>()) {
    return decltype(through<typename Stage::template Result<In>, Rest...>()){};
  } else {
    return NotCallable{};
  }
}

template <class In, class Out, class... Stages>
Arrays arrays_of(const std::tuple<Stages...>& stages, const In& in, const Out& out) {
  static_assert(Side<Out>::writable, "bplg: the output is a view of const elements");
  Arrays arrays;
  arrays.inputs = Side<In>::template views<InputView>(in);
  if constexpr (Side<Out>::writable) arrays.outputs = Side<Out>::template views<OutputView>(out);
  [[maybe_unused]] const auto collect = [&](const std::vector<InputView>& views) {
    arrays.beside.insert(arrays.beside.end(), views.begin(), views.end());
  };
  std::apply([&](const auto&... stage) { (collect(stage.beside), ...); }, stages);
  return arrays;
}

template <class Stage>
using TakesTables = decltype(&Stage::take_tables);

// The same, with the tables that are views, which it takes out of the stages.
template <class In, class Out, class... Stages>
Arrays take_arrays(std::tuple<Stages...>& stages, const In& in, const Out& out) {
  Arrays arrays = arrays_of(stages, in, out);
  static_for<sizeof...(Stages)>([&](auto i) {
    auto& stage = std::get<decltype(i)::value>(stages);
    if constexpr (valid<TakesTables, std::decay_t<decltype(stage)>>) stage.take_tables(arrays.tables);
  });
  return arrays;
}

// What the stages from `First` to before `End` make of an In.
template <class In, std::size_t First, std::size_t End, class Stages>
auto value_after() {
  if constexpr (First == End) {
    return In{};
  } else {
    return value_after<typename std::tuple_element_t<First, Stages>::template Result<In>, First + 1, End,
                       Stages>();
  }
}

template <class In, std::size_t I, class Stages>
auto stage_taking() {
  if constexpr (I < std::tuple_size_v<Stages>) {
    return Taking<std::tuple_element_t<I, Stages>, In>{};
  } else {
    return Taking<void, void>{};
  }
}

template <class In, std::size_t I, class Earlier = Taking<void, void>, class... Stages>
void append_stages(const std::tuple<Stages...>& stages, Line& line) {
  using All = std::tuple<Stages...>;
  constexpr std::size_t count = sizeof...(Stages);
  if constexpr (I < count) {
    constexpr std::size_t at = I == 0 ? std::min(hooks_from<Stages...>(0), count - 1) : I;
    using Stage = std::tuple_element_t<at, All>;
    using Entering = decltype(value_after<In, I, at, All>());
    constexpr bool hooked = takes_hooks(static_cast<const Stage*>(nullptr), List<Entering>{});
    constexpr bool stores = hooked && at + 1 + hooks_from<Stages...>(at + 1) == count && !reduces<Stage>;
    constexpr std::size_t end = stores ? count : hooked ? at + 1 : I + 1;
    using Out = decltype(value_after<In, I, end, All>());
    if constexpr (end > I + 1) {
      append_hooked<In, I, at, end>(stages, line);
    } else {
      std::get<I>(stages).template append<In, I == 0, end == count>(line);
      if constexpr (is_map_stage<std::tuple_element_t<I, All>>)
        fuse_map<Earlier, In, decltype(stage_taking<Out, end, All>())>(std::get<I>(stages),
                                                                       line.chain.steps.back());
    }
    append_stages<Out, end,
                  Conditional<end == I + 1, decltype(stage_taking<In, I, All>()), Taking<void, void>>>(stages,
                                                                                                       line);
  }
}

template <class In, class Out, class... Stages>
Plan plan_taken(const std::tuple<Stages...>& stages, const Arrays& arrays, const Options& options) {
  using Taken = typename Side<In>::Value;
  using Given = decltype(through<Taken, Stages...>());
  if constexpr (same<Given, typename Side<Out>::Value>) {
    return plan_lines(arrays, options, same<Taken, Given>,
                      [&](Line& line) { append_stages<Taken, 0>(stages, line); });
  } else {
    static_assert(
        same<Given, NotCallable>,
        "bplg: the output must have the type that the operator gives, with one array for each member "
        "of a Tuple; convert in leave, or in a last map");
    return {};
  }
}

template <class In, class Out, class... Stages>
Plan plan_stages(std::tuple<Stages...> stages, const In& in, const Out& out, const Options& options) {
  const Arrays arrays = take_arrays(stages, in, out);
  return plan_taken<In, Out>(stages, arrays, options);
}

// Keeps the plan for a later call with equal members and tables.
template <class In, class Out, class... Stages>
void run_stages(std::tuple<Stages...> stages, const In& in, const Out& out, const Options& options) {
  const Arrays arrays = take_arrays(stages, in, out);
  const auto describe = [&](PlanKey& key) {
    // Unlike a name, this address tells apart two types that different source files keep to themselves.
    static char these_types;
    key << reinterpret_cast<std::uintptr_t>(&these_types);
    return std::apply([&](const auto&... stage) { return (stage.describe(key) && ...); }, stages);
  };
  run_lines(arrays, options, describe, [&] { return plan_taken<In, Out>(stages, arrays, options); });
}

}  // namespace bplg::detail
