// The library inside a CUDA program: on Thrust's containers, and on the runtime's pointers and streams.
#include <gtest/gtest.h>
#include <thrust/device_vector.h>

#include <bplg/algorithms/reference.hpp>
#include <bplg/interop/thrust.hpp>

namespace {

using bplg::element_type_of;
using bplg::ElementType;
using bplg::view;

static_assert(element_type_of<thrust::complex<float>> == ElementType::complex64);
static_assert(element_type_of<const thrust::complex<double>> == ElementType::complex128);
static_assert(element_type_of<float2> == ElementType::complex64);
static_assert(element_type_of<double2> == ElementType::complex128);

constexpr int rows = 37;
constexpr int n = 16;
constexpr int count = rows * n;

__host__ __device__ float2 sample(int i) {
  return {static_cast<float>(i * 7 % 11), static_cast<float>(i % 5 - 2)};
}

__global__ void fill(float2* x) { x[blockIdx.x * n + threadIdx.x] = sample(blockIdx.x * n + threadIdx.x); }

__global__ void negate(float2* x) {
  float2& value = x[blockIdx.x * n + threadIdx.x];
  value = {-value.x, -value.y};
}

template <class Complex>
std::vector<Complex> samples(float factor) {
  std::vector<Complex> values;
  for (int i = 0; i < count; ++i) values.push_back({factor * sample(i).x, factor * sample(i).y});
  return values;
}

// Of `result` against the FFT of the samples times `factor`.
template <class Complex>
double error_of(const std::vector<Complex>& result, float factor) {
  std::vector<double2> expected = samples<double2>(factor);
  bplg::reference::fft(view(expected, {rows, n}), view(expected, {rows, n}));
  return bplg::compare(view(result), view(expected)).relative_error;
}

TEST(Thrust, AnFftRunsOnTheGpuThatHoldsADeviceVector) {
  std::vector<thrust::complex<float>> host = samples<thrust::complex<float>>(1);
  const thrust::device_vector<thrust::complex<float>> x(host);
  thrust::device_vector<thrust::complex<float>> y(count);
  EXPECT_EQ(bplg::plan_fft(view(x, {rows, n}), view(y, {rows, n})).device().name(), "cuda:0");
  bplg::fft(view(x, {rows, n}), view(y, {rows, n}));
  thrust::copy(y.begin(), y.end(), host.begin());
  EXPECT_LT(error_of(host, 1), 1e-6);

  bplg::ifft(view(y.data(), {rows, n}), view(y.data(), {rows, n}, {n, 1}));
  thrust::copy(y.begin(), y.end(), host.begin());
  const std::vector<float2> original = samples<float2>(1);
  EXPECT_LT(bplg::compare(view(host), view(original)).relative_error, 2e-6);
  EXPECT_THROW(view(y, {rows + 1, n}), bplg::ArgumentError);
}

TEST(CudaRuntime, AnFftTakesItsTurnBetweenAUsersKernelsInAStream) {
  cudaStream_t stream = nullptr;
  float2* data = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&data, count * sizeof(float2)), cudaSuccess);
  const auto x = view(data, {rows, n}, bplg::Device::cuda());
  const bplg::Plan plan = bplg::plan_fft(x, x);

  fill<<<rows, n, 0, stream>>>(data);
  plan(x, x, {stream});
  negate<<<rows, n, 0, stream>>>(data);
  std::vector<float2> host(count);
  ASSERT_EQ(cudaMemcpyAsync(host.data(), data, count * sizeof(float2), cudaMemcpyDeviceToHost, stream),
            cudaSuccess);
  ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_LT(error_of(host, -1), 1e-6);
  EXPECT_EQ(cudaFree(data), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST(CudaRuntime, SixteenBitTypesAreReadAsTheirValues) {
  const std::vector<float> values = {1.5F, -0.375F};
  const std::vector<__half> halves(values.begin(), values.end());
  const std::vector<__nv_bfloat16> brains(values.begin(), values.end());
  EXPECT_EQ(bplg::compare(view(halves), view(values)).largest_error, 0);
  EXPECT_EQ(bplg::compare(view(brains), view(values)).largest_error, 0);

  const std::vector<float2> number = {{1.5F, -0.375F}};
  const std::vector<__half2> half_pair = {__half2(halves[0], halves[1])};
  const std::vector<__nv_bfloat162> brain_pair = {__nv_bfloat162(brains[0], brains[1])};
  EXPECT_EQ(bplg::compare(view(half_pair), view(number)).largest_error, 0);
  EXPECT_EQ(bplg::compare(view(brain_pair), view(number)).largest_error, 0);
}

}  // namespace
