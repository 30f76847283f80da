#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/butterfly/volumes.hpp>
#include <bplg/algorithms/convolve/direct.hpp>
#include <bplg/algorithms/convolve/kernel.hpp>
#include <bplg/algorithms/convolve/sweeps.hpp>
#include <bplg/plan/overlap.hpp>

namespace bplg {
namespace detail {
namespace {

void check_types(const InputView& a, const InputView& b, const OutputView& out) {
  for (const InputView* view : {&a, &b}) {
    if (holds_integers(view->type()))
      fail("convolve needs real or complex floating point, but got ", name_of(view->type()));
  }
  if (is_double(a.type()) != is_double(b.type()))
    fail("convolve needs inputs of one precision, but got ", name_of(a.type()), " and ", name_of(b.type()));
  const ElementType result = computed_type(holds_complex(a.type()) ? a.type() : b.type());
  if (computed_type(out.type()) != result) {
    const char* const narrower =
        holds_complex(result) ? ", complex32 or bcomplex32" : ", float16 or bfloat16";
    fail("convolve of ", name_of(a.type()), " and ", name_of(b.type()), " needs an output of ",
         name_of(result), is_double(result) ? "" : narrower, ", but got ", name_of(out.type()));
  }
}

Extents check_arguments(const InputView& a, const InputView& b, const OutputView& out,
                        const ConvolveOptions& options) {
  check_types(a, b, out);
  Extents extents = extents_of(a.shape(), b.shape(), options);
  if (out.shape() != extents.output) {
    fail("convolve of shapes ", a.shape(), " and ", b.shape(), " needs an output of shape ", extents.output,
         " in this mode, but got ", out.shape());
  }
  return extents;
}

// Puts the axes in the order to take them, and picks the lengths of the transforms.
Convolution arrange(Extents extents, const Operand& out, bool runs_in_place) {
  std::stable_sort(extents.along.begin(), extents.along.end(), [&](const Extent& x, const Extent& y) {
    return std::abs(out.strides[x.axis]) < std::abs(out.strides[y.axis]);
  });
  Convolution job{std::move(extents), !holds_complex(out.type), is_double(out.type)};
  if (job.extents.mode == ConvolveMode::circular) return job;

  std::vector<Extent>& along = job.extents.along;
  // Blocks overlap, so one block's output would spoil the next one's input.
  const Size block = along.size() == 1 && !runs_in_place ? block_length(along[0]) : 0;
  job.in_blocks = block != 0;
  for (Extent& extent : along)
    extent.transform =
        job.in_blocks ? block : cheap_length(extent.transform, job.real && &extent == &along[0]);
  return job;
}

}  // namespace

bool convolve_by_fft(Planner& planner, const Operand& signal, const InputView& b, const Operand& out,
                     const ConvolveOptions& options, bool in_place) {
  const Convolution job = arrange(extents_of(signal.shape, b.shape(), options), out, in_place);
  const Extents& extents = job.extents;
  const Dims shape = job.spectrum_shape();
  const ElementType type = extents.along.empty() ? b.type() : job.spectral_type();
  Bytes values;
  try {
    values.resize(checked_count(shape) * size_of(type));
  } catch (const std::bad_alloc&) {
    fail<MemoryError>("the host has too little memory for a spectrum of shape ", shape,
                      "; use fewer filters");
  }
  const OutputView spectrum(values.data(), type, shape);
  Planner preparer(Options{}, {b}, {spectrum});
  transform_filter(preparer, job, aligned(preparer.input(), extents.filter, extents), preparer.output());
  preparer.finish()(b, spectrum, {options.run.stream, {}, options.run.threads});

  apply_filter(planner, job, aligned(signal, extents.signal, extents), planner.constant(spectrum), out);
  return job.in_blocks;
}

}  // namespace detail

Plan plan_convolve(const InputView& a, const InputView& b, const OutputView& out,
                   const ConvolveOptions& options) {
  using namespace detail;
  Extents extents = check_arguments(a, b, out, options);
  Planner planner(options, {a, b}, {out});
  if (out.size() == 0) return planner.finish();
  Operand signal = aligned(planner.input(0), extents.signal, extents);
  Operand filter = aligned(planner.input(1), extents.filter, extents);
  // Convolution commutes, and it is the filter whose spectrum goes through memory.
  if (checked_count(filter.shape) > checked_count(signal.shape)) {
    std::swap(signal, filter);
    std::swap(extents.signal, extents.filter);
    for (Extent& extent : extents.along) std::swap(extent.signal, extent.filter);
  }
  const bool in_place = shares_memory(a, out) || shares_memory(b, out);
  if (try_window(planner, extents, options, signal, filter, in_place)) return planner.finish();
  const Convolution job = arrange(extents, planner.output(), in_place);
  planner.set_aliasing({!job.in_blocks});

  Operand spectrum = filter;
  if (!extents.along.empty()) {
    spectrum = planner.scratch(job.spectral_type(), job.spectrum_shape(), out.strides());
    transform_filter(planner, job, filter, spectrum);
  }
  apply_filter(planner, job, signal, spectrum, planner.output());
  return planner.finish();
}

Plan plan_convolve_with(const InputView& a, const InputView& b, const OutputView& out,
                        const ConvolveOptions& options) {
  using namespace detail;
  const Extents extents = check_arguments(a, b, out, options);
  Planner planner(options, {a}, {out});
  if (out.size() == 0) return planner.finish();
  if (b.data() == nullptr)
    fail(
        "plan_convolve_with reads the filter, so it cannot be a null pointer; pass its values, or use "
        "plan_convolve");

  if (!try_known_filter(planner, extents, options, b, shares_memory(a, out))) {
    const bool in_blocks =
        convolve_by_fft(planner, planner.input(), b, planner.output(), options, shares_memory(a, out));
    planner.set_aliasing({!in_blocks});
  }
  return planner.finish();
}

void convolve(const InputView& a, const InputView& b, const OutputView& out, const ConvolveOptions& options) {
  detail::PlanKey key("convolve", options, {&a, &b, &out});
  key << options.mode << (detail::shares_memory(a, out) || detail::shares_memory(b, out));
  if (b.rank() > 1 && !detail::holds_complex(out.type()) && b.size() < a.size() &&
      !detail::shares_memory(b, out) &&
      detail::is_separable(detail::check_arguments(a, b, out, options), b)) {
    key << detail::numbers_of(b, "the filter's values");
    return detail::cached_plan(key, [&] { return plan_convolve_with(a, b, out, options); })(a, out,
                                                                                            options.run);
  }
  detail::cached_plan(key, [&] { return plan_convolve(a, b, out, options); })(a, b, out, options.run);
}

}  // namespace bplg
