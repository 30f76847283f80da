// A sweep of short contiguous lines as one straight-line kernel, with no buffers and no command list.
#pragma once

#include <bplg/cpu/simd/isa.hpp>
#include <bplg/ir/sweep.hpp>

namespace bplg::detail::cpu {

// Null unless the chain's steps carry a kernel for its length (see plan/fuse.hpp), and have no policy.
std::unique_ptr<const Task> lower_short_lines(const Sweep& sweep, Isa isa);

}  // namespace bplg::detail::cpu
