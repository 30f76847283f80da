// The entries of the benchmarks' banded systems. Each is a function of its position, so a GPU can make
// its own, and the check needs no copy of them.
#pragma once

#include <bplg/core/macros.hpp>

namespace bplg::bench {

struct SystemEntries {
  long long batch, rows;
  long long first, system_stride, row_stride;  // in elements
  bool needs_pivots, shared;
  int count;        // of the arrays: 5, or 7 with five diagonals
  void* arrays[7];  // lower, diagonal, upper, rhs; x, which starts as a copy of rhs; lower2, upper2

  // From the main diagonal.
  static BPLG_FN int distance(int array) {
    return array < 3 ? array - 1 : array < 5 ? 0 : array == 5 ? -2 : 2;
  }

  BPLG_FN long long offset(long long system, long long row) const {
    return first + system * system_stride + row * row_stride;
  }

  BPLG_FN double entry(int array, long long system, long long row) const {
    if (array >= count || row + distance(array) < 0 || row + distance(array) >= rows) return 0;
    if (shared && array != 3) system = 0;
    auto bits = static_cast<unsigned long long>((system * rows + row) * 8 + array + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93U;
    const double uniform = static_cast<double>(bits >> 11) * 0x1p-52 - 1;
    if (!needs_pivots) return array == 1 ? count - 1 + uniform : uniform;
    // Rows pair up, which keeps the condition number small at any even length.
    const bool pairs = array == (row % 2 == 0 ? 2 : 0);
    return array == 1 ? 1e-8 : pairs ? (uniform < 0 ? -1 : 1) + uniform : uniform;
  }

  // Writes row number `i` of all the batch's, counted in the order of memory.
  template <class T>
  BPLG_FN void write(long long i) const {
    const long long system = row_stride == 1 ? i / rows : i % batch;
    const long long row = row_stride == 1 ? i % rows : i / batch;
    for (int array = 0; array < count; ++array)
      static_cast<T*>(arrays[array])[offset(system, row)] =
          static_cast<T>(entry(array == 4 ? 3 : array, system, row));
  }
};

#ifdef __CUDACC__

template <class T>
__global__ void write_systems(SystemEntries entries) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < entries.batch * entries.rows) entries.write<T>(i);
}

#endif

}  // namespace bplg::bench
