// The environment and files, without streams: these report errno and bound what they read.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace bplg::detail {

// Empty if it is not set. A set-user-ID program sees none, since some of them name code to load.
std::string environment_variable(const char* name);

// What errno says, in words.
std::string last_system_error();

// Whether the machine has that much memory at all. Ask before a large allocation: the system would grant more
// than it has, and then end the process without a word.
bool fits_in_memory(std::size_t bytes);

// Whether this process could read the byte without a crash. False too if the system will not say.
bool is_readable(const void* address);

// Owns a file descriptor. A failed open gives a false File whose operations fail.
class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  ~File();
  File(File&& other) noexcept : descriptor_(other.descriptor_) { other.descriptor_ = -1; }
  File& operator=(File&&) = delete;

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

  // The rest of the file. On failure errno is set, to EFBIG if there is more than `limit`.
  std::optional<std::string> read(std::size_t limit) const;
  bool write(std::string_view bytes) const;

 private:
  int descriptor_;
};

// As File::read.
std::optional<std::string> read_file(const std::string& path, std::size_t limit);

}  // namespace bplg::detail
