#include <bplg/runtime/replace_file.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bplg/core/error.hpp>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <random>

namespace bplg::detail {
namespace {

namespace fs = std::filesystem;

bool write_all(const File& file, const std::vector<std::string_view>& parts) {
  return file &&
         std::all_of(parts.begin(), parts.end(), [&](std::string_view part) { return file.write(part); });
}

// A link may name a file that does not exist yet, which fs::canonical refuses.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int i = 0; i < most_links && fs::is_symlink(path, ignored); ++i)
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

[[noreturn]] void fail_to_write(const std::string& path, int error) {
  fail<Error>("cannot write ", path, ": ", std::generic_category().message(error));
}

int replace(const std::string& path, const std::vector<std::string_view>& parts) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) return errno;
  if (exists && !S_ISREG(old.st_mode))
    return write_all(File(open(path.c_str(), O_WRONLY | O_CLOEXEC)), parts) ? 0 : errno;
  // Renaming would get round a file's own protection.
  if (exists && access(path.c_str(), W_OK) != 0) return errno;

  const fs::path target = follow_links(path);
  std::random_device random;
  const fs::path temporary = target.parent_path() / text(".bplg-", std::hex, random(), random());
  const File file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
  if (!file) return errno;
  if (exists) fchmod(file.descriptor(), old.st_mode & 0777);  // some file systems have no modes
  if (write_all(file, parts) && fsync(file.descriptor()) == 0 &&
      rename(temporary.c_str(), target.c_str()) == 0)
    return 0;
  const int error = errno;
  unlink(temporary.c_str());
  return error;
}

}  // namespace

void replace_file(const std::string& path, const std::vector<std::string_view>& parts) {
  if (const int error = replace(path, parts)) fail_to_write(path, error);
}

ReplaceLock::ReplaceLock(const std::string& path) {
  struct stat named {};
  if (stat(path.c_str(), &named) == 0) {
    if (!S_ISREG(named.st_mode)) fail<Error>("cannot write ", path, ": it is not a regular file");
    if (access(path.c_str(), W_OK) != 0) fail_to_write(path, errno);
  } else if (errno != ENOENT || fs::path(path).filename().empty()) {
    fail_to_write(path, errno);
  }
  const fs::path target = follow_links(path);
  name_ = target.parent_path() / text('.', target.filename().string(), ".lock");

  // A holder removes the lock's file as it leaves, so whoever waited on that one must open the next.
  struct stat held {};
  do {
    const File& file = lock_.emplace(open(name_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
    if (!file) fail_to_write(path, errno);
    while (flock(file.descriptor(), LOCK_EX) != 0) {
      if (errno == ENOSYS) break;  // a file system without locks, as Lustre can be
      if (errno != EINTR) fail_to_write(path, errno);
    }
    if (fstat(file.descriptor(), &held) != 0) held = {};
  } while (stat(name_.c_str(), &named) != 0 || named.st_ino != held.st_ino);
}

ReplaceLock::~ReplaceLock() { unlink(name_.c_str()); }

}  // namespace bplg::detail
