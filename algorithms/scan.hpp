/// Running sums and the like, at any length:
///
///   y[k] = x[0] ∘ x[1] ∘ … ∘ x[k]
///
/// Operands keep their order, but are grouped as a tree. Several axes are scanned one after another.
#pragma once

#include <bplg/algorithms/butterfly.hpp>

#include <string_view>

namespace bplg {

/// The built-in choices for ∘. Integers wrap around. Both `min` and `max` propagate a NaN.
enum class Operation { sum, prod, min, max };

/// Convert an `Operation` to its name and back. An unknown name throws `ArgumentError`.
const char* name_of(Operation op);
Operation operation(std::string_view name);

struct ReduceOptions;

/// The options of `scan`. An `Operation` converts to it.
struct ScanOptions : Options {
  Operation op = Operation::sum;  ///< ignored if you pass a function
  bool reverse = false;           ///< from the last element to the first
  bool exclusive = false;         ///< y[k] leaves out x[k], so the first result is the identity

  ScanOptions() = default;
  ScanOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  ScanOptions(Operation operation) : op(operation) {}        // NOLINT(google-explicit-constructor)
  ScanOptions(const ReduceOptions& of_another_family) = delete;
};

/// A scan with a built-in operation. `in` and `out` have the same type. 16-bit floats are computed in float.
void scan(const InputView& in, const OutputView& out, const ScanOptions& options = {});
Plan plan_scan(const InputView& in, const OutputView& out, const ScanOptions& options = {});

namespace detail {

template <class Combine>
using IfCombiner = std::enable_if_t<!std::is_base_of_v<InputView, Combine>>;

inline constexpr const char* needs_identity =
    "an exclusive scan starts from the function's identity, but it has none";

template <class Combine>
struct ScanStage {
  Combine combine;
  bool reverse, exclusive;
  static inline const std::vector<InputView> beside;

  template <class In>
  static constexpr bool takes() {
    return is_sound<InclusiveScan<Combine>, In>;
  }

  template <class In>
  using Result = In;

  template <class In, bool First, bool Last>
  void append(Line& line) const {
    line.reversed = reverse;
    if (!exclusive) {
      line.add(make_step<In>(InclusiveScan<Combine>{combine}, line.length));
    } else if constexpr (has_identity<Combine>) {
      line.add(make_step<In>(SeededScan<Combine, In>{combine, identity_of<In>(combine), true}, line.length));
    } else {
      fail(needs_identity);
    }
  }

  void take_tables(std::vector<InputView>& views) { take_table_views(combine, views); }

  bool describe(PlanKey& key) const {
    describe_object(key << reverse << exclusive, bytes_of(combine));
    return true;
  }
};

template <class Combine>
auto scan_stages(const Combine& combine, const ScanOptions& options) {
  return std::make_tuple(ScanStage<Combine>{combine, options.reverse, options.exclusive});
}

}  // namespace detail

/// A scan with your own associative function, which need not commute:
///
///   template <class V> BPLG_FN V operator()(V earlier, V later) const
///
/// For zipped arrays, `V` is a `Tuple`. An exclusive scan also needs an `identity` member. On the CPU the
/// function may also be called on spare SIMD lanes, whose results are dropped.
template <class Combine, class In, class Out, class = detail::IfCombiner<Combine>>
void scan(const Combine& combine, const In& in, const Out& out, const ScanOptions& options = {}) {
  detail::run_stages(detail::scan_stages(combine, options), in, out, options);
}
template <class Combine, class In, class Out, class = detail::IfCombiner<Combine>>
Plan plan_scan(const Combine& combine, const In& in, const Out& out, const ScanOptions& options = {}) {
  return detail::plan_stages(detail::scan_stages(combine, options), in, out, options);
}

}  // namespace bplg
