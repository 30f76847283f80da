#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_scan.cuh>

#include "rows.hpp"

namespace bplg::bench {
namespace {

constexpr int items = 16;

template <int Threads>
__global__ __launch_bounds__(Threads) void scan_rows(const float* in, float* out) {
  using Load = cub::BlockLoad<float, Threads, items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<float, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using Store = cub::BlockStore<float, Threads, items, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Scan::TempStorage scan;
    typename Store::TempStorage store;
  } storage;
  const std::size_t first = std::size_t{blockIdx.x} * Threads * items;
  float x[items];
  Load(storage.load).Load(in + first, x);
  __syncthreads();
  Scan(storage.scan).InclusiveSum(x, x);
  __syncthreads();
  Store(storage.store).Store(out + first, x);
}

template <int Threads>
__global__ __launch_bounds__(Threads) void sort_rows(const float* in, float* out) {
  using Sort = cub::BlockRadixSort<float, Threads, items>;
  __shared__ typename Sort::TempStorage storage;
  const std::size_t first = std::size_t{blockIdx.x} * Threads * items;
  float x[items];
  cub::LoadDirectStriped<Threads>(threadIdx.x, in + first, x);
  Sort(storage).SortBlockedToStriped(x);
  cub::StoreDirectStriped<Threads>(threadIdx.x, out + first, x);
}

using Kernel = void (*)(const float*, float*);

int launch(Kernel short_rows, Kernel long_rows, const float* in, float* out, int rows, int length) {
  if (length != 1024 && length != 4096) return cudaErrorInvalidValue;
  const Kernel kernel = length == 1024 ? short_rows : long_rows;
  kernel<<<rows, length / items>>>(in, out);
  return cudaGetLastError();
}

}  // namespace

int cub_scan_rows(const float* in, float* out, int rows, int length) {
  return launch(scan_rows<1024 / items>, scan_rows<4096 / items>, in, out, rows, length);
}

int cub_sort_rows(const float* in, float* out, int rows, int length) {
  return launch(sort_rows<1024 / items>, sort_rows<4096 / items>, in, out, rows, length);
}

int cub_scan_line(void* workspace, std::size_t& bytes, const unsigned* in, unsigned* out, int length) {
  return cub::DeviceScan::InclusiveSum(workspace, bytes, in, out, length);
}

}  // namespace bplg::bench
