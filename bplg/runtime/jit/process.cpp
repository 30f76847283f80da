#include <bplg/runtime/jit/process.hpp>

#include <bplg/core/error.hpp>
#include <bplg/runtime/system.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

namespace bplg::detail {
namespace {

constexpr std::size_t largest_log = std::size_t{64} << 20;

std::optional<Compiler> program_at(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || access(path.c_str(), X_OK) != 0)
    return std::nullopt;
  return Compiler{path, text(status.st_size, ' ', status.st_mtime)};
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& each : strings) pointers.push_back(each.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

WorkFolder::WorkFolder() {
  const std::string base = environment_variable("TMPDIR");
  std::string name = (base.empty() ? "/tmp" : base) + "/bplg-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    fail<DeviceError>("cannot create a folder for the compiler in ", base.empty() ? "/tmp" : base, ": ",
                      last_system_error(), "; set TMPDIR to one that you can write to");
  }
  path_ = name;
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void WorkFolder::write(std::string_view name, std::string_view contents) const {
  const std::string path = *this / name;
  std::error_code ignored;  // opening the file says why
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  const File file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file.write(contents))
    fail<DeviceError>("cannot write ", path, ": ", last_system_error(), "; make room there, or set TMPDIR");
}

// The working folder is never searched, even if the PATH has it.
std::optional<Compiler> Compiler::named(const std::string& name) {
  if (name.find('/') != std::string::npos) return program_at(name);
  std::istringstream folders(environment_variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.rfind('/', 0) != 0) continue;
    if (auto program = program_at(text(folder, '/', name))) return program;
  }
  return std::nullopt;
}

Compiler::Outcome Compiler::run(const std::vector<std::string>& arguments, const WorkFolder& folder) const {
  std::vector<std::string> command{path};
  command.insert(command.end(), arguments.begin(), arguments.end());
  // No more than these: others could change the result behind the cache's back, or preload a tool into it.
  std::vector<std::string> environment{"TMPDIR=" + folder / ""};
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "HOME"}) {
    if (const std::string value = environment_variable(name); !value.empty())
      environment.push_back(text(name, '=', value));
  }

  const std::string log = folder / "log";
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  errno = posix_spawn(&child, path.c_str(), &files, nullptr, pointers_to(command).data(),
                      pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&files);
  if (errno != 0)
    fail<DeviceError>("cannot start ", path, ": ", last_system_error(), "; reinstall it, or choose another");
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {read_file(log, largest_log).value_or(""), status != 0};
}

}  // namespace bplg::detail
