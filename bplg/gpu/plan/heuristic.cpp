#include <bplg/gpu/plan/heuristic.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

// Appends at most `count` radices, none above `most`, whose product is `length`: falling, and as small as can
// be.
bool factor(const Step& step, Size length, int count, int most, std::vector<int>& radices) {
  if (length == 1) return true;
  if (count == 0) return false;
  for (int radix = 2; radix <= most; ++radix) {
    Size reach = 1;
    for (int i = 0; i < count && reach < length; ++i) reach *= radix;
    if (reach < length || length % radix != 0 || !can_nest(step, radix)) continue;
    radices.push_back(radix);
    if (factor(step, length / radix, count - 1, radix, radices)) return true;
    radices.pop_back();
  }
  return false;
}

constexpr int most_stages = 62;

std::vector<Size> group_radices(const std::vector<int>& radices, Size most) {
  std::vector<Size> passes{1};
  for (const int radix : radices) {
    if (passes.back() > 1 && passes.back() * radix > most) passes.push_back(1);
    passes.back() *= radix;
  }
  return passes;
}

}  // namespace

Size block_capacity(const GpuInfo& gpu) {
  // Half of the registers, at most 32 a thread, and a little for a mirror's odd node. In shared memory, room
  // to pad.
  const Size in_registers =
      Size{std::min(gpu.registers_per_block / 2, gpu.max_threads_per_block * 32)} * 4 + 1024;
  return std::min(in_registers, static_cast<Size>(gpu.shared_per_block) / 17 * 16);
}

int usual_items(int value_bytes, Size thread_bytes) {
  // More than 16 values halve the warps and double the time to compile, so they must earn their place.
  int items = 16;
  while (items > most_items(value_bytes, thread_bytes)) items /= 2;
  return items;
}

int most_items(int value_bytes, Size thread_bytes) {
  return static_cast<int>(std::clamp<Size>(thread_bytes / value_bytes, 2, max_radix));
}

std::vector<int> radices_for(const Step& step, Size length, int most) {
  std::vector<int> radices;
  for (int limit = most; limit <= std::max(most, max_radix); ++limit) {
    for (int count = 1; count <= most_stages && Size{1} << count <= length; ++count) {
      if (factor(step, length, count, limit, radices)) return radices;
    }
  }
  return {};
}

void lead_with_best(std::vector<int>& radices, int paired) {
  // The first stage writes with a stride of its radix. A multiple of 16 aligns all later accesses with the
  // banks; an odd stride needs no padding; a power of two at least divides the banks.
  const auto rank = [](int radix) {
    return radix % 16 == 0 ? 0 : radix % 2 == 1 ? 1 : (radix & (radix - 1)) == 0 ? 2 : 3;
  };
  const auto best =
      std::min_element(radices.begin(), radices.end(), [&](int a, int b) { return rank(a) < rank(b); });
  std::rotate(radices.begin(), best, best + 1);
  if (radices.size() > 2 && radices[0] > paired && radices[1] <= paired) std::swap(radices[0], radices[1]);
}

std::vector<Size> passes_for(const Step& step, Size most) {
  const Policy& policy = step.policy.policy;
  if (!policy.passes.empty()) return policy.passes;
  if (!policy.radices.empty()) return group_radices(policy.radices, most);

  // Give each of the smallest radices, largest first, to the pass that is then shortest.
  std::vector<int> factors;
  factor(step, step.segment, most_stages, max_radix, factors);
  for (std::size_t count = 1;; ++count) {
    std::vector<Size> passes(count, 1);
    for (const int radix : factors) *std::min_element(passes.begin(), passes.end()) *= radix;
    std::sort(passes.rbegin(), passes.rend());
    if (passes.front() <= most || count >= factors.size()) return passes;
  }
}

}  // namespace bplg::detail::gpu
