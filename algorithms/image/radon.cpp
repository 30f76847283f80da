#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/convolve/direct.hpp>
#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/image/call.hpp>
#include <bplg/algorithms/image/radon.hpp>
#include <bplg/algorithms/rfft.hpp>

#include <cmath>
#include <complex>

namespace bplg::image {
namespace {

using namespace detail;
using namespace detail::imaging;

constexpr double pi = 3.14159265358979323846;

Size diagonal_of(Size side) {
  return static_cast<Size>(std::ceil(std::sqrt(2.0) * static_cast<double>(side)));
}

Operand transposed(Operand array, const std::vector<int>& axes) {
  std::swap(array.shape[axes[0]], array.shape[axes[1]]);
  std::swap(array.strides[axes[0]], array.strides[axes[1]]);
  return array;
}

std::vector<int> check_arrays(const char* function, const InputView& in, const OutputView& out,
                              const Options& options) {
  check_real(function, in);
  check_real(function, out);
  std::vector<int> axes = volume_axes(options, in.rank(), 2, function);
  if (in.rank() != out.rank())
    fail(function, " needs an input and an output of one rank, but got ", in.shape(), " and ", out.shape());
  return axes;
}

template <class T>
std::vector<T> turns_of(const std::vector<double>& theta, Size count) {
  if (!theta.empty() && static_cast<Size>(theta.size()) != count)
    fail("theta has ", theta.size(), " angles, but the sinogram has ", count);
  std::vector<T> turns;
  for (Size k = 0; k < count; ++k) {
    const double degrees =
        theta.empty() ? static_cast<double>(k) * (180 / static_cast<double>(count)) : theta[k];
    check_finite("each angle", degrees);
    turns.insert(turns.end(), {static_cast<T>(std::cos(degrees * (pi / 180))),
                               static_cast<T>(std::sin(degrees * (pi / 180)))});
  }
  return turns;
}

// What the ramp is multiplied by at bin k of n. The windows are NumPy's, which are not quite symmetric there.
double taper(RadonFilter filter, Size k, Size n) {
  const auto window = [&](double level) {
    const auto at = [&](Size bin) {
      return std::cos(2 * pi * static_cast<double>((bin + n / 2) % n) / static_cast<double>(n - 1));
    };
    return level - (1 - level) * (at(k) + at(n - k)) / 2;
  };
  const double angle = pi * static_cast<double>(k) / static_cast<double>(n);
  if (filter == RadonFilter::shepp_logan) return k == 0 ? 1 : std::sin(angle) / angle;
  if (filter == RadonFilter::cosine) return std::cos(angle);
  if (filter == RadonFilter::hamming || filter == RadonFilter::hann)
    return window(filter == RadonFilter::hann ? 0.5 : 0.54);
  if (filter != RadonFilter::ramp)
    fail("the filter must be ramp, shepp_logan, cosine, hamming, hann or none, but is ",
         static_cast<int>(filter));
  return 1;
}

// The filter's impulse response, with a period of n. The ramp's is that of Kak and Slaney's equation 61.
std::vector<double> response_of(RadonFilter filter, Size n) {
  std::vector<double> response(n);
  response[0] = filter == RadonFilter::none ? 1 : 0.5;
  if (filter == RadonFilter::none) return response;
  for (Size k = 1; k < n; k += 2)
    response[k] = -2 / std::pow(pi * static_cast<double>(std::min(k, n - k)), 2);
  std::vector<std::complex<double>> spectrum(n / 2 + 1);
  rfft(view(response), view(spectrum));
  for (Size k = 0; k <= n / 2; ++k) spectrum[k] *= taper(filter, k, n);
  irfft(view(spectrum), view(response));
  return response;
}

// From (angle, bin) to `length` filtered bins, of which the input's are the middle ones.
template <class T>
Operand filtered(Planner& planner, const Operand& sinogram, const std::vector<int>& axes, Size length,
                 RadonFilter filter) {
  const int axis = axes[1];
  const Size bins = sinogram.shape[axis], lead = length / 2 - bins / 2,
             period = std::max<Size>(64, next_power_of_two(2 * length));
  Dims like = row_major_strides(sinogram.shape), shape = sinogram.shape;
  like[axis] = 0;
  const Operand rows = planner.scratch(element_type_of<T>, shape, like);
  sweep(planner, {make_pointwise<T>(Resize{})}, {sinogram}, {rows});

  // Each output meets every input, so this is the valid part of a convolution with that much of the response.
  const std::vector<double> response = response_of(filter, period);
  std::vector<T> weights;
  for (Size gap = 1 - bins - lead; gap < length - lead; ++gap)
    weights.push_back(static_cast<T>(response[(gap + period) % period]));
  shape[axis] = length;
  const Operand result = planner.scratch(element_type_of<T>, shape, like);
  ConvolveOptions valid(ConvolveMode::valid);
  valid.axes = {axis};
  convolve_by_fft(planner, rows, view(weights), result, valid, true);
  return result;
}

template <class T>
Operand spline_of(Planner& planner, const Operand& rows, int axis) {
  const Size n = rows.shape[axis];
  if (n < 4) fail("cubic interpolation needs at least 4 bins, but there are ", n);
  std::vector<T> gains(n);
  for (Size i = 2; i < n; ++i) gains[i] = 1 / (4 - gains[i - 1]);
  Dims shape = rows.shape;
  shape[axis] += 2;
  Operand coefficients = planner.scratch(rows.type, shape, rows.strides);
  sweep(planner, {make_serial<T>(SplineCoefficients<T>{gains}, {axis}, n)}, {rows}, {coefficients});
  return coefficients;
}

}  // namespace

Size radon_bins(Size height, Size width, bool circle) {
  return circle ? std::min(height, width) : diagonal_of(std::max(height, width));
}

Plan plan_radon(const InputView& in, const OutputView& out, const RadonOptions& options) {
  const std::vector<int> axes = check_arrays("radon", in, out, options);
  const Size bins = radon_bins(in.shape()[axes[0]], in.shape()[axes[1]], options.circle);
  if (out.shape()[axes[0]] != bins)
    fail("radon of shape ", in.shape(), " gives ", bins, " bins along axis ", axes[0],
         ", but the output has shape ", out.shape());
  Planner planner(options, {in}, {out});
  Operand image = shares_memory(in, out) ? copied(planner, planner.input()) : planner.input();
  for (const int axis : axes) {
    if (options.circle) image = slice(image, axis, (image.shape[axis] - bins + 1) / 2, bins);
  }
  const Step step = in_precision(needs_double(in, out), [&](auto zero) {
    using T = decltype(zero);
    const std::vector<T> turns = turns_of<T>(options.theta, out.shape()[axes[1]]);
    const Size row = image.shape[axes[0]] / 2, column = image.shape[axes[1]] / 2;
    return make_gather<T>(Project<T>{turns, static_cast<T>(row), static_cast<T>(column),
                                     static_cast<T>(options.scale), static_cast<int>(bins)},
                          axes);
  });
  sweep(planner, {step}, {image}, {transposed(planner.output(), axes)});
  return planner.finish();
}

void radon(const InputView& in, const OutputView& out, const RadonOptions& options) {
  cached_plan(key_of("radon", in, out, options) << options.theta << options.circle << options.scale,
              [&] { return plan_radon(in, out, options); })(in, out, options.run);
}

Plan plan_iradon(const InputView& in, const OutputView& out, const IradonOptions& options) {
  const std::vector<int> axes = check_arrays("iradon", in, out, options);
  const Size side = out.shape()[axes[0]], angles = in.shape()[axes[1]], given = in.shape()[axes[0]];
  if (out.shape()[axes[1]] != side)
    fail("iradon gives a square image, but the output has shape ", out.shape());
  if (angles == 0 || given == 0)
    fail("iradon needs at least one bin and one angle, but got the shape ", in.shape());
  if (options.interpolation < Interpolation::linear || options.interpolation > Interpolation::cubic)
    fail("the interpolation must be linear, nearest or cubic, but is ",
         static_cast<int>(options.interpolation));
  Planner planner(options, {in}, {out});
  if (in.size() == 0 && out.size() == 0) return planner.finish();
  return in_precision(needs_double(in, out), [&](auto zero) {
    using T = decltype(zero);
    const std::vector<T> turns = turns_of<T>(options.theta, angles);
    const Size bins = options.circle ? diagonal_of(given) : given, centre = side / 2;
    Operand rows = filtered<T>(planner, transposed(planner.input(), axes), axes, bins, options.filter);
    if (options.interpolation == Interpolation::cubic) rows = spline_of<T>(planner, rows, axes[1]);
    const auto step_of = [&](auto op) {
      op = {turns, static_cast<T>(options.scale * pi / static_cast<double>(2 * angles)),
            static_cast<T>(centre * centre * (options.circle ? 1 : 4)), static_cast<int>(bins),
            static_cast<int>(centre)};
      return make_gather<T>(op, axes);
    };
    sweep(planner,
          {options.interpolation == Interpolation::nearest  ? step_of(BackProject<T, 0>{})
           : options.interpolation == Interpolation::linear ? step_of(BackProject<T, 1>{})
                                                            : step_of(BackProject<T, 3>{})},
          {rows}, {planner.output()});
    return planner.finish();
  });
}

void iradon(const InputView& in, const OutputView& out, const IradonOptions& options) {
  cached_plan(key_of("iradon", in, out, options) << options.theta << options.circle << options.scale
                                                 << options.filter << options.interpolation,
              [&] { return plan_iradon(in, out, options); })(in, out, options.run);
}

}  // namespace bplg::image
