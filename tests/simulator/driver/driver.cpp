// The rules that many entry points share: which context is current, how streams order work, what a capture
// forbids, and how a fault is reported. Also the controls of control.hpp.
#include "driver/driver.hpp"

#include <cstdio>

#include "control.hpp"

namespace sim {

Driver& driver() {
  static auto* const instance = new Driver;
  return *instance;
}

ThreadState& this_thread() {
  thread_local ThreadState state;
  return state;
}

// The default is an H100's on every architecture, so that tests of 64-bit offsets run on all of them.
uint64_t device_memory_bytes() { return environment("BPLG_SIM_MEMORY", uint64_t{80} << 30); }

Driver::Driver() {
  for (int device = 0; device < kMaxDevices; ++device) {
    Context& context = contexts[device];
    context.device = context.legacy.device = context.default_pool.device = device;
    context.legacy.id = ++last_stream_id;
  }
}

void Driver::read_settings() {
  const std::string name = environment("BPLG_SIM_ARCH");
  architecture = architecture_named(name.empty() ? "sm_90" : name);
  const auto lower = [](uint32_t& limit, const char* variable) {
    limit = static_cast<uint32_t>(std::min<uint64_t>(environment(variable, limit), limit));
  };
  lower(architecture.max_threads_per_block, "BPLG_SIM_BLOCK_THREADS");
  lower(architecture.max_shared_bytes, "BPLG_SIM_BLOCK_SHARED");
  architecture.reported_warp_size = static_cast<uint32_t>(environment("BPLG_SIM_WARP_SIZE", 32));
  device_count = static_cast<int>(std::min<uint64_t>(environment("BPLG_SIM_DEVICES", 1), kMaxDevices));
}

Context& Driver::context_of(CUdevice device) {
  if (device < 0 || device >= device_count)
    fail(CUDA_ERROR_INVALID_DEVICE, "invalid device: there is no device ", device);
  return contexts[device];
}

Context& Driver::context_at(CUcontext handle) {
  for (Context& context : contexts) {
    if (reinterpret_cast<CUcontext>(&context) == handle) return context;
  }
  fail(CUDA_ERROR_INVALID_CONTEXT, "invalid context: the driver never made this handle");
}

Context& Driver::current(bool even_if_faulted) {
  const ThreadState& thread = this_thread();
  require(thread.depth != 0, "no current context", CUDA_ERROR_INVALID_CONTEXT);
  Context& context = *thread.contexts[thread.depth - 1];
  require(context.id != 0, "no current context: it was released or reset", CUDA_ERROR_CONTEXT_IS_DESTROYED);
  // The empty explanation leaves the original one standing.
  if (context.fault != CUDA_SUCCESS && !even_if_faulted) throw Fault(context.fault, "");
  return context;
}

Stream& Driver::stream_at(CUstream handle) {
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return current(true).legacy;
  if (handle != CU_STREAM_PER_THREAD) return *streams.at(handle);
  Context& context = current(true);
  Stream& stream = context.per_thread[std::this_thread::get_id()];
  stream.device = context.device;
  if (stream.id == 0) stream.id = ++last_stream_id;
  return stream;
}

void Driver::destroy_context(Context& context) {
  const auto owned = [&](const auto& object) { return object.device == context.device; };
  const auto capturing_here = [&](const auto& capture) { return owned(*capture->origin); };
  captures.erase(std::remove_if(captures.begin(), captures.end(), capturing_here), captures.end());
  queue.drop(context.device);
  unload_modules(*this, context.device);
  heap.erase_device(context.device);
  streams.remove_if(owned);
  events.remove_if(owned);
  pools.remove_if(owned);
  context.id = 0;
  context.per_thread.clear();
  context.fault = CUDA_SUCCESS;
}

void Driver::spoil(Capture& capture, CUresult result, const char* what) {
  capture.invalidated = true;
  fail(result, "not allowed during capture: ", what);
}

void Driver::forbid_in_capture(const char* what) {
  const CUstreamCaptureMode mode = this_thread().capture_mode;
  if (mode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  for (const auto& capture : captures) {
    const bool forbids =
        capture->thread == std::this_thread::get_id()
            ? capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED
            : capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    if (forbids) spoil(*capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, what);
  }
}

void Driver::forbid_in_any_capture(int device, const char* what) {
  for (const auto& capture : captures) {
    if (capture->origin->device == device) spoil(*capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, what);
  }
}

Capture* Driver::capture_blocking(int device) const {
  for (const auto& capture : captures) {
    for (const Stream* stream : capture->streams) {
      if (stream->blocking && stream->device == device) return capture.get();
    }
  }
  return nullptr;
}

Order Driver::order_of(Stream& stream) {
  const Context& context = contexts[stream.device];
  if (context.fault != CUDA_SUCCESS) throw Fault(context.fault, "");
  Order order = stream.order;
  if (&stream == &context.legacy) {
    if (Capture* capture = capture_blocking(stream.device)) {
      spoil(*capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
            "using the legacy stream, which waits for the captured one");
    }
    merge(order, context.blocking_work);
  } else if (stream.blocking) {
    merge(order, context.legacy.order);
  }
  return order;
}

void Driver::submit(Stream& stream, Work work) {
  if (stream.capture) {
    require(!stream.capture->invalidated, "the capture was invalidated",
            CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    std::vector<Task>& tasks = stream.capture->graph.tasks;
    tasks.push_back({std::move(work), stream.device, stream.id, tasks.size() + 1, stream.captured_order});
    stream.captured_order[stream.id] = tasks.size();
    return;
  }
  stream.order = order_of(stream);
  queue.submit(std::move(work), stream.device, stream.id, stream.order);
  Context& context = contexts[stream.device];
  if (&stream == &context.legacy) {
    context.blocking_work.clear();
  } else if (stream.blocking) {
    merge(context.blocking_work, stream.order);
  }
}

CUresult enter(const char* name, Call kind, CUresult (*body)(void*, Driver&), void* closure) {
  Driver& state = driver();
  const std::lock_guard<std::mutex> lock(state.mutex);
  const auto report = [&](const Fault& fault) {
    if (*fault.what() != '\0') {
      state.last_fault = text(fault.what(), "\n  found by ", name);
      std::fprintf(stderr, "bplg simulator: %s\n", state.last_fault.c_str());
    }
    return fault.result();
  };
  const bool injected = ++state.calls == state.failing_call;
  CUresult result = CUDA_SUCCESS;
  try {
    require(state.initialised || kind == Call::before_init, "cuInit has not been called",
            CUDA_ERROR_NOT_INITIALIZED);
    if (!injected || kind == Call::gives_back) result = body(closure, state);
  } catch (const StickyFault& fault) {
    state.contexts[fault.device()].fault = fault.result();
    state.queue.drop(fault.device());
    return report(fault);
  } catch (const Fault& fault) {
    return report(fault);
  } catch (const std::bad_alloc&) {
    return report({CUDA_ERROR_OUT_OF_MEMORY, "out of memory on the host"});
  } catch (const std::exception& error) {
    return report({CUDA_ERROR_UNKNOWN, text("error in the simulator itself: ", error.what())});
  }
  if (!injected) return result;
  state.last_fault = text("injected failure of ", name);
  return state.failing_result;
}

namespace {

template <class Read>
auto locked(Read read) {
  const std::lock_guard<std::mutex> lock(driver().mutex);
  return read(driver());
}

}  // namespace
}  // namespace sim

using sim::Driver;
using sim::locked;

const char* bplg_sim_last_fault() {
  thread_local std::string copy;
  copy = locked([](Driver& d) { return d.last_fault; });
  return copy.c_str();
}

void bplg_sim_reset() {
  locked([](Driver& d) {
    for (sim::Context& context : d.contexts) context.fault = CUDA_SUCCESS;
    d.last_fault.clear();
    d.failing_call = 0;
    try {
      d.read_settings();
    } catch (const sim::Fault&) {
      d.initialised = false;  // The next cuInit says what is wrong.
    }
  });
}

void bplg_sim_fail_call(long nth, int result) {
  locked([&](Driver& d) {
    d.failing_call = d.calls + nth;
    d.failing_result = static_cast<CUresult>(result);
  });
}

long bplg_sim_call_count() {
  return locked([](Driver& d) { return d.calls; });
}
long bplg_sim_launch_count() {
  return locked([](Driver& d) { return d.launches; });
}
long bplg_sim_live_allocations() {
  return locked([](Driver& d) { return d.heap.live_count(); });
}
long bplg_sim_live_modules() {
  return locked([](Driver& d) { return d.modules.size(); });
}

long bplg_sim_live_handles() {
  return locked([](Driver& d) {
    return d.streams.size() + d.events.size() + d.graphs.size() + d.executable_graphs.size() + d.pools.size();
  });
}

long bplg_sim_context_retains() {
  return locked([](Driver& d) {
    long retains = 0;
    for (const sim::Context& context : d.contexts) retains += context.retains;
    return retains;
  });
}
