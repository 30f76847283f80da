// The library's plans for a problem of FFTW's.
#pragma once

#include "fftw/problem.hpp"

namespace bplg::fftw {

// It takes the problem's arrays, in their order.
Plan library_plan(const Problem& problem);

// FFTW lets an output overlap an input in ways that the library refuses, as in a transposition in place. This
// copies the inputs aside first.
class StagedPlan {
 public:
  explicit StagedPlan(const Problem& problem);

  void run(Addresses arrays, const Run& run) const;

 private:
  int inputs_, arrays_;
  std::size_t input_bytes_;
  Plan copy_, transform_;
};

}  // namespace bplg::fftw
