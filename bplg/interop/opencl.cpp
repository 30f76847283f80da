#include <bplg/interop/opencl.hpp>

#include <bplg/runtime/opencl/addresses.hpp>
#include <bplg/runtime/opencl/api.hpp>

namespace bplg {
namespace detail {
namespace {

using namespace opencl;

// Of byte `offset`, around which the bytes from `lowest` to before `highest` are used.
void* checked_address(cl_mem buffer, std::size_t offset, Reach used, Device device, bool written) {
  if (buffer == nullptr) fail("the OpenCL buffer is null; to plan without one, view a null pointer");
  const Api& cl = api();
  const auto get = cl.clGetMemObjectInfo;
  if (query<cl_mem_object_type>(get, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    fail("the cl_mem is an image, not a buffer; copy it to one");
  if (query<cl_context>(get, buffer, CL_MEM_CONTEXT) !=
      query<cl_context>(cl.clGetCommandQueueInfo, device.queue(), CL_QUEUE_CONTEXT)) {
    fail("the OpenCL buffer and the queue belong to different contexts; use a queue of the buffer's");
  }
  const auto flags = query<cl_mem_flags>(get, buffer, CL_MEM_FLAGS);
  if (written && (flags & CL_MEM_READ_ONLY) != 0)
    fail("the OpenCL buffer is CL_MEM_READ_ONLY, so it can only be an input; view it as const");
  if ((flags & CL_MEM_WRITE_ONLY) != 0)
    fail("the OpenCL buffer is CL_MEM_WRITE_ONLY, but a plan may read its output too; use CL_MEM_READ_WRITE");
  // A driver may use that memory or an aligned copy, and kernels move 16 bytes at once.
  if ((flags & CL_MEM_USE_HOST_PTR) != 0 && query<std::uintptr_t>(get, buffer, CL_MEM_HOST_PTR) % 16 != 0) {
    fail("the OpenCL buffer uses host memory that is not aligned to 16 bytes; ",
         "start it at an address that is, and give the rest as the offset");
  }
  const auto bytes = query<std::size_t>(get, buffer, CL_MEM_SIZE);
  const auto first = static_cast<Size>(offset);
  if (offset > bytes || first + used.lowest < 0 || first + used.highest > static_cast<Size>(bytes)) {
    fail("the view spans bytes ", used.lowest, " to ", used.highest, " from the offset ", offset,
         ", but the OpenCL buffer has ", bytes, "; the offset counts bytes, and strides elements");
  }
  // Sub-buffers may overlap, which shows only in their parent.
  if (auto* const parent = query<cl_mem>(get, buffer, CL_MEM_ASSOCIATED_MEMOBJECT))
    return address_of(parent, device) + query<std::size_t>(get, buffer, CL_MEM_OFFSET) + offset;
  return address_of(buffer, device) + offset;
}

}  // namespace

void* opencl_address(cl_mem buffer, std::size_t offset, const InputView& layout, bool written) {
  const Reach reach = reach_of(layout.shape(), layout.strides());
  const Size bytes = layout.size() == 0 ? 0 : size_of(layout.type());
  return checked_address(buffer, offset, {reach.lowest * bytes, (reach.highest + 1) * bytes}, layout.device(),
                         written);
}

}  // namespace detail

Workspace opencl_workspace(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes) {
  const auto used = static_cast<Size>(std::min<std::size_t>(bytes, std::size_t{1} << 62));
  return {detail::checked_address(buffer, offset, {0, used}, Device::opencl(queue), true), bytes};
}

}  // namespace bplg
