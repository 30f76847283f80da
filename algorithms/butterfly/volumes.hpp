// bplg::butterfly for a Window, a Gather or a Serial, and for a Map on the narrow types of images.
#pragma once

#include <bplg/algorithms/butterfly/lowering.hpp>
#include <bplg/plan/make_volume_step.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg {

/// The options of `butterfly` for a `Window`, a `Gather` or a `Serial`. By default `axes` are as many of the
/// last as the network takes. A `Border` converts to it.
struct VolumeOptions : Options {
  Border border = Border::reflect;  ///< what a `Window`, or a `Serial` with parts, reads past an end
  double constant = 0;              ///< for `Border::constant`
  Footprint footprint;              ///< of a `Window<>`

  VolumeOptions() = default;
  VolumeOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  VolumeOptions(Border outside) : border(outside) {}           // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, VolumeOptions>>
  VolumeOptions(const Other& of_another_family) = delete;
};

namespace detail {

template <class Op>
using OptionsFor = Conditional<has_volume<Op>(), VolumeOptions, Options>;

template <class Given>
inline constexpr bool has_narrow = false;
template <class T>
inline constexpr bool has_narrow<View<T>> = is_narrow<std::remove_cv_t<T>>;
template <class... T>
inline constexpr bool has_narrow<Zip<T...>> = (has_narrow<View<T>> || ...);

template <class Op, class In, class Out>
inline constexpr bool runs_on_volumes = has_volume<Op>() ||
                                        (is_map<Op> && (has_narrow<In> || has_narrow<Out>));

// The operator's `Value` if it has one. Otherwise narrow integers become int, as in C++.
template <class Op, class T>
auto volume_value(List<T> /*element*/, int /*preferred*/) -> typename Op::Value;
template <class Op, class T>
auto volume_value(List<T> /*element*/, long /*otherwise*/) -> Conditional<is_narrow<T>, int, T>;
template <class Op, class... T>
auto volume_values(List<T...> /*members*/) -> OneValue<decltype(volume_value<Op>(List<T>{}, 0))...>;
template <class Op, class In>
using VolumeValue = decltype(volume_values<Op>(typename Members<typename Side<In>::Value>::Types{}));

// `count` of the last axes, unless the options name some.
std::vector<int> volume_axes(const Options& options, int rank, std::size_t count, const char* function);

// Whether a call is in place, so that its plan must first copy the input.
bool shares_memory(const InputView& in, const OutputView& out);

// To an array of the same real type, or to a new one in scratch.
void copy_array(Planner& planner, Operand from, Operand to);
Operand copied(Planner& planner, const Operand& array);

// `make` takes the axes and the length of the last.
Plan plan_volume(const Arrays& arrays, const Options& options, const std::string& name, std::size_t rank,
                 const std::function<Step(const std::vector<int>&, Size)>& make);

void describe(PlanKey& key, const Arrays& arrays, const VolumeOptions& options);

template <class Op, class In, class Out>
Arrays take_volume_arrays(Op& op, const In& in, const Out& out) {
  Arrays arrays = arrays_of(std::tuple<>(), in, out);
  take_table_views(op, arrays.tables);
  return arrays;
}

template <class In, class Op>
Plan plan_taken_volume(const Op& op, const Arrays& arrays, const VolumeOptions& options) {
  using V = VolumeValue<Op, In>;
  constexpr Kind kind = NetworkOf<Op>::kind;
  const Borders borders{{options.border}, options.constant};
  const auto planned = [&](std::size_t rank, const auto& make) {
    return plan_volume(arrays, options, name_of_operator<Op>(), rank, make);
  };
  using Axes = const std::vector<int>&;
  if constexpr (kind == Kind::map) {
    return planned(0, [&](Axes /*axes*/, Size /*length*/) { return make_pointwise<V>(op); });
  } else if constexpr (kind == Kind::window) {
    const Dims extents = folds_window<Op> ? options.footprint.shape : extents_of(typename Op::Network{});
    if (extents.empty()) fail(name_of_operator<Op>(), " is a Window<>, so it needs VolumeOptions::footprint");
    return planned(extents.size(), [&](Axes axes, Size /*length*/) {
      return make_window<V>(op, axes, borders, options.footprint);
    });
  } else if constexpr (kind == Kind::gather) {
    return planned(NetworkOf<Op>::rank, [&](Axes axes, Size /*length*/) { return make_gather<V>(op, axes); });
  } else {
    return planned(NetworkOf<Op>::skew == 0 ? 1 : 2,
                   [&](Axes axes, Size length) { return make_serial<V>(op, axes, length, borders); });
  }
}

template <class Op, class In, class Out>
Plan plan_volume(Op op, const In& in, const Out& out, const VolumeOptions& options) {
  const Arrays arrays = take_volume_arrays(op, in, out);
  return plan_taken_volume<In>(op, arrays, options);
}

template <class Op, class In, class Out>
void run_volume(Op op, const In& in, const Out& out, const VolumeOptions& options) {
  const Arrays arrays = take_volume_arrays(op, in, out);
  const auto describe_call = [&](PlanKey& key) {
    static char these_types;  // as in run_stages
    describe(key << reinterpret_cast<std::uintptr_t>(&these_types), arrays, options);
    describe_object(key, bytes_of(op));
    return true;
  };
  run_lines(arrays, options, describe_call, [&] { return plan_taken_volume<In>(op, arrays, options); });
}

}  // namespace detail
}  // namespace bplg
