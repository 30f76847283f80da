// Several operators and transforms that run as one.
#pragma once

#include <bplg/algorithms/butterfly/hooks.hpp>
#include <bplg/algorithms/butterfly/transforms.hpp>
#include <bplg/algorithms/scan/prefix.hpp>
#include <bplg/algorithms/scan/sum.hpp>

#include <tuple>

namespace bplg {

template <class... Stages>
class Pipeline;

inline Pipeline<> pipeline();

namespace detail {
template <class... Stages>
auto stages_of(const Pipeline<Stages...>& steps);
}

/// A pipeline lists what happens to each line of an array between its load and its store:
///
///   bplg::pipeline().map(Taper{weights}).rfft().map(Power{})
///
/// `bplg::butterfly` runs it like a single operator, in one kernel if a line fits a thread block. A `Tree` is
/// the exception: it shares its kernel only with maps at the two ends.
///
/// Each member returns a longer copy. The template arguments are not public, so hold a pipeline in `auto`.
template <class... Stages>
class Pipeline {
 public:
  /// Applies an operator of any network.
  template <class Op>
  auto then(const Op& op) const {
    return with(detail::OperatorStage<Op>{op});
  }

  /// Applies Tree operators in turn. Each gets only the lines that the one before marked for a retry.
  template <class... Ops>
  auto try_each(const Ops&... ops) const {
    return with(detail::RetryStage<Ops...>{{ops...}});
  }

  /// Applies a Map operator. It also gets one value from each of `beside`, which broadcast.
  template <class Op, class... T>
  auto map(const Op& op, const View<T>&... beside) const {
    static_assert(detail::is_map<Op>,
                  "bplg: map needs an operator with `using Network = bplg::Map;`; give others to then");
    return with(detail::OperatorStage<Op, detail::ValueOf<T>...>{op, {beside...}});
  }

  /// Pads with zeros at the end, or truncates.
  auto resize(Size length) const { return with(detail::ResizeStage{length}); }
  /// y[i] = x[first + i] for i < count, and zero past either end of x.
  auto slice(Size first, Size count) const { return then(detail::Slice{{}, first, count}); }
  /// y[(i + shift) mod n] = x[i]
  auto roll(Size shift) const { return then(detail::Roll{{}, shift}); }
  /// y[i] = x[n − 1 − i]
  auto reverse() const { return then(detail::Reverse{}); }

  /// The transforms, defined as the functions of the same names, at the line's current length.
  auto fft(Norm norm = Norm::backward) const { return transform<detail::Transform::fft>({false, norm}); }
  auto ifft(Norm norm = Norm::backward) const { return transform<detail::Transform::fft>({true, norm}); }
  auto rfft(Norm norm = Norm::backward) const { return transform<detail::Transform::rfft>({false, norm}); }
  auto irfft(Size length, Norm norm = Norm::backward) const {
    return transform<detail::Transform::irfft>({true, norm, 0, length});
  }
  auto dht(Norm norm = Norm::backward) const { return transform<detail::Transform::dht>({false, norm}); }
  auto idht(Norm norm = Norm::backward) const { return transform<detail::Transform::dht>({true, norm}); }
  auto dct(int type = 2, Norm norm = Norm::backward) const {
    return transform<detail::Transform::dct>({false, norm, type});
  }
  auto idct(int type = 2, Norm norm = Norm::backward) const {
    return transform<detail::Transform::dct>({true, norm, type});
  }
  auto dst(int type = 2, Norm norm = Norm::backward) const {
    return transform<detail::Transform::dst>({false, norm, type});
  }
  auto idst(int type = 2, Norm norm = Norm::backward) const {
    return transform<detail::Transform::dst>({true, norm, type});
  }
  auto wht(double scale = 1) const {
    return transform<detail::Transform::wht>({false, Norm::backward, 0, 0, scale});
  }

  /// An inclusive scan: of sums, or with an associative function of two values. Next to steps other than
  /// maps, floats are summed pairwise, without compensation.
  template <class Combine = detail::Plus>
  auto scan(const Combine& combine = {}) const {
    return then(detail::Prefix<Combine>{combine});
  }

 private:
  template <class...>
  friend class Pipeline;
  friend Pipeline<> pipeline();
  template <class... Any>
  friend auto detail::stages_of(const Pipeline<Any...>& steps);

  explicit Pipeline(std::tuple<Stages...> stages) : stages_(std::move(stages)) {}

  template <class Stage>
  Pipeline<Stages..., Stage> with(const Stage& stage) const {
    return Pipeline<Stages..., Stage>(std::tuple_cat(stages_, std::make_tuple(stage)));
  }

  template <detail::Transform Which>
  auto transform(const detail::TransformSettings& settings) const {
    return with(detail::TransformStage<Which>{settings});
  }

  std::tuple<Stages...> stages_;
};

/// The empty pipeline, to which you add steps.
inline Pipeline<> pipeline() { return Pipeline<>(std::tuple<>()); }

namespace detail {

template <class Op>
auto stages_of(const Op& op) {
  return std::make_tuple(OperatorStage<Op>{op});
}

template <class Stage>
const Stage& on_tree(const Stage& stage) {
  return stage;
}
template <class Combine>
auto on_tree(const OperatorStage<Prefix<Combine>>& stage) {
  if constexpr (same<Combine, Plus>)
    return OperatorStage<SumScan>{};
  else
    return OperatorStage<InclusiveScan<Combine>>{{stage.op.combine}};
}

// A Tree shares its pass over memory with Maps alone. Beside any other step, a scan stays a Merge.
template <class... Stages>
auto stages_of(const Pipeline<Stages...>& steps) {
  static_assert(sizeof...(Stages) > 0, "bplg: the pipeline has no steps");
  if constexpr (((is_hook<Stages> ? 0 : 1) + ... + 0) == 1) {
    return std::apply([](const auto&... stage) { return std::make_tuple(on_tree(stage)...); }, steps.stages_);
  } else {
    return steps.stages_;
  }
}

}  // namespace detail
}  // namespace bplg
