// Whether there is a GPU to run on. Device::cuda(i) is usable for each i under gpu_count().
#pragma once

#include <bplg/runtime/gpu_info.hpp>

namespace bplg {

using detail::gpu_count;   // 0 without a driver or without the GPU back end
using detail::why_no_gpu;  // the cause and the mend if it is 0, else empty

// Throws DeviceError if there is no such GPU.
inline std::string gpu_name(int index = 0) { return detail::gpu_info(index).name; }

}  // namespace bplg
