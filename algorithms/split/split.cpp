// The sweeps are those for a complex array. The first then joins the parts as it reads them, and the last
// splits them as it writes.
#include <bplg/algorithms/rfft/sweeps.hpp>
#include <bplg/algorithms/split.hpp>
#include <bplg/algorithms/split/operators.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg {
namespace {

using namespace detail;

void check_parts(const char* function, const InputView& re, const InputView& im) {
  if (re.type() == im.type() && re.shape() == im.shape()) return;
  fail(function, " needs real and imaginary parts of one type and shape, but got ", name_of(re.type()), " ",
       re.shape(), " and ", name_of(im.type()), " ", im.shape());
}

struct Parts {
  Operand re, im;

  // Stands for both until a sweep is adapted. Only its shape, type and order of axes count.
  Operand whole() const { return {re.slot, re.offset, with_parts(re.type), re.shape, re.strides}; }

  std::vector<Operand> in_place_of(const Operand& stand_in) const {
    std::vector<Operand> both{re, im};
    for (Operand& part : both) part.shape = stand_in.shape;
    return both;
  }

  void join_into(Sweep& first) const {
    std::vector<Step>& steps = first.chain.steps;
    const Size length = steps.front().input_length;
    steps.insert(steps.begin(), is_double(re.type) ? make_step<Tuple<double, double>>(JoinParts{}, length)
                                                   : make_step<Tuple<float, float>>(JoinParts{}, length));
    first.inputs = in_place_of(first.inputs.front());
  }

  void split_from(Sweep& last) const {
    std::vector<Step>& steps = last.chain.steps;
    const Size length = steps.back().output_length;
    steps.push_back(is_double(re.type) ? make_step<Complex<double>>(SplitParts{}, length)
                                       : make_step<Complex<float>>(SplitParts{}, length));
    last.outputs = in_place_of(last.outputs.front());
  }
};

// Plans sweeps that end in the planner's two outputs. Between axes the values are complex.
void sweep_into_parts(Planner& planner, std::size_t axes,
                      const std::function<std::vector<Sweep>(const Operand&, const Operand&)>& make) {
  const Parts parts{planner.output(0), planner.output(1)};
  const Operand out = parts.whole();
  const auto through = [&](const Operand& between) {
    std::vector<Sweep> sweeps = make(between, out);
    parts.split_from(sweeps.back());
    return sweeps;
  };
  if (axes == 1) return planner.sweep_axes(through(out));
  sweep_through_scratch(planner, computed_type(out.type), out.shape, out, through);
}

Plan plan_complex(const char* function, bool inverse, const InputView& in_re, const InputView& in_im,
                  const OutputView& out_re, const OutputView& out_im, const FftOptions& options) {
  check_parts(function, in_re, in_im);
  check_parts(function, out_re, out_im);
  const std::vector<int> axes = check_transform(function, in_re, Domain::real, out_re, Domain::real, options);
  Planner planner(options, {in_re, in_im}, {out_re, out_im});
  const Parts in{planner.input(0), planner.input(1)};
  sweep_into_parts(planner, axes.size(), [&](const Operand& between, const Operand& out) {
    std::vector<Sweep> sweeps =
        complex_sweeps(in.whole(), between, out, axes, primes_for(planner), inverse, options.norm);
    in.join_into(sweeps.front());
    return sweeps;
  });
  return planner.finish();
}

void run_cached(const char* function, const std::vector<const InputView*>& views, const RfftOptions& options,
                const std::function<Plan()>& make) {
  cached_plan(PlanKey(function, options, views) << options.norm << options.lengths, make)
      .execute(views.data(), static_cast<int>(views.size()), options.run);
}

}  // namespace

Plan plan_fft_split(const InputView& in_re, const InputView& in_im, const OutputView& out_re,
                    const OutputView& out_im, const FftOptions& options) {
  return plan_complex("fft_split", false, in_re, in_im, out_re, out_im, options);
}

Plan plan_ifft_split(const InputView& in_re, const InputView& in_im, const OutputView& out_re,
                     const OutputView& out_im, const FftOptions& options) {
  return plan_complex("ifft_split", true, in_re, in_im, out_re, out_im, options);
}

Plan plan_rfft_split(const InputView& in, const OutputView& out_re, const OutputView& out_im,
                     const RfftOptions& options) {
  check_parts("rfft_split", out_re, out_im);
  const std::vector<int> axes =
      check_transform("rfft_split", in, Domain::real, out_re, Domain::real, options);
  const Dims shape = real_shape("rfft_split", in, out_re, axes, options.lengths);
  Planner planner(options, {in}, {out_re, out_im});
  planner.set_aliasing({false, axes.back()});
  sweep_into_parts(planner, axes.size(), [&](const Operand& between, const Operand& out) {
    return rfft_sweeps(planner.input(), shape, between, out, axes, primes_for(planner), options.norm);
  });
  return planner.finish();
}

Plan plan_irfft_split(const InputView& in_re, const InputView& in_im, const OutputView& out,
                      const FftOptions& options) {
  check_parts("irfft_split", in_re, in_im);
  const std::vector<int> axes =
      check_transform("irfft_split", in_re, Domain::real, out, Domain::real, options);
  Planner planner(options, {in_re, in_im}, {out});
  planner.set_aliasing({false, axes.back()});
  const Parts in{planner.input(0), planner.input(1)};
  plan_irfft_from(planner, in.whole(), axes, options.norm, [&](Sweep& first) { in.join_into(first); });
  return planner.finish();
}

void fft_split(const InputView& in_re, const InputView& in_im, const OutputView& out_re,
               const OutputView& out_im, const FftOptions& options) {
  run_cached("fft_split", {&in_re, &in_im, &out_re, &out_im}, options,
             [&] { return plan_fft_split(in_re, in_im, out_re, out_im, options); });
}

void ifft_split(const InputView& in_re, const InputView& in_im, const OutputView& out_re,
                const OutputView& out_im, const FftOptions& options) {
  run_cached("ifft_split", {&in_re, &in_im, &out_re, &out_im}, options,
             [&] { return plan_ifft_split(in_re, in_im, out_re, out_im, options); });
}

void rfft_split(const InputView& in, const OutputView& out_re, const OutputView& out_im,
                const RfftOptions& options) {
  run_cached("rfft_split", {&in, &out_re, &out_im}, options,
             [&] { return plan_rfft_split(in, out_re, out_im, options); });
}

void irfft_split(const InputView& in_re, const InputView& in_im, const OutputView& out,
                 const FftOptions& options) {
  run_cached("irfft_split", {&in_re, &in_im, &out}, options,
             [&] { return plan_irfft_split(in_re, in_im, out, options); });
}

}  // namespace bplg
