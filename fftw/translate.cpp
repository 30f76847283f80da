#include "fftw/translate.hpp"

#include <bplg/algorithms/convolve/pointwise.hpp>
#include <bplg/algorithms/split.hpp>
#include <bplg/ir/batch.hpp>
#include <bplg/plan/plan_cache.hpp>

#include <numeric>

namespace bplg::fftw {
namespace {

Plan plan_copy(const InputView& in, const OutputView& out) {
  detail::Planner planner({}, {in}, {out});
  detail::copy_elements(planner, planner.input(), planner.output());
  return planner.finish();
}

// FFTW scales neither direction.
Plan plan_transform(const Problem& problem, const std::vector<OutputView>& arrays, const Options& options) {
  FftOptions inverse = options;
  inverse.norm = Norm::forward;
  switch (problem.family) {
    case Family::dft:
      return problem.backward ? plan_ifft(arrays[0], arrays[1], inverse)
                              : plan_fft(arrays[0], arrays[1], options);
    case Family::r2c:
      return plan_rfft(arrays[0], arrays[1], options);
    case Family::c2r:
      return plan_irfft(arrays[0], arrays[1], inverse);
    case Family::split_dft:
      return plan_fft_split(arrays[0], arrays[1], arrays[2], arrays[3], options);
    case Family::split_r2c:
      return plan_rfft_split(arrays[0], arrays[1], arrays[2], options);
    case Family::split_c2r:
      return plan_irfft_split(arrays[0], arrays[1], arrays[2], inverse);
    case Family::r2r:
      break;
  }
  R2rOptions by_kind = options;
  by_kind.kinds = problem.kinds;
  return plan_r2r(arrays[0], arrays[1], by_kind);
}

}  // namespace

Plan library_plan(const Problem& problem) {
  std::vector<OutputView> arrays;
  std::vector<const InputView*> views;
  arrays.reserve(arrays_of(problem.family));
  for (int i = 0; i < arrays_of(problem.family); ++i)
    views.push_back(&arrays.emplace_back(problem.layout(i)));
  Options options;
  options.axes.resize(problem.transformed.size());
  std::iota(options.axes.begin(), options.axes.end(), static_cast<int>(problem.loops.size()));

  // Many programs make and destroy a plan round each transform.
  detail::PlanKey key("fftw", options, views);
  return cached_plan(key << problem.family << problem.backward << problem.kinds, [&] {
    return options.axes.empty() ? plan_copy(arrays[0], arrays[1]) : plan_transform(problem, arrays, options);
  });
}

StagedPlan::StagedPlan(const Problem& problem)
    : inputs_(inputs_of(problem.family)), arrays_(arrays_of(problem.family)) {
  const OutputView in = problem.layout(0);
  const OutputView aside(nullptr, in.type(), in.shape(), detail::dense_strides(in.shape(), in.strides()));
  input_bytes_ = in.size() * size_of(in.type());
  copy_ = plan_copy(in, aside);

  Problem from_aside = problem;
  int axis = 0;
  for (Dimensions* list : {&from_aside.loops, &from_aside.transformed}) {
    for (IoDim<Size>& dimension : *list) dimension.in = aside.strides()[axis++];
  }
  transform_ = library_plan(from_aside);
}

void StagedPlan::run(Addresses arrays, const Run& run) const {
  const std::unique_ptr<std::byte[]> aside(new std::byte[inputs_ * input_bytes_]);
  for (int i = 0; i < inputs_; ++i) {
    void* const ends[] = {arrays[i], aside.get() + i * input_bytes_};
    detail::program_of(copy_).run_at(ends, 2, run);
    arrays[i] = ends[1];
  }
  detail::program_of(transform_).run_at(arrays.data(), arrays_, run);
}

}  // namespace bplg::fftw
