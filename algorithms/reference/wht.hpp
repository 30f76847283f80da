// The reference of <bplg/algorithms/wht.hpp>. The output may have any floating-point type.
#pragma once

#include <bplg/algorithms/reference/arguments.hpp>
#include <bplg/algorithms/wht.hpp>

namespace bplg::reference {

void wht(const Input& in, const Output& out, const WhtOptions& options = {});

}  // namespace bplg::reference
