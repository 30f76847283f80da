#include <bplg/core/immortal.hpp>
#include <bplg/plan/plan_cache.hpp>
#include <bplg/plan/planner.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/config.hpp>
#include <bplg/runtime/context.hpp>

#include <map>

namespace bplg::detail {

PlanKey::PlanKey(std::string_view function, const Options& options,
                 const std::vector<const InputView*>& views)
    : stream_(options.run.stream) {
  bytes_.reserve(256);
  const Device device = device_for(options, views.data(), static_cast<int>(views.size()));
  (*this << function.size()).add_bytes(function.data(), function.size());
  *this << config_generation() << device.is_cuda() << device.index() << options.axes << views.size();
  for (const InputView* view : views) {
    *this << view->type() << view->device().is_cuda() << view->rank();
    add_bytes(view->shape().begin(), view->rank() * sizeof(Size));
    add_bytes(view->strides().begin(), view->rank() * sizeof(Size));
  }
  const std::string policy = options.policy ? to_json(*options.policy) : "";
  (*this << policy.size()).add_bytes(policy.data(), policy.size());
}

PlanKey& PlanKey::add_bytes(const void* data, std::size_t bytes) {
  if (bytes > 0) bytes_.append(static_cast<const char*>(data), bytes);
  return *this;
}

Plan cached_plan(const PlanKey& key, const std::function<Plan()>& make) {
  auto& cache = LruCache<std::string, Plan>::instance();
  std::optional<Plan> plan = cache.find(key.bytes());
  if (!plan) {
    const Plan made = make();
    plan = cache.insert(key.bytes(), made, program_of(made).bytes() + 2 * key.bytes().size());
  }
  keep_if_captured(*plan, key.stream());
  return std::move(*plan);
}

void keep_if_captured(const Plan& plan, Stream stream) {
  if (stream == nullptr || plan.device().is_cpu() || !is_capturing(plan.device().index(), stream)) return;
  struct Captured {
    ForkSafeMutex mutex;
    std::map<const Program*, Plan> plans;
  };
  auto& captured = immortal<Captured>();
  const std::lock_guard lock(captured.mutex);
  captured.plans.emplace(&program_of(plan), plan);
}

}  // namespace bplg::detail
