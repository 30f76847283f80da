#include <bplg/algorithms/convolve/pointwise.hpp>
#include <bplg/algorithms/convolve/product.hpp>
#include <bplg/algorithms/convolve/sweeps.hpp>
#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/algorithms/fft/fusing.hpp>
#include <bplg/algorithms/fft/steps.hpp>
#include <bplg/algorithms/rfft/steps.hpp>

namespace bplg::detail {
namespace {

enum Parts { there = 1, back = 2, round_trip = there | back };

// The chain along the job's axis i. Its 1 / N comes last, so that small values do not underflow.
template <class T>
Chain typed_chain(const Convolution& job, std::size_t i, Parts parts, ElementType input) {
  const Extent& extent = job.extents.along[i];
  constexpr Primes primes = Primes::up_to_13;  // only a circular convolution can have others
  Chain chain;
  chain.axis = extent.axis;
  if ((parts & there) != 0 && job.halves(i)) {
    append_rfft<T>(chain.steps, extent.transform, primes);
  } else if ((parts & there) != 0) {
    if (!holds_complex(input)) chain.steps.push_back(widening_step<T>(extent.transform));
    append_fft<T>(chain.steps, extent.transform, primes);
  }
  if (parts == round_trip) {
    using After = Neighbour<Product, Complex<T>, Pairing::none, Complex<T>>;
    chain.steps.push_back(after_fft<T, After>(make_step<Complex<T>, Complex<T>>(Product{}, job.bins(i))));
    chain.steps.back().beside = {0};
  }
  if ((parts & back) != 0) {
    const double scale = 1 / static_cast<double>(extent.transform);
    if (job.halves(i)) {
      append_irfft<T>(chain.steps, extent.transform, primes, scale);
    } else {
      append_fft<T>(chain.steps, extent.transform, primes, true, scale);
    }
    chain.skip = extent.first;
  }
  return chain;
}

Chain chain_along(const Convolution& job, std::size_t i, Parts parts, ElementType input) {
  return (job.in_double ? typed_chain<double> : typed_chain<float>)(job, i, parts, input);
}

void sweep(Planner& planner, Chain chain, const Operand& from, const Operand& to,
           std::vector<Operand> beside = {}) {
  const bool pads_reals =
      (!holds_complex(from.type) && from.shape[chain.axis] != chain.steps.front().input_length) ||
      (!holds_complex(to.type) && to.shape[chain.axis] != chain.steps.back().output_length);
  Sweep whole{std::move(chain), {from}, {to}, std::move(beside)};
  // On chip, pairing costs nothing. With it, one kernel serves every length that pads to this one, odd or
  // even.
  if (pads_reals && planner.limits().shared_bytes > 0 && planner.try_on_chip({whole})) return;
  planner.sweep_axes({without_pairing(std::move(whole))});
}

// What lies beyond the transforms' lengths reaches no element of the output.
Operand needed_part(const Convolution& job, Operand operand) {
  for (const Extent& extent : job.extents.along)
    operand.shape[extent.axis] = std::min(operand.shape[extent.axis], extent.transform);
  return operand;
}

// The corner of `work` that `from` becomes when its lines along `axis` take this length.
Operand corner(Operand work, const Operand& from, int axis, Size length) {
  work.shape = from.shape;
  work.shape[axis] = length;
  return work;
}

// Along the first `count` axes. Lines that are all padding are not transformed.
Operand transform_axes(Planner& planner, const Convolution& job, std::size_t count, Operand from,
                       const Operand& work) {
  for (std::size_t i = 0; i < count; ++i) {
    const Extent& extent = job.extents.along[i];
    const Operand to = corner(work, from, extent.axis, job.bins(i));
    sweep(planner, chain_along(job, i, there, from.type), from, to);
    from = to;
  }
  return from;
}

Operand beside(const Operand& spectrum, const Operand& to, int axis) {
  Dims shape = to.shape;
  shape[axis] = spectrum.shape[axis];
  return broadcast(spectrum, shape);
}

Operand with_blocks(Operand operand, Size count, Size stride) {
  operand.shape.push_back(count);
  operand.strides.push_back(count == 1 ? 0 : stride);
  return operand;
}

// Overlap-save. Block j gives `hop` outputs from j · hop on; the `overlap` results before them have wrapped
// round, and are dropped. Whole blocks make one sweep, and each that meets an end has a sweep of its own.
void apply_in_blocks(Planner& planner, const Convolution& job, const Operand& signal, const Operand& spectrum,
                     const Operand& out) {
  const Extent& extent = job.extents.along[0];
  const int axis = extent.axis;
  const Size block = extent.transform;
  const Size overlap = (extent.filter - 1 + 31) / 32 * 32;  // rounded up, so that blocks stay aligned
  const Size hop = block - overlap;
  Chain chain = chain_along(job, 0, round_trip, signal.type);
  chain.skip = overlap;

  for (Size done = 0; done < extent.count;) {
    const Size start = extent.first + done - overlap;
    const Size whole = std::min((extent.signal - start - overlap) / hop, (extent.count - done) / hop);
    const Size blocks = start < 0 ? 1 : std::max<Size>(whole, 1);
    const Size outputs = std::min(hop, extent.count - done);
    chain.lead = std::max<Size>(-start, 0);
    const Size inputs = std::min(block, extent.signal - start) - chain.lead;

    const Operand to = slice(out, axis, done, outputs);
    sweep(planner, chain,
          with_blocks(slice(signal, axis, start + chain.lead, inputs), blocks, hop * signal.strides[axis]),
          with_blocks(to, blocks, hop * out.strides[axis]),
          {with_blocks(beside(spectrum, to, axis), blocks, 0)});
    done += blocks * outputs;
  }
}

}  // namespace

Size Convolution::bins(std::size_t i) const {
  return halves(i) ? extents.along[i].transform / 2 + 1 : extents.along[i].transform;
}

Dims Convolution::spectrum_shape() const {
  Dims shape = extents.filter;
  for (int axis = 0; axis < shape.size(); ++axis) shape[axis] = std::min(shape[axis], extents.output[axis]);
  for (std::size_t i = 0; i < extents.along.size(); ++i) shape[extents.along[i].axis] = bins(i);
  return shape;
}

void transform_filter(Planner& planner, const Convolution& job, const Operand& filter,
                      const Operand& spectrum) {
  if (job.extents.along.empty()) return copy_elements(planner, filter, spectrum);
  transform_axes(planner, job, job.extents.along.size(), needed_part(job, filter), spectrum);
}

void apply_filter(Planner& planner, const Convolution& job, const Operand& signal, const Operand& spectrum,
                  const Operand& out) {
  const std::vector<Extent>& along = job.extents.along;
  if (along.empty()) return multiply_elements(planner, signal, spectrum, out);
  Dims shape = out.shape;
  for (const Extent& extent : along) shape[extent.axis] = extent.signal;
  Operand from = broadcast(signal, shape);
  if (job.in_blocks) return apply_in_blocks(planner, job, from, spectrum, out);

  from = needed_part(job, from);
  const std::size_t last = along.size() - 1;
  Operand work = out;
  if (last > 0) {
    for (std::size_t i = 0; i < last; ++i) shape[along[i].axis] = job.bins(i);
    shape[along[last].axis] = std::max(from.shape[along[last].axis], along[last].count);
    work = planner.scratch(job.spectral_type(), shape, out.strides);
  }

  from = transform_axes(planner, job, last, from, work);
  for (std::size_t i = along.size(); i-- > 0;) {
    const Operand to = corner(i == 0 ? out : work, from, along[i].axis, along[i].count);
    if (i == last) {
      sweep(planner, chain_along(job, i, round_trip, from.type), from, to,
            {beside(spectrum, to, along[i].axis)});
    } else {
      sweep(planner, chain_along(job, i, back, from.type), from, to);
    }
    from = to;
  }
}

}  // namespace bplg::detail
