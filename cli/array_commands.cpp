// bplg fft IN OUT, and likewise each transform; bplg convolve A B OUT.
#include <cmath>
#include <iomanip>
#include <iostream>

#include "cli/accuracy.hpp"
#include "cli/calls.hpp"
#include "cli/common.hpp"
#include "cli/npy.hpp"

namespace bplg::cli {
namespace {

using Kind = Parameter::Kind;

HostArray read_input(const Arguments& arguments, const std::string& name) {
  return read_npy(arguments.text(name), arguments.has("--dtype") ? Rounding::allowed : Rounding::refused);
}

void check(const Function& function, const std::vector<InputView>& inputs, const HostArray& out,
           const Settings& settings) {
  const HostArray expected(reference_type(out.type()), out.shape());
  function.reference(inputs, expected, settings);
  const auto [comparison, error] = accuracy_of(function, inputs, out, expected, settings);
  const double limit = error_limit(out.type());
  const bool convolves = inputs.size() == 2;
  const std::string scaled =
      convolves ? detail::text(std::setprecision(3), "relative to the inputs' norms it is ", error, ", ")
                : "";
  if (error > limit) {
    detail::fail<Error>("the check failed on ", settings.device->name(), ", ", scaled, "with a limit of ",
                        limit, ": ", comparison,
                        std::isinf(comparison.largest_error) ? "; the data is not finite, or overflows" : "");
  }
  std::cout << function.name << " on " << settings.device->name() << ": " << described(inputs[0])
            << (convolves ? " with " + described(inputs[1]) : "") << " to " << described(out)
            << "\nagainst the reference: " << comparison << '\n'
            << scaled << "within the limit of " << limit << '\n';
}

// Converts the files to the types that the function reads, runs it, and writes OUT.
void compute(const Function& function, const Arguments& arguments, std::vector<HostArray> files,
             const InputView& in, const Settings& settings) {
  Arrays arrays = function.arrays(in, settings);
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i] = files[i].converted(arrays.inputs[i].type());
    arrays.inputs[i] = files[i];
  }
  const HostArray out(arrays.outputs[0].type(), arrays.outputs[0].shape());
  arrays.outputs[0] = out;
  const detail::BoundPlan bound = detail::plan_of(function.call(arrays, settings));
  bound.bind(bound.plan)(settings.run);
  if (arguments.has("--check")) check(function, arrays.inputs, out, settings);
  write_npy(arguments.text("OUT"), out);
}

void run_transform(const Function& function, const Arguments& arguments) {
  Settings settings = read_settings(arguments);
  std::vector<HostArray> files;
  const HostArray& file = files.emplace_back(read_input(arguments, "IN"));
  const InputView in(nullptr, read_type(function, arguments, file.type()), file.shape());
  if (!function.takes(in.type()))
    refuse_type(function, arguments.text("IN") + " holds " + name_of(in.type()));
  settings.axes = read_axes(function, arguments, in.rank());
  settings.lengths = read_lengths(function, arguments, settings.axes, in.shape());
  compute(function, arguments, std::move(files), in, settings);
}

void run_convolve(const Arguments& arguments) {
  Settings settings = read_settings(arguments);
  std::vector<HostArray> files;
  for (const char* name : {"A", "B"}) files.push_back(read_input(arguments, name));
  const InputView a = read_convolution(arguments, files[0], files[1], settings);
  compute(function_named("convolve"), arguments, std::move(files), a, settings);
}

// The inputs, then what all these commands have.
std::vector<Parameter> parameters_of(std::vector<Parameter> all, const std::vector<Parameter>& own) {
  all.push_back({"OUT", Kind::required, "FILE", "The .npy file to write; after a failure it is as it was"});
  all.push_back(
      {"--check", Kind::flag, "", "Print the error against the reference, and fail if it is too large"});
  append(all, own);
  append(all, common_parameters());
  return all;
}

Command transform_command(const std::string& name, const char* summary, const char* example) {
  const Function& function = function_named(name);
  std::vector<Parameter> own = {
      axes_parameter("A,B,...|all", "The axes to transform; by default the last"),
      {"--dtype", Kind::optional, "NAME", "Take the input as " + type_names(function)},
      {"--length", Kind::optional, "N,M,...",
       function.axes == Function::Axes::from_bins
           ? "The output's length along each axis; by default 2(bins - 1) along the last"
           : "The length along each axis, to pad with zeros or truncate to"}};
  append(own, setting_parameters(function.options));
  return {name, summary, detail::text("bplg ", name, ' ', example),
          parameters_of({{"IN", Kind::required, "FILE", "A .npy file"}}, own),
          [&function](const Arguments& arguments) { run_transform(function, arguments); }};
}

}  // namespace

std::vector<Command> transform_commands() {
  return {
      transform_command("fft", "Fourier transform", "signal.npy spectrum.npy --check"),
      transform_command("ifft", "Inverse Fourier transform", "spectrum.npy signal.npy --device cpu"),
      transform_command("rfft", "Fourier transform of real data: bins 0 to N/2",
                        "signal.npy half.npy --length 4096"),
      transform_command("irfft", "Inverse of rfft", "half.npy signal.npy --length 309"),
      transform_command("dht", "Hartley transform", "image.npy hartley.npy --axes all"),
      transform_command("idht", "Inverse Hartley transform", "hartley.npy image.npy --axes all"),
      transform_command("dct", "Cosine transform, types 1 to 4",
                        "image.npy cosines.npy --axes 0,1 --norm ortho"),
      transform_command("idct", "Inverse cosine transform", "cosines.npy image.npy --axes 0,1 --norm ortho"),
      transform_command("dst", "Sine transform, types 1 to 4", "signal.npy sines.npy --type 1"),
      transform_command("idst", "Inverse sine transform", "sines.npy signal.npy --type 1")};
}

Command convolve_command() {
  std::vector<Parameter> own = {
      axes_parameter("A,B,...|all",
                     "The axes to convolve; by default all, as in SciPy. The others broadcast"),
      {"--dtype", Kind::optional, "NAME", "Take both inputs as " + type_names(function_named("convolve"))}};
  append(own, setting_parameters({"--mode"}));
  return {
      "convolve", "Convolution by FFT, as scipy.signal.fftconvolve",
      "bplg convolve signal.npy taps.npy filtered.npy --mode same",
      parameters_of({{"A", Kind::required, "FILE", "The signal, a .npy file; --mode same keeps its lengths"},
                     {"B", Kind::required, "FILE", "The filter, a .npy file"}},
                    own),
      run_convolve};
}

}  // namespace bplg::cli
