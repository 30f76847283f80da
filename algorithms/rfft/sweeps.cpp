#include <bplg/algorithms/rfft/steps.hpp>
#include <bplg/algorithms/rfft/sweeps.hpp>

namespace bplg::detail {
namespace {

Sweep real_sweep(const Operand& from, const Operand& to, int axis, Size length, Primes primes, bool inverse,
                 Norm norm) {
  const auto forward = is_double(to.type) ? append_rfft<double> : append_rfft<float>;
  const auto backward = is_double(to.type) ? append_irfft<double> : append_irfft<float>;
  Sweep sweep{{}, {from}, {to}, {}};
  sweep.chain.axis = axis;
  (inverse ? backward : forward)(sweep.chain.steps, length, primes,
                                 norm_scale(norm, inverse, static_cast<double>(length)));
  return without_pairing(std::move(sweep));
}

}  // namespace

Dims real_shape(const char* function, const InputView& in, const OutputView& out,
                const std::vector<int>& axes, const std::vector<Size>& lengths) {
  if (!lengths.empty() && lengths.size() != axes.size())
    fail(function, " needs a length for each of its ", axes.size(), " axes, but got ", lengths.size());
  Dims shape = in.shape();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (!lengths.empty()) shape[axes[i]] = lengths[i];
    if (shape[axes[i]] < 1)
      fail(function, " needs a length of at least 1, but that of axis ", axes[i], " is ", shape[axes[i]]);
  }
  Dims bins = shape;
  bins[axes.back()] = shape[axes.back()] / 2 + 1;
  if (out.shape() != bins)
    fail(function, " at shape ", shape, " needs an output of shape ", bins, ", but got ", out.shape());
  return shape;
}

std::vector<Sweep> rfft_sweeps(const Operand& in, const Dims& shape, const Operand& between,
                               const Operand& out, std::vector<int> axes, Primes primes, Norm norm) {
  const Operand reals = crop(in, axes, shape);
  const int last = axes.back();
  axes.pop_back();
  const Operand rows = crop(between, axes, reals.shape);
  std::vector<Sweep> sweeps = complex_sweeps(rows, between, out, axes, primes, false, norm);
  sweeps.insert(sweeps.begin(), real_sweep(reals, rows, last, shape[last], primes, false, norm));
  return sweeps;
}

void plan_irfft_from(Planner& planner, const Operand& in, std::vector<int> axes, Norm norm,
                     const std::function<void(Sweep&)>& adapt) {
  const Operand& out = planner.output();
  const int last = axes.back();
  const Size length = out.shape[last];
  axes.pop_back();
  Dims shape = out.shape;
  shape[last] = std::min(in.shape[last], length / 2 + 1);
  const Operand bins = crop(in, {last}, shape);
  const auto through = [&](const Operand& rows) {
    std::vector<Sweep> sweeps = complex_sweeps(bins, rows, rows, axes, primes_for(planner), true, norm);
    sweeps.push_back(real_sweep(rows, out, last, length, primes_for(planner), true, norm));
    if (adapt) adapt(sweeps.front());
    return sweeps;
  };
  // The other axes come first, and the input must not change.
  if (axes.empty()) {
    planner.sweep_axes(through(bins));
  } else {
    sweep_through_scratch(planner, computed_type(in.type), shape, out, through);
  }
}

}  // namespace bplg::detail
