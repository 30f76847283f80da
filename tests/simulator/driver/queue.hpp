// All work that has been submitted and may still matter. Nothing runs until something waits for it, and then
// only what that wait covers. Two tasks that no stream, event or wait has ordered must not share bytes that
// either writes, whichever of them happened to run first.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "fault.hpp"
#include "machine/heap.hpp"

namespace sim {

// A point in the work: for each stream, the number of the last task that comes before it.
using Order = std::map<uint64_t, uint64_t>;

void merge(Order& into, const Order& other);

struct Module;

struct Work {
  std::string name;
  std::function<void(Footprint*)> run;  // A kernel fills in the footprint, if it is given one.
  Footprint footprint = {};             // Any other work knows its own beforehand.
  std::shared_ptr<Module> module = {};  // Where a kernel's code is.
  bool survives_faults = false;         // It gives memory back, so it runs even when the rest is dropped.
};

struct Task {
  static constexpr uint64_t kNever = ~uint64_t{0};

  Work work;
  int device = 0;
  uint64_t stream = 0;
  uint64_t number = 0;
  Order after;
  bool done = false;
  bool polled = false;
  uint64_t waited_before = kNever;  // The host waited for it before submitting the task with this number.

  [[nodiscard]] bool within(const Order& order) const {
    const auto entry = order.find(stream);
    return entry != order.end() && entry->second >= number;
  }
};

// A fault that ruins its device's context: all later calls there return it.
class StickyFault : public Fault {
 public:
  StickyFault(CUresult result, int device, const std::string& explanation)
      : Fault(result, explanation), device_(device) {}
  [[nodiscard]] int device() const { return device_; }

 private:
  int device_;
};

class Queue {
 public:
  explicit Queue(const Heap& heap) : heap_(heap) {}

  // Adds work that follows `order`, and moves `order` past it.
  void submit(Work work, int device, uint64_t stream, Order& order);
  [[nodiscard]] uint64_t last_number() const { return last_number_; }
  [[nodiscard]] Order all_work(int device) const;

  void wait(const Order& order);
  // The first query of unfinished work says "not yet"; the next waits, so that a polling loop ends.
  bool query(const Order& order);
  void drop(int device);

  // Both throw if work that the host has not waited for uses the thing.
  void check_unused(const Allocation& allocation);
  void check_unused(const Module& module, int device);

 private:
  void run(Task& task, bool waited);
  void retire();

  const Heap& heap_;
  std::list<Task> tasks_;  // In the order of submission.
  uint64_t last_number_ = 0;
};

}  // namespace sim
