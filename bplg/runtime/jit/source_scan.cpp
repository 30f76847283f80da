// Splits a header into tokens, and reads the head of each declaration at namespace scope: what precedes its
// brace or semicolon. Nested types are not listed: they are found through the type that encloses them.
#include <bplg/runtime/jit/source_scan.hpp>

#include <algorithm>

namespace bplg::detail {
namespace {

using Tokens = std::vector<std::string_view>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}

bool is_name(std::string_view token) { return is_letter(token[0]) || token.substr(0, 2) == "::"; }

// Of the comment, literal, qualified name, number or other character that `rest` starts with.
std::size_t token_length(std::string_view rest) {
  const auto through = [&](std::string_view end, std::size_t from) {
    return std::min(rest.find(end, from), rest.size()) + end.size();
  };
  if (rest.substr(0, 2) == "//") return rest.find('\n');
  if (rest.substr(0, 2) == "/*") return through("*/", 2);
  if (rest[0] == '\\') return through("\n", 0);
  std::size_t end = 0;
  if (rest[0] == '"' || rest[0] == '\'') {
    // A literal ends with its line at the latest, since an #error may hold a lone apostrophe.
    for (end = 1; end < rest.size() && rest[end] != '\n'; end += rest[end] == '\\' ? 2 : 1) {
      if (rest[end] == rest[0]) return end + 1;
    }
    return end;
  }
  for (; end < rest.size(); ++end) {
    if (rest.substr(end, 2) == "::") {
      ++end;
    } else if (!is_letter(rest[end]) && !is_digit(rest[end]) && !(is_digit(rest[0]) && rest[end] == '\'')) {
      break;
    }
  }
  if (end == 0 || end > 3 || rest.substr(end - 1, 2) != "R\"") return std::max<std::size_t>(end, 1);
  return through(")" + std::string(rest.substr(end + 1, rest.find('(') - end - 1)) + '"',
                 end);  // a raw string
}

// Without spaces, comments and directives.
Tokens tokens_of(std::string_view source, std::vector<Include>& includes) {
  Tokens tokens;
  bool in_directive = false;
  for (std::size_t at = 0; at < source.size();) {
    const std::string_view token = source.substr(at, token_length(source.substr(at)));
    at += token.size();
    if (token == "#" || token == "\n") in_directive = token == "#";
    if (!in_directive && token.find_first_of(" \t\r\n\f\v/\\") != 0) tokens.push_back(token);
    if (!in_directive || token != "include") continue;
    const std::size_t open = source.find_first_not_of(" \t", at);
    const std::size_t close = source.find_first_of("\">\n", open + 1);
    if (std::max(open, close) < source.size() && (source[open] == '"' || source[open] == '<') &&
        source[close] != '\n')
      includes.push_back({std::string(source.substr(open + 1, close - open - 1)), source[open] == '"', open});
  }
  return tokens;
}

// Compilers differ on whether they print inline namespaces, so a type is listed with and without them.
struct Namespace {
  std::string prefix, short_prefix;

  void list(std::string_view name, std::vector<std::string>& names) const {
    names.push_back(prefix + std::string(name));
    if (short_prefix != prefix) names.push_back(short_prefix + std::string(name));
  }
};

// The name is the last word after `struct` and its kin, which passes over attributes and macros.
void list_type(const Tokens& head, const Namespace& scope, Outline& outline) {
  static constexpr std::string_view keys[] = {"struct", "class", "union", "enum"};
  const auto key = std::find_first_of(head.begin(), head.end(), std::begin(keys), std::end(keys));
  auto end = std::find(key, head.end(), ":");
  if (end - key > 1 && end[-1] == "final") --end;
  const bool specialisation = end - key > 1 && end[-1] == "<";
  if (specialisation) --end;
  if (end - key > 1 && is_name(end[-1]) && end[-1] != "noexcept")
    scope.list(end[-1], specialisation ? outline.specialised : outline.types);
}

// Reads a head from token `at`, and stops at the brace or semicolon. Of a bracketed group it keeps the
// opening.
Tokens read_head(const Tokens& tokens, std::size_t& at) {
  Tokens head;
  int brackets = 0;
  int angles = 0;
  for (; at < tokens.size() && tokens[at] != "{" && tokens[at] != "}" && tokens[at] != ";"; ++at) {
    const std::string_view token = tokens[at];
    if (brackets == 0 && angles == 0) head.push_back(token);
    if (token == "(" || token == "[") ++brackets;
    if ((token == ")" || token == "]") && brackets > 0) --brackets;
    if (token == "<" && brackets == 0) ++angles;
    if (token == ">" && brackets == 0 && angles > 0) --angles;
  }
  return head;
}

}  // namespace

Outline outline_of(std::string_view source) {
  Outline outline;
  const Tokens tokens = tokens_of(source, outline.includes);
  std::vector<Namespace> scopes(1);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Tokens head = read_head(tokens, at);
    const auto alias = std::find(head.begin(), head.end(), "using");
    const auto keyword = std::find(head.begin(), head.end(), "namespace");
    if (head.end() - alias > 2 && alias[2] == "=") scopes.back().list(alias[1], outline.types);
    if (at == tokens.size() || tokens[at] == ";") continue;
    if (tokens[at] == "}") {
      if (scopes.size() > 1) scopes.pop_back();
    } else if (keyword != head.end() || (!head.empty() && head.back()[0] == '"')) {  // or extern "C" {
      std::string name;
      for (auto word = keyword; word != head.end(); ++word)
        name += word != keyword && is_name(*word) ? *word : "";
      if (!name.empty()) name += "::";
      const bool is_inline = std::find(head.begin(), keyword, "inline") != keyword;
      scopes.push_back({scopes.back().prefix + name, scopes.back().short_prefix + (is_inline ? "" : name)});
    } else {
      list_type(head, scopes.back(), outline);
      for (int depth = 1; depth > 0 && ++at < tokens.size();)
        depth += tokens[at] == "{" ? 1 : tokens[at] == "}" ? -1 : 0;
    }
  }
  return outline;
}

std::vector<std::string> names_in(std::string_view type_name) {
  std::vector<Include> none;
  std::vector<std::string> names;
  std::string_view previous;
  for (const std::string_view token : tokens_of(type_name, none)) {
    const bool rooted = token.substr(0, 2) == "::";  // or after '>', a member of that template
    if (is_name(token) && !(rooted && previous == ">")) names.emplace_back(token.substr(rooted ? 2 : 0));
    previous = token;
  }
  return names;
}

}  // namespace bplg::detail
