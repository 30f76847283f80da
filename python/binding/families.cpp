// Convolution, and the families of one array. Each takes (arrays…, axes, context), and then its own options.
#include <bplg/algorithms/convolve.hpp>
#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/recurrence.hpp>
#include <bplg/algorithms/reduce.hpp>
#include <bplg/algorithms/sort.hpp>
#include <bplg/algorithms/wht.hpp>

#include "python/binding/call.hpp"

namespace bplg::python {
namespace {

std::vector<Size> shape_of_convolution(const std::vector<Size>& a, const std::vector<Size>& b, Axes axes,
                                       int mode) {
  ConvolveOptions options(static_cast<ConvolveMode>(mode));
  options.axes = std::move(axes);
  const Dims shape = convolved_shape(a, b, options);
  return {shape.begin(), shape.end()};
}

void call_convolve(nb::handle first, nb::handle second, nb::handle result, Axes axes, const Context& context,
                   int mode) {
  auto options = options_for<ConvolveOptions>(std::move(axes), context);
  options.mode = static_cast<ConvolveMode>(mode);
  const Array arrays[] = {Array(first), Array(second), Array(result)};
  const InputView& a = arrays[0].input();
  const InputView& b = arrays[1].input();
  const OutputView& out = arrays[2].output();
  const auto key = [&] {
    return detail::PlanKey("convolve", options, {&a, &b, &out})
           << mode << (a.data() == out.data()) << (b.data() == out.data());
  };
  const auto list = [&] { return Arrays{{&a, &b, &out}, a.data() == out.data() || b.data() == out.data()}; };
  const auto make = [&] { return plan_convolve(a, b, out, options); };
  const auto execute = [&](const Plan& kept) { kept(a, b, out, options.run); };
  run(context, options, key, list, make, execute, [&] { convolve(a, b, out, options); });
}

void call_wht(nb::handle x, nb::handle out, Axes axes, const Context& context, double scale) {
  auto options = options_for<WhtOptions>(std::move(axes), context);
  options.scale = scale;
  Function<WhtOptions>{"wht", wht, plan_wht}(Array(x).input(), Array(out).output(), options, context, scale);
}

void bind_modular(nb::module_& module, Function<NttOptions> function) {
  const auto call = [function](nb::handle x, nb::handle out, Axes axes, const Context& context,
                               std::uint64_t modulus, std::optional<std::uint64_t> generator) {
    auto options = options_for<NttOptions>(std::move(axes), context);
    options.modulus = modulus;
    options.generator = generator;
    function(Array(x).input(), Array(out).output(), options, context, modulus, generator.value_or(0));
  };
  module.def(function.name, call, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

void call_scan(nb::handle x, nb::handle out, Axes axes, const Context& context, std::string_view op,
               bool reverse, bool exclusive) {
  auto options = options_for<ScanOptions>(std::move(axes), context);
  options.op = operation(op);
  options.reverse = reverse;
  options.exclusive = exclusive;
  Function<ScanOptions>{"scan", scan, plan_scan}(Array(x).input(), Array(out).output(), options, context,
                                                 options.op, reverse, exclusive);
}

void call_reduce(nb::handle x, nb::handle out, Axes axes, const Context& context, std::string_view op) {
  auto options = options_for<ReduceOptions>(std::move(axes), context);
  options.op = operation(op);
  Function<ReduceOptions>{"reduce", reduce, plan_reduce}(Array(x).input(), Array(out).output(), options,
                                                         context, options.op);
}

void call_recurrence(nb::handle gains, nb::handle offsets, nb::handle start, nb::handle result, Axes axes,
                     const Context& context, bool reverse) {
  auto options = options_for<RecurrenceOptions>(std::move(axes), context);
  options.reverse = reverse;
  const Array arrays[] = {Array(gains), Array(offsets), Array(start), Array(result)};
  const InputView& a = arrays[0].input();
  const InputView& b = arrays[1].input();
  const InputView& initial = arrays[2].input();
  const OutputView& h = arrays[3].output();
  const auto key = [&] { return detail::PlanKey("recurrence", options, {&a, &b, &initial, &h}) << reverse; };
  const auto list = [&] { return Arrays{{&a, &b, &initial, &h}}; };
  const auto make = [&] { return plan_recurrence(a, b, initial, h, options); };
  const auto execute = [&](const Plan& kept) {
    const InputView* const views[] = {&a, &b, &initial, &h};
    kept.execute(views, std::size(views), options.run);
  };
  run(context, options, key, list, make, execute, [&] { recurrence(a, b, initial, h, options); });
}

void call_sort(nb::handle x, nb::handle out, Axes axes, const Context& context) {
  auto options = options_for<Options>(std::move(axes), context);
  Function<Options>{"sort", sort, plan_sort}(Array(x).input(), Array(out).output(), options, context);
}

}  // namespace

void bind_families(nb::module_& module) {
  module.def("convolved_shape", shape_of_convolution);
  module.def("convolve", call_convolve);
  module.def("wht", call_wht);
  bind_modular(module, {"ntt", ntt, plan_ntt});
  bind_modular(module, {"intt", intt, plan_intt});
  module.def("scan", call_scan);
  module.def("reduce", call_reduce);
  module.def("recurrence", call_recurrence);
  module.def("sort", call_sort);
}

}  // namespace bplg::python
