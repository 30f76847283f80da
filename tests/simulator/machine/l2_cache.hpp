// The model of L2, which says what reaches DRAM. It is empty when a launch starts, and keeps a sector until
// as many others have come in as it holds. A written sector goes out once, however many requests fill it.
//
// The simulator runs blocks one after another, and a GPU runs many at once. So between two uses of a sector
// by one block, each block that is resident with it is taken to bring in as much as it does.
#pragma once

#include "machine/pages.hpp"

namespace sim {

constexpr uint32_t kSectorBytes = 32;

class L2Cache {
 public:
  L2Cache(uint64_t bytes, uint64_t concurrent_blocks)
      : capacity_(bytes / kSectorBytes), concurrent_blocks_(concurrent_blocks) {}

  void start_block() { block_start_ = ++now_; }

  // Whether using the sector moves it from or to DRAM.
  bool misses(uint64_t sector, bool writes) {
    Entry& entry = *entries_.at(sector);
    const uint64_t since = (now_ - entry.used) * (entry.used >= block_start_ ? concurrent_blocks_ : 1);
    const bool present = entry.used != 0 && since < capacity_;
    const bool dirty = present && entry.dirty;
    if (!present) ++now_;
    entry = {now_, dirty || writes};
    return writes ? !dirty : !present;
  }

 private:
  struct Entry {
    uint64_t used = 0;  // When it last was, or 0.
    bool dirty = false;
  };

  uint64_t capacity_;
  uint64_t concurrent_blocks_;
  uint64_t now_ = 0;  // It ticks for each sector that comes in, and for each block.
  uint64_t block_start_ = 0;
  Pages<Entry> entries_;
};

}  // namespace sim
