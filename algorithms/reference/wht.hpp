// The reference of <bplg/algorithms/wht.hpp>.
#pragma once

#include <bplg/algorithms/reference/arguments.hpp>
#include <bplg/algorithms/wht.hpp>

namespace bplg::reference {

/// The output may have any floating-point type.
void wht(const Input& in, const Output& out, const WhtOptions& options = {});

}  // namespace bplg::reference
