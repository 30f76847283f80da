#include <bplg/plan/plan_cache.hpp>
#include <bplg/plan/planner.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/config.hpp>
#include <bplg/runtime/gpu_info.hpp>

namespace bplg::detail {
namespace {

// The device that planning would choose, found with the fewest questions to the driver. If the arguments
// disagree about it, planning or the run says so.
Device likely_device(const Options& options, const std::vector<const InputView*>& views) {
  if (options.device) return *options.device;
  for (const InputView* view : views) {
    if (view->device().is_cpu()) continue;
    if (const Device holder = device_of(view->data()); holder.is_cuda()) return holder;
  }
  return device_for(options, views.data(), static_cast<int>(views.size()));
}

}  // namespace

PlanKey::PlanKey(std::string_view function, const Options& options,
                 const std::vector<const InputView*>& views) {
  bytes_.reserve(256);
  const Device device = likely_device(options, views);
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
  if (std::optional<Plan> found = cache.find(key.bytes())) return std::move(*found);
  const Plan made = make();
  keep_if_captured(made);
  return cache.insert(key.bytes(), made, program_of(made).bytes() + 2 * key.bytes().size());
}

void keep_if_captured(const Plan& plan) { program_of(plan).kept_if_captured = true; }

}  // namespace bplg::detail
