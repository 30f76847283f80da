// The checks and counts of memory requests. These loops are where the simulator spends most of its time.
#include "machine/memory_system.hpp"

#include <algorithm>
#include <utility>

namespace sim {
namespace {

constexpr uint32_t kSectorsInLine = 4;
constexpr uint32_t kBanks = 32;
constexpr uint32_t kBankBytes = 4;

bool fits(uint64_t offset, uint64_t bytes, uint64_t size) { return offset < size && bytes <= size - offset; }

// Leaves each value once, and returns how many there are.
uint32_t keep_distinct(uint64_t* values, uint32_t count) {
  if (!std::is_sorted(values, values + count)) std::sort(values, values + count);
  return static_cast<uint32_t>(std::unique(values, values + count) - values);
}

}  // namespace

MemorySystem::MemorySystem(const Launch& launch, const Heap& heap, Counts& counts)
    : launch_(launch),
      program_(*launch.program),
      heap_(heap),
      counts_(counts),
      parameters_(launch.parameters),
      dynamic_offset_(static_cast<uint32_t>(round_up(program_.static_shared_bytes, 16))),
      shared_(dynamic_offset_ + launch.dynamic_shared_bytes),
      shared_shadows_(shared_.size() / program_.shared_grain + 1),
      local_(launch.threads() * program_.local_bytes, std::byte{0xff}),
      local_written_(local_.size()),
      l2_(launch.l2_bytes, launch.concurrent_blocks) {}

Footprint MemorySystem::footprint() const {
  Footprint footprint;
  const uint64_t grain = program_.global_grain;
  global_shadows_.for_each([&](uint64_t index, const Shadow& shadow) {
    if (shadow.read.time != 0) Footprint::append(footprint.reads, index * grain, grain);
    if (shadow.write.time != 0) Footprint::append(footprint.writes, index * grain, grain);
  });
  return footprint;
}

void MemorySystem::start_block() {
  clock_.start_block();
  l2_.start_block();
  std::fill(local_written_.begin(), local_written_.end(), 0);
}

void MemorySystem::refuse(CUresult result, std::string_view kind, const Request& request, Space space,
                          uint32_t lane, const std::string& detail) const {
  const uint64_t address = addresses_[lane];
  std::string place;
  if (space == Space::shared) {
    const bool dynamic = address >= kDynamicSharedBase / 2;
    place =
        text("offset ", static_cast<int64_t>(address - (dynamic ? kDynamicSharedBase : kStaticSharedBase)),
             " of the ", dynamic ? launch_.dynamic_shared_bytes : program_.static_shared_bytes, " bytes of ",
             dynamic ? "dynamic" : "static", " shared memory");
  } else if (space >= Space::local) {
    place = text("offset ", static_cast<int64_t>(address),
                 space == Space::parameter ? " of the parameters" : " of local memory");
  } else {
    place = heap_.describe(address);
  }
  constexpr const char* kVerbs[] = {"read", "write", "atomic"};
  throw ThreadFault(result, lane,
                    text(kind, ": ", request.bytes, "-byte ", kVerbs[static_cast<int>(request.access)],
                         " at ", place, detail));
}

void MemorySystem::refuse_race(const RaceJudge& judge, const Request& request, Space space, uint32_t lane,
                               Mark earlier, const char* verb) const {
  if (judge.from_other_block(earlier)) {
    refuse(CUDA_ERROR_LAUNCH_FAILED, "race between blocks", request, space, lane,
           text(", which another block ", verb));
  }
  const bool same_warp = earlier.warp == request.warp.index;
  const uint32_t others = same_warp ? earlier.lanes & ~(1U << lane) : earlier.lanes;
  const std::string who = earlier.warp == Mark::kSeveralWarps
                              ? "several warps"
                              : text("thread ", earlier.warp * kLanes + first_lane(others));
  refuse(CUDA_ERROR_LAUNCH_FAILED, same_warp ? "race between lanes" : "race between threads", request, space,
         lane, text(", which ", who, " ", verb, " with no barrier since"));
}

template <Access Kind>
[[gnu::always_inline]] inline void MemorySystem::judge(const RaceJudge& judge, const Request& request,
                                                       Space space, uint32_t lane, Shadow& shadow) const {
  const bool noncoherent = request.ordering == Ordering::noncoherent;
  if (space == Space::global &&
      (Kind == Access::read ? noncoherent && shadow.write.time != 0 : shadow.read.sticky != 0)) {
    refuse(CUDA_ERROR_LAUNCH_FAILED, "non-coherent load of written bytes", request, space, lane,
           ", which this launch both writes and reads with ld.global.nc");
  }
  if (judge.races(shadow.write, lane)) refuse_race(judge, request, space, lane, shadow.write, "wrote");
  if constexpr (Kind == Access::read) {
    judge.record(shadow.read, lane, noncoherent);
  } else {
    if (judge.races(shadow.read, lane)) refuse_race(judge, request, space, lane, shadow.read, "read");
    judge.record(shadow.write, lane, request.ordering != Ordering::strong);
  }
}

Allocation& MemorySystem::find_allocation(const Request& request, uint32_t lane) const {
  Allocation* allocation = heap_.find(addresses_[lane]);
  if (allocation == nullptr || !allocation->mapped || !allocation->holds(addresses_[lane], request.bytes)) {
    refuse(CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds", request, Space::global, lane);
  }
  if (!allocation->on_host() && allocation->device != launch_.device) {
    refuse(CUDA_ERROR_ILLEGAL_ADDRESS, "wrong device", request, Space::global, lane,
           text(", which is on device ", allocation->device));
  }
  return *allocation;
}

template <Access Kind>
void MemorySystem::locate_global(const Request& request, uint32_t lanes) {
  const RaceJudge races(clock_, request.warp, request.ordering, 1);
  const uint32_t bytes = request.bytes;
  const uint32_t grain_shift = first_lane(program_.global_grain);
  const uint32_t grains = bytes >> grain_shift;
  // A turn for each allocation that the request touches, which is nearly always one.
  while (lanes != 0) {
    Allocation& allocation = find_allocation(request, first_lane(lanes));
    uint32_t elsewhere = 0;
    for (const uint32_t lane : Lanes(lanes)) {
      const uint64_t address = addresses_[lane];
      if (!allocation.holds(address, bytes)) {
        elsewhere |= 1U << lane;
        continue;
      }
      Shadow* shadows = global_shadows_.at(address >> grain_shift);
      for (uint32_t grain = 0; grain < grains; ++grain)
        judge<Kind>(races, request, Space::global, lane, shadows[grain]);
      if constexpr (Kind == Access::write) {
        allocation.set_written(address, bytes);
      } else if (!allocation.is_written(address, bytes) && launch_.most_blocks == 0) {
        refuse(CUDA_ERROR_LAUNCH_FAILED, "uninitialised", request, Space::global, lane);
      }
      places_[lane] = allocation.at(address);
    }
    count_sectors(request, lanes & ~elsewhere, allocation);
    lanes = elsewhere;
  }
}

void MemorySystem::count_sectors(const Request& request, uint32_t lanes, const Allocation& allocation) {
  uint64_t sectors[kLanes];
  uint32_t count = 0;
  for (const uint32_t lane : Lanes(lanes)) {
    const uint64_t sector = addresses_[lane] / kSectorBytes;
    if (count == 0 || sectors[count - 1] != sector) sectors[count++] = sector;
  }
  Traffic& traffic = counts_.allocations[allocation.address];
  traffic.size = allocation.size;
  count = keep_distinct(sectors, count);
  const bool writes = request.access != Access::read;
  (writes ? traffic.written_bytes : traffic.read_bytes) += uint64_t{count} * kSectorBytes;
  bool fills_line = false;
  for (uint32_t index = 0; index < count; ++index) {
    if (index == 0 || sectors[index] / kSectorsInLine != sectors[index - 1] / kSectorsInLine) {
      ++counts_.global_lines;
      fills_line = !writes && request.ordering != Ordering::asynchronous;
    }
    if (!l2_.misses(sectors[index], writes)) continue;
    traffic.dram_bytes += kSectorBytes;
    if (std::exchange(fills_line, false)) ++counts_.dram_lines;
    if (writes || std::exchange(request.warp.awaits_dram, true)) continue;
    ++request.warp.load_rounds;
    request.warp.has_stored = false;
  }
}

template <Access Kind>
void MemorySystem::locate_shared(const Request& request, uint32_t lanes) {
  if (Kind != Access::write) request.warp.require_copies_awaited(lanes);
  const RaceJudge races(clock_, request.warp, request.ordering, clock_.block_start);
  const uint32_t bytes = request.bytes;
  const uint32_t grain_shift = first_lane(program_.shared_grain);
  for (const uint32_t lane : Lanes(lanes)) {
    const uint64_t address = addresses_[lane];
    uint64_t offset = address - kDynamicSharedBase + dynamic_offset_;
    if (!fits(address - kDynamicSharedBase, bytes, launch_.dynamic_shared_bytes)) {
      offset = address - kStaticSharedBase;
      if (!fits(offset, bytes, program_.static_shared_bytes)) {
        refuse(CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds", request, Space::shared, lane);
      }
    }
    Shadow* shadows = &shared_shadows_[offset >> grain_shift];
    for (uint32_t grain = 0; grain < bytes >> grain_shift; ++grain) {
      if (Kind != Access::write && !races.exists(shadows[grain].write)) {
        refuse(CUDA_ERROR_LAUNCH_FAILED, "uninitialised", request, Space::shared, lane,
               ", which no thread has written before a barrier");
      }
      judge<Kind>(races, request, Space::shared, lane, shadows[grain]);
    }
    places_[lane] = &shared_[offset];
  }
  count_wavefronts(request, lanes);
}

// A phase is as many lanes as fill the banks once. It takes a wavefront for each distinct word in its
// busiest bank. Wider accesses are aligned, so they can be counted as words of fewer, wider banks.
void MemorySystem::count_wavefronts(const Request& request, uint32_t lanes) {
  const uint32_t word_shift = first_lane(std::max(request.bytes, kBankBytes));
  const uint32_t width = kBanks * kBankBytes >> word_shift;
  for (uint32_t first = 0; first < kLanes; first += width) {
    const uint32_t phase = lanes & (kAllLanes >> (kLanes - width) << first);
    if (phase == 0) continue;
    uint64_t words[kLanes];
    uint32_t count = 0;
    uint32_t banks = 0;
    for (const uint32_t lane : Lanes(phase)) {
      words[count] = addresses_[lane] >> word_shift;
      banks |= 1U << (words[count++] & (width - 1));
    }
    uint8_t deepest = 1;
    if (count_lanes(banks) != count) {
      uint8_t depths[kBanks] = {};
      count = keep_distinct(words, count);
      for (uint32_t index = 0; index < count; ++index)
        deepest = std::max(deepest, ++depths[words[index] & (width - 1)]);
    }
    counts_.shared_wavefronts += deepest;
    ++counts_.shared_wavefronts_ideal;
  }
}

void MemorySystem::locate_constant(const Request& request, uint32_t lanes) {
  for (const uint32_t lane : Lanes(lanes))
    places_[lane] = find_allocation(request, lane).at(addresses_[lane]);
}

void MemorySystem::locate_local(const Request& request, uint32_t lanes, bool must_be_written) {
  for (const uint32_t lane : Lanes(lanes)) {
    if (!fits(addresses_[lane], request.bytes, program_.local_bytes)) {
      refuse(CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds", request, Space::local, lane);
    }
    const uint64_t offset =
        uint64_t{request.warp.index * kLanes + lane} * program_.local_bytes + addresses_[lane];
    // One written byte will do: the compiler copies a struct's padding with its members.
    if (request.access == Access::write) {
      std::memset(&local_written_[offset], 1, request.bytes);
    } else if (must_be_written && std::memchr(&local_written_[offset], 1, request.bytes) == nullptr) {
      refuse(CUDA_ERROR_LAUNCH_FAILED, "uninitialised", request, Space::local, lane);
    }
    places_[lane] = &local_[offset];
  }
}

void MemorySystem::locate_parameter(const Request& request, uint32_t lanes) {
  if (request.access != Access::read) {
    refuse(CUDA_ERROR_ILLEGAL_ADDRESS, "read-only memory", request, Space::parameter, first_lane(lanes));
  }
  for (const uint32_t lane : Lanes(lanes)) {
    if (!fits(addresses_[lane], request.bytes, parameters_.size())) {
      refuse(CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds", request, Space::parameter, lane);
    }
    places_[lane] = &parameters_[addresses_[lane]];
  }
}

void MemorySystem::locate_generic(const Request& request, uint32_t lanes) {
  for (const Space space : {Space::shared, Space::local, Space::parameter}) {
    uint32_t inside = 0;
    for (const uint32_t lane : Lanes(lanes)) {
      if ((addresses_[lane] ^ window_of(space)) >> kWindowShift != 0) continue;
      addresses_[lane] -= window_of(space);
      inside |= 1U << lane;
    }
    if (inside != 0) locate_in(space, request, inside);
    lanes &= ~inside;
  }
  if (lanes != 0) locate_in(Space::global, request, lanes);
}

void MemorySystem::locate_in(Space space, const Request& request, uint32_t lanes) {
  if (space == Space::generic) return locate_generic(request, lanes);
  // Shared addresses have 32 bits, and the compiler counts on their wrapping.
  const uint64_t address_mask = space == Space::shared ? 0xffffffff : ~uint64_t{0};
  uint64_t any_bits = 0;
  for (uint64_t& address : addresses_) any_bits |= address;
  for (const uint32_t lane : Lanes((any_bits & (~address_mask | (request.bytes - 1))) != 0 ? lanes : 0)) {
    addresses_[lane] &= address_mask;
    if ((addresses_[lane] & (request.bytes - 1)) != 0)
      refuse(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned", request, space, lane);
  }
  switch (space) {
    case Space::global:
      if (request.access == Access::read) return locate_global<Access::read>(request, lanes);
      if (request.access == Access::write) return locate_global<Access::write>(request, lanes);
      return locate_global<Access::update>(request, lanes);
    case Space::shared:
      if (request.access == Access::read) return locate_shared<Access::read>(request, lanes);
      if (request.access == Access::write) return locate_shared<Access::write>(request, lanes);
      return locate_shared<Access::update>(request, lanes);
    case Space::constant:
      return locate_constant(request, lanes);
    case Space::parameter:
      return locate_parameter(request, lanes);
    default:
      return locate_local(request, lanes, space == Space::local);
  }
}

const Places& MemorySystem::locate(Warp& warp, const Instruction& instruction, uint32_t lanes,
                                   Access access) {
  const Operand& base = instruction.operands[instruction.destinations];
  const auto offset = static_cast<uint64_t>(instruction.immediate);
  if (base.wide) {
    std::memcpy(addresses_.data(), warp.row<uint64_t>(base), sizeof addresses_);
  } else {
    std::copy_n(warp.row<uint32_t>(base), kLanes, addresses_.begin());
  }
  for (uint64_t& address : addresses_) address += offset;
  const Request request{warp, instruction.access_bytes, access, instruction.ordering};
  if (access != Access::read && instruction.space != Space::local &&
      request.ordering != Ordering::asynchronous)
    warp.has_stored = true;
  if (instruction.space == Space::parameter && base.bank == Bank::constants) {
    locate_parameter(request, 1);
    places_.fill(places_[0]);
  } else {
    locate_in(instruction.space, request, lanes);
  }
  return places_;
}

}  // namespace sim
