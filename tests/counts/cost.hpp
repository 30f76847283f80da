// What a transform costs on the simulator, and the bounds that most cases share.
#pragma once

#include "tests/support/counts.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {

struct Cost : Counts {
  std::string name;
  double instructions_a_point;
  bool in_halves;
};

// Whether `explain` says so of any pass.
bool exchanges_in_halves(const Plan& plan);

// Runs it, checks its result and prints its figures.
Cost cost_of(const Transform& transform, ElementType precision, const Dims& shape);

// Enough rows to fill whole blocks.
inline Dims batch_of(Size length) { return {std::max<Size>(32768 / length, 2), length}; }

// At least 16 warps on a multiprocessor, and no spill to pay for them.
void expect_resident(const Cost& cost);

void expect_one_clean_launch(const Cost& cost, double traffic);

}  // namespace bplg::test
