// The plans that FFTW's entries hand out, for both precisions and both languages.
//
// Those entries have no code to return but a null plan, so a fault is reported on stderr. Nothing here
// throws.
#pragma once

#include <functional>

#include "fftw/problem.hpp"

namespace bplg::fftw {

using Handle = void*;

// Null if `ask` throws, or the problem cannot be planned.
Handle make_plan(const std::function<Problem()>& ask) noexcept;
Handle copy_plan(Handle plan) noexcept;
void destroy_plan(Handle plan) noexcept;

// On the arrays that it was planned with, or on new ones.
void execute(Handle plan) noexcept;
void execute(Handle plan, ElementType real, Family family, const Addresses& arrays) noexcept;

// For later plans of this precision. 0 leaves it to BPLG_THREADS.
void set_threads(ElementType real, int threads) noexcept;
int threads(ElementType real) noexcept;

// The problem, and what `explain` says of it. The text is from malloc, and null for a bad plan.
char* describe(Handle plan) noexcept;

// The customary count, which is that of radix 2: 5 N log2 N operations, or half that for real data.
struct Operations {
  double additions = 0, multiplications = 0;
};
Operations count_operations(Handle plan) noexcept;

}  // namespace bplg::fftw
