// The references of <bplg/algorithms/ntt.hpp>, in 128-bit integers. They take any N that divides p − 1.
#pragma once

#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/reference/arguments.hpp>

namespace bplg::reference {

void ntt(const Input& in, const Output& out, const NttOptions& options);
void intt(const Input& in, const Output& out, const NttOptions& options);

}  // namespace bplg::reference
