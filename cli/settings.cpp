#include "cli/settings.hpp"

#include <charconv>
#include <tuple>

#include "cli/common.hpp"

namespace bplg::cli {
namespace {

// A modulus may need all 64 bits, which is one more than Arguments::number has.
std::optional<std::uint64_t> read_unsigned(const Arguments& arguments, const std::string& name) {
  if (!arguments.has(name)) return std::nullopt;
  const std::string given = arguments.text(name);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), value);
  if (error != std::errc() || *end != '\0' || value == 0)
    detail::fail(name, " takes a whole number from 1 to 2^64 - 1, but got \"", given, "\"");
  return value;
}

}  // namespace

std::vector<Parameter> setting_parameters() {
  using Kind = Parameter::Kind;
  return {
      {"--norm", Kind::optional, "NAME", "backward (the default), ortho or forward"},
      {"--type", Kind::optional, "1|2|3|4", "The type of cosine or sine transform; by default 2"},
      {"--orthogonalize", Kind::optional, "yes|no", "Weigh the end terms; by default only with --norm ortho"},
      {"--separable", Kind::flag, "", "Over several axes, one 1-D Hartley transform after another"},
      {"--mode", Kind::optional, "NAME",
       "The part to keep: full (the default), same, valid, circular or causal"},
      {"--filter-length", Kind::optional, "N,M,...", "The filter's length along each convolved axis"},
      {"--prepared", Kind::flag, "", "Transform the filter, or factor the matrix, once while planning"},
      {"--scale", Kind::optional, "X", "A factor for the result; by default 1"},
      {"--modulus", Kind::optional, "P", "An odd prime, such as 998244353"},
      {"--generator", Kind::optional, "G", "By default the least primitive root of the modulus"},
      {"--op", Kind::optional, "sum|prod|min|max", "The operation; by default sum"},
      {"--reverse", Kind::flag, "", "Go from the last element to the first"},
      {"--exclusive", Kind::flag, "", "Leave each element out of its own result"},
      {"--periodic", Kind::flag, "", "The entries that lie outside the matrix wrap round, as its corners"},
      {"--method", Kind::optional, "NAME",
       "auto (the default) or qr; with three diagonals also thomas, cr, pcr, wang_mou or ladner_fischer"},
      {"--shared", Kind::flag, "", "All the systems have one matrix"},
      {"--boundary", Kind::optional, "NAME,...",
       "For each axis or for all: periodic, dirichlet (the default), neumann, or a pair such as "
       "neumann-dirichlet"},
      {"--grid", Kind::optional, "NAME,...", "For each axis or for all: cell (the default) or vertex"}};
}

std::vector<Parameter> setting_parameters(const std::vector<std::string>& names) {
  std::vector<Parameter> chosen;
  for (const Parameter& parameter : setting_parameters()) {
    if (std::find(names.begin(), names.end(), parameter.name) != names.end()) chosen.push_back(parameter);
  }
  return chosen;
}

Settings read_settings(const Arguments& arguments) {
  Settings settings(common_options(arguments));
  settings.norm = static_cast<Norm>(arguments.choice("--norm", {"backward", "ortho", "forward"}).value_or(0));
  settings.type = 1 + arguments.choice("--type", {"1", "2", "3", "4"}).value_or(1);
  if (const auto answer = arguments.choice("--orthogonalize", {"yes", "no"}))
    settings.orthogonalize = *answer == 0;
  settings.separable = arguments.has("--separable");

  settings.mode = static_cast<ConvolveMode>(
      arguments.choice("--mode", {"full", "same", "valid", "circular", "causal"}).value_or(0));
  settings.filter_lengths = arguments.numbers("--filter-length", 1, Size{1} << 40);
  settings.prepared = arguments.has("--prepared");

  settings.scale = arguments.real("--scale").value_or(1);
  settings.modulus = read_unsigned(arguments, "--modulus").value_or(0);
  settings.generator = read_unsigned(arguments, "--generator");

  settings.op = operation(arguments.text("--op", "sum"));
  settings.reverse = arguments.has("--reverse");
  settings.exclusive = arguments.has("--exclusive");

  settings.periodic = arguments.has("--periodic");
  settings.method = tridiagonal_method(arguments.text("--method", "auto"));
  settings.shared = arguments.has("--shared");

  for (const std::string& word : arguments.words("--boundary")) {
    const std::size_t dash = word.find('-');
    settings.boundaries.emplace_back(poisson_boundary(word.substr(0, dash)),
                                     poisson_boundary(dash == word.npos ? word : word.substr(dash + 1)));
  }
  for (const std::string& word : arguments.words("--grid")) settings.grids.push_back(poisson_grid(word));
  return settings;
}

std::vector<PoissonAxis> box_of(const Settings& settings) {
  const std::size_t count = settings.axes.size();
  const auto entry = [&](const char* option, const auto& given, std::size_t i, auto otherwise) {
    if (given.size() > 1 && given.size() != count)
      detail::fail(option, " needs one entry for all the axes, or one for each, which makes ", count,
                   ", but got ", given.size());
    return given.empty() ? otherwise : given[i % given.size()];
  };
  std::vector<PoissonAxis> box;
  for (std::size_t i = 0; i < count; ++i) {
    PoissonAxis& axis = box.emplace_back(entry("--spacing", settings.cells, i, PoissonAxis{}));
    std::tie(axis.low, axis.high) =
        entry("--boundary", settings.boundaries, i, std::pair(axis.low, axis.high));
    axis.grid = entry("--grid", settings.grids, i, axis.grid);
  }
  return box;
}

}  // namespace bplg::cli
