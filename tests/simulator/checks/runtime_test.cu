// A program that nvcc builds behaves the same on the stand-in runtime as on NVIDIA's.
#include <cuda.h>
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/transform.h>

#include <cstdlib>
#include <numeric>
#include <vector>

namespace {

__constant__ int step;

__global__ void add_steps(int* x) { x[threadIdx.x] += step * static_cast<int>(threadIdx.x); }

struct Product {
  __device__ int operator()(int a, int b) const { return a * b; }
};

std::vector<int> to_host(const thrust::device_vector<int>& x) {
  std::vector<int> copy(x.size());
  thrust::copy(x.begin(), x.end(), copy.begin());
  return copy;
}

TEST(Runtime, ThrustFillsTransformsAndCopies) {
  std::vector<int> expected(5003);
  std::iota(expected.begin(), expected.end(), 0);
  thrust::device_vector<int> x(expected.begin(), expected.end());
  thrust::device_vector<int> y(x.size());
  thrust::fill(y.begin(), y.end(), 3);
  thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), Product{});
  for (int& value : expected) value *= 3;
  EXPECT_EQ(to_host(y), expected);
}

TEST(Runtime, AKernelReadsAConstantThatTheHostSet) {
  const int ten = 10;
  ASSERT_EQ(cudaMemcpyToSymbol(step, &ten, sizeof ten), cudaSuccess);
  thrust::device_vector<int> x(3, 1);
  add_steps<<<1, 3>>>(x.data().get());
  EXPECT_EQ(to_host(x), (std::vector<int>{1, 11, 21}));
}

TEST(Runtime, ARefusedLaunchIsTheLastErrorOnce) {
  add_steps<<<1, 2048>>>(nullptr);
  EXPECT_NE(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST(Runtime, ALibraryThatLoadsTheDriverSeesThrustsMemory) {
  const char* chosen = std::getenv("BPLG_CUDA_DRIVER");
  void* driver = dlopen(chosen != nullptr ? chosen : "libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(driver, nullptr) << dlerror();
  const auto download = reinterpret_cast<decltype(&cuMemcpyDtoH)>(dlsym(driver, "cuMemcpyDtoH_v2"));
  const thrust::device_vector<int> x(1, 42);
  int value = 0;
  EXPECT_EQ(download(&value, reinterpret_cast<CUdeviceptr>(x.data().get()), sizeof value), CUDA_SUCCESS);
  EXPECT_EQ(value, 42);
}

}  // namespace
