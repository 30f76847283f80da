#include <bplg/plan/plan.hpp>
#include <bplg/plan/program.hpp>

namespace bplg {

namespace {

[[noreturn, gnu::noinline]] void refuse_empty_plan() {
  detail::fail("the plan is empty; make one with a plan_ function");
}

}  // namespace

const detail::Program& detail::program_of(const Plan& plan) {
  if (!plan.program_) refuse_empty_plan();
  return *plan.program_;
}

void Plan::execute(const InputView* const* views, int count, const Run& run) const {
  detail::program_of(*this).run(views, count, run);
}

Device Plan::device() const { return detail::program_of(*this).device; }

std::size_t Plan::workspace_bytes() const { return detail::program_of(*this).workspace_bytes; }

std::vector<PassInfo> Plan::passes() const {
  std::vector<PassInfo> all;
  for (const auto& task : detail::program_of(*this).tasks) {
    for (PassInfo& pass : task->passes()) all.push_back(std::move(pass));
  }
  return all;
}

std::string Plan::explain() const {
  const std::vector<PassInfo> all = passes();
  std::size_t tables = 0;
  for (const auto& task : program_->tasks) tables += task->table_bytes();

  std::ostringstream out;
  out << "device: " << device().name() << "\npasses: " << all.size() << "\nworkspace: " << workspace_bytes()
      << " bytes\ntables: " << tables << " bytes\n";
  int number = 0;
  for (const PassInfo& pass : all) {
    out << "pass " << ++number << ": " << pass.steps << '\n';
    if (!pass.radices.empty()) {
      out << "  radices:";
      for (const int radix : pass.radices) out << ' ' << radix;
      out << '\n';
    }
    if (device().is_cuda()) {
      out << "  threads: " << pass.threads << " in each of " << pass.blocks << " blocks\n"
          << "  problems a block: " << pass.problems_per_block
          << "\n  items a thread: " << pass.items_per_thread << "\n  shared memory: " << pass.shared_bytes
          << " bytes\n  registers: " << pass.registers << "\n  local memory: " << pass.local_bytes
          << " bytes\n";
    }
    if (!pass.schedule.empty()) out << "  schedule: " << pass.schedule << '\n';
    out << "  policy: " << pass.source << '\n';
  }
  return out.str();
}

}  // namespace bplg
