// FFTW takes doubles at any address, as in a packed COMMON block. The library needs each on a multiple of its
// size.
#pragma once

#include <bplg/plan/program.hpp>

#include "fftw/problem.hpp"

namespace bplg::fftw {

// Runs the program on aligned copies of the arrays, and copies the outputs back.
void run_realigned(const detail::Program& program, const Addresses& arrays, const Run& run);

}  // namespace bplg::fftw
