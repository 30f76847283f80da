// Each of FFTW's planners for C, called through FFTW's own header.
#include <algorithm>
#include <numeric>
#include <random>

#include "tests/fftw/definitions.hpp"

namespace bplg::test {
namespace {

using F = FftwFamily;

// The input starts at 0 and the output at 2000, unless they share their memory.
constexpr long apart = 2000;

template <class T, class Planner>
void expect_plan(const FftwProblem& problem, long out, Planner plan_for) {
  Buffer<T> buffer(2 * apart);
  const auto plan = plan_for(buffer.at(0), buffer.at(out));
  ASSERT_NE(plan, nullptr);
  EXPECT_TRUE(buffer.is_unchanged());
  FFTW(execute)(plan);
  FFTW(destroy_plan)(plan);
  const F family = problem.family;
  EXPECT_TRUE(buffer.holds(problem, family == F::dft || family == F::c2r ? Place::interleaved(0) : Place{0},
                           family == F::dft || family == F::r2c ? Place::interleaved(out) : Place{out}));
}

// `call` makes the plan, for the arrays `in` and `out`. The problem follows.
#define EXPECT_PLAN(out_at, call, ...)                                                    \
  {                                                                                       \
    SCOPED_TRACE(#call);                                                                  \
    expect_plan<T>(__VA_ARGS__, out_at, [&](AnyArray in, AnyArray out) { return call; }); \
  }

TYPED_TEST(Fftw, TheBasicPlannersTakeRowMajorArrays) {
  using T = TypeParam;
  const int n[] = {2, 3, 4, 5};
  const unsigned flags = FFTW_MEASURE;
  EXPECT_PLAN(apart, FFTW(plan_dft_1d)(37, in, out, FFTW_FORWARD, flags), {F::dft, {{37, 1, 1}}});
  EXPECT_PLAN(0, FFTW(plan_dft_2d)(3, 8, in, out, FFTW_BACKWARD, flags),
              {F::dft, {{3, 8, 8}, {8, 1, 1}}, {}, 1});
  EXPECT_PLAN(apart, FFTW(plan_dft_3d)(2, 3, 5, in, out, FFTW_BACKWARD, flags),
              {F::dft, {{2, 15, 15}, {3, 5, 5}, {5, 1, 1}}, {}, 1});
  EXPECT_PLAN(apart, FFTW(plan_dft)(4, n, in, out, FFTW_FORWARD, FFTW_PATIENT | FFTW_WISDOM_ONLY),
              {F::dft, {{2, 60, 60}, {3, 20, 20}, {4, 5, 5}, {5, 1, 1}}});

  EXPECT_PLAN(apart, FFTW(plan_dft_r2c_1d)(16, in, out, flags), {F::r2c, {{16, 1, 1}}});
  EXPECT_PLAN(apart, FFTW(plan_dft_r2c_2d)(3, 7, in, out, flags), {F::r2c, {{3, 7, 4}, {7, 1, 1}}});
  EXPECT_PLAN(0, FFTW(plan_dft_r2c_3d)(2, 3, 6, in, out, flags),
              {F::r2c, {{2, 24, 12}, {3, 8, 4}, {6, 1, 1}}});
  EXPECT_PLAN(0, FFTW(plan_dft_r2c)(2, n + 2, in, out, flags), {F::r2c, {{4, 6, 3}, {5, 1, 1}}});

  EXPECT_PLAN(0, FFTW(plan_dft_c2r_1d)(16, in, out, flags), {F::c2r, {{16, 1, 1}}});
  EXPECT_PLAN(0, FFTW(plan_dft_c2r_2d)(3, 7, in, out, flags), {F::c2r, {{3, 4, 8}, {7, 1, 1}}});
  EXPECT_PLAN(apart, FFTW(plan_dft_c2r_3d)(2, 3, 6, in, out, FFTW_PRESERVE_INPUT),
              {F::c2r, {{2, 12, 18}, {3, 4, 6}, {6, 1, 1}}});
  EXPECT_PLAN(apart, FFTW(plan_dft_c2r)(2, n + 2, in, out, flags), {F::c2r, {{4, 3, 5}, {5, 1, 1}}});

  for (int number = FFTW_R2HC; number <= FFTW_RODFT11; ++number) {
    const auto kind = static_cast<fftw_r2r_kind>(number);
    EXPECT_PLAN(apart, FFTW(plan_r2r_1d)(10, in, out, kind, flags), {F::r2r, {{10, 1, 1}}, {}, 0, {kind}});
  }
  const std::vector kinds{FFTW_REDFT10, FFTW_R2HC, FFTW_RODFT01};
  EXPECT_PLAN(0, FFTW(plan_r2r_2d)(3, 8, in, out, kinds[0], kinds[1], flags),
              {F::r2r, {{3, 8, 8}, {8, 1, 1}}, {}, 0, kinds});
  EXPECT_PLAN(apart, FFTW(plan_r2r_3d)(2, 3, 5, in, out, kinds[0], kinds[1], kinds[2], flags),
              {F::r2r, {{2, 15, 15}, {3, 5, 5}, {5, 1, 1}}, {}, 0, kinds});
  EXPECT_PLAN(apart, FFTW(plan_r2r)(2, n + 2, in, out, kinds.data(), flags),
              {F::r2r, {{4, 5, 5}, {5, 1, 1}}, {}, 0, kinds});
}

TYPED_TEST(Fftw, TheAdvancedPlannersTakePartsOfLargerArrays) {
  using T = TypeParam;
  const int n[] = {3, 6};
  const int wide[] = {4, 9};
  const int wider[] = {0, 11};  // the first is not used
  const std::vector kinds{FFTW_DHT, FFTW_REDFT00};
  EXPECT_PLAN(apart, FFTW(plan_many_dft)(2, n, 2, in, wide, 2, 1, out, wider, 3, 100, FFTW_BACKWARD, 0),
              {F::dft, {{3, 18, 33}, {6, 2, 3}}, {{2, 1, 100}}, 1});
  EXPECT_PLAN(apart, FFTW(plan_many_dft_r2c)(2, n, 2, in, wide, 2, 1, out, wider, 3, 100, 0),
              {F::r2c, {{3, 18, 33}, {6, 2, 3}}, {{2, 1, 100}}});
  EXPECT_PLAN(apart, FFTW(plan_many_dft_c2r)(2, n, 2, in, wide, 2, 1, out, wider, 3, 100, 0),
              {F::c2r, {{3, 18, 33}, {6, 2, 3}}, {{2, 1, 100}}});
  EXPECT_PLAN(apart, FFTW(plan_many_r2r)(2, n, 2, in, wide, 2, 1, out, wider, 3, 100, kinds.data(), 0),
              {F::r2r, {{3, 18, 33}, {6, 2, 3}}, {{2, 1, 100}}, 0, kinds});

  // In place, with no embedding given, real rows are padded. With a stride, one transform's output then
  // covers another's input.
  EXPECT_PLAN(0, FFTW(plan_many_dft_r2c)(2, n, 5, in, nullptr, 5, 1, out, nullptr, 5, 1, 0),
              {F::r2c, {{3, 40, 20}, {6, 5, 5}}, {{5, 1, 1}}});
  EXPECT_PLAN(0, FFTW(plan_many_dft_c2r)(2, n, 5, in, nullptr, 5, 1, out, nullptr, 5, 1, 0),
              {F::c2r, {{3, 20, 40}, {6, 5, 5}}, {{5, 1, 1}}});
  EXPECT_PLAN(apart, FFTW(plan_many_dft)(1, n, 0, in, nullptr, 1, 3, out, nullptr, 1, 3, FFTW_FORWARD, 0),
              {F::dft, {{3, 1, 1}}, {{0, 3, 3}}});
}

// A problem of up to three dimensions and two loops. Each side has its axes in any order and direction, with
// gaps or without.
class RandomProblem : public FftwProblem {
 public:
  RandomProblem(F chosen, std::mt19937& random) : FftwProblem{chosen, {}}, random_(random) {
    dims.resize(pick(0, 3));
    loops.resize(pick(0, 2));
    for (fftw_iodim& dim : dims) {
      dim.n = pick(1, dims.size() == 1 ? 40 : dims.size() == 2 ? 8 : 4);
      kinds.push_back(static_cast<fftw_r2r_kind>(pick(FFTW_R2HC, FFTW_RODFT11)));
      if (kinds.back() == FFTW_REDFT00 && dim.n == 1) dim.n = 2;
    }
    for (fftw_iodim& loop : loops) loop.n = pick(1, 3);
    lay_out(&fftw_iodim::is);
    lay_out(&fftw_iodim::os);
    if (pick(0, 2) > 0) return;
    for (fftw_iodim* dim : all()) dim->os = dim->is;
  }

  int pick(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  long reach = 0;  // no element is this far from the first

 private:
  std::vector<fftw_iodim*> all() {
    std::vector<fftw_iodim*> each;
    for (fftw_iodim& dim : dims) each.push_back(&dim);
    for (fftw_iodim& loop : loops) each.push_back(&loop);
    return each;
  }

  void lay_out(int fftw_iodim::*stride) {
    std::vector<fftw_iodim*> order = all();
    std::shuffle(order.begin(), order.end(), random_);
    int step = pick(1, 2);
    for (fftw_iodim* dim : order) {
      dim->*stride = pick(0, 4) == 0 ? -step : step;
      step *= dim->n + pick(0, 1);
    }
    reach = std::max<long>(reach, step);
  }

  std::mt19937& random_;
};

template <class Dim>
std::vector<Dim> as_dims(const std::vector<fftw_iodim>& dims) {
  std::vector<Dim> converted;
  for (const fftw_iodim& dim : dims) converted.push_back({dim.n, dim.is, dim.os});
  return converted;
}

// Plans with null pointers, as FFTW_ESTIMATE allows, or with the arrays. Then it executes on the arrays.
#define EXPECT_GURU(name, arrays, ...)                                                                       \
  const auto plan_with = [&](auto... each) {                                                                 \
    return trial % 2 == 0                                                                                    \
               ? FFTW(plan_guru_##name)(rank, p.dims.data(), loops, p.loops.data(), each..., __VA_ARGS__)    \
               : FFTW(plan_guru64_##name)(rank, dims64.data(), loops, loops64.data(), each..., __VA_ARGS__); \
  };                                                                                                         \
  std::apply(                                                                                                \
      [&](auto... each) {                                                                                    \
        const bool is_new = trial % 3 == 0;                                                                  \
        const auto plan = plan_with((is_new ? AnyArray{} : each)...);                                        \
        is_new ? FFTW(execute_##name)(plan, each...) : FFTW(execute)(plan);                                  \
        FFTW(destroy_plan)(plan);                                                                            \
      },                                                                                                     \
      arrays)

TYPED_TEST(Fftw, TheGuruPlannersTakeAnyStridesInPlaceOrNot) {
  using T = TypeParam;
  std::mt19937 random(24);
  for (int trial = 0; trial < 7 * 60; ++trial) {
    SCOPED_TRACE(trial);
    const bool split = trial % 7 > 3;
    RandomProblem p(static_cast<F>(trial % 7 % 4), random);
    if (p.family == F::dft && !split && p.pick(0, 1) == 0) p.sign = FFTW_BACKWARD;
    const int rank = static_cast<int>(p.dims.size());
    const int loops = static_cast<int>(p.loops.size());
    const auto dims64 = as_dims<fftw_iodim64>(p.dims);
    const auto loops64 = as_dims<fftw_iodim64>(p.loops);

    // Each array has a quarter of the buffer, and starts in the middle of it.
    const long quarter = 4 * p.reach + 3;
    const auto place = [&](bool is_complex, long first) {
      return !is_complex ? Place{first} : split ? Place{first, first + quarter} : Place::interleaved(first);
    };
    const Place in = place(p.family == F::dft || p.family == F::c2r, quarter / 2);
    const Place out =
        place(p.family == F::dft || p.family == F::r2c, quarter / 2 + p.pick(0, 1) * 2 * quarter);
    Buffer<T> buffer(4 * quarter);
    const auto at = [&](auto... index) { return std::tuple(buffer.at(index)...); };
    if (split && p.family == F::dft) {
      EXPECT_GURU(split_dft, at(in.re, in.im, out.re, out.im), FFTW_ESTIMATE);
    } else if (split && p.family == F::r2c) {
      EXPECT_GURU(split_dft_r2c, at(in.re, out.re, out.im), FFTW_ESTIMATE);
    } else if (split) {
      EXPECT_GURU(split_dft_c2r, at(in.re, in.im, out.re), FFTW_ESTIMATE);
    } else if (p.family == F::dft) {
      EXPECT_GURU(dft, at(in.re, out.re), p.sign, FFTW_ESTIMATE);
    } else if (p.family == F::r2c) {
      EXPECT_GURU(dft_r2c, at(in.re, out.re), FFTW_ESTIMATE);
    } else if (p.family == F::c2r) {
      EXPECT_GURU(dft_c2r, at(in.re, out.re), FFTW_ESTIMATE);
    } else {
      EXPECT_GURU(r2r, at(in.re, out.re), p.kinds.data(), FFTW_ESTIMATE);
    }
    EXPECT_TRUE(buffer.holds(p, in, out));
  }
}

TYPED_TEST(Fftw, SplitPartsMayBeThoseOfAnInterleavedArray) {
  using T = TypeParam;
  const FftwProblem problem{F::dft, {{12, 2, 2}}};
  for (const Place out : {Place{0, 1}, Place{1, 0}, Place{30, 31}}) {
    Buffer<T> buffer(60);
    const auto plan =
        FFTW(plan_guru_split_dft)(1, problem.dims.data(), 0, nullptr, buffer.at(0), buffer.at(1),
                                  buffer.at(out.re), buffer.at(out.im), FFTW_ESTIMATE);
    FFTW(execute)(plan);
    FFTW(destroy_plan)(plan);
    EXPECT_TRUE(buffer.holds(problem, {0, 1}, out));
  }
}

}  // namespace
}  // namespace bplg::test
