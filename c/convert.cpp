#include <c/convert.hpp>

namespace bplg::detail::c {

static_assert(BPLG_MAX_RANK == max_rank);
static_assert(BPLG_UINT16 - BPLG_FLOAT16 + 1 == std::size(element_facts), "bplg.h lists every ElementType");

void check_list(const void* values, Size count, const char* name, Size most) {
  if (count < 0) fail(name, " has a negative count, ", count);
  if (count > most) fail(name, " has a count of ", count, ", but may have at most ", most, " values");
  if (count > 0 && values == nullptr)
    fail(name, " has a count of ", count, ", but its values are a null pointer");
}

Device device_of(const bplg_device& device) {
  if (device.kind != BPLG_OPENCL && device.queue != nullptr)
    fail("a device has a queue, but is not BPLG_OPENCL; a CUDA stream belongs in the bplg_run");
  if (device.queue != nullptr) return Device::opencl(static_cast<_cl_command_queue*>(device.queue));
  if (device.index < 0) fail("a device's index is negative: ", device.index);
  if (device.kind == BPLG_CPU && device.index != 0)
    fail("a device has the index ", device.index, ", but no kind; set BPLG_CUDA or BPLG_OPENCL");
  return choice(device.kind, "a device's kind",
                {Device::cpu(), Device::cuda(device.index), Device::opencl(device.index)});
}

ElementType type_of(int type, const char* name) {
  if (type < BPLG_FLOAT16 || type > BPLG_UINT16)
    fail("the type of ", name, " is ", type, "; set it to a constant such as BPLG_FLOAT32");
  return static_cast<ElementType>(type - BPLG_FLOAT16);
}

OutputView view_of(const bplg_array* array, const char* name) {
  const bplg_array& given = required(array, name);
  const ElementType type = type_of(given.type, name);
  if (given.rank < 0 || given.rank > max_rank)
    fail("the rank of ", name, " is ", given.rank, ", but must be from 0 to ", max_rank);
  if (given.rank > 0 && given.shape == nullptr) fail("the shape of ", name, " is a null pointer");
  const auto dims = [&](const std::int64_t* values) {
    Dims result;
    for (int axis = 0; axis < given.rank; ++axis) result.push_back(values[axis]);
    return result;
  };
  void* const data = const_cast<void*>(given.data);
  if (given.strides == nullptr) return {data, type, dims(given.shape), device_of(given.device)};
  return {data, type, dims(given.shape), dims(given.strides), device_of(given.device)};
}

void set_common(Options& options, const bplg_ints& axes, const bplg_device& device) {
  options.axes = list_of(axes, "axes");
  if (const Device named = device_of(device); named != Device::cpu()) options.device = named;
}

}  // namespace bplg::detail::c
