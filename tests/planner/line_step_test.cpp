// A user's function of whole lines.
#include <bplg/planner.hpp>

#include <algorithm>

#include "tests/support/calls.hpp"

namespace bplg::test {
namespace {

// Moves the negative numbers to the front, and keeps the order within both kinds.
struct Partition {
  Size spare_bytes = 0;

  Size scratch_bytes(Size length) const { return length * Size{sizeof(float)} + spare_bytes; }

  template <int Bytes>
  BPLG_FN void run(const std::byte* in, std::byte* out, Size length, std::byte* scratch) const {
    auto* const copy = static_cast<float*>(std::memcpy(scratch, in, length * sizeof(float)));
    auto* next = reinterpret_cast<float*>(out);
    for (const bool negative : {true, false})
      next = std::copy_if(copy, copy + length, next, [&](float x) { return (x < 0) == negative; });
  }
};

Chain partition(int axis, Size length, Size spare_bytes = 0) {
  Chain chain;
  chain.axis = axis;
  chain.steps = {make_line_step(Partition{spare_bytes}, ElementType::float32, length)};
  return chain;
}

Plan plan_of(const Chain& chain, const InputView& in, const OutputView& out) {
  Planner planner({}, {in}, {out});
  planner.sweep(chain, {planner.input()}, {planner.output()});
  return planner.finish();
}

// The scratch is on the stack, the thread's own, or in the workspace.
TEST(LineStep, TakesEachLineInAnyLayoutOnAnyThreads) {
  constexpr Size lines = 333, n = 200;
  for (const ElementType type : {ElementType::float32, ElementType::float16}) {
    const Array rows = random_array(type, {lines, n}, 1);
    std::vector<std::complex<double>> expected = rows.values();
    for (auto line = expected.begin(); line != expected.end(); line += n)
      std::stable_partition(line, line + n, [](auto x) { return x.real() < 0; });
    for (const Layout& layout : {Layout{{n + 3, 1}, 64}, Layout{{1, -lines}, 64}}) {
      for (const Size spare_bytes : {0, 1 << 16, 1 << 22}) {
        const Array x(rows, type, {}, layout), y(type, x.shape());
        plan_of(partition(1, n, spare_bytes), x, y)(x, y);
        plan_of(partition(1, n, spare_bytes), x, x)(x, x, {nullptr, {}, 3});
        EXPECT_TRUE(y.values() == expected && x.values() == expected && x.halo_is_intact()) << x.strides();
      }
    }
  }
}

TEST(LineStep, IsRefusedInCompanyOrAtAnotherLengthOrType) {
  const Array x(ElementType::float32, {8}), shorter(x.type(), {7}), wide(ElementType::float64, {8});
  Chain twice = partition(0, 8);
  twice.steps.push_back(twice.steps.front());
  EXPECT_TRUE(fails_with<ArgumentError>([&] { plan_of(twice, x, x); }, {"Partition", "a sweep of its own"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { plan_of(partition(0, 8), shorter, x); }, {"pad or crop"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { plan_of(partition(0, 8), x, shorter); }, {"pad or crop"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { plan_of(partition(0, 8), wide, wide); }, {"float64"}));
}

TEST(LineStep, IsRefusedOnAGpu) {
  BPLG_SKIP_WITHOUT_CUDA();
  const Array x(ElementType::float32, {8}, Device::cuda());
  EXPECT_TRUE(fails_with<DeviceError>([&] { plan_of(partition(0, 8), x, x); }, {"Partition", "only a CPU"}));
}

}  // namespace
}  // namespace bplg::test
