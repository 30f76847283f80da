// The reference of <bplg/algorithms/sort.hpp>, by std::stable_sort.
#pragma once

#include <bplg/algorithms/reference/arguments.hpp>
#include <bplg/algorithms/sort.hpp>

namespace bplg::reference {

void sort(const Input& in, const Output& out, const Options& options = {});

}  // namespace bplg::reference
