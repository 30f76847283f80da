// One event for each stream, recorded anew after every run. No wait happens under the lock.
#include <bplg/runtime/cuda/release.hpp>

#include <bplg/runtime/cuda/per_device.hpp>
#include <bplg/runtime/fork.hpp>

#include <algorithm>
#include <map>
#include <vector>

namespace bplg::detail {
namespace {

using SharedEvent = std::shared_ptr<CUevent_st>;

SharedEvent create_event() {
  CUevent event = nullptr;
  check(driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "create an event");
  return {event, [](CUevent finished) {
            if (const Driver* cuda = running_driver()) cuda->cuEventDestroy(finished);
          }};
}

// Its methods run in the device's context.
class LaunchLog {
 public:
  explicit LaunchLog(int /*device*/) {}

  void note(CUstream stream) {
    // A handle may be reused, and CU_STREAM_PER_THREAD stands for many streams. An id is unique.
    unsigned long long id = default_stream;
    if (stream != nullptr) check(driver().cuStreamGetId(stream, &id), "identify the stream");
    const std::lock_guard lock(mutex_);
    auto found = events_.find(id);
    if (found == events_.end()) {
      const RelaxedCapture relaxed;
      if (events_.size() >= prune_at_) prune();
      found = events_.emplace(id, create_event()).first;
    }
    check(driver().cuEventRecord(found->second.get(), stream), "record an event");
  }

  void keep(Resource resource) {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(resource);
  }

  void release_waiting() {
    const Driver& cuda = driver();
    const RelaxedCapture relaxed;
    std::vector<Resource> resources;
    std::vector<SharedEvent> events;
    {
      const std::lock_guard lock(mutex_);
      prune();
      for (const auto& [id, event] : events_) events.push_back(event);
      resources.swap(waiting_);
    }
    if (resources.empty()) return;
    const bool idle = std::all_of(events.begin(), events.end(), [&](const SharedEvent& event) {
      return cuda.cuEventSynchronize(event.get()) == CUDA_SUCCESS;
    });
    for (const Resource& resource : resources) {
      if (idle) {
        release(cuda, resource);
      } else {
        keep(resource);
      }
    }
  }

 private:
  // A failure means that the context is lost, and the resource with it. A second try could only free what has
  // since become somebody else's.
  static void release(const Driver& cuda, const Resource& resource) {
    if (const auto* memory = std::get_if<CUdeviceptr>(&resource)) {
      cuda.cuMemFree(*memory);
    } else {
      cuda.cuModuleUnload(std::get<CUmodule>(resource));
    }
  }

  void prune() {
    for (auto event = events_.begin(); event != events_.end();) {
      event = driver().cuEventQuery(event->second.get()) == CUDA_SUCCESS ? events_.erase(event)
                                                                         : std::next(event);
    }
    prune_at_ = 2 * events_.size() + few_streams;
  }

  static constexpr unsigned long long default_stream = ~0ULL;  // a context has one, so it needs no id
  static constexpr std::size_t few_streams = 32;               // as many as PyTorch rotates through

  ForkSafeMutex mutex_;
  std::map<unsigned long long, SharedEvent> events_;
  std::size_t prune_at_ = few_streams;
  std::vector<Resource> waiting_;
};

}  // namespace

void note_launches(const Context& context, CUstream stream) {
  try {
    PerKey<LaunchLog>::get(context.id, context.device).note(stream);
  } catch (...) {
    driver().cuStreamSynchronize(stream);  // nothing else would wait for these launches
    throw;
  }
}

void release_after_launches(const Context& context, Resource resource) noexcept {
  if (running_driver() == nullptr) return;
  try {
    PerKey<LaunchLog>::get(context.id, context.device).keep(resource);
  } catch (...) {
    return;  // The host is out of memory, and a destructor can only leak.
  }
  release_leftovers(context);
}

void release_leftovers(const Context& context) noexcept {
  if (running_driver() == nullptr) return;
  try {
    LaunchLog* log = PerKey<LaunchLog>::find(context.id);
    if (log == nullptr) return;
    const ContextScope scope(context.device);
    if (scope.context().id == context.id) log->release_waiting();
  } catch (...) {
    return;  // The resources stay in the log. If the context is lost, the next call that can throw says so.
  }
}

}  // namespace bplg::detail
