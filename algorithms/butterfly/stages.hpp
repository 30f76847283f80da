// What a pipeline is made of. A stage waits for the type of its input, and then becomes steps of a chain:
//   template <class In> static constexpr bool takes();    false, after an assertion, for a wrong type
//   template <class In> using Result = …;
//   template <class In, bool First, bool Last> void append(Line&) const;
//   bool describe(PlanKey&) const;           false if a plan made from it may not be kept
//   std::vector<InputView> beside;           or a static, empty one
//   void take_tables(std::vector<InputView>&);       if it has operators
// The ends of a chain pad and truncate for nothing, so a stage is told whether it is at one.
#pragma once

#include <bplg/algorithms/butterfly/identity.hpp>
#include <bplg/algorithms/butterfly/last_try.hpp>
#include <bplg/algorithms/butterfly/lines.hpp>
#include <bplg/algorithms/butterfly/reorder.hpp>
#include <bplg/algorithms/butterfly/tables.hpp>
#include <bplg/plan/make_step.hpp>

#include <tuple>

namespace bplg::detail {

// What an operator sees of an array of T.
template <class T>
using ValueOf = Computed<Element<T>>;

template <class Op>
using MapNetwork = std::enable_if_t<same<typename Op::Network, Map>>;
template <class Op>
inline constexpr bool is_map = valid<MapNetwork, Op>;

template <class Op>
using VolumeNetwork =
    std::enable_if_t<NetworkOf<Op>::kind == Kind::window || NetworkOf<Op>::kind == Kind::gather ||
                     NetworkOf<Op>::kind == Kind::serial>;
template <class Op>
constexpr bool has_volume() {
  if constexpr (valid<DeclaredNetwork, Op>)
    return valid<VolumeNetwork, Op>;
  else
    return false;
}

template <class... T>
constexpr bool any_is_narrow(List<T...> /*members*/) {
  return (is_narrow<T> || ...);
}

template <class Op>
using DeclaredWiring = decltype(Wiring(some<const Op&>().wiring(Size{})));

// A step of a Route, at the offsets that its operator gives.
template <class In, class Op>
Step wired_step(const Op& op, Size length) {
  using Network = NetworkOf<Op>;
  Step step = make_step<In>(op, length);
  std::vector<PortAt> from = ports_at(typename Network::From{}, {});
  std::vector<PortAt> to = ports_at(typename Network::To{}, {});
  if (std::max(from.size(), to.size()) > Wiring::max_ports)
    fail(step.name, " has more than ", Wiring::max_ports, " ports on one side; use wider ones");
  wire(step, std::move(from), std::move(to), op.wiring(length));
  return step;
}

template <class In, bool Last, class Op>
Step tree_step(const Op& op, Size length) {
  if constexpr (Last && RoundOf<Op, TreeItem<In, ScalarAt<Op>>>::judges) {
    Step step = make_step<In>(LastTry<Op>{op}, length);
    step.name = name_of_operator<Op>();
    return step;
  } else {
    return make_step<In>(op, length);
  }
}

// A Tree reads whole lines, so the padding of a first `resize` is a pass of its own.
template <class In>
void add_tree(Line& line, Step step) {
  if (line.chain.steps.empty() && line.needed < line.length)
    line.add(make_map<In>(Resize{}, line.length, line.length));
  line.add(std::move(step));
}

template <class Op, class... Beside>
struct OperatorStage {
  Op op;
  std::vector<InputView> beside = {};

  template <class In>
  static constexpr bool takes() {
    if constexpr (has_volume<Op>()) {
      static_assert(
          never<Op>,
          "bplg: a Window, a Gather or a Serial is no step of a pipeline; give it to butterfly alone");
      return false;
    } else if constexpr (any_is_narrow(typename Members<In>::Types{}) || (is_narrow<Beside> || ...)) {
      static_assert(
          never<Op>,
          "bplg: bool and 8- or 16-bit integers are only for a Window, a Gather, a Serial or a lone Map");
      return false;
    } else if constexpr (!is_sound<Op, In, Beside...>) {
      return false;
    } else if constexpr (NetworkOf<Op>::kind == Kind::route && !same<typename Op::Network, Mirror>) {
      static_assert(valid<DeclaredWiring, Op>,
                    "bplg: a Route needs `bplg::Wiring wiring(bplg::Size length) const`, for its offsets");
      return valid<DeclaredWiring, Op>;
    } else {
      return true;
    }
  }

  template <class In>
  using Result = ResultOf<Op, In, Beside...>;

  template <class In, bool First, bool Last>
  void append(Line& line) const {
    constexpr Kind kind = NetworkOf<Op>::kind;
    if constexpr (kind == Kind::merge || kind == Kind::split) {
      append_butterfly<In, First, Last>(line);
    } else if constexpr (kind == Kind::route && !same<typename Op::Network, Mirror>) {
      line.add(wired_step<In>(op, line.length));
    } else if constexpr (kind == Kind::tree) {
      add_tree<In>(line, tree_step<In, true>(op, line.length));
    } else {
      line.add(make_step<In, Beside...>(op, line.length));
    }
  }

  void take_tables(std::vector<InputView>& views) {
    const std::size_t before = views.size();
    take_table_views(op, views);
    if (valid<DeclaredWeight, Op> && views.size() > before)
      fail(name_of_operator<Op>(), " has weights, which a plan computes once, so its tables cannot be views");
  }

  // weight() runs on the host while the plan is made, and may read anything there.
  bool describe(PlanKey& key) const {
    describe_object(key, bytes_of(op));
    return !valid<DeclaredWeight, Op>;
  }

 private:
  template <class In, bool First, bool Last>
  void append_butterfly(Line& line) const {
    const Size length = line.length;
    Step step = make_step<In>(op, length);
    if constexpr (has_identity<Op>) {
      const Size padded = next_network_length(step, length);
      step.input_length = step.output_length = step.segment = padded;
      if (padded != length) {  // enter and leave run on the padding too, and may read a table by its index
        adopt_tables(step, divide_up(padded, length));
        step.weights = weights_of(op, step);
      }
      if constexpr (First) {
        if (padded != length) line.chain.fill = bytes_of(identity_of<In>(op));
      } else if (padded != length) {
        line.add(wired_step<In>(PadWith<In>{length, padded, identity_of<In>(op)}, length));
      }
      line.add(std::move(step));
      if constexpr (!Last) {
        if (padded != length) line.add(make_map<Result<In>>(Resize{}, padded, length));
      }
      line.length = length;
    } else {
      check_network_length(step, length);
      line.add(std::move(step));
    }
  }
};

// Trees, each of which takes the lines that the one before has left pending.
template <class First, class... Later>
struct RetryStage {
  std::tuple<First, Later...> ops;
  static inline const std::vector<InputView> beside;

  template <class In>
  static constexpr bool takes() {
    if constexpr (is_sound<First, In> && (is_sound<Later, In> && ...)) {
      constexpr bool trees =
          same<typename First::Network, Tree> && (same<typename Later::Network, Tree> && ...);
      static_assert(trees, "bplg: try_each takes operators with `using Network = bplg::Tree;`");
      return trees;
    }
    return false;
  }

  template <class In>
  using Result = ResultOf<First, In>;

  template <class In, bool IsFirst, bool IsLast>
  void append(Line& line) const {
    static_for<1 + sizeof...(Later)>([&, length = line.length](auto i) {
      Step step =
          tree_step<In, decltype(i)::value == sizeof...(Later)>(std::get<decltype(i)::value>(ops), length);
      step.tree.retries = i.value > 0;
      add_tree<In>(line, std::move(step));
    });
  }

  void take_tables(std::vector<InputView>& views) {
    std::apply([&](auto&... op) { (take_table_views(op, views), ...); }, ops);
  }

  bool describe(PlanKey& key) const {
    std::apply([&](const auto&... op) { (describe_object(key, bytes_of(op)), ...); }, ops);
    return true;
  }
};

struct ResizeStage {
  Size length;
  static inline const std::vector<InputView> beside;

  template <class In>
  static constexpr bool takes() {
    return true;
  }

  template <class In>
  using Result = In;

  template <class In, bool First, bool Last>
  void append(Line& line) const {
    if (length < 1) fail("resize needs a length of at least 1, but got ", length);
    if constexpr (First && !Last) {
      line.needed = std::min(line.needed, length);
      line.length = length;
    } else {
      line.add(make_map<In>(Resize{}, line.length, length));
    }
  }

  bool describe(PlanKey& key) const {
    key << length;
    return true;
  }
};

}  // namespace bplg::detail
