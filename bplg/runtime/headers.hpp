// The headers that kernels are compiled from: the library's own, and those that hold a user's operators.
// Nothing is read from the file system when a kernel is compiled. All of this is thread-safe.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bplg {

/// Makes the operators that `text` defines available to the GPU, as `bplg_add_operators` does from CMake.
/// Other headers include it as `name`, and compile errors call it that. Adding a name again replaces its
/// text.
void add_operator_header(std::string_view name, std::string_view text);

/// The same with the text of a file, under its file name.
void add_operator_file(const std::string& path);

namespace detail {

// The headers, each once, that define the types named in, say, "a::Outer<b::Inner, 4>". Throws CompileError
// for a type that none defines.
std::vector<std::string> headers_for(std::string_view type_name);

struct ResolvedHeader {
  std::string name;
  std::string text;  // in which each #include of a registered header is written <its name>
};

// The named headers and all registered ones that they include, each once.
std::vector<ResolvedHeader> reachable_headers(const std::vector<std::string>& names);

// Identifies the names and texts of those headers, without reading the texts again.
std::string digest_of_headers(const std::vector<std::string>& names);

}  // namespace detail
}  // namespace bplg
