// The functions whose outputs each read one element, or one window.
#include <bplg/algorithms/reference/image_calls.hpp>

#include <cmath>

namespace bplg::reference::image {
namespace {

using namespace bplg::image;
using namespace detail::plain;

// Calls f(element of `box`, what it meets) for one output. A `direction` of −1 reverses the box.
void each_tap(const Box& x, const Point& point, const Box& box, int direction, const FilterOptions& options,
              const std::function<void(const Point&, long double)>& f) {
  if (box.shape.size() != point.size())
    detail::fail("a window of shape ", Dims(box.shape), " needs ", point.size(), " axes");
  each_point(box.shape, [&](const Point& tap) {
    if (box[tap] == 0) return;
    Point source = point;
    for (std::size_t a = 0; a < tap.size(); ++a)
      source[a] += direction * (tap[a] - box.shape[a] / 2 - for_axis(options.origin, a, 0));
    f(tap, x.extended(source, options.mode, options.cval));
  });
}

Box weighted(const Box& x, const Box& weights, int direction, const FilterOptions& options) {
  Box y(x.shape);
  each_point(x.shape, [&](const Point& point) {
    each_tap(x, point, weights, direction, options,
             [&](const Point& tap, long double value) { y[point] += weights[tap] * value; });
  });
  return y;
}

Box along(const Box& x, std::size_t axis, const std::vector<long double>& weights, int direction,
          const FilterOptions& options) {
  Box line(Point(x.shape.size(), 1));
  line.shape[axis] = static_cast<Size>(weights.size());
  line.values = weights;
  return weighted(x, line, direction, options);
}

Box sobel_of(Box x, std::size_t axis, const FilterOptions& options) {
  x = along(x, axis, {-1, 0, 1}, 1, options);
  for (std::size_t a = 0; a < x.shape.size(); ++a) x = a == axis ? x : along(x, a, {1, 2, 1}, 1, options);
  return x;
}

Box box_for(const Footprint& footprint, std::size_t rank) {
  Point shape;
  for (std::size_t a = 0; a < rank; ++a) shape.push_back(for_axis(footprint.shape, a, Size{1}));
  Box box(shape, 1);
  for (std::size_t i = 0; i < footprint.mask.size(); ++i) box.values.at(i) = footprint.mask[i] ? 1 : 0;
  return box;
}

// Without a rank, the median.
Box ranked(const Box& x, std::optional<Size> rank, const Footprint& footprint, int direction,
           const MorphologyOptions& options) {
  const Box box = box_for(footprint, x.shape.size());
  Box y(x.shape), heights(box.shape);
  std::copy_n(options.structure.begin(), std::min(options.structure.size(), heights.values.size()),
              heights.values.begin());
  each_point(x.shape, [&](const Point& point) {
    std::vector<long double> values;
    each_tap(x, point, box, direction, options, [&](const Point& tap, long double value) {
      values.push_back(value - direction * heights[tap]);
    });
    const auto count = static_cast<Size>(values.size());
    y[point] = NAN;
    if (std::any_of(values.begin(), values.end(), [](long double value) { return std::isnan(value); }))
      return;
    std::sort(values.begin(), values.end());
    y[point] = values.at(!rank ? count / 2 : *rank < 0 ? *rank + count : *rank);
  });
  return y;
}

void morphology(std::initializer_list<int> directions, const Input& in, const Footprint& footprint,
                const Output& out, const MorphologyOptions& options) {
  map_images(in, out, image_axes(options, in.rank()), [&](const Box& x, Box& y) {
    y = x;
    for (const int direction : directions)
      y = ranked(y, direction > 0 ? 0 : -1, footprint, direction, options);
  });
}

}  // namespace

void lookup(const Input& in, const Input& table, const Output& out) {
  const Box entries = box_of(table);
  map_images(in, out, {}, [&](const Box& x, Box& y) {
    y[{}] = entries[{static_cast<Size>(x[{}]) + (x[{}] < 0 ? table.size() : 0)}];
  });
}

void adjust(const Input& in, const Output& out, const AdjustOptions& options) {
  const auto range = [](const auto& given, ElementType type) {
    return given ? std::pair<long double, long double>((*given)[0], (*given)[1]) : ends_of(type);
  };
  const auto from = range(options.in_range, in.type()), to = range(options.out_range, out.type());
  map_images(in, out, {}, [&](const Box& x, Box& y) {
    const long double t = std::clamp((x[{}] - from.first) / (from.second - from.first), 0.0L, 1.0L);
    y[{}] = to.first + (to.second - to.first) * std::pow(t, options.gamma);
  });
}

void linear_combination(const std::vector<double>& weights, const std::vector<InputView>& images,
                        const Output& out, const CombinationOptions& options) {
  map_boxes(images, {out}, {}, [&](const std::vector<Box>& x, std::vector<Box>& y) {
    y[0][{}] = options.offset;
    for (std::size_t k = 0; k < x.size(); ++k) y[0][{}] += weights.at(k) * x[k][{}];
  });
}

void mean(const Input& in, const Output& out, const Options& options) {
  const std::vector<int> axes = image_axes(options, in.rank());
  Dims shape = in.shape(), strides = shape;
  for (const int axis : axes) shape[axis] = 1;
  for (int axis = 0, own = 0; axis < shape.size(); ++axis) {
    const bool dropped = out.rank() < in.rank() && std::count(axes.begin(), axes.end(), axis) != 0;
    if (!dropped && (own >= out.rank() || out.shape()[own] != shape[axis]))
      detail::fail("the mean cannot have the shape ", out.shape());
    strides[axis] = dropped ? 0 : out.strides()[own++];
  }
  map_images(in, {out.data(), out.type(), shape, strides, out.device()}, axes, [](const Box& x, Box& y) {
    y.values[0] = std::accumulate(x.values.begin(), x.values.end(), 0.0L) / x.values.size();
  });
}

void correlate(const Input& in, const Input& weights, const Output& out, const FilterOptions& options) {
  map_images(in, out, image_axes(options, in.rank()),
             [&](const Box& x, Box& y) { y = weighted(x, box_of(weights), 1, options); });
}

void convolve(const Input& in, const Input& weights, const Output& out, const FilterOptions& options) {
  map_images(in, out, image_axes(options, in.rank()),
             [&](const Box& x, Box& y) { y = weighted(x, box_of(weights), -1, options); });
}

void gaussian_filter(const Input& in, const std::vector<double>& sigma, const Output& out,
                     const GaussianOptions& options) {
  map_images(in, out, image_axes(options, in.rank()), [&](const Box& x, Box& y) {
    y = x;
    for (std::size_t a = 0; a < x.shape.size(); ++a) {
      const double deviation = for_axis(sigma, a, 0.0);
      if (deviation == 0) continue;
      // Each derivative is a polynomial times the Gaussian: p becomes p′ − p x / σ².
      const long double variance = static_cast<long double>(deviation) * deviation;
      std::vector<long double> p = {1}, weights;
      for (int n = 0; n < for_axis(options.order, a, 0); ++n) {
        std::vector<long double> next(p.size() + 1);
        for (std::size_t k = 0; k < p.size(); ++k) next[k + 1] -= p[k] / variance;
        for (std::size_t k = 1; k < p.size(); ++k) next[k - 1] += p[k] * k;
        p = next;
      }
      const int given = for_axis(options.radius, a, -1),
                radius = given >= 0 ? given : static_cast<int>(std::lround(options.truncate * deviation));
      long double total = 0;
      for (int i = -radius; i <= radius; ++i) total += std::exp(-i / variance * i / 2);
      for (int i = -radius; i <= radius; ++i) {
        const long double factor = std::accumulate(
            p.rbegin(), p.rend(), 0.0L, [&](long double sum, long double c) { return sum * i + c; });
        weights.push_back(factor * std::exp(-i / variance * i / 2) / total);
      }
      y = along(y, a, weights, -1, options);
    }
  });
}

void uniform_filter(const Input& in, const Dims& size, const Output& out, const FilterOptions& options) {
  map_images(in, out, image_axes(options, in.rank()), [&](const Box& x, Box& y) {
    const Box ones = box_for(size, x.shape.size());
    y = weighted(x, ones, 1, options);
    for (long double& value : y.values) value /= ones.values.size();
  });
}

void sobel(const Input& in, int axis, const Output& out, const FilterOptions& options) {
  const std::vector<int> axes = image_axes(options, in.rank());
  const std::size_t own =
      std::find(axes.begin(), axes.end(), axis < 0 ? axis + in.rank() : axis) - axes.begin();
  if (own == axes.size()) detail::fail("axis ", axis, " must be one of `axes`");
  map_images(in, out, axes, [&](const Box& x, Box& y) { y = sobel_of(x, own, options); });
}

void edges(const Input& in, const Output& out, const EdgeOptions& options) {
  const long double unit = 8 * (ends_of(in.type()).second - ends_of(in.type()).first);
  map_images(in, out, image_axes(options, in.rank(), 2), [&](const Box& x, Box& y) {
    Box strength(x.shape), slopes[] = {strength, strength};
    for (const std::size_t axis : {0, 1}) {
      if (options.direction == (axis == 0 ? Direction::vertical : Direction::horizontal)) continue;
      const Box& slope = slopes[axis] = sobel_of(x, axis, {{}, {Border::nearest}, 0, {}});
      each_point(x.shape, [&](const Point& p) { strength[p] += slope[p] * slope[p]; });
    }
    std::vector<long double> finite;
    std::copy_if(strength.values.begin(), strength.values.end(), std::back_inserter(finite),
                 [](long double value) { return std::isfinite(value); });
    const long double limit = options.threshold
                                  ? std::pow(*options.threshold * unit, 2)
                                  : 4 * std::accumulate(finite.begin(), finite.end(), 0.0L) / finite.size();
    each_point(x.shape, [&](const Point& p) {
      const auto at = [&](Size dy, Size dx) {
        return strength.extended({p[0] + dy, p[1] + dx}, {Border::constant});
      };
      const bool points_down = std::abs(slopes[0][p]) > std::abs(slopes[1][p]);
      const long double own = strength[p];
      const bool peaks_across = own > at(0, 1) && (points_down ? own > at(0, -1) : own >= at(0, -1));
      const bool peaks_down = own > at(1, 0) && (points_down ? own >= at(-1, 0) : own > at(-1, 0));
      y[p] = own > limit && (!options.thinning || peaks_across || peaks_down);
    });
  });
}

void rank_filter(const Input& in, Size rank, const Footprint& footprint, const Output& out,
                 const FilterOptions& options) {
  map_images(in, out, image_axes(options, in.rank()), [&](const Box& x, Box& y) {
    y = ranked(x, rank, footprint, 1, {options, {}});
  });
}

void median_filter(const Input& in, const Footprint& footprint, const Output& out,
                   const FilterOptions& options) {
  map_images(in, out, image_axes(options, in.rank()), [&](const Box& x, Box& y) {
    y = ranked(x, std::nullopt, footprint, 1, {options, {}});
  });
}

void grey_erosion(const Input& in, const Footprint& footprint, const Output& out,
                  const MorphologyOptions& options) {
  morphology({1}, in, footprint, out, options);
}

void grey_dilation(const Input& in, const Footprint& footprint, const Output& out,
                   const MorphologyOptions& options) {
  morphology({-1}, in, footprint, out, options);
}

void grey_opening(const Input& in, const Footprint& footprint, const Output& out,
                  const MorphologyOptions& options) {
  morphology({1, -1}, in, footprint, out, options);
}

void grey_closing(const Input& in, const Footprint& footprint, const Output& out,
                  const MorphologyOptions& options) {
  morphology({-1, 1}, in, footprint, out, options);
}

}  // namespace bplg::reference::image
