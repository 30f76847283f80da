#include <bplg/tune/space.hpp>

#include <algorithm>
#include <cmath>

namespace bplg::detail::tuner {
namespace {

using Radices = std::vector<int>;
using Cuts = std::vector<long long>;

// Of each, the model's best. More would only be planned to be dropped.
constexpr std::size_t most_factorings = 32;
constexpr std::size_t most_cuts = 5;

// Blocks of many threads have far more registers than one thread, and only so much shared memory.
bool has_blocks(const Backend& backend) { return backend.limits().threads_per_block > 1; }

// Appends each way to finish `radices` with at most `stages` more, none larger than the one before.
void factor(const Step& step, Size rest, int stages, Radices& radices, std::vector<Radices>& all) {
  if (rest == 1) return all.push_back(radices);
  for (int radix = radices.empty() ? max_radix : radices.back(); radix > 1; --radix) {
    if (std::pow(radix, stages) < static_cast<double>(rest)) return;
    if (rest % radix != 0 || !can_nest(step, radix)) continue;
    radices.push_back(radix);
    factor(step, rest / radix, stages - 1, radices, all);
    radices.pop_back();
  }
}

// The end stages meet memory and the first has no twiddles, so each radix gets a turn at either end.
std::vector<Radices> orders_of(const Radices& falling) {
  std::vector<Radices> orders{falling};
  for (const bool to_front : {true, false}) {
    for (std::size_t i = 0; i < falling.size(); ++i) {
      Radices order = falling;
      order.erase(order.begin() + static_cast<std::ptrdiff_t>(i));
      order.insert(to_front ? order.begin() : order.end(), falling[i]);
      if (std::find(orders.begin(), orders.end(), order) == orders.end()) orders.push_back(order);
    }
  }
  return orders;
}

// Sorts by cost, and keeps the `most` cheapest.
template <class Item>
std::vector<Item> cheapest(std::vector<std::pair<double, Item>> costed, std::size_t most) {
  std::stable_sort(costed.begin(), costed.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Item> kept;
  for (std::size_t i = 0; i < std::min(most, costed.size()); ++i) kept.push_back(std::move(costed[i].second));
  return kept;
}

std::vector<Radices> factorings(const Step& step, Size length, const Backend& backend) {
  std::vector<Radices> sets;
  Radices scratch;
  int stages = 0;
  while (sets.empty() && stages < 62) factor(step, length, ++stages, scratch, sets);
  // One thread has registers for radix 8, where a block has them for 32.
  sets.clear();
  factor(step, length, has_blocks(backend) ? stages + 1 : stages * 5 / 3 + 1, scratch, sets);

  std::vector<std::pair<double, Radices>> costed;
  for (const Radices& set : sets) {
    double cost = 0;
    for (const int radix : set) cost += backend.stage_cost(radix, step.state.bytes);
    // Other sets go before a set's last orders.
    for (Radices& order : orders_of(set)) costed.emplace_back(cost *= 1.01, std::move(order));
  }
  return cheapest(std::move(costed), most_factorings);
}

// Radices that agree with the cuts: the best for each pass, but for one.
std::vector<Radices> factorings_within(const Step& step, const Cuts& cuts, const Backend& backend) {
  std::vector<std::vector<Radices>> each;
  for (const Size length : cuts) {
    if (each.emplace_back(factorings(step, length, backend)).empty()) return {};
  }
  std::vector<Radices> all;
  for (std::size_t i = 0; i < most_factorings; ++i) {
    const std::size_t varied = i % each.size();
    if (i / each.size() >= each[varied].size()) continue;
    Radices& joined = all.emplace_back();
    for (std::size_t pass = 0; pass < each.size(); ++pass) {
      const Radices& part = each[pass][pass == varied ? i / each.size() : 0];
      joined.insert(joined.end(), part.begin(), part.end());
    }
  }
  return all;
}

// The ways to cut a length into two passes or three, the most even first.
std::vector<Cuts> even_cuts(Size length, int passes) {
  constexpr double most_skew = 8;
  const double even = std::pow(static_cast<double>(length), 1.0 / passes);
  std::vector<std::pair<double, Cuts>> costed;
  for (Size first = std::max<Size>(2, static_cast<Size>(even / most_skew));
       first < length && static_cast<double>(first) <= even * most_skew; ++first) {
    if (length % first != 0) continue;
    const std::vector<Cuts> rest =
        passes == 2 ? std::vector<Cuts>{{length / first}} : even_cuts(length / first, 2);
    if (rest.empty()) continue;
    Cuts cuts = rest.front();
    cuts.insert(cuts.begin(), first);
    costed.emplace_back(std::abs(std::log(static_cast<double>(first) / even)), cuts);
  }
  return cheapest(std::move(costed), most_cuts);
}

std::vector<Cuts> cuts_of(const Step& step, const Backend& backend) {
  // A line that fits a first-level cache, or half the smallest shared memory, gains nothing from a cut.
  const Size bytes = step.segment * step.state.bytes;
  if (bytes < 32 << 10) return {};
  std::vector<Cuts> all = even_cuts(step.segment, 2);
  if (!has_blocks(backend)) all.push_back({step.segment});
  if (has_blocks(backend) && bytes >= 8 << 20) {
    for (const Cuts& three : even_cuts(step.segment, 3)) all.push_back(three);
  }
  return all;
}

// Counts near the one that the leader's plan has for the network.
std::vector<int> counts_near(const std::vector<PassInfo>& passes, int PassInfo::*count) {
  for (const PassInfo& pass : passes) {
    const int now = pass.*count;
    if (now == 0) continue;
    std::vector<int> near{2 * now, now / 2, 4 * now, now / 4};
    if (count == &PassInfo::items_per_thread) {
      near.insert(near.end(), pass.radices.begin(), pass.radices.end());
      near.insert(near.end(), {4, 8, 16, 32});
    } else if (now < 8) {
      near.insert(near.end(), {now + 1, now - 1});
    }
    return near;
  }
  return {};
}

}  // namespace

std::vector<Policy> neighbours(const Tunable& network, const Policy& leader,
                               const std::vector<PassInfo>& passes, Knob knob, const Backend& backend) {
  std::vector<Policy> all;
  const auto vary = [&](auto field, const std::vector<std::decay_t<decltype(leader.*field)>>& values) {
    for (const auto& value : values) all.emplace_back(leader).*field = value;
  };
  if (knob == Knob::method) return network.candidates != nullptr ? *network.candidates : all;
  const Step* const step = network.step != nullptr && network.step->is_butterfly() ? network.step : nullptr;
  const bool blocks = has_blocks(backend);

  if (knob == Knob::passes && step != nullptr) {
    vary(&Policy::passes, cuts_of(*step, backend));
    for (Policy& policy : all) policy.radices.clear();
  } else if (knob == Knob::radices && step != nullptr && step->segment > 1) {
    vary(&Policy::radices,
         factorings_within(*step, leader.passes.empty() ? Cuts{step->segment} : leader.passes, backend));
    for (Policy& policy : all) policy.items_per_thread = 0;
  } else if (knob == Knob::weights && step != nullptr) {
    vary(&Policy::weights, {Policy::Weights::factored, Policy::Weights::table});
  } else if (knob == Knob::lanes && !blocks) {
    vary(&Policy::lanes, {Policy::Lanes::batch, Policy::Lanes::line});
  } else if (knob == Knob::items && blocks) {
    vary(&Policy::items_per_thread, counts_near(passes, &PassInfo::items_per_thread));
  } else if (knob == Knob::problems && blocks) {
    vary(&Policy::problems_per_block, counts_near(passes, &PassInfo::problems_per_block));
  } else if (knob == Knob::exchange && blocks) {
    vary(&Policy::exchange, {Policy::Exchange::shuffle, Policy::Exchange::shared});
  } else if (knob == Knob::layout && blocks) {
    vary(&Policy::shared_layout, {Policy::SharedLayout::dense, Policy::SharedLayout::padded});
  }
  return all;
}

}  // namespace bplg::detail::tuner
