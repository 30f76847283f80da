// The references of <bplg/algorithms/r2r.hpp>.
#pragma once

#include <bplg/algorithms/r2r.hpp>
#include <bplg/algorithms/reference/arguments.hpp>

namespace bplg::reference {

/// The transforms with a kind for each axis.
void r2r(const Input& in, const Output& out, const R2rOptions& options);
void ir2r(const Input& in, const Output& out, const R2rOptions& options);

}  // namespace bplg::reference
