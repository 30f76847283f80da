#include <bplg/algorithms/fft/axes.hpp>

#include <cmath>

namespace bplg::detail {
namespace {

void check_type(const char* function, const char* role, ElementType type, Domain domain) {
  if (!holds_integers(type) && domain != (holds_complex(type) ? Domain::real : Domain::complex)) return;
  fail(function, " needs an ", role, " of ",
       domain == Domain::real      ? "float16, bfloat16, float32 or float64"
       : domain == Domain::complex ? "complex32, bcomplex32, complex64 or complex128"
                                   : "real or complex floating point",
       ", but got ", name_of(type));
}

template <class T>
Chain fft_chain(int axis, Size length, Primes primes, bool widens, bool inverse, double scale) {
  Chain chain;
  chain.axis = axis;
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
         name_of(out.type()),
         holds_halves(in.type()) || holds_halves(out.type()) ? "; 16 bits go with single precision" : "");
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

std::vector<Sweep> sweeps_along(const Operand& in, const Operand& between, const Operand& out,
                                const std::vector<int>& axes, const MakeSweep& make) {
  std::vector<Sweep> sweeps;
  Operand from = crop(in, axes, out.shape);
  for (const int axis : axes) {
    Operand to = axis == axes.back() ? out : between;
    to.shape = from.shape;
    to.shape[axis] = out.shape[axis];
    sweeps.push_back(make(from, to, axis));
    from = to;
  }
  return sweeps;
}

void sweep_through_scratch(Planner& planner, ElementType type, const Dims& shape, const Operand& out,
                           const MakeSweeps& make) {
  const Operand on_chip{workspace_slot, 0, type, shape, out.strides};
  if (planner.limits().shared_bytes == 0 || !planner.try_on_chip(make(on_chip)))
    planner.sweep_axes(make(planner.scratch(type, shape, out.strides)));
}

void sweep_into(Planner& planner, const Operand& out, std::size_t axes, const MakeSweeps& make) {
  if (axes == 1 || !holds_halves(out.type)) return planner.sweep_axes(make(out));
  sweep_through_scratch(planner, computed_type(out.type), out.shape, out, make);
}

void sweep_into(Planner& planner, const Operand& in, const Operand& out, const std::vector<int>& axes,
                const MakeSweep& make) {
  sweep_into(planner, out, axes.size(),
             [&](const Operand& between) { return sweeps_along(in, between, out, axes, make); });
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

std::vector<Sweep> complex_sweeps(const Operand& in, const Operand& between, const Operand& out,
                                  const std::vector<int>& axes, Primes primes, bool inverse, Norm norm) {
  return sweeps_along(in, between, out, by_stride(axes, out),
                      [&](const Operand& from, const Operand& to, int axis) {
                        return fft_sweep(from, to, axis, primes, inverse, norm);
                      });
}

}  // namespace bplg::detail
