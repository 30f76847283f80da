// bplg fft IN OUT, and likewise each transform.
#include <bplg/algorithms/reference/compare.hpp>

#include <cmath>
#include <iostream>

#include "cli/npy.hpp"
#include "cli/transforms.hpp"

namespace bplg::cli {
namespace {

void check(const Transform& transform, const Settings& settings, const HostArray& in, const HostArray& out) {
  const HostArray expected(output_type(transform, true), out.shape());
  transform.reference(in, expected, settings);
  const Comparison comparison = compare(out, expected);
  const double limit = error_limit(out.type());
  if (comparison.relative_error > limit) {
    detail::fail<Error>("the check failed on ", settings.device->name(), ", with a limit of ", limit, ": ",
                        comparison,
                        std::isinf(comparison.largest_error) ? "; the data is not finite, or overflows" : "");
  }
  std::cout << transform.name << " on " << settings.device->name() << ": " << name_of(in.type()) << ' '
            << in.shape() << " to " << name_of(out.type()) << ' ' << out.shape()
            << "\nagainst the reference: " << comparison << "\nwithin the limit of " << limit << '\n';
}

void run(const Transform& transform, const Arguments& arguments) {
  HostArray in =
      read_npy(arguments.text("IN"), arguments.has("--dtype") ? Rounding::allowed : Rounding::refused);
  in = in.converted(input_type(transform, arguments, in.type()));
  const Settings settings = read_settings(transform, arguments, in.shape());
  const HostArray out(output_type(transform, is_double_precision(in.type())),
                      output_shape(transform, settings, in.shape()));
  transform.plan(in, out, settings)(in, out, settings.run);
  if (arguments.has("--check")) check(transform, settings, in, out);
  write_npy(arguments.text("OUT"), out);
}

}  // namespace

std::vector<Command> transform_commands() {
  using Kind = Parameter::Kind;
  std::vector<Command> commands;
  for (const Transform& transform : transforms()) {
    std::vector<Parameter> parameters = {
        {"IN", Kind::required, "FILE", "A .npy file"},
        {"OUT", Kind::required, "FILE", "The .npy file to write; after a failure it is as it was"},
        {"--check", Kind::flag, "", "Print the error against the reference, and fail if it is too large"}};
    for (Parameter& parameter : transform_parameters(transform.family))
      parameters.push_back(std::move(parameter));
    commands.push_back({transform.name, transform.summary,
                        detail::text("bplg ", transform.name, ' ', transform.example), parameters,
                        [&transform](const Arguments& arguments) { run(transform, arguments); }});
  }
  return commands;
}

}  // namespace bplg::cli
