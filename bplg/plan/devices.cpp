#include <bplg/cpu/backend.hpp>
#include <bplg/gpu/plan/backend.hpp>
#include <bplg/plan/devices.hpp>
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/system.hpp>

namespace bplg::detail {

std::shared_ptr<const Backend> backend_for(Device device, const std::string& target) {
  if (device.is_cpu()) return cpu::make_backend(target);
  if (!target.empty())
    fail("only the CPU's plans can be modelled for ", target, "; to model a GPU, use the simulator");
  return gpu::make_backend(device.index());
}

Device device_for(std::optional<Device> wanted, const std::vector<const InputView*>& views) {
  std::optional<Device> holder;
  for (const InputView* view : views) {
    if (view->device().is_cpu()) continue;
    const Device found = device_of(view->data());
    if (found.is_cuda() && holder && found != *holder) {
      fail("the arrays are on different GPUs, ", holder->name(), " and ", found.name(), "; copy them to one");
    }
    if (found.is_cuda() || !holder) holder = found.is_cuda() ? found : view->device();
  }
  if (holder && wanted && *wanted != *holder) {
    fail("the data is on ", holder->name(), ", but the options ask for ", wanted->name(),
         "; copy it there, or leave the device out");
  }
  return holder.value_or(wanted.value_or(Device::cpu()));
}

Device likely_device(std::optional<Device> wanted, const std::vector<const InputView*>& views) {
  if (wanted) return *wanted;
  for (const InputView* view : views) {
    if (view->device().is_cpu()) continue;
    if (const Device holder = device_of(view->data()); holder.is_cuda()) return holder;
  }
  return device_for(wanted, views);
}

Device holder_of(const void* data, Device running, bool capturing) {
  const Device holder = device_of(data);
  return holder.is_cpu() && capturing && !is_readable(data) ? running : holder;
}

}  // namespace bplg::detail
