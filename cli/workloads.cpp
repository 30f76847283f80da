#include "cli/workloads.hpp"

#include <cmath>
#include <random>

#include "cli/accuracy.hpp"
#include "cli/calls.hpp"

namespace bplg::cli {
namespace {

// The reference takes a microsecond a point, so it sees only the first lines, and no problem that would take
// it many seconds. The tuner compares every element with the default heuristic's result besides.
constexpr Size sample_points = 4096;
constexpr Size most_reference_points = Size{1} << 22;
// A convolution's reference is the defining sum, of which this many terms take as long as a point.
constexpr Size terms_a_point = 32;

std::complex<double> random_float(Values values, bool complex, bool first, std::mt19937_64& random) {
  const std::uint64_t bits = random();
  const auto part = [&](int shift) { return static_cast<std::int32_t>(bits >> shift) * 0x1p-31; };
  const std::complex<double> uniform(part(0), complex ? part(32) : 0);
  switch (values) {
    case Values::addends:
      // Only the first has the last bit that bfloat16 holds, so the first line's sum is never 0. A result of
      // 0 could show no mistake.
      return {std::trunc(64 * uniform.real()) / 64 + (first ? 0x1p-7 : 0),
              std::trunc(64 * uniform.imag()) / 64};
    case Values::factors:
      return std::copysign(1.0, uniform.real()) * (uniform.imag() > 0 ? std::complex<double>(0, 1) : 1.0);
    case Values::decays:
      return 0.85 + 0.1 * uniform;
    case Values::dominant:
      return 4.0 + uniform;
    case Values::very_dominant:
      return 8.0 + uniform;
    case Values::uniform:
      break;
  }
  return uniform;
}

template <class T>
void fill(T* data, Size count, Values values, int seed) {
  std::mt19937_64 random(seed);
  for (Size i = 0; i < count; ++i) {
    if constexpr (std::is_integral_v<T>) {
      data[i] = static_cast<T>(random() | (values == Values::factors ? 1 : 0));
    } else if constexpr (is_complex<T>) {
      const std::complex<double> value = random_float(values, true, i == 0, random);
      data[i] = T(detail::Computed<T>(complex(value.real(), value.imag())));
    } else {
      data[i] = T(static_cast<detail::Computed<T>>(random_float(values, false, i == 0, random).real()));
    }
  }
}

template <class... T>
void fill(const HostArray& array, Values values, int seed, detail::List<T...> /*types*/) {
  ((array.type() == element_type_of<T> ? fill(static_cast<T*>(array.data()), array.size(), values, seed)
                                       : void()),
   ...);
}

std::string name_of(const Problem& problem, const Arrays& arrays) {
  const std::vector<int>& axes = problem.settings.axes;
  const bool convolves = problem.function->has_option("--filter-length");
  return detail::text(
      problem.function->name, ' ', bplg::name_of(problem.type), ' ', problem.shape,
      convolves ? detail::text(" with ", arrays.inputs[1].shape()) : "",
      axes == std::vector{problem.shape.size() - 1} ? "" : detail::text(" along ", Dims(axes)),
      problem.options, problem.threads == 0 ? "" : detail::text(" with ", problem.threads, " threads"));
}

// The first lines of one of a problem's arrays.
InputView sample_of(const InputView& array, const Problem& problem) {
  const std::vector<int>& axes = problem.settings.axes;
  Dims shape = array.shape();
  Size points = 1;
  for (const int axis : axes) points *= problem.shape[axis];
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (std::find(axes.begin(), axes.end(), axis) != axes.end()) continue;
    shape[axis] = std::clamp<Size>(sample_points / points, 1, shape[axis]);
    points *= shape[axis];
  }
  return {array.data(), array.type(), shape, array.strides()};
}

// `inputs` are on the host. The reference runs once, when it is first needed.
void add_check(Workload& workload, const Problem& problem, std::vector<InputView> inputs) {
  for (InputView& input : inputs) input = sample_of(input, problem);
  const Size points = std::max(inputs[0].size(), sample_of(workload.outputs[0], problem).size());
  const Size terms = problem.function->has_option("--filter-length") ? inputs[1].size() : 1;
  if (points > most_reference_points / std::max<Size>(terms / terms_a_point, 1)) return;

  const auto expected = std::make_shared<std::optional<HostArray>>();
  workload.check = [=](const std::vector<InputView>& results) {
    const InputView actual = sample_of(results.front(), problem);
    if (!*expected) {
      const HostArray& made = expected->emplace(reference_type(actual.type()), actual.shape());
      problem.function->reference(inputs, made, problem.settings);
    }
    return accuracy_of(*problem.function, inputs, actual, **expected, problem.settings).error <=
           error_limit(actual.type());
  };
}

}  // namespace

// The tuner lowers each plan anew, so the first need not compile, nor depend on the entries that it may
// replace.
Workloads::Workloads(Device device) : device_(device), backend_(detail::backend_for(device)) {
  dry_run_.policies.emplace();
  dry_run_.dry_run = true;
}

Workloads::Array Workloads::array(int position, Values values, const InputView& layout) {
  const ElementType type = layout.type();
  auto block = std::find_if(blocks_.begin(), blocks_.end(), [&](const Block& known) {
    return known.position == position && known.values == values && known.host.type() == type &&
           known.host.size() >= layout.size();
  });
  if (block == blocks_.end()) {
    // With room for the next problem, whose lines may fill it a little better.
    const HostArray host(type, {layout.size() + layout.size() / 8});
    const std::size_t bytes = host.size() * size_of(type);
    block = blocks_.insert(block, {position, values, host, {}});
    fill(host, values, position, detail::ElementTypes{});
    if (backend_->has_own_memory()) {
      block->device = backend_->allocate(bytes);
      backend_->upload(block->device.get(), host.data(), bytes, nullptr);
    }
  }
  return {{block->host.data(), type, layout.shape()},
          {block->device ? block->device.get() : block->host.data(), type, layout.shape(), device_}};
}

Workload Workloads::make(const Problem& given) {
  Problem problem = given;
  const Function& function = *problem.function;
  Settings& settings = problem.settings;
  settings.device.reset();  // the arrays say it
  settings.context = &dry_run_;
  for (const int axis : settings.axes) settings.lengths.push_back(problem.shape[axis]);
  Dims shape = problem.shape;
  if (function.axes == Function::Axes::from_bins)
    shape[settings.axes.back()] = settings.lengths.back() / 2 + 1;

  Arrays arrays = function.arrays({nullptr, problem.type, shape}, settings);
  std::vector<InputView> on_host;
  int position = 0;
  for (InputView& input : arrays.inputs) {
    const Array made = array(position, arrays.values[position], input);
    on_host.push_back(made.on_host);
    input = made.on_device;
    ++position;
  }
  // Outputs count down from −1, so that no function overwrites another's input.
  position = 0;
  for (OutputView& output : arrays.outputs) output = array(--position, Values::uniform, output).on_device;

  Workload made = function.call(arrays, settings);
  made.name = name_of(problem, arrays);
  made.threads = problem.threads;
  add_check(made, problem, on_host);
  return made;
}

}  // namespace bplg::cli
