#include <bplg/algorithms/fft/of_reals.hpp>
#include <bplg/algorithms/fft/reflections.hpp>
#include <bplg/algorithms/rfft/steps.hpp>

namespace bplg::detail {
namespace {

Chain chain_of(int axis, Step step) {
  Chain chain;
  chain.axis = axis;
  chain.steps.push_back(std::move(step));
  return chain;
}

// To all the bins of an axis, or to bins 0 to N/2 if `to` has room for no more.
template <class T>
Sweep first_sweep(const Operand& from, const Operand& to, int axis, Size length, Primes primes, bool inverse,
                  Norm norm) {
  Sweep sweep{{}, {from}, {to}, {}};
  sweep.chain.axis = axis;
  std::vector<Step>& steps = sweep.chain.steps;
  const double scale = norm_scale(norm, inverse, static_cast<double>(length));
  if (to.shape[axis] == length) {
    append_fft_of_reals<T>(steps, length, primes, inverse, scale);
  } else {
    append_rfft<T>(steps, length, primes, scale);
    if (inverse) steps.push_back(imaginary_scaling_step<T>(to.shape[axis], -1));
  }
  return without_pairing(std::move(sweep));
}

// The step reverses each line, so that both arrays are walked forwards, which a CPU does in packs.
template <class T>
void copy_to_image(Planner& planner, const Reflection& k, const std::vector<int>& axes) {
  const auto line = std::find_if(axes.begin(), axes.end(), [&](int axis) { return k.box.shape[axis] > 2; });
  const int axis = line == axes.end() ? axes.front() : *line;
  const Size length = k.box.shape[axis];
  planner.sweep(chain_of(axis, mirror_image_step<T>(length)), {k.box},
                {slice(k.image, axis, length - 1, length, -1)});
}

template <class T>
void plan_in(Planner& planner, const std::vector<int>& axes, bool inverse, Norm norm) {
  const Operand& out = planner.output();
  const int first = axes.front();
  const Size length = out.shape[first];
  const std::vector<int> others(axes.begin() + 1, axes.end());
  const Primes primes = primes_for(planner);

  const Operand reals = crop(planner.input(), axes, out.shape);
  const Operand bins = others.empty() ? out : slice(out, first, 0, length / 2 + 1);
  sweep_into(planner, bins, axes.size(), [&](const Operand& between) {
    const Operand rows = crop(between, others, reals.shape);
    std::vector<Sweep> sweeps = complex_sweeps(rows, between, bins, others, primes, inverse, norm);
    sweeps.insert(sweeps.begin(), first_sweep<T>(reals, rows, first, length, primes, inverse, norm));
    return sweeps;
  });
  if (others.empty()) return;

  // Bins 0 and N/2 of the first axis hold their own images, which differ by rounding, so those are copied
  // too.
  const Reflections reflections = reflections_of(out, axes);
  for (const Reflection& k : reflections.pairs) copy_to_image<T>(planner, k, axes);
  const Operand& real = reflections.unmoved;
  planner.sweep(chain_of(first, imaginary_scaling_step<T>(real.shape[first], 0)), {real}, {real});
}

}  // namespace

void plan_fft_of_reals(Planner& planner, std::vector<int> axes, bool inverse, Norm norm) {
  const Operand& out = planner.output();
  axes = by_stride(std::move(axes), out);
  // The first axis is halved, which saves nothing at a length of 1 or 2.
  std::stable_partition(axes.begin(), axes.end(), [&](int axis) { return out.shape[axis] > 2; });
  (is_double(out.type) ? plan_in<double> : plan_in<float>)(planner, axes, inverse, norm);
}

}  // namespace bplg::detail
