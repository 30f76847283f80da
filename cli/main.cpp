// Hands the commands to CLI11, and turns any failure into one line and an exit status:
// 1 if a command failed, 2 if the command line does not parse.
#include <CLI/CLI.hpp>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/command.hpp"

namespace bplg::cli {
namespace {

void declare(CLI::App& app, const Command& command) {
  CLI::App* const parser = app.add_subcommand(command.name, command.summary);
  parser->footer("Example:\n  " + command.example);
  for (const Parameter& parameter : command.parameters) {
    if (parameter.kind == Parameter::Kind::flag) {
      parser->add_flag(parameter.name, parameter.help)->disable_flag_override();
    } else {
      const std::string names = parameter.name + (parameter.alias.empty() ? "" : "," + parameter.alias);
      CLI::Option* const option = parser->add_option(names, CLI::callback_t{}, parameter.help);
      option->type_name(parameter.value)->required(parameter.kind == Parameter::Kind::required);
    }
  }
}

Arguments collect(const CLI::App& parser, const Command& command) {
  std::map<std::string, std::string> values;
  for (const Parameter& parameter : command.parameters) {
    const std::vector<std::string>& given = parser.get_option(parameter.name)->results();
    if (given.size() > 1) throw CLI::ValidationError(parameter.name + " is given more than once");
    if (!given.empty()) values[parameter.name] = given.front();
  }
  return Arguments(values);
}

// The arguments, last first, as CLI11 takes them. It knows -0.2 for a number, but takes -.2 for an option.
std::vector<std::string> words_of(int argc, char** argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    std::string& word = words.emplace_back(argv[i]);
    char* end = nullptr;
    std::strtod(word.c_str(), &end);
    if (*end == '\0' && word.rfind("-.", 0) == 0) word.insert(1, "0");
  }
  return words;
}

int report(std::string message, int status) {
  // File names and headers come from outside, and may hold anything.
  std::replace_if(
      message.begin(), message.end(), [](unsigned char c) { return c < ' '; }, ' ');
  std::cerr << "bplg: " << message << '\n';
  return status;
}

int run(int argc, char** argv) {
  const std::vector<Command> commands = all_commands();
  CLI::App app("Butterfly algorithms on NumPy's .npy files, on the GPU or the CPU.", "bplg");
  app.set_version_flag("--version", "bplg " BPLG_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(36);
  std::string examples = "Examples (`bplg COMMAND --help` lists a command's options):";
  for (const Command& command : commands) {
    declare(app, command);
    examples += "\n  " + command.example;
  }
  app.footer(examples);

  try {
    app.parse(words_of(argc, argv));
    for (const Command& command : commands) {
      if (!app.got_subcommand(command.name)) continue;
      command.run(collect(*app.get_subcommand(command.name), command));
      return std::cout.flush() ? 0 : report("cannot write to the standard output", 1);
    }
    return report("a command is needed; see `bplg --help`", 2);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    if (chosen.empty())
      return report(detail::text("there is no command \"", argv[1], "\"; see `bplg --help`"), 2);
    return report(detail::text(error.what(), "; see `bplg ", chosen.front()->get_name(), " --help`"), 2);
  }
}

}  // namespace
}  // namespace bplg::cli

int main(int argc, char** argv) {
  // A write past the limit on a file's size then fails like any other, and the partial file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return bplg::cli::run(argc, argv);
  } catch (const bplg::cli::Exit& exit) {
    return exit.status;
  } catch (const std::bad_alloc&) {
    return bplg::cli::report("the host ran out of memory; transform less at a time", 1);
  } catch (const std::exception& error) {
    return bplg::cli::report(error.what(), 1);
  }
}
