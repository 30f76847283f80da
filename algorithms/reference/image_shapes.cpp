// The functions whose outputs may each depend on the whole image.
#include <bplg/algorithms/reference/image_calls.hpp>

#include <Eigen/LU>
#include <cmath>

namespace bplg::reference::image {
namespace {

using namespace bplg::image;
using namespace detail::plain;

constexpr long double pi = 3.14159265358979323846264338327950288L;

long double angle_of(const RadonOptions& options, Size k, Size count) {
  return (options.theta.empty() ? 180.0L * k / count : options.theta.at(k)) * pi / 180;
}

// Of the spectrum of n points that iradon multiplies by, the real part of the inverse transform.
std::vector<long double> response_of(RadonFilter filter, Size n) {
  std::vector<long double> response(n), cosines(n);
  for (Size k = 0; k < n; ++k) cosines[k] = std::cos(2 * pi * k / n);
  for (Size k = 0; k < n; ++k) {
    long double gain = 0.5;
    for (Size j = 1; j < n / 2; j += 2) gain -= 4 * cosines[j * k % n] / (pi * j * pi * j);
    const Size shifted = (k + n / 2) % n;
    const long double frequency = pi * (k < n / 2 ? k : k - n) / n,
                      bell = std::cos(2 * pi * shifted / (n - 1));
    if (filter == RadonFilter::shepp_logan && k > 0) gain *= std::sin(frequency) / frequency;
    if (filter == RadonFilter::cosine) gain *= std::sin(pi * shifted / n);
    if (filter == RadonFilter::hamming) gain *= 0.54L - 0.46L * bell;
    if (filter == RadonFilter::hann) gain *= (1 - bell) / 2;
    for (Size j = 0; j < n; ++j)
      response[j] += (filter == RadonFilter::none ? 1 : gain) * cosines[j * k % n] / n;
  }
  return response;
}

using Line = Eigen::Matrix<long double, Eigen::Dynamic, 1>;
using Matrix = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;

// From values to the second derivatives of their spline, whose third is continuous next to each end.
Matrix spline_matrix(Size n) {
  if (n < 4) detail::fail("cubic interpolation needs at least 4 bins, but there are ", n);
  Matrix left = Matrix::Zero(n, n), right = left;
  for (Size i = 1; i < n - 1; ++i) {
    left.row(i).segment(i - 1, 3) << 1, 4, 1;
    right.row(i).segment(i - 1, 3) << 6, -12, 6;
  }
  left.row(0).head(3) << 1, -2, 1;
  left.row(n - 1).tail(3) << 1, -2, 1;
  return left.partialPivLu().solve(right);
}

template <class T>
void diffuse(const Box& x, Box& y, T black, T white) {
  const Size height = x.shape[0], width = x.shape[1];
  std::vector<T> work(x.values.begin(), x.values.end());
  for (T& value : work) value -= black;
  each_point(x.shape, [&](const Point& p) {
    const T value = work[p[0] * width + p[1]];
    y[p] = value >= (white - black) / 2;
    const T error = !std::isfinite(value) ? 0 : y[p] != 0 ? value - (white - black) : value;
    const auto pass = [&](Size row, Size column, T sixteenths) {
      if (row < height && column >= 0 && column < width)
        work[row * width + column] += error * sixteenths / 16;
    };
    pass(p[0], p[1] + 1, 7);
    pass(p[0] + 1, p[1] - 1, 3);
    pass(p[0] + 1, p[1], 5);
    pass(p[0] + 1, p[1] + 1, 1);
  });
}

}  // namespace

void regional_maxima(const Input& in, const Output& out, const MaximaOptions& options) {
  map_images(in, out, image_axes(options, in.rank()), [&](const Box& x, Box& y) {
    long double least = NAN;
    for (const long double value : x.values) least = std::fmin(least, value);
    each_point(x.shape, [&](const Point& p) { y[p] = x[p] > least; });
    for (bool changed = true; std::exchange(changed, false);) {
      each_point(x.shape, [&](const Point& p) {
        std::size_t number = 0;
        each_point(Point(p.size(), 3), [&](Point q) {
          const auto moved = static_cast<int>(q.size() - std::count(q.begin(), q.end(), 1));
          const bool counts = options.footprint.shape.empty()
                                  ? options.connectivity == 0 || moved <= options.connectivity
                                  : options.footprint.mask.empty() || options.footprint.mask.at(number++);
          for (std::size_t a = 0; a < p.size(); ++a) q[a] += p[a] - 1;
          const bool beats =
              x.holds(q) ? counts && (x[q] > x[p] || (x[q] == x[p] && y[q] == 0)) : !options.allow_borders;
          if (beats && std::exchange(y[p], 0) != 0) changed = true;
        });
      });
    }
  });
}

void distance_transform_edt(const Input& in, const Output& out, const DistanceOptions& options) {
  map_images(in, out, image_axes(options, in.rank()), [&](const Box& x, Box& y) {
    y = Box(y.shape, INFINITY);
    each_point(x.shape, [&](const Point& zero) {
      if (x[zero] != 0) return;
      std::vector<long double> spacing;
      for (std::size_t a = 0; a < zero.size(); ++a) spacing.push_back(for_axis(options.sampling, a, 1.0));
      each_point(x.shape, [&](const Point& p) {
        long double square = 0;
        for (std::size_t a = 0; a < p.size(); ++a)
          square += (p[a] - zero[a]) * spacing[a] * (p[a] - zero[a]) * spacing[a];
        y[p] = std::min(y[p], std::sqrt(square));
      });
    });
  });
}

void radon(const Input& in, const Output& out, const RadonOptions& options) {
  map_images(in, out, image_axes(options, in.rank(), 2), [&](const Box& x, Box& y) {
    // The image is cropped or padded to a square, which is then turned.
    const Size side = y.shape[0], centre = side / 2;
    Box square({side, side});
    const auto shift = [&](Size n) { return options.circle ? (n - side + 1) / 2 : n / 2 - centre; };
    each_point(square.shape, [&](const Point& p) {
      square[p] = x.extended({p[0] + shift(x.shape[0]), p[1] + shift(x.shape[1])}, {Border::constant});
    });
    each_point(y.shape, [&](const Point& p) {
      const long double angle = angle_of(options, p[1], y.shape[1]), cos = std::cos(angle),
                        sin = std::sin(angle);
      for (Size row = -centre, column = p[0] - centre; row < side - centre; ++row)
        y[p] += options.scale *
                square.interpolated({centre + cos * row - sin * column, centre + cos * column + sin * row});
    });
  });
}

void iradon(const Input& in, const Output& out, const IradonOptions& options) {
  map_images(in, out, image_axes(options, in.rank(), 2), [&](const Box& x, Box& y) {
    const Size given = x.shape[0], angles = x.shape[1], radius = y.shape[0] / 2;
    const Size n = options.circle ? static_cast<Size>(std::ceil(std::sqrt(2.0L) * given)) : given,
               middle = n / 2;
    Size period = 64;
    while (period < 2 * n) period *= 2;
    const std::vector<long double> response = response_of(options.filter, period);
    const Matrix spline =
        options.interpolation == Interpolation::cubic ? spline_matrix(n) : Matrix::Zero(n, n);
    for (Size k = 0; k < angles; ++k) {
      Line line = Line::Zero(n);
      each_point({n, given}, [&](const Point& p) {
        line[p[0]] += x[{p[1], k}] * response[(p[0] - (p[1] + middle - given / 2) + period) % period];
      });
      const Line bend = spline * line;
      const long double angle = angle_of(options, k, angles), cos = std::cos(angle), sin = std::sin(angle);
      each_point(y.shape, [&](const Point& p) {
        const Size row = p[0] - radius, column = p[1] - radius;
        const long double place = middle + column * cos - row * sin;
        if (place < 0 || place > n - 1 || (options.circle && row * row + column * column > radius * radius))
          return;
        const auto i = static_cast<Size>(place), j = std::min(i + 1, n - 1);
        const long double t = options.interpolation == Interpolation::nearest ? place - i > 0.5L : place - i,
                          u = 1 - t;
        y[p] += (u * line[i] + t * line[j] + ((u * u - 1) * u * bend[i] + (t * t - 1) * t * bend[j]) / 6) *
                options.scale * pi / (2 * angles);
      });
    }
  });
}

void dither(const Input& in, const Output& out, const Options& options) {
  const std::pair<double, double> ends = ends_of(in.type());
  const bool in_double =
      size_of(in.type()) == 8 || (detail::holds_integers(in.type()) && size_of(in.type()) == 4);
  map_images(in, out, image_axes(options, in.rank(), 2), [&](const Box& x, Box& y) {
    in_double ? diffuse(x, y, ends.first, ends.second)
              : diffuse(x, y, static_cast<float>(ends.first), static_cast<float>(ends.second));
  });
}

}  // namespace bplg::reference::image
