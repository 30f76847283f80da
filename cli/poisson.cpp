// bplg poisson F OUT
#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/algorithms/reference/poisson.hpp>

#include <cstdlib>
#include <iostream>

#include "cli/calls.hpp"
#include "cli/common.hpp"
#include "cli/npy.hpp"
#include "cli/types.hpp"

namespace bplg::cli {
namespace {

// A number, or a file of widths.
PoissonAxis read_cells(const std::string& word) {
  PoissonAxis axis;
  char* end = nullptr;
  const double spacing = std::strtod(word.c_str(), &end);
  if (!word.empty() && *end == '\0') {
    axis.spacing = spacing;
    return axis;
  }
  const HostArray file = read_npy(word);
  if (file.rank() != 1 || file.size() == 0 || holds_complex(file.type()))
    detail::fail(word, " holds ", described(file), ", but the cells' widths are one axis of real numbers");
  const HostArray widths = file.converted(ElementType::float64);
  const auto* const first = static_cast<const double*>(widths.data());
  axis.widths.assign(first, first + widths.size());
  return axis;
}

void run(const Arguments& arguments) {
  Settings settings = read_settings(arguments);
  for (const std::string& word : arguments.words("--spacing")) settings.cells.push_back(read_cells(word));
  settings.shift = arguments.real("--shift").value_or(0);
  const HostArray f = read_npy(arguments.text("F"));
  settings.axes = read_axes(function_named("poisson"), arguments, f.rank());
  const auto options = narrow<PoissonOptions>(settings);

  const HostArray u(f.type(), f.shape());
  solve_poisson(f, u, options);
  // The error of u grows with the condition number, so it is shown and has no limit.
  if (arguments.has("--check")) {
    const HostArray expected(floating_type(holds_complex(f.type()), true), f.shape());
    reference::solve_poisson(f, expected, options);
    std::cout << "poisson on " << options.device.value_or(Device()).name() << ": " << described(u)
              << "\nagainst the reference: " << compare(u, expected) << '\n';
  }
  write_npy(arguments.text("OUT"), u);
}

}  // namespace

Command poisson_command() {
  using Kind = Parameter::Kind;
  std::vector<Parameter> parameters = {
      {"F", Kind::required, "FILE", "The source, a .npy file"},
      {"OUT", Kind::required, "FILE", "The .npy file to write; after a failure it is as it was"},
      axes_parameter("A,B,...|all", "The axes of the box; by default all. The others are a batch"),
      {"--spacing", Kind::optional, "X|FILE,...",
       "For each axis or for all: the width of a cell, by default 1. One may be a .npy file of widths"},
      {"--shift", Kind::optional, "X", "Solve for laplace(u) + X u = f"},
      {"--check", Kind::flag, "", "Print the error against the reference"}};
  append(parameters, setting_parameters(function_named("poisson").options));
  append(parameters, common_parameters());
  return {"poisson", "Solve Poisson's or Helmholtz's equation in a box",
          "bplg poisson f.npy u.npy --spacing 0.1 --boundary neumann-dirichlet,periodic", parameters, run};
}

}  // namespace bplg::cli
