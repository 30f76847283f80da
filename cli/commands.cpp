#include "cli/command.hpp"

namespace bplg::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands = transform_commands();
  commands.push_back(convolve_command());
  commands.push_back(solve_command());
  commands.push_back(pentadiagonal_command());
  commands.push_back(poisson_command());
  commands.push_back(explain_command());
  commands.push_back(tune_command());
  commands.push_back(info_command());
  return commands;
}

}  // namespace bplg::cli
