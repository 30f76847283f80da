// The launches and the ceilings of the image toolbox, as in ceilings_test.cpp.
#include <bplg/algorithms/image.hpp>

#include <iostream>

#include "tests/ceilings/jobs.hpp"
#include "tests/support/arrays.hpp"
#include "tests/support/environment.hpp"

namespace bplg::test {
namespace {

// `plan` takes the inputs, and then the output.
void expect_one_fast_launch(
    const char* name, ElementType type, int inputs,
    const std::function<Plan(const std::vector<InputView>&, const OutputView&)>& plan) {
  Unwritten memory;
  std::vector<OutputView> arrays;
  std::vector<const InputView*> views;
  arrays.reserve(inputs + 1);
  for (int k = 0; k <= inputs; ++k) views.push_back(&arrays.emplace_back(memory.array(type, {8192, 8192})));
  const Plan made = plan({arrays.begin(), arrays.end() - 1}, arrays.back());
  const Modelled modelled =
      model({arrays.begin(), arrays.end()}, [&] { made.execute(views.data(), inputs + 1); });
  std::cout << name << ' ' << name_of(type) << ": " << modelled << std::endl;
  EXPECT_EQ(modelled.launches.size(), 1) << name;
  EXPECT_EQ(modelled.local_bytes, 0) << name;
  EXPECT_GE(modelled.ceiling, 0.8) << name << ' ' << name_of(type);
}

#define BPLG_EXPECT_FAST(type, inputs, call)                                                              \
  expect_one_fast_launch(#call, type, inputs, [&](const std::vector<InputView>& x, const OutputView& y) { \
    return image::plan_##call;                                                                            \
  })

TEST(ImageCeilings, APointwiseFunctionIsNearACopy) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  const Array table = random_array(ElementType::uint8, {256}, 1);
  BPLG_EXPECT_FAST(ElementType::uint8, 1, lookup(x[0], table, y));
  for (const ElementType type : {ElementType::uint8, ElementType::float32}) {
    BPLG_EXPECT_FAST(type, 1, adjust(x[0], y));
    BPLG_EXPECT_FAST(type, 2, linear_combination({1, 2}, x, y));
  }
}

TEST(ImageCeilings, AWindowOfFloatsUpToFiveSquareIsNearACopy) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  constexpr ElementType type = ElementType::float32;
  for (const int side : {3, 5}) {
    const Array weights = random_array(type, {side, side}, 1);
    BPLG_EXPECT_FAST(type, 1, correlate(x[0], weights, y));
    BPLG_EXPECT_FAST(type, 1, grey_erosion(x[0], Dims(side), y));
  }
  BPLG_EXPECT_FAST(type, 1, gaussian_filter(x[0], {0.5}, y));
  BPLG_EXPECT_FAST(type, 1, sobel(x[0], 0, y));
  BPLG_EXPECT_FAST(type, 1, median_filter(x[0], Dims(3), y));
}

}  // namespace
}  // namespace bplg::test
