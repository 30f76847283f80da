// The CPU as a Backend.
#pragma once

#include <bplg/ir/backend.hpp>

namespace bplg::detail::cpu {

// For the named instruction set, or for the processor's own if `target` is empty. The processor may lack a
// named set. Its plans can then be examined but not run, so planning must run none of the set's loops.
std::shared_ptr<const Backend> make_backend(const std::string& target);

}  // namespace bplg::detail::cpu
