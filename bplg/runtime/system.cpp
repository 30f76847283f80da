// The POSIX calls behind system.hpp. Interrupted reads and writes are resumed.
#include <bplg/runtime/system.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace bplg::detail {

std::string environment_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::string last_system_error() { return std::generic_category().message(errno); }

bool fits_in_memory(std::size_t bytes) {
  return bytes / sysconf(_SC_PAGESIZE) < static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES));
}

bool is_readable(const void* address) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{const_cast<void*>(address), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
}

File::~File() {
  const int error = errno;
  if (descriptor_ >= 0) close(descriptor_);
  errno = error;
}

std::optional<std::string> File::read(std::size_t limit) const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) return std::nullopt;
  const auto expected = static_cast<std::size_t>(status.st_size);

  // A pipe has no size, so the limit is checked as the bytes arrive too.
  std::string bytes;
  if (expected <= limit) bytes.reserve(expected);
  std::array<char, 16384> chunk;
  while (expected <= limit && bytes.size() <= limit) {
    const ssize_t count = ::read(descriptor_, chunk.data(), chunk.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) bytes.append(chunk.data(), static_cast<std::size_t>(count));
  }
  errno = EFBIG;
  return std::nullopt;
}

bool File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  return file.read(limit);
}

}  // namespace bplg::detail
