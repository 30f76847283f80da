// The driver's state, and the gate that every entry point passes through. One lock guards it all, and it is
// never destroyed, so objects that outlive `main` can still give their resources back.
#pragma once

#include <mutex>
#include <thread>

#include "driver/architecture.hpp"
#include "driver/queue.hpp"

namespace sim {

// The objects behind one kind of handle. A handle that is not here is refused, never followed.
template <class Object>
class Registry {
 public:
  template <class Handle>
  void add(Handle* handle, std::shared_ptr<Object> object) {
    require(handle != nullptr, "invalid value: there is nowhere to put the handle");
    *handle = reinterpret_cast<Handle>(object.get());
    objects_[*handle] = std::move(object);
  }
  [[nodiscard]] const std::shared_ptr<Object>& at(const void* handle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), "invalid handle: it was destroyed, or never made",
            CUDA_ERROR_INVALID_HANDLE);
    return found->second;
  }
  std::shared_ptr<Object> remove(const void* handle) {
    std::shared_ptr<Object> object = at(handle);
    objects_.erase(handle);
    return object;
  }
  template <class Predicate>
  void remove_if(Predicate doomed) {
    for (auto entry = objects_.begin(); entry != objects_.end();) {
      entry = doomed(*entry->second) ? objects_.erase(entry) : std::next(entry);
    }
  }
  [[nodiscard]] long size() const { return static_cast<long>(objects_.size()); }

 private:
  std::map<const void*, std::shared_ptr<Object>> objects_;
};

// Tasks are numbered from 1 in a graph, and their streams are the ones that were captured.
struct Graph {
  std::vector<Task> tasks;
};

struct Stream;

struct Capture {
  Stream* origin = nullptr;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::thread::id thread;
  std::vector<Stream*> streams;
  Graph graph;
  bool invalidated = false;
};

struct Stream {
  int device = 0;
  uint64_t id = 0;
  bool blocking = true;  // Whether it is ordered against the legacy stream.
  Order order;
  std::shared_ptr<Capture> capture;
  Order captured_order;
};

struct Event {
  int device = 0;
  bool timed = true;
  bool recorded = false;
  Order order;
  std::shared_ptr<Capture> capture;  // If set, `order` is a point in its graph.
};

struct ExecutableGraph {
  Graph graph;
  std::map<uint64_t, uint64_t> streams;  // For each captured stream, the one that replays it.
  Order last_launch;
};

struct Pool {
  int device = 0;
  uint64_t release_threshold = 0;
};

struct Function;

// A device's primary context. There are no others. A reset or the last release destroys it, and the next
// retain makes a new one, with the same handle and another id.
struct Context {
  int device = 0;
  long retains = 0;
  uint64_t id = 0;  // 0 while it is destroyed.
  CUresult fault = CUDA_SUCCESS;
  Stream legacy;
  Order blocking_work;  // What the legacy stream must follow.
  std::map<std::thread::id, Stream> per_thread;
  Pool default_pool;
};

struct ThreadState {
  static constexpr size_t kDepth = 64;  // A fixed stack has no destructor, so it works while a thread ends.
  std::array<Context*, kDepth> contexts{};
  size_t depth = 0;
  CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
};

ThreadState& this_thread();

struct Driver {
  static constexpr int kMaxDevices = 16;

  Driver();
  void read_settings();

  Context& context_of(CUdevice device);
  Context& context_at(CUcontext handle);
  // The thread's context, which must be alive and, unless something is being given back, sound.
  Context& current(bool even_if_faulted = false);
  Stream& stream_at(CUstream handle);
  void destroy_context(Context& context);

  // The point that a stream's next task would follow.
  Order order_of(Stream& stream);
  // Queues work on a stream, or adds it to the graph that the stream is capturing.
  void submit(Stream& stream, Work work);
  // Refuses a call that waits or allocates, if a capture forbids this thread such calls.
  void forbid_in_capture(const char* what);
  // Refuses a call that may wait for the whole context, if any stream of the device is capturing. Neither the
  // thread nor the capture's mode matters.
  void forbid_in_any_capture(int device, const char* what);
  // A capture that holds one of the device's blocking streams, and so bars its legacy stream; or null.
  [[nodiscard]] Capture* capture_blocking(int device) const;
  [[noreturn]] static void spoil(Capture& capture, CUresult result, const char* what);

  std::mutex mutex;
  bool initialised = false;
  Architecture architecture{};
  int device_count = 0;
  std::array<Context, kMaxDevices> contexts;
  Heap heap;
  Queue queue{heap};
  Registry<Module> modules;
  Registry<Function> functions;
  Registry<Stream> streams;
  Registry<Event> events;
  Registry<Graph> graphs;
  Registry<ExecutableGraph> executable_graphs;
  Registry<Pool> pools;
  std::vector<std::shared_ptr<Capture>> captures;  // Those in progress.
  uint64_t last_stream_id = 0;
  uint64_t last_context_id = 0;

  std::string last_fault;
  long calls = 0;
  long launches = 0;
  long failing_call = 0;
  CUresult failing_result = CUDA_SUCCESS;
};

Driver& driver();
uint64_t device_memory_bytes();
void unload_modules(Driver& driver, int device);

enum class Call : uint8_t { ordinary, before_init, gives_back };

// Runs an entry point's body under the lock, and turns what it throws into a result.
CUresult enter(const char* name, Call kind, CUresult (*body)(void*, Driver&), void* closure);

// The body returns nothing, or a result that is an answer and no fault, such as "not ready".
template <class Body>
CUresult api(const char* name, Call kind, Body body) {
  const auto call = [](void* closure, Driver& state) {
    if constexpr (std::is_void_v<std::invoke_result_t<Body, Driver&>>) {
      (*static_cast<Body*>(closure))(state);
      return CUDA_SUCCESS;
    } else {
      return (*static_cast<Body*>(closure))(state);
    }
  };
  return enter(name, kind, call, &body);
}

template <class Body>
CUresult api(const char* name, Body body) {
  return api(name, Call::ordinary, body);
}

// The target of an output parameter.
template <class T>
T& out(T* pointer) {
  require(pointer != nullptr, "invalid value: a pointer argument is null");
  return *pointer;
}

}  // namespace sim
