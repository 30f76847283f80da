// A root is one from a table, turned by a small angle δ whose series are short:
//
//   cos(a + δ) = cos a + (cos a · (cos δ − 1) − sin a · sin δ)
//
// The table also has what rounding took from each entry, so only the last sum rounds noticeably.
#include <bplg/algorithms/fft/roots.hpp>
#include <bplg/core/immortal.hpp>

#include <cmath>

namespace bplg::detail {
namespace {

constexpr long double quarter_turn = 1.57079632679489661923132L;
constexpr int steps =
    128;  // in a quarter turn. Then |δ| < 0.0062, and the series' next terms are under 1e-19.

struct FirstOctant {
  struct Entry {
    double cos, sin, cos_rest, sin_rest;
  } entries[steps / 2 + 1] = {};

  FirstOctant() {
    for (int j = 0; j <= steps / 2; ++j) {
      const long double c = std::cos(quarter_turn * j / steps);
      const long double s = std::sin(quarter_turn * j / steps);
      Entry& entry = entries[j];
      entry.cos = static_cast<double>(c);
      entry.sin = static_cast<double>(s);
      entry.cos_rest = static_cast<double>(c - entry.cos);
      entry.sin_rest = static_cast<double>(s - entry.sin);
    }
  }
};

}  // namespace

Complex<double> root_of_unity(Size k, Size n, double scale) {
  if (k <= -n || k >= n) k %= n;
  const ReducedAngle angle(k < 0 ? k + n : k, n);
  const auto part = static_cast<unsigned long long>(std::abs(angle.part));
  const double per_part = 1 / static_cast<double>(n);
  // The nearest step, from the whole half steps.
  const int j =
      (static_cast<int>(static_cast<double>(std::abs(angle.part)) * per_part * (2 * steps)) + 1) / 2;
  // The products may wrap, but their difference is under n.
  const auto rest = static_cast<Size>(part * steps - static_cast<unsigned long long>(n) * j);
  const double d = static_cast<double>(rest) * per_part * static_cast<double>(quarter_turn / steps);
  const double square = d * d;
  const double sin_d = d + d * square * (-1.0 / 6 + square * (1.0 / 120));
  const double cos_d_less_1 = square * (-0.5 + square * (1.0 / 24 - square * (1.0 / 720)));

  const FirstOctant::Entry& a = immortal<FirstOctant>().entries[j];
  const double c = a.cos + (a.cos_rest + (a.cos * cos_d_less_1 - a.sin * sin_d));
  const double s = a.sin + (a.sin_rest + (a.sin * cos_d_less_1 + a.cos * sin_d));
  return angle.root(c * scale, (angle.part < 0 ? -s : s) * scale);
}

}  // namespace bplg::detail
