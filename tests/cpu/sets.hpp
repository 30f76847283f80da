// Runs a test once for each instruction set that this processor has.
#pragma once

#include <bplg/cpu/simd/isa.hpp>
#include "tests/support/environment.hpp"

#include <gtest/gtest.h>

namespace bplg::test {

// Plans made in the body use that set. The emulated one exists only for operators that ask for it.
template <class Body>
void for_each_set(bool emulated, const Body& body) {
  using detail::cpu::Isa;
  for (const Isa isa : {Isa::baseline, Isa::avx2, Isa::avx512, Isa::avx512_emulated}) {
    if (!is_supported(isa) || (isa == Isa::avx512_emulated && !emulated)) continue;
    SCOPED_TRACE(name_of(isa));
    const ScopedVariable variable("BPLG_ISA", name_of(isa));
    body(isa);
  }
}

}  // namespace bplg::test
