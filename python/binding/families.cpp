// Convolution, the recurrence, the families of one array, and operators that are written in Python.
#include <bplg/algorithms/convolve.hpp>
#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/recurrence.hpp>
#include <bplg/algorithms/reduce.hpp>
#include <bplg/algorithms/sort.hpp>
#include <bplg/algorithms/wht.hpp>

#include "python/binding/offer.hpp"
#include "python/binding/traced_steps.hpp"

namespace bplg::python {
namespace {

std::vector<Size> shape_of_convolution(const std::vector<Size>& a, const std::vector<Size>& b, Axes axes,
                                       int mode) {
  ConvolveOptions options(static_cast<ConvolveMode>(mode));
  options.axes = std::move(axes);
  const Dims shape = convolved_shape(a, b, options);
  return {shape.begin(), shape.end()};
}

void call_convolve(const Call& call, const InputView& a, const InputView& b, const OutputView& out,
                   int mode) {
  ConvolveOptions options(call.options);
  options.mode = static_cast<ConvolveMode>(mode);
  const auto key = [&] {
    return detail::PlanKey("convolve", options, {&a, &b, &out})
           << mode << (a.data() == out.data()) << (b.data() == out.data());
  };
  const auto list = [&] { return Arrays{{&a, &b, &out}, a.data() == out.data() || b.data() == out.data()}; };
  const auto make = [&] { return plan_convolve(a, b, out, options); };
  const auto execute = [&](const Plan& kept) { kept(a, b, out, options.run); };
  run(call, options, key, list, make, execute, [&] { convolve(a, b, out, options); });
}

void call_wht(const Call& call, const InputView& x, const OutputView& out, double scale) {
  WhtOptions options(call.options);
  options.scale = scale;
  Function<WhtOptions>{"wht", wht, plan_wht}(call, x, out, options, scale);
}

// `generator` is empty for the default.
void bind_modular(nb::module_& module, Function<NttOptions> function) {
  offer(module, function.name,
        [function](const Call& call, const InputView& x, const OutputView& out, std::uint64_t modulus,
                   const std::vector<std::uint64_t>& generator) {
          NttOptions options(call.options);
          options.modulus = modulus;
          if (!generator.empty()) options.generator = generator[0];
          function(call, x, out, options, modulus, generator);
        });
}

void call_scan(const Call& call, const InputView& x, const OutputView& out, const std::string& op,
               bool reverse, bool exclusive) {
  ScanOptions options(call.options);
  options.op = operation(op);
  options.reverse = reverse;
  options.exclusive = exclusive;
  Function<ScanOptions>{"scan", scan, plan_scan}(call, x, out, options, options.op, reverse, exclusive);
}

void call_reduce(const Call& call, const InputView& x, const OutputView& out, const std::string& op) {
  ReduceOptions options(call.options);
  options.op = operation(op);
  Function<ReduceOptions>{"reduce", reduce, plan_reduce}(call, x, out, options, options.op);
}

void call_recurrence(const Call& call, const InputView& a, const InputView& b, const InputView& initial,
                     const OutputView& h, bool reverse) {
  RecurrenceOptions options(call.options);
  options.reverse = reverse;
  const auto key = [&] { return detail::PlanKey("recurrence", options, {&a, &b, &initial, &h}) << reverse; };
  const auto list = [&] { return Arrays{{&a, &b, &initial, &h}}; };
  const auto make = [&] { return plan_recurrence(a, b, initial, h, options); };
  const auto execute = [&](const Plan& kept) {
    const InputView* const views[] = {&a, &b, &initial, &h};
    kept.execute(views, std::size(views), options.run);
  };
  run(call, options, key, list, make, execute, [&] { recurrence(a, b, initial, h, options); });
}

void call_sort(const Call& call, const InputView& x, const OutputView& out) {
  Options options = call.options;
  Function<Options>{"sort", sort, plan_sort}(call, x, out, options);
}

void call_butterfly(const Call& call, const std::vector<InputView>& read,
                    const std::vector<OutputView>& outputs, const std::string& description) {
  Options options = call.options;
  Arrays arrays{{}, false, description};
  for (const InputView& view : read) arrays.views.push_back(&view);
  for (const InputView& view : outputs) arrays.views.push_back(&view);
  std::vector<char> in_place;  // a volume's plan then copies that input
  for (const InputView& in : read) {
    const auto is_it = [&](const OutputView& out) { return out.data() == in.data(); };
    in_place.push_back(static_cast<char>(std::any_of(outputs.begin(), outputs.end(), is_it)));
    arrays.needs_in_place_plan |= in_place.back() != 0;
  }
  const auto key = [&] {
    detail::PlanKey bytes("traced", options, arrays.views);
    (bytes << in_place).add_bytes(description.data(), description.size());
    return bytes;
  };
  const auto make = [&] { return plan_traced(description, read, outputs, options); };
  const auto execute = [&](const Plan& plan) {
    plan.execute(arrays.views.data(), static_cast<int>(arrays.views.size()), options.run);
  };
  run(
      call, options, key, [&] { return arrays; }, make, execute,
      [&] { execute(detail::cached_plan(key(), make)); });
}

}  // namespace

void bind_families(nb::module_& module) {
  module.def("convolved_shape", shape_of_convolution);
  offer(module, "convolve", call_convolve);
  offer(module, "wht", call_wht);
  bind_modular(module, {"ntt", ntt, plan_ntt});
  bind_modular(module, {"intt", intt, plan_intt});
  offer(module, "scan", call_scan);
  offer(module, "reduce", call_reduce);
  offer(module, "recurrence", call_recurrence);
  offer(module, "sort", call_sort);
  offer(module, "butterfly", call_butterfly);
}

}  // namespace bplg::python
