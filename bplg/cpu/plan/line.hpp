// The task of a sweep whose step is a function of whole lines.
#pragma once

#include <bplg/cpu/simd/isa.hpp>
#include <bplg/ir/sweep.hpp>

namespace bplg::detail::cpu {

Tasks lower_line(const Sweep& sweep, Isa isa);

}  // namespace bplg::detail::cpu
