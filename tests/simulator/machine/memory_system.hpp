// The memory of one launch, in all state spaces. Every request of a warp passes through `locate`, which
// checks it (bounds, alignment, initialisation, races) and counts it (sectors, wavefronts).
#pragma once

#include <unordered_map>

#include "machine/launch.hpp"
#include "machine/races.hpp"

namespace sim {

enum class Access : uint8_t { read, write, update };

using Places = std::array<std::byte*, kLanes>;

// The shadows of the global memory that a launch touches, made a page at a time.
class GlobalShadows {
 public:
  explicit GlobalShadows(uint32_t grain) : grain_shift_(first_lane(grain)) {}

  Shadow* at(uint64_t address) {
    const uint64_t grain = address >> grain_shift_;
    Recent& recent = recent_[(grain / kPage * 0x9e3779b97f4a7c15) >> (64 - kRecentBits)];
    if (recent.number != grain / kPage) recent = {grain / kPage, page(grain / kPage)};
    return recent.shadows + grain % kPage;
  }
  [[nodiscard]] Footprint footprint() const;

 private:
  static constexpr uint64_t kPage = 512;
  static constexpr int kRecentBits = 10;
  struct Recent {
    uint64_t number = 0;
    Shadow* shadows = nullptr;
  };
  Shadow* page(uint64_t number);

  uint32_t grain_shift_;
  std::unordered_map<uint64_t, std::vector<Shadow>> pages_;
  std::array<Recent, 1 << kRecentBits> recent_{};
};

class MemorySystem {
 public:
  MemorySystem(const Launch& launch, const Heap& heap, Counts& counts);

  void start_block();
  Clock& clock() { return clock_; }
  [[nodiscard]] Footprint footprint() const { return global_shadows_.footprint(); }

  // Where each lane's bytes are, until the next request.
  const Places& locate(const Warp& warp, const Instruction& instruction, uint32_t lanes, Access access);

 private:
  struct Request {
    const Warp& warp;
    uint32_t bytes;
    Access access;
    Ordering ordering;
  };

  void locate_in(Space space, const Request& request, uint32_t lanes);
  void locate_generic(const Request& request, uint32_t lanes);
  template <Access Kind>
  void locate_global(const Request& request, uint32_t lanes);
  template <Access Kind>
  void locate_shared(const Request& request, uint32_t lanes);
  void locate_constant(const Request& request, uint32_t lanes);
  void locate_local(const Request& request, uint32_t lanes, bool must_be_written);
  void locate_parameter(const Request& request, uint32_t lanes);
  Allocation& find_allocation(const Request& request, uint32_t lane) const;
  template <Access Kind>
  void judge(const RaceJudge& judge, const Request& request, Space space, uint32_t lane,
             Shadow& shadow) const;
  void count_sectors(const Request& request, uint32_t lanes, const Allocation& allocation);
  void count_wavefronts(const Request& request, uint32_t lanes);

  [[noreturn]] void refuse(CUresult result, std::string_view kind, const Request& request, Space space,
                           uint32_t lane, const std::string& detail = "") const;
  [[noreturn]] void refuse_race(const RaceJudge& judge, const Request& request, Space space, uint32_t lane,
                                Mark earlier, const char* verb) const;

  const Launch& launch_;
  const Program& program_;
  const Heap& heap_;
  Counts& counts_;
  Clock clock_;
  std::array<uint64_t, kLanes> addresses_{};
  Places places_{};
  std::vector<std::byte> parameters_;
  uint32_t dynamic_offset_;  // In `shared_`, where dynamic memory follows static.
  std::vector<std::byte> shared_;
  std::vector<Shadow> shared_shadows_;
  std::vector<std::byte> local_;
  std::vector<uint8_t> local_written_;
  GlobalShadows global_shadows_;
};

}  // namespace sim
