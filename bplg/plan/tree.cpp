#include <bplg/ir/tree_batch.hpp>
#include <bplg/plan/tree.hpp>

#include <algorithm>

namespace bplg::detail {
namespace {

// The kernels test for each of them.
constexpr Size most_absent_elements = 2;

bool is_tree_step(const Step& step) { return step.kind == Kind::tree; }

// An array for each member of what the step gives.
std::vector<Operand> scratch_after(Planner& planner, const Sweep& sweep, const Step& step) {
  if (step.output.arrays.empty()) {
    fail(step.name, " gives ", step.output.spelling,
         ", which no array holds; where a Tree meets another network, "
         "values must be numbers or a bplg::tuple of them");
  }
  const Operand& like = sweep.outputs.front();
  Dims shape = like.shape;
  shape[sweep.chain.axis] = step.output_length;
  const Dims& order = like.shape[sweep.chain.axis] > 1 ? like.strides : sweep.inputs.front().strides;
  std::vector<Operand> arrays;
  for (const ElementType type : step.output.arrays) arrays.push_back(planner.scratch(type, shape, order));
  return arrays;
}

void check_retries(const Sweep& sweep) {
  const std::vector<Step>& steps = sweep.chain.steps;
  if (steps.front().tree.retries && sweep.outputs.size() == steps.front().output.arrays.size())
    fail(steps.front().name, " retries, but follows no Tree, and has no output with the codes of one");
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const Step& before = steps[i - 1];
    const Step& step = steps[i];
    if (!before.tree.judges)
      fail(before.name, " gives no verdicts, so it leaves no lines for ", step.name, " to retry");
    if (before.tree.sequential) fail(before.name, " is sequential, so no operator can retry its lines");
    if (!(step.input == before.input && step.output == before.output) ||
        step.input_length != before.input_length || step.output_length != before.output_length)
      fail(step.name, " retries the lines of ", before.name, ", so it must have the same types and lengths");
  }
}

// Brings the sweep to the form that ir/tree_batch.hpp describes.
void finish_tree(Planner& planner, Sweep& sweep) {
  const Chain& chain = sweep.chain;
  const Step& step = chain.steps.front();
  check_retries(sweep);
  for (Step& each : sweep.chain.steps) {
    each.tree.serial &= !each.tree.reduces && !each.tree.iterates() && !each.tree.has_circuit;
    each.tree.retried |= &each != &chain.steps.back();
  }
  sweep.inputs.insert(sweep.inputs.end(), sweep.beside.begin(), sweep.beside.end());
  sweep.beside.clear();

  const auto fits = [&](const Operand& input) {
    const Size trail = trail_of(sweep, input);
    return std::min(input.lead, trail) >= 0 && std::max(input.lead, trail) <= most_absent_elements;
  };
  const auto is_whole = [&](const Operand& output) {
    return output.shape[chain.axis] == step.output_length && output.lead == 0;
  };
  const auto results = static_cast<std::ptrdiff_t>(step.output.arrays.size());
  if (chain.lead != 0 || chain.skip != 0 || !chain.fill.empty() ||
      !std::all_of(sweep.outputs.begin(), sweep.outputs.begin() + results, is_whole) ||
      !std::all_of(sweep.inputs.begin(), sweep.inputs.end(), fits)) {
    fail(step.name, " is a Tree, so its output must have its length, and an input may lack at most ",
         most_absent_elements, " elements at either end; to pad or crop, put a Map beside it");
  }

  if (step.tree.judges && sweep.outputs.size() == step.output.arrays.size()) {
    Dims shape = sweep.outputs.front().shape;
    shape[chain.axis] = 1;
    sweep.outputs.push_back(planner.scratch(ElementType::int32, shape, sweep.outputs.front().strides));
  }
  if (arrays_of(sweep).size() > max_slots) fail(step.name, " has more than ", max_slots, " arrays");
}

}  // namespace

bool has_tree(const Sweep& sweep) {
  return std::any_of(sweep.chain.steps.begin(), sweep.chain.steps.end(), is_tree_step);
}

std::vector<Sweep> cut_at_trees(Planner& planner, const Sweep& sweep) {
  const std::vector<Step>& steps = sweep.chain.steps;
  std::vector<Sweep> pieces;
  for (auto begin = steps.begin(), end = begin; begin != steps.end(); begin = end) {
    end = is_tree_step(*begin)
              ? std::find_if(begin + 1, steps.end(), [](const Step& s) { return !s.tree.retries; })
              : std::find_if(begin, steps.end(), is_tree_step);
    Sweep piece = sweep;
    piece.chain.steps.assign(begin, end);
    if (begin != steps.begin()) {
      piece.inputs = pieces.back().outputs;
      piece.inputs.resize(begin[-1].output.arrays.size());  // without the codes
      piece.chain.lead = 0;
      piece.chain.fill.clear();
    }
    if (end != steps.end()) {
      piece.outputs = scratch_after(planner, sweep, end[-1]);
      piece.chain.skip = 0;
    }
    piece.beside.clear();
    for (Step& step : piece.chain.steps) {
      for (int& index : step.beside) {
        piece.beside.push_back(sweep.beside[index]);
        index = static_cast<int>(piece.beside.size()) - 1;
      }
    }
    if (is_tree_step(*begin)) finish_tree(planner, piece);
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

}  // namespace bplg::detail
