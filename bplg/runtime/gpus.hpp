// Which devices there are. Device::cuda(i) is usable for each i under gpu_count(), and Device::opencl(i) for
// each under opencl_count().
#pragma once

#include <string>

namespace bplg {

/// How many GPUs can be used, as `Device::cuda(i)`. It is 0 without a driver, or in a build without the GPU
/// back end.
int gpu_count();

/// The cause and the fix if `gpu_count()` is 0, and otherwise empty.
std::string why_no_gpu();

/// A GPU's name. Throws `DeviceError` if there is no such GPU.
std::string gpu_name(int index = 0);

/// How many OpenCL devices can be used, as `Device::opencl(i)`. GPUs come first. It is 0 without a platform.
int opencl_count();

/// The cause and the fix if `opencl_count()` is 0, and otherwise empty.
std::string why_no_opencl();

/// An OpenCL device's name. Throws `DeviceError` if there is no such device.
std::string opencl_name(int index = 0);

}  // namespace bplg
