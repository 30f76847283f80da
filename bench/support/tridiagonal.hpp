// Tridiagonal systems for the benchmarks, and their check.
#pragma once

#include <bplg/algorithms/tridiagonal.hpp>

#include "bench/support/data.hpp"
#include "bench/support/harness.hpp"

namespace bplg::bench {

struct Systems {
  // Dominant and contiguous; the same interleaved; or contiguous, with a diagonal of 1e-8 that needs pivots.
  enum class Kind { dominant, interleaved, pivots };

  Kind kind;
  bool is_double;
  Size batch, rows;

  ElementType type() const { return is_double ? ElementType::float64 : ElementType::float32; }
  Name name(const std::string& library) const;
};

// The off-diagonals have n entries, with zeros at their unused ends. x starts as a copy of rhs.
struct SystemArrays {
  Data lower, diagonal, upper, rhs, x;
};

// Returns what solves the systems into x. It may spoil the other arrays.
using Solver = std::function<std::function<void()>(const Systems&, const SystemArrays&)>;

void add_solver(const Systems& systems, Device device, const std::string& library, const Solver& solver);

// "bplg" for auto, and "bplg_qr" and so on for every other method that can solve them.
void add_methods(const Systems& systems, Device device, bool auto_alone = false);

}  // namespace bplg::bench
