#include "cli/functions.hpp"

#include <bplg/algorithms/reference.hpp>

#include "cli/types.hpp"

namespace bplg::cli {
namespace {

using detail::fail;
using Axes = Function::Axes;
using Inputs = std::vector<InputView>;
using Types = std::vector<ElementType>;

Dims with_lengths(Dims shape, const std::vector<int>& axes, const std::vector<Size>& lengths) {
  for (std::size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = lengths[i];
  return shape;
}

Arrays one_input(const InputView& in, ElementType type, const Dims& shape, Values values = Values::uniform) {
  return {{in}, {OutputView(nullptr, type, shape)}, {values}};
}

Arrays same_type(const InputView& in, const Settings& settings) {
  return one_input(in, in.type(), with_lengths(in.shape(), settings.axes, settings.lengths));
}

Arrays to_complex(const InputView& in, const Settings& settings) {
  return one_input(in, floating_type(true, is_wide(in.type())),
                   with_lengths(in.shape(), settings.axes, settings.lengths));
}

Arrays to_bins(const InputView& in, const Settings& settings) {
  Dims shape = with_lengths(in.shape(), settings.axes, settings.lengths);
  shape[settings.axes.back()] = settings.lengths.back() / 2 + 1;
  return one_input(in, floating_type(true, is_wide(in.type())), shape);
}

// As in SciPy, real bins are complex ones with no imaginary part. They give a result of their own type.
Arrays from_bins(const InputView& in, const Settings& settings) {
  return one_input({nullptr, floating_type(true, is_wide(in.type())), in.shape(), in.strides()},
                   detail::part_type(in.type()), with_lengths(in.shape(), settings.axes, settings.lengths));
}

Arrays modular(const InputView& in, const Settings& settings) {
  if (settings.modulus == 0) fail("ntt and intt need --modulus, an odd prime such as 998244353");
  return same_type(in, settings);
}

Arrays combined(const InputView& in, const Dims& shape, Operation op) {
  if (op == Operation::sum) return one_input(in, in.type(), shape, Values::addends);
  if (op == Operation::prod) return one_input(in, in.type(), shape, Values::factors);
  if (holds_complex(in.type()))
    fail("--op must be sum or prod for ", name_of(in.type()), ", since complex numbers have no order");
  return one_input(in, in.type(), shape);
}

Arrays scanned(const InputView& in, const Settings& settings) {
  return combined(in, in.shape(), settings.op);
}

Arrays reduced(const InputView& in, const Settings& settings) {
  return combined(in, with_lengths(in.shape(), settings.axes, {1}), settings.op);
}

// One filter for the whole batch.
InputView filter_for(const InputView& in, const Settings& settings) {
  const std::vector<Size>& lengths = settings.filter_lengths;
  if (lengths.empty()) fail("convolve needs --filter-length, such as --filter-length 129");
  if (lengths.size() != settings.axes.size()) {
    fail("--filter-length needs one number for each axis, which makes ", settings.axes.size(), ", but got ",
         lengths.size());
  }
  return {nullptr, in.type(), with_lengths(std::vector<Size>(in.rank(), 1), settings.axes, lengths)};
}

Arrays convolved(const InputView& in, const Settings& settings) {
  const InputView filter = settings.filter ? *settings.filter : filter_for(in, settings);
  const OutputView out(nullptr, holds_complex(in.type()) ? in.type() : filter.type(),
                       convolved_shape(in.shape(), filter.shape(), narrow<ConvolveOptions>(settings)));
  return {{in, filter}, {out}, {Values::uniform, Values::uniform}};
}

Workload call_convolve(const Arrays& arrays, const Settings& settings) {
  const InputView& a = arrays.inputs[0];
  const InputView& b = arrays.inputs[1];
  const OutputView& out = arrays.outputs[0];
  const auto options = narrow<ConvolveOptions>(settings);
  const auto prepared = [=] { return plan_convolve_with(a, b, out, options); };
  const auto whole = [=] { return plan_convolve(a, b, out, options); };
  return settings.prepared ? workload("", prepared, a, out) : workload("", whole, a, b, out);
}

void reference_convolve(const Inputs& in, const OutputView& out, const Settings& settings) {
  reference::convolve(in[0], in[1], out, narrow<ConvolveOptions>(settings));
}

// `a` and `b` are whole arrays.
Arrays recurring(const InputView& in, const Settings& /*settings*/) {
  return {{in, in}, {OutputView(nullptr, in.type(), in.shape())}, {Values::decays, Values::uniform}};
}

Workload call_recurrence(const Arrays& arrays, const Settings& settings) {
  const auto plan = [=] {
    return plan_recurrence(arrays.inputs[0], arrays.inputs[1], arrays.outputs[0],
                           narrow<RecurrenceOptions>(settings));
  };
  return workload("", plan, arrays.inputs[0], arrays.inputs[1], arrays.outputs[0]);
}

void reference_recurrence(const Inputs& in, const OutputView& out, const Settings& settings) {
  reference::recurrence(in[0], in[1], out, narrow<RecurrenceOptions>(settings));
}

// Whole diagonals, or one line of each if the systems share them; then the right-hand sides. With a status
// array, a solve does not wait for the device.
template <int Diagonals>
Arrays systems(const InputView& in, const Settings& settings) {
  const Dims line =
      with_lengths(std::vector<Size>(in.rank(), 1), settings.axes, {in.shape()[settings.axes[0]]});
  Arrays arrays{Inputs(Diagonals, settings.shared ? InputView(nullptr, in.type(), line) : in),
                {OutputView(nullptr, in.type(), in.shape()),
                 OutputView(nullptr, ElementType::int32, with_lengths(in.shape(), settings.axes, {1}))},
                std::vector<Values>(Diagonals + 1, Values::uniform)};
  arrays.inputs.push_back(in);
  arrays.values[Diagonals / 2] = Diagonals == 3 ? Values::dominant : Values::very_dominant;
  return arrays;
}

template <class Matrix, class MakePlan>
Workload solver_workload(const Arrays& arrays, const Matrix& matrix, const MakePlan& plan) {
  Workload made = workload("", plan, matrix, arrays.inputs.back(), arrays.outputs[0], arrays.outputs[1]);
  made.inputs = arrays.inputs;
  return made;
}

Workload call_solve(const Arrays& arrays, const Settings& settings) {
  const Inputs& in = arrays.inputs;
  const std::vector<OutputView>& out = arrays.outputs;
  const TridiagonalMatrix matrix{in[0], in[1], in[2]};
  const auto options = narrow<TridiagonalOptions>(settings);
  const auto prepared = [=] { return plan_solve_tridiagonal_with(matrix, in[3], out[0], out[1], options); };
  const auto whole = [=] { return plan_solve_tridiagonal(matrix, in[3], out[0], out[1], options); };
  return settings.prepared ? workload("", prepared, in[3], out[0], out[1])
                           : solver_workload(arrays, matrix, whole);
}

void reference_solve(const Inputs& in, const OutputView& out, const Settings& settings) {
  reference::solve_tridiagonal({in[0], in[1], in[2]}, in[3], out, narrow<TridiagonalOptions>(settings));
}

Workload call_pentadiagonal(const Arrays& arrays, const Settings& settings) {
  const Inputs& in = arrays.inputs;
  const PentadiagonalMatrix matrix{in[0], in[1], in[2], in[3], in[4]};
  return solver_workload(arrays, matrix, [=, options = narrow<PentadiagonalOptions>(settings)] {
    return plan_solve_pentadiagonal(matrix, in[5], arrays.outputs[0], arrays.outputs[1], options);
  });
}

void reference_pentadiagonal(const Inputs& in, const OutputView& out, const Settings& settings) {
  reference::solve_pentadiagonal({in[0], in[1], in[2], in[3], in[4]}, in[5], out,
                                 narrow<PentadiagonalOptions>(settings));
}

Arrays same_shape(const InputView& in, const Settings& /*settings*/) {
  return one_input(in, in.type(), in.shape());
}

// A row for a function of one input.
template <class Family, Plan (*plan_of)(const InputView&, const OutputView&, const Family&),
          void (*twin)(const reference::Input&, const reference::Output&, const Family&)>
Function row(const char* name, Axes axes, const Types& types, const std::vector<std::string>& options,
             decltype(Function::arrays) arrays_of) {
  const auto call = [](const Arrays& arrays, const Settings& settings) {
    const auto plan = [=] { return plan_of(arrays.inputs[0], arrays.outputs[0], narrow<Family>(settings)); };
    return workload("", plan, arrays.inputs[0], arrays.outputs[0]);
  };
  const auto check = [](const Inputs& in, const OutputView& out, const Settings& settings) {
    twin(in[0], out, narrow<Family>(settings));
  };
  return {name, axes, types, options, arrays_of, call, check};
}

Types operator+(Types first, const Types& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Function> table() {
  using T = ElementType;
  const Types real = {T::float32, T::float64};
  const Types complex = {T::complex64, T::complex128};
  const Types halves = {T::float16, T::bfloat16};
  const Types integers = {T::uint32, T::uint64, T::int32, T::int64};
  const Types floating = real + halves + complex;
  const std::vector<std::string> norm = {"--norm"};
  const std::vector<std::string> hartley = {"--norm", "--separable"};
  const std::vector<std::string> typed = {"--norm", "--type", "--orthogonalize"};
  const std::vector<std::string> prime = {"--modulus", "--generator"};
  const std::vector<std::string> filtered = {"--mode", "--filter-length", "--prepared"};
  return {
      row<FftOptions, plan_fft, reference::fft>("fft", Axes::resized, complex + real + halves, norm,
                                                to_complex),
      row<FftOptions, plan_ifft, reference::ifft>("ifft", Axes::resized, complex + real + halves, norm,
                                                  to_complex),
      row<RfftOptions, plan_rfft, reference::rfft>("rfft", Axes::resized, real + halves, norm, to_bins),
      row<FftOptions, plan_irfft, reference::irfft>("irfft", Axes::from_bins, complex + real + halves, norm,
                                                    from_bins),
      row<DhtOptions, plan_dht, reference::dht>("dht", Axes::resized, real + halves, hartley, same_type),
      row<DhtOptions, plan_idht, reference::idht>("idht", Axes::resized, real + halves, hartley, same_type),
      row<DctOptions, plan_dct, reference::dct>("dct", Axes::resized, real + halves, typed, same_type),
      row<DctOptions, plan_idct, reference::idct>("idct", Axes::resized, real + halves, typed, same_type),
      row<DstOptions, plan_dst, reference::dst>("dst", Axes::resized, real + halves, typed, same_type),
      row<DstOptions, plan_idst, reference::idst>("idst", Axes::resized, real + halves, typed, same_type),
      {"convolve", Axes::several, floating, filtered, convolved, call_convolve, reference_convolve},
      row<WhtOptions, plan_wht, reference::wht>("wht", Axes::resized, floating, {"--scale"}, same_type),
      row<NttOptions, plan_ntt, reference::ntt>("ntt", Axes::resized, integers, prime, modular),
      row<NttOptions, plan_intt, reference::intt>("intt", Axes::resized, integers, prime, modular),
      row<ScanOptions, plan_scan, reference::scan>("scan", Axes::several, floating + integers,
                                                   {"--op", "--reverse", "--exclusive"}, scanned),
      row<ReduceOptions, plan_reduce, reference::reduce>("reduce", Axes::one, floating + integers, {"--op"},
                                                         reduced),
      {"recurrence", Axes::one, floating, {"--reverse"}, recurring, call_recurrence, reference_recurrence},
      row<Options, plan_sort, reference::sort>("sort", Axes::one, real + halves + integers, {}, same_type),
      {"solve",
       Axes::one,
       real + complex,
       {"--periodic", "--method", "--shared", "--prepared"},
       systems<3>,
       call_solve,
       reference_solve},
      {"pentadiagonal",
       Axes::one,
       real + complex,
       {"--periodic", "--method", "--shared"},
       systems<5>,
       call_pentadiagonal,
       reference_pentadiagonal},
      row<PoissonOptions, plan_solve_poisson, reference::solve_poisson>(
          "poisson", Axes::box, real + complex, {"--boundary", "--grid"}, same_shape)};
}

}  // namespace

bool Function::takes(ElementType type) const {
  return std::find(types.begin(), types.end(), type) != types.end();
}

bool Function::has_option(const std::string& option) const {
  if (option == "--length") return axes == Axes::resized || axes == Axes::from_bins;
  return std::find(options.begin(), options.end(), option) != options.end();
}

const std::vector<Function>& functions() {
  static const std::vector<Function> all = table();
  return all;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const Function& function : functions()) names.push_back(function.name);
  return names;
}

const Function& function_named(const std::string& name) {
  for (const Function& function : functions()) {
    if (function.name == name) return function;
  }
  fail("there is no function \"", name, "\"; use ", listed(function_names(), "or"));
}

}  // namespace bplg::cli
