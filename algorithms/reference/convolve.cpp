#include <bplg/algorithms/reference/convolve.hpp>
#include <bplg/algorithms/reference/elements.hpp>

namespace bplg::reference {
namespace {

using detail::Wide;

// What one axis adds to a term: the offsets of its elements of a and b.
struct Term {
  Size a, b;
};

// An input's length along each axis of the output. `axes` are the convolved ones, in rising order.
std::vector<Size> lengths_of(const Dims& shape, int rank, const std::vector<int>& axes) {
  std::vector<Size> lengths(rank, 1);
  for (int i = 0; i < shape.size(); ++i)
    lengths[shape.size() == static_cast<int>(axes.size()) ? axes[i] : rank - shape.size() + i] = shape[i];
  return lengths;
}

// The terms of each output element along one convolved axis.
std::vector<Term> terms_of(Size k, Size n, Size m, ConvolveMode mode) {
  const Size shift = mode == ConvolveMode::same    ? (m - 1) / 2
                     : mode == ConvolveMode::valid ? std::min(n, m) - 1
                                                   : 0;
  const Size period = std::max(n, m);
  std::vector<Term> terms;
  for (Size j = 0; j < m; ++j) {
    const Size i = mode == ConvolveMode::circular ? (k - j + period) % period : k + shift - j;
    if (i >= 0 && i < n) terms.push_back({i, j});
  }
  return terms;
}

}  // namespace

void convolve(const Input& a, const Input& b, const Output& out, const ConvolveOptions& options) {
  if (const Dims shape = convolved_shape(a.shape(), b.shape(), options); out.shape() != shape)
    detail::fail("convolve needs an output of shape ", shape, ", but got ", out.shape());
  std::vector<int> axes = out.rank() == 0 ? std::vector<int>() : detail::resolve_axes(options, out.rank());
  std::sort(axes.begin(), axes.end());
  const std::vector<Size> a_lengths = lengths_of(a.shape(), out.rank(), axes);
  const std::vector<Size> b_lengths = lengths_of(b.shape(), out.rank(), axes);
  std::vector<Wide> x(a.size());
  std::vector<Wide> h(b.size());
  std::vector<Wide> y(out.size());
  detail::read_elements(a, x.data());
  detail::read_elements(b, h.data());

  for (Size element = 0; element < out.size(); ++element) {
    std::vector<Term> terms{{0, 0}};
    Term stride{1, 1};
    Size rest = element;
    for (int axis = out.rank() - 1; axis >= 0; rest /= out.shape()[axis--]) {
      const Size k = rest % out.shape()[axis];
      const Size n = a_lengths[axis];
      const Size m = b_lengths[axis];
      const bool convolved = std::find(axes.begin(), axes.end(), axis) != axes.end();
      std::vector<Term> product;
      for (const Term& own :
           convolved ? terms_of(k, n, m, options.mode) : std::vector<Term>{{k % n, k % m}}) {
        for (const Term& term : terms)
          product.push_back({term.a + own.a * stride.a, term.b + own.b * stride.b});
      }
      terms.swap(product);
      stride = {stride.a * n, stride.b * m};
    }
    for (const Term& term : terms) y[element] += x[term.a] * h[term.b];
  }
  detail::write_elements(y.data(), out);
}

}  // namespace bplg::reference
