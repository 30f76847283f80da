// What the planner and the tuner know of a device. Above this interface, code asks for a device's limits,
// and never for its kind.
#pragma once

#include <bplg/ir/sweep.hpp>

#include <optional>

namespace bplg::detail {

/// What a device can do. The defaults describe a CPU.
struct DeviceLimits {
  int threads_per_block = 1;     ///< the most
  int warp_size = 1;             ///< in threads
  std::size_t shared_bytes = 0;  ///< of a block; with none, try_on_chip always returns false
  int largest_odd_radix = 31;    ///< the largest that is worth using; 13 on a GPU
  bool double_precision = true;  ///< whether it has doubles
};

// What the entries of a tuning file name a device by.
struct TargetNames {
  std::string target, device;
};

// The work of one run in a stream, on a device with memory of its own. It belongs to the thread that opened
// it.
class Queue {
 public:
  virtual ~Queue() = default;

  virtual bool capturing() const = 0;  // the work is being recorded in a graph

  // Memory for the work that is queued until the queue is destroyed. It waits for nothing.
  virtual std::byte* allocate(std::size_t bytes) = 0;

  // Ends the launches, and reports what the destructor could not.
  virtual void finish() = 0;
};

// Immutable: any number of threads may use one at once.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual TargetNames names() const = 0;
  virtual DeviceLimits limits() const = 0;

  // Each sweep reads what the one before it wrote; a Tree comes alone, as tree_batch.hpp says. Throws
  // PolicyError if a step's policy cannot run. A dry run compiles nothing, and appends each kernel's name to
  // *dry_run. Its tasks describe themselves but cannot run.
  virtual Tasks lower(const std::vector<Sweep>& sweeps, std::string* dry_run) const = 0;
  // Whether lower() would keep the arrays between the sweeps on chip, or that between two Windows.
  virtual bool fits_on_chip(const std::vector<Sweep>& sweeps) const = 0;

  // Memory that any stream may use, aligned to 16 bytes. Each copy follows the work in its stream, and is
  // complete on return.
  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) const = 0;
  virtual void upload(void* to, const void* from, std::size_t bytes, Stream stream) const = 0;
  virtual void download(void* to, const void* from, std::size_t bytes, Stream stream) const = 0;
  virtual void synchronize(Stream stream) const = 0;
  // The same memory, with a copy of host data. A back end whose copies wait for the caller's work has a way
  // that does not.
  virtual std::shared_ptr<std::byte> copy_of(const void* contents, std::size_t bytes) const {
    std::shared_ptr<std::byte> memory = allocate(bytes);
    upload(memory.get(), contents, bytes, nullptr);
    return memory;
  }

  // Without memory of its own, a back end runs tasks at once on host memory, and has no queue to open.
  virtual bool has_own_memory() const { return false; }
  virtual std::unique_ptr<Queue> open_queue(Stream /*stream*/) const { return nullptr; }

  // For the tuner, in passes over the data. These are crude: they order candidates and drop hopeless ones.
  virtual double stage_cost(int radix, int value_bytes) const = 0;
  virtual double pass_cost(const PassInfo& pass, int value_bytes) const = 0;

  // On a simulated device, the modelled time of all that has run, each launch as part of a batch that fills
  // it.
  virtual std::optional<double> modelled_seconds() const { return std::nullopt; }
};

}  // namespace bplg::detail
