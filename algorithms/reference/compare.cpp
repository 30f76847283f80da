#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/algorithms/reference/elements.hpp>

#include <cmath>
#include <iomanip>
#include <limits>

namespace bplg {
namespace {

using detail::Wide;

constexpr long double infinity = std::numeric_limits<long double>::infinity();

bool is_nan(const Wide& value) { return std::isnan(value.real()) || std::isnan(value.imag()); }
bool is_finite(const Wide& value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

long double squared(const Wide& value) { return value.real() * value.real() + value.imag() * value.imag(); }

long double squared_distance(const Wide& a, const Wide& b) {
  if (is_finite(a) && is_finite(b)) return squared(a - b);
  return a == b || (is_nan(a) && is_nan(b)) ? 0 : infinity;
}

Dims index_of(Size position, const Dims& shape) {
  Dims index = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    index[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return index;
}

std::string spell(const Wide& value) {
  std::ostringstream text;
  // Whole numbers are spelt in full, since two 64-bit integers may differ in the last digit only.
  text << std::setprecision(value.real() == std::floor(value.real()) ? 20 : 17) << value.real();
  if (value.imag() != 0) text << std::showpos << std::setprecision(17) << value.imag() << 'i';
  return text.str();
}

}  // namespace

Comparison compare(const reference::Input& actual, const reference::Input& expected) {
  if (actual.shape() != expected.shape()) {
    detail::fail("compare needs two arrays of one shape, but got ", actual.shape(), " and ",
                 expected.shape());
  }
  std::vector<Wide> got(actual.size());
  std::vector<Wide> wanted(actual.size());
  detail::read_elements(actual, got.data());
  detail::read_elements(expected, wanted.data());
  if (got.empty()) return {};

  long double error = 0;
  long double size = 0;
  long double largest = 0;
  Size worst = 0;
  for (Size i = 0; i < actual.size(); ++i) {
    const long double distance = squared_distance(got[i], wanted[i]);
    error += distance;
    if (is_finite(wanted[i])) size += squared(wanted[i]);
    if (distance > largest) {
      largest = distance;
      worst = i;
    }
  }
  const long double relative = error == 0 ? 0 : size == 0 ? infinity : std::sqrt(error / size);
  return {static_cast<double>(relative), static_cast<double>(std::sqrt(largest)),
          index_of(worst, actual.shape()), got[worst], wanted[worst]};
}

std::ostream& operator<<(std::ostream& stream, const Comparison& comparison) {
  if (comparison.largest_error == 0) return stream << "relative L2 error 0; every element agrees";
  return stream << detail::text(std::setprecision(3), "relative L2 error ", comparison.relative_error,
                                "; the largest error is ", comparison.largest_error, ", at ",
                                comparison.worst_index, ": ", spell(comparison.worst_actual), " for ",
                                spell(comparison.worst_expected));
}

}  // namespace bplg
