#include <bplg/algorithms/fft/roots.hpp>

#include <cmath>

namespace bplg::detail {

Complex<double> root_of_unity(Size k, Size n) {
  k %= n;
  const ReducedAngle angle(k < 0 ? k + n : k, n);
  const long double x = 1.57079632679489661923132L * static_cast<long double>(angle.part) / n;
  // The functions of long double cost ten times as much. Split x into a double and a correction instead.
  const auto head = static_cast<double>(x);
  const auto tail = static_cast<double>(x - head);
  const double c = std::cos(head);
  const double s = std::sin(head);
  return angle.root(c - tail * s, s + tail * c);
}

}  // namespace bplg::detail
