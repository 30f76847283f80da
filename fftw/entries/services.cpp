// The rest of FFTW's interface: memory, threads, and questions about a plan.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fftw/entries/precision.hpp"

using namespace bplg::fftw;

namespace {

// On a cache line, so that no load of a whole register crosses one.
void* allocate(std::size_t count, std::size_t element_bytes) {
  std::size_t bytes = 0;
  void* data = nullptr;
  if (__builtin_mul_overflow(count, element_bytes, &bytes)) return nullptr;
  return posix_memalign(&data, 64, std::max<std::size_t>(bytes, 1)) == 0 ? data : nullptr;
}

void print(Handle plan, std::FILE* file) {
  char* const text = describe(plan);
  if (text != nullptr && file != nullptr) std::fputs(text, file);
  std::free(text);
}

void count(Handle plan, double* additions, double* multiplications, double* fused) {
  const Operations operations = count_operations(plan);
  if (additions != nullptr) *additions = operations.additions;
  if (multiplications != nullptr) *multiplications = operations.multiplications;
  if (fused != nullptr) *fused = 0;
}

double estimate(Handle plan) {
  const Operations operations = count_operations(plan);
  return operations.additions + operations.multiplications;
}

}  // namespace

// A program that was linked with FFTW has room for a copy of FFTW's own strings, so these are no longer.
BPLG_FFTW_EXPORT const char BPLG_FFTW_C(version)[] = "fftw-3.3.10-bplg";
BPLG_FFTW_EXPORT const char BPLG_FFTW_C(cc)[] = "";
BPLG_FFTW_EXPORT const char BPLG_FFTW_C(codelet_optim)[] = "";

// Memory.

C_ENTRY(void*, malloc, std::size_t bytes) { return allocate(bytes, 1); }
C_ENTRY(void*, alloc_real, std::size_t n) { return allocate(n, sizeof(BPLG_FFTW_REAL)); }
C_ENTRY(void*, alloc_complex, std::size_t n) { return allocate(n, 2 * sizeof(BPLG_FFTW_REAL)); }
C_ENTRY(void, free, void* data) { std::free(data); }
C_ENTRY(int, alignment_of, void* data) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(data) % 16);
}

// Plans. None has been measured, so none has a cost.

C_ENTRY(Handle, copy_plan, Handle plan) { return copy_plan(plan); }
C_ENTRY(void, destroy_plan, Handle plan) { destroy_plan(plan); }
C_ENTRY(char*, sprint_plan, Handle plan) { return describe(plan); }
C_ENTRY(void, fprint_plan, Handle plan, std::FILE* file) { print(plan, file); }
C_ENTRY(void, print_plan, Handle plan) { print(plan, stdout); }
C_ENTRY(void, flops, Handle plan, double* add, double* mul, double* fma) { count(plan, add, mul, fma); }
C_ENTRY(double, estimate_cost, Handle plan) { return estimate(plan); }
C_ENTRY(double, cost, Handle /*plan*/) { return 0; }
C_ENTRY(void, set_timelimit, double /*seconds*/) {}
C_ENTRY(void, cleanup, void) {}

FORTRAN_ENTRY(destroy_plan, const Handle* plan) { destroy_plan(*plan); }
FORTRAN_ENTRY(print_plan, const Handle* plan) {
  print(*plan, stdout);
  std::fflush(stdout);  // Fortran's own output has another buffer
}
FORTRAN_ENTRY(flops, const Handle* plan, double* add, double* mul, double* fma) {
  count(*plan, add, mul, fma);
}
FORTRAN_ENTRY(estimate_cost, double* cost, const Handle* plan) { *cost = estimate(*plan); }
FORTRAN_ENTRY(cost, double* cost, const Handle* /*plan*/) { *cost = 0; }
FORTRAN_ENTRY(set_timelimit, const double* /*seconds*/) {}
FORTRAN_ENTRY(cleanup, void) {}

// Threads. They are the library's own, and its planner may always be called from many at once.

C_ENTRY(int, init_threads, void) { return 1; }
C_ENTRY(void, plan_with_nthreads, int n) { set_threads(real, std::max(n, 1)); }
C_ENTRY(int, planner_nthreads, void) { return threads(real); }
C_ENTRY(void, cleanup_threads, void) { set_threads(real, 0); }
C_ENTRY(void, make_planner_thread_safe, void) {}
C_ENTRY(void, threads_set_callback, void* /*parallel_loop*/, void* /*data*/) {}

FORTRAN_ENTRY(init_threads, int* succeeded) { *succeeded = 1; }
FORTRAN_ENTRY(plan_with_nthreads, const int* n) { set_threads(real, std::max(*n, 1)); }
FORTRAN_ENTRY(planner_nthreads, int* n) { *n = threads(real); }
FORTRAN_ENTRY(cleanup_threads, void) { set_threads(real, 0); }

// FFTW's library for MPI makes plans that only FFTW can run, and passes them to the executors that this one
// replaces. Such a program would go on with no transform done.
C_ENTRY(void, mpi_init, void) {
  std::fputs("bplg_fftw: FFTW's MPI interface needs FFTW itself; run this program without libbplg_fftw\n",
             stderr);
  std::exit(EXIT_FAILURE);
}
