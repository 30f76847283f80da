// Text as people type and save it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bplg::detail {

using Words = std::vector<std::string_view>;

bool is_among(std::string_view word, const Words& choices);

// Whether two names have the same ASCII letters and digits, whatever their case and punctuation.
bool is_same_name(std::string_view a, std::string_view b);

// The fix for a word that is none of the choices: the one that it resembles, else all of them.
std::string suggest(std::string_view word, const Words& choices);

// Without a byte-order mark, and from UTF-16 if the mark says so, as PowerShell and Notepad write it.
std::string to_plain_utf8(std::string_view bytes);

}  // namespace bplg::detail
