// The references of <bplg/algorithms/dct.hpp>.
#pragma once

#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/reference/arguments.hpp>

namespace bplg::reference {

/// The cosine and sine transforms.
void dct(const Input& in, const Output& out, const DctOptions& options = {});
void idct(const Input& in, const Output& out, const DctOptions& options = {});
void dst(const Input& in, const Output& out, const DstOptions& options = {});
void idst(const Input& in, const Output& out, const DstOptions& options = {});

}  // namespace bplg::reference
