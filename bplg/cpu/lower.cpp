#include <bplg/cpu/lower.hpp>

namespace bplg::detail::cpu {

std::vector<std::unique_ptr<const Task>> lower(const std::vector<Sweep>& /*sweeps*/) {
  fail<DeviceError>("the CPU back end cannot lower sweeps");
}

}  // namespace bplg::detail::cpu
