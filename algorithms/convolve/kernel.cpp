#include <bplg/algorithms/convolve/kernel.hpp>
#include <bplg/algorithms/convolve/weighted_sum.hpp>

#include <cmath>
#include <cstring>
#include <numeric>

namespace bplg::detail {
namespace {

// What each method costs an output, in taps of a window. They were timed in float: with AVX2 on 2^22
// elements, and on an H200 on 2^26.
struct Costs {
  double pass;                  // one more of a separable filter
  double fft[max_volume_rank];  // by rank
  double checking;              // writing out the borders for an FFT, and checking its result
};
constexpr Costs cpu_costs{6, {40, 240, 300}, 110};
constexpr Costs gpu_costs{6, {20, 130, 90}, 50};

template <class T>
Step step_in(const std::vector<double>& weights, const std::vector<int>& axes, const Borders& borders,
             const Footprint& footprint, const Dims& centre) {
  const std::vector<T> rounded(weights.begin(), weights.end());
  return make_window<T>(WeightedSum<T>{rounded}, axes, borders, footprint, centre);
}

template <class... T>
double number_at(const std::byte* address, ElementType type, List<T...> /*types*/) {
  double number = 0;
  const auto read = [&](auto zero) {
    if constexpr (!is_complex<decltype(zero)>) {
      Stored<decltype(zero)> stored;
      std::memcpy(&stored, address, sizeof stored);
      number = saturate<double>(stored);
    }
  };
  ((type == element_type_of<T> ? read(T{}) : void()), ...);
  return number;
}

}  // namespace

Footprint FilterKernel::footprint() const {
  Footprint result(shape);
  for (const double weight : weights) result.mask.push_back(weight != 0);
  if (!weights.empty() && std::find(result.mask.begin(), result.mask.end(), true) == result.mask.end())
    result.mask[0] = true;
  return result;
}

Size FilterKernel::taps() const { return static_cast<Size>(of_taps().size()); }

std::vector<double> FilterKernel::of_taps() const {
  std::vector<double> kept;
  std::copy_if(weights.rbegin(), weights.rend(), std::back_inserter(kept),
               [](double weight) { return weight != 0; });
  if (kept.empty()) kept.push_back(0);
  return kept;
}

std::vector<FilterKernel> FilterKernel::factors(bool in_double) const {
  // The lines through the largest weight are the factors, if there are any.
  const auto smaller = [](double a, double b) { return std::abs(a) < std::abs(b); };
  const Size pivot = std::max_element(weights.begin(), weights.end(), smaller) - weights.begin();
  if (weights.empty() || weights[pivot] == 0) return {};
  const Dims strides = row_major_strides(shape);
  std::vector<FilterKernel> result;
  for (int a = 0; a < shape.size(); ++a) {
    FilterKernel& factor = result.emplace_back(FilterKernel{{axes[a]}, {shape[a]}, {centre[a]}, {}});
    const Size first = pivot - pivot / strides[a] % shape[a] * strides[a];
    for (Size i = 0; i < shape[a]; ++i)
      factor.weights.push_back(weights[first + i * strides[a]] / (a == 0 ? 1 : weights[pivot]));
  }
  const double tolerance = 2 * shape.size() * (in_double ? 0x1p-52 : 0x1p-23);
  for (Size i = 0; i < static_cast<Size>(weights.size()); ++i) {
    double product = 1;
    for (int a = 0; a < shape.size(); ++a) product *= result[a].weights[i / strides[a] % shape[a]];
    if (!(std::abs(product - weights[i]) <= tolerance * std::abs(weights[i]))) return {};
  }
  return result;
}

std::vector<double> numbers_of(const InputView& view, const char* name) {
  if (!is_on_host(view) || (view.data() == nullptr && view.size() > 0))
    fail(name, " are read when the plan is made, so they must be in host memory");
  if (holds_complex(view.type())) fail(name, " must be real, but hold ", name_of(view.type()));
  std::vector<double> numbers(view.size());
  for (Size i = 0; i < view.size(); ++i) {
    Size offset = 0, rest = i;
    for (int axis = view.rank(); axis-- > 0; rest /= view.shape()[axis])
      offset += rest % view.shape()[axis] * view.strides()[axis];
    numbers[i] = number_at(static_cast<const std::byte*>(view.data()) + offset * size_of(view.type()),
                           view.type(), ElementTypes{});
  }
  return numbers;
}

Step convolution_step(const std::vector<int>& axes, const Dims& shape, const Dims& centre, Border border,
                      bool in_double) {
  return (in_double ? step_in<double> : step_in<float>)(std::vector<double>(checked_count(shape)), axes,
                                                        {{border}}, shape, centre);
}

Step kernel_step(const FilterKernel& kernel, const Borders& borders, bool in_double) {
  return (in_double ? step_in<double> : step_in<float>)(kernel.of_taps(), kernel.axes, borders,
                                                        kernel.footprint(), kernel.centre);
}

std::vector<Step> separable_steps(std::vector<FilterKernel> factors, const Borders& borders,
                                  const Operand& out, bool in_double) {
  std::vector<std::size_t> order(factors.size());
  std::iota(order.begin(), order.end(), 0);
  const auto stride = [&](std::size_t i) { return std::abs(out.strides[factors[i].axes[0]]); };
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return stride(a) > stride(b); });
  std::vector<Step> steps;
  double constant = borders.constant;
  for (const std::size_t i : order) {
    steps.push_back(kernel_step(factors[i], {{borders.of(i)}, constant}, in_double));
    constant *= std::accumulate(factors[i].weights.begin(), factors[i].weights.end(), 0.0);
  }
  return steps;
}

FilterMethod choose_method(const Options& options, const DeviceLimits& limits, int rank, Size taps,
                           const std::vector<FilterKernel>& factors, double padding, bool checks_fft) {
  const std::string name = options.policy && !(checks_fft && options.policy->method.empty())
                               ? options.policy->method
                               : "automatic";
  if (name == "window") return FilterMethod::window;
  if (name == "fft" || name.empty())
    return FilterMethod::fft;  // a policy's other fields are for its transforms
  if (name == "separable" && !factors.empty()) return FilterMethod::separable;
  if (name == "separable")
    fail<PolicyError>("the method is separable, but the weights are not known to be an outer product");
  if (name != "automatic")
    fail<PolicyError>("the method \"", name, "\" is unknown; use window, separable or fft");

  const Costs& costs = limits.threads_per_block == 1 ? cpu_costs : gpu_costs;
  const auto window = static_cast<double>(taps);
  double separable = factors.size() < 2 ? window : -costs.pass;
  if (factors.size() >= 2) {
    for (const FilterKernel& factor : factors) separable += costs.pass + static_cast<double>(factor.taps());
  }
  if (std::min(window, separable) > costs.fft[rank - 1] * padding + (checks_fft ? costs.checking : 0))
    return FilterMethod::fft;
  return separable < window ? FilterMethod::separable : FilterMethod::window;
}

}  // namespace bplg::detail
