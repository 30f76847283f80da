#include <bplg/plan/devices.hpp>
#include <bplg/plan/plan_cache.hpp>
#include <bplg/plan/program.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/config.hpp>

namespace bplg::detail {

PlanKey::PlanKey(std::string_view function, const Options& options,
                 const std::vector<const InputView*>& views) {
  bytes_.reserve(256);
  const Device device = likely_device(options.device, views);
  (*this << function.size()).add_bytes(function.data(), function.size());
  static_assert(std::has_unique_object_representations_v<Device>);
  add_bytes(&device, sizeof device) << config_generation() << options.axes << views.size();
  for (const InputView* view : views) {
    *this << view->type() << is_on_host(*view) << view->rank();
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
  Cached found = find_cached(key.bytes());
  if (!found) {
    const Plan made = make();
    const Program& program = program_of(made);
    keep_if_captured(made);
    // Only the tuner needs it, and it holds a copy of each table.
    if (program.weak_from_this().use_count() == 1) program.recipe.reset();
    found = insert_cached(key.bytes(), program.shared_from_this(), program.bytes() + 2 * key.bytes().size());
  }
  return Plan(std::static_pointer_cast<const Program>(found));
}

void keep_if_captured(const Plan& plan) { program_of(plan).kept_if_captured = true; }

}  // namespace bplg::detail
