#include <bplg/runtime/jit/sketched_kernels.hpp>

#include <utility>

namespace bplg::detail {
namespace {

thread_local std::string* sketched_names = nullptr;

}  // namespace

SketchedKernels::SketchedKernels(std::string& names) : before_(std::exchange(sketched_names, &names)) {}
SketchedKernels::~SketchedKernels() { sketched_names = before_; }

bool SketchedKernels::take(const KernelSource& source) {
  if (sketched_names != nullptr) sketched_names->append(source.instantiation).push_back('\n');
  return sketched_names != nullptr;
}

}  // namespace bplg::detail
