// The loops of one operator, compiled for each instruction set.
#pragma once

#include <bplg/network/step.hpp>

namespace bplg::detail::cpu {

template <class Op, class In, class... Beside>
const Kernels* kernels_for() {
  return nullptr;
}

}  // namespace bplg::detail::cpu
