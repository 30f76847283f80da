// The outline of a PTX module: its tokens, variables and functions. Bodies stay as tokens until a kernel is
// asked for. Every string_view points into the module's text, which must outlive the outline.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "ptx/program.hpp"

namespace sim {

struct Token {
  std::string_view text;
  uint32_t line = 0;
};

// Reads a run of tokens that ends with an empty one.
class Cursor {
 public:
  explicit Cursor(const Token* at) : at_(at) {}
  [[nodiscard]] const Token* position() const { return at_; }
  [[nodiscard]] std::string_view peek() const { return at_->text; }
  std::string_view next();
  // Inline, so that comparing with a literal is no call.
  bool accept(std::string_view token) {
    if (peek() != token) return false;
    ++at_;
    return true;
  }
  void expect(std::string_view token);
  void skip_past(std::string_view token);
  void skip_block();

 private:
  const Token* at_;
};

struct Literal {
  uint64_t bits = 0;
  Type type = Type::s64;  // Or f32 or f64.
  [[nodiscard]] uint64_t as(Type wanted) const;
};

struct Initialiser {
  Literal value;
  std::string_view symbol;  // If named, its address is added to the value,
  uint64_t byte_mask = 0;   // and if there is a mask, it picks one byte of the sum.
};

struct Variable {
  std::string_view name;
  Space space = Space::global;
  Type type = Type::b8;
  uint64_t alignment = 1;
  uint64_t size = 0;
  bool external = false;
  std::vector<Initialiser> initialisers;
};

struct Routine {
  bool is_kernel = false;
  std::vector<Variable> results, parameters;
  const Token* body = nullptr;  // Its opening brace, or null if it is only declared.
  uint32_t max_threads = 0;     // From .maxntid, or 0.
  uint32_t required_threads = 0;
};

struct Outline {
  int target = 0;  // 90 for sm_90.
  std::vector<Token> tokens;
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, Routine> routines;
};

Outline parse_outline(std::string_view ptx);
Variable parse_variable(Cursor& cursor);
Literal parse_literal(Cursor& cursor);
bool starts_literal(std::string_view token);

// Both take a name without its dot.
std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);

}  // namespace sim
