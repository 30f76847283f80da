#include "cli/workloads.hpp"

#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/algorithms/reference/elements.hpp>
#include <bplg/algorithms/reference/tridiagonal.hpp>

#include <random>

#include "cli/transforms.hpp"

namespace bplg::cli {
namespace {

// The reference takes a microsecond a point, so it sees only the first lines, and no problem that would take
// it many seconds. The tuner compares every element with the default heuristic's result besides.
constexpr Size sample_points = 4096;
constexpr Size most_reference_points = Size{1} << 22;

template <class T>
void fill(void* data, Size count, double middle, unsigned seed) {
  std::minstd_rand random(seed);
  for (Size i = 0; i < count; ++i)
    static_cast<T*>(data)[i] = static_cast<T>(middle + static_cast<double>(random()) * 0x1p-30 - 1);
}

std::string name_of(const Problem& problem) {
  const bool has_kind = problem.kind != 2;
  const bool along_last = problem.axes == std::vector{problem.shape.size() - 1};
  return detail::text(problem.function, has_kind ? detail::text(" type ", problem.kind) : "", ' ',
                      bplg::name_of(problem.type), ' ', problem.shape,
                      along_last ? "" : detail::text(" along ", Dims(problem.axes)));
}

// The first lines of one of a problem's arrays.
InputView sample_of(const InputView& array, const Problem& problem) {
  Dims shape = array.shape();
  Size points = 1;
  for (const int axis : problem.axes) points *= problem.shape[axis];
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (std::find(problem.axes.begin(), problem.axes.end(), axis) != problem.axes.end()) continue;
    shape[axis] = std::clamp<Size>(sample_points / points, 1, shape[axis]);
    points *= shape[axis];
  }
  return {array.data(), array.type(), shape, array.strides()};
}

// `reference` fills in the sample of the output, once it is first needed.
void add_check(Workload& workload, const Problem& problem,
               const std::function<void(const OutputView&)>& reference) {
  if (sample_of(workload.outputs.front(), problem).size() > most_reference_points) return;
  const auto expected = std::make_shared<std::optional<HostArray>>();
  workload.check = [=](const std::vector<InputView>& results) {
    const InputView actual = sample_of(results.front(), problem);
    if (!*expected) {
      const bool complex = detail::is_complex_type(actual.type());
      reference(expected->emplace(complex ? ElementType::complex128 : ElementType::float64, actual.shape()));
    }
    return compare(actual, **expected).relative_error <= error_limit(actual.type());
  };
}

}  // namespace

// The tuner lowers each plan anew, so the first need not compile, nor depend on the entries that it may
// replace.
Workloads::Workloads(Device device) : device_(device), backend_(detail::backend_for(device)) {
  dry_run_.policies.emplace();
  dry_run_.dry_run = true;
}

Workloads::Array Workloads::array(Role role, ElementType type, const Dims& shape) {
  const ElementType real = is_double_precision(type) ? ElementType::float64 : ElementType::float32;
  const Size count = detail::checked_count(shape) * (size_of(type) / size_of(real));
  auto block = std::find_if(blocks_.begin(), blocks_.end(), [&](const Block& known) {
    return known.role == role && known.host.type() == real && known.host.size() >= count;
  });
  if (block == blocks_.end()) {
    // With room for the next problem, whose lines may fill it a little better.
    const HostArray host(real, {count + count / 8});
    const std::size_t bytes = host.size() * size_of(real);
    block = blocks_.insert(block, {role, host, {}});
    const double middle = role == Role::diagonal ? 4 : 0;  // dominant
    (real == ElementType::float64 ? fill<double> : fill<float>)(host.data(), host.size(), middle,
                                                                static_cast<unsigned>(role) * 7919 + 1);
    if (backend_->has_own_memory()) {
      block->device = backend_->allocate(bytes);
      backend_->upload(block->device.get(), host.data(), bytes, nullptr);
    }
  }
  return {{block->host.data(), type, shape},
          {block->device ? block->device.get() : block->host.data(), type, shape, device_}};
}

Workload Workloads::solve(const Problem& problem) {
  TridiagonalOptions options;
  options.axes = problem.axes;
  options.context = &dry_run_;
  const int axis = detail::resolve_axis(options, problem.shape.size(), "solve");
  const Array lower = array(Role::lower, problem.type, problem.shape);
  const Array diagonal = array(Role::diagonal, problem.type, problem.shape);
  const Array upper = array(Role::upper, problem.type, problem.shape);
  const Array rhs = array(Role::input, problem.type, problem.shape);
  const OutputView x = array(Role::output, problem.type, problem.shape).on_device;
  Dims batch = problem.shape;
  batch[axis] = 1;
  const OutputView status(array(Role::status, ElementType::float32, batch).on_device.data(),
                          ElementType::int32, batch, device_);

  // With a status array a solve does not wait for the device.
  const TridiagonalMatrix matrix{lower.on_device, diagonal.on_device, upper.on_device};
  const auto plan = [=] { return plan_solve_tridiagonal(matrix, rhs.on_device, x, status, options); };
  Workload made = workload(name_of(problem), plan, matrix, rhs.on_device, x, status);
  made.inputs = {lower.on_device, diagonal.on_device, upper.on_device, rhs.on_device};
  add_check(made, problem, [=](const OutputView& expected) {
    const auto sample = [&](const Array& whole) { return sample_of(whole.on_host, problem); };
    const TridiagonalMatrix first{sample(lower), sample(diagonal), sample(upper)};
    reference::solve_tridiagonal(first, sample(rhs), expected, options);
  });
  return made;
}

Workload Workloads::line_function(const Problem& problem) {
  using Family = Transform::Family;
  const Transform transform = function_named(problem.function);
  Settings settings;
  settings.axes = problem.axes;
  settings.context = &dry_run_;
  settings.type = problem.kind;
  for (const int axis : problem.axes) settings.lengths.push_back(problem.shape[axis]);

  const bool wide = is_double_precision(problem.type);
  const bool complex = transform.family == Family::complex || transform.family == Family::from_half;
  Problem named = problem;
  named.type = complex ? (wide ? ElementType::complex128 : ElementType::complex64)
                       : (wide ? ElementType::float64 : ElementType::float32);
  Dims given = problem.shape;
  if (transform.family == Family::from_half) given[problem.axes.back()] = settings.lengths.back() / 2 + 1;
  const Array in = array(Role::input, named.type, given);
  const OutputView out =
      array(Role::output, output_type(transform, wide), output_shape(transform, settings, problem.shape))
          .on_device;

  const auto plan = [=] { return transform.plan(in.on_device, out, settings); };
  Workload made = workload(name_of(named), plan, in.on_device, out);
  add_check(made, problem, [=](const OutputView& expected) {
    transform.reference(sample_of(in.on_host, problem), expected, settings);
  });
  return made;
}

Workload Workloads::make(const Problem& problem) {
  Workload made = problem.function == "solve" ? solve(problem) : line_function(problem);
  if (problem.threads == 0) return made;
  made.name += detail::text(" with ", problem.threads, " threads");
  made.threads = problem.threads;
  return made;
}

}  // namespace bplg::cli
