// Roots of unity, e^(−2πi k / n), within 6e-17 in each part: half the last bit of a number near 1, or very
// nearly.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail {

// On the host, for any k and 0 < n < 2^60.
Complex<double> root_of_unity(Size k, Size n, double scale = 1);

template <class T>
Complex<T> root(Size k, Size n, double scale = 1) {
  const auto [re, im] = root_of_unity(k, n, scale);
  return {static_cast<T>(re), static_cast<T>(im)};
}

// An angle of k / n turns, as a whole number of quarter turns and a rest of part / (4 n) turns, at most an
// eighth either way. Reducing in integers keeps the symmetries of the roots exact.
struct ReducedAngle {
  int quarters;
  Size part;

  BPLG_FN constexpr ReducedAngle(Size k, Size n)
      : quarters(int{8 * k >= n} + int{8 * k >= 3 * n} + int{8 * k >= 5 * n} + int{8 * k >= 7 * n}),
        part(4 * k - quarters * n) {}

  // The root, from the cosine and sine of the rest.
  BPLG_FN constexpr Complex<double> root(double c, double s) const {
    switch (quarters % 4) {
      case 0:
        return {c, 0 - s};
      case 1:
        return {0 - s, -c};
      case 2:
        return {-c, s};
      default:
        return {s, c};
    }
  }
};

// At compile time, for 0 ≤ k < n, by Taylor series.
BPLG_FN constexpr Complex<double> constant_root(int k, int n) {
#if defined(__CUDACC__)
  using Wide = double;  // device code has no long double
  const Wide quarter_turn = 1.57079632679489661923;
#else
  using Wide = long double;
  const Wide quarter_turn = 1.57079632679489661923L;
#endif
  const ReducedAngle angle(k, n);
  const Wide x = quarter_turn * static_cast<Wide>(angle.part) / n;
  Wide c = 1;
  Wide s = 1;
  for (int term = 24; term > 0; term -= 2) {
    c = 1 - c * x * x / (term * (term - 1));
    s = 1 - s * x * x / (term * (term + 1));
  }
  return angle.root(static_cast<double>(c), static_cast<double>(s * x));
}

}  // namespace bplg::detail
