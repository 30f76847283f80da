#include <bplg/cpu/plan/bound_tables.hpp>

#include <cstring>

namespace bplg::detail::cpu {
namespace {

class TableBinding final : public Task {
 public:
  explicit TableBinding(std::vector<Step> steps) : steps_(std::move(steps)) {}

  void run(std::byte* const* slots, const Run& /*run*/) const override {
    for (const Step& step : steps_) {
      std::byte* const object = slots[workspace_slot] + step.bound_object;
      std::memcpy(object, step.object.data(), step.object.size());
      for (const StepTable& table : step.tables) {
        if (table.contents) continue;
        const void* const data = slots[table.slot] + table.start;
        std::memcpy(object + table.offset + offsetof(TableHeader, data), &data, sizeof data);
      }
    }
  }

  std::vector<PassInfo> passes() const override { return {}; }
  std::size_t workspace_bytes() const override { return 0; }  // the planner has made room
  std::size_t table_bytes() const override { return 0; }

 private:
  const std::vector<Step> steps_;
};

}  // namespace

std::unique_ptr<const Task> table_binding_task(const std::vector<Sweep>& sweeps) {
  std::vector<Step> bound;
  for (const Sweep& sweep : sweeps) {
    for (const Step& step : sweep.chain.steps) {
      if (step.bound_object >= 0) bound.push_back(step);
    }
  }
  return bound.empty() ? nullptr : std::make_unique<TableBinding>(std::move(bound));
}

}  // namespace bplg::detail::cpu
