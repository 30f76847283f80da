// BlockTridiagonal inside a kernel of the user's own, in a program that nvcc builds.
#include <bplg/algorithms/tridiagonal/block.hpp>

#include <gtest/gtest.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <array>
#include <cmath>
#include <limits>

namespace {

// Block b solves (1, diagonals[b], 1) twice over, in place: x ← A⁻² x.
template <class T, int N, int Threads>
__global__ void solve_twice(const T* diagonals, T* x, int* status, bool periodic) {
  using Solver = bplg::BlockTridiagonal<T, N, Threads>;
  __shared__ typename Solver::Storage storage;
  T side[Solver::items];
  T diagonal[Solver::items];
  T values[Solver::items];
  const int first = static_cast<int>(threadIdx.x) * Solver::items;
  T* const line = x + blockIdx.x * N;
  for (int i = 0; i < Solver::items; ++i) {
    side[i] = 1;
    diagonal[i] = diagonals[blockIdx.x];
    values[i] = first + i < N ? line[first + i] : T{0};
  }
  int code = 0;
#pragma unroll 1
  for (int step = 0; step < 2; ++step) {
    code = Solver(storage).solve(side, diagonal, side, values, values, periodic);
    __syncthreads();
  }
  for (int i = 0; i < Solver::items && first + i < N; ++i) line[first + i] = values[i];
  if (threadIdx.x == Threads - 1) status[blockIdx.x] = code;
}

// One system is dominant, one needs pivots, and one is not finite. N is even and no multiple of 4, so that
// (1, 0, 1) is regular with corners or without.
template <class T, int N, int Threads>
void expect_solves(bool periodic) {
  const std::vector<T> diagonals{4, 0, std::numeric_limits<T>::quiet_NaN()};
  const auto times = [&](T diagonal, const std::vector<T>& v) {
    std::vector<T> product(N);
    for (int i = 0; i < N; ++i) {
      product[i] = diagonal * v[i] + (i > 0 || periodic ? v[(i + N - 1) % N] : 0) +
                   (i < N - 1 || periodic ? v[(i + 1) % N] : 0);
    }
    return product;
  };
  std::vector<T> expected(N);
  for (int i = 0; i < N; ++i) expected[i] = static_cast<T>(i * 37 % 11 - 5);
  std::vector<T> rhs;
  for (const T diagonal : {T{4}, T{0}, T{1}}) {
    for (const T value : times(diagonal, times(diagonal, expected))) rhs.push_back(value);
  }

  const thrust::device_vector<T> on_device(diagonals.begin(), diagonals.end());
  thrust::device_vector<T> x(rhs.begin(), rhs.end());
  thrust::device_vector<int> status(3, -1);
  solve_twice<T, N, Threads>
      <<<3, Threads>>>(on_device.data().get(), x.data().get(), status.data().get(), periodic);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);

  const thrust::host_vector<T> result = x;
  EXPECT_EQ(status[0], bplg::TridiagonalStatus::solved);
  EXPECT_EQ(status[1], bplg::TridiagonalStatus::solved);
  EXPECT_EQ(status[2], bplg::TridiagonalStatus::not_finite);
  // Two solves, each with a condition number of 3, or of about N.
  const T eps = std::numeric_limits<T>::epsilon();
  for (int i = 0; i < N; ++i) {
    EXPECT_NEAR(result[i], expected[i], 5 * 9 * eps) << i;
    EXPECT_NEAR(result[N + i], expected[i], 5 * N * N * eps) << i;
    EXPECT_TRUE(std::isnan(result[2 * N + i]));
  }
}

// Solves one system of 64 rows, given as its four arrays end to end, and leaves x in the last.
__global__ void solve_one(float* system, int* status, bool periodic) {
  using Solver = bplg::BlockTridiagonal<float, 64, 16>;
  __shared__ Solver::Storage storage;
  float rows[4][Solver::items];
  float* const own = system + threadIdx.x * Solver::items;
  for (int k = 0; k < 4; ++k) {
    for (int i = 0; i < Solver::items; ++i) rows[k][i] = own[64 * k + i];
  }
  const int code = Solver(storage).solve(rows[0], rows[1], rows[2], rows[3], rows[3], periodic);
  for (int i = 0; i < Solver::items; ++i) own[64 * 3 + i] = rows[3][i];
  if (threadIdx.x == 15) *status = code;
}

// row(i) gives the four numbers of a row.
template <class Row>
std::pair<int, std::vector<float>> solved(bool periodic, const Row& row) {
  std::vector<float> system(4 * 64);
  for (int i = 0; i < 4 * 64; ++i) system[i] = row(i % 64)[i / 64];
  thrust::device_vector<float> on_device(system.begin(), system.end());
  thrust::device_vector<int> status(1, -1);
  solve_one<<<1, 16>>>(on_device.data().get(), status.data().get(), periodic);
  const thrust::host_vector<float> result = on_device;
  return {status[0], {result.begin() + 3 * 64, result.end()}};
}

using Row = std::array<float, 4>;

// The rows (1, 0, 3) and (3, 0, 1) take turns, so the unknowns are 1 in their own units.
TEST(BlockTridiagonal, TakesRowsAndUnknownsInAnyUnits) {
  const auto unit = [](int i) { return std::ldexp(1.0F, (i + 64) % 64 * 29 % 41 - 20); };
  for (const bool periodic : {false, true}) {
    const auto [status, x] = solved(periodic, [&](int i) {
      const float lower = i % 2 == 1 ? 3 : i > 0 || periodic ? 1 : 0;
      const float upper = i % 2 == 0 ? 3 : i < 63 || periodic ? 1 : 0;
      const float by = unit(i + 7);
      return Row{by * lower / unit(i - 1), 0, by * upper / unit(i + 1), by * (lower + upper)};
    });
    EXPECT_EQ(status, bplg::TridiagonalStatus::solved);
    for (int i = 0; i < 64; ++i) EXPECT_NEAR(x[i] / unit(i), 1, 1e-5) << i;
  }
}

TEST(BlockTridiagonal, KeepsAGrowingSolutionAndFlagsASingularMatrix) {
  const auto [status, x] = solved(false, [](int /*i*/) { return Row{-2, 1, 0, 1}; });
  EXPECT_EQ(status, bplg::TridiagonalStatus::ill_conditioned);
  for (int i = 0; i < 64; ++i) EXPECT_NEAR(x[i] / (std::ldexp(2.0, i) - 1), 1, 1e-5) << i;

  // x + y is both 1 and 2, which no rotation settles.
  const auto contradicts = [](int i) {
    return i == 0 ? Row{0, 1, 1, 1} : i == 1 ? Row{1, 1, 0, 2} : Row{0, 1, 0, 1};
  };
  EXPECT_EQ(solved(false, contradicts),
            std::pair(int{bplg::TridiagonalStatus::singular}, std::vector<float>(64)));
  for (const bool periodic : {false, true}) {
    const auto generator = [&](int i) {
      return Row{-2, periodic || i % 63 != 0 ? 5.0F : i == 0 ? 2.0F : 3.0F, -3, i == 63 ? 1.0F : 0.0F};
    };
    EXPECT_NE(solved(periodic, generator).first, bplg::TridiagonalStatus::solved);
  }
}

// (1 + i) times (1, diagonal, 1), with the right-hand side for x = i.
__global__ void solve_complex(float diagonal, float* errors, int* status) {
  using Z = bplg::Complex<float>;
  using Solver = bplg::BlockTridiagonal<Z, 32, 32>;
  __shared__ Solver::Storage storage;
  const float sum = diagonal + (threadIdx.x % 31 == 0 ? 1 : 2);
  const Z side[] = {{1, 1}};
  const Z middle[] = {{diagonal, diagonal}};
  Z x[] = {{-sum, sum}};
  status[threadIdx.x] = Solver(storage).solve(side, middle, side, x, x);
  errors[threadIdx.x] = fabsf(x[0].re) + fabsf(x[0].im - 1);
}

TEST(BlockTridiagonal, SolvesComplexSystemsWithPivotsOrWithout) {
  for (const float diagonal : {4.0F, 0.0F}) {
    thrust::device_vector<float> errors(32, 1);
    thrust::device_vector<int> status(32, -1);
    solve_complex<<<1, 32>>>(diagonal, errors.data().get(), status.data().get());
    for (const float error : thrust::host_vector<float>(errors)) EXPECT_LE(error, 1e-5F) << diagonal;
    for (const int code : thrust::host_vector<int>(status)) EXPECT_EQ(code, bplg::TridiagonalStatus::solved);
  }
}

TEST(BlockTridiagonal, SolvesAcrossSeveralWarps) {
  expect_solves<double, 510, 128>(false);
  expect_solves<double, 510, 128>(true);
}

TEST(BlockTridiagonal, TakesAnyNumberOfThreadsEvenMoreThanRows) {
  expect_solves<float, 38, 45>(false);
  expect_solves<float, 38, 45>(true);
}

}  // namespace
