#include <bplg/cpu/plan/radices.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace bplg::detail::cpu {
namespace {

// A stage's time, as measured in the first-level cache: a pass, the arithmetic, and the spills of a
// node that outgrows the registers.
double cost_of(const Loops& loops, int radix) {
  const double arithmetic = register_bytes(loops.isa) == 64 ? 0.06 : 0.075;
  return radix == 1 ? 0 : 0.7 + arithmetic * radix + 0.012 * std::max(radix - loops.register_radix, 0);
}

// Where no last stage has a loop, one more pass copies the states out.
constexpr double copy_stage_cost = 0.6;

// Of 16 legs in a strided array, which are more than a set of the first-level cache holds.
constexpr double conflict_cost = 0.5;

// Of a Map or a Route that has a pass of its own.
constexpr double neighbour_cost = 1.2;

// Idle lanes take room too, so the states must be few enough to stay in the second-level cache.
constexpr Size most_idle_bytes = 256 << 10;

class Factorer {
 public:
  Factorer(const Loops& loops, Roles roles, bool strided = false)
      : loops_(loops), roles_(roles), strided_(strided) {}

  std::optional<Factoring> best(Size length, const Loop* fused_first = nullptr) {
    std::optional<Factoring> best;
    for (int first = 1; first <= max_radix; ++first) {
      if (!can_start(first, length)) continue;
      for (int last = 1; last <= max_radix; ++last) {
        if (!can_end(last, length / first)) continue;
        const std::optional<Factoring>& between = middle(length / first / last);
        if (!between) continue;
        // The first stage has no weights, so the more it does the better.
        double cost =
            between->cost + (cost_of(loops_, first) - std::log2(first) / 16 + cost_of(loops_, last));
        if (last == 1 && roles_.has_last) cost += copy_stage_cost;
        if (fused_first != nullptr && fused_first[first] == nullptr) cost += neighbour_cost;
        if (strided_ && first == 16) cost += conflict_cost;
        if (best && best->cost <= cost) continue;
        best = Factoring{between->radices, cost};
        if (first > 1) best->radices.insert(best->radices.begin(), first);
        if (last > 1) best->radices.push_back(last);
      }
    }
    return best;
  }

  std::optional<Factoring> keeping(const std::vector<int>& given) {
    Factoring all;
    for (const int radix : given) {
      const Role role = roles_.has_first && all.radices.empty() ? Role::first : roles_.middle();
      const std::optional<Factoring> own = has(role, radix) ? Factoring{{radix}, 1} : middle(radix);
      if (!own) return std::nullopt;
      all.radices.insert(all.radices.end(), own->radices.begin(), own->radices.end());
      all.cost += own->cost;
    }
    return all;
  }

 private:
  bool has(Role role, int radix) const { return loops_.stage(role, radix) != nullptr; }

  bool can_start(int radix, Size length) const {
    if (!roles_.has_first || length == 1) return radix == 1;
    return radix > 1 && length % radix == 0 && has(Role::first, radix);
  }

  bool can_end(int radix, Size length) const {
    return radix == 1 || (roles_.has_last && length % radix == 0 && has(roles_.last(), radix));
  }

  const std::optional<Factoring>& middle(Size length) {
    if (const auto known = middles_.find(length); known != middles_.end()) return known->second;
    std::optional<Factoring> best;
    if (length == 1) best.emplace();
    for (int radix = 2; radix <= max_radix; ++radix) {
      if (!has(roles_.middle(), radix) || length % radix != 0) continue;
      const std::optional<Factoring>& rest = middle(length / radix);
      if (!rest || (best && best->cost <= rest->cost + cost_of(loops_, radix))) continue;
      best = Factoring{rest->radices, rest->cost + cost_of(loops_, radix)};
      best->radices.push_back(radix);
    }
    // Powers of two go first: their spans are where a tile can be padded.
    const auto key = [](int radix) { return std::pair((radix & (radix - 1)) != 0, -radix); };
    if (best)
      std::sort(best->radices.begin(), best->radices.end(), [&](int a, int b) { return key(a) < key(b); });
    return middles_[length] = std::move(best);
  }

  const Loops& loops_;
  Roles roles_;
  bool strided_;
  std::map<Size, std::optional<Factoring>> middles_;
};

std::vector<Size> divisors_of(Size n) {
  std::vector<Size> divisors{1};
  for (Size prime = 2; prime <= max_radix; ++prime) {
    for (std::size_t first = 0; n % prime == 0; n /= prime) {
      const std::size_t end = divisors.size();
      for (std::size_t i = first; i < end; ++i) divisors.push_back(divisors[i] * prime);
      first = end;
    }
  }
  return divisors;
}

class Splitter {
 public:
  Splitter(const Step& step, const Loops& loops, const Loop* fused_first)
      : step_(step),
        loops_(loops),
        first_(loops, first_pass),
        second_(loops, second_pass),
        fused_first_(fused_first) {}

  void consider(Size nodes) {
    const Policy& policy = step_.policy.policy;
    const Size parts = step_.segment / nodes;
    const bool transposes = loops_.stage(Role::transposed_last, parts) != nullptr;
    const bool idles = parts < loops_.lanes;
    if (nodes < loops_.lanes || (idles && (!transposes || nodes * loops_.state_bytes > most_idle_bytes)))
      return;
    if (policy.passes.size() > 1 && policy.passes != std::vector<Size>{nodes, parts}) return;

    auto cut = policy.radices.begin();
    Size covered = 1;
    while (cut != policy.radices.end() && covered < nodes) covered *= *cut++;
    const bool given = !policy.radices.empty();
    if (given && covered != nodes) return;
    const std::vector<int> later(cut, policy.radices.end());

    const std::optional<Factoring> first =
        given ? first_.keeping({policy.radices.begin(), cut})
              : first_.best(nodes, parts == loops_.lanes ? fused_first_ : nullptr);
    if (!first) return;
    if (transposes && later.size() <= 1 && policy.passes.size() <= 1) {
      // A transposed last stage is the fastest at any size, since it streams. But its tables grow with the
      // length, and the parts of Halves must be staged.
      const Size most_transposed_bytes = step_.interleaved ? 16 << 20 : 1 << 20;
      double cost = nodes * loops_.state_bytes <= most_transposed_bytes ? -1 : 1e6;
      if (idles) cost /= (first->cost + 1) * waste(parts);
      offer({nodes, parts, first->radices, {static_cast<int>(parts)}, true}, cost);
    }
    if (policy.passes.size() == 1 || idles) return;
    const std::optional<Factoring> second = given ? second_.keeping(later) : second_.best(parts);
    if (!second) return;
    // Both passes should stay in cache, so a square is best, other things being equal.
    const double skew = std::abs(std::log2(static_cast<double>(nodes) / static_cast<double>(parts)));
    offer({nodes, parts, first->radices, second->radices, false},
          (first->cost + 1) * waste(parts) + (second->cost + 1) * waste(nodes) + skew * skew / 16);
  }

  // Only a transposed last stage costs less than nothing.
  bool is_settled() const { return least_cost_ < 0; }

  std::optional<LineSplit> best;

 private:
  // The lanes that are run, for each one that is needed.
  double waste(Size lanes) const {
    return static_cast<double>(round_up(lanes, loops_.lanes)) / static_cast<double>(lanes);
  }

  void offer(LineSplit split, double cost) {
    if (best && least_cost_ <= cost) return;
    best = std::move(split);
    least_cost_ = cost;
  }

  const Step& step_;
  const Loops& loops_;
  Factorer first_, second_;
  const Loop* fused_first_;
  double least_cost_ = 0;
};

}  // namespace

std::optional<Factoring> factor(const Loops& loops, Roles roles, Size length, const std::vector<int>& given,
                                bool strided) {
  Factorer factorer(loops, roles, strided);
  return given.empty() ? factorer.best(length) : factorer.keeping(given);
}

std::optional<LineSplit> split_line(const Step& step, const Loops& loops, const Loop* fused_first) {
  if (loops.transpose == nullptr) return std::nullopt;
  Splitter splitter(step, loops, fused_first);
  for (Size parts = loops.lanes; 2 * parts > loops.lanes; --parts) {
    if (step.segment % parts == 0) splitter.consider(step.segment / parts);
  }
  if (splitter.is_settled()) return splitter.best;
  for (const Size nodes : divisors_of(step.segment)) splitter.consider(nodes);
  return splitter.best;
}

}  // namespace bplg::detail::cpu
