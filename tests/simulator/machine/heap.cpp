// Allocations, their storage and the record of which bytes have been written.
#include "machine/heap.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "fault.hpp"

namespace sim {
namespace {

constexpr size_t kMapFrom = size_t{1} << 16;  // Below this a system call costs more than the zeroing.
constexpr uint64_t kAlignment = 256;          // All that CUDA promises.

void* map_zeros(void* where, size_t size) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (where != nullptr ? MAP_FIXED : 0);
  void* data = mmap(where, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (data == MAP_FAILED)
    fail(CUDA_ERROR_OUT_OF_MEMORY, "out of memory: the host cannot map ", size, " bytes");
  return data;
}

uint64_t first_overlap(const std::vector<Footprint::Range>& a, const std::vector<Footprint::Range>& b) {
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end();) {
    if (x->first < y->end && y->first < x->end) return std::max(x->first, y->first);
    ++(x->end <= y->first ? x : y);
  }
  return 0;
}

}  // namespace

LazyBytes::LazyBytes(size_t size)
    : size_(size),
      data_(size >= kMapFrom ? map_zeros(nullptr, size) : operator new (size, std::align_val_t{kAlignment})) {
  if (size_ < kMapFrom) zero();
}

LazyBytes::~LazyBytes() {
  if (size_ >= kMapFrom) {
    munmap(data_, size_);
  } else {
    operator delete (data_, std::align_val_t{kAlignment});
  }
}

void LazyBytes::zero() { size_ >= kMapFrom ? map_zeros(data_, size_) : std::memset(data_, 0, size_); }

Allocation::Allocation(MemoryKind kind, int device, uint64_t address, uint64_t size)
    : kind(kind),
      device(device),
      address(address),
      size(size),
      storage_(kind == MemoryKind::registered ? 0 : size),
      written_(kind == MemoryKind::device ? round_up(size, 64) / 8 : 0),
      data_(static_cast<std::byte*>(storage_.data())),
      all_written_(kind != MemoryKind::device) {
  if (kind == MemoryKind::registered) std::memcpy(&data_, &address, sizeof data_);
  if (address == 0) this->address = reinterpret_cast<uint64_t>(data_);
}

template <class Visit>
void Allocation::for_each_unwritten(uint64_t first, uint64_t bytes, Visit visit) const {
  for (uint64_t offset = 0; offset < bytes && !all_written_; ++offset) {
    if (written_word(first + offset) == ~uint64_t{0}) {
      offset += 63 - (first + offset) % 64;
    } else if (!is_written(first + offset, 1)) {
      visit(offset);
    }
  }
}

void Allocation::set_range_written(uint64_t first, uint64_t bytes) {
  all_written_ = all_written_ || bytes == size;
  for (const uint64_t end = first + bytes; first < end && !all_written_;) {
    const auto step = static_cast<uint32_t>(std::min(end - first, 32 - first % 32));
    set_written(first, step);
    first += step;
  }
}

void Allocation::read(uint64_t first, uint64_t bytes, std::byte* to) const {
  std::memmove(to, at(first), bytes);
  for_each_unwritten(first, bytes, [&](uint64_t offset) { to[offset] = std::byte{0xff}; });
}

void Allocation::write(uint64_t first, uint64_t bytes, const std::byte* from) {
  std::memmove(at(first), from, bytes);
  set_range_written(first, bytes);
}

void Allocation::copy(uint64_t first, uint64_t bytes, const Allocation& source, uint64_t source_first) {
  if (kind != MemoryKind::device) return source.read(source_first, bytes, at(first));
  write(first, bytes, source.at(source_first));
  source.for_each_unwritten(source_first, bytes, [&](uint64_t offset) {
    if (all_written_) std::memset(written_.data(), 0xff, round_up(size, 64) / 8);
    all_written_ = false;
    written_word(first + offset) &= ~written_bits(first + offset, 1);
  });
}

void Allocation::fill(uint64_t first, uint64_t bytes, uint32_t pattern, uint32_t pattern_bytes) {
  if (pattern == 0 && bytes == size && !on_host()) {
    storage_.zero();
  } else if (pattern_bytes == 1) {
    std::memset(at(first), static_cast<int>(pattern), bytes);
  } else {
    for (uint64_t offset = 0; offset < bytes; offset += pattern_bytes) {
      std::memcpy(at(first + offset), &pattern, pattern_bytes);
    }
  }
  set_range_written(first, bytes);
}

void Allocation::forget_contents() {
  written_.zero();
  all_written_ = false;
}

Allocation& Heap::allocate(MemoryKind kind, int device, uint64_t size, uint64_t host_address) {
  uint64_t address = host_address;
  if (kind < MemoryKind::pinned) {
    // A wide gap, so that an overrun lands in no other allocation; an odd multiple of the alignment, so that
    // code which counts on more is caught.
    address = next_address_ + kAlignment;
    next_address_ += round_up(2 * size + (1 << 24), 1 << 24);
  }
  auto allocation = std::make_unique<Allocation>(kind, device, address, size);
  address = allocation->address;
  return *(allocations_[address] = std::move(allocation));
}

void Heap::erase_device(int device) {
  for (auto entry = allocations_.begin(); entry != allocations_.end();) {
    entry = entry->second->device == device ? allocations_.erase(entry) : std::next(entry);
  }
}

Allocation* Heap::find(uint64_t address) const {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  Allocation* allocation = std::prev(after)->second.get();
  return allocation->holds(address, 1) ? allocation : nullptr;
}

std::string Heap::describe(uint64_t address) const {
  constexpr uint64_t kNear = 1 << 20;
  if (const auto after = allocations_.upper_bound(address + kNear); after != allocations_.begin()) {
    const Allocation* inside = find(address);
    const Allocation& near = inside != nullptr ? *inside : *std::prev(after)->second;
    if (address < near.address + near.size + kNear && near.mapped) {
      return text(hex(address), ", offset ", static_cast<int64_t>(address - near.address), " of the ",
                  near.size, " bytes at ", hex(near.address));
    }
  }
  const bool once_valid = is_device_address(address) && address < next_address_;
  return hex(address) +
         (once_valid ? ", which is freed or far out of bounds" : ", which is not device memory");
}

uint64_t Heap::bytes_in_use(int device) const {
  uint64_t bytes = 0;
  for (const auto& [address, allocation] : allocations_) {
    if (allocation->device == device && allocation->kind == MemoryKind::device && !allocation->released) {
      bytes += allocation->size;
    }
  }
  return bytes;
}

long Heap::live_count() const {
  return std::count_if(allocations_.begin(), allocations_.end(), [](const auto& entry) {
    return entry.second->kind != MemoryKind::variable && !entry.second->released;
  });
}

void Footprint::append(std::vector<Range>& ranges, uint64_t first, uint64_t bytes) {
  if (!ranges.empty() && ranges.back().end == first) {
    ranges.back().end += bytes;
  } else {
    ranges.push_back({first, first + bytes});
  }
}

uint64_t Footprint::conflict_with(const Footprint& other) const {
  return std::max({first_overlap(writes, other.writes), first_overlap(writes, other.reads),
                   first_overlap(reads, other.writes)});
}

}  // namespace sim
