// Writing a file all or nothing: the bytes go to a new file beside it, which is then renamed into place.
#pragma once

#include <bplg/runtime/system.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace bplg::detail {

// If it throws, or the process is killed, an existing file is as it was. That file's permissions are kept,
// and a symbolic link is followed. A pipe or a device, such as /dev/null, is simply written to.
void replace_file(const std::string& path, const std::vector<std::string_view>& parts);

// The right to read a regular file, change it and replace it, which one thread of one process has at a time.
// Taking it waits for the holder, and throws if the file could not be replaced. The file need not exist.
class ReplaceLock {
 public:
  explicit ReplaceLock(const std::string& path);
  ~ReplaceLock();
  ReplaceLock(const ReplaceLock&) = delete;
  ReplaceLock& operator=(const ReplaceLock&) = delete;

 private:
  std::string name_;  // of a file beside it: a lock on the file itself would stay with the one replaced
  std::optional<File> lock_;
};

}  // namespace bplg::detail
