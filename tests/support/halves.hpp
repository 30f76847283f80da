// What the tests of 16-bit arrays share.
#pragma once

#include <bplg/core/error.hpp>

#include <cmath>

#include "tests/support/arrays.hpp"

namespace bplg::test {

inline constexpr ElementType float16 = ElementType::float16;
inline constexpr ElementType bfloat16 = ElementType::bfloat16;
inline constexpr ElementType complex32 = ElementType::complex32;
inline constexpr ElementType bcomplex32 = ElementType::bcomplex32;

// Whether `actual` is a result of float's accuracy, rounded once to its own type. Each part may be half a
// unit in its last place from the exact one. What it errs by beyond that must be within float's bound.
inline testing::AssertionResult is_rounded_once(const Array& actual, const Array& exact) {
  const bool binary16 = actual.type() == float16 || actual.type() == complex32;
  if (!binary16 && actual.type() != bfloat16 && actual.type() != bcomplex32) return is_close(actual, exact);
  const auto excess = [&](double got, double wanted) {
    if (!std::isfinite(got)) return HUGE_VAL;
    const int exponent = std::max(std::ilogb(got), binary16 ? -14 : -126);
    return std::max(std::abs(got - wanted) - std::ldexp(0.5, exponent - (binary16 ? 10 : 7)), 0.0);
  };
  const std::vector<std::complex<double>> got = actual.values(), wanted = exact.values();
  double error = 0, size = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    error += std::norm(
        std::complex(excess(got[i].real(), wanted[i].real()), excess(got[i].imag(), wanted[i].imag())));
    size += std::norm(wanted[i]);
  }
  return testing::AssertionResult(std::sqrt(error) <= tolerance(ElementType::float32) * std::sqrt(size))
         << detail::text("beyond one rounding to ", name_of(actual.type()), ", the relative error is ",
                         std::sqrt(error / size));
}

}  // namespace bplg::test
