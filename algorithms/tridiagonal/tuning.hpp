// What a tuner may choose for the method `auto`. No choice changes a promise: whatever is tried first is
// checked, and the systems that fail are solved again.
#pragma once

#include <bplg/plan/planner.hpp>

namespace bplg::detail::banded {

// The values of Policy::method.
inline constexpr const char* first_methods[] = {"hybrid", "thomas", "pivoting", "qr"};

// `type` is that of the solution; `strided` says that the systems are interleaved in it.
PolicyKey policy_key(ElementType type, Size rows, bool strided);

// The policies worth a trial on dominant systems, the empty one first. They leave out `pivoting` and `qr`,
// which gain only on other data. On a small GPU some may not fit, and planning with those throws PolicyError.
std::vector<Policy> candidate_policies(const PolicyKey& key, const DeviceLimits& limits);

}  // namespace bplg::detail::banded
