// Reads the text of LLVM IR, as far as the printer needs it. Whatever else it meets, it refuses.
#pragma once

#include <bplg/core/error.hpp>
#include <bplg/core/macros.hpp>

#include <map>
#include <string_view>
#include <vector>

namespace bplg::detail::opencl {

template <class... Parts>
[[noreturn]] void refuse(const Parts&... what) {
  fail<CompileError>("OpenCL C cannot be printed for ", what...);
}

// A value of any type is a list of these, its lanes.
struct Scalar {
  enum Kind { integer, floating, pointer } kind = integer;
  int bits = 0;  // up to 64

  friend bool operator==(Scalar a, Scalar b) { return a.kind == b.kind && a.bits == b.bits; }
};

struct Type {
  enum Shape { none, scalar, wide, vector, array, structure } shape = none;  // see wide_integers.hpp
  Scalar lane = {};                                                          // of the first three
  Size count = 0;                  // of a vector's lanes, an array's elements or a structure's members
  std::vector<Type> members = {};  // an array has its element here, once
  std::vector<Size> offsets = {};  // of a structure's members
  Size bytes = 0, alignment = 1;

  static Type of(Scalar lane);
  Type member(Size i) const;
  Size offset(Size i) const;

  // With their offsets in memory.
  std::vector<std::pair<Scalar, Size>> lanes() const;
};

// The lines of a module that has one function of interest. They point into its text.
struct Module {
  Module(std::string_view ir, std::string_view function);

  std::map<std::string_view, std::string_view> definitions;  // of each %type and @global, after the "="
  std::vector<std::string_view> body;                        // a label or an instruction each
};

// The tokens of one line, less its metadata and its comment.
class Reader {
 public:
  Reader(std::string_view line, const Module& module);

  bool at_end() const { return next_ == tokens_.size(); }
  std::string_view peek(std::size_t ahead = 0) const;
  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  Size number();

  // Passes over flags and attributes that only permit optimisations. Gives the alignment among them, or 1.
  Size skip_hints();
  Type type();

 private:
  Type structure(bool packed);

  const Module& module_;
  std::vector<std::string_view> tokens_;
  std::size_t next_ = 0;
};

}  // namespace bplg::detail::opencl
