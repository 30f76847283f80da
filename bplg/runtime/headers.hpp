// The headers that kernels are compiled from: the library's own, and those that hold a user's operators.
// Nothing is read from the file system when a kernel is compiled. All of this is thread-safe.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace bplg {

// Makes the operators that `text` defines available to the GPU back end; bplg_add_operators does this from
// CMake. `name` is what other headers include it as, and what compile errors call it. Adding a name again
// replaces its text.
void add_operator_header(std::string_view name, std::string_view text);

// The same with the text of a file, under its file name.
void add_operator_file(const std::string& path);

namespace detail {

// The header that defines a struct or class, such as "a::Outer<int>". Throws CompileError if none does.
std::string header_defining(std::string_view qualified_type_name);

// The headers, each once, that define the types named in, say, "a::Outer<b::Inner, 4>". Throws likewise.
std::vector<std::string> headers_for(std::string_view type_name);

struct Header {
  std::string name;
  std::string text;
  std::string digest;  // of the text
};

// The named headers and all registered ones that they include, under the names that a compiler will ask for.
std::vector<std::shared_ptr<const Header>> reachable_headers(const std::vector<std::string>& names);

}  // namespace detail
}  // namespace bplg
