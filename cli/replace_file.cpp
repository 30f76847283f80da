#include "cli/replace_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bplg/core/error.hpp>

#include <cerrno>
#include <cstring>
#include <filesystem>

namespace bplg::cli {
namespace {

namespace fs = std::filesystem;

// Closes the file. Returns errno, or 0.
int write_and_close(int file, const std::vector<std::string_view>& parts, bool durable) {
  int error = 0;
  for (std::string_view part : parts) {
    while (error == 0 && !part.empty()) {
      const ssize_t written = write(file, part.data(), part.size());
      if (written >= 0) part.remove_prefix(written);
      if (written < 0 && errno != EINTR) error = errno;
    }
  }
  if (error == 0 && durable && fsync(file) != 0) error = errno;
  if (close(file) != 0 && error == 0) error = errno;
  return error;
}

// A link may name a file that does not exist yet, which fs::canonical refuses.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int i = 0; i < most_links && fs::is_symlink(path); ++i)
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

mode_t default_mode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

int replace(const std::string& path, const std::vector<std::string_view>& parts) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) return errno;
  if (exists && !S_ISREG(old.st_mode)) {
    const int file = open(path.c_str(), O_WRONLY);
    return file < 0 ? errno : write_and_close(file, parts, false);
  }
  // Renaming would get round a file's own protection.
  if (exists && access(path.c_str(), W_OK) != 0) return errno;

  const fs::path target = follow_links(path);
  std::string temporary = (target.parent_path() / ".bplg-XXXXXX").string();
  const int file = mkstemp(temporary.data());
  if (file < 0) return errno;
  fchmod(file, exists ? old.st_mode & 0777 : default_mode());  // some file systems have no modes
  int error = write_and_close(file, parts, true);
  if (error == 0 && rename(temporary.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

}  // namespace

void replace_file(const std::string& path, const std::vector<std::string_view>& parts) {
  if (const int error = replace(path, parts))
    detail::fail<Error>("cannot write ", path, ": ", std::strerror(error));
}

}  // namespace bplg::cli
