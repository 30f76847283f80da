#include "cli/settings.hpp"

#include <charconv>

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
      {"--mode", Kind::optional, "NAME", "The part to keep: full (the default), same, valid or circular"},
      {"--filter-length", Kind::optional, "N,M,...", "The filter's length along each convolved axis"},
      {"--prepared", Kind::flag, "", "Transform the filter once, while planning, and not on every run"},
      {"--scale", Kind::optional, "X", "A factor for the result; by default 1"},
      {"--modulus", Kind::optional, "P", "An odd prime, such as 998244353"},
      {"--generator", Kind::optional, "G", "By default the least primitive root of the modulus"},
      {"--op", Kind::optional, "sum|prod|min|max", "The operation; by default sum"},
      {"--reverse", Kind::flag, "", "Go from the last element to the first"},
      {"--exclusive", Kind::flag, "", "Leave each element out of its own result"},
      {"--periodic", Kind::flag, "", "The first of LOWER and the last of UPPER are the matrix's corners"},
      {"--method", Kind::optional, "auto|qr|thomas|cr|pcr|wang_mou", "The solver's method; by default auto"}};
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
      arguments.choice("--mode", {"full", "same", "valid", "circular"}).value_or(0));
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
  return settings;
}

}  // namespace bplg::cli
