// A kernel's text as it is written: its variables, and statements that assign them and move memory.
#pragma once

#include <bplg/runtime/opencl/expressions.hpp>

#include <set>

namespace bplg::detail::opencl {

struct Statements {
  void add(const std::string& statement) { code += "  " + statement + '\n'; }
  void declare(const std::string& declaration) { variables += "  " + declaration + ";\n"; }

  // `pointer` is a multiple of `alignment`.
  Lanes load(const Type& type, const Lane& pointer, Size alignment);
  void store(const Type& type, const Lanes& value, const Lane& pointer, Size alignment);
  // As memcpy if `source` is a pointer, and as memset if it is a byte.
  void fill(const Lane& pointer, const Lane& source, const Lane& bytes, Size alignment);
  // As memmove, of a constant number of bytes.
  void move(const Lane& pointer, const Lane& source, const Lane& bytes, Size alignment);

  // A pointer to new private memory.
  Lane allocate(Size bytes, Size alignment);
  // Adds a table in constant memory.
  void define_table(const std::string& name, const Type& type, const Lanes& value);

  std::string file_scope, variables, code;
  bool has_loops = false;
  std::size_t barriers = 0;

 private:
  std::string at(const std::string& type, const Lane& pointer, Size offset = 0);

  std::set<std::string> accessed_types_;
  int temporaries_ = 0;
};

}  // namespace bplg::detail::opencl
