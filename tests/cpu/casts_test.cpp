// The CPU's conversions of 16-bit floats, beside the definitions of the two formats.
#include <bplg/cpu/kernels/copy.hpp>

#include <cmath>
#include <random>

#include "tests/cpu/sets.hpp"

namespace bplg::test {
namespace {

using detail::cpu::Isa;
using detail::cpu::Plane;
using Bits = std::vector<std::uint16_t>;

struct Format {
  ElementType real, complex;
  int fraction_bits;

  int infinity() const { return 0x7fff >> fraction_bits << fraction_bits; }

  // Infinity counts as the next power of two, to which the greatest number is a neighbour.
  double value_of(int bits) const {
    const int exponent = (bits & 0x7fff) >> fraction_bits, fraction = bits % (1 << fraction_bits);
    const double size = std::ldexp(fraction + (exponent == 0 ? 0 : 1 << fraction_bits),
                                   std::max(exponent, 1) - (0x3fff >> fraction_bits) - fraction_bits);
    return bits >= 0x8000 ? -size : size;
  }
};
constexpr Format formats[] = {{ElementType::float16, ElementType::complex32, 10},
                              {ElementType::bfloat16, ElementType::bcomplex32, 7}};

template <class T>
Plane line_of(std::vector<T>& values) {
  return {reinterpret_cast<std::byte*>(values.data()), sizeof(T), 0};
}

TEST(Casts, WidenEverySixteenBitFloatExactly) {
  Bits all(0x10000);
  for (int bits = 0; bits < 0x10000; ++bits) all[bits] = bits;
  for_each_set(true, [&](Isa isa) {
    for (const Format& format : formats) {
      std::vector<float> wide(all.size());
      load_values(isa, format.real, line_of(all), line_of(wide), 0x10000, 1);
      for (const int bits : all) {
        const int past = (bits & 0x7fff) - format.infinity();
        const float x = wide[bits];
        ASSERT_TRUE(past > 0    ? std::isnan(x)
                    : past == 0 ? std::isinf(x)
                                : x == format.value_of(bits))
            << bits;
        ASSERT_EQ(std::signbit(x), bits >= 0x8000) << bits;
      }
    }
  });
}

TEST(Casts, RoundToTheNearestAndTiesToEven) {
  for (const Format& format : formats) {
    std::vector<float> wide;
    Bits expected;
    for (int bits = 0; bits < 0x10000; ++bits) {
      if ((bits & 0x7fff) >= format.infinity()) continue;
      const auto tie = static_cast<float>((format.value_of(bits) + format.value_of(bits + 1)) / 2);
      wide.insert(wide.end(), {std::nextafter(tie, 0.0F), tie, std::nextafter(tie, tie * INFINITY)});
      for (const int each : {bits, bits + bits % 2, bits + 1}) expected.push_back(each);
    }
    wide.push_back(INFINITY);
    expected.push_back(format.infinity());
    // Rounding their bits would give infinity and zero.
    for (const unsigned nan : {0x7f800001U, 0xffffffffU}) wide.push_back(detail::bit_cast<float>(nan));
    for_each_set(true, [&](Isa isa) {
      Bits rounded(wide.size());
      store_values(isa, format.real, line_of(wide), line_of(rounded), static_cast<Size>(wide.size()), 1);
      for (; rounded.size() > expected.size(); rounded.pop_back())
        EXPECT_GT(rounded.back() & 0x7fff, format.infinity());
      EXPECT_TRUE(rounded == expected) << name_of(format.real);
    });
  }
}

TEST(Casts, TakeAnyLayoutAndTouchNothingElse) {
  std::mt19937 random(16);
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  for_each_set(false, [&](Isa isa) {
    for (int trial = 0; trial < 200; ++trial) {
      const Format& format = formats[below(2)];
      const int parts = 1 + below(2), rows = 1 + below(below(2) == 0 ? 20 : 300), lines = 1 + below(40);
      // In values: by rows or by lines, with or without gaps.
      const auto strides = [&] {
        const int step = 1 + below(4) / 3, gap = 3 * below(2);
        return below(2) == 0 ? std::pair(step, rows * step + gap) : std::pair(lines * step + gap, step);
      };
      const auto narrow = strides(), wide = strides();
      Bits given(std::size_t{4} * (rows + 3) * (lines + 3), 0xffff), back = given;
      std::vector<float> expected(given.size(), -1), widened = expected;
      for (int i = 0; i < rows * lines * parts; ++i) {
        const auto place = [&](std::pair<int, int> by) {
          return (i / parts % rows * by.first + i / parts / rows * by.second) * parts + i % parts;
        };
        given[place(narrow)] = below(format.infinity());
        expected[place(wide)] = static_cast<float>(format.value_of(given[place(narrow)]));
      }
      const auto plane = [&](auto& values, std::pair<int, int> by) {
        const Plane line = line_of(values);
        return Plane{line.data, by.first * parts * line.row, by.second * parts * line.row};
      };
      const ElementType type = parts == 1 ? format.real : format.complex;
      load_values(isa, type, plane(given, narrow), plane(widened, wide), rows, lines);
      store_values(isa, type, plane(widened, wide), plane(back, narrow), rows, lines);
      ASSERT_TRUE(widened == expected && back == given) << "trial " << trial;
    }
  });
}

}  // namespace
}  // namespace bplg::test
