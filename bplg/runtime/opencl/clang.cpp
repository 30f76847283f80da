#include <bplg/runtime/opencl/clang.hpp>

#include <bplg/core/error.hpp>
#include <bplg/core/immortal.hpp>
#include <bplg/runtime/fork.hpp>
#include <bplg/runtime/system.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

namespace bplg::detail::opencl {
namespace {

// Older ones leave pointers in memory that the printer must refuse. The search prefers what is best tested.
constexpr int oldest_clang = 19;
constexpr int newest_sought = 30;

constexpr std::size_t largest_log = std::size_t{64} << 20;

constexpr const char* how_to_get =
    "install Clang 19 or newer (Debian's clang-19, or pip install 'bplg[opencl]'), or name one in BPLG_CLANG";

struct Offered {
  ForkSafeMutex mutex;
  std::string path;
};

std::string offered_path() {
  auto& offered = immortal<Offered>();
  const std::lock_guard lock(offered.mutex);
  return offered.path;
}

std::optional<Clang> program_at(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || access(path.c_str(), X_OK) != 0)
    return std::nullopt;
  return Clang{path, text(status.st_size, ' ', status.st_mtime)};
}

// The working folder is never searched, even if the PATH has it.
std::optional<Clang> program_named(const std::string& name) {
  if (name.find('/') != std::string::npos) return program_at(name);
  std::istringstream folders(environment_variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.rfind('/', 0) != 0) continue;
    if (auto program = program_at(text(folder, '/', name))) return program;
  }
  return std::nullopt;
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
    fail<DeviceError>("cannot create a folder for Clang in ", base.empty() ? "/tmp" : base, ": ",
                      last_system_error(), "; set TMPDIR to one that you can write to");
  }
  path_ = name;
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void WorkFolder::write(const std::string& name, const std::string& contents) const {
  const std::string path = *this / name;
  const File file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file.write(contents))
    fail<DeviceError>("cannot write ", path, ": ", last_system_error(), "; make room there, or set TMPDIR");
}

Clang Clang::find() {
  if (const std::string chosen = environment_variable("BPLG_CLANG"); !chosen.empty()) {
    if (auto program = program_named(chosen)) return *program;
    fail<DeviceError>("BPLG_CLANG names ", chosen, ", which is not a program; correct or unset it");
  }
  if (auto program = program_at(offered_path())) return *program;
  for (int version = oldest_clang; version <= newest_sought; ++version) {
    if (auto program = program_named(text("clang-", version))) return *program;
  }
  if (auto program = program_named("clang")) return *program;
  fail<DeviceError>("cannot find Clang, which compiles the kernels for OpenCL; ", how_to_get);
}

std::string Clang::checked_version(const WorkFolder& folder) const {
  const std::string said = run({"--version"}, folder);
  constexpr std::string_view mark = "clang version ";
  const std::size_t at = said.find(mark);
  if (at == std::string::npos)
    fail<DeviceError>(path, " is not Clang: it says \"", said.substr(0, said.find('\n')), "\"; ", how_to_get);
  std::string version = said.substr(at + mark.size());
  version.resize(std::min(version.find_first_not_of("0123456789."), version.size()));
  if (std::atoi(version.c_str()) < oldest_clang)
    fail<DeviceError>(path, " is Clang ", version, ", which is too old to compile for OpenCL; ", how_to_get);
  return version;
}

std::string Clang::run(const std::vector<std::string>& arguments, const WorkFolder& folder) const {
  std::vector<std::string> command{path};
  if (std::filesystem::path(path).filename() == "zig") command.emplace_back("clang");
  command.insert(command.end(), arguments.begin(), arguments.end());
  // No more than these: others could change the result behind the cache's back, or preload a tool into Clang.
  std::vector<std::string> environment;
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "HOME"})
    environment.push_back(text(name, '=', environment_variable(name)));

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
  if (errno != 0) fail<DeviceError>("cannot start ", path, ": ", last_system_error(), "; ", how_to_get);
  // A program that ignores SIGCHLD gets no status, so what Clang wrote says whether it succeeded.
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return read_file(log, largest_log).value_or("");
}

void offer_clang(const std::string& path) {
  auto& offered = immortal<Offered>();
  const std::lock_guard lock(offered.mutex);
  offered.path = path;
}

std::string describe_clang() {
  try {
    const Clang clang = Clang::find();
    return text("Clang ", clang.checked_version(WorkFolder()), " (", clang.path, ")");
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace bplg::detail::opencl
