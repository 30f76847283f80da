// The promises of `auto` and `qr`, on every path that a system can take through the back ends.
#include "systems.hpp"
#include "tests/cpu/sets.hpp"
#include "tests/support/errors.hpp"

#include <bplg/runtime/caches.hpp>

namespace bplg::test {
namespace {

using Status = TridiagonalStatus;

struct Path {
  std::string name;
  std::string schedule;  // what `explain` must say, or the path is not the one meant
  Size n;
  Conditions conditions;
};

void PrintTo(const Path& path, std::ostream* stream) {  // NOLINT(readability-identifier-naming)
  *stream << path.name;
}

// A policy with small tiles sends short systems down the paths of long ones. The odd lengths leave a last
// run, tile or tail of a single row. Each path of the GPU costs two kernels, so they share the variations
// out.
std::vector<Path> paths() {
  std::vector<Path> all;
  const auto add = [&](const char* name, const char* schedule, Size n, Device device, ElementType type,
                       bool periodic, bool interleaved, const std::optional<Policy>& policy) {
    all.push_back(
        {detail::text(kind_of(device), '_', name, '_', name_of(type), '_', n, periodic ? "_periodic" : ""),
         schedule, n,
         Conditions{device, type, TridiagonalMethod::automatic, periodic, interleaved, false, policy}});
  };
  const auto lanes = [](Policy::Lanes choice) {
    Policy policy;
    policy.lanes = choice;
    return policy;
  };
  const auto tiles = [](int problems) {
    Policy policy;
    policy.items_per_thread = 2;
    policy.problems_per_block = problems;
    return policy;
  };
  const auto first_try = [](const char* method) {
    Policy policy;
    policy.method = method;
    return policy;
  };
  constexpr ElementType narrow = ElementType::float32;
  constexpr ElementType wide = ElementType::float64;
  for (const ElementType type : {narrow, wide}) {
    for (const bool periodic : {false, true}) {
      const Size n = periodic ? 513 : 512;
      const Device cpu = Device::cpu();
      add("batch", "across the batch", n, cpu, type, periodic, false, lanes(Policy::Lanes::batch));
      add("interleaved", "across the batch", n, cpu, type, periodic, true, {});
      add("line", "along the line", n, cpu, type, periodic, false, lanes(Policy::Lanes::line));
      add("chunks", "chunks", 16 * 1024 + n % 2, cpu, type, periodic, true, lanes(Policy::Lanes::batch));
    }
    add("thomas_first", "a sequence", type == wide ? 512 : 16 * 1024, Device::cpu(), type, type == wide,
        false, first_try("thomas"));
    add("pivoting_first", "a sequence", 513, Device::cpu(), type, false, false, first_try("pivoting"));
  }
  for (const Device gpu : gpus()) {
    for (const ElementType type : {narrow, wide}) {
      const bool first = type == narrow;
      add("whole", "a tree of", 512, gpu, type, false, false, {});
      add("whole", "a tree of", 513, gpu, type, true, false, {});
      add("interleaved", "across lines", 512, gpu, type, !first, true, {});
      add("walked", "walks", first ? 513 : 512, gpu, type, first, !first, tiles(8));
      add("spread", "join of", first ? 512 : 513, gpu, type, !first, false, tiles(32));
      if (first && full())
        add("pivoting_first", "pass 1: qr", 513, gpu, type, false, false, first_try("pivoting"));
      if (first || full())
        add("thomas_first", "a line a thread", 512, gpu, type, true, true, first_try("thomas"));
    }
  }
  return all;
}

class OnEveryPath : public testing::TestWithParam<Path> {
 protected:
  static Size rows() { return GetParam().n; }
  static bool periodic() { return GetParam().conditions.periodic; }
  static double epsilon() { return GetParam().conditions.types.epsilon(); }

  // Solves apart and in place, and by `qr` too. On a GPU that takes two more kernels, so only the full run
  // does.
  template <class Check>
  static void solve_each_way(const std::vector<System>& systems, const Check& check) {
    Conditions given = GetParam().conditions;
    const bool names_method = given.policy && !given.policy->method.empty();
    for (int way = 0; way < (!names_method && (given.device.is_cpu() || full()) ? 3 : 2); ++way) {
      given.in_place = way == 1;
      given.method = way == 2 ? TridiagonalMethod::qr : TridiagonalMethod::automatic;
      std::string explanation;
      const std::vector<Outcome> outcomes = solve_batch(systems, given, &explanation);
      const bool walks =
          way == 2 && GetParam().schedule == "join of";  // `qr` never spreads a system over blocks
      ASSERT_TRUE(mentions(explanation, {walks ? "walks" : GetParam().schedule}));
      for (std::size_t i = 0; i < systems.size(); ++i) {
        SCOPED_TRACE(detail::text(systems[i].name, ", system ", i, ", ", name_of(given.method),
                                  given.in_place ? ", in place" : ""));
        expect_what_the_status_says(outcomes[i]);
        check(i, outcomes[i]);
      }
    }
  }

  static void expect_what_the_status_says(const Outcome& outcome) {
    ASSERT_TRUE(outcome.status >= Status::solved && outcome.status <= Status::not_finite) << outcome.status;
    if (outcome.status <= Status::ill_conditioned) {
      EXPECT_LE(outcome.backward_error, 16);
      EXPECT_TRUE(outcome.status != Status::solved || outcome.componentwise_error <= 32)
          << outcome.componentwise_error;
    } else if (outcome.status == Status::singular) {
      EXPECT_EQ(largest(outcome.x), 0);
    } else {
      EXPECT_TRUE(
          std::all_of(outcome.x.begin(), outcome.x.end(), [](auto x) { return std::isnan(x.real()); }));
    }
  }
};

TEST_P(OnEveryPath, SolvesTheHardMatricesThatPartialPivotingSolves) {
  const ElementType type = GetParam().conditions.types.unknowns;
  double worst = 0;
  for (std::uint64_t seed = 1; seed <= (full() ? 20 : 1); ++seed) {
    std::vector<System> systems = hard_systems(rows(), seed);
    systems.push_back(
        constant_system(rows(), -1 - 32.0 / static_cast<double>(rows()), 1, 0, seed));  // x grows
    const std::size_t plain = systems.size();
    for (std::size_t i = 0; i < plain; ++i) systems.push_back(rescaled(systems[i], 20, seed));
    solve_each_way(systems, [&](std::size_t i, const Outcome& outcome) {
      if (outcome.status <= Status::ill_conditioned) worst = std::max(worst, outcome.backward_error);
      const double lapack = error_of_partial_pivoting(systems[i], type);
      if (i % plain < dominant_members) {
        EXPECT_EQ(outcome.status, Status::solved);
      } else if (i < plain && std::isfinite(lapack)) {
        EXPECT_LE(outcome.status, Status::ill_conditioned);
      }
      if (!periodic() && lapack <= 4) {
        EXPECT_LE(outcome.componentwise_error, 32);
      }
    });
  }
  RecordProperty("worst_backward_error_in_epsilons", std::to_string(worst));
}

TEST_P(OnEveryPath, NeverCallsANeumannMatrixSolvedYetSolvesAConsistentOne) {
  std::vector<System> systems;
  const int count = rows() > 1024 ? 4 : full() ? 1000 : 16;
  for (int i = 0; i < count; ++i) systems.push_back(neumann_system(rows(), periodic(), i % 2 == 0, i));
  solve_each_way(systems, [&](std::size_t i, const Outcome& outcome) {
    if (i % 2 == 0) {
      EXPECT_EQ(outcome.status, Status::ill_conditioned);
      EXPECT_LE(largest(outcome.x), 100);  // one solution has no entry over 4
    } else {
      EXPECT_TRUE(outcome.status == Status::ill_conditioned || outcome.status == Status::singular);
    }
  });
}

TEST_P(OnEveryPath, FlagsEachFailureAndSolvesItsNeighbours) {
  const Size n = rows();
  std::vector<System> systems;
  std::vector<int> expected;
  const auto add = [&](const char* name, int status, const auto& spoil) {
    systems.push_back(dominant_system(n, systems.size()));
    systems.push_back(dominant_system(n, systems.size()));
    systems.back().name = name;
    spoil(systems.back());
    expected.insert(expected.end(), {Status::solved, status});
  };
  const auto set_row = [](System& s, Size i, double lower, double diagonal, double upper, double rhs) {
    std::tie(s.lower[i], s.diagonal[i], s.upper[i], s.rhs[i]) = std::tuple(lower, diagonal, upper, rhs);
  };
  const double huge = epsilon() > 1e-10 ? 1e30 : 1e300;
  add("NaN in the last rhs", Status::not_finite, [&](System& s) { s.rhs[n - 1] = NAN; });
  add("NaN in a lower entry", Status::not_finite, [&](System& s) { s.lower[1] = NAN; });
  add("an infinite diagonal", Status::not_finite, [&](System& s) { s.diagonal[n / 3] = INFINITY; });
  add("x overflows", Status::not_finite, [&](System& s) { set_row(s, 7, 0, 1 / huge, 0, huge); });
  add("0 = 1", Status::singular, [&](System& s) { set_row(s, n / 2, 0, 0, 0, 1); });
  add("0 = 0", Status::ill_conditioned, [&](System& s) { set_row(s, n / 2, 0, 0, 0, 0); });
  add("x + y is both 1 and 2", Status::singular, [&](System& s) {
    set_row(s, 0, 0, 1, 1, 1);
    set_row(s, 1, 1, 1, 0, 2);
    s.lower[2] = s.upper[n - 1] = 0;
  });
  add("a zero rhs", Status::solved, [&](System& s) { s.rhs.assign(n, 0); });
  add("a zero on the diagonal", Status::solved,
      [&](System& s) { set_row(s, 0, 0, 0, 1, 1), s.lower[1] = 1; });
  solve_each_way(systems,
                 [&](std::size_t i, const Outcome& outcome) { EXPECT_EQ(outcome.status, expected[i]); });
}

TEST_P(OnEveryPath, GivesTheSameAnswerWhateverTheUnitsOfTheRows) {
  std::vector<System> systems(9, dominant_system(rows(), 3));
  std::mt19937_64 random(4);
  const int range = epsilon() > 1e-10 ? 100 : 900;
  for (std::size_t k = 1; k < systems.size(); ++k) {
    System& s = systems[k];
    for (Size i = 0; i < rows(); ++i) {
      const int exponent = k == 1   ? range
                           : k == 2 ? -range
                                    : static_cast<int>(random() % (2 * range)) - range;
      for (Numbers* part : {&s.lower, &s.diagonal, &s.upper, &s.rhs}) (*part)[i] *= std::ldexp(1.0, exponent);
    }
  }
  Numbers plain;
  solve_each_way(systems, [&](std::size_t i, const Outcome& outcome) {
    if (i == 0) plain = outcome.x;
    EXPECT_EQ(outcome.status, Status::solved);
    EXPECT_LE(distance(outcome.x, plain), 16 * epsilon() * largest(plain));
  });
}

INSTANTIATE_TEST_SUITE_P(Tridiagonal, OnEveryPath, testing::ValuesIn(paths()),
                         [](const testing::TestParamInfo<Path>& path) { return path.param.name; });

TEST(OneShortSystem, KeepsThePromisesOnTheCpu) {
  for (const ElementType type : {ElementType::float32, ElementType::float64, ElementType::complex64}) {
    for (const Size n : {2, 3, 9, 64, 131}) {
      for (int seed = 0; seed < 20; ++seed) {
        const Conditions given{Device::cpu(), type, TridiagonalMethod::automatic, n > 2 && seed % 2 == 1};
        const Outcome random = solve_batch({random_system(n, seed)}, given).front();
        EXPECT_LE(random.status, Status::ill_conditioned) << n << " rows, seed " << seed;
        EXPECT_LE(random.backward_error, 16) << n << " rows, seed " << seed;
        EXPECT_EQ(solve_batch({neumann_system(n, given.periodic, true, seed)}, given).front().status,
                  Status::ill_conditioned)
            << n << " rows, seed " << seed;
      }
    }
  }
}

// The second row is a rounded multiple of the first.
TEST(ANearlySingularSystem, IsNotMistakenForASingularOne) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<float> draw(0.5F, 1);
  std::vector<System> systems;
  for (int seed = 0; seed < 32; ++seed) {
    System& s = systems.emplace_back(dominant_system(512, seed));
    const float a = draw(random);
    const float b = draw(random);
    const float k = draw(random);
    std::tie(s.diagonal[0], s.upper[0], s.lower[1], s.diagonal[1]) = std::tuple(a, b, a * k, b * k);
    s.upper[1] = s.lower[2] = 0;
  }
  const auto expect_solutions = [&](Device device) {
    for (const Outcome& outcome :
         solve_batch(systems, {device, ElementType::float32, TridiagonalMethod::qr})) {
      EXPECT_EQ(outcome.status, Status::ill_conditioned) << device.name();
      EXPECT_LE(outcome.backward_error, 16) << device.name();
    }
  };
  for (const Device gpu : gpus()) expect_solutions(gpu);
  for_each_set(false, [&](auto /*isa*/) {
    clear_caches();
    expect_solutions(Device::cpu());
  });
  clear_caches();
}

class OneLongSystem : public testing::TestWithParam<Device> {};

// In float a random matrix this long is beyond any solver, so the one that needs pivots is made of 2 × 2
// blocks with zero diagonals, weakly coupled.
TEST_P(OneLongSystem, IsSolvedStablyOnAnyThreads) {
  const Size n = (GetParam().is_cpu() ? 200'000 : 20 * 4096) + 1;
  System needs_pivots = dominant_system(n, 2);
  for (Size i = 0; i + 1 < n; i += 2) {
    needs_pivots.diagonal[i] = needs_pivots.diagonal[i + 1] = 0;
    needs_pivots.upper[i] = needs_pivots.lower[i + 1] = 3;
  }
  for (const System& system : {dominant_system(n, 1), needs_pivots}) {
    Conditions given{GetParam(), ElementType::float32};
    const Outcome alone = solve_batch({system}, given).front();
    EXPECT_EQ(alone.status, Status::solved);
    EXPECT_LE(alone.backward_error, 16);
    given.threads = 3;
    given.in_place = true;
    EXPECT_TRUE(solve_batch({system}, given).front().x == alone.x);
  }
}

// Scalar coefficients keep it to two arrays. (1, 0, 1) needs pivots, and its x is known exactly.
TEST_P(OneLongSystem, MayHaveTwoToThe26Rows) {
  if (!full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  const Size n = Size{1} << (GetParam().is_cuda() && simulated() ? 21 : 26);
  const auto known = [&](Size i) { return i < 0 || i >= n ? 0.0 : static_cast<double>(i * 7919 % 17) - 8; };
  for (const double diagonal : {4.0, 0.0}) {
    std::vector<double> b(n);
    for (Size i = 0; i < n; ++i) b[i] = known(i - 1) + diagonal * known(i) + known(i + 1);
    TridiagonalOptions options;
    options.device = GetParam();
    options.run.threads = 2;
    int status = -1;
    solve_tridiagonal({1, diagonal, 1}, view(b), view(b), view(&status, {1}), options);
    EXPECT_EQ(status, Status::solved);
    double residual = 0;
    for (Size i = 0; i < n; ++i) {
      const auto error = [&](Size j) { return j < 0 || j >= n ? 0.0 : b[j] - known(j); };
      const double r = std::abs(error(i - 1) + diagonal * error(i) + error(i + 1));
      if (!(r <= residual)) residual = std::isnan(r) ? INFINITY : r;
    }
    EXPECT_LE(residual, 16 * 0x1p-52 * (2 + diagonal) * 8);
  }
}

INSTANTIATE_TEST_SUITE_P(Tridiagonal, OneLongSystem, testing::ValuesIn(devices()), device_label);

}  // namespace
}  // namespace bplg::test
