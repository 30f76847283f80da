#include "cli/calls.hpp"

#include <numeric>

#include "cli/common.hpp"
#include "cli/types.hpp"

namespace bplg::cli {
namespace {

using detail::fail;

std::vector<int> last_axes(int count, int rank) {
  std::vector<int> axes(count);
  std::iota(axes.begin(), axes.end(), rank - count);
  return axes;
}

}  // namespace

std::vector<Parameter> labelled_parameters(std::vector<Parameter> options) {
  for (Parameter& option : options) {
    const auto has_it = [&](const Function& function) {
      return function.has_option(option.name) || !function.is_transform();
    };
    const bool of_transforms = std::all_of(functions().begin(), functions().end(), has_it);
    std::vector<std::string> names;
    if (of_transforms) names.emplace_back("fft to idst");
    for (const Function& function : functions()) {
      if (function.has_option(option.name) && !(of_transforms && function.is_transform()))
        names.push_back(function.name);
    }
    option.help += " (for " + listed(names, "and") + ')';
  }
  return options;
}

std::string objection_to(const std::string& option, const std::vector<const Function*>& chosen,
                         const std::vector<Parameter>& options) {
  const auto some_have = [&](const std::string& name) {
    return std::any_of(chosen.begin(), chosen.end(), [&](const Function* f) { return f->has_option(name); });
  };
  if (some_have(option)) return "";
  std::vector<std::string> names, own;
  for (const Function* function : chosen) names.push_back(function->name);
  for (const Parameter& parameter : options) {
    if (some_have(parameter.name)) own.push_back(parameter.name);
  }
  const bool one = names.size() == 1;
  return detail::text(listed(names, "and"), one ? " has" : " have", " no option ", option,
                      one ? "; it takes " : "; they take ",
                      own.empty() ? "only" : listed(own, "and") + ", besides",
                      " the options of every function, such as --axes and --dtype");
}

std::string type_names(const Function& function) {
  std::vector<std::string> names;
  for (const ElementType type : function.types) names.emplace_back(name_of(type));
  return listed(names, "or");
}

void refuse_type(const Function& function, const std::string& given) {
  fail(function.name, " takes ", type_names(function), ", but ", given);
}

ElementType type_named(const Function& function, const std::string& name) {
  for (const ElementType type : function.types) {
    if (name == name_of(type)) return type;
  }
  refuse_type(function, "--dtype is \"" + name + '"');
}

ElementType read_type(const Function& function, const Arguments& arguments, ElementType otherwise) {
  if (!arguments.has("--dtype")) return otherwise;
  const std::vector<std::string> names = arguments.words("--dtype");
  if (names.size() > 1) fail("--dtype takes one type here, but got \"", arguments.text("--dtype"), "\"");
  return type_named(function, names.front());
}

std::vector<int> read_axes(const Function& function, const Arguments& arguments, int rank) {
  Options options;
  options.axes = read_axes(arguments, rank);
  if (function.axes == Function::Axes::one)
    return {detail::resolve_axis(options, rank, function.name.c_str())};
  if (function.axes == Function::Axes::box && !arguments.has("--axes")) return last_axes(rank, rank);
  if (arguments.has("--axes") || !arguments.has("--filter-length") || !function.has_option("--filter-length"))
    return options.axes;
  return last_axes(std::min(static_cast<int>(arguments.words("--filter-length").size()), rank), rank);
}

std::vector<Size> read_lengths(const Function& function, const Arguments& arguments,
                               const std::vector<int>& axes, const Dims& shape) {
  std::vector<Size> lengths = arguments.numbers("--length", 1, Size{1} << 57);
  if (lengths.empty()) {
    for (const int axis : axes) lengths.push_back(shape[axis]);
    if (function.axes == Function::Axes::from_bins) {
      if (lengths.back() < 2) fail("irfft of fewer than 2 bins needs --length");
      lengths.back() = 2 * (lengths.back() - 1);
    }
  } else if (lengths.size() != axes.size()) {
    fail("--length needs one number for each axis, which makes ", axes.size(), ", but got ", lengths.size());
  }
  return lengths;
}

InputView read_convolution(const Arguments& arguments, const InputView& a, const InputView& b,
                           Settings& settings) {
  const int rank = std::max(a.rank(), b.rank());
  if (arguments.has("--axes")) {
    settings.axes = read_axes(arguments, rank);
  } else if (a.rank() == b.rank()) {
    settings.axes = last_axes(rank, rank);
  } else {
    // SciPy refuses these too. A guess would filter an image's rows where its columns were meant.
    fail("the shapes ", a.shape(), " and ", b.shape(),
         " have different numbers of axes; say which to convolve, such as --axes -1 for the last");
  }
  const auto converted = [&](const InputView& file) -> InputView {
    const ElementType common =
        floating_type(holds_complex(file.type()), is_wide(a.type()) || is_wide(b.type()));
    return {nullptr, read_type(function_named("convolve"), arguments, common), file.shape(), file.strides()};
  };
  settings.filter = converted(b);
  return converted(a);
}

std::string described(const InputView& array) {
  return detail::text(name_of(array.type()), ' ', array.shape());
}

std::string described_options(const Function& function, const Arguments& arguments) {
  std::string all;
  for (const Parameter& option : setting_parameters(function.options)) {
    if (!arguments.has(option.name) || option.name == "--filter-length") continue;
    all += ", " + option.name.substr(2);
    if (option.kind != Parameter::Kind::flag) all += ' ' + arguments.text(option.name);
  }
  return all;
}

}  // namespace bplg::cli
