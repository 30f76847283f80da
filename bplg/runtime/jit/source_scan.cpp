// A lexer that drops comments, literals and directives, and a walk over its tokens at namespace scope.
// Nested types are not listed: they are found through the type that encloses them.
#include <bplg/runtime/jit/source_scan.hpp>

#include <algorithm>

namespace bplg::detail {
namespace {

using Tokens = std::vector<std::string_view>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}

bool is_identifier(std::string_view token) {
  return !token.empty() && is_word_character(token[0]) && !is_digit(token[0]);
}

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {
    while (at_ < source_.size()) step();
  }

  Tokens tokens;
  std::vector<Include> includes;

 private:
  bool sees(std::string_view characters) const {
    return source_.substr(at_, characters.size()) == characters;
  }

  void skip_past(std::string_view end, std::size_t from) {
    const std::size_t found = source_.find(end, from);
    at_ = found == std::string_view::npos ? source_.size() : found + end.size();
  }

  // A literal ends with its line at the latest, since an #error may hold a lone apostrophe.
  void skip_literal() {
    const char quote = source_[at_++];
    for (; at_ < source_.size() && source_[at_] != quote && source_[at_] != '\n'; ++at_) {
      if (source_[at_] == '\\' && at_ + 1 < source_.size()) ++at_;
    }
    if (at_ < source_.size() && source_[at_] == quote) ++at_;
  }

  void read_word() {
    const std::size_t start = at_;
    const bool number = is_digit(source_[start]);
    while (at_ < source_.size() && (is_word_character(source_[at_]) || (number && source_[at_] == '\'')))
      ++at_;
    const std::string_view word = source_.substr(start, at_ - start);
    if (word.back() == 'R' && word.size() <= 3 && sees("\"")) {
      const std::string_view delimiter = source_.substr(at_ + 1, source_.find('(', at_) - at_ - 1);
      skip_past(")" + std::string(delimiter) + "\"", at_);
    } else if (!in_directive_) {
      tokens.push_back(word);
    } else if (word == "include") {
      read_include();
    }
  }

  void read_include() {
    const std::size_t open = source_.find_first_not_of(" \t", at_);
    if (open == std::string_view::npos || (source_[open] != '"' && source_[open] != '<')) return;
    const std::size_t close = source_.find_first_of("\">\n", open + 1);
    if (close == std::string_view::npos || source_[close] == '\n') return;
    includes.push_back({std::string(source_.substr(open + 1, close - open - 1)), source_[open] == '"', open});
    at_ = close + 1;
  }

  void step() {
    const char c = source_[at_];
    if (is_word_character(c)) {
      read_word();
    } else if (c == '"' || c == '\'') {
      skip_literal();
    } else if (c == '/' && sees("//")) {
      at_ = std::min(source_.find('\n', at_), source_.size());
    } else if (c == '/' && sees("/*")) {
      skip_past("*/", at_ + 2);
    } else if (c == '\\') {
      skip_past("\n", at_);
    } else {
      if (c == '#' || c == '\n') in_directive_ = c == '#';
      const std::size_t length = c == ':' && sees("::") ? 2 : 1;
      if (!in_directive_ && c > ' ') tokens.push_back(source_.substr(at_, length));
      at_ += length;
    }
  }

  std::string_view source_;
  std::size_t at_ = 0;
  bool in_directive_ = false;
};

class TokenCursor {
 public:
  explicit TokenCursor(const Tokens& tokens) : tokens_(tokens) {}

  bool done() const { return at_ >= tokens_.size(); }
  std::string_view peek() const { return done() ? std::string_view() : tokens_[at_]; }
  std::string_view next() { return done() ? std::string_view() : tokens_[at_++]; }

  bool accept(std::string_view token) {
    if (peek() != token) return false;
    ++at_;
    return true;
  }

  // Skips a bracketed group, if one opens here. A comparison may leave a '<' unmatched, so such a group also
  // ends before a semicolon.
  bool skip_group(std::string_view open, std::string_view close) {
    if (!accept(open)) return false;
    for (int depth = 1; depth > 0 && !done() && !(open == "<" && peek() == ";");) {
      if (open == "<" && skip_parentheses()) continue;
      const std::string_view token = next();
      depth += static_cast<int>(token == open) - static_cast<int>(token == close);
    }
    return true;
  }

  bool skip_parentheses() {
    int depth = 0;
    if (peek() != "(") return false;
    do {
      const std::string_view token = next();
      depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    } while (depth > 0 && !done());
    return true;
  }

  std::string qualified_name() {
    std::string name(next());
    while (accept("::") && is_identifier(peek())) name.append("::").append(next());
    return name;
  }

 private:
  const Tokens& tokens_;
  std::size_t at_ = 0;
};

// Compilers differ on whether they print inline namespaces, so a type is listed with and without them.
struct Namespace {
  std::string prefix;
  std::string short_prefix;

  void list(const std::string& name, std::vector<std::string>& names) const {
    names.push_back(prefix + name);
    if (short_prefix != prefix) names.push_back(short_prefix + name);
  }
};

// After `struct` and its kin. The name is the last word of the head, which passes over attributes and macros.
void read_type_head(TokenCursor& cursor, const Namespace& scope, Outline& outline) {
  std::string name;
  while (true) {
    if (cursor.accept("final") || cursor.skip_group("[", "]")) continue;
    if (!is_identifier(cursor.peek())) break;
    name = cursor.qualified_name();
    if (cursor.skip_parentheses()) name.clear();
  }
  const bool specialisation = cursor.skip_group("<", ">");
  cursor.accept("final");
  if (!name.empty() && (cursor.peek() == "{" || cursor.peek() == ":")) {
    scope.list(name, specialisation ? outline.specialised : outline.types);
  }
}

}  // namespace

Outline outline_of(std::string_view source) {
  Lexer lexer(source);
  Outline outline;
  outline.includes = std::move(lexer.includes);

  std::vector<Namespace> scopes(1);
  for (TokenCursor cursor(lexer.tokens); !cursor.done();) {
    if (cursor.skip_group("{", "}")) continue;
    const bool is_inline = cursor.accept("inline");
    const std::string_view token = cursor.next();
    if (token == "namespace") {
      const std::string name = is_identifier(cursor.peek()) ? cursor.qualified_name() + "::" : "";
      const Namespace& outer = scopes.back();
      Namespace inner{outer.prefix + name, outer.short_prefix + (is_inline ? "" : name)};
      if (cursor.accept("{")) scopes.push_back(std::move(inner));
    } else if (token == "extern" && cursor.accept("{")) {
      scopes.push_back(Namespace(scopes.back()));
    } else if (token == "}" && scopes.size() > 1) {
      scopes.pop_back();
    } else if (token == "template") {
      cursor.skip_group("<", ">");
    } else if (token == "struct" || token == "class" || token == "union" || token == "enum") {
      read_type_head(cursor, scopes.back(), outline);
    } else if (token == "using" && cursor.peek() != "namespace") {
      const std::string name(cursor.next());
      if (cursor.accept("=")) scopes.back().list(name, outline.types);
    }
  }
  return outline;
}

std::vector<std::string> names_in(std::string_view type_name) {
  const Lexer lexer(type_name);
  std::vector<std::string> names;
  for (TokenCursor cursor(lexer.tokens); !cursor.done();) {
    if (is_identifier(cursor.peek())) {
      names.push_back(cursor.qualified_name());
    } else if (cursor.next() == ">" && cursor.accept("::")) {
      cursor.qualified_name();  // a member of the template that just ended
    }
  }
  return names;
}

}  // namespace bplg::detail
