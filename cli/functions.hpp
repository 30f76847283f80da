// The table of the library's functions. `explain`, `tune` and the commands that run one all read it, so a new
// function needs only a row in functions.cpp, and any new option a line in settings.cpp.
#pragma once

#include <bplg/tune.hpp>

#include "cli/settings.hpp"

namespace bplg::cli {

// The random data that suits an input: results stay finite, and rounding errors do not pile up.
enum class Values {
  uniform,        // from −1 to 1, or any integer
  addends,        // the same with so few digits that their sums are exact
  factors,        // ±1 and ±i, or odd integers, whose products neither overflow nor fall to 0
  decays,         // a little under 1 in size
  dominant,       // larger than two uniform values together
  very_dominant,  // than four
};

// The arguments of one call, in the library's order.
struct Arrays {
  std::vector<InputView> inputs;
  std::vector<OutputView> outputs;
  std::vector<Values> values;  // one for each input
};

struct Function {
  // How `Settings::axes` and `Settings::lengths` apply.
  enum class Axes {
    one,
    several,
    box,        // several, and by default all
    resized,    // several, each padded or truncated to its length
    from_bins,  // the same, but along the last the input has only N/2 + 1 elements
  };

  std::string name;
  Axes axes;
  std::vector<ElementType> types;    // of the input; the first is the default
  std::vector<std::string> options;  // those of settings.hpp that it has

  // The arrays of a call on an input like `in`, with null pointers. Refuses settings that do not suit it.
  Arrays (*arrays)(const InputView& in, const Settings&);
  // The call on arrays of those layouts. It is planned by detail::plan_of.
  Workload (*call)(const Arrays&, const Settings&);
  // The first output, by the long-double reference.
  void (*reference)(const std::vector<InputView>& inputs, const OutputView& out, const Settings&);

  bool takes(ElementType type) const;
  bool has_option(const std::string& option) const;
  // Whether it is one of the ten that scipy.fft has, or would have: fft to idst.
  bool is_transform() const { return has_option("--norm"); }
};

const std::vector<Function>& functions();
std::vector<std::string> function_names();
const Function& function_named(const std::string& name);

}  // namespace bplg::cli
