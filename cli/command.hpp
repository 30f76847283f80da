// A command is data: its name, an example, its parameters, and a function of their values. It fails by
// throwing.
//
// To add one:
//   1. In a new file of cli/, write a function that returns the Command. npy.hpp reads and writes arrays,
//      common.hpp has --device, --config, --threads and --axes, and functions.hpp has the library's
//      functions.
//   2. Declare that function below, and list it in commands.cpp.
//   3. Test it in tests/cli/ with the fixture `Cli`, and describe it in docs/reference/cli.md.
#pragma once

#include <bplg/core/dims.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bplg::cli {

struct Parameter {
  enum class Kind { required, optional, flag };

  std::string name;  // "--axes" for an option, "IN" for a positional argument
  Kind kind;
  std::string value;  // what the help shows for it: "FILE", "auto|cpu|cuda"
  std::string help;
  std::string alias = {};  // another spelling of an option
};

inline void append(std::vector<Parameter>& all, const std::vector<Parameter>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

// "a, b or c", where `last` is "or".
std::string listed(const std::vector<std::string>& words, const std::string& last);

// The parameters that were given, by name. A value that does not parse is an error that names its option.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, std::string> values) : values_(std::move(values)) {}

  bool has(const std::string& name) const { return values_.count(name) > 0; }
  std::string text(const std::string& name, const std::string& fallback = "") const;
  std::vector<std::string> words(const std::string& name) const;  // separated by commas
  std::optional<double> real(const std::string& name) const;      // finite
  std::optional<Size> number(const std::string& name, Size least, Size most) const;
  std::vector<Size> numbers(const std::string& name, Size least, Size most) const;  // separated by commas

  // The position of the value among `choices`.
  std::optional<int> choice(const std::string& name, const std::vector<std::string>& choices) const;

 private:
  std::map<std::string, std::string> values_;
};

// Ends the program with this status, for a command that has said all there is to say.
struct Exit {
  int status;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Parameter> parameters;
  std::function<void(const Arguments&)> run;
};

// In the order that the help lists them.
std::vector<Command> all_commands();

std::vector<Command> transform_commands();
Command convolve_command();
Command solve_command();
Command pentadiagonal_command();
Command poisson_command();
Command explain_command();
Command tune_command();
Command info_command();

}  // namespace bplg::cli
