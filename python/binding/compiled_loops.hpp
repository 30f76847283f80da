// What a library that is compiled at run time gives: the CPU's loops for one operator, which make_step would
// have put in its step.
#pragma once

#include <bplg/ir/step.hpp>

namespace bplg::detail::cpu {
struct VolumeKernels;
}

namespace bplg::python {

struct CompiledLoops {
  const std::type_info* type = nullptr;
  const detail::cpu::Kernels* lines = nullptr;
  const detail::cpu::TreeKernels* tree = nullptr;
  const detail::cpu::VolumeKernels* volume = nullptr;
  const detail::cpu::Fusion* fusion = nullptr;
};

}  // namespace bplg::python
