#include <bplg/algorithms/reference/butterfly.hpp>
#include <bplg/algorithms/reference/dct.hpp>
#include <bplg/algorithms/reference/dht.hpp>
#include <bplg/algorithms/reference/fft.hpp>
#include <bplg/algorithms/reference/wht.hpp>

namespace bplg::detail::plain {
namespace {

// Row-major values, with axes of length 1 put in front to reach a given rank.
struct Dense {
  std::vector<Size> shape;
  std::vector<Wide> values;

  explicit Dense(std::vector<Size> lengths) : shape(std::move(lengths)), values(checked_count(shape)) {}

  Dense(const InputView& view, int rank) : shape(std::max(rank - view.rank(), 0), 1), values(view.size()) {
    if (view.rank() > rank) fail("an input of shape ", view.shape(), " has more axes than the output");
    shape.insert(shape.end(), view.shape().begin(), view.shape().end());
    read_elements(view, values.data());
  }

  // Where element i of a problem's line lies. Problems count through `batch`, which this broadcasts to.
  Size place(const std::vector<Size>& batch, int axis, Size problem, Size i) const {
    Size offset = 0;
    Size stride = 1;
    for (int a = static_cast<int>(shape.size()) - 1; a >= 0; stride *= shape[a--]) {
      if (a == axis) {
        offset += i * stride;
        continue;
      }
      if (shape[a] != 1 && shape[a] != batch[a])
        fail("an array of shape ", Dims(shape), " does not broadcast to ", Dims(batch));
      offset += problem % batch[a] % shape[a] * stride;
      problem /= batch[a];
    }
    return offset;
  }
};

Lines lines_of(const std::vector<Dense>& arrays, const std::vector<Size>& batch, int axis, Size problem) {
  Lines lines;
  for (const Dense& array : arrays) {
    WideLine& line = lines.emplace_back(array.shape[axis]);
    for (Size i = 0; i < line.size(); ++i) line[i] = array.values[array.place(batch, axis, problem, i)];
  }
  return lines;
}

WideLine stretched(const WideLine& line, Size length) {
  if (line.size() == length) return line;
  if (line.size() != 1) fail("a line of ", line.size(), " does not broadcast to ", length);
  return WideLine::Constant(length, line[0]);
}

}  // namespace

bool factor(Size length, unsigned long long radices, std::vector<int>& factors) {
  if (length == 1) return true;
  for (int radix = 2; radix <= max_radix; ++radix) {
    if ((radices >> radix & 1) == 0 || length % radix != 0) continue;
    factors.push_back(radix);
    if (factor(length / radix, radices, factors)) return true;
    factors.pop_back();
  }
  return false;
}

int prime_factors(int radix) {
  for (int p = 2; p < radix; ++p) {
    if (radix % p == 0) return 1 + prime_factors(radix / p);
  }
  return 1;
}

void map_problems(const Arrays& arrays, const Options& options,
                  const std::function<Lines(const Lines&, Problem&)>& function) {
  const Dims& wanted = arrays.outputs.front().shape();
  for (const OutputView& out : arrays.outputs) {
    if (out.shape() != wanted) fail("zipped outputs need one shape, but got ", wanted, " and ", out.shape());
  }
  const std::vector<Size> shape(wanted.begin(), wanted.end());
  std::vector<Dense> current;
  std::vector<Dense> beside;
  for (const InputView& view : arrays.inputs) current.emplace_back(view, wanted.size());
  for (const InputView& view : arrays.beside) beside.emplace_back(view, wanted.size());

  for (const int axis : resolve_axes(options, wanted.size())) {
    if (shape[axis] == 0) fail("butterfly needs a length of at least 1, but that of axis ", axis, " is 0");
    if (current.size() != arrays.inputs.size())
      fail("over several axes, butterfly needs an output for each input");
    std::vector<Dense> next(arrays.outputs.size(), Dense(shape));
    for (Size number = 0; number < checked_count(wanted) / shape[axis]; ++number) {
      Lines lines = lines_of(current, shape, axis, number);
      Size length = 1;
      for (const WideLine& line : lines) length = std::max<Size>(length, line.size());
      for (WideLine& line : lines) line = stretched(line, length);
      Problem problem{number, lines_of(beside, shape, axis, number)};
      lines = function(lines, problem);
      if (lines.size() != next.size() || lines[0].size() != shape[axis]) {
        fail("the steps give ", lines.size(), " arrays with lines of ", lines[0].size(), ", but there are ",
             next.size(), " outputs of shape ", wanted);
      }
      for (std::size_t a = 0; a < next.size(); ++a) {
        for (Size i = 0; i < shape[axis]; ++i)
          next[a].values[next[a].place(shape, axis, number, i)] = lines[a][i];
      }
    }
    current = std::move(next);
  }
  for (std::size_t a = 0; a < current.size(); ++a)
    write_elements(current[a].values.data(), arrays.outputs[a]);
}

WideLine take_beside(Problem& problem, Size length) {
  WideLine line = stretched(problem.beside.front(), length);
  problem.beside.erase(problem.beside.begin());
  return line;
}

WideLine transformed(const WideLine& line, Transform which, const TransformSettings& settings) {
  const Size n = line.size();
  const Eigen::ArrayXcd z = line.cast<std::complex<double>>();
  const Eigen::ArrayXd x = z.real();
  DctOptions options;
  options.norm = settings.norm;
  options.type = settings.type;

  if (which == Transform::fft || which == Transform::rfft) {
    Eigen::ArrayXcd y(n);
    (settings.inverse ? reference::ifft : reference::fft)(z, y, options);
    return y.head(which == Transform::fft ? n : n / 2 + 1).cast<Wide>();
  }
  Eigen::ArrayXd y(which == Transform::irfft ? std::max<Size>(settings.length, 0) : n);
  if (which == Transform::irfft) reference::irfft(z, y, options);
  if (which == Transform::dht)
    (settings.inverse ? reference::idht : reference::dht)(x, y, FftOptions(options));
  if (which == Transform::dct) (settings.inverse ? reference::idct : reference::dct)(x, y, options);
  if (which == Transform::dst) (settings.inverse ? reference::idst : reference::dst)(x, y, options);
  if (which == Transform::wht) {
    reference::wht(x, y);
    y *= settings.scale;
  }
  return y.cast<long double>().cast<Wide>();
}

}  // namespace bplg::detail::plain
