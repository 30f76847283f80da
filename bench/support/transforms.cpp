#include "bench/support/transforms.hpp"

#include <bplg/algorithms/reference.hpp>

#include "bench/support/report.hpp"

namespace bplg::bench {
namespace {

DctOptions options_of(const Problem& problem) {
  DctOptions options;
  for (int axis = 1; axis <= problem.axes; ++axis) options.axes.push_back(axis);
  options.type = problem.family == Family::dct4 ? 4 : 2;
  return options;
}

Data reference_of(const Problem& problem, const Data& x, const Dims& shape) {
  Data expected(problem.family <= Family::rfft ? ElementType::complex128 : ElementType::float64, shape);
  const DctOptions options = options_of(problem);
  const FftOptions& common = options;
  if (problem.family == Family::fft) reference::fft(x, expected, common);
  if (problem.family == Family::rfft) reference::rfft(x, expected, common);
  if (problem.family == Family::dht) reference::dht(x, expected, common);
  if (problem.family == Family::dct2 || problem.family == Family::dct4) reference::dct(x, expected, options);
  if (problem.family == Family::dst2) reference::dst(x, expected, options);
  return expected;
}

// For index `i` of the batch.
double error_at(Problem problem, const Data& in, const Data& out, Size i, const Library& witness) {
  const Data y = out.slice_on_host(i);
  if (witness) {
    const Data x = in.slice_on_host(i);
    problem.shape[0] = 1;
    const Data same(x.type(), x.shape());
    const Data answer(y.type(), y.shape());
    const std::function<void()> run = witness(problem, same, answer);
    same.assign(x);
    run();
    return compare(y, answer).relative_error;
  }
  const Data expected = reference_answer(
      full_name(problem.name("")), i, [&] { return reference_of(problem, in.slice_on_host(i), y.shape()); });
  return compare(y, expected).relative_error;
}

struct Arrays {
  Data in, out;
};

// Those of the last call, if it was for the same problem and they are still held.
std::shared_ptr<const Arrays> arrays_of(const Problem& problem, Device device) {
  static std::string last_name;
  static std::weak_ptr<const Arrays> last;
  std::shared_ptr<const Arrays> arrays = last.lock();
  const std::string name = full_name(problem.name(device.name()));
  if (!arrays || name != last_name) {
    arrays = std::make_shared<Arrays>(Arrays{Data(problem.input_type(), problem.shape, device),
                                             Data(problem.output_type(), problem.output_shape(), device)});
  }
  last_name = name;
  last = arrays;
  return arrays;
}

}  // namespace

Name Problem::name(const std::string& library) const {
  constexpr const char* families[] = {"fft", "rfft", "dht", "dct2", "dct4", "dst2"};
  const std::string rank = axes > 1 ? detail::text('-', axes, 'd') : "";
  return {families[static_cast<int>(family)] + rank + (series.empty() ? "" : '-' + series),
          name_of(input_type()), shape_name(shape), library};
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

Library with_bplg_threads(int threads) {
  return [threads](const Problem& problem, const Data& in, const Data& out) -> std::function<void()> {
    const Plan plan = problem.plan(in, out);
    // The other libraries allocate their workspace when they plan, too.
    const Data workspace(ElementType::int32, {(plan.workspace_bytes() + 3) / 4}, in.device());
    const Run run{nullptr, {workspace.data(), plan.workspace_bytes()}, threads};
    return [plan, in, out, run, workspace] { plan(in, out, run); };
  };
}

std::function<void()> with_bplg(const Problem& problem, const Data& in, const Data& out) {
  return with_bplg_threads(1)(problem, in, out);
}

double transform_error(const Problem& problem, const Data& in, const Data& out, const Library& witness) {
  // The reference takes about a microsecond a point, so a long transform is checked once.
  const double last = error_at(problem, in, out, problem.shape[0] - 1, witness);
  if (problem.shape[0] == 1 || in.size() / problem.shape[0] > 16384) return last;
  return std::max(last, error_at(problem, in, out, 0, witness));
}

void add_transform(const Problem& problem, Device device, const std::string& name, const Library& library,
                   const Library& witness) {
  add(problem.name(name), [=] {
    const auto arrays = arrays_of(problem, device);
    Trial trial;
    trial.run = library(problem, arrays->in, arrays->out);
    arrays->in.fill_random();
    arrays->out.poison();
    trial.error = [=] { return transform_error(problem, arrays->in, arrays->out, witness); };
    // Other libraries are not bound by our contract, as contenders or as witnesses.
    trial.limit = (problem.is_double ? 2e-15 : 1e-6) * (name.rfind("bplg", 0) == 0 && !witness ? 1 : 10);
    trial.bytes = arrays->in.bytes() + arrays->out.bytes();
    return trial;
  });
}

}  // namespace bplg::bench
