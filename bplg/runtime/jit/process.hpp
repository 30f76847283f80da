// Runs a compiler as a process, on files in a folder of its own. No shell sees the command.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bplg::detail {

// A new folder that only the user can enter. It is removed with its contents.
class WorkFolder {
 public:
  WorkFolder();
  ~WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  std::string operator/(std::string_view name) const { return path_ / name; }
  // It creates the folders in `name`.
  void write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

struct Compiler {
  struct Outcome {
    std::string log;
    bool failed;  // as far as is known: a program that ignores SIGCHLD gets no status
  };

  // From a path, or a name to find in the PATH. It runs nothing.
  static std::optional<Compiler> named(const std::string& name);

  // Throws DeviceError if it cannot start.
  Outcome run(const std::vector<std::string>& arguments, const WorkFolder& folder) const;

  std::string path;
  std::string identity;  // changes with the file
};

}  // namespace bplg::detail
