// Writing a file all or nothing: the bytes go to a new file beside it, which is then renamed into place.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bplg::cli {

// If it throws, or the process is killed, an existing file is as it was. That file's permissions are kept,
// and a symbolic link is followed. A pipe or a device, such as /dev/null, is simply written to.
void replace_file(const std::string& path, const std::vector<std::string_view>& parts);

}  // namespace bplg::cli
