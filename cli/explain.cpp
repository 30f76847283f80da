// bplg explain: plans a transform, runs nothing, and prints the plan.
#include <iostream>

#include "cli/npy.hpp"
#include "cli/transforms.hpp"

namespace bplg::cli {
namespace {

const Transform& chosen_transform(const Arguments& arguments) {
  std::vector<std::string> names;
  for (const Transform& transform : transforms()) names.emplace_back(transform.name);
  const Transform& transform = transforms()[*arguments.choice("TRANSFORM", names)];

  const std::vector<Parameter> own = transform_parameters(transform.family);
  for (const Parameter& any : transform_parameters(std::nullopt)) {
    const auto same = [&](const Parameter& parameter) { return parameter.name == any.name; };
    if (arguments.has(any.name) && std::none_of(own.begin(), own.end(), same)) {
      detail::fail(transform.name, " has no option ", any.name);
    }
  }
  return transform;
}

InputView stored_layout(const Transform& transform, const Arguments& arguments) {
  if (arguments.has("IN") == arguments.has("--shape"))
    detail::fail("explain needs either a .npy file or --shape");
  if (arguments.has("IN")) return read_npy_layout(arguments.text("IN"));
  const bool complex = transform.family == Transform::Family::complex;
  return {nullptr, complex ? ElementType::complex64 : ElementType::float32,
          Dims(arguments.numbers("--shape", 0, Size{1} << 57))};
}

void run(const Arguments& arguments) {
  const Transform& transform = chosen_transform(arguments);
  const InputView stored = stored_layout(transform, arguments);
  const Settings settings = read_settings(transform, arguments, stored.shape());
  const InputView in(nullptr, input_type(transform, arguments, stored.type()), stored.shape(),
                     stored.strides());
  const OutputView out(nullptr, output_type(transform, is_double_precision(in.type())),
                       output_shape(transform, settings, in.shape()));
  const Plan plan = transform.plan(in, out, settings);
  std::cout << transform.name << ": " << name_of(in.type()) << ' ' << in.shape() << " to "
            << name_of(out.type()) << ' ' << out.shape() << ", along axes " << Dims(settings.axes) << '\n'
            << plan.explain();
}

}  // namespace

Command explain_command() {
  using Kind = Parameter::Kind;
  std::vector<Parameter> parameters = {
      {"TRANSFORM", Kind::required, "NAME", "fft, rfft, dct or any other transform"},
      {"IN", Kind::optional, "FILE", "A .npy file, for its shape and type"},
      {"--shape", Kind::optional, "N,M,...",
       "The input's shape, in place of a file; single precision by default"}};
  for (Parameter& parameter : transform_parameters(std::nullopt)) parameters.push_back(std::move(parameter));
  return {"explain", "Show how a transform would run, and where its policy comes from",
          "bplg explain fft --shape 64,1024 --dtype complex64 --device cuda", parameters, run};
}

}  // namespace bplg::cli
