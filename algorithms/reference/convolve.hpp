// The reference of <bplg/algorithms/convolve.hpp>.
#pragma once

#include <bplg/algorithms/convolve.hpp>
#include <bplg/algorithms/reference/arguments.hpp>

namespace bplg::reference {

/// The sum itself, with a term for each pair of elements. The output may have another precision than the
/// inputs.
void convolve(const Input& a, const Input& b, const Output& out, const ConvolveOptions& options = {});

}  // namespace bplg::reference
