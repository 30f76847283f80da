// Every transform is its definition, written as one complex DFT of whole lines. No symmetry is used.
#include <bplg/algorithms/reference/dct.hpp>
#include <bplg/algorithms/reference/dht.hpp>
#include <bplg/algorithms/reference/fft.hpp>
#include <bplg/algorithms/reference/wide.hpp>

namespace bplg::reference {
namespace {

using detail::fail;
using detail::Wide;
using detail::WideArray;
using detail::WideLine;

enum class Holds { real, complex, either };

void check_type(const char* function, const char* role, ElementType type, Holds holds) {
  if (holds == Holds::either || detail::holds_complex(type) == (holds == Holds::complex)) return;
  fail("reference::", function, " needs a ", holds == Holds::real ? "real " : "complex ", role, ", but got ",
       name_of(type));
}

// Returns the axes.
std::vector<int> check(const char* function, const Input& in, Holds from, const Output& out, Holds to,
                       const Options& options) {
  check_type(function, "input", in.type(), from);
  check_type(function, "output", out.type(), to);
  std::vector<int> axes = detail::resolve_axes(options, in.rank());
  Dims expected = in.shape();
  for (const int axis : axes) {
    if (axis < out.rank()) expected[axis] = out.shape()[axis];
    if (expected[axis] == 0) fail("reference::", function, " needs a length of at least 1 along axis ", axis);
  }
  if (out.shape() != expected) {
    fail("reference::", function, " needs an output of shape ", expected, ", but got ", out.shape());
  }
  return axes;
}

// `gain` is what a transform and its inverse multiply by when neither is scaled.
long double scale_of(Norm norm, bool inverse, Size gain) {
  if (norm == Norm::ortho) return 1 / std::sqrt(static_cast<long double>(gain));
  return norm == (inverse ? Norm::backward : Norm::forward) ? 1.0L / gain : 1;
}

void fourier(WideArray& array, int axis, Size length, bool inverse, long double scale) {
  array.resize(axis, length);
  const detail::WideDft dft(length);
  array.map_lines(axis, length, [&](const WideLine& x) -> WideLine {
    if (inverse) return dft(x.conjugate()).conjugate() * scale;
    return dft(x) * scale;
  });
}

void complex_transform(const char* function, bool inverse, const Input& in, const Output& out,
                       const FftOptions& options) {
  const std::vector<int> axes = check(function, in, Holds::either, out, Holds::complex, options);
  WideArray array(in);
  for (const int axis : axes) {
    const Size length = out.shape()[axis];
    fourier(array, axis, length, inverse, scale_of(options.norm, inverse, length));
  }
  array.write_to(out);
}

void hartley(const char* function, bool inverse, const Input& in, const Output& out,
             const DhtOptions& options) {
  const std::vector<int> axes = check(function, in, Holds::real, out, Holds::real, options);
  WideArray array(in);
  for (const int axis : axes) {
    const Size length = out.shape()[axis];
    fourier(array, axis, length, false, scale_of(options.norm, inverse, length));
    if (options.separable || axis == axes.back()) {
      for (Wide& value : array.values()) value = value.real() - value.imag();
    }
  }
  array.write_to(out);
}

// y[k] = 2 Σ x[j] cos or sin (π (j + a/2)(k + b/2) / M), with M = N + extra.
// A term that lies on an axis of the symmetric extension (j + a/2 is 0 or M) counts once, not twice.
struct Trigonometric {
  int a, b, extra;
};
constexpr Trigonometric cosine_types[] = {{0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}};
constexpr Trigonometric sine_types[] = {{2, 2, 1}, {1, 2, 0}, {2, 1, 0}, {1, 1, 0}};

void trigonometric_axis(WideArray& array, int axis, Size n, bool sine, Trigonometric type, long double scale,
                        bool orthogonalize) {
  const Size m = n + type.extra;
  const auto on_axis = [&](Size i, int shift) { return (2 * i + shift) % (2 * m) == 0; };
  // Orthogonality shares the halving of such a term between the matrix's column and its row.
  const long double column = orthogonalize ? std::sqrt(0.5L) : 0.5L;
  const long double row = orthogonalize ? std::sqrt(0.5L) : 1;

  // (2j + a)(2k + b) = 4jk + 2jb + a(2k + b): a DFT of length 2M between two twiddles.
  WideLine before(n);
  WideLine after(n);
  for (Size i = 0; i < n; ++i) {
    before[i] = detail::wide_root(2 * i * type.b, 8 * m) * (on_axis(i, type.a) ? column : 1);
    after[i] =
        detail::wide_root(type.a * (2 * i + type.b), 8 * m) * (on_axis(i, type.b) ? row : 1) * 2.0L * scale;
  }
  const detail::WideDft dft(2 * m);
  array.resize(axis, n);
  array.map_lines(axis, n, [&](const WideLine& x) {
    WideLine padded = WideLine::Zero(2 * m);
    padded.head(n) = x * before;
    WideLine y = dft(padded).head(n) * after;
    for (Wide& value : y) value = sine ? -value.imag() : value.real();
    return y;
  });
}

void trigonometric(const char* function, bool sine, bool inverse, const Input& in, const Output& out,
                   const DctOptions& options) {
  const std::vector<int> axes = check(function, in, Holds::real, out, Holds::real, options);
  if (options.type < 1 || options.type > 4) {
    fail("reference::", function, " has types 1 to 4, but got ", options.type);
  }
  Trigonometric type = (sine ? sine_types : cosine_types)[options.type - 1];
  if (inverse) std::swap(type.a, type.b);
  WideArray array(in);
  for (const int axis : axes) {
    const Size n = out.shape()[axis];
    if (n + type.extra < 1) fail("reference::", function, " of type 1 needs a length of at least 2");
    trigonometric_axis(array, axis, n, sine, type, scale_of(options.norm, inverse, 2 * (n + type.extra)),
                       options.orthogonalize.value_or(options.norm == Norm::ortho));
  }
  array.write_to(out);
}

}  // namespace

void fft(const Input& in, const Output& out, const FftOptions& options) {
  complex_transform("fft", false, in, out, options);
}

void ifft(const Input& in, const Output& out, const FftOptions& options) {
  complex_transform("ifft", true, in, out, options);
}

void rfft(const Input& in, const Output& out, const RfftOptions& options) {
  const std::vector<int> axes = check("rfft", in, Holds::real, out, Holds::complex, options);
  if (!options.lengths.empty() && options.lengths.size() != axes.size()) {
    fail("reference::rfft needs one length for each of its ", axes.size(), " axes, but got ",
         options.lengths.size());
  }
  WideArray array(in);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Size length = options.lengths.empty() ? in.shape()[axes[i]] : options.lengths[i];
    if (length < 1) fail("reference::rfft needs a length of at least 1 along axis ", axes[i]);
    fourier(array, axes[i], length, false, scale_of(options.norm, false, length));
  }
  array.resize(axes.back(), array.shape()[axes.back()] / 2 + 1);
  if (out.shape() != array.shape()) {
    fail("reference::rfft needs an output of shape ", array.shape(), ", but got ", out.shape());
  }
  array.write_to(out);
}

void irfft(const Input& in, const Output& out, const FftOptions& options) {
  const std::vector<int> axes = check("irfft", in, Holds::complex, out, Holds::real, options);
  WideArray array(in);
  for (const int axis : axes) {
    const Size length = out.shape()[axis];
    if (axis == axes.back()) {
      array.resize(axis, length / 2 + 1);
      array.map_lines(axis, length, [&](const WideLine& half) {
        WideLine whole(length);
        for (Size k = 0; k < length; ++k) whole[k] = k < half.size() ? half[k] : std::conj(half[length - k]);
        whole[0].imag(0);
        if (length % 2 == 0) whole[length / 2].imag(0);
        return whole;
      });
    }
    fourier(array, axis, length, true, scale_of(options.norm, true, length));
  }
  array.write_to(out);
}

void dht(const Input& in, const Output& out, const DhtOptions& options) {
  hartley("dht", false, in, out, options);
}

void idht(const Input& in, const Output& out, const DhtOptions& options) {
  hartley("idht", true, in, out, options);
}

void dct(const Input& in, const Output& out, const DctOptions& options) {
  trigonometric("dct", false, false, in, out, options);
}

void idct(const Input& in, const Output& out, const DctOptions& options) {
  trigonometric("idct", false, true, in, out, options);
}

void dst(const Input& in, const Output& out, const DstOptions& options) {
  trigonometric("dst", true, false, in, out, options);
}

void idst(const Input& in, const Output& out, const DstOptions& options) {
  trigonometric("idst", true, true, in, out, options);
}

}  // namespace bplg::reference
