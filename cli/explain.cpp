// bplg explain: plans a transform or a solve, runs nothing, and prints the plan.
#include <bplg/plan/trial.hpp>

#include <iostream>

#include "cli/common.hpp"
#include "cli/npy.hpp"
#include "cli/transforms.hpp"

namespace bplg::cli {
namespace {

// The parameters are those of every transform together.
void refuse_other_options(const Arguments& arguments, const std::vector<Parameter>& own) {
  for (const Parameter& any : transform_parameters(std::nullopt)) {
    const auto same = [&](const Parameter& parameter) { return parameter.name == any.name; };
    if (arguments.has(any.name) && std::none_of(own.begin(), own.end(), same))
      detail::fail(arguments.text("NAME"), " has no option ", any.name);
  }
}

InputView stored_layout(const Arguments& arguments, ElementType by_default) {
  if (arguments.has("IN") == arguments.has("--shape"))
    detail::fail("explain needs either a .npy file or --shape");
  if (arguments.has("IN")) return read_npy_layout(arguments.text("IN"));
  return {nullptr, by_default, Dims(arguments.numbers("--shape", 0, Size{1} << 57))};
}

// The plan, and what an entry would have to say to reach each of its networks.
template <class MakePlan>
std::string explained(const MakePlan& make_plan) {
  std::string lines = make_plan().explain();
  const detail::Trial::Policies none;
  const detail::Trial trial(none, true);
  make_plan();
  for (const detail::Tunable& network : trial.tunables()) lines += "network: " + label_of(network.key) + '\n';
  return lines;
}

// Systems with three whole diagonals, by the method auto.
void explain_solve(const Arguments& arguments) {
  std::vector<Parameter> own = common_parameters();
  for (const char* name : {"--axes", "--dtype"}) own.push_back({name, Parameter::Kind::optional, "", ""});
  refuse_other_options(arguments, own);
  const InputView stored = stored_layout(arguments, ElementType::float32);
  TridiagonalOptions options = common_options(arguments);
  options.axes = read_axes(arguments, stored.rank());
  const OutputView x(nullptr, read_type(arguments, stored.type()), stored.shape());
  const std::string plan = explained([&] { return plan_solve_tridiagonal({x, x, x}, x, x, options); });
  std::cout << "solve: " << name_of(x.type()) << ' ' << x.shape() << ", along axis " << options.axes.front()
            << '\n'
            << plan;
}

void run(const Arguments& arguments) {
  std::vector<std::string> names = transform_names();
  names.emplace_back("solve");
  const int chosen = *arguments.choice("NAME", names);
  if (names[chosen] == "solve") return explain_solve(arguments);

  const Transform& transform = transforms()[chosen];
  refuse_other_options(arguments, transform_parameters(transform.family));
  const bool complex = transform.family == Transform::Family::complex;
  const InputView stored = stored_layout(arguments, complex ? ElementType::complex64 : ElementType::float32);
  const Settings settings = read_settings(transform, arguments, stored.shape());
  const InputView in(nullptr, input_type(transform, arguments, stored.type()), stored.shape(),
                     stored.strides());
  const OutputView out(nullptr, output_type(transform, is_double_precision(in.type())),
                       output_shape(transform, settings, in.shape()));
  const std::string plan = explained([&] { return transform.plan(in, out, settings); });
  std::cout << transform.name << ": " << name_of(in.type()) << ' ' << in.shape() << " to "
            << name_of(out.type()) << ' ' << out.shape() << ", along axes " << Dims(settings.axes) << '\n'
            << plan;
}

}  // namespace

Command explain_command() {
  using Kind = Parameter::Kind;
  std::vector<Parameter> parameters = {
      {"NAME", Kind::required, "NAME", "fft, rfft, dct or any other transform, or solve"},
      {"IN", Kind::optional, "FILE", "A .npy file, for its shape and type"},
      {"--shape", Kind::optional, "N,M,...",
       "The input's shape, in place of a file; single precision by default"}};
  for (Parameter& parameter : transform_parameters(std::nullopt)) parameters.push_back(std::move(parameter));
  return {"explain", "Show how a transform or a solve would run, and where its policy comes from",
          "bplg explain fft --shape 64,1024 --dtype complex64 --device cuda", parameters, run};
}

}  // namespace bplg::cli
