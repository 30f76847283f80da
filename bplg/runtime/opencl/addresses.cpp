#include <bplg/runtime/opencl/addresses.hpp>

#include <bplg/core/immortal.hpp>
#include <bplg/runtime/opencl/api.hpp>
#include <bplg/runtime/opencl/devices.hpp>

#include <map>
#include <mutex>
#include <unordered_map>

namespace bplg::detail::opencl {
namespace {

constexpr int offset_bits = 42;
constexpr std::uintptr_t numbers = std::uintptr_t{1} << 20;

std::uintptr_t first_byte(std::uintptr_t number) {
  return (numbers + number) << offset_bits | std::uintptr_t{1} << (offset_bits - 1);
}

// The driver may call forget() from within any of its functions, so none is called under the lock.
struct Buffers {
  std::mutex mutex;
  std::unordered_map<std::uintptr_t, Location> by_number;
  std::multimap<cl_mem, std::uintptr_t> numbers_of;  // one for each device that uses it
  std::uintptr_t next = 0;  // Numbers go round, so that a stale view seldom meets a new buffer.
};

void CL_CALLBACK forget(cl_mem buffer, void* /*unused*/) {
  auto& buffers = immortal<Buffers>();
  const std::lock_guard lock(buffers.mutex);
  const auto [begin, end] = buffers.numbers_of.equal_range(buffer);
  for (auto each = begin; each != end; ++each) buffers.by_number.erase(each->second);
  buffers.numbers_of.erase(begin, end);
}

}  // namespace

std::byte* address_of(cl_mem buffer, Device device) {
  const Api& cl = api();
  auto& buffers = immortal<Buffers>();
  std::unique_lock lock(buffers.mutex);
  const auto [begin, end] = buffers.numbers_of.equal_range(buffer);
  for (auto each = begin; each != end; ++each) {
    if (buffers.by_number.at(each->second).device == device)
      return reinterpret_cast<std::byte*>(first_byte(each->second));
  }
  if (buffers.by_number.size() == numbers)
    fail<MemoryError>("bplg can know ", numbers, " OpenCL buffers at once; release some");
  std::uintptr_t number = 0;
  do {
    number = buffers.next++ % numbers;
  } while (!buffers.by_number.emplace(number, Location{buffer, 0, device}).second);
  buffers.numbers_of.emplace(buffer, number);
  lock.unlock();

  // A late report would take the range from the handle's next buffer. So the range stays with the handle.
  if (facts_of(device.index()).reuses_handles) return reinterpret_cast<std::byte*>(first_byte(number));
  if (const cl_int status = cl.clSetMemObjectDestructorCallback(buffer, forget, nullptr);
      status != CL_SUCCESS) {
    forget(buffer, nullptr);
    fail_with(status, "follow an OpenCL buffer's life");
  }
  return reinterpret_cast<std::byte*>(first_byte(number));
}

Location locate(const void* pointer) {
  if (!is_address(pointer)) return {};
  api();  // A forked child must not wait for the lock.
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const std::uintptr_t number = (address >> offset_bits) - numbers;
  auto& buffers = immortal<Buffers>();
  const std::lock_guard lock(buffers.mutex);
  const auto found = buffers.by_number.find(number);
  if (found == buffers.by_number.end())
    fail("a view's OpenCL buffer has been released; keep it until the call has returned");
  return {found->second.buffer, static_cast<Size>(address - first_byte(number)), found->second.device};
}

}  // namespace bplg::detail::opencl
