// Finds Clang, and runs it as a process: by itself, or as `zig clang`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bplg::detail::opencl {

// A new folder that only the user can enter. It is removed with its contents.
class WorkFolder {
 public:
  WorkFolder();
  ~WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }
  void write(const std::string& name, const std::string& contents) const;

 private:
  std::filesystem::path path_;
};

struct Clang {
  // Throws DeviceError if there is none. It runs nothing.
  static Clang find();

  // Such as "19.1.7". Throws DeviceError if it is too old, or no Clang.
  std::string checked_version(const WorkFolder& folder) const;
  // Gives what it printed.
  std::string run(const std::vector<std::string>& arguments, const WorkFolder& folder) const;

  std::string path;
  std::string identity;  // changes with the file
};

// One to use unless BPLG_CLANG names another. The Python package offers the one that pip installed.
void offer_clang(const std::string& path);

// For people: the version and file of Clang, or why there is none.
std::string describe_clang();

}  // namespace bplg::detail::opencl
