// Convolution, the recurrence, and the families of one array.
#include <bplg/algorithms/convolve.hpp>
#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/recurrence.hpp>
#include <bplg/algorithms/reduce.hpp>
#include <bplg/algorithms/sort.hpp>
#include <bplg/algorithms/wht.hpp>

#include "python/binding/offer.hpp"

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
}

}  // namespace bplg::python
