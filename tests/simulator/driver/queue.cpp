// Deferred execution, and the check that unordered work shares no written bytes.
#include "driver/queue.hpp"

#include <algorithm>
#include <utility>

namespace sim {
namespace {

bool ordered(const Task& a, const Task& b) {
  const Task& earlier = a.number < b.number ? a : b;
  const Task& later = a.number < b.number ? b : a;
  return earlier.stream == later.stream || earlier.waited_before <= later.number ||
         earlier.within(later.after);
}

}  // namespace

void merge(Order& into, const Order& other) {
  for (const auto& [stream, number] : other) into[stream] = std::max(into[stream], number);
}

void Queue::submit(Work work, int device, uint64_t stream, Order& order) {
  // Retired tasks need no entry, and forgetting them keeps orders short.
  const uint64_t oldest = tasks_.empty() ? Task::kNever : tasks_.front().number;
  for (auto entry = order.begin(); entry != order.end();) {
    entry = entry->second < oldest ? order.erase(entry) : std::next(entry);
  }
  tasks_.push_back({std::move(work), device, stream, ++last_number_, order});
  order[stream] = last_number_;
}

Order Queue::all_work(int device) const {
  Order order;
  for (const Task& task : tasks_) {
    if (task.device != device) continue;
    merge(order, task.after);
    order[task.stream] = task.number;
  }
  return order;
}

void Queue::run(Task& task, bool waited) {
  std::vector<const Task*> rivals;
  for (const Task& other : tasks_) {
    if (!ordered(task, other)) rivals.push_back(&other);
  }
  task.done = true;
  try {
    task.work.run(waited && rivals.empty() ? nullptr : &task.work.footprint);
  } catch (const Fault& fault) {
    const auto pending =
        std::find_if(rivals.begin(), rivals.end(), [](const Task* rival) { return !rival->done; });
    const std::string hint =
        pending == rivals.end()
            ? ""
            : text("\n  unordered streams may be the cause: ", (*pending)->work.name, " has yet to run");
    throw StickyFault(fault.result(), task.device, fault.what() + hint);
  }
  for (const Task* rival : rivals) {
    if (const uint64_t address = task.work.footprint.conflict_with(rival->work.footprint); address != 0) {
      throw StickyFault(CUDA_ERROR_LAUNCH_FAILED, task.device,
                        text("unordered streams: ", task.work.name, " and ", rival->work.name,
                             " share bytes that one writes, at ", heap_.describe(address)));
    }
  }
}

void Queue::wait(const Order& order) {
  for (Task& task : tasks_) {
    if (!task.within(order)) continue;
    if (!task.done) run(task, true);
    task.waited_before = std::min(task.waited_before, last_number_ + 1);
  }
  retire();
}

bool Queue::query(const Order& order) {
  bool ready = true;
  for (Task& task : tasks_) {
    if (task.within(order) && !task.done && !std::exchange(task.polled, true)) ready = false;
  }
  if (ready) wait(order);
  return ready;
}

// A task is past once the host waited for it before submitting all that has yet to run.
void Queue::retire() {
  const auto pending =
      std::find_if(tasks_.begin(), tasks_.end(), [](const Task& task) { return !task.done; });
  const uint64_t oldest = pending == tasks_.end() ? last_number_ + 1 : pending->number;
  tasks_.remove_if([&](const Task& task) { return task.waited_before <= oldest; });
}

void Queue::drop(int device) {
  for (const Task& task : tasks_) {
    if (task.device == device && !task.done && task.work.survives_faults) task.work.run(nullptr);
  }
  tasks_.remove_if([&](const Task& task) { return task.device == device; });
}

void Queue::check_unused(const Allocation& allocation) {
  const Footprint whole{{}, {{allocation.address, allocation.address + allocation.size}}};
  for (Task& task : tasks_) {
    // Only by running a kernel can one tell what it touches. That does not count as a wait.
    if (!task.done) run(task, false);
    if (task.waited_before == Task::kNever && !task.work.survives_faults &&
        task.work.footprint.conflict_with(whole) != 0) {
      throw StickyFault(CUDA_ERROR_ILLEGAL_ADDRESS, task.device,
                        text("freed while in use: nothing has waited for ", task.work.name, ", which uses ",
                             heap_.describe(allocation.address)));
    }
  }
}

void Queue::check_unused(const Module& module, int device) {
  for (const Task& task : tasks_) {
    if (task.waited_before == Task::kNever && task.work.module.get() == &module) {
      throw StickyFault(
          CUDA_ERROR_ILLEGAL_ADDRESS, device,
          text("freed while in use: nothing has waited for ", task.work.name, ", whose module is unloaded"));
    }
  }
}

}  // namespace sim
