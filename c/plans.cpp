// What can be done with a plan once it is made.
#include <bplg/plan/program.hpp>
#include <c/guard.hpp>
#include <c/handles.hpp>

namespace bplg::detail::c {
namespace {

Handles<Runner> runners;

[[noreturn, gnu::noinline]] void refuse_handle(bplg_plan plan) {
  fail<HandleError>(plan == nullptr ? "the plan is null: it has not been made, or its planner failed"
                                    : "the plan has been destroyed, or was never made by bplg");
}

const Runner& runner_of(bplg_plan plan) {
  const Runner* const runner = runners.find(plan);
  if (runner == nullptr) refuse_handle(plan);
  return *runner;
}

Run run_of(const bplg_run* run) {
  if (run == nullptr) return {};
  return {static_cast<Stream>(run->stream), {run->workspace, run->workspace_bytes}, run->threads};
}

}  // namespace

Runner::Runner(Plan plan, int supplied)
    : plan_(std::move(plan)),
      program_(program_of(plan_)),
      count_(static_cast<int>(program_.arguments.size()) - supplied) {}

void Runner::refuse_count(int count) const {
  fail("the plan takes ", count_, " arrays, but got ", count,
       "; pass those that its planner took, but for any whose values it keeps");
}

void Runner::run(void* const* addresses, int count, const Run& run) const {
  check_count(count);
  program_.run_at(addresses, count, run);
}

bplg_plan handle_for(std::unique_ptr<Runner> runner) {
  return static_cast<bplg_plan>(runners.add(std::move(runner)));
}

bplg_plan handle_for(Plan plan) { return handle_for(std::make_unique<Runner>(std::move(plan))); }

}  // namespace bplg::detail::c

using namespace bplg::detail;
using namespace bplg::detail::c;

bplg_code bplg_execute(bplg_plan plan, const void* in, void* out, const bplg_run* run) {
  void* const addresses[] = {const_cast<void*>(in), out};
  return guarded([&] { runner_of(plan).run(addresses, 2, run_of(run)); });
}

bplg_code bplg_execute_many(bplg_plan plan, void* const* addresses, int count, const bplg_run* run) {
  return guarded([&] { runner_of(plan).run(&required(addresses, "addresses"), count, run_of(run)); });
}

bplg_code bplg_destroy(bplg_plan plan) {
  return guarded([&] {
    if (runners.remove(plan) == nullptr) refuse_handle(plan);
  });
}

bplg_code bplg_workspace_bytes(bplg_plan plan, size_t* bytes) {
  return guarded([&] { required(bytes, "bytes") = runner_of(plan).plan().workspace_bytes(); });
}

bplg_code bplg_explain(bplg_plan plan, char* text, size_t size, size_t* length) {
  return guarded([&] {
    const std::string whole = runner_of(plan).plan().explain();
    if (size > 0) {
      const std::size_t copied = whole.copy(&required(text, "text"), size - 1);
      text[copied] = '\0';
    }
    if (length != nullptr) *length = whole.size();
  });
}
