#include <bplg/cpu/backend.hpp>
#include <bplg/gpu/plan/backend.hpp>
#include <bplg/plan/devices.hpp>
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/opencl/addresses.hpp>
#include <bplg/runtime/system.hpp>

namespace bplg::detail {
namespace {

Device device_holding(const void* data) {
  return opencl::is_address(data) ? opencl::locate(data).device : device_of(data);
}

}  // namespace

std::shared_ptr<const Backend> backend_for(Device device, const std::string& target) {
  if (device.is_cpu()) return cpu::make_backend(target);
  if (!target.empty())
    fail("only the CPU's plans can be modelled for ", target, "; to model a GPU, use the simulator");
  return device.is_cuda() ? gpu::make_cuda_backend(device.index()) : gpu::make_opencl_backend(device);
}

Device device_for(std::optional<Device> wanted, const std::vector<const InputView*>& views) {
  std::optional<Device> holder;
  for (const InputView* view : views) {
    if (view->device().is_cpu()) continue;
    const Device found = device_holding(view->data());
    if (!found.is_cpu() && holder && found != *holder) {
      fail("the arrays are on different GPUs, ", holder->name(), " and ", found.name(), "; copy them to one");
    }
    if (!found.is_cpu() || !holder) holder = found.is_cpu() ? view->device() : found;
  }
  // The options may name an OpenCL device, and the views a queue of it.
  if (holder && wanted && *wanted != *holder &&
      !(holder->is_opencl() && *wanted == Device::opencl(holder->index()))) {
    fail("the data is on ", holder->name(), ", but the options ask for ", wanted->name(),
         "; copy it there, or leave the device out");
  }
  return holder.value_or(wanted.value_or(Device::cpu()));
}

Device likely_device(std::optional<Device> wanted, const std::vector<const InputView*>& views) {
  if (wanted) return wanted->is_opencl() ? device_for(wanted, views) : *wanted;
  for (const InputView* view : views) {
    if (view->device().is_cpu()) continue;
    if (const Device holder = device_holding(view->data()); !holder.is_cpu()) return holder;
  }
  return device_for(wanted, views);
}

Device holder_of(const void* data, Device running, bool capturing) {
  const Device holder = device_holding(data);
  return holder.is_cpu() && capturing && !is_readable(data) ? running : holder;
}

}  // namespace bplg::detail
