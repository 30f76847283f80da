// What every function takes. A family's own struct extends it.
#pragma once

#include <bplg/core/device.hpp>
#include <bplg/ir/policy.hpp>

#include <optional>
#include <type_traits>
#include <vector>

namespace bplg {

namespace detail {
struct PlanningContext;
}

/// The options that every function takes. Each function's own options struct extends it.
struct Options {
  std::vector<int> axes;         ///< negative ones count from the end; by default the last
  std::optional<Device> device;  ///< by default the data's; host data is copied to a GPU named here, and back
  std::optional<Policy> policy;  ///< by default from a tuning file, else the default heuristic
  Run run;                       ///< for a direct call; a plan takes its own each time it runs

  detail::PlanningContext* context = nullptr;  // not public: for a dry run of a plan_ function
};

namespace detail {

// Options convert to those that extend them. Between two families they would lose members without a word.
template <class Given, class Own>
using IfOtherFamily = std::enable_if_t<std::is_base_of_v<Options, Given> && !std::is_base_of_v<Given, Own> &&
                                       !std::is_base_of_v<Own, Given>>;

/// The axes of `options`, counted from 0, in the order given. An axis that is out of range or repeated
/// throws. The second form is for a function of one axis.
std::vector<int> resolve_axes(const Options& options, int rank);
int resolve_axis(const Options& options, int rank, const char* function);

}  // namespace detail
}  // namespace bplg
