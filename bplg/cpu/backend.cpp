#include <bplg/cpu/backend.hpp>
#include <bplg/cpu/plan/bound_tables.hpp>
#include <bplg/cpu/plan/line.hpp>
#include <bplg/cpu/plan/lower.hpp>
#include <bplg/cpu/plan/tree.hpp>
#include <bplg/cpu/plan/volume.hpp>

#include <cstring>

namespace bplg::detail::cpu {
namespace {

// A stage loads and stores each pack, and spills what the node cannot keep in registers, two to a value.
double stage_cost_with(int radix, Isa isa) {
  return 1 + 0.1 * radix + 0.1 * std::max(radix - register_count(isa) / 2, 0);
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(Isa isa) : isa_(isa) {}

  TargetNames names() const override { return {name_of(isa_), processor_name()}; }
  DeviceLimits limits() const override { return {}; }

  Tasks lower(const std::vector<Sweep>& sweeps, std::string* /*dry_run*/) const override {
    const Sweep& first = sweeps.front();
    Tasks tasks = is_volume(first)                               ? lower_volume(first, isa_)
                  : first.chain.steps.front().kind == Kind::line ? lower_line(first, isa_)
                  : is_tree(first)                               ? lower_tree(first, isa_)
                                                                 : cpu::lower(sweeps, isa_);
    if (auto task = table_binding_task(sweeps)) tasks.insert(tasks.begin(), std::move(task));
    return tasks;
  }

  bool fits_on_chip(const std::vector<Sweep>& sweeps) const override { return is_volume(sweeps.front()); }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) const override {
    return {new std::byte[bytes], std::default_delete<std::byte[]>()};
  }
  void upload(void* to, const void* from, std::size_t bytes, Stream /*stream*/) const override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    upload(to, from, bytes, stream);
  }
  void synchronize(Stream /*stream*/) const override {}  // a task has ended when it returns

  double stage_cost(int radix, int /*value_bytes*/) const override {
    return stage_cost_with(radix, Isa::avx2);
  }

  double pass_cost(const PassInfo& pass, int /*value_bytes*/) const override {
    if (pass.vector_bytes == 0) return 0.5;  // as a pass without stages, which only a measurement can beat
    const Isa isa = pass.vector_bytes == 64   ? Isa::avx512
                    : pass.vector_bytes == 32 ? Isa::avx2
                                              : Isa::baseline;
    double cost = 1;
    for (const int radix : pass.radices) cost += stage_cost_with(radix, isa);
    return cost * 32 / register_bytes(isa);
  }

 private:
  Isa isa_;
};

Isa isa_named(const std::string& name) {
  std::string known;
  for (const Isa isa : {Isa::baseline, Isa::avx2, Isa::avx512}) {
    if ((isa == Isa::avx2 && !has_wide_sets) || (isa == Isa::avx512 && !builds_avx512)) continue;
    if (name == name_of(isa)) return isa;
    known += text(known.empty() ? "" : ", ", name_of(isa));
  }
  fail("there is no instruction set \"", name, "\" to model; use one of ", known);
}

}  // namespace

std::shared_ptr<const Backend> make_backend(const std::string& target) {
  return std::make_shared<CpuBackend>(target.empty() ? chosen_isa() : isa_named(target));
}

}  // namespace bplg::detail::cpu
