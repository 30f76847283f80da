#include <bplg/core/device.hpp>
#include <bplg/core/error.hpp>

std::string bplg::Device::name() const {
  if (is_cpu()) return "cpu";
  const std::string numbered = (is_cuda() ? "cuda:" : "opencl:") + std::to_string(index_);
  return queue_ == nullptr ? numbered : detail::text(numbered, " (queue ", queue_, ')');
}
