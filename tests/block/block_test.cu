// Networks and transforms inside a user's kernel, on Thrust's vectors.
#include <bplg/algorithms/block_dct.hpp>
#include <bplg/algorithms/block_fft.hpp>

#include <gtest/gtest.h>
#include <thrust/device_vector.h>

#include <cmath>
#include <complex>
#include <random>
#include <vector>

#include "../engine/functions.hpp"
#include "../engine/operators/classic.hpp"
#include "../engine/operators/probes.hpp"
#include "oracles.hpp"

#define main tutorial_main
#include "../../examples/05_inside_your_kernel.cu"
#undef main

namespace {

constexpr int lines = 4;

template <class T>
thrust::device_vector<char> upload(const T* values, std::size_t count) {
  const auto* bytes = reinterpret_cast<const char*>(values);
  return {bytes, bytes + count * sizeof(T)};
}

// Two lines a block, so that a line's thread numbers are not the block's.
template <class Block, int Threads, class In, class Out, class Call>
__global__ void each_line(const In* in, Out* out, const typename Block::Weights* weights, Call call) {
  __shared__ typename Block::Storage storage[2];
  const unsigned thread = threadIdx.x % Threads;
  const unsigned line = 2 * blockIdx.x + threadIdx.x / Threads;
  const unsigned first = line * Block::items * Threads + thread;
  In x[Block::items];
  Out y[Block::items];
  for (int i = 0; i < Block::items; ++i) x[i] = in[first + i * Threads];
  call(Block(storage[line % 2], *weights, thread), x, y, line);
  for (int i = 0; i < Block::items; ++i) out[first + i * Threads] = y[i];
}

template <class Block, int Threads, class Out, class In, class Call>
std::vector<Out> run(const std::vector<In>& x, const typename Block::Weights& weights, Call call) {
  const thrust::device_vector<char> in = upload(x.data(), x.size());
  const thrust::device_vector<char> table = upload(&weights, 1);
  thrust::device_vector<char> out(x.size() * sizeof(Out));
  each_line<Block, Threads><<<lines / 2, 2 * Threads>>>(
      reinterpret_cast<const In*>(in.data().get()), reinterpret_cast<Out*>(out.data().get()),
      reinterpret_cast<const typename Block::Weights*>(table.data().get()), call);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  std::vector<Out> y(x.size());
  thrust::copy(out.begin(), out.end(), reinterpret_cast<char*>(y.data()));
  return y;
}

template <class Op>
struct RunOperator {
  Op op;

  template <class Block, class X, class Y>
  __device__ void operator()(const Block& block, X& x, Y& y, unsigned line) const {
    block.run(op, x, y, line);
  }
};

struct RunTransform {
  bool inverse;

  template <class Block, class X>
  __device__ void operator()(const Block& block, X& x, X& y, unsigned /*line*/) const {
    inverse ? block.inverse(x) : block.forward(x);
    for (int i = 0; i < Block::items; ++i) y[i] = x[i];
  }
};

template <class T>
std::vector<T> uniform(int count) {
  static std::mt19937 engine;
  std::vector<T> values(count);
  for (T& value : values) value = std::uniform_real_distribution<T>(-1, 1)(engine);
  return values;
}

template <class T>
constexpr double tolerance = sizeof(T) == 4 ? 1e-6 : 2e-15;

template <class T, int Length, int Threads>
void expect_fft() {
  using Block = bplg::BlockFft<T, Length, Threads>;
  const std::vector<T> parts = uniform<T>(2 * lines * Length);
  std::vector<bplg::Complex<T>> x(lines * Length);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = {parts[2 * i], parts[2 * i + 1]};
  for (const bool inverse : {false, true}) {
    const auto y = run<Block, Threads, bplg::Complex<T>>(x, Block::weights(), RunTransform{inverse});
    EXPECT_LT(bplg::test::fft_error(bplg::view(x, {lines, Length}), bplg::view(y, {lines, Length}), inverse),
              tolerance<T>)
        << Length;
  }
}

template <class T, int Length, int Threads>
void expect_dct() {
  using Block = bplg::BlockDct<T, Length, Threads>;
  const std::vector<T> x = uniform<T>(lines * Length);
  for (const bool inverse : {false, true}) {
    const auto y = run<Block, Threads, T>(x, Block::weights(), RunTransform{inverse});
    EXPECT_LT(bplg::test::dct_error(bplg::view(x, {lines, Length}), bplg::view(y, {lines, Length}), inverse),
              tolerance<T>)
        << Length;
  }
}

template <int Length, int Threads, class Op>
void expect_definition(const Op& op) {
  using Block = bplg::BlockButterfly<Op, unsigned, Length, Threads>;
  std::vector<unsigned> x(lines * Length);
  for (unsigned i = 0; i < x.size(); ++i) x[i] = i * i * 2654435761U;
  EXPECT_EQ((run<Block, Threads, unsigned>(x, Block::weights(op), RunOperator<Op>{op})),
            bplg::test::by_definition(op, x, Length));
}

TEST(BlockFft, AgreesWithTheReferenceInBothDirections) {
  expect_fft<float, 2048, 128>();
  expect_fft<float, 1000, 100>();
  expect_fft<double, 48, 8>();
  expect_fft<float, 8, 1>();
  expect_fft<float, 17 * 17, 17>();
  expect_fft<double, 31, 1>();
}

TEST(BlockDct, AgreesWithTheReferenceInBothDirections) {
  expect_dct<float, 1024, 64>();
  expect_dct<double, 36, 3>();
  expect_dct<float, 2, 1>();
}

TEST(BlockButterfly, MergeAndSplitSeeThePositionsOfTheirDefinitions) {
  expect_definition<256, 32>(user::Probe<bplg::Merge<bplg::Halves>>{});
  expect_definition<256, 32>(user::Probe<bplg::Merge<bplg::Interleaved>>{});
  expect_definition<256, 32>(user::Probe<bplg::Split<bplg::Halves>>{});
  expect_definition<256, 32>(user::Probe<bplg::Split<bplg::Interleaved>>{});
}

TEST(BlockButterfly, StencilsAndMirrorsFollowTheirDefinitions) {
  expect_definition<64, 64>(user::StencilProbe<bplg::Everywhere>{{}, 5});
  expect_definition<99, 33>(user::StencilProbe<bplg::Thinning>{{}, 6});
  expect_definition<64, 32>(user::StencilProbe<bplg::Filling>{{}, 7});
  expect_definition<96, 32>(user::MirrorProbe{});
}

TEST(BlockButterfly, AMapReadsATableInDeviceMemory) {
  using Block = bplg::BlockButterfly<user::MapProbe, unsigned, 64, 32>;
  std::vector<unsigned> salt(64);
  for (unsigned i = 0; i < 64; ++i) salt[i] = i * i;
  const thrust::device_vector<char> table = upload(salt.data(), salt.size());
  const user::MapProbe op{{reinterpret_cast<const unsigned*>(table.data().get()), 64}};
  const std::vector<unsigned> x(lines * 64, 9);
  EXPECT_EQ((run<Block, 32, unsigned>(x, {}, RunOperator<user::MapProbe>{op})),
            bplg::test::by_definition(user::MapProbe{salt}, x, 64));
}

TEST(BlockButterfly, TakesATupleOfInputsAndAWiderState) {
  using Pair = bplg::Tuple<float, float>;
  using Block = bplg::BlockButterfly<user::Recurrence, Pair, 128, 32>;
  const std::vector<float> values = uniform<float>(2 * lines * 128);
  std::vector<Pair> x;
  for (int i = 0; i < lines * 128; ++i) x.push_back(bplg::tuple(values[2 * i], values[2 * i + 1]));
  const auto y = run<Block, 32, float>(x, {}, RunOperator<user::Recurrence>{{3}});
  double expected = 0;
  for (int i = 0; i < lines * 128; ++i) {
    expected = values[2 * i] * (i % 128 == 0 ? 3 : expected) + values[2 * i + 1];
    ASSERT_NEAR(y[i], expected, 1e-6) << i;
  }
}

template <class T>
void expect_functions() {
  constexpr int length = 1024 / lines;
  using Block = bplg::BlockButterfly<user::Functions, bplg::Tuple<T, T>, length, length>;
  const auto x = bplg::test::hard_arguments<T>();
  const auto y = run<Block, length, bplg::test::FiveResults<T>>(x, {}, RunOperator<user::Functions>{});
  for (std::size_t i = 0; i < x.size(); ++i) bplg::test::expect_cmath(x[i], y[i]);
}

TEST(BlockButterfly, FunctionsAgreeWithCmath) {
  expect_functions<float>();
  expect_functions<double>();
}

TEST(Tutorial, TheKernelOfYourOwnKeepsTheSlowWave) { EXPECT_EQ(tutorial_main(), 0); }

}  // namespace
