#include <bplg/algorithms/reference/scan.hpp>
#include <bplg/runtime/config.hpp>

#include <cmath>
#include <numeric>

#include "../support/calls.hpp"
#include "operators/combiners.hpp"

namespace bplg::test {
namespace {

using Values = std::vector<std::complex<double>>;

testing::AssertionResult scans(ElementType type, const Dims& shape, Device device,
                               const ScanOptions& options = {}) {
  const Array x = random_array(type, shape, 1, device);
  const Array y(type, shape, device, {{}, 64});
  const Array expected(type, shape);
  scan(x, y, options);
  reference::scan(x.host(), expected, options);
  if (!y.halo_is_intact()) return testing::AssertionFailure() << "the halo was written";
  const bool exact = type >= ElementType::int32;
  return (exact ? is_equal(y, expected) : is_close(y, expected))
         << " in " << name_of(type) << " at " << shape;
}

BPLG_ON_EACH_DEVICE(Scan);

TEST_P(Scan, IsInclusiveAndWrapsIntegersAround) {
  const Array x = array_of(ElementType::int32, {1, -3, 2147483647, 3, 5}, {}, GetParam());
  const Array plain(x.type(), x.shape());
  reference::scan(x.host(), plain);
  scan(x, x);
  EXPECT_EQ(x.values(), (Values{1, -2, 2147483645, -2147483648.0, -2147483643}));
  EXPECT_EQ(plain.values(), x.values());
}

TEST_P(Scan, SumsEveryTypeAtAnyLength) {
  EXPECT_TRUE(scans(ElementType::float32, {4, 1000}, GetParam()));
  EXPECT_TRUE(scans(ElementType::complex128, {4, 33}, GetParam()));
  EXPECT_TRUE(scans(ElementType::complex64, {3, 40, 5}, GetParam(), along({0, 1, 2})));
  EXPECT_TRUE(scans(ElementType::int64, {1, 70001}, GetParam()));
  if (!GetParam().is_cpu() && !full()) return;
  for (const ElementType type : {ElementType::float32, ElementType::float64, ElementType::complex64,
                                 ElementType::uint32, ElementType::uint64}) {
    for (const Size n : {1, 2, 17, 64, 65, 4096, 20000}) EXPECT_TRUE(scans(type, {3, n}, GetParam()));
  }
}

ScanOptions settings(Operation op, bool reverse, bool exclusive, int axis = -1) {
  ScanOptions options = along({axis});
  options.op = op;
  options.reverse = reverse;
  options.exclusive = exclusive;
  return options;
}

TEST_P(Scan, HasFourOperationsInEitherDirectionWithOrWithoutTheElementItself) {
  const auto gives = [&](ElementType type, const ScanOptions& options) {
    const Array x = array_of(type, {2, -3, 4, 1}, {}, GetParam());
    const Array plain(type, x.shape());
    reference::scan(x.host(), plain, options);
    scan(x, x, options);
    EXPECT_EQ(x.values(), plain.values());
    return x.values();
  };
  const ElementType int32 = ElementType::int32;
  const ElementType float32 = ElementType::float32;
  EXPECT_EQ(gives(float32, settings(Operation::sum, true, false)), (Values{4, 2, 5, 1}));
  EXPECT_EQ(gives(float32, settings(Operation::sum, false, true)), (Values{0, 2, -1, 3}));
  EXPECT_EQ(gives(int32, settings(Operation::prod, false, false)), (Values{2, -6, -24, -24}));
  EXPECT_EQ(gives(float32, settings(Operation::prod, true, true)), (Values{-12, 4, 1, 1}));
  EXPECT_EQ(gives(int32, settings(Operation::min, false, true)), (Values{2147483647, 2, -3, -3}));
  EXPECT_EQ(gives(float32, settings(Operation::max, true, true)), (Values{4, 4, 1, -INFINITY}));
}

TEST_P(Scan, AgreesWithItsReferenceWhateverTheOptions) {
  int turn = 0;
  for (const Operation op : {Operation::sum, Operation::prod, Operation::min, Operation::max}) {
    for (const ElementType type : {ElementType::float64, ElementType::int32, ElementType::uint64}) {
      for (const Size n : {5, 300, 30'011}) {
        if (++turn % 4 != 0 && !GetParam().is_cpu() && !full()) continue;
        const int axis = turn / 5 % 2;
        // An infinite identity has no relative error.
        const bool exclusive = turn / 2 % 2 == 0 && (op <= Operation::prod || type != ElementType::float64);
        EXPECT_TRUE(scans(type, axis == 0 ? Dims{n, 3} : Dims{3, n}, GetParam(),
                          settings(op, turn % 3 == 0, exclusive, axis)))
            << name_of(op) << ", turn " << turn;
      }
    }
  }
}

// Adding 0.1 to itself is the worst case for a plain loop, and nearly exact for pairwise summation.
TEST_P(Scan, KeepsEveryFloatSumWithinAUnitInTheLastPlaceOrTwo) {
  for (const Size n : {64, 4096, 200'001}) {
    const Array x = array_of(ElementType::float32, Values(n, 0.1), {}, GetParam());
    scan(x, x);
    const Values sums = x.values();
    double worst = 0;
    for (Size i = 0; i < n; ++i)
      worst = std::max(worst, std::abs(sums[i].real() / (static_cast<double>(i + 1) * 0.1F) - 1));
    EXPECT_LE(worst, 0x1.8p-23) << "at length " << n;
  }
}

TEST_P(Scan, KeepsInfinitiesAndTheSignOfZero) {
  Values values(200, 1);
  values[0] = values[1] = -0.0;
  values[70] = INFINITY;
  values[150] = -INFINITY;
  const Array x = array_of(ElementType::float64, values, {}, GetParam());
  scan(x, x);
  const Values sums = x.values();
  EXPECT_TRUE(std::signbit(sums[0].real()) && std::signbit(sums[1].real()));
  for (Size i = 2; i < 150; ++i) EXPECT_EQ(sums[i].real(), i < 70 ? static_cast<double>(i - 1) : INFINITY);
  for (Size i = 150; i < 200; ++i) EXPECT_TRUE(std::isnan(sums[i].real()));
}

TEST_P(Scan, GivesTheProductsOfALoopWhereAPartOfTheLineWouldOverflow) {
  Values values(1000);
  std::iota(values.begin(), values.end(), -3.0);
  const Array x = array_of(ElementType::float32, values, {}, GetParam());
  scan(x, x, Operation::prod);
  Values expected(1000);
  expected[0] = -3, expected[1] = 6, expected[2] = -6;
  EXPECT_EQ(x.values(), expected);
}

TEST_P(Scan, TakesANanForTheLeastAndTheGreatest) {
  for (const Operation op : {Operation::min, Operation::max}) {
    const Array x = array_of(ElementType::float32, {1, 1, NAN, 0, 2}, {}, GetParam());
    scan(x, x, op);
    EXPECT_TRUE(is_equal(x, array_of(x.type(), {1, 1, NAN, NAN, NAN})));
  }
}

TEST_P(Scan, ReversesAFunctionAndStartsAnExclusiveOneFromItsIdentity) {
  const Array x = array_of(ElementType::float32, {-1, 4, -1, -1, 0, -1, 7, -1}, {}, GetParam());
  const Array y(x.type(), x.shape(), GetParam());
  const Array plain(x.type(), x.shape());
  for (const bool exclusive : {false, true}) {
    const ScanOptions options = settings(Operation::sum, true, exclusive);
    scan(user::Hold{-1}, x.as<float>(), y.as<float>(), options);
    reference::scan(user::Hold{-1}, x.host().as<float>(), plain.as<float>(), options);
    EXPECT_EQ(y.values(), exclusive ? (Values{4, 0, 0, 0, 7, 7, -1, -1}) : (Values{4, 4, 0, 0, 0, 7, 7, -1}));
    EXPECT_EQ(plain.values(), y.values());
  }
}

TEST_P(Scan, NeedsUnderAHundredthOfALongLineAsWorkspace) {
  const OutputView x(nullptr, ElementType::float64, {(1 << 20) + 1}, GetParam());
  EXPECT_LT(plan_scan(x, x).workspace_bytes(), x.size() * sizeof(double) / 100);
}

TEST_P(Scan, AlongTwoAxesGivesASummedAreaTable) {
  const Array x = array_of(ElementType::float16, {1, 2, 3, 4, 5, 6}, {2, 3}, GetParam());
  scan(x, x, along({0, 1}));
  EXPECT_EQ(x.values(), (Values{1, 3, 6, 5, 12, 21}));
}

TEST_P(Scan, ANanReachesOnlyWhatFollowsItInItsLine) {
  const Array x = array_of(ElementType::float32, {1, 2, NAN, 4, 5, 6}, {2, 3}, GetParam());
  scan(x, x);
  EXPECT_TRUE(is_equal(x, array_of(x.type(), {1, 3, NAN, 4, 9, 15}, {2, 3})));
}

TEST_P(Scan, KeepsTheOrderOfOperands) {
  const Array x = array_of(ElementType::float32, {-1, 4, -1, -1, 0, -1, 7}, {}, GetParam());
  const Array plain(x.type(), x.shape());
  reference::scan(user::Hold{-1}, x.host().as<float>(), plain.as<float>());
  plan_scan(user::Hold{-1}, x.as<float>(), x.as<float>())(x, x);
  EXPECT_EQ(x.values(), (Values{-1, 4, 4, 4, 0, 0, 7}));
  EXPECT_EQ(plain.values(), x.values());
}

TEST_P(Scan, ComposesTuplesFromZippedArrays) {
  using Word = std::uint32_t;
  for (const Size n : {300, 40000}) {
    std::vector<Word> a(n);
    std::vector<Word> b(n);
    std::vector<Word> expected(n);
    for (Size i = 0; i < n; ++i) {
      a[i] = static_cast<Word>(2 * i * i + 3);  // odd, so that no early term is forgotten
      b[i] = static_cast<Word>(i * 7919);
      expected[i] = (i == 0 ? 0 : a[i] * expected[i - 1]) + b[i];
    }
    Options options;
    options.device = GetParam();
    scan(user::Compose{}, zip(view(a), view(b)), zip(view(a), view(b)), options);
    EXPECT_EQ(b, expected);
  }
}

TEST(BadScan, NamesItsCause) {
  const Array x(ElementType::float32, {12});
  EXPECT_TRUE(fails_with<ArgumentError>([&] { scan(x, Array(x.type(), {13})); }, {"scan", "(12)", "(13)"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { scan(x, Array(ElementType::int32, {12})); }, {"one type"}));
  const Array z(ElementType::complex64, {12});
  EXPECT_TRUE(fails_with<ArgumentError>([&] { scan(z, z, Operation::max); }, {"max", "no order"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { operation("mean"); }, {"mean", "sum, prod, min or max"}));
  const auto pair = zip(x.as<float>(), z.alias(x.type(), {12}, {1}).as<float>());
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] { scan(user::Compose{}, pair, pair, settings(Operation::sum, false, true)); },
      {"exclusive", "identity"}));
}

TEST(ScanWithAnOldTuningFile, LoadsAnEntryThatNoLongerApplies) {
  const TemporaryFolder folder;
  const Array x(ElementType::float32, {3, 1024});
  write_file(folder.path() / "old.json", R"({"version": 1, "entries": [
    {"target": "sse2", "operator": "scan", "type": "float32", "length": 1024, "policy": {"radices": [32, 32]}},
    {"target": "neon", "operator": "scan", "type": "float32", "length": 1024, "policy": {"radices": [32, 32]}}]})");
  use_config(folder.path() / "old.json");
  EXPECT_EQ(plan_scan(x, x).passes().at(0).source, "the default heuristic");
  use_config("");
}

TEST(EmptyScan, DoesNothing) {
  const Array x(ElementType::float32, {3, 0});
  EXPECT_TRUE(plan_scan(x, x).passes().empty());
}

}  // namespace
}  // namespace bplg::test
