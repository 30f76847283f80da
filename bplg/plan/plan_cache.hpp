// A direct call keeps its plan for the next call like it.
#pragma once

#include <bplg/plan/plan.hpp>

#include <functional>
#include <initializer_list>

namespace bplg::detail {

/// Everything that a cached plan depends on.
class PlanKey {
 public:
  /// Starts with what every call has: a name, the members of `Options`, and the views' layouts.
  PlanKey(std::string_view function, const Options& options, const std::vector<const InputView*>& views);

  /// Add whatever else the plan depends on, such as your own options and your operator's members.
  PlanKey& add_bytes(const void* data, std::size_t bytes);
  template <class Scalar, class = std::enable_if_t<std::is_arithmetic_v<Scalar> || std::is_enum_v<Scalar>>>
  PlanKey& operator<<(Scalar value) {
    return add_bytes(&value, sizeof value);
  }
  template <class Scalar>
  PlanKey& operator<<(const std::vector<Scalar>& values) {
    return (*this << values.size()).add_bytes(values.data(), values.size() * sizeof(Scalar));
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// The plan in the cache under `key`. If there is none, it calls `make` and caches the result.
Plan cached_plan(const PlanKey& key, const std::function<Plan()>& make);

/// Keeps the plan for good once a CUDA graph captures a run of it, since the graph goes on using its tables.
/// Use it for a direct call's plan that is not cached, before any other thread has the plan.
void keep_if_captured(const Plan& plan);

}  // namespace bplg::detail
