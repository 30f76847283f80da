// Edit distances and encodings, for spelling.hpp.
#include <bplg/runtime/config/spelling.hpp>

#include <bplg/core/error.hpp>

#include <iconv.h>

#include <algorithm>
#include <cstdint>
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

  iconv_t converter = iconv_open("UTF-8", little_endian ? "UTF-16LE" : "UTF-16BE");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    fail<PolicyError>("this system's iconv cannot read UTF-16; save the tuning file as UTF-8");
  std::string converted(bytes.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(bytes.data()) + 2;
  char* out = converted.data();
  std::size_t in_left = bytes.size() - 2;
  std::size_t out_left = converted.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  converted.resize(converted.size() - out_left);
  // A stray last byte is dropped. Half a surrogate pair ends the text with what no parser takes.
  return in_left < 2 ? converted : converted + "\n\xFF";
}

}  // namespace bplg::detail
