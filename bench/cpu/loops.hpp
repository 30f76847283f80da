// The loops that a CFD code would have. They are compiled at -O3, for the instruction set that bplg uses.
#pragma once

#include <bplg/core/macros.hpp>

#include <vector>

namespace bplg::bench {

// The matrix (side, diagonal, side), factored beforehand. Corners go by Sherman and Morrison's formula.
class PrefactoredLoop {
 public:
  PrefactoredLoop(double side, double diagonal, Size rows, bool periodic);

  // Along the middle axis of arrays of shape (outer, rows, inner), which may be the same.
  void operator()(const double* rhs, double* x, Size outer, Size inner) const;

 private:
  struct Kernel;

  std::vector<double> inverse_, ratio_;  // 1 / pivot, and side / pivot
  std::vector<double> spike_;            // empty unless it is periodic
  double first_weight_ = 0, last_weight_ = 0;
};

// Solves (1, shifts[j] − 2, 1) x = scale · x along the first axis of an array of shape (rows, modes), with −3
// for the −2 at either end. It is the Thomas algorithm, on as many modes at a time as keep its factors in the
// cache.
void solve_modes(double* x, Size rows, Size modes, const double* shifts, double scale);

}  // namespace bplg::bench
