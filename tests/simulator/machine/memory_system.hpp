// The memory of one launch, in all state spaces. Every request of a warp passes through `locate`, which
// checks it (bounds, alignment, initialisation, races) and counts it (sectors, lines, wavefronts).
#pragma once

#include "machine/l2_cache.hpp"
#include "machine/launch.hpp"
#include "machine/races.hpp"

namespace sim {

enum class Access : uint8_t { read, write, update };

using Places = std::array<std::byte*, kLanes>;

class MemorySystem {
 public:
  MemorySystem(const Launch& launch, const Heap& heap, Counts& counts);

  void start_block();
  Clock& clock() { return clock_; }
  [[nodiscard]] Footprint footprint() const;

  // Where each lane's bytes are, until the next request.
  const Places& locate(Warp& warp, const Instruction& instruction, uint32_t lanes, Access access);
  [[nodiscard]] const Places& places() const { return places_; }

 private:
  struct Request {
    Warp& warp;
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
  Pages<Shadow> global_shadows_;  // One for each grain.
  L2Cache l2_;
};

}  // namespace sim
