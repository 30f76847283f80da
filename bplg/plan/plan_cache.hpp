// A direct call keeps its plan for the next call like it.
#pragma once

#include <bplg/plan/plan.hpp>

#include <functional>
#include <initializer_list>

namespace bplg::detail {

// Everything that a plan depends on. The constructor takes what all calls have; add a family's own options.
class PlanKey {
 public:
  PlanKey(std::string_view function, const Options& options, const std::vector<const InputView*>& views);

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

Plan cached_plan(const PlanKey& key, const std::function<Plan()>& make);

// A graph that captures a direct call goes on using its plan's tables, and nothing says when it is gone. So
// from its first captured run such a plan is kept for good. Call this before any other thread has the plan.
void keep_if_captured(const Plan& plan);

}  // namespace bplg::detail
