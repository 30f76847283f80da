// CUB's scan and sort of rows of floats, queued in the default stream. Each gives a cudaError_t.
#pragma once

#include <cstddef>

namespace bplg::bench {

// A block a row, of 1024 or 4096 elements: CUB's fastest way with rows of a known length.
int cub_scan_rows(const float* in, float* out, int rows, int length);
int cub_sort_rows(const float* in, float* out, int rows, int length);

// One long line. With no workspace, it only sets the bytes that it needs.
int cub_scan_line(void* workspace, std::size_t& bytes, const unsigned* in, unsigned* out, int length);

}  // namespace bplg::bench
