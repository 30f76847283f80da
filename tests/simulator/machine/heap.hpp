// Memory that kernels can reach. Device addresses lie outside the host's address space, so the host crashes
// if it follows one, and they are never reused, so a stale one always faults. Storage costs only what is
// touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace sim {

// Zeroed bytes that take no memory until they are written.
class LazyBytes {
 public:
  explicit LazyBytes(size_t size);
  LazyBytes(const LazyBytes&) = delete;
  LazyBytes& operator=(const LazyBytes&) = delete;
  ~LazyBytes();
  [[nodiscard]] void* data() const { return data_; }
  void zero();

 private:
  size_t size_;
  void* data_;
};

enum class MemoryKind : uint8_t { device, variable, pinned, registered, managed };

class Allocation {
 public:
  // With `address` 0 the allocation lies where its storage does, in sight of the host.
  Allocation(MemoryKind kind, int device, uint64_t address, uint64_t size);

  MemoryKind kind;
  int device;
  uint64_t address;
  uint64_t size;
  bool pooled = false;    // It is stream-ordered, and so belongs to no context.
  bool captured = false;  // A graph allocates it.
  bool mapped = true;     // False before its stream has allocated it, and after its stream has freed it.
  bool released = false;  // Its owner has freed it, though perhaps in a stream that has yet to get there.

  [[nodiscard]] bool on_host() const { return kind >= MemoryKind::pinned; }
  [[nodiscard]] bool holds(uint64_t first, uint64_t bytes) const {
    return first - address < size && bytes <= size - (first - address);
  }
  [[nodiscard]] std::byte* at(uint64_t first) const { return data_ + (first - address); }

  // For a kernel's accesses, which are aligned and of at most 32 bytes.
  [[nodiscard]] bool is_written(uint64_t first, uint32_t bytes) const {
    return all_written_ || (~written_word(first) & written_bits(first, bytes)) == 0;
  }
  void set_written(uint64_t first, uint32_t bytes) {
    if (!all_written_) written_word(first) |= written_bits(first, bytes);
  }

  // For copies and fills. Bytes that were never written read as 0xff, which is a NaN in every float type.
  void read(uint64_t first, uint64_t bytes, std::byte* to) const;
  void write(uint64_t first, uint64_t bytes, const std::byte* from);
  void copy(uint64_t first, uint64_t bytes, const Allocation& source, uint64_t source_first);
  void fill(uint64_t first, uint64_t bytes, uint32_t pattern, uint32_t pattern_bytes);
  void forget_contents();

 private:
  [[nodiscard]] uint64_t& written_word(uint64_t first) const {
    return static_cast<uint64_t*>(written_.data())[(first - address) / 64];
  }
  [[nodiscard]] static uint64_t written_bits(uint64_t first, uint32_t bytes) {
    return ((uint64_t{1} << bytes) - 1) << first % 64;
  }
  void set_range_written(uint64_t first, uint64_t bytes);
  template <class Visit>
  void for_each_unwritten(uint64_t first, uint64_t bytes, Visit visit) const;

  LazyBytes storage_;
  LazyBytes written_;  // A bit a byte.
  std::byte* data_;
  bool all_written_;
};

class Heap {
 public:
  Allocation& allocate(MemoryKind kind, int device, uint64_t size, uint64_t host_address = 0);
  void erase(uint64_t address) { allocations_.erase(address); }
  void erase_device(int device);
  [[nodiscard]] Allocation* find(uint64_t address) const;
  [[nodiscard]] static bool is_device_address(uint64_t address) { return address >= kFirstAddress; }
  // Says where an address lies, for a fault's explanation.
  [[nodiscard]] std::string describe(uint64_t address) const;
  [[nodiscard]] uint64_t bytes_in_use(int device) const;
  [[nodiscard]] long live_count() const;

 private:
  // Above any host address, yet exact in the doubles of a JSON reader.
  static constexpr uint64_t kFirstAddress = uint64_t{1} << 51;

  std::map<uint64_t, std::unique_ptr<Allocation>> allocations_;
  uint64_t next_address_ = kFirstAddress;
};

// The bytes that a piece of work reads and writes, as sorted ranges [first, end).
struct Footprint {
  struct Range {
    uint64_t first, end;
  };
  std::vector<Range> reads, writes;

  static void append(std::vector<Range>& ranges, uint64_t first, uint64_t bytes);
  // An address that one writes and the other touches, or 0.
  [[nodiscard]] uint64_t conflict_with(const Footprint& other) const;
};

}  // namespace sim
