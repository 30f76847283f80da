// A command is data: its parameters, and a function of their values. It fails by throwing.
// To add one, write a function that returns it, in a file of its own, and list that in commands.cpp.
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

// The parameters that were given, by name. A value that does not parse is an error that names its option.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, std::string> values) : values_(std::move(values)) {}

  bool has(const std::string& name) const { return values_.count(name) > 0; }
  std::string text(const std::string& name, const std::string& fallback = "") const;
  std::optional<Size> number(const std::string& name, Size least, Size most) const;
  std::vector<Size> numbers(const std::string& name, Size least, Size most) const;  // separated by commas

  // The position of the value among `choices`.
  std::optional<int> choice(const std::string& name, const std::vector<std::string>& choices) const;
  std::vector<int> choices(const std::string& name,
                           const std::vector<std::string>& choices) const;  // by commas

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
Command solve_command();
Command explain_command();
Command tune_command();
Command info_command();

}  // namespace bplg::cli
