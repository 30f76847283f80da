// What a back end makes of sweeps: a launch, or a loop. A plan is a list of tasks.
#pragma once

#include <bplg/core/device.hpp>
#include <bplg/core/dims.hpp>
#include <bplg/ir/policy.hpp>

#include <memory>
#include <string>
#include <vector>

namespace bplg {

/// One pass over memory, as `explain` shows it. The wording of its strings may change between releases.
struct PassInfo {
  std::string steps;         ///< the names of its operators
  std::vector<int> radices;  ///< of its Merge and Split stages, in the order in which they run
  std::string source;        ///< where its policy came from
  std::string schedule;      ///< the back end's further remarks

  /// On a GPU:
  Size blocks = 0;
  int threads = 0;
  int problems_per_block = 0;
  int items_per_thread = 0;
  std::size_t shared_bytes = 0;
  int registers = 0;
  std::size_t local_bytes = 0;

  // For the tuner:
  int vector_bytes = 0;  // on the CPU, the width of its SIMD registers; 0 for a straight-line kernel
  int network = -1;      // which of the plan's networks its policy is for, if any
};

namespace detail {

inline void set_source(PassInfo& pass, const SourcedPolicy& policy) {
  pass.source = policy.source;
  pass.network = policy.network;
}

// Immutable: any number of threads may run it at once.
class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  // slots[i] is the address of slot i; the workspace's is aligned to 16 bytes. run.threads is at least 1.
  virtual void run(std::byte* const* slots, const Run& run) const = 0;

  virtual std::vector<PassInfo> passes() const = 0;
  virtual std::size_t workspace_bytes() const = 0;  // where its use of the workspace ends, or 0
  virtual std::size_t table_bytes() const = 0;
};

using Tasks = std::vector<std::unique_ptr<const Task>>;

}  // namespace detail
}  // namespace bplg
