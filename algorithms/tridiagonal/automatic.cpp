// The plan of each method. In `auto` and `qr`, each step takes the systems that the one before has left
// pending.
#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/tuning.hpp>

namespace bplg::detail::banded {
namespace {

// Only the two-sided elimination is sure to be accurate, but it takes no corners and is sequential.
void add_safe_methods(std::vector<Step>& steps, const Sweep& systems, bool periodic, bool rotates) {
  if (periodic || rotates) steps.push_back(qr_step(systems, periodic));
  if (!periodic) steps.push_back(two_sided_step(systems));
}

// Factoring takes as long as solving this many systems, on one SIMD lane of a CPU.
constexpr Size least_shared_systems = 16;

// On a GPU it takes a launch, which a smaller batch does not earn back.
constexpr Size least_shared_bytes = 16 << 20;

bool has_threads(const Planner& planner) { return planner.limits().threads_per_block > 1; }

Size systems_a_matrix(const Sweep& systems) {
  return checked_count(systems.outputs[0].shape) /
         std::max<Size>(checked_count(shape_of_matrices(systems)), 1);
}

void plan_automatic(Planner& planner, const Sweep& systems, bool periodic,
                    const std::optional<Factors>& kept) {
  const Operand& x = systems.outputs[0];
  const PolicyKey key = policy_key(x.type, rows_of(systems), is_strided(x, systems.chain.axis));
  const auto plan = [&](const std::string& method) {
    const Factors factors =
        method != "hybrid" ? Factors{}
        : kept             ? *kept
               : factor_in_run(planner, systems, factoring_for(planner, systems, periodic, false));
    const bool substitutes = factors.kind != Factoring::none;
    if (substitutes) plan_substitution(planner, systems, factors);

    // After a substitution, a GPU would pay a launch for a second try that is no more likely to succeed.
    std::vector<Step> steps;
    if ((method == "hybrid" || method == "thomas") && !(substitutes && has_threads(planner))) {
      steps.push_back(first_try_step(systems));
      steps.back().name = "checked " + method;
      steps.back().tree.serial = method == "thomas";
    }
    // A CPU's lanes take a system each, but the threads of a warp would wait for one another.
    add_safe_methods(steps, systems, periodic, method == "qr" || planner.limits().warp_size > 1);
    steps.front().tree.retries = substitutes;
    try_in_turn(planner, std::move(steps), systems);
  };
  planner.choose(key, {std::begin(first_methods), std::end(first_methods)}, plan,
                 candidate_policies(key, planner.limits()));
}

}  // namespace

PolicyKey policy_key(ElementType type, Size rows, bool strided) {
  return {"solve_tridiagonal", name_of(type), rows, strided};
}

std::vector<Policy> candidate_policies(const PolicyKey& key, const DeviceLimits& limits) {
  std::vector<Policy> all(1);
  const auto add = [&](const char* method) -> Policy& {
    all.emplace_back().method = method;
    return all.back();
  };
  if (limits.threads_per_block == 1) {
    add("hybrid").lanes = Policy::Lanes::batch;
    add("hybrid").lanes = Policy::Lanes::line;
    add("thomas");
    return all;
  }
  for (const int items : {0, 16, 8, 4}) {
    for (const int problems : {0, 1, 2, 4, 8, 16, 32}) {
      const Size threads = problems * divide_up(key.length, Size{items == 0 ? 16 : items});
      const bool suits = key.strided ? problems >= 4 && threads <= 1024 : threads >= 32 && threads <= 512;
      if (items >= 2 * key.length || (problems == 0 ? items == 0 : !suits)) continue;
      Policy& policy = add("hybrid");
      policy.items_per_thread = items;
      policy.problems_per_block = problems;
    }
  }
  // A thread to a system reads whole sectors only where the systems are interleaved.
  if (key.strided) {
    for (const int problems : {32, 64, 128}) add("thomas").problems_per_block = problems;
  }
  return all;
}

Dims shape_of_matrices(const Sweep& systems) {
  Dims shape = systems.outputs[0].shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const auto varies = [&](const Operand& input) { return input.strides[axis] != 0; };
    if (axis != systems.chain.axis &&
        std::none_of(systems.inputs.begin(), systems.inputs.begin() + 4, varies))
      shape[axis] = std::min<Size>(shape[axis], 1);
  }
  return shape;
}

// Where each system has a matrix of its own, the factors would be one more array to read.
Factoring factoring_for(const Planner& planner, const Sweep& systems, bool periodic, bool kept) {
  const Operand& x = systems.outputs[0];
  const Size shared = systems_a_matrix(systems);
  const bool many = shared >= least_shared_systems;
  const bool pays = kept ? shared > 1 || checked_count(x.shape) == rows_of(systems)
                         : many && (!has_threads(planner) ||
                                    checked_count(x.shape) * size_of(x.type) >= least_shared_bytes);
  if (!pays) return Factoring::none;
  if (!many || has_threads(planner) || holds_complex(coefficient_type(systems))) return Factoring::in_pieces;
  return !periodic ? Factoring::serial : rows_of(systems) > 1 ? Factoring::cyclic : Factoring::in_pieces;
}

void plan_factors(Planner& planner, Step step, const Sweep& systems, const std::vector<Operand>& arrays) {
  Sweep matrices{systems.chain, {systems.inputs.begin(), systems.inputs.begin() + 4}, arrays, {}};
  for (Operand& input : matrices.inputs) {
    const Size length = input.shape[systems.chain.axis];
    input.shape = arrays.front().shape;
    input.shape[systems.chain.axis] = length;
  }
  step.takes_policy = false;  // that is made for the batch
  try_in_turn(planner, {std::move(step)}, std::move(matrices));
}

Factors factor_in_run(Planner& planner, const Sweep& systems, Factoring kind) {
  Factors factors{kind, {}};
  if (factors.kind == Factoring::none) return factors;
  const Step step = factors_step(factors.kind, coefficient_type(systems), rows_of(systems));
  for (const ElementType type : step.output.arrays)
    factors.arrays.push_back(planner.scratch(type, shape_of_matrices(systems), systems.outputs[0].strides));
  plan_factors(planner, step, systems, factors.arrays);
  return factors;
}

void plan_substitution(Planner& planner, Sweep systems, const Factors& factors) {
  Step step = substitution_step(factors.kind, systems);
  step.tree.retried = true;
  step.tree.serial = !has_threads(planner) && systems_a_matrix(systems) >= least_shared_systems;
  for (auto array = factors.arrays.begin(); systems.inputs.size() < step.input.arrays.size(); ++array)
    systems.inputs.insert(systems.inputs.end() - 1, broadcast(*array, systems.outputs[0].shape));
  try_in_turn(planner, {std::move(step)}, std::move(systems));
}

void plan_method(Planner& planner, TridiagonalMethod method, const Sweep& systems, bool periodic,
                 const std::optional<Factors>& kept) {
  if (method == TridiagonalMethod::automatic) return plan_automatic(planner, systems, periodic, kept);
  std::vector<Step> steps;
  if (method == TridiagonalMethod::qr) {
    add_safe_methods(steps, systems, periodic, true);
  } else if (method == TridiagonalMethod::thomas) {
    steps.push_back(thomas_step(systems, periodic));
  } else {
    steps.push_back(classic_step(method, systems, periodic));
  }
  try_in_turn(planner, std::move(steps), systems);
}

}  // namespace bplg::detail::banded
