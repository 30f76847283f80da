#include <bplg/algorithms/reference/wide.hpp>

namespace bplg::detail {

WideArray::WideArray(const InputView& view) : shape_(view.shape()), values_(view.size()) {
  read_elements(view, values_.data());
}

void WideArray::resize(int axis, Size length) {
  if (length == shape_[axis]) return;
  const Size kept = std::min(length, shape_[axis]);
  map_lines(axis, length, [&](const WideLine& line) {
    WideLine resized = WideLine::Zero(length);
    resized.head(kept) = line.head(kept);
    return resized;
  });
}

void WideArray::map_lines(int axis, Size length, const std::function<WideLine(const WideLine&)>& function) {
  Size outer = 1;
  Size inner = 1;
  for (int other = 0; other < axis; ++other) outer *= shape_[other];
  for (int other = axis + 1; other < shape_.size(); ++other) inner *= shape_[other];

  const auto line_of = [&](WideLine& values, Size size, Size i, Size j) {
    return Eigen::Map<WideLine, 0, Eigen::InnerStride<>>(
        values.data() + (size > 0 ? i * size * inner + j : 0), size, Eigen::InnerStride<>(inner));
  };
  WideLine mapped(outer * length * inner);
  for (Size i = 0; i < outer; ++i) {
    for (Size j = 0; j < inner; ++j)
      line_of(mapped, length, i, j) = function(line_of(values_, shape_[axis], i, j));
  }
  values_.swap(mapped);
  shape_[axis] = length;
}

Wide wide_root(Size numerator, Size denominator) {
  // Whole quarter turns are taken out in integers, so that 1, −i, −1 and i are exact.
  const Size quarters = 4 * (numerator % denominator);
  const long double angle = EIGEN_PI / 2 * static_cast<long double>(quarters % denominator) / denominator;
  Wide root(std::cos(angle), -std::sin(angle));
  for (Size turn = 0; turn < quarters / denominator; ++turn) root = {root.imag(), -root.real()};
  return root;
}

WideDft::WideDft(Size length) {
  const bool direct = (length & (length - 1)) == 0;
  Size padded = 1;
  while (padded < (direct ? length : 2 * length - 1)) padded *= 2;
  roots_.resize(padded / 2);
  for (Size k = 0; k < padded / 2; ++k) roots_[k] = wide_root(k, padded);
  if (direct) return;

  // jk = (j² + k² − (k − j)²) / 2 turns the sum into a convolution with the conjugate of e^(−πi j² / N).
  chirp_.resize(length);
  filter_ = WideLine::Zero(padded);
  for (Size j = 0, square = 0; j < length; square = (square + 2 * j + 1) % (2 * length), ++j) {
    chirp_[j] = wide_root(square, 2 * length);
    filter_[j] = filter_[(padded - j) % padded] = std::conj(chirp_[j]) / static_cast<long double>(padded);
  }
  filter_ = power_of_two(filter_);
}

WideLine WideDft::operator()(const WideLine& x) const {
  if (chirp_.size() == 0) return power_of_two(x);
  WideLine padded = WideLine::Zero(filter_.size());
  padded.head(x.size()) = x * chirp_;
  // The inverse transform is the forward one between two conjugations.
  padded = power_of_two((power_of_two(padded) * filter_).conjugate());
  return padded.head(x.size()).conjugate() * chirp_;
}

// Stockham's decimation in frequency: `count` interleaved transforms become twice as many of half the length.
WideLine WideDft::power_of_two(WideLine x) const {
  const Size half = x.size() / 2;
  WideLine y(x.size());
  for (Size count = 1; count <= half; count *= 2) {
    for (Size first = 0; first < half; first += count) {
      for (Size i = first; i < first + count; ++i) {
        y[first + i] = x[i] + x[i + half];
        y[first + i + count] = (x[i] - x[i + half]) * roots_[first];
      }
    }
    x.swap(y);
  }
  return x;
}

}  // namespace bplg::detail
