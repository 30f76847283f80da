#include <bplg/runtime/opencl/queue.hpp>

#include <bplg/core/immortal.hpp>
#include <bplg/runtime/fork.hpp>
#include <bplg/runtime/opencl/addresses.hpp>

#include <list>
#include <map>

namespace bplg::detail::opencl {
namespace {

struct Queues {
  std::mutex mutex;
  std::map<std::pair<int, cl_command_queue>, std::weak_ptr<CommandQueue>> all;
  std::vector<std::shared_ptr<CommandQueue>> own;
};

// The scratch memory that all queues keep, the oldest first.
struct Idle {
  ForkSafeMutex mutex;
  std::list<std::pair<const CommandQueue*, Buffer>> buffers;
};

cl_context new_context(cl_device_id device) {
  const Api& cl = api();
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, query<cl_context_properties>(cl.clGetDeviceInfo, device, CL_DEVICE_PLATFORM), 0};
  return create("create an OpenCL context", cl.clCreateContext, properties, 1, &device, nullptr, nullptr);
}

}  // namespace

std::shared_ptr<CommandQueue> CommandQueue::of(Device device) {
  api();
  auto& queues = immortal<Queues>();
  const std::lock_guard lock(queues.mutex);
  const std::pair key(device.index(), device.queue());
  if (auto known = queues.all[key].lock()) return known;
  for (auto each = queues.all.begin(); each != queues.all.end();)
    each = each->second.expired() ? queues.all.erase(each) : std::next(each);
  auto queue = std::make_shared<CommandQueue>(device);
  queues.all[key] = queue;
  if (device.queue() == nullptr) queues.own.push_back(queue);
  return queue;
}

CommandQueue::CommandQueue(Device device) : device_(device) {
  const Api& cl = api();
  if (cl_command_queue given = device.queue()) {
    facts_ = facts_of(query<cl_device_id>(cl.clGetCommandQueueInfo, given, CL_QUEUE_DEVICE));
    auto* const context = query<cl_context>(cl.clGetCommandQueueInfo, given, CL_QUEUE_CONTEXT);
    check(cl.clRetainContext(context), "keep an OpenCL context");
    context_.reset(context);
    check(cl.clRetainCommandQueue(given), "keep an OpenCL queue");
    queue_.reset(given);
  } else {
    facts_ = facts_of(device.index());
    context_.reset(new_context(facts_.id));
    queue_.reset(create("create an OpenCL queue", cl.clCreateCommandQueue, context(), facts_.id, 0));
  }
  out_of_order_ =
      (query<cl_command_queue_properties>(cl.clGetCommandQueueInfo, queue_.get(), CL_QUEUE_PROPERTIES) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

CommandQueue::~CommandQueue() {
  auto& idle = immortal<Idle>();
  const std::lock_guard lock(idle.mutex);
  idle.buffers.remove_if([&](const auto& each) { return each.first == this; });
}

Buffer CommandQueue::allocate(std::size_t bytes, const void* contents) const {
  if (bytes == 0) return {};
  if (bytes > facts_.largest_buffer) {
    fail<MemoryError>("cannot allocate ", bytes, " bytes on ", device_.name(), ": a buffer of ",
                      facts_.gpu.name, " holds at most ", facts_.largest_buffer, "; work in smaller batches");
  }
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
  OwnedBuffer handle(create("allocate an OpenCL buffer", api().clCreateBuffer, context(), flags, bytes,
                            const_cast<void*>(contents)));
  std::byte* const data = address_of(handle.get(), device_);
  return {std::move(handle), data, bytes};
}

Buffer CommandQueue::borrow(std::size_t bytes) const {
  auto& [mutex, idle] = immortal<Idle>();
  std::unique_lock lock(mutex);
  auto best = idle.end();
  for (auto each = idle.begin(); each != idle.end(); ++each) {
    const std::size_t has = each->second.bytes;
    if (each->first == this && has >= bytes && (best == idle.end() || has < best->second.bytes)) best = each;
  }
  if (best == idle.end() || bytes == 0) {
    lock.unlock();
    return allocate(bytes);
  }
  Buffer buffer = std::move(best->second);
  idle.erase(best);
  return buffer;
}

// As on CUDA, an eighth of the device covers the workspace of most repeated runs. Its queues share that.
void CommandQueue::give_back(std::vector<Buffer> buffers) const noexcept {
  constexpr std::size_t most_idle = 32;
  auto& [mutex, idle] = immortal<Idle>();
  const std::lock_guard lock(mutex);
  for (Buffer& buffer : buffers) {
    if (buffer.bytes > 0) idle.emplace_back(this, std::move(buffer));
  }
  std::size_t bytes = 0, count = 0;
  for (auto each = idle.end(); each != idle.begin();) {
    if ((--each)->first->facts_.id != facts_.id) continue;
    if (bytes + each->second.bytes > facts_.gpu.memory_bytes / 8 || ++count > most_idle) {
      each = idle.erase(each);
    } else {
      bytes += each->second.bytes;
    }
  }
}

void CommandQueue::release_idle_memory() {
  auto& idle = immortal<Idle>();
  const std::lock_guard lock(idle.mutex);
  idle.buffers.clear();
}

void CommandQueue::keep_order() const {
  if (out_of_order_)
    check(api().clEnqueueBarrierWithWaitList(queue_.get(), 0, nullptr, nullptr), "order an OpenCL queue");
}

// A blocking write may return once the host's side has been read, so it is followed by a wait.
void CommandQueue::upload(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  const Location at = locate(to);
  keep_order();
  check(api().clEnqueueWriteBuffer(queue_.get(), at.buffer, CL_TRUE, at.offset, bytes, from, 0, nullptr,
                                   nullptr),
        "copy data to the OpenCL device");
  wait();
}

void CommandQueue::download(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  const Location at = locate(from);
  keep_order();
  check(
      api().clEnqueueReadBuffer(queue_.get(), at.buffer, CL_TRUE, at.offset, bytes, to, 0, nullptr, nullptr),
      "copy data from the OpenCL device");
}

void CommandQueue::wait() const { check(api().clFinish(queue_.get()), "wait for the OpenCL device"); }

void CommandQueue::launch(cl_kernel kernel, std::size_t blocks, std::size_t threads) const {
  const std::size_t all = blocks * threads;
  keep_order();
  const cl_int status =
      api().clEnqueueNDRangeKernel(queue_.get(), kernel, 1, nullptr, &all, &threads, 0, nullptr, nullptr);
  if (status != CL_SUCCESS) fail_with(status, text("launch ", blocks, " blocks of ", threads, " threads"));
}

}  // namespace bplg::detail::opencl
