// The PTX lexer and the parser of everything outside function bodies. The text has passed ptxas, so a syntax
// error here means a form that the simulator does not know.
#include "ptx/syntax.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "fault.hpp"

namespace sim {
namespace {

bool in_word(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         c == '%' || c == '.';
}

// An opcode keeps its modifiers (`ld.shared::cta.u32`), but each directive stands alone (`.reg` `.b32`).
size_t token_length(std::string_view rest) {
  if (rest[0] == '"') return std::min(rest.find('"', 1), rest.size() - 1) + 1;
  if (!in_word(rest[0])) return 1;
  size_t length = 1;
  while (length < rest.size() && !(rest[0] == '.' && rest[length] == '.')) {
    if (rest.substr(length, 2) == "::") {
      length += 2;
    } else if (in_word(rest[length])) {
      ++length;
    } else {
      break;
    }
  }
  return length;
}

std::vector<Token> tokenise(std::string_view rest) {
  std::vector<Token> tokens;
  tokens.reserve(rest.size() / 4);
  uint32_t line = 1;
  while (!rest.empty()) {
    size_t length = 1;
    // Line numbers for profilers are half of a kernel's text.
    if (rest.substr(0, 2) == "//" || rest.substr(0, 5) == ".loc\t" || rest.substr(0, 5) == ".loc ") {
      length = std::min(rest.find('\n'), rest.size());
    } else if (rest.substr(0, 2) == "/*") {
      length = std::min(rest.find("*/"), rest.size() - 2) + 2;
      line += static_cast<uint32_t>(std::count(rest.begin(), rest.begin() + length, '\n'));
    } else if (rest[0] == '\n') {
      ++line;
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
      length = token_length(rest);
      tokens.push_back({rest.substr(0, length), line});
    }
    rest.remove_prefix(length);
  }
  tokens.push_back({{}, line + 1});
  return tokens;
}

// One of: 7, name, generic(name)+4, 0xff00(generic(name)).
Initialiser parse_initialiser(Cursor& cursor) {
  Initialiser item;
  if (starts_literal(cursor.peek())) {
    item.value = parse_literal(cursor);
    if (!cursor.accept("(")) return item;
    item.byte_mask = item.value.bits;
    item.value = {};
  }
  const bool generic = cursor.accept("generic");
  if (generic) cursor.expect("(");
  item.symbol = cursor.next();
  if (generic) cursor.expect(")");
  if (cursor.accept("+")) item.value = parse_literal(cursor);
  if (item.byte_mask != 0) cursor.expect(")");
  return item;
}

std::vector<Variable> parse_parameters(Cursor& cursor) {
  std::vector<Variable> parameters;
  if (!cursor.accept("(")) return parameters;
  while (!cursor.accept(")")) {
    parameters.push_back(parse_variable(cursor));
    cursor.accept(",");
  }
  return parameters;
}

uint32_t parse_thread_count(Cursor& cursor) {
  uint64_t count = parse_literal(cursor).bits;
  while (cursor.accept(",")) count *= parse_literal(cursor).bits;
  return static_cast<uint32_t>(count);
}

void parse_routine(Cursor& cursor, Outline& outline) {
  Routine routine;
  routine.is_kernel = cursor.next() == ".entry";
  routine.results = parse_parameters(cursor);
  const std::string_view name = cursor.next();
  routine.parameters = parse_parameters(cursor);
  while (cursor.peek() != "{") {
    const std::string_view directive = cursor.next();
    if (directive == ";") return;
    if (directive == ".pragma") cursor.skip_past(";");
    if (directive == ".maxntid") routine.max_threads = parse_thread_count(cursor);
    if (directive == ".reqntid") routine.required_threads = parse_thread_count(cursor);
  }
  routine.body = cursor.position();
  cursor.skip_block();
  outline.routines[name] = std::move(routine);
}

}  // namespace

std::string_view Cursor::next() {
  require(!peek().empty(), "invalid PTX: the text ends too soon", CUDA_ERROR_INVALID_PTX);
  return (at_++)->text;
}

void Cursor::expect(std::string_view token) {
  if (accept(token)) return;
  fail(CUDA_ERROR_INVALID_PTX, "invalid PTX: line ", at_->line, " has `", peek(), "` in place of `", token,
       "`");
}

void Cursor::skip_past(std::string_view token) {
  while (!accept(token)) next();
}

void Cursor::skip_block() {
  skip_past("{");
  for (int depth = 1; depth > 0;) {
    const std::string_view token = next();
    if (token == "{") ++depth;
    if (token == "}") --depth;
  }
}

uint64_t Literal::as(Type wanted) const {
  if (type == Type::f64 && wanted == Type::f32) return to_bits(static_cast<float>(from_bits<double>(bits)));
  if (type == Type::f32 && wanted == Type::f64) return to_bits(static_cast<double>(from_bits<float>(bits)));
  return wanted == Type::pred ? static_cast<uint64_t>(bits != 0) : bits;
}

bool starts_literal(std::string_view token) {
  return token == "-" || (!token.empty() && std::isdigit(static_cast<unsigned char>(token[0])) != 0);
}

Literal parse_literal(Cursor& cursor) {
  const bool negative = cursor.accept("-");
  const std::string digits(cursor.next());
  const int prefix = digits.size() > 2 && digits[0] == '0' ? std::tolower(digits[1]) : 0;
  Literal literal;
  if (prefix == 'f' || prefix == 'd') {
    literal = {std::strtoull(&digits[2], nullptr, 16), prefix == 'f' ? Type::f32 : Type::f64};
  } else if (prefix == 'b') {
    literal.bits = std::strtoull(&digits[2], nullptr, 2);
  } else if (digits.find('.') != std::string::npos) {
    literal = {to_bits(std::strtod(digits.c_str(), nullptr)), Type::f64};
  } else {
    literal.bits = std::strtoull(digits.c_str(), nullptr, 0);
  }
  if (negative) {
    const uint64_t sign = uint64_t{1} << (bits_of(literal.type) - 1);
    literal.bits = is_float(literal.type) ? literal.bits ^ sign : 0 - literal.bits;
  }
  return literal;
}

std::optional<Type> type_named(std::string_view name) {
  static constexpr std::string_view kNames[] = {"pred", "b8",  "b16",  "b32", "b64", "u8",
                                                "u16",  "u32", "u64",  "s8",  "s16", "s32",
                                                "s64",  "f16", "bf16", "f32", "f64"};
  const auto* found = std::find(std::begin(kNames), std::end(kNames), name);
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<Type>(found - std::begin(kNames));
}

std::optional<Space> space_named(std::string_view name) {
  if (name == "global") return Space::global;
  if (name == "const") return Space::constant;
  if (name == "shared" || name == "shared::cta") return Space::shared;
  if (name == "local") return Space::local;
  if (name == "param" || name == "param::entry" || name == "param::func") return Space::parameter;
  return std::nullopt;
}

Variable parse_variable(Cursor& cursor) {
  Variable variable;
  uint64_t count = 1;
  bool pointee = false;  // What follows .ptr describes the target, not the variable.
  while (cursor.peek().substr(0, 1) == ".") {
    const std::string_view word = cursor.next().substr(1);
    if (word == "align") {
      const uint64_t alignment = parse_literal(cursor).bits;
      if (!pointee) variable.alignment = alignment;
    } else if (word == "attribute") {
      cursor.skip_past(")");
    } else if (word == "v2" || word == "v4") {
      count = word == "v2" ? 2 : 4;
    } else if (const auto type = type_named(word)) {
      variable.type = *type;
    } else if (const auto space = space_named(word); space && !pointee) {
      variable.space = *space;
    }
    pointee = pointee || word == "ptr";
  }
  variable.name = cursor.next();
  while (cursor.accept("[")) {
    count *= cursor.peek() == "]" ? 0 : parse_literal(cursor).bits;
    cursor.expect("]");
  }
  if (cursor.accept("=")) {
    while (cursor.peek() != ";") {
      if (cursor.accept("{") || cursor.accept("}") || cursor.accept(",")) continue;
      variable.initialisers.push_back(parse_initialiser(cursor));
    }
  }
  variable.size = std::max<uint64_t>(count, variable.initialisers.size()) * bytes_of(variable.type);
  variable.alignment = std::max<uint64_t>(variable.alignment, bytes_of(variable.type));
  return variable;
}

Outline parse_outline(std::string_view ptx) {
  Outline outline;
  outline.tokens = tokenise(ptx);
  Cursor cursor(outline.tokens.data());
  while (!cursor.peek().empty()) {
    const bool external = cursor.accept(".extern");
    const std::string_view word = cursor.peek();
    if (word == ".entry" || word == ".func") {
      parse_routine(cursor, outline);
    } else if (word == ".global" || word == ".const" || word == ".shared") {
      Variable variable = parse_variable(cursor);
      variable.external = external;
      outline.variables[variable.name] = variable;
    } else if (cursor.accept(".target")) {
      outline.target = static_cast<int>(std::strtol(&cursor.next().at(std::strlen("sm_")), nullptr, 10));
    } else if (word == "{") {
      cursor.skip_block();
    } else {
      cursor.next();  // Linkage and debugging directives change nothing here.
    }
  }
  return outline;
}

}  // namespace sim
