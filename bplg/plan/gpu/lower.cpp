#include <bplg/plan/gpu/lower.hpp>

namespace bplg::detail::gpu {

std::vector<std::unique_ptr<const Task>> lower(const std::vector<Sweep>& /*sweeps*/, int /*device*/) {
  fail<DeviceError>("the GPU back end cannot lower sweeps");
}

}  // namespace bplg::detail::gpu
