// The reference of <bplg/algorithms/butterfly.hpp>.
#pragma once

#include <bplg/algorithms/butterfly.hpp>
#include <bplg/algorithms/reference/arguments.hpp>
#include <bplg/algorithms/reference/tree.hpp>
#include <bplg/algorithms/reference/volumes.hpp>
#include <bplg/algorithms/reference/wide.hpp>

namespace bplg {
namespace detail::plain {

// One line of each of some arrays.
using Lines = std::vector<WideLine>;

struct Problem {
  Size number;
  Lines beside;  // those that have yet to join, in order
};

void map_problems(const Arrays& arrays, const Options& options,
                  const std::function<Lines(const Lines&, Problem&)>& function);

// The next array that rides along, broadcast to `length`.
WideLine take_beside(Problem& problem, Size length);

WideLine transformed(const WideLine& line, Transform which, const TransformSettings& settings);

template <class V>
struct WiderThan {
  using Type = Conditional<same<V, float>, double, Conditional<same<V, double>, long double, V>>;
};
template <class V>
using Wider = typename WiderThan<V>::Type;
template <class T>
struct WiderThan<Complex<T>> {
  using Type = Complex<Wider<T>>;
};
template <class... T>
struct WiderThan<Tuple<T...>> {
  using Type = Tuple<Wider<T>...>;
};

template <class V>
V from_wide(const Wide& value) {
  if constexpr (is_complex<V>) {
    return {static_cast<decltype(V::re)>(value.real()), static_cast<decltype(V::im)>(value.imag())};
  } else {
    return static_cast<V>(value.real());
  }
}

template <class V>
Wide to_wide(const V& value) {
  if constexpr (is_complex<V>) {
    return {static_cast<long double>(value.re), static_cast<long double>(value.im)};
  } else {
    return static_cast<long double>(value);
  }
}

template <class V>
std::vector<V> from_lines(const Lines& lines) {
  std::vector<V> values(lines[0].size());
  for (Size i = 0; i < lines[0].size(); ++i) {
    static_for<Members<V>::count>([&](auto member) {
      auto& value = Members<V>::template get<decltype(member)::value>(values[i]);
      value = from_wide<std::decay_t<decltype(value)>>(lines[decltype(member)::value][i]);
    });
  }
  return values;
}

template <class V>
Lines to_lines(const std::vector<V>& values) {
  Lines lines(Members<V>::count, WideLine(values.size()));
  for (Size i = 0; i < lines[0].size(); ++i) {
    static_for<Members<V>::count>([&](auto member) {
      constexpr int m = decltype(member)::value;
      lines[m][i] = to_wide(Members<V>::template get<m>(values[i]));
    });
  }
  return lines;
}

template <class... Beside, class Op, class V, int... I>
auto map(const Op& op, const std::vector<V>& x, Problem& problem, Indices<I...> /*beside*/) {
  const auto n = static_cast<Size>(x.size());
  [[maybe_unused]] const Lines beside = {(void(I), take_beside(problem, n))...};
  const auto at = [&](Size i) {
    return apply_map(op, x[i], element_position(op, x.size(), i, problem.number),
                     from_wide<Wider<Beside>>(beside[I][i])...);
  };
  std::vector<decltype(at(0))> y;
  for (Size i = 0; i < n; ++i) y.push_back(at(i));
  return y;
}

template <class Op, class V>
auto padded_butterfly(const Op& op, std::vector<V> x, Size problem) {
  constexpr unsigned long long own = native_radices<Op, StateOf<Op, V>>;
  const std::size_t length = x.size();
  std::vector<int> radices;
  while (!factor(static_cast<Size>(x.size()), own, radices)) {
    if constexpr (has_identity<Op>) {
      x.push_back(identity_of<V>(op));
    } else {
      fail("the length ", length, " is not a product of the operator's radices, and it has no identity");
    }
  }
  auto y = plain::butterfly<own>(op, x, length, radices, problem);
  y.resize(length);
  return y;
}

template <class V, class Op, class... Beside>
auto run_stage(const OperatorStage<Op, Beside...>& stage, const std::vector<V>& x, Problem& problem) {
  constexpr Kind kind = NetworkOf<Op>::kind;
  if constexpr (kind == Kind::map) {
    return plain::map<Beside...>(stage.op, x, problem, IndicesTo<sizeof...(Beside)>{});
  } else if constexpr (kind == Kind::stencil) {
    return stencil(stage.op, x, problem.number);
  } else if constexpr (same<typename Op::Network, Mirror>) {
    return mirror(stage.op, x, problem.number);
  } else if constexpr (kind == Kind::route) {
    return route(stage.op, x, problem.number);
  } else if constexpr (kind == Kind::tree) {
    return trees(x, problem.number, stage.op);
  } else {
    return padded_butterfly(stage.op, x, problem.number);
  }
}

template <class V, class... Ops>
auto run_stage(const RetryStage<Ops...>& stage, const std::vector<V>& x, Problem& problem) {
  return std::apply([&](const auto&... op) { return trees(x, problem.number, op...); }, stage.ops);
}

template <class V>
std::vector<V> run_stage(const ResizeStage& stage, std::vector<V> x, Problem& /*problem*/) {
  if (stage.length < 1) fail("resize needs a length of at least 1, but got ", stage.length);
  x.resize(stage.length);
  return x;
}

template <class V, Transform Which>
auto run_stage(const TransformStage<Which>& stage, const std::vector<V>& x, Problem& /*problem*/) {
  return from_lines<typename TransformStage<Which>::template Result<V>>(
      {transformed(to_lines(x)[0], Which, stage.settings)});
}

template <class V, class Stage>
inline constexpr bool can_run = true;
template <class V, class Op, class... Beside>
inline constexpr bool can_run<V, OperatorStage<Op, Beside...>> = check_scalars<Op, V, Wider<Beside>...>();

template <std::size_t I, class V, class... Stages>
Lines run_stages(const std::tuple<Stages...>& stages, const std::vector<V>& x, Problem& problem) {
  if constexpr (I == sizeof...(Stages)) {
    return to_lines(x);
  } else if constexpr (can_run<V, std::tuple_element_t<I, std::tuple<Stages...>>>) {
    return run_stages<I + 1>(stages, run_stage(std::get<I>(stages), x, problem), problem);
  } else {
    return {};
  }
}

template <class Given>
auto viewed(Given&& given) {
  if constexpr (is_eigen<Given>) {
    return bplg::view(given);
  } else {
    return given;
  }
}

// Calls function(values of a line, problem) for each line. `stages` may bring arrays that ride along.
template <class Stages, class In, class Out, class Function>
void map_typed(const Stages& stages, const In& in, Out& out, const Options& options,
               const Function& function) {
  if constexpr (is_eigen<In> && !is_stored<const In>) {
    map_typed(stages, typename In::PlainObject(in), out, options, function);
  } else {
    auto input = viewed(in);
    using V = Wider<typename Side<decltype(input)>::Value>;
    map_problems(arrays_of(stages, input, viewed(out)), options, [&](const Lines& lines, Problem& problem) {
      return function(from_lines<V>(lines), problem);
    });
  }
}

}  // namespace detail::plain

namespace reference {

/// Runs an operator or a pipeline one node at a time, by the plain definition of each network. The operator
/// sees double for float, and long double for double. `in` and `out` are typed views of host memory, zips or
/// Eigen objects. The output may have any element type, and is rounded once. A read outside one of the
/// operator's tables throws.
template <class Op, class In, class Out>
void butterfly(const Op& op, const In& in, Out&& out, const detail::OptionsFor<Op>& options = {}) {
  namespace plain = detail::plain;
  if constexpr (detail::runs_on_volumes<Op, In, std::decay_t<Out>>) {
    auto input = plain::viewed(in);
    using V = plain::Wider<detail::VolumeValue<Op, decltype(input)>>;
    plain::run_volumes<V>(op, detail::arrays_of(std::tuple<>(), input, plain::viewed(out)), options);
  } else {
    const auto& stages = detail::stages_of(op);
    plain::map_typed(stages, in, out, options, [&](const auto& x, plain::Problem& problem) {
      return plain::run_stages<0>(stages, x, problem);
    });
  }
}

}  // namespace reference
}  // namespace bplg
