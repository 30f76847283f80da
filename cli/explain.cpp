// bplg explain: plans a function, runs nothing, and prints the plan.
#include <bplg/plan/context.hpp>

#include <iostream>

#include "cli/common.hpp"
#include "cli/npy.hpp"
#include "cli/solve.hpp"
#include "cli/transforms.hpp"

namespace bplg::cli {
namespace {

// Those of every function together.
std::vector<Parameter> all_options() {
  std::vector<Parameter> all = transform_parameters(std::nullopt);
  for (Parameter& parameter : solver_parameters()) all.push_back(std::move(parameter));
  return all;
}

void refuse_other_options(const Arguments& arguments, const std::vector<Parameter>& own) {
  for (const Parameter& any : all_options()) {
    const auto same = [&](const Parameter& parameter) { return parameter.name == any.name; };
    if (arguments.has(any.name) && std::none_of(own.begin(), own.end(), same))
      detail::fail(arguments.text("NAME"), " has no option ", any.name);
  }
}

InputView stored_layout(const Arguments& arguments, ElementType by_default) {
  if (arguments.has("IN") == arguments.has("--shape"))
    detail::fail("explain needs either a .npy file or --shape, such as --shape 64,1024");
  if (arguments.has("IN")) return read_npy_layout(arguments.text("IN"));
  return {nullptr, by_default, Dims(arguments.numbers("--shape", 0, Size{1} << 57))};
}

// The plan, and what an entry would have to say to reach each of its networks.
template <class AnyPlan>
std::string explained(AnyPlan plan) {
  std::string lines = plan.explain();
  detail::PlanningContext context;
  context.dry_run = true;
  detail::replan(plan_within(plan), context);
  for (const detail::Tunable& network : context.networks) lines += "network: " + label_of(network.key) + '\n';
  return lines;
}

// Systems with three whole diagonals.
void explain_solve(const Arguments& arguments) {
  std::vector<Parameter> own = transform_parameters(Transform::Family::plain);
  for (Parameter& parameter : solver_parameters()) own.push_back(std::move(parameter));
  refuse_other_options(arguments, own);
  const InputView stored = stored_layout(arguments, ElementType::float32);
  TridiagonalOptions options = solver_options(arguments);
  options.axes = read_axes(arguments, stored.rank());
  const OutputView x(nullptr, read_type(arguments, stored.type()), stored.shape());
  const std::string plan = explained(plan_solve_tridiagonal({x, x, x}, x, x, options));
  std::cout << "solve: " << name_of(x.type()) << ' ' << x.shape() << ", along axis " << options.axes.front()
            << (options.periodic ? ", periodic" : "") << '\n'
            << plan;
}

void run(const Arguments& arguments) {
  arguments.choice("NAME", function_names());
  if (arguments.text("NAME") == "solve") return explain_solve(arguments);

  const Transform transform = function_named(arguments.text("NAME"));
  refuse_other_options(arguments, transform_parameters(transform.family));
  const bool complex = transform.family == Transform::Family::complex;
  const InputView stored = stored_layout(arguments, complex ? ElementType::complex64 : ElementType::float32);
  const Settings settings = read_settings(transform, arguments, stored.shape());
  const InputView in(nullptr, input_type(transform, arguments, stored.type()), stored.shape(),
                     stored.strides());
  const bool plain = transform.family == Transform::Family::plain;
  const OutputView out(nullptr, plain ? in.type() : output_type(transform, is_double_precision(in.type())),
                       output_shape(transform, settings, in.shape()));
  const std::string plan = explained(transform.plan(in, out, settings));
  std::cout << transform.name << ": " << name_of(in.type()) << ' ' << in.shape() << " to "
            << name_of(out.type()) << ' ' << out.shape() << ", along axes " << Dims(settings.axes) << '\n'
            << plan;
}

}  // namespace

Command explain_command() {
  using Kind = Parameter::Kind;
  std::vector<Parameter> parameters = {
      {"NAME", Kind::required, "NAME", "fft, rfft, dct or any other transform, wht, scan or solve"},
      {"IN", Kind::optional, "FILE", "A .npy file, for its shape and type"},
      {"--shape", Kind::optional, "N,M,...",
       "The input's shape, in place of a file; single precision by default"}};
  for (Parameter& parameter : all_options()) parameters.push_back(std::move(parameter));
  return {"explain", "Show how a function would run, and where its policy comes from",
          "bplg explain fft --shape 64,1024 --dtype complex64 --device cuda", parameters, run};
}

}  // namespace bplg::cli
