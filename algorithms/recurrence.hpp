/// The first-order linear recurrence along one axis:
///
///   h[i] = a[i] · h[i − 1] + b[i],      from h[−1] = initial, or 0
///
/// All arrays have the same floating-point or complex type, except that 16-bit floats and float may be mixed.
/// To pass one number, use a view of rank 0. It may be in host memory even if the other arrays are on a GPU.
#pragma once

#include <bplg/plan/plan.hpp>

namespace bplg {

/// The options of `recurrence`.
struct RecurrenceOptions : Options {
  bool reverse = false;  ///< h[i] = a[i] · h[i + 1] + b[i], from h[n] = initial

  RecurrenceOptions() = default;
  RecurrenceOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, RecurrenceOptions>>
  RecurrenceOptions(const Other& of_another_family) = delete;
};

/// `a` and `b` broadcast to the shape of `h`, which may overwrite either. `initial` has one value for each
/// line: it broadcasts to that shape without the axis, or with a length of 1 there.
void recurrence(const InputView& a, const InputView& b, const OutputView& h,
                const RecurrenceOptions& options = {});
void recurrence(const InputView& a, const InputView& b, const InputView& initial, const OutputView& h,
                const RecurrenceOptions& options = {});

/// Run these plans as `plan(a, b, h)` and `plan(zip(a, b, initial), h)`.
Plan plan_recurrence(const InputView& a, const InputView& b, const OutputView& h,
                     const RecurrenceOptions& options = {});
Plan plan_recurrence(const InputView& a, const InputView& b, const InputView& initial, const OutputView& h,
                     const RecurrenceOptions& options = {});

}  // namespace bplg
