// One warp's state, as instruction handlers see it. Sets of lanes are bit masks.
#pragma once

#include <cstddef>

#include "fault.hpp"
#include "machine/counts.hpp"
#include "ptx/program.hpp"

namespace sim {

inline uint32_t first_lane(uint32_t lanes) { return __builtin_ctz(lanes); }
inline uint32_t count_lanes(uint32_t lanes) {
  return lanes == kAllLanes ? kLanes : __builtin_popcount(lanes);
}
inline bool has_lane(uint32_t lanes, uint32_t lane) { return (lanes >> lane & 1) != 0; }

// The lanes of a mask, for a range-based loop.
class Lanes {
 public:
  explicit Lanes(uint32_t lanes) : rest_(lanes) {}
  [[nodiscard]] Lanes begin() const { return *this; }
  [[nodiscard]] static Lanes end() { return Lanes(0); }
  uint32_t operator*() const { return first_lane(rest_); }
  void operator++() { rest_ &= rest_ - 1; }
  bool operator!=(Lanes other) const { return rest_ != other.rest_; }

 private:
  uint32_t rest_;
};

// A fault of one lane. The launch adds the kernel, the instruction and the thread to its explanation.
class ThreadFault : public Fault {
 public:
  ThreadFault(CUresult result, uint32_t lane, const std::string& explanation)
      : Fault(result, explanation), lane_(lane) {}
  [[nodiscard]] uint32_t lane() const { return lane_; }

 private:
  uint32_t lane_;
};

// What warp barriers have ordered: an access stamped before one of these times is visible after it.
struct WarpOrder {
  uint32_t whole = 0;                                       // The last barrier of all lanes.
  uint32_t partial = 0;                                     // The last barrier of some.
  std::array<std::array<uint32_t, kLanes>, kLanes> seen{};  // [a][b]: the last that leads from b to a.
};

class MemorySystem;

struct Warp {
  std::array<void*, 3> banks{};
  std::vector<uint32_t> unset;  // By register number: the lanes in which it holds an unset value.
  uint32_t index = 0;           // In its block.
  uint32_t live = 0;            // The lanes that exist and have not exited.
  uint32_t copying = 0;         // Those that have started a cp.async and not awaited it.
  // A round of loads lasts until a barrier or the end of a loop's turn, which no load can be moved above. Nor
  // can one pass any other branch, so that ends the round too once the warp has had to store a result.
  bool awaits_dram = false;
  bool has_stored = false;   // In this round.
  uint64_t load_rounds = 0;  // In this block.
  Counts* counts = nullptr;
  MemorySystem* memory = nullptr;
  WarpOrder order;

  void require_copies_awaited(uint32_t lanes) const {
    if ((copying & lanes) == 0) return;
    throw ThreadFault(CUDA_ERROR_LAUNCH_FAILED, first_lane(copying & lanes),
                      "copy in flight: the thread goes on to use a cp.async that it has not awaited");
  }

  template <class T>
  [[nodiscard]] T* row(const Operand& operand) const {
    return static_cast<T*>(banks[static_cast<int>(operand.bank)]) + operand.offset / sizeof(T);
  }

  template <class T = uint64_t>
  [[nodiscard]] T get(const Operand& operand, uint32_t lane) const {
    return from_bits<T>(operand.wide ? row<uint64_t>(operand)[lane] : row<uint32_t>(operand)[lane]);
  }

  void set(const Operand& operand, uint32_t lane, uint64_t bits) const {
    if (operand.wide) {
      row<uint64_t>(operand)[lane] = bits;
    } else {
      row<uint32_t>(operand)[lane] = static_cast<uint32_t>(bits);
    }
  }

  template <class T>
  void write(const Operand& operand, const T (&values)[kLanes], uint32_t lanes) const {
    T* to = row<T>(operand);
    if (lanes == kAllLanes) {
      std::memcpy(to, values, sizeof values);
    } else {
      for (const uint32_t lane : Lanes(lanes)) to[lane] = values[lane];
    }
  }

  // The lanes in which a predicate holds.
  [[nodiscard]] uint32_t where(const Operand& predicate) const {
    const uint32_t* values = row<uint32_t>(predicate);
    uint32_t lanes = 0;
#pragma GCC unroll 32
    for (uint32_t lane = 0; lane < kLanes; ++lane) lanes |= (values[lane] & 1) << lane;
    return lanes;
  }
};

}  // namespace sim
