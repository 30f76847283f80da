#include "cli/accuracy.hpp"

#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/convolve/extents.hpp>
#include <bplg/algorithms/reference/elements.hpp>

#include <cmath>

#include "cli/types.hpp"

namespace bplg::cli {
namespace {

std::vector<detail::Wide> elements_of(const InputView& array) {
  std::vector<detail::Wide> values(array.size());
  detail::read_elements(array, values.data());
  return values;
}

// Where element `position` of an array of shape `from` falls in one of shape `to`, which is the same but for
// axes of length 1.
Size folded(Size position, const Dims& from, const Dims& to) {
  Size result = 0;
  Size stride = 1;
  for (int axis = from.size() - 1; axis >= 0; --axis) {
    if (to[axis] > 1) result += position % from[axis] * stride;
    position /= from[axis];
    stride *= to[axis];
  }
  return result;
}

Dims batch_of(Dims shape, const std::vector<int>& axes) {
  for (const int axis : axes) shape[axis] = 1;
  return shape;
}

// Σ |x|^power over each line.
std::vector<long double> line_sums(const InputView& array, const Dims& shape, const Dims& batch, int power) {
  std::vector<long double> sums(detail::checked_count(batch));
  Size position = 0;
  for (const detail::Wide& value : elements_of(array))
    sums[folded(position++, shape, batch)] += power == 2 ? std::norm(value) : std::abs(value);
  return sums;
}

// Σ (‖a‖₂ ‖b‖₁)² over the output's lines, where the two shapes are the inputs' at the output's rank.
long double squared_bound(const InputView& a, const Dims& a_shape, const InputView& b, const Dims& b_shape,
                          const Dims& batch, const std::vector<int>& axes) {
  const Dims a_batch = batch_of(a_shape, axes);
  const Dims b_batch = batch_of(b_shape, axes);
  const std::vector<long double> energies = line_sums(a, a_shape, a_batch, 2);
  const std::vector<long double> gains = line_sums(b, b_shape, b_batch, 1);
  long double sum = 0;
  for (Size line = 0, lines = detail::checked_count(batch); line < lines; ++line) {
    const long double gain = gains[folded(line, batch, b_batch)];
    sum += energies[folded(line, batch, a_batch)] * gain * gain;
  }
  return sum;
}

double convolution_error(const InputView& a, const InputView& b, const InputView& actual,
                         const InputView& expected, const Settings& settings) {
  const detail::Extents shapes = detail::extents_of(a.shape(), b.shape(), narrow<ConvolveOptions>(settings));
  const Dims batch = batch_of(shapes.output, settings.axes);
  // Convolution commutes, so the bound holds either way round.
  const long double bound = std::min(squared_bound(a, shapes.signal, b, shapes.filter, batch, settings.axes),
                                     squared_bound(b, shapes.filter, a, shapes.signal, batch, settings.axes));
  const std::vector<detail::Wide> got = elements_of(actual);
  const std::vector<detail::Wide> wanted = elements_of(expected);
  long double error = 0;
  for (std::size_t i = 0; i < got.size(); ++i) error += std::norm(got[i] - wanted[i]);
  const auto relative = static_cast<double>(std::sqrt(error / bound));
  return std::isnan(relative) ? HUGE_VAL : relative;
}

}  // namespace

double error_limit(ElementType type) {
  if (detail::holds_integers(type)) return 0;
  // These are computed in float and rounded once, which costs at most half of this.
  if (type == ElementType::float16) return 0x1p-10;
  if (type == ElementType::bfloat16) return 0x1p-7;
  return is_wide(type) ? 2e-15 : 1e-6;
}

ElementType reference_type(ElementType type) {
  return detail::holds_integers(type) ? type : floating_type(holds_complex(type), true);
}

Accuracy accuracy_of(const Function& function, const std::vector<InputView>& inputs, const InputView& actual,
                     const InputView& expected, const Settings& settings) {
  const Comparison comparison = compare(actual, expected);
  if (function.name != "convolve" || comparison.largest_error == 0)
    return {comparison, comparison.relative_error};
  return {comparison, convolution_error(inputs[0], inputs[1], actual, expected, settings)};
}

}  // namespace bplg::cli
