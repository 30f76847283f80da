// bplg explain: plans a function, runs nothing, and prints the plan.
#include <bplg/plan/context.hpp>

#include <cstring>
#include <iostream>

#include "cli/calls.hpp"
#include "cli/common.hpp"
#include "cli/npy.hpp"

namespace bplg::cli {
namespace {

using detail::fail;
using Kind = Parameter::Kind;

std::vector<Parameter> function_options() {
  std::vector<Parameter> all = {{"--length", Kind::optional, "N,M,...",
                                 "The length along each axis, to pad with zeros or truncate to"}};
  append(all, setting_parameters());
  return all;
}

void refuse_other_options(const Function& function, const Arguments& arguments) {
  const std::vector<Parameter> options = function_options();
  for (const Parameter& option : options) {
    if (!arguments.has(option.name)) continue;
    const std::string objection = objection_to(option.name, {&function}, options);
    if (!objection.empty()) fail(objection);
  }
  if (!arguments.has("FILTER")) return;
  if (!function.has_option("--filter-length"))
    fail(function.name, " takes one file; only convolve takes two");
  if (arguments.has("--filter-length")) fail("give either the filter's file or --filter-length, not both");
}

InputView layout_of(const NpyHeader& header, ElementType type) {
  return {nullptr, type, header.shape, dense_strides(header.shape, header.column_major)};
}

// The file's own type if the function has it, and else the one that the commands read it as. The transforms
// and convolve are commands, which read float16 only when asked.
ElementType type_in_file(const Function& function, const Arguments& arguments, const NpyHeader& header) {
  const bool is_command = function.is_transform() || function.name == "convolve";
  for (const ElementType type : function.types) {
    if (!is_command && !arguments.has("--dtype") && header.type_name() == name_of(type)) return type;
  }
  if (!arguments.has("--dtype") && !function.takes(header.type()))
    refuse_type(function, arguments.text("IN") + " holds " + header.type_name());
  return read_type(function, arguments, header.type());
}

InputView single_input(const Function& function, const Arguments& arguments) {
  if (arguments.has("--shape")) {
    return {nullptr, read_type(function, arguments, function.types.front()),
            Dims(arguments.numbers("--shape", 0, Size{1} << 57))};
  }
  const NpyHeader header = read_npy_header(arguments.text("IN"));
  return layout_of(header, type_in_file(function, arguments, header));
}

Arrays read_arrays(const Function& function, const Arguments& arguments, Settings& settings) {
  if (arguments.has("IN") == arguments.has("--shape"))
    fail("explain needs either a .npy file or --shape, such as --shape 64,1024");
  if (arguments.has("FILTER")) {
    const NpyHeader a = read_npy_header(arguments.text("IN"));
    const NpyHeader b = read_npy_header(arguments.text("FILTER"));
    const InputView in =
        read_convolution(arguments, layout_of(a, a.type()), layout_of(b, b.type()), settings);
    return function.arrays(in, settings);
  }
  const InputView in = single_input(function, arguments);
  settings.axes = read_axes(function, arguments, in.rank());
  settings.lengths = read_lengths(function, arguments, settings.axes, in.shape());
  return function.arrays(in, settings);
}

std::string heading(const Function& function, const Arrays& arrays, const std::vector<int>& axes) {
  const std::string in = described(arrays.inputs[0]);
  const std::string out = described(arrays.outputs[0]);
  if (function.axes == Function::Axes::one)
    return detail::text(in, in == out ? "" : " to " + out, ", along axis ", axes.front());
  const std::string filter = arrays.inputs.size() == 2 ? " with " + described(arrays.inputs[1]) : "";
  return detail::text(in, filter, " to ", out, ", along axes ", Dims(axes));
}

void run(const Arguments& arguments) {
  const Function& function = function_named(arguments.text("NAME"));
  refuse_other_options(function, arguments);
  Settings settings = read_settings(arguments);
  Arrays arrays = read_arrays(function, arguments, settings);
  // Planning reads a prepared filter or matrix, though its values decide nothing.
  std::optional<HostArray> zeros;
  if (settings.prepared) {
    zeros.emplace(arrays.inputs[1].type(), arrays.inputs[1].shape());
    std::memset(zeros->data(), 0, zeros->size() * size_of(zeros->type()));
    const bool is_matrix = arrays.inputs.size() > 2;
    std::fill_n(arrays.inputs.begin() + (is_matrix ? 0 : 1), is_matrix ? 3 : 1, *zeros);
  }
  const Plan plan = detail::plan_of(function.call(arrays, settings)).plan;
  detail::PlanningContext context;
  context.dry_run = true;
  detail::replan(plan, context);

  std::cout << function.name << ": " << heading(function, arrays, settings.axes)
            << described_options(function, arguments) << '\n'
            << plan.explain();
  // What an entry of a tuning file has to say to reach each of them.
  for (const detail::Tunable& network : context.networks)
    std::cout << "network: " << label_of(network.key) << '\n';
}

}  // namespace

Command explain_command() {
  std::vector<Parameter> parameters = {
      {"NAME", Kind::required, "NAME", listed(function_names(), "or")},
      {"IN", Kind::optional, "FILE", "A .npy file, for its shape and type"},
      {"FILTER", Kind::optional, "FILE", "For convolve, a second one in place of --filter-length"},
      {"--shape", Kind::optional, "N,M,...", "The input's shape, in place of a file"},
      axes_parameter("A,B,...|all", "The axes to work along; by default the last"),
      {"--dtype", Kind::optional, "NAME",
       "The input's type, such as float16 or int64; by default the file's, else one of 32-bit numbers"}};
  append(parameters, labelled_parameters(function_options()));
  append(parameters, common_parameters());
  return {"explain", "Show how a function would run, and where its policy comes from",
          "bplg explain fft --shape 64,1024 --dtype complex64 --device cuda", parameters, run};
}

}  // namespace bplg::cli
