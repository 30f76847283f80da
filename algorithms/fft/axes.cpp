#include <bplg/algorithms/fft/axes.hpp>

#include <cmath>

namespace bplg::detail {
namespace {

void check_type(const char* function, const char* role, ElementType type, Domain domain) {
  const bool real = type == ElementType::float32 || type == ElementType::float64;
  if ((real && domain != Domain::complex) || (holds_complex(type) && domain != Domain::real)) return;
  fail(function, " needs an ", role, " of ",
       domain == Domain::real      ? "float32 or float64"
       : domain == Domain::complex ? "complex64 or complex128"
                                   : "float32, float64, complex64 or complex128",
       ", but got ", name_of(type));
}

template <class T>
Chain fft_chain(int axis, Size length, Primes primes, bool widens, bool inverse, double scale) {
  Chain chain;
  chain.axis = axis;
  chain.linear = true;
  if (widens) chain.steps.push_back(widening_step<T>(length));
  append_fft<T>(chain.steps, length, primes, inverse, scale);
  return chain;
}

}  // namespace

std::vector<int> check_transform(const char* function, const InputView& in, Domain from,
                                 const OutputView& out, Domain to, const Options& options) {
  check_type(function, "input", in.type(), from);
  check_type(function, "output", out.type(), to);
  if (is_double(in.type()) != is_double(out.type())) {
    fail(function, " needs an input and an output of one precision, but got ", name_of(in.type()), " and ",
         name_of(out.type()));
  }
  return check_shapes(function, in, out, options);
}

std::vector<int> check_shapes(const char* function, const InputView& in, const OutputView& out,
                              const Options& options) {
  if (in.rank() != out.rank()) {
    fail(function, " needs an input and an output of one rank, but their shapes are ", in.shape(), " and ",
         out.shape());
  }
  std::vector<int> axes = resolve_axes(options, in.rank());
  Dims expected = in.shape();
  for (const int axis : axes) {
    expected[axis] = out.shape()[axis];
    if (expected[axis] == 0)
      fail(function, " needs a length of at least 1, but that of axis ", axis, " is 0");
  }
  if (out.shape() != expected) {
    fail(function, " of an input of shape ", in.shape(), " needs an output of shape ", expected, ", but got ",
         out.shape(), "; only the transformed axes may differ");
  }
  return axes;
}

double norm_scale(Norm norm, bool inverse, double gain) {
  if (norm != Norm::backward && norm != Norm::ortho && norm != Norm::forward) {
    fail("the norm must be backward, ortho or forward, but is ", static_cast<int>(norm));
  }
  if (norm == Norm::ortho) return static_cast<double>(1 / std::sqrt(static_cast<long double>(gain)));
  return inverse == (norm == Norm::backward) ? 1 / gain : 1;
}

std::vector<int> by_stride(std::vector<int> axes, const Operand& operand) {
  std::stable_sort(axes.begin(), axes.end(),
                   [&](int a, int b) { return std::abs(operand.strides[a]) < std::abs(operand.strides[b]); });
  return axes;
}

Operand crop(Operand in, const std::vector<int>& axes, const Dims& shape) {
  for (const int axis : axes) in.shape[axis] = std::min(in.shape[axis], shape[axis]);
  return in;
}

std::vector<Sweep> sweeps_along(const Operand& in, const Operand& out, const std::vector<int>& axes,
                                const std::function<Sweep(const Operand&, const Operand&, int)>& make) {
  std::vector<Sweep> sweeps;
  Operand from = crop(in, axes, out.shape);
  for (const int axis : axes) {
    Operand to = out;
    to.shape = from.shape;
    to.shape[axis] = out.shape[axis];
    sweeps.push_back(make(from, to, axis));
    from = to;
  }
  return sweeps;
}

// Where a device has the registers for it, a node of 17 or more is several times as fast as a convolution,
// but only with enough such nodes to fill the lanes.
Primes primes_for(const Planner& planner) {
  constexpr Size least_points = 128;
  const bool pays =
      planner.limits().largest_odd_radix >= 31 && checked_count(planner.output().shape) >= least_points;
  return pays ? Primes::up_to_31 : Primes::up_to_13;
}

Sweep fft_sweep(const Operand& from, const Operand& to, int axis, Primes primes, bool inverse, Norm norm) {
  const Size length = to.shape[axis];
  const auto make = is_double(to.type) ? fft_chain<double> : fft_chain<float>;
  const double scale = norm_scale(norm, inverse, static_cast<double>(length));
  return {make(axis, length, primes, !holds_complex(from.type), inverse, scale), {from}, {to}, {}};
}

std::vector<Sweep> complex_sweeps(const Operand& in, const Operand& out, const std::vector<int>& axes,
                                  Primes primes, bool inverse, Norm norm) {
  return sweeps_along(in, out, by_stride(axes, out), [&](const Operand& from, const Operand& to, int axis) {
    return fft_sweep(from, to, axis, primes, inverse, norm);
  });
}

}  // namespace bplg::detail
