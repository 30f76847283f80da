#include "timing/kept.hpp"

#include <utility>

namespace sim {
namespace {

template <class A, class B>
uint64_t common_bytes(const A& a, const B& b) {
  const uint64_t begin = std::max(a.begin, b.begin);
  return std::max(std::min(a.end, b.end), begin) - begin;
}

// Whether it has no gaps, but for the luck of a sample.
bool is_dense(const Span& span) {
  return span.dram_bytes > 0 && span.dram_bytes >= (span.end - span.begin) / 32 * 31;
}

// What is both read and written takes its room once.
uint64_t room_of(const Traffic& traffic) {
  const bool dense = is_dense(traffic.reads) && is_dense(traffic.writes);
  return traffic.dram_bytes() - (dense ? common_bytes(traffic.reads, traffic.writes) / 32 * 31 : 0);
}

}  // namespace

Counts KeptInL2::spare(Counts counts, uint64_t l2_bytes, uint64_t waits) {
  if (std::exchange(waits_, waits) != waits) ranges_.clear();
  uint64_t room = 0;
  for (const auto& [address, traffic] : counts.allocations) room += room_of(traffic);

  std::vector<Range> used;
  for (auto& [address, traffic] : counts.allocations) {
    // Writes come first, so that a range which is read too counts as dirty.
    for (Span* span : {&traffic.writes, &traffic.reads}) {
      const bool writes = span == &traffic.writes;
      const auto kept = std::find_if(ranges_.begin(), ranges_.end(), [&](const Range& range) {
        return range.begin <= span->begin && span->end <= range.end &&
               range.age + room - std::min(span->dram_bytes, room) <= l2_bytes;
      });
      const bool dirty = kept != ranges_.end() && kept->dirty;
      if (is_dense(*span)) used.push_back({span->begin, span->end, writes || dirty, room});
      if (writes ? dirty : kept != ranges_.end()) counts.kept_bytes += std::exchange(span->dram_bytes, 0);
    }
  }

  for (Range range : ranges_) {
    range.age += room;
    const auto replaces = [&](const Range& other) {
      return other.begin == range.begin && other.end == range.end;
    };
    if (range.age <= l2_bytes && std::none_of(used.begin(), used.end(), replaces)) used.push_back(range);
  }
  ranges_ = std::move(used);
  return counts;
}

}  // namespace sim
