#include <bplg/plan/gpu/access.hpp>
#include <bplg/plan/gpu/arrays.hpp>
#include <bplg/plan/gpu/banks.hpp>
#include <bplg/plan/gpu/block.hpp>
#include <bplg/plan/gpu/cut.hpp>
#include <bplg/plan/gpu/lower.hpp>
#include <bplg/plan/gpu/spell.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

// The layouts of shared memory have digits for this many axes.
constexpr std::size_t most_fused_axes = 3;

PassInfo describe(const PassPlan& pass, const BatchPlan& batch) {
  PassInfo info;
  const Step* named = nullptr;
  const auto name = [&](const Step* step) {
    if (step == nullptr || step == named) return;
    info.steps += (named == nullptr ? "" : ", ") + step->name;
    named = step;
  };
  const auto name_all = [&](const std::vector<Pointwise>& functions) {
    for (const Pointwise& function : functions) name(function.step);
  };
  const auto note = [&](const std::string& part) { info.detail += (info.detail.empty() ? "" : ", ") + part; };

  for (const StagePlan& stage : pass.stages) {
    name_all(stage.before);
    name(stage.step);
    name_all(stage.between);
    name(stage.last().step);
    name_all(stage.after);
    std::string work = stage.work == StagePlan::Work::copy    ? "copy"
                       : stage.work == StagePlan::Work::route ? "route"
                                                              : "stencil";
    if (stage.work == StagePlan::Work::butterfly) {
      info.radices.insert(info.radices.end(), 1 + stage.joined.size(), stage.radix);
      work = text("radix ", stage.radix,
                  stage.joined.empty() ? ""
                  : stage.shuffles     ? " twice by shuffles"
                                       : " twice in registers");
    }
    note(work + (stage.across ? " across lines" : ""));
  }
  if (pass.cut.parts > 1) note(text("in ", pass.cut.parts, " parts a line"));
  if (info.steps.empty()) info.steps = "copy";
  info.source = pass.leader() != nullptr ? pass.leader()->policy.source : "the rule";
  info.blocks = divide_up(batch.problems(), pass.problems);
  info.threads = pass.threads;
  info.problems_per_block = pass.problems;
  info.items_per_thread = pass.items;
  info.shared_bytes = pass.shared_bytes;
  return info;
}

std::unique_ptr<const Task> launch_of(PassPlan& pass, Size workspace_end, TableStore& tables,
                                      const GpuInfo& gpu) {
  const BatchPlan batch(pass);
  join_stages(pass);
  choose_problems(pass, gpu);
  coalesce(pass, batch);
  choose_threads(pass, gpu);
  lay_out_shared(pass, batch, gpu);

  ParameterList parameters(tables);
  const Spelling spelling = spell(pass, batch, parameters);
  const auto compile = [&](int blocks) {
    const std::string name = text("bplg::detail::gpu::pass_kernel<", parameters.size(), ", ", pass.threads,
                                  ", ", blocks, spelling.stages, '>');
    return Kernel::load(gpu.index, {spelling.headers, name}, pass.shared_bytes);
  };
  // The rule only guesses at an operator's registers. Where it guessed too few, trade residence for them.
  int blocks = resident_blocks(pass, gpu);
  Kernel kernel = compile(blocks);
  for (int tries = 0; tries < 2 && kernel.local_bytes() > 0 && blocks > 1; ++tries)
    kernel = compile(blocks = blocks * 2 / 3);
  return std::make_unique<Launch>(std::move(kernel), std::move(parameters), describe(pass, batch),
                                  workspace_end);
}

}  // namespace

bool is_one_pass(const std::vector<Sweep>& sweeps, int device) {
  return sweeps.size() <= most_fused_axes && whole_pass(sweeps.data(), sweeps.size(), gpu_info(device));
}

std::vector<std::unique_ptr<const Task>> lower(const std::vector<Sweep>& sweeps, int device) {
  const GpuInfo& gpu = gpu_info(device);
  TableStore tables(device);
  std::vector<std::unique_ptr<const Task>> tasks;
  for (std::size_t first = 0, count = 0; first < sweeps.size(); first += count) {
    std::optional<PassPlan> whole;
    for (count = std::min(most_fused_axes, sweeps.size() - first);; --count) {
      whole = whole_pass(&sweeps[first], count, gpu);
      if (whole || count == 1) break;
    }
    std::vector<PassPlan> passes = whole ? std::vector{*whole} : cut_passes(sweeps[first], gpu);
    const Size workspace_end = place_arrays(passes);
    for (PassPlan& pass : passes) tasks.push_back(launch_of(pass, workspace_end, tables, gpu));
  }
  return tasks;
}

}  // namespace bplg::detail::gpu
