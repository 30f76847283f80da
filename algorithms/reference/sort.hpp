// The reference of <bplg/algorithms/sort.hpp>.
#pragma once

#include <bplg/algorithms/reference/arguments.hpp>
#include <bplg/algorithms/sort.hpp>

namespace bplg::reference {

/// By `std::stable_sort`.
void sort(const Input& in, const Output& out, const Options& options = {});

}  // namespace bplg::reference
