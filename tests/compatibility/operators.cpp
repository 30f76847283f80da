// Frozen at release 0.1: operators, pipelines, references and views of Eigen objects. Loops are slow to
// compile, so most operators run on the reference alone, unless ALL_ON_THE_ENGINE is defined.
#include "operators.hpp"

#include <bplg/algorithms/butterfly.hpp>
#include <bplg/algorithms/reference.hpp>
#include <bplg/algorithms/scan.hpp>
#include <bplg/interop/eigen.hpp>
#include <bplg/runtime/headers.hpp>

#include <Eigen/Core>

#include <sstream>

#include "checks.hpp"

namespace frozen {
namespace {

using ::bplg::Norm;
using ::bplg::pipeline;
using ::bplg::view;
namespace reference = bplg::reference;

template <class Out = double, class Op, class In>
bool gives(const Op& op, const std::vector<In>& x, const Zs& expected) {
  std::vector<Out> y(expected.size());
#ifdef ALL_ON_THE_ENGINE
  bplg::butterfly(op, view(x), view(y));
  if (!holds(y, expected)) return false;
#endif
  reference::butterfly(op, view(x), view(y));
  return holds(y, expected);
}

void values() {
  using bplg::Complex;
  static_assert(bplg::is_complex<Complex<float>> && !bplg::is_complex<float> && !bplg::is_pack<float>);
  const Complex<double> a{3, 4}, i{0, 1};
  Complex<double> z = (-a + 1.0) * i - (2.0 * a - i) / i + (1.0 + a) / 2.0 - (1.0 - a) * 2.0 + 1.0 / i - 1.0;
  CHECK(z.re == 2 && z.im == 13);
  z += a, z -= i, z *= i, z /= 2.0;
  CHECK(z.re == -8 && z.im == 2.5);
  CHECK(bplg::mul_high(1U << 31, 6U) == 3 && bplg::convert<int>(2.5) == 2);
  const bplg::Tuple<int, float> pair = bplg::tuple(1, 2.5F);
  CHECK(bplg::element<0>(pair) == 1 && bplg::element<1>(pair) == 2.5F);
  const double entries[] = {1, 2};
  const bplg::Table<double> table(entries, 2);
  CHECK(table.data() == entries && table.size() == 2);
  const bplg::Wiring wiring;
  static_assert(bplg::Wiring::max_ports >= 8);
  CHECK(wiring.length == 0 && wiring.nodes == 0 && wiring.from[0] == 0 && wiring.to[0] == 0 && !wiring.wraps);
}

void on_the_engine() {
  const Reals x = {1, 2, 3}, factors = {3, 2, 1}, gaps = {5, 0, 7};
  Reals y(3), other(3);
  const bplg::Options options;
  const WeightedSum sum{factors};
  CHECK(gives(sum, x, {3, 7, 10}));
  bplg::butterfly(sum, view(x), view(y)), CHECK(holds(y, {3, 7, 10}));
  bplg::butterfly(sum, view(x), view(y), options), CHECK(holds(y, {3, 7, 10}));
  bplg::plan_butterfly(sum, view(x), view(y))(view(x), view(y)), CHECK(holds(y, {3, 7, 10}));
  CHECK(bplg::plan_butterfly(sum, view(x), view(y), options).passes().at(0).steps.find(sum.name) !=
        std::string::npos);

  const bplg::Zip<const double, const double> in = bplg::zip(view(x), view(factors));
  const auto out = bplg::zip(view(y), view(other));
  bplg::butterfly(Order{}, in, out), CHECK(holds(y, {1, 2, 1}) && holds(other, {3, 2, 3}));
  reference::butterfly(pipeline().map(Order{}, view(factors)), view(x), out, options);
  CHECK(holds(y, {1, 2, 1}) && holds(other, {3, 2, 3}));
  reference::scan(Hold{}, view(gaps), view(y)), CHECK(holds(y, {5, 5, 7}));
  reference::scan(Hold{}, view(gaps), view(y), options), CHECK(holds(y, {5, 5, 7}));
#ifdef ALL_ON_THE_ENGINE
  bplg::plan_butterfly(pipeline().map(Order{}, view(gaps)), view(x), out)(in, out, bplg::Run{});
  CHECK(holds(y, {1, 2, 1}) && holds(other, {3, 2, 3}));
  bplg::scan(Hold{}, view(gaps), view(y)), CHECK(holds(y, {5, 5, 7}));
  bplg::scan(Hold{}, view(gaps), view(y), options), CHECK(holds(y, {5, 5, 7}));
  bplg::plan_scan(Hold{}, view(gaps), view(y))(view(gaps), view(y)), CHECK(holds(y, {5, 5, 7}));
  bplg::plan_scan(Hold{}, view(gaps), view(y), options)(view(gaps), view(y)), CHECK(holds(y, {5, 5, 7}));
#endif

  bplg::add_operator_header("frozen_empty.hpp", "struct FrozenEmpty {};");
  CHECK(throws<bplg::ArgumentError>([] { bplg::add_operator_file("absent.hpp"); }));
}

void networks() {
  const Reals x = {1, 2, 3, 4};
  const Zs z = {1, 2, 3, 4}, bins = {10, {-2, 2}, -2, {-2, -2}};
  CHECK(gives<Z>(Quarters<bplg::Merge<bplg::Interleaved>>{}, z, bins));
  CHECK(gives<Z>(Quarters<bplg::Split<bplg::Interleaved>>{false}, z, bins));
  CHECK(gives(Trace{}, Reals{1, 2, 3}, {166, 27, 37}));
  static_assert(std::is_same_v<bplg::Stencil<>, bplg::Stencil<bplg::Everywhere>>);
  CHECK(gives(AddLeft<bplg::Stencil<>>{}, x, {1, 3, 6, 10}));
  CHECK(gives(AddLeft<bplg::Stencil<bplg::Thinning>>{}, x, {1, 3, 3, 10}));
  CHECK(gives(AddLeft<bplg::Stencil<bplg::Filling>>{}, x, {1, 2, 5, 4}));
  CHECK(gives(Reflect{}, x, {1, 6, 9, 4}));
  CHECK(gives<Z>(Pairs{}, x, {{4, 1}, {2, 3}}));
  CHECK(gives<float>(pipeline().map(Functions{}), std::vector<float>{-3, 0.5}, {20, 10}));
}

void pipelines() {
  const Reals x = {1, 2, 3, 4}, ones = {1, 1};
  const auto start = pipeline();
  CHECK(gives(start.resize(5).roll(1).reverse().slice(1, 5), x, {3, 2, 1, 0, 0}));
  CHECK(gives(start.then(Reflect{}).wht().wht(0.25).scan().scan(Hold{}), x, {1, 7, 16, 20}));
  CHECK(gives<Z>(start.fft().ifft().fft(Norm::ortho).ifft(Norm::forward), x, {2, 4, 6, 8}));
  CHECK(gives(start.rfft().irfft(4).rfft(Norm::ortho).irfft(4, Norm::forward), x, {2, 4, 6, 8}));
  CHECK(gives(start.dht(Norm::ortho).idht(Norm::forward).idht().dht().dht(), x, {20, -8, -4, 0}));
  CHECK(gives(start.dct(3, Norm::ortho).idct(3, Norm::ortho).idct().dct().dct(), ones, {4, 0}));
  CHECK(gives(start.dst(4, Norm::ortho).idst(4, Norm::ortho).idst().dst().dst(), ones, {std::sqrt(8.0), 0}));
}

// A reference with its default options and then its inverse, which is given some.
#define THERE_AND_BACK(there, back, in, between, expected)   \
  reference::there(view(in), view(between));                 \
  reference::back(view(between), view(in), Norm::backward);  \
  reference::back(view(between), view(in));                  \
  CHECK(holds(between, expected));                           \
  reference::there(view(in), view(between), Norm::backward); \
  CHECK(holds(between, expected))

void references() {
  Reals x = {1, 2, 3, 4}, y(4), ones = {1, 1}, two(2), five(5);
  Zs z = {1, 2, 3, 4}, bins(4), half(3);
  THERE_AND_BACK(fft, ifft, z, bins, (Zs{10, {-2, 2}, -2, {-2, -2}}));
  THERE_AND_BACK(rfft, irfft, x, half, (Zs{10, {-2, 2}, -2}));
  THERE_AND_BACK(dht, idht, x, y, (Zs{10, -4, -2, 0}));
  THERE_AND_BACK(dct, idct, ones, two, (Zs{4, 0}));
  THERE_AND_BACK(dst, idst, ones, two, (Zs{std::sqrt(8.0), 0}));
  const bplg::Options options;
  reference::wht(view(x), view(y)), reference::wht(view(y), view(y), options),
      CHECK(holds(y, {4, 8, 12, 16}));
  reference::scan(view(x), view(y)), reference::scan(view(y), view(y), options),
      CHECK(holds(y, {1, 4, 10, 20}));
  reference::sort(view(x), view(y)), CHECK(holds(y, {1, 2, 3, 4}));
  reference::sort(view(x.data() + 3, {4}, bplg::Dims(-1)), view(y), options), CHECK(holds(y, {1, 2, 3, 4}));
  reference::convolve(view(x), view(ones), view(five)), CHECK(holds(five, {1, 3, 5, 7, 4}));
  reference::convolve(view(x), view(ones), view(y), bplg::ConvolveMode::same), CHECK(holds(y, {1, 3, 5, 7}));
  std::vector<int> unit = {0, 1, 0, 0}, powers(4), status = {9};
  reference::ntt(view(unit), view(powers), 5), reference::intt(view(powers), view(unit), 5);
  CHECK(holds(powers, {1, 2, 4, 3}) && holds(unit, {0, 1, 0, 0}));

  Eigen::Vector3d rhs, solution, expected;
  rhs[0] = 4, rhs[1] = rhs[2] = 8, expected[0] = 1, expected[1] = 2, expected[2] = 3;
  const bplg::View<double> viewed = view(solution);
  CHECK(reference::solve_tridiagonal({1, 2, 1}, rhs, solution) == 0);
  CHECK(bplg::compare(viewed, expected).relative_error < 1e-15);
  CHECK(reference::solve_tridiagonal(bplg::TridiagonalMatrix{0, 4, 0}, rhs, viewed, options) == 0 &&
        solution[2] == 2);
  reference::solve_tridiagonal({0, expected, 0, 1}, rhs, solution, view(status), options);
  CHECK(solution[0] == 2 && holds(status, {0}));
  reference::solve_tridiagonal({0, 4, 0}, rhs, solution, view(status));

  const bplg::Comparison comparison = bplg::compare(solution, expected);
  CHECK(std::abs(comparison.relative_error - 1 / std::sqrt(14.0)) < 1e-9 && comparison.largest_error == 1);
  CHECK(comparison.worst_index == bplg::Dims(2) && comparison.worst_actual == 2.0L &&
        comparison.worst_expected == 3.0L);
  std::ostringstream printed;
  printed << comparison;
  CHECK(!printed.str().empty());
}

}  // namespace

void operators_and_references() {
  for (const auto part : {values, on_the_engine, networks, pipelines, references}) part();
}

}  // namespace frozen
