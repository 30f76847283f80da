// The references of <bplg/algorithms/ntt.hpp>.
#pragma once

#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/reference/arguments.hpp>

namespace bplg::reference {

/// In 128-bit integers, at any N that divides p − 1.
void ntt(const Input& in, const Output& out, const NttOptions& options);
void intt(const Input& in, const Output& out, const NttOptions& options);

}  // namespace bplg::reference
