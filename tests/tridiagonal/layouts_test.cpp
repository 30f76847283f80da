// Each way in which a back end copies systems, where memory is least kind: the arrays start at different
// places within a sector, and the batch leaves its last block short.
#include <bplg/algorithms/reference/tridiagonal.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include "systems.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"

namespace bplg::test {
namespace {

constexpr ElementType f32 = ElementType::float32;
constexpr ElementType f64 = ElementType::float64;
constexpr ElementType c64 = ElementType::complex64;

enum Trait {
  interleaved = 1,
  short_sides = 2,   // off-diagonals of length n − 1
  shared_upper = 4,  // one for all the systems
  aligned = 8,
  half_aligned = 16,  // complex numbers start between two of their own size
  usual = 32,         // a GPU takes it even without BPLG_TEST_FULL
  held = 64,          // sm_75 keeps some of its inputs in registers
  in_halo = 128,      // all arrays start 3 elements into a sector
};

struct Case {
  const char* name;
  const char* copy;  // as a GPU's plan explains it
  Size n, batch, gap;
  Types types;
  int traits;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

const Case cases[] = {
    {"joined_spans", "by contiguous", 65, 37, 0, f32, short_sides | usual | held},
    {"lone_spans", "by contiguous", 80, 37, 3, f32, shared_upper | usual},
    {"round_spans", "by contiguous", 96, 37, 0, f32, 0},
    {"double_spans", "by contiguous", 64, 37, 0, f64, short_sides},
    {"long_spans", "by contiguous", 1025, 13, 0, f32, 0},
    {"short_spans", "by contiguous", 19, 130, 0, f32, short_sides},
    {"complex_spans", "by contiguous", 35, 37, 0, {f32, c64}, short_sides},
    {"half_aligned_spans", "by contiguous", 35, 37, 0, c64, half_aligned},
    {"tiny_systems", "by strided", 3, 130, 0, f32, short_sides},
    {"short_systems_with_gaps", "by strided", 20, 130, 5, f32, short_sides | shared_upper | usual},
    {"interleaved", "by strided", 65, 37, 0, f32, interleaved | short_sides | shared_upper | usual},
    {"interleaved_with_gaps", "by strided", 259, 37, 2, f32, interleaved | short_sides | usual},
    {"few_interleaved", "by strided", 105, 5, 6, f32, interleaved | shared_upper},
    {"long_interleaved", "by strided", 501, 91, 0, f32, interleaved | short_sides | held},
    {"aligned_interleaved", "by strided", 128, 40, 4, f32, interleaved | short_sides | aligned},
    {"double_interleaved", "by strided", 65, 91, 2, f64, interleaved | short_sides},
    {"complex_interleaved", "by strided", 200, 37, 1, {f32, c64}, interleaved | shared_upper},
    {"half_aligned_interleaved", "by strided", 33, 9, 2, c64, interleaved | half_aligned},
    {"in_a_halo", "by strided", 65, 37, 3, f32, interleaved | short_sides | in_halo},
    {"doubles_in_a_halo", "by strided", 200, 32, 4, f64, interleaved | shared_upper | in_halo},
    {"several_tiles", "walks", 2500, 13, 0, f32, interleaved | short_sides | held | usual},
    {"several_tiles_of_doubles", "walks", 2100, 5, 2, f64, interleaved | short_sides | held},
    {"tiles_spread_over_blocks", "up-sweep", 10000, 14, 2, f32, interleaved | in_halo},
    {"tiles_as_spans", "by contiguous", 9217, 7, 0, f32, short_sides | held},
};

// At both ends of the batch, and in the middle, one system needs a pivot and the next has a NaN. Returns how
// the first pass explains itself.
std::string expect_neighbours_kept_apart(const Case& given, Device device) {
  const auto placed = [&](ElementType type, const Numbers& values, Size skew) {
    const Dims shape{given.batch, static_cast<Size>(values.size()) / given.batch};
    const Dims strides =
        given.has(interleaved) ? Dims{1, shape[0] + given.gap} : Dims{shape[1] + given.gap, 1};
    if (given.has(in_halo)) skew = 3;
    const Size margin = given.has(aligned) ? 32 : skew * size_of(type) + (given.has(half_aligned) ? 4 : 0);
    return array_of(type, values, shape, device, {strides, margin});
  };
  const auto [name, copy, n, batch, gap, types, traits] = given;
  const Size sides = given.has(short_sides) ? n - 1 : n;
  Numbers below, middle, above, right, shifts, statuses;
  for (Size p = 0; p < batch; ++p) {
    System system = dominant_system(n, p);
    shifts.emplace_back(p % 4 * 0.125);
    if (p == 0 || p == batch / 2 || p == batch - 2) {
      system.diagonal[0] = -shifts.back();
      system.lower[1] = 3;
    }
    const bool spoilt = p == 1 || p == batch - 1;
    if (spoilt) system.rhs[n / 2] = NAN;
    statuses.emplace_back(
        static_cast<double>(spoilt ? TridiagonalStatus::not_finite : TridiagonalStatus::solved));
    system.upper[0] = 3;
    system.lower.front() = system.upper.back() = NAN;
    below.insert(below.end(), system.lower.end() - sides, system.lower.end());
    middle.insert(middle.end(), system.diagonal.begin(), system.diagonal.end());
    above.insert(above.end(), system.upper.begin(), system.upper.begin() + sides);
    right.insert(right.end(), system.rhs.begin(), system.rhs.end());
  }
  const Array lower = placed(types.coefficients, below, 1);
  const Array diagonal = placed(types.coefficients, middle, 2);
  const Array upper = given.has(shared_upper)
                          ? array_of(types.coefficients, {above.begin(), above.begin() + sides}, {}, device)
                          : placed(types.coefficients, above, 7);
  const Array shift = array_of(types.coefficients, shifts, {}, device);
  const Array rhs = placed(types.unknowns, right, 3);

  const Array expected(types.unknowns, rhs.shape());
  reference::solve_tridiagonal({lower.host(), diagonal.host(), upper.host(), shift.host()}, rhs.host(),
                               expected, Array(ElementType::int32, {batch}));
  std::string explained;
  for (const Array& x : {placed(types.unknowns, Numbers(right.size()), 5), rhs}) {
    const Array status(ElementType::int32, {batch}, device);
    const TridiagonalPlan plan = plan_solve_tridiagonal({lower, diagonal, upper, shift}, rhs, x, status);
    explained = plan.passes().front().schedule;
    plan({lower, diagonal, upper, shift}, rhs, x, status);
    EXPECT_EQ(status.values(), statuses);
    EXPECT_TRUE(is_close(x, expected));
    EXPECT_TRUE(x.halo_is_intact());
  }
  return explained;
}

using CaseOnDevice = std::tuple<std::size_t, Device>;

class SolverLayouts : public testing::TestWithParam<CaseOnDevice> {};

TEST_P(SolverLayouts, KeepNeighboursApart) {
  const auto [index, device] = GetParam();
  const Case& given = cases[index];
  if (!device.is_cpu() && !given.has(usual) && !full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  const std::string explained = expect_neighbours_kept_apart(given, device);
  if (device.is_cuda() && detail::gpu_info(0).arch == 90) {
    EXPECT_TRUE(mentions(explained, {given.copy}));
  }
}

TEST(SolverLayoutsOnASmallChip, KeepNeighboursApartWithInputsInRegisters) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  if (!full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  const ScopedVariable chip("BPLG_SIM_ARCH", "sm_75");
  in_fresh_process([] {
    for (const Case& given : cases) {
      if (!given.has(held)) continue;
      const std::string explained = expect_neighbours_kept_apart(given, Device::cuda());
      EXPECT_TRUE(mentions(explained, {given.copy, "in registers"})) << given.name;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Tridiagonal, SolverLayouts,
                         testing::Combine(testing::Range(std::size_t{0}, std::size(cases)),
                                          testing::ValuesIn(devices())),
                         [](const testing::TestParamInfo<CaseOnDevice>& each) {
                           return cases[std::get<0>(each.param)].name +
                                  ('_' + kind_of(std::get<1>(each.param)));
                         });

}  // namespace
}  // namespace bplg::test
