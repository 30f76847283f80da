#include "bench/support/transforms.hpp"

#include <bplg/algorithms/reference.hpp>

namespace bplg::bench {
namespace {

DctOptions options_of(const Problem& problem) {
  DctOptions options;
  for (int axis = 1; axis <= problem.axes; ++axis) options.axes.push_back(axis);
  options.type = problem.family == Family::dct4 ? 4 : 2;
  return options;
}

// Against the reference, for index `i` of the batch.
double error_at(const Problem& problem, const Data& in, const Data& out, Size i) {
  const Data x = in.slice_on_host(i);
  const Data y = out.slice_on_host(i);
  const Data expected(problem.family <= Family::rfft ? ElementType::complex128 : ElementType::float64,
                      y.shape());
  const DctOptions options = options_of(problem);
  const FftOptions& common = options;
  if (problem.family == Family::fft) reference::fft(x, expected, common);
  if (problem.family == Family::rfft) reference::rfft(x, expected, common);
  if (problem.family == Family::dht) reference::dht(x, expected, common);
  if (problem.family == Family::dct2 || problem.family == Family::dct4) reference::dct(x, expected, options);
  if (problem.family == Family::dst2) reference::dst(x, expected, options);
  return compare(y, expected).relative_error;
}

}  // namespace

Name Problem::name(const std::string& library) const {
  constexpr const char* families[] = {"fft", "rfft", "dht", "dct2", "dct4", "dst2"};
  const std::string rank = axes > 1 ? detail::text('-', axes, 'd') : "";
  return {families[static_cast<int>(family)] + rank, name_of(input_type()), shape_name(shape), library};
}

Dims Problem::output_shape() const {
  Dims result = shape;
  if (family == Family::rfft) result[axes] = shape[axes] / 2 + 1;
  return result;
}

Plan Problem::plan(const InputView& in, const OutputView& out) const {
  const DctOptions options = options_of(*this);
  const FftOptions& common = options;
  if (family == Family::fft) return plan_fft(in, out, common);
  if (family == Family::rfft) return plan_rfft(in, out, common);
  if (family == Family::dht) return plan_dht(in, out, common);
  return family == Family::dst2 ? plan_dst(in, out, options) : plan_dct(in, out, options);
}

std::function<void()> with_bplg(const Problem& problem, const Data& in, const Data& out) {
  const Plan plan = problem.plan(in, out);
  // The other libraries allocate their workspace when they plan, too.
  const Data workspace(ElementType::int32, {(plan.workspace_bytes() + 3) / 4}, in.device());
  return [=] { plan(in, out, {nullptr, {workspace.data(), plan.workspace_bytes()}, 1}); };
}

double transform_error(const Problem& problem, const Data& in, const Data& out) {
  // The reference takes about a microsecond a point, so a long transform is checked once.
  const double last = error_at(problem, in, out, problem.shape[0] - 1);
  return in.size() / problem.shape[0] > 16384 ? last : std::max(last, error_at(problem, in, out, 0));
}

void add_transform(const Problem& problem, Device device, const std::string& name, const Library& library) {
  add(problem.name(name), [=] {
    const Data in(problem.input_type(), problem.shape, device);
    const Data out(problem.output_type(), problem.output_shape(), device);
    Trial trial;
    trial.run = library(problem, in, out);
    in.fill_random();
    out.poison();
    trial.error = [=] { return transform_error(problem, in, out); };
    // Other libraries are not bound by our contract.
    trial.limit = (problem.is_double ? 2e-15 : 1e-6) * (name == "bplg" ? 1 : 10);
    trial.bytes = in.bytes() + out.bytes();
    return trial;
  });
}

}  // namespace bplg::bench
