// The definitions, term by term, as SciPy's manual states them.
#include <cmath>

#include "tests/transforms/suite.hpp"

namespace bplg::test {
namespace {

using Wide = std::complex<long double>;

// e^(2πi m / period), as the product of two entries of short tables.
class Circle {
 public:
  explicit Circle(Size period) : period_(period) {
    const long double step = 2 * std::acos(-1.0L) / period;
    for (Size m = 0; m < std::min(fine_size, period); ++m) fine_.push_back(std::polar(1.0L, step * m));
    for (Size m = 0; m < period; m += fine_size) coarse_.push_back(std::polar(1.0L, step * m));
  }

  Wide operator()(Size m) const { return coarse_[m % period_ / fine_size] * fine_[m % period_ % fine_size]; }

 private:
  static constexpr Size fine_size = 512;

  Size period_;
  std::vector<Wide> fine_, coarse_;
};

Size period_of(const Transform& transform, Size n) {
  if (!transform.has_types()) return n;
  if (transform.type == 1) return 2 * (transform.is_cosine() ? n - 1 : n + 1);
  return transform.type == 4 ? 8 * n : 4 * n;
}

long double cosine_weight(int type, const Circle& circle, Size n, Size j, Size k) {
  if (type == 1) return (j == 0 || j == n - 1 ? 1 : 2) * circle(j * k).real();
  if (type == 2) return 2 * circle(k * (2 * j + 1)).real();
  if (type == 3) return (j == 0 ? 1 : 2) * circle(j * (2 * k + 1)).real();
  return 2 * circle((2 * j + 1) * (2 * k + 1)).real();
}

long double sine_weight(int type, const Circle& circle, Size n, Size j, Size k) {
  if (type == 1) return 2 * circle((j + 1) * (k + 1)).imag();
  if (type == 2) return 2 * circle((k + 1) * (2 * j + 1)).imag();
  if (type == 3) return (j == n - 1 ? 1 : 2) * circle((j + 1) * (2 * k + 1)).imag();
  return 2 * circle((2 * j + 1) * (2 * k + 1)).imag();
}

Wide term(const Transform& transform, const Circle& circle, Size n, Size j, Size k, Wide x) {
  switch (transform.function) {
    case Function::fft:
    case Function::rfft:
      return x * std::conj(circle(j * k));
    case Function::ifft:
      return x * circle(j * k) / static_cast<long double>(n);
    case Function::irfft:
      return (j == 0 || 2 * j == n ? 1 : 2) * (x * circle(j * k)).real() / n;
    case Function::dht:
      return x * (circle(j * k).real() + circle(j * k).imag());
    case Function::dct:
      return x * cosine_weight(transform.type, circle, n, j, k);
    case Function::dst:
      return x * sine_weight(transform.type, circle, n, j, k);
    default:
      detail::fail("there is no direct sum for ", transform);
  }
}

}  // namespace

std::vector<std::complex<double>> direct_sums(const Transform& transform,
                                              const std::vector<std::complex<double>>& x, Size length,
                                              const std::vector<Size>& bins) {
  const Circle circle(period_of(transform, length));
  std::vector<Wide> sums(bins.size());
  for (Size j = 0; j < static_cast<Size>(x.size()); ++j) {
    if (x[j] == 0.0) continue;
    for (std::size_t i = 0; i < bins.size(); ++i)
      sums[i] += term(transform, circle, length, j, bins[i], x[j]);
  }
  return {sums.begin(), sums.end()};
}

}  // namespace bplg::test
