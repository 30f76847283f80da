// Edit distances and encodings, for spelling.hpp.
#include <bplg/runtime/config/spelling.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace bplg::detail {
namespace {

char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Levenshtein's, blind to case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower_case(letter) == lower_case(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string letters_and_digits(std::string_view name) {
  std::string kept;
  for (const char c : name) {
    const char lower = lower_case(c);
    if ((lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9')) kept += lower;
  }
  return kept;
}

void append_utf8(std::string& bytes, char32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
  bytes += static_cast<char>(lead[trailing] | (code >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) bytes += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

}  // namespace

bool is_among(std::string_view word, const Words& choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

bool is_same_name(std::string_view a, std::string_view b) {
  return letters_and_digits(a) == letters_and_digits(b);
}

std::string suggest(std::string_view word, const Words& choices) {
  constexpr std::size_t longest_compared = 64;
  word = word.substr(0, longest_compared);
  std::string_view nearest;
  std::size_t least = word.size() / 3 + 2;  // further than this, a guess would mislead
  std::string all;
  for (const std::string_view choice : choices) {
    if (const std::size_t distance = edit_distance(word, choice); distance < least) {
      least = distance;
      nearest = choice;
    }
    all.append(all.empty() ? "" : ", ").append(choice);
  }
  return nearest.empty() ? "use one of " + all : "did you mean \"" + std::string(nearest) + "\"?";
}

std::string to_plain_utf8(std::string_view bytes) {
  if (bytes.substr(0, 3) == "\xEF\xBB\xBF") return std::string(bytes.substr(3));
  const bool little_endian = bytes.substr(0, 2) == "\xFF\xFE";
  if (!little_endian && bytes.substr(0, 2) != "\xFE\xFF") return std::string(bytes);

  const auto unit = [&](std::size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return little_endian ? second << 8 | first : first << 8 | second;
  };
  std::string converted;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(converted, code);
  }
  return converted;
}

}  // namespace bplg::detail
