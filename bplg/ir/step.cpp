#include <bplg/core/error.hpp>
#include <bplg/ir/step.hpp>
#include <bplg/network/node.hpp>

#include <algorithm>

namespace bplg::detail {
namespace {

template <class Factor>
void check_product(const Step& step, const std::vector<Factor>& factors, const char* field) {
  if (factors.empty()) return;
  Size product = 1;
  for (const Factor factor : factors) {
    if (factor < 2) reject(step, text("each of its ", field, " must be at least 2, but one is ", factor));
    if (__builtin_mul_overflow(product, factor, &product)) product = 0;
  }
  if (product != step.segment) {
    reject(step, text("its ", field, " multiply to ", product, "; they must multiply to the length"));
  }
}

}  // namespace

std::size_t Step::table_bytes() const {
  std::size_t bytes = 0;
  for (const StepTable& table : tables) bytes += table.contents ? table.contents->size() : 0;
  return bytes;
}

std::vector<StencilStage> stencil_stages(const Step& step) {
  const Size n = step.input_length;
  std::vector<StencilStage> stages;
  for (Size s = 1; s <= n; s *= 2) {
    if (step.active == Active::everywhere && s < n) stages.push_back({s, 0, 1, n});
    if (step.active == Active::thinning && 2 * s <= n) stages.push_back({s, 2 * s - 1, 2 * s, n / (2 * s)});
    if (step.active == Active::filling) stages.push_back({s, s - 1, 2 * s, (n + s) / (2 * s)});
  }
  if (step.active == Active::filling) std::reverse(stages.begin(), stages.end());
  return stages;
}

bool can_nest(const Step& step, Size radix) {
  return radix <= max_radix && inner_radix(step.radices, static_cast<int>(radix)) != 0;
}

void reject(const SourcedPolicy& policy, const std::string& name, Size length, const std::string& reason) {
  throw RejectedPolicy(
      text("the policy from ", policy.source, " cannot run ", name, " at length ", length, ": ", reason),
      policy.network);
}

void reject(const Step& step, const std::string& reason) {
  reject(step.policy, step.name, step.is_butterfly() ? step.segment : step.input_length, reason);
}

Policy fitted_to_circuit(Policy policy) {
  const auto power_below = [](int n, int most) {
    while (most > n && n > 0) most /= 2;
    return std::min(n, most);
  };
  policy.radices.clear();
  policy.passes.clear();
  policy.items_per_thread = policy.items_per_thread == 1 ? 2 : power_below(policy.items_per_thread, 32);
  policy.problems_per_block = power_below(policy.problems_per_block, 1024);
  return policy;
}

void validate_policy(const Step& step) {
  const Policy& policy = step.policy.policy;
  if (policy.items_per_thread < 0) reject(step, "items_per_thread must not be negative");
  if (policy.problems_per_block < 0) reject(step, "problems_per_block must not be negative");
  if (policy.problems_per_chunk < 0) reject(step, "problems_per_chunk must not be negative");
  if (!step.is_butterfly()) {
    if (!policy.radices.empty() || !policy.passes.empty())
      reject(step, "only Merge and Split have radices and passes");
    const auto is_power_of_two = [](int n, int most) { return (n & (n - 1)) == 0 && n <= most; };
    if (step.kind == Kind::tree &&
        (policy.items_per_thread == 1 || !is_power_of_two(policy.items_per_thread, 32)))
      reject(step, "items_per_thread must be 2, 4, 8, 16 or 32");
    if (step.kind == Kind::tree && !is_power_of_two(policy.problems_per_block, 1024))
      reject(step, "problems_per_block must be a power of two up to 1024");
    return;
  }

  check_product(step, policy.radices, "radices");
  check_product(step, policy.passes, "passes");
  for (const int radix : policy.radices) {
    if (!can_nest(step, radix)) {
      reject(step, text("radix ", radix, " is not a product of the operator's radices that is at most ",
                        max_radix));
    }
    if (policy.items_per_thread != 0 && radix > policy.items_per_thread) {
      reject(step, text("radix ", radix, " needs items_per_thread of at least ", radix));
    }
  }
  if (!policy.radices.empty()) {
    auto radix = policy.radices.begin();
    for (const Size pass : policy.passes) {
      Size covered = 1;
      while (covered < pass) covered *= *radix++;
      if (covered != pass)
        reject(step, text("the pass of ", pass, " is not a product of consecutive radices"));
    }
  }
  if (policy.weights == Policy::Weights::factored && !step.weights.advance) {
    reject(step, "its weights do not factor; leave \"weights\" out");
  }
}

}  // namespace bplg::detail
