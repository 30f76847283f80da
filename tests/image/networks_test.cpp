// A user's operators on Window, Gather and Serial: against values worked by hand, and against the reference.
#include <bplg/algorithms/reference/butterfly.hpp>
#include <bplg/algorithms/scan.hpp>
#include <bplg/algorithms/sort.hpp>

#include "operators/volumes.hpp"
#include "tests/image/images.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

namespace bplg::test {
namespace {

using namespace volume_test;
using Byte = std::uint8_t;
using Values = std::vector<std::complex<double>>;

VolumeOptions along(std::vector<int> axes, Border border = Border::reflect) {
  VolumeOptions options(border);
  options.axes = std::move(axes);
  options.constant = 7;
  return options;
}

class Volumes : public testing::TestWithParam<Device> {
 protected:
  template <class In, class Out, class Op>
  void expect_reference(const Op& op, const Dims& shape, const VolumeOptions& options,
                        const Layout& layout = {}, const std::optional<Dims>& wanted = {}) const {
    const Array in = whole_numbers(element_type_of<In>, shape, device, 256, layout);
    const Array out(element_type_of<Out>, wanted.value_or(shape), device,
                    {wanted ? Dims() : layout.strides, 64});
    const Array expected(element_type_of<Out>, out.shape());
    butterfly(op, in.as<In>(), out.as<Out>(), options);
    reference::butterfly(op, in.host().as<In>(), expected.as<Out>(), options);
    EXPECT_EQ(out.values(), expected.values()) << shape;
    EXPECT_TRUE(out.halo_is_intact()) << shape;
  }

  template <class Op>
  Values result_of(const Op& op, const Values& values, const Dims& shape,
                   const VolumeOptions& options = {}) const {
    const Array x = array_of(ElementType::int32, values, shape, device);
    butterfly(op, x.as<int>(), x.as<int>(), options);
    return x.values();
  }

  const Device device = GetParam();
};

INSTANTIATE_TEST_SUITE_P(, Volumes, testing::ValuesIn(devices()), device_label);

TEST_P(Volumes, GiveTheValuesWorkedByHandInPlace) {
  EXPECT_EQ(result_of(Slant{}, {1, 2, 3, 4, 5, 6}, {2, 3}, Border::constant),
            Values({7, 9, -9, 17, 22, -16}));
  EXPECT_EQ(result_of(BelowLastPeak{}, {5, 3, 4, 1, 6}, {5}), Values({0, 2, 1, 3, 0}));
  EXPECT_EQ(result_of(RunningPeak{}, {2, 1, 4, 3}, {4}), Values({2, 2, 4, 4}));
  EXPECT_EQ(result_of(SummedArea{}, {1, 2, 3, 4, 5, 6}, {2, 3}), Values({1, 3, 6, 5, 12, 21}));
}

TEST_P(Volumes, AWindowTakesEveryBorderAndLayout) {
  expect_reference<Byte, std::int16_t>(Slant{}, {19, 150}, along({0, 1}, Border::mirror));
  expect_reference<Byte, Byte>(Slant{}, {9, 40, 3}, along({0, 1}, Border::wrap));
  expect_reference<Byte, float>(Slant{}, {5, 2, 33}, along({2, 0}, Border::constant),
                                column_major({5, 2, 33}));
  if (!device.is_cpu() && !full()) return;
  for (const Border border : {Border::reflect, Border::nearest, Border::mirror, Border::wrap}) {
    for (const Dims& shape : {Dims(1, 1, 1), Dims(2, 3, 2100), Dims(3, 2100, 2), Dims(4, 5, 20)})
      expect_reference<Byte, std::int16_t>(Slant{}, shape, along({shape[2] > 20 ? 2 : 0, 1}, border));
  }
}

TEST_P(Volumes, AWindowKnowsItsPlaceAndZipsArrays) {
  for (const std::vector<int>& axes : {std::vector{0, 1, 2}, {1, 3, 2}}) {
    const Dims shape{3, 4, 37, 2};
    const Array a = whole_numbers(ElementType::uint16, shape, device),
                b = whole_numbers(ElementType::boolean, {37, 1}, device, 2);
    const Array y(ElementType::float32, shape, device), place(ElementType::int32, shape, device);
    const Array expected_y(ElementType::float32, shape), expected_place(ElementType::int32, shape);
    butterfly(Placed{}, zip(a.as<std::uint16_t>(), b.as<bool>()), zip(y.as<float>(), place.as<int>()),
              along(axes));
    reference::butterfly(Placed{}, zip(a.host().as<std::uint16_t>(), b.host().as<bool>()),
                         zip(expected_y.as<float>(), expected_place.as<int>()), along(axes));
    EXPECT_EQ(y.values(), expected_y.values());
    EXPECT_EQ(place.values(), expected_place.values());
  }
}

TEST_P(Volumes, AFoldTakesAnyFootprint) {
  VolumeOptions options;
  options.footprint = {{2, 3}, {true, false, true, false, false, true}};
  expect_reference<Byte, int>(Census{}, {2, 11, 70}, options);
  options.footprint = Dims(90);
  expect_reference<Byte, int>(Census{}, {200}, options);

  // Its tile fits no block.
  options.footprint = {{41, 41, 41}, std::vector<bool>(std::size_t{41} * 41 * 41)};
  for (std::size_t i = 0; i < options.footprint.mask.size(); i += 9001) options.footprint.mask[i] = true;
  expect_reference<Byte, int>(Census{}, {3, 4, 5}, options);
}

TEST_P(Volumes, AMapOnBytesComputesInIntAndSaturates) {
  const Array x = array_of(ElementType::uint8, {0, 50, 51, 177, 178, 255}, {}, device);
  butterfly(Brighten{}, x.as<Byte>(), x.as<Byte>());
  EXPECT_EQ(x.values(), Values({0, 0, 2, 254, 255, 255}));
  expect_reference<Byte, Byte>(Brighten{}, {9001}, {});
}

TEST_P(Volumes, AGatherInterpolatesAndReadsZerosOutside) {
  expect_reference<float, float>(Streak{}, {2, 3, 5, 24}, {}, {}, Dims(2, 4, 7, 41));
}

TEST_P(Volumes, ASerialWalksLinesInEveryLayout) {
  for (const int axis : {0, 1}) {
    expect_reference<Byte, int>(BelowLastPeak{}, {37, 70}, along({axis}));
    expect_reference<Byte, int>(PartSums{}, {37, device.is_cpu() ? 1203 : 53},
                                along({axis}, axis == 0 ? Border::constant : Border::mirror));
  }
  expect_reference<int, int>(RunningPeak{}, {21, 9, 3}, along({1}));
}

TEST_P(Volumes, ASkewedSerialCrossesItsBands) { expect_reference<Byte, int>(SummedArea{}, {2, 260, 5}, {}); }

TEST(VolumeErrors, NameTheirCause) {
  std::vector<Byte> bytes(12);
  const auto x = view(bytes, {3, 4});
  const auto refuses = [](auto call, std::string_view words) {
    return fails_with<ArgumentError>(call, {words});
  };
  EXPECT_TRUE(refuses([&] { butterfly(Census{}, x, x); }, "needs VolumeOptions::footprint"));
  EXPECT_TRUE(
      refuses([&] { butterfly(Slant{}, view(bytes), view(bytes)); }, "works along 2 axes, but got 1"));
  EXPECT_TRUE(refuses([&] { plan_butterfly(Slant{}, x, view(bytes, {4, 3})); }, "keeps the shape (3, 4)"));
  EXPECT_TRUE(refuses([&] { butterfly(Slant{}, x, x, static_cast<Border>(9)); }, "border mode"));
  VolumeOptions options;
  options.footprint = {{1, 2}, {false, false}};
  EXPECT_TRUE(refuses([&] { butterfly(Census{}, x, x, options); }, "is empty"));

  std::vector<Byte> other(12);
  const Plan apart = plan_butterfly(Slant{}, x, view(other, {3, 4}));
  EXPECT_TRUE(refuses([&] { apart(x, x); }, "overlaps"));
  EXPECT_TRUE(refuses([&] { sort(x, x); }, "does not take uint8"));
  EXPECT_TRUE(refuses([&] { scan(x, x); }, "does not take uint8"));
}

}  // namespace
}  // namespace bplg::test
