// Frozen at release 0.1: the block-level classes and the views of Thrust. It has only to compile.
#include <thrust/device_vector.h>

#include <bplg/algorithms/block_dct.hpp>
#include <bplg/algorithms/block_fft.hpp>
#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/tridiagonal/block.hpp>
#include <bplg/gpu/block_butterfly.hpp>
#include <bplg/gpu/block_exchange.hpp>
#include <bplg/interop/thrust.hpp>

#include "operators.hpp"

using Z = bplg::Complex<float>;
using Fft = bplg::BlockFft<float, 8, 2>;
using Dct = bplg::BlockDct<float, 8, 2>;
using Sum = bplg::BlockButterfly<frozen::WeightedSum, double, 8, 2>;
using Reflect = bplg::BlockButterfly<frozen::Reflect, double, 8, 2>;
using Exchange = bplg::BlockExchange<float, 8, 2>;
using Solver = bplg::BlockTridiagonal<float, 8, 2>;
using MixedSolver = bplg::BlockTridiagonal<Z, 8, 2, float>;

static_assert(Fft::items == 4 && Dct::items == 4 && Sum::items == 4 && Exchange::items == 4);
static_assert(Solver::items == 4);

struct Line {
  float x[4], lower[4], diagonal[4], upper[4];
  double wide[4];
  Z z[4];
  int status;
};

struct Tables {
  Fft::Weights fft;
  Dct::Weights dct;
  Reflect::Weights reflect;
};

template <class Block, class T>
BPLG_DEVICE void transform(const typename Block::Weights& weights, T (&x)[4]) {
  __shared__ typename Block::Storage storage;
  const Block block(storage, weights), numbered(storage, weights, threadIdx.x);
  block.forward(x), block.inverse(x);
  numbered.forward(x, 0.5F), numbered.inverse(x, 0.5F);
}

__global__ void kernel(Line* lines, const Tables* tables, frozen::WeightedSum sum) {
  Line& line = lines[threadIdx.x];
  transform<Fft>(tables->fft, line.z);
  transform<Dct>(tables->dct, line.x);

  __shared__ Sum::Storage sums;
  __shared__ Reflect::Storage reflections;
  Sum(sums).run(sum, line.wide, line.wide);
  Sum(sums, threadIdx.x).run(sum, line.wide, line.wide, blockIdx.x);
  Reflect(reflections, tables->reflect).run({}, line.wide, line.wide);
  Reflect(reflections, tables->reflect, threadIdx.x).run({}, line.wide, line.wide);

  __shared__ Exchange::Storage exchange;
  const auto reversed = [](unsigned k, const auto& whole) { return whole[7 - k]; };
  Exchange(exchange).gather(line.x, line.x, reversed);
  Exchange(exchange, threadIdx.x).gather(line.x, line.x, reversed);

  __shared__ Solver::Storage reals;
  __shared__ MixedSolver::Storage mixed;
  line.status = Solver(reals).solve(line.lower, line.diagonal, line.upper, line.x, line.x);
  if (line.status == bplg::TridiagonalStatus::solved)
    line.status = MixedSolver(mixed).solve(line.lower, line.diagonal, line.upper, line.z, line.z, true);
}

Tables make_tables() { return {Fft::weights(), Dct::weights(), Reflect::weights({})}; }

void transform_on_the_device(thrust::device_vector<thrust::complex<float>>& x, cudaStream_t stream) {
  using bplg::element_type_of, bplg::ElementType;
  static_assert(element_type_of<float2> == ElementType::complex64);
  static_assert(element_type_of<double2> == ElementType::complex128);
  static_assert(element_type_of<__half> == ElementType::float16);
  static_assert(element_type_of<__nv_bfloat16> == ElementType::bfloat16);
  bplg::plan_fft(bplg::view(x), bplg::view(x))(bplg::view(x.data(), {8}), bplg::view(x.data(), {8}, {1}),
                                               {stream});
}
