#include <bplg/gpu/plan/access.hpp>
#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/chunks.hpp>
#include <bplg/gpu/plan/kernel_source.hpp>
#include <bplg/gpu/plan/lower.hpp>
#include <bplg/gpu/plan/phases.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

// The layouts of shared memory have digits for this many axes.
constexpr std::size_t most_fused_axes = 3;

// The passes of some sweeps, with their blocks and layouts: all of lowering that needs no compiler.
struct Candidate {
  std::vector<PassPlan> passes;
  std::vector<BatchPlan> batches;  // of each pass
  Size workspace_end = 0;
  Size chunk = 0;            // as choose_chunk gives it
  int warps = wanted_warps;  // resident at best in the pass with the fewest, up to those wanted
};

// Several sweeps must fit one pass.
Candidate candidate_of(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu, Size thread_bytes) {
  const std::optional<PassPlan> whole = whole_pass(sweeps, count, gpu, thread_bytes);
  Candidate candidate;
  candidate.passes = whole ? std::vector{*whole} : cut_passes(*sweeps, gpu, thread_bytes);
  candidate.workspace_end = place_arrays(candidate.passes);
  for (PassPlan& pass : candidate.passes) {
    const BatchPlan& batch = candidate.batches.emplace_back(pass);
    pass.warp_size = gpu.warp_size;
    join_stages(pass, gpu);
    fuse_routes(pass);
    choose_problems(pass, batch, gpu);
    coalesce(pass, batch, gpu);
    vectorise(pass, batch, gpu);
    choose_threads(pass, gpu);
    lay_out_shared(pass, batch, gpu);
    candidate.warps = std::min(
        candidate.warps, resident_blocks(pass, least_registers(pass), gpu) * pass.threads / gpu.warp_size);
  }
  candidate.chunk = choose_chunk(candidate.passes, candidate.batches);
  if (candidate.chunk != 0)
    candidate.workspace_end = shrink_scratch(candidate.passes, candidate.batches.front(), candidate.chunk);
  return candidate;
}

PassInfo describe(const PassPlan& pass, const BatchPlan& batch, int resident) {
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
  const auto note = [&](const std::string& part) {
    info.schedule += (info.schedule.empty() ? "" : ", ") + part;
  };

  const auto list = [&](const StagePlan& stage) {
    for (const StagePlan& inner : stage.preceding) {
      name(inner.step);
      name_all(inner.after);
      info.radices.push_back(inner.radix);
    }
    name(stage.step);
    if (stage.work == StagePlan::Work::butterfly) info.radices.push_back(stage.radix);
  };

  for (const StagePlan& stage : pass.stages) {
    name_all(stage.before);
    list(stage);
    name_all(stage.between);
    for (const StagePlan& second : stage.joined) list(second);
    name_all(stage.after);
    std::string work = stage.work == StagePlan::Work::copy    ? "copy"
                       : stage.work == StagePlan::Work::route ? "route"
                                                              : "stencil";
    if (stage.work == StagePlan::Work::butterfly) {
      work = text("radix ", stage.radix,
                  stage.joined.empty() ? ""
                  : stage.shuffles     ? " twice by shuffles"
                                       : " twice in registers");
    }
    if (!stage.preceding.empty()) work += text(" after ", stage.preceding.size(), " smaller in registers");
    if (stage.vector_width > 1) work += text(" (vector width ", stage.vector_width, ")");
    note(work + (stage.across ? " across lines" : ""));
  }
  if (pass.cut.parts > 1) note(text("in ", pass.cut.parts, " parts a line"));
  if (resident > 0) info.schedule += text("; ", resident * pass.threads / pass.warp_size, " warps resident");
  if (info.steps.empty()) info.steps = "copy";
  set_source(info, pass.leader() != nullptr ? pass.leader()->policy : SourcedPolicy{{}, default_source});
  info.blocks = divide_up(batch.problems(), pass.problems);
  info.threads = pass.threads;
  info.problems_per_block = pass.problems;
  info.items_per_thread = pass.items;
  info.shared_bytes = pass.shared_bytes;
  return info;
}

// The planner only guesses at an operator's registers. A kernel that spills is recompiled for fewer resident
// blocks: down to the wanted warps, and past them only as a `last_resort`. Null if that is not enough.
std::unique_ptr<const Launch> launch_of(const Candidate& candidate, std::size_t index, bool last_resort,
                                        TableStore& tables, const GpuInfo& gpu) {
  const PassPlan& pass = candidate.passes[index];
  ParameterList parameters(tables);
  const PassSource source = kernel_source(pass, candidate.batches[index], parameters);
  const auto compile = [&](int blocks) {
    const std::string name = text("bplg::detail::gpu::pass_kernel<", parameters.size(), ", ", pass.threads,
                                  ", ", blocks, source.stages, '>');
    return tables.load({source.headers, name}, parameters.shape(pass.threads, pass.shared_bytes));
  };

  const int wanted = std::clamp(resident_blocks(pass, least_registers(pass), gpu), 1, wanted_blocks(pass));
  int blocks = std::max(resident_blocks(pass, ample_registers(pass), gpu), wanted);
  auto kernel = compile(blocks);
  for (int tries = 0; kernel->local_bytes() > 0 && tries < 2; ++tries) {
    if (blocks <= wanted && !last_resort) return nullptr;
    if (blocks == 1) break;
    blocks = blocks > wanted ? wanted : blocks * 2 / 3;
    auto roomier = compile(blocks);
    // Then it is the operator's own local memory, and no spill.
    if (roomier->local_bytes() == kernel->local_bytes()) break;
    kernel = std::move(roomier);
  }
  // OpenCL does not tell a kernel's registers.
  const int resident = kernel->registers() > 0 ? resident_blocks(pass, kernel->registers(), gpu) : 0;
  PassInfo info = describe(pass, candidate.batches[index], resident);
  return std::make_unique<Launch>(std::move(kernel), std::move(parameters), std::move(info),
                                  candidate.workspace_end);
}

// Empty if a kernel spills.
Tasks launches_of(const Candidate& candidate, bool last_resort, TableStore& tables, const GpuInfo& gpu) {
  Launches launches;
  for (std::size_t i = 0; i < candidate.passes.size(); ++i) {
    launches.push_back(launch_of(candidate, i, last_resort, tables, gpu));
    if (!launches.back()) return {};
  }
  if (candidate.chunk == 0) return {std::move_iterator(launches.begin()), std::move_iterator(launches.end())};
  Tasks tasks;
  tasks.push_back(in_chunks(std::move(launches), candidate.batches.front(), candidate.chunk));
  return tasks;
}

// Gives a thread as many values as leave the wanted warps resident, with no spill.
Tasks lower_together(const Sweep* sweeps, std::size_t count, TableStore& tables, const GpuInfo& gpu) {
  constexpr int most_compiled = 2;  // candidates, since each takes seconds
  int compiled = 0;
  std::optional<Candidate> best;
  for (const Size thread_bytes : thread_budgets) {
    Candidate candidate = candidate_of(sweeps, count, gpu, thread_bytes);
    if (candidate.warps >= wanted_warps) {
      if (Tasks tasks = launches_of(candidate, false, tables, gpu); !tasks.empty()) return tasks;
      ++compiled;
    }
    if (!best || candidate.warps > best->warps) best = std::move(candidate);
    if (compiled == most_compiled) break;
  }
  return launches_of(*best, true, tables, gpu);
}

}  // namespace

bool is_one_pass(const std::vector<Sweep>& sweeps, const GpuInfo& gpu) {
  return sweeps.size() <= most_fused_axes && whole_pass(sweeps.data(), sweeps.size(), gpu, thread_budgets[0]);
}

Tasks lower(const std::vector<Sweep>& sweeps, const GpuInfo& gpu, TableStore& tables) {
  Tasks tasks;
  for (std::size_t first = 0, count = 0; first < sweeps.size(); first += count) {
    count = std::min(most_fused_axes, sweeps.size() - first);
    while (count > 1 && !whole_pass(&sweeps[first], count, gpu, thread_budgets[0])) --count;
    for (auto& task : lower_together(&sweeps[first], count, tables, gpu)) tasks.push_back(std::move(task));
  }
  return tasks;
}

}  // namespace bplg::detail::gpu
