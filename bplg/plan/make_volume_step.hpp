// From the operator of a Window, a Gather or a Serial to a Step. `In` is the number that the operator
// computes with, or a Tuple for zipped arrays, whatever those hold. Axes count from 0.
#pragma once

#include <bplg/cpu/kernels/volume_loops.hpp>
#include <bplg/ir/footprint.hpp>
#include <bplg/ir/volume.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg::detail {

Volume window_over(const std::vector<int>& axes, const Footprint& footprint, const Dims& before,
                   const Borders& borders);
Step with_volume(Step step, Volume volume, std::size_t rank);

template <class... T>
constexpr bool are_real(List<T...> /*members*/) {
  return ((is_number<T> && position_in<T>(ElementTypes{}) >= 0) && ...);
}

template <class In, class Op>
Step volume_step(const Op& op, Volume volume, std::size_t rank) {
  using Out = VolumeResult<Op, In>;
  constexpr bool sound = are_real(typename Members<In>::Types{}) && are_real(typename Members<Out>::Types{});
  static_assert(
      sound || same<Out, NotCallable>,
      "bplg: a Window, a Gather or a Serial takes and gives real numbers, or a bplg::tuple of them");
  volume.folds = folds_window<Op>;
  if constexpr (sound) volume.cpu = cpu::volume_kernels_for<Op, In>();
  return with_volume(erased<In, Out>(op), std::move(volume), rank);
}

template <int... Extent>
Dims extents_of(Window<Extent...> /*network*/) {
  return std::vector<int>{Extent...};
}

/// A step of a `Window`. One with extents takes no `footprint`. Output i reads the box that starts at input
/// i − `centre`, which is by default half of each extent. The output may be longer or shorter than the input.
template <class In, class Op>
Step make_window(const Op& op, const std::vector<int>& axes, const Borders& borders = {},
                 const Footprint& footprint = {}, const Dims& centre = {}) {
  static_assert(NetworkOf<Op>::kind == Kind::window, "bplg: make_window needs a Window");
  const Dims fixed = extents_of(typename Op::Network{});
  if (!fixed.empty() && !footprint.shape.empty())
    fail(name_of_operator<Op>(), " has the extents ", fixed, ", so it takes no footprint");
  return volume_step<In>(op, window_over(axes, fixed.empty() ? footprint : fixed, centre, borders),
                         axes.size());
}

/// A step of a `Map` on arrays of any real types. Its `At` has only `load`.
template <class In, class Op>
Step make_pointwise(const Op& op) {
  static_assert(NetworkOf<Op>::kind == Kind::map, "bplg: make_pointwise needs a Map");
  Volume volume;
  volume.taps = {0};
  return volume_step<In>(op, std::move(volume), 0);
}

/// A step of a `Gather`. Neighbouring threads and lanes take outputs along the last of `axes`.
template <class In, class Op>
Step make_gather(const Op& op, const std::vector<int>& axes) {
  static_assert(NetworkOf<Op>::kind == Kind::gather && is_number<In>,
                "bplg: make_gather needs a Gather, on one array");
  static_assert(NetworkOf<Op>::rank >= 1 && NetworkOf<Op>::rank <= max_volume_rank,
                "bplg: a Gather has 1 to 3 axes");
  Volume volume;
  volume.axes = axes;
  volume.count = op.count();
  return volume_step<In>(op, std::move(volume), NetworkOf<Op>::rank);
}

template <class Op>
using DeclaredShape = decltype(SerialShape(some<const Op&>().shape(0)));

/// A step of a `Serial` on lines of `length`, along the last of `axes`. With a skew there are two axes.
template <class In, class Op>
Step make_serial(const Op& op, const std::vector<int>& axes, [[maybe_unused]] Size length,
                 const Borders& borders = {}) {
  static_assert(NetworkOf<Op>::kind == Kind::serial, "bplg: make_serial needs a Serial");
  Volume volume;
  volume.axes = axes;
  volume.borders = borders;
  volume.skew = NetworkOf<Op>::skew;
  volume.state_bytes = sizeof(SerialState<Op, In>);
  volume.branches = takes_scalars<Op>();
  if constexpr (valid<DeclaredShape, Op>)
    volume.shape = op.shape(static_cast<int>(std::min(length, longest_volume_axis)));
  return volume_step<In>(op, std::move(volume), NetworkOf<Op>::skew == 0 ? 1 : 2);
}

}  // namespace bplg::detail
