// Each planner and each of its options reaches the one of C++.
#include <bplg/algorithms/convolve.hpp>
#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/dht.hpp>
#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/pentadiagonal.hpp>
#include <bplg/algorithms/poisson.hpp>
#include <bplg/algorithms/r2r.hpp>
#include <bplg/algorithms/recurrence.hpp>
#include <bplg/algorithms/reduce.hpp>
#include <bplg/algorithms/sort.hpp>
#include <bplg/algorithms/split.hpp>
#include <bplg/algorithms/wht.hpp>

#include "tests/c/twins.hpp"

namespace bplg::test {
namespace {

template <class AnyTwins>
AnyTwins& with_each_norm(AnyTwins& twins) {
  return twins.with(BPLG_SET(norm, BPLG_ORTHO, Norm::ortho))
      .with(BPLG_SET(norm, BPLG_FORWARD, Norm::forward))
      .with(BPLG_SET(norm, BPLG_BACKWARD, Norm::backward));
}

TEST(CPlanners, Fourier) {
  const Dims bins{6, 5};
  with_each_norm(Twins(bplg_plan_fft, plan_fft, noise(c128), room(c128)).by_default())
      .along<0>()
      .along<-1, 0>();
  with_each_norm(Twins(bplg_plan_ifft, plan_ifft, noise(c128), room(c128)).by_default());
  with_each_norm(Twins(bplg_plan_rfft, plan_rfft, noise(), room(c128, bins)).by_default())
      .along<0, 1>()
      .with(BPLG_SET(lengths, (c_sizes<6, 9>), {6, 9}));
  with_each_norm(Twins(bplg_plan_irfft, plan_irfft, noise(c128, bins), room()).by_default());

  const Array re = noise(), im = noise(), out_re = room(), out_im = room();
  using Split = Twins<bplg_fft_options, FftOptions>;
  for (const auto& [c, cpp] :
       {std::make_pair(bplg_plan_fft_split, plan_fft_split), {bplg_plan_ifft_split, plan_ifft_split}}) {
    Split(
        {re, im}, {out_re, out_im},
        [&, c = c](bplg_plan* plan, auto* o) {
          return c(plan, Described(re), Described(im), Described(out_re), Described(out_im), o);
        },
        [&, cpp = cpp](auto& o) { return cpp(re, im, out_re, out_im, o); })
        .by_default()
        .along<0>();
  }
  // Other strides tell the two parts apart.
  const Array half_re = noise(f64, bins), half_im = random_array(f64, bins, 1, {}, column_major(bins));
  Split(
      {half_re, half_im}, {out_re},
      [&](bplg_plan* plan, auto* o) {
        return bplg_plan_irfft_split(plan, Described(half_re), Described(half_im), Described(out_re), o);
      },
      [&](auto& o) { return plan_irfft_split(half_re, half_im, out_re, o); })
      .by_default()
      .along<0, 1>();
  Twins<bplg_rfft_options, RfftOptions>(
      {re}, {half_re, half_im},
      [&](bplg_plan* plan, auto* o) {
        return bplg_plan_rfft_split(plan, Described(re), Described(half_re), Described(half_im), o);
      },
      [&](auto& o) { return plan_rfft_split(re, half_re, half_im, o); })
      .by_default()
      .with(BPLG_SET(lengths, c_sizes<9>, {9}));
}

TEST(CPlanners, RealToReal) {
  for (const auto& [in_c, cpp] : {std::make_pair(bplg_plan_dct, plan_dct),
                                  {bplg_plan_idct, plan_idct},
                                  {bplg_plan_dst, plan_dst},
                                  {bplg_plan_idst, plan_idst}}) {
    with_each_norm(Twins(in_c, cpp, noise(), room()).by_default())
        .along<0>()
        .with(BPLG_SET(type, 3, 3))
        .with(BPLG_SET(orthogonalize, BPLG_YES, true))
        .with(BPLG_SET(norm, BPLG_ORTHO, Norm::ortho))
        .with(BPLG_SET(orthogonalize, BPLG_NO, false));
  }
  for (const auto& [in_c, cpp] : {std::make_pair(bplg_plan_dht, plan_dht), {bplg_plan_idht, plan_idht}})
    with_each_norm(Twins(in_c, cpp, noise(), room()).by_default())
        .along<0, 1>()
        .with(BPLG_SET(separable, 1, true));

  using K = R2rKind;
  const std::pair<int, K> kinds[] = {{BPLG_R2HC, K::r2hc}, {BPLG_HC2R, K::hc2r}, {BPLG_DHT, K::dht},
                                     {BPLG_DCT1, K::dct1}, {BPLG_DCT2, K::dct2}, {BPLG_DCT3, K::dct3},
                                     {BPLG_DCT4, K::dct4}, {BPLG_DST1, K::dst1}, {BPLG_DST2, K::dst2},
                                     {BPLG_DST3, K::dst3}, {BPLG_DST4, K::dst4}};
  for (const auto& [in_c, cpp] : {std::make_pair(bplg_plan_r2r, plan_r2r), {bplg_plan_ir2r, plan_ir2r}}) {
    Twins twins(in_c, cpp, noise(), room());
    for (const auto& kind : kinds) twins.with(BPLG_SET(kinds, (bplg_ints{&kind.first, 1}), {kind.second}));
    with_each_norm(twins.with(BPLG_SET(kinds, (c_ints<BPLG_DCT2, BPLG_R2HC>), {K::dct2, K::r2hc})))
        .along<1, 0>();
  }
}

TEST(CPlanners, WalshAndNumberTheoretic) {
  Twins(bplg_plan_wht, plan_wht, noise(f32, {4, 8}), room(f32, {4, 8}))
      .by_default()
      .along<0>()
      .with(BPLG_SET(scale, 0.5, 0.5));
  for (const auto& [in_c, cpp] : {std::make_pair(bplg_plan_ntt, plan_ntt), {bplg_plan_intt, plan_intt}}) {
    Twins(in_c, cpp, noise(ElementType::int64), room(ElementType::int64))
        .with(BPLG_SET(modulus, 97, 97))
        .with(BPLG_SET(generator, 7, 7))
        .along<0>();
  }
}

TEST(CPlanners, EveryElementTypeKeepsItsName) {
  for (int i = 0; i <= static_cast<int>(ElementType::uint16); ++i) {
    const auto type = static_cast<ElementType>(i);
    const InputView rhs(nullptr, type, {4});
    bplg_plan plan = nullptr;
    const bplg_matrix zero{};
    EXPECT_EQ(bplg_plan_solve_tridiagonal(&plan, &zero, Described(rhs),
                                          Described(InputView(nullptr, type == f32 ? f64 : f32, {4})),
                                          nullptr, nullptr),
              BPLG_ERROR_ARGUMENT);
    const std::string message = bplg_last_error();
    EXPECT_EQ(message.substr(message.rfind(' ') + 1), name_of(type));
  }
}

TEST(CPlanners, SortAndScans) {
  Twins(bplg_plan_sort, plan_sort, noise(), room()).by_default().along<0>();
  const auto with_each_operation = [](auto& twins) -> auto& {
    return twins.with(BPLG_SET(op, BPLG_PROD, Operation::prod))
        .with(BPLG_SET(op, BPLG_MIN, Operation::min))
        .with(BPLG_SET(op, BPLG_MAX, Operation::max))
        .with(BPLG_SET(op, BPLG_SUM, Operation::sum));
  };
  with_each_operation(
      Twins<bplg_scan_options, ScanOptions>(bplg_plan_scan, plan_scan, noise(), room()).by_default())
      .along<0>()
      .with(BPLG_SET(reverse, 1, true))
      .with(BPLG_SET(exclusive, 1, true));
  with_each_operation(Twins<bplg_reduce_options, ReduceOptions>(bplg_plan_reduce, plan_reduce,
                                                                noise(f64, {6, 6}), room(f64, {6}))
                          .by_default())
      .along<0>();

  const Array a = noise(f64, {8}), b = noise(), initial = noise(f64, {}), h = room();
  using Recurrences = Twins<bplg_recurrence_options, RecurrenceOptions>;
  Recurrences(
      {a, b}, {h},
      [&](bplg_plan* plan, auto* o) {
        return bplg_plan_recurrence(plan, Described(a), Described(b), nullptr, Described(h), o);
      },
      [&](auto& o) { return plan_recurrence(a, b, h, o); })
      .by_default()
      .along<0>();
  Recurrences(
      {a, b, initial}, {h},
      [&](bplg_plan* plan, auto* o) {
        return bplg_plan_recurrence(plan, Described(a), Described(b), Described(initial), Described(h), o);
      },
      [&](auto& o) { return plan_recurrence(a, b, initial, h, o); })
      .by_default()
      .with(BPLG_SET(reverse, 1, true));
}

TEST(CPlanners, Convolution) {
  using M = ConvolveMode;
  const Array a = noise(), b = noise(f64, {3});
  for (const auto& [constant, mode, rows] : {std::tuple(+BPLG_FULL, M::full, 8),
                                             {BPLG_SAME, M::same, 6},
                                             {BPLG_VALID, M::valid, 4},
                                             {BPLG_CIRCULAR, M::circular, 6},
                                             {BPLG_CAUSAL, M::causal, 6}}) {
    const bplg_convolve_options given{c_ints<0>, {}, static_cast<int>(constant)};
    std::int64_t shape[] = {0, 0, -1};
    EXPECT_EQ(bplg_convolved_shape(Described(a), Described(b), &given, shape), BPLG_OK);
    EXPECT_EQ(Dims(shape[0], shape[1], shape[2]), Dims(rows, 8, -1));
    const Array out = room(f64, {rows, 8});
    const auto set = [&, mode = mode](auto& c, auto& own) { c = given, own.mode = mode, own.axes = {0}; };
    using Convolutions = Twins<bplg_convolve_options, ConvolveOptions>;
    Convolutions(
        {a, b}, {out},
        [&](bplg_plan* plan, auto* o) {
          return bplg_plan_convolve(plan, Described(a), Described(b), Described(out), o);
        },
        [&](auto& o) { return plan_convolve(a, b, out, o); })
        .with(set);
    Convolutions(
        {a}, {out},
        [&](bplg_plan* plan, auto* o) {
          return bplg_plan_convolve_with(plan, Described(a), Described(b), Described(out), o);
        },
        [&](auto& o) { return plan_convolve_with(a, b, out, o); })
        .with(set);
  }
}

using Solves = Twins<bplg_solve_options, TridiagonalOptions>;

template <class AnyPlan, class... Arrays>
std::string run_and_explain(const AnyPlan& plan, const Arrays&... arrays) {
  plan(arrays...);
  return plan.explain();
}

TEST(CPlanners, BandedSolvers) {
  using M = TridiagonalMethod;
  const Dims square{8, 8};
  const Array lower2 = noise(f64, square), lower = noise(f64, {8}), upper = noise(f64, square),
              shift = noise(f64, {8});
  const Array diagonal = array_of(ElementType::int32, {7}).alias(ElementType::int32, {}, {}),
              upper2 = noise(f32, {});
  const Array rhs = noise(c128, square), x = room(c128, square), status = room(ElementType::int32, {8});
  const Described l2(lower2), l(lower), d(diagonal), u(upper), u2(upper2), s(shift), in(rhs), out(x),
      codes(status);
  const bplg_matrix three{{}, *l, *d, *u, {}, *s}, five{*l2, *l, *d, *u, *u2, *s};
  const TridiagonalMatrix own_three{lower, 7, upper, shift};
  const PentadiagonalMatrix own_five{lower2, lower, 7, upper, upper2.values()[0].real(), shift};

  Solves plain(
      {lower, diagonal, upper, shift, rhs}, {x},
      [&](bplg_plan* plan, auto* o) {
        return bplg_plan_solve_tridiagonal(plan, &three, in, out, nullptr, o);
      },
      [&](auto& o) {
        return run_and_explain(plan_solve_tridiagonal(own_three, rhs, x, o), own_three, rhs, x);
      });
  plain.by_default().along<0>();
  for (const auto& method : {std::pair(BPLG_QR, M::qr),
                             {BPLG_THOMAS, M::thomas},
                             {BPLG_CR, M::cr},
                             {BPLG_PCR, M::pcr},
                             {BPLG_WANG_MOU, M::wang_mou},
                             {BPLG_LADNER_FISCHER, M::ladner_fischer},
                             {BPLG_AUTO, M::automatic}})
    plain.with(BPLG_SET(method, method.first, method.second));
  plain.with(BPLG_SET(periodic, 1, true));

  Solves(
      {lower2, lower, diagonal, upper, upper2, shift, rhs}, {x, status},
      [&](bplg_plan* plan, auto* o) { return bplg_plan_solve_pentadiagonal(plan, &five, in, out, codes, o); },
      [&](auto& o) {
        return run_and_explain(plan_solve_pentadiagonal(own_five, rhs, x, status, o), own_five, rhs, x,
                               status);
      })
      .by_default()
      .with(BPLG_SET(periodic, 1, true));
  Solves(
      {rhs}, {x},
      [&](bplg_plan* plan, auto* o) {
        return bplg_plan_solve_tridiagonal_with(plan, &three, in, out, nullptr, o);
      },
      [&](auto& o) { return run_and_explain(plan_solve_tridiagonal_with(own_three, rhs, x, o), rhs, x); })
      .by_default()
      .along<0>();
  Solves(
      {rhs}, {x, status},
      [&](bplg_plan* plan, auto* o) {
        return bplg_plan_solve_tridiagonal_with(plan, &three, in, out, codes, o);
      },
      [&](auto& o) {
        return run_and_explain(plan_solve_tridiagonal_with(own_three, rhs, x, status, o), rhs, x, status);
      })
      .by_default();
}

TEST(CPlanners, ACoefficientMayBeANumberOfAnyType) {
  const Array rhs = noise(ElementType::complex64), x = room(ElementType::complex64);
  for (const ElementType type :
       {f32, f64, ElementType::complex64, c128, ElementType::int32, ElementType::int64}) {
    const std::complex<double> value(-3, detail::holds_complex(type) ? 2 : 0);
    const Array number = array_of(type, {value}).alias(type, {}, {});
    const Described diagonal(number);
    const bplg_matrix matrix{{}, {}, *diagonal, {}, {}, {}};
    const TridiagonalMatrix own{0, value.imag() != 0 ? ArrayOrScalar(value) : ArrayOrScalar(value.real()), 0};
    Solves(
        {number, rhs}, {x},
        [&](bplg_plan* plan, auto* o) {
          return bplg_plan_solve_tridiagonal(plan, &matrix, Described(rhs), Described(x), nullptr, o);
        },
        [&](auto& o) { return run_and_explain(plan_solve_tridiagonal(own, rhs, x, o), own, rhs, x); })
        .by_default();
  }
}

TEST(CPlanners, Poisson) {
  const Array f = noise(), u = room();
  const std::vector<double> widths{1, 2, 3, 1, 2, 3, 1, 2};
  bplg_poisson_axis given[2] = {};
  std::vector<PoissonAxis> axes(2);
  Twins<bplg_poisson_options, PoissonOptions>(
      {f}, {u},
      [&](bplg_plan* plan, auto* o) {
        return bplg_plan_solve_poisson(plan, Described(f), Described(u), given, 2, o);
      },
      [&](PoissonOptions o) { return o.box = axes, plan_solve_poisson(f, u, o); })
      .by_default()
      .with([&](auto&, auto&) { given[0].spacing = axes[0].spacing = 0.5; })
      .along<1, 0>()
      .along<0, 1>()
      .with(BPLG_SET(shift, -2, -2))
      .with([&](auto&, auto&) { given[0].low = BPLG_NEUMANN, axes[0].low = Boundary::neumann; })
      .with([&](auto&, auto&) { given[0].grid = BPLG_VERTEX, axes[0].grid = Grid::vertex; })
      .with([&](auto&, auto&) {
        given[1].low = given[1].high = BPLG_PERIODIC, axes[1].low = axes[1].high = Boundary::periodic;
      })
      .with([&](auto&, auto&) { given[1].widths = c_doubles(widths), axes[1].widths = widths; });
}

TEST(CPlanners, NumbersThatNeedNoPlan) {
  std::int64_t number = 0;
  std::uint64_t root = 0;
  EXPECT_TRUE(bplg_next_fast_len(101, 0, &number) == BPLG_OK && number == 105);
  EXPECT_TRUE(bplg_next_fast_len(101, 1, &number) == BPLG_OK && number == 108);
  EXPECT_TRUE(bplg_primitive_root(41, &root) == BPLG_OK && root == 6);
}

}  // namespace
}  // namespace bplg::test
