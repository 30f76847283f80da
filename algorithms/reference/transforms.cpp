// Every transform is its definition, written as one complex DFT of whole lines. No symmetry is used.
#include <bplg/algorithms/r2r/kinds.hpp>
#include <bplg/algorithms/reference/dct.hpp>
#include <bplg/algorithms/reference/dht.hpp>
#include <bplg/algorithms/reference/fft.hpp>
#include <bplg/algorithms/reference/r2r.hpp>
#include <bplg/algorithms/reference/split.hpp>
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

// One complex array, or the parts of one.
template <class Array>
struct ComplexArray {
  const Array& first;
  const Array* imaginary = nullptr;

  // What `first` must hold.
  Holds holds(const char* function, Holds alone) const {
    if (imaginary == nullptr) return alone;
    if (imaginary->type() != first.type() || imaginary->shape() != first.shape())
      fail("reference::", function, " needs real and imaginary parts of one type and shape");
    return Holds::real;
  }
};

WideArray read(const ComplexArray<Input>& in) {
  WideArray array(in.first);
  if (in.imaginary != nullptr) array.values().imag() = WideArray(*in.imaginary).values().real();
  return array;
}

void write(WideArray array, const ComplexArray<Output>& out) {
  array.write_to(out.first);
  if (out.imaginary == nullptr) return;
  for (Wide& value : array.values()) value = value.imag();
  array.write_to(*out.imaginary);
}

void complex_transform(const char* function, bool inverse, const ComplexArray<Input>& in,
                       const ComplexArray<Output>& out, const FftOptions& options) {
  const std::vector<int> axes = check(function, in.first, in.holds(function, Holds::either), out.first,
                                      out.holds(function, Holds::complex), options);
  WideArray array = read(in);
  for (const int axis : axes) {
    const Size length = out.first.shape()[axis];
    fourier(array, axis, length, inverse, scale_of(options.norm, inverse, length));
  }
  write(std::move(array), out);
}

void real_to_complex(const char* function, const Input& in, const ComplexArray<Output>& out,
                     const RfftOptions& options) {
  const std::vector<int> axes =
      check(function, in, Holds::real, out.first, out.holds(function, Holds::complex), options);
  if (!options.lengths.empty() && options.lengths.size() != axes.size()) {
    fail("reference::", function, " needs one length for each of its ", axes.size(), " axes, but got ",
         options.lengths.size());
  }
  WideArray array(in);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Size length = options.lengths.empty() ? in.shape()[axes[i]] : options.lengths[i];
    if (length < 1) fail("reference::", function, " needs a length of at least 1 along axis ", axes[i]);
    fourier(array, axes[i], length, false, scale_of(options.norm, false, length));
  }
  array.resize(axes.back(), array.shape()[axes.back()] / 2 + 1);
  if (out.first.shape() != array.shape())
    fail("reference::", function, " needs an output of shape ", array.shape(), ", but got ",
         out.first.shape());
  write(std::move(array), out);
}

void complex_to_real(const char* function, const ComplexArray<Input>& in, const Output& out,
                     const FftOptions& options) {
  const std::vector<int> axes =
      check(function, in.first, in.holds(function, Holds::complex), out, Holds::real, options);
  WideArray array = read(in);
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

void to_half_complex(WideArray& array, int axis, Size n, long double scale) {
  fourier(array, axis, n, false, scale);
  array.map_lines(axis, n, [&](const WideLine& bins) {
    WideLine h(n);
    for (Size k = 0; k < n; ++k) h[k] = 2 * k <= n ? bins[k].real() : bins[n - k].imag();
    return h;
  });
}

void from_half_complex(WideArray& array, int axis, Size n, long double scale) {
  array.resize(axis, n);
  array.map_lines(axis, n, [&](const WideLine& h) {
    WideLine bins = h;
    for (Size k = 1; 2 * k < n; ++k) {
      bins[k] = {h[k].real(), h[n - k].real()};
      bins[n - k] = std::conj(bins[k]);
    }
    return bins;
  });
  fourier(array, axis, n, true, scale);
  for (Wide& value : array.values()) value = value.real();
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

void trigonometric_of_type(const char* function, WideArray& array, int axis, Size n, bool sine, int number,
                           bool inverse, Norm norm, bool orthogonalize) {
  if (number < 1 || number > 4) fail("reference::", function, " has types 1 to 4, but got ", number);
  Trigonometric type = (sine ? sine_types : cosine_types)[number - 1];
  if (inverse) std::swap(type.a, type.b);
  if (n + type.extra < 1) fail("reference::", function, " of type 1 needs a length of at least 2");
  trigonometric_axis(array, axis, n, sine, type, scale_of(norm, inverse, 2 * (n + type.extra)),
                     orthogonalize);
}

void trigonometric(const char* function, bool sine, bool inverse, const Input& in, const Output& out,
                   const DctOptions& options) {
  const std::vector<int> axes = check(function, in, Holds::real, out, Holds::real, options);
  WideArray array(in);
  for (const int axis : axes) {
    trigonometric_of_type(function, array, axis, out.shape()[axis], sine, options.type, inverse, options.norm,
                          options.orthogonalize.value_or(options.norm == Norm::ortho));
  }
  array.write_to(out);
}

void by_kind(const char* function, bool inverse, const Input& in, const Output& out,
             const R2rOptions& given) {
  const R2rOptions options = detail::with_kind_for_each_axis(function, given, in.rank());
  const std::vector<int> axes = check(function, in, Holds::real, out, Holds::real, options);
  WideArray array(in);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const R2rKind kind = options.kinds[i];
    const Size n = out.shape()[axes[i]];
    const long double scale = scale_of(options.norm, inverse, n);
    if (kind == R2rKind::dht) {
      fourier(array, axes[i], n, false, scale);
      for (Wide& value : array.values()) value = value.real() - value.imag();
    } else if (kind == R2rKind::r2hc || kind == R2rKind::hc2r) {
      (inverse == (kind == R2rKind::hc2r) ? to_half_complex : from_half_complex)(array, axes[i], n, scale);
    } else {
      trigonometric_of_type(function, array, axes[i], n, detail::is_sine(kind), detail::type_of(kind),
                            inverse, options.norm, options.norm == Norm::ortho);
    }
  }
  array.write_to(out);
}

}  // namespace

void fft(const Input& in, const Output& out, const FftOptions& options) {
  complex_transform("fft", false, {in}, {out}, options);
}

void ifft(const Input& in, const Output& out, const FftOptions& options) {
  complex_transform("ifft", true, {in}, {out}, options);
}

void rfft(const Input& in, const Output& out, const RfftOptions& options) {
  real_to_complex("rfft", in, {out}, options);
}

void irfft(const Input& in, const Output& out, const FftOptions& options) {
  complex_to_real("irfft", {in}, out, options);
}

void fft_split(const Input& in_re, const Input& in_im, const Output& out_re, const Output& out_im,
               const FftOptions& options) {
  complex_transform("fft_split", false, {in_re, &in_im}, {out_re, &out_im}, options);
}

void ifft_split(const Input& in_re, const Input& in_im, const Output& out_re, const Output& out_im,
                const FftOptions& options) {
  complex_transform("ifft_split", true, {in_re, &in_im}, {out_re, &out_im}, options);
}

void rfft_split(const Input& in, const Output& out_re, const Output& out_im, const RfftOptions& options) {
  real_to_complex("rfft_split", in, {out_re, &out_im}, options);
}

void irfft_split(const Input& in_re, const Input& in_im, const Output& out, const FftOptions& options) {
  complex_to_real("irfft_split", {in_re, &in_im}, out, options);
}

void r2r(const Input& in, const Output& out, const R2rOptions& options) {
  by_kind("r2r", false, in, out, options);
}

void ir2r(const Input& in, const Output& out, const R2rOptions& options) {
  by_kind("ir2r", true, in, out, options);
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
