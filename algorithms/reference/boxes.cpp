#include <bplg/algorithms/reference/boxes.hpp>
#include <bplg/algorithms/reference/elements.hpp>

#include <cmath>

namespace bplg::detail::plain {
namespace {

void write_box(const Box& box, const OutputView& view) {
  const auto [least, most] = ends_of(view.type());
  std::vector<Wide> values;
  for (long double value : box.values) {
    if (view.type() == ElementType::boolean) value = value != 0 ? 1 : 0;
    if (holds_integers(view.type()))
      value = std::isnan(value) ? 0 : std::clamp(std::nearbyint(value), least, most);
    values.emplace_back(value);
  }
  write_elements(values.data(), view);
}

}  // namespace

void each_point(const Point& shape, const std::function<void(const Point&)>& f) {
  Point point(shape.size());
  for (Size left = checked_count(shape); left > 0; --left) {
    f(point);
    for (std::size_t a = shape.size(); a-- > 0 && ++point[a] == shape[a];) point[a] = 0;
  }
}

Box::Box(Point lengths, long double value) : shape(std::move(lengths)), values(checked_count(shape), value) {}

bool Box::holds(const Point& point) const {
  return std::equal(point.begin(), point.end(), shape.begin(), shape.end(),
                    [](Size i, Size n) { return i >= 0 && i < n; });
}

Size Box::place(const Point& point) const {
  if (!holds(point)) fail("element ", Dims(point), " lies outside the shape ", Dims(shape));
  Size index = 0;
  for (std::size_t a = 0; a < shape.size(); ++a) index = index * shape[a] + point[a];
  return index;
}

long double Box::extended(Point point, const std::vector<Border>& borders, long double constant) const {
  for (std::size_t a = 0; a < shape.size(); ++a) {
    const Border border = borders.empty() ? Border::reflect : borders[a % borders.size()];
    const Size last = shape[a] - 1;
    for (Size& i = point[a]; i < 0 || i > last;) {
      if (border == Border::constant) return constant;
      if (border == Border::nearest || last == 0)
        i = i < 0 ? 0 : last;
      else if (border == Border::wrap)
        i += i < 0 ? shape[a] : -shape[a];
      else if (border == Border::mirror)
        i = i < 0 ? -i : 2 * last - i;
      else
        i = i < 0 ? -1 - i : 2 * last + 1 - i;
    }
  }
  return (*this)[point];
}

long double Box::interpolated(const std::vector<long double>& point) const {
  long double sum = 0;
  each_point(Point(shape.size(), 2), [&](Point corner) {
    long double weight = 1;
    for (std::size_t a = 0; a < shape.size(); ++a) {
      if (!(point[a] > -1 && point[a] < shape[a])) return;
      corner[a] += static_cast<Size>(std::floor(point[a]));
      weight *= 1 - std::abs(point[a] - corner[a]);
    }
    if (weight != 0 && holds(corner)) sum += weight * (*this)[corner];
  });
  return sum;
}

Box box_of(const InputView& view) {
  if (holds_complex(view.type())) fail("a volume must be real, but holds ", name_of(view.type()));
  std::vector<Wide> values(view.size());
  read_elements(view, values.data());
  Box box({view.shape().begin(), view.shape().end()});
  std::transform(values.begin(), values.end(), box.values.begin(),
                 [](const Wide& value) { return value.real(); });
  return box;
}

void map_boxes(const std::vector<InputView>& inputs, const std::vector<OutputView>& outputs,
               const std::vector<int>& axes,
               const std::function<void(const std::vector<Box>&, std::vector<Box>&)>& function) {
  Point batch(outputs.front().shape().begin(), outputs.front().shape().end());
  std::vector<Box> sources, results;
  for (const InputView& view : inputs) {
    Point& shape = sources.emplace_back(box_of(view)).shape;
    if (shape.size() > batch.size())
      fail("an input of shape ", view.shape(), " has more axes than the output");
    shape.insert(shape.begin(), batch.size() - shape.size(), 1);
  }
  results.reserve(outputs.size());
  for (const OutputView& view : outputs)
    results.emplace_back(Point(view.shape().begin(), view.shape().end()));
  Point input_shape(axes.size(), 1), output_shape;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    for (const Box& source : sources)
      input_shape[a] = source.shape[axes[a]] == 1 ? input_shape[a] : source.shape[axes[a]];
    output_shape.push_back(std::exchange(batch[axes[a]], 1));
  }

  each_point(batch, [&](const Point& problem) {
    const auto within = [&](const Box& whole, const Point& own) {
      Point point = problem;
      for (std::size_t a = 0; a < axes.size(); ++a) point[axes[a]] = own[a];
      for (std::size_t a = 0; a < point.size(); ++a) point[a] = whole.shape[a] == 1 ? 0 : point[a];
      return point;
    };
    std::vector<Box> x(sources.size(), Box(input_shape)), y(results.size(), Box(output_shape));
    for (std::size_t k = 0; k < x.size(); ++k)
      each_point(input_shape, [&](const Point& p) { x[k][p] = sources[k][within(sources[k], p)]; });
    function(x, y);
    for (std::size_t k = 0; k < y.size(); ++k)
      each_point(output_shape, [&](const Point& p) { results[k][within(results[k], p)] = y[k][p]; });
  });
  for (std::size_t k = 0; k < outputs.size(); ++k) write_box(results[k], outputs[k]);
}

std::pair<long double, long double> ends_of(ElementType type) {
  if (!holds_integers(type) || type == ElementType::boolean) return {0, 1};
  const long double count = std::ldexp(1.0L, 8 * size_of(type)),
                    least = name_of(type)[0] == 'u' ? 0 : -count / 2;
  return {least, least + count - 1};
}

}  // namespace bplg::detail::plain
