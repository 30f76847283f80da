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

void Plan::execute(const InputView* const* arrays, int count, const Run& run,
                   const char* const* names) const {
  detail::program_of(*this).run(arrays, count, run, names);
}

void Plan::execute_with_inputs(int inputs, const InputView* const* arrays, int count, const Run& run) const {
  const detail::Program& program = detail::program_of(*this);
  if (inputs > program.inputs && count == static_cast<int>(program.arguments.size())) {
    detail::fail("the plan writes its last ", count - program.inputs, " arrays, but is given ", inputs,
                 " as inputs; pass the outputs in a zip");
  }
  program.run(arrays, count, run);
}

const InputView& Plan::layout(int i) const {
  const std::vector<detail::Argument>& arguments = detail::program_of(*this).arguments;
  if (i < 0 || i >= static_cast<int>(arguments.size()))
    detail::fail("there is no array ", i, ": the plan takes ", arguments.size());
  return arguments[i].layout;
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
  std::ostringstream out;
  out << "device: " << device().name() << "\npasses: " << all.size() << "\nworkspace: " << workspace_bytes()
      << " bytes\ntables: " << program_->table_bytes() << " bytes\n";
  int number = 0;
  for (const PassInfo& pass : all) {
    out << "pass " << ++number << ": " << pass.steps << '\n';
    if (!pass.radices.empty()) {
      out << "  radices:";
      for (const int radix : pass.radices) out << ' ' << radix;
      out << '\n';
    }
    if (pass.threads > 0) {
      out << "  threads: " << pass.threads << " in each of " << pass.blocks << " blocks\n"
          << "  problems a block: " << pass.problems_per_block
          << "\n  items a thread: " << pass.items_per_thread << "\n  shared memory: " << pass.shared_bytes
          << " bytes\n";
    }
    if (pass.registers > 0)
      out << "  registers: " << pass.registers << "\n  local memory: " << pass.local_bytes << " bytes\n";
    if (!pass.schedule.empty()) out << "  schedule: " << pass.schedule << '\n';
    out << "  policy: " << pass.source << '\n';
  }
  return out.str();
}

}  // namespace bplg
