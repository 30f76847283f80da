// Prints the instructions that compute a value or move memory. Each lane of each value becomes a variable.
#pragma once

#include <bplg/runtime/opencl/statements.hpp>

#include <unordered_map>

namespace bplg::detail::opencl {

struct Value {
  Type type;
  Lanes lanes;
};

// The address spaces of pointers, by variable, as far as they are known.
using Spaces = std::unordered_map<std::string, std::string_view>;

class Instructions {
 public:
  Instructions(const Module& module, Spaces& spaces, Statements& out)
      : module_(module), spaces_(spaces), out_(out) {}

  // Clang numbers values and blocks alike.
  Size number_of(std::string_view name) const;
  std::string name_of(std::string_view name) const;

  Value variable(const std::string& name, const Type& type) const;
  void assign(const std::string& name, const Value& value);
  void note_space(const std::string& variable, std::string_view space);

  // An operand, which is a variable or a constant.
  Value value(Reader& in, const Type& type);
  Value typed_value(Reader& in);
  // The result of the instruction `name`, whose operands come next.
  Value operation(std::string_view name, Reader& in);

 private:
  Lane global(std::string_view name);
  Value next_value(Reader& in);
  Value element_pointer(Reader& in);
  Value member(std::string_view name, Reader& in);
  Value call(Reader& in);

  const Module& module_;
  Spaces& spaces_;
  Statements& out_;
  std::map<std::string_view, std::string> tables_;
};

}  // namespace bplg::detail::opencl
