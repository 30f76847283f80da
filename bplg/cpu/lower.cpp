#include <bplg/cpu/lower.hpp>

namespace bplg::detail::cpu {

std::string isa_name() { return "sse2"; }
std::string processor_name() { return "unknown"; }

std::vector<std::unique_ptr<const Task>> lower(const std::vector<Sweep>& /*sweeps*/) {
  fail<DeviceError>("the CPU back end cannot lower sweeps");
}

}  // namespace bplg::detail::cpu
