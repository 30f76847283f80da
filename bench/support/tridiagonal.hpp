// Tridiagonal and pentadiagonal systems for the benchmarks, and their check.
#pragma once

#include <bplg/algorithms/pentadiagonal.hpp>

#include "bench/support/data.hpp"
#include "bench/support/harness.hpp"

namespace bplg::bench {

struct Systems {
  enum class Kind {
    dominant,     // and contiguous
    interleaved,  // the same, with the systems side by side
    halo,         // interleaved, inside a border of one element
    pivots,       // contiguous, with a diagonal of 1e-8
  };

  Kind kind;
  bool is_double;
  Size batch, rows;
  std::string series = {};  // tells a series apart in the names: "tridiagonal-small"
  bool five = false;        // diagonals
  bool shared = false;      // all have one matrix

  ElementType type() const { return is_double ? ElementType::float64 : ElementType::float32; }
  // Read and written.
  Size bytes() const { return (shared ? 2 : five ? 7 : 5) * batch * rows * size_of(type()); }
  Name name(const std::string& library) const;
};

// The off-diagonals have n entries, with zeros at their unused ends. x starts as a copy of rhs.
struct SystemArrays {
  Data lower, diagonal, upper, rhs, x;
  Data lower2, upper2;  // with three diagonals, the same as `lower` and `upper`
};

// Returns what solves the systems into x.
using Solver = std::function<std::function<void()>(const Systems&, const SystemArrays&)>;

// A solver that works `in_place` may spoil any array. A GPU's are then written anew before each timed run.
void add_solver(const Systems& systems, Device device, const std::string& library, const Solver& solver,
                bool in_place = false);

// "bplg" for auto, and "bplg_qr" and so on for every other method that can solve them.
void add_methods(const Systems& systems, Device device, bool auto_alone = false);

}  // namespace bplg::bench
