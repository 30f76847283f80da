// The same counts on every architecture that bplg ships for. A process sees one, so each has a process.
#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/algorithms/fft/steps.hpp>
#include <bplg/plan/gpu/draft.hpp>

#include "tests/counts/cost.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/process.hpp"

namespace bplg::test {
namespace {

struct Case {
  Function function;
  ElementType precision;
  Size length;
};

struct Chip {
  const char* name;
  Size shared_kib;  // of a multiprocessor
  Case usual;       // the full run takes all_cases()
};

void PrintTo(const Chip& chip, std::ostream* stream) { *stream << chip.name; }

std::vector<Case> all_cases() {
  std::vector<Case> cases{
      {Function::rfft, float32, 1024}, {Function::dct, float32, 4096}, {Function::dht, float64, 256}};
  for (const Size n : {8, 64, 1024, 4096, 16384, 1000, 1080, 3000})
    cases.push_back({Function::fft, float32, n});
  for (const Size n : {64, 2048, 1000, 1080, 3000}) cases.push_back({Function::fft, float64, n});
  return cases;
}

void check(const Chip& chip, const Case& each) {
  const Size n = each.length;
  const Cost cost = cost_of(each.function, each.precision, batch_of(n));
  const bool complex = each.function == Function::fft;
  const bool power_of_two = (n & (n - 1)) == 0;
  expect_resident(cost);
  if (n * size_of(each.precision) * (complex ? 2 : 1) >= chip.shared_kib * 1024) {
    EXPECT_EQ(cost.launches, 2) << cost.name;
    EXPECT_LE(cost.worst_launch_traffic, 1.1) << cost.name;
    return;
  }
  expect_one_clean_launch(cost, complex ? 1.05 : 1.1);
  EXPECT_LE(cost.conflicts, complex && power_of_two ? 1.05 : 1.3) << cost.name;
  EXPECT_LE(cost.instructions_a_point, n <= 4096 ? 90 : 110) << cost.name;
  // Halves are for the chips whose shared memory is short of what 16 warps hold in registers.
  EXPECT_TRUE(!cost.in_halves || (each.precision == float64 && chip.shared_kib <= 100)) << cost.name;
  if (complex && each.precision == float64) {
    EXPECT_EQ(cost.global_width, 16) << cost.name;
    // Half of a complex double is 8 bytes.
    EXPECT_EQ(cost.shared_width, cost.in_halves ? 8 : 16) << cost.name;
  }
}

class Architectures : public testing::TestWithParam<Chip> {
 protected:
  template <class Body>
  static void on_chip(Body body) {
    BPLG_SKIP_WITHOUT_SIMULATOR();
    const ScopedVariable architecture("BPLG_SIM_ARCH", GetParam().name);
    in_fresh_process([&] {
      ASSERT_EQ(detail::text("sm_", detail::gpu_info(0).arch), GetParam().name);
      body();
    });
  }
};

TEST_P(Architectures, TransformsAreLeanAndKeepSixteenWarpsResident) {
  on_chip([] {
    for (const Case& each : full() ? all_cases() : std::vector{GetParam().usual}) check(GetParam(), each);
  });
}

// The draft that a plan would compile first. The cases above hold such predictions to the simulator's counts.
detail::gpu::Draft first_resident_draft(const detail::Sweep& sweep) {
  return detail::gpu::offer_drafts(&sweep, 1, detail::gpu_info(0),
                                   [](const auto& /*draft*/) { return true; });
}

TEST_P(Architectures, TheRuleLeavesRoomForSixteenWarpsAtEverySmoothLength) {
  on_chip([] {
    for (const ElementType type : {complex64, complex128}) {
      for (Size n = 2; n <= (full() ? 4096 : 100); ++n) {
        if (!detail::is_smooth(n)) continue;
        const detail::Operand rows{1, 0, type, {1000, n}, {n * size_of(type), size_of(type)}};
        const detail::Sweep sweep =
            detail::fft_sweep(rows, rows, 1, detail::Primes::up_to_13, false, Norm::backward);
        const detail::gpu::Draft draft = first_resident_draft(sweep);
        EXPECT_GE(draft.warps, 16) << name_of(type) << ' ' << n;
        EXPECT_LE(draft.conflicts, 1.3) << name_of(type) << ' ' << n;
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(, Architectures,
                         testing::Values(Chip{"sm_75", 64, {Function::fft, float32, 1024}},
                                         Chip{"sm_80", 164, {Function::fft, float64, 1080}},
                                         Chip{"sm_86", 100, {Function::fft, float64, 2048}},
                                         Chip{"sm_89", 100, {Function::rfft, float32, 1024}},
                                         Chip{"sm_90", 228, {Function::fft, float32, 3000}},
                                         Chip{"sm_100", 228, {Function::fft, float64, 1000}},
                                         Chip{"sm_120", 100, {Function::fft, float32, 1080}}),
                         [](const auto& chip) { return chip.param.name; });

}  // namespace
}  // namespace bplg::test
