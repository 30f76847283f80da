#include <charconv>
#include <cmath>
#include <cstdlib>

#include "cli/command.hpp"

namespace bplg::cli {

using detail::fail;

std::string listed(const std::vector<std::string>& words, const std::string& last) {
  std::string all;
  for (std::size_t i = 0; i < words.size(); ++i)
    all += (i == 0 ? "" : i + 1 < words.size() ? ", " : ' ' + last + ' ') + words[i];
  return all;
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? values_.at(name) : fallback;
}

std::vector<std::string> Arguments::words(const std::string& name) const {
  std::vector<std::string> all;
  if (!has(name)) return all;
  std::istringstream list(text(name) + ',');
  for (std::string item; std::getline(list >> std::ws, item, ',');) all.push_back(item);
  return all;
}

std::optional<double> Arguments::real(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::string given = text(name);
  char* end = nullptr;
  const double value = std::strtod(given.c_str(), &end);
  if (given.empty() || *end != '\0' || !std::isfinite(value))
    fail(name, " takes a number, such as 0.5, but got \"", given, "\"");
  return value;
}

std::optional<Size> Arguments::number(const std::string& name, Size least, Size most) const {
  const std::vector<Size> all = numbers(name, least, most);
  if (all.size() > 1) fail(name, " takes one number, but got \"", text(name), "\"");
  return all.empty() ? std::nullopt : std::optional(all.front());
}

std::vector<Size> Arguments::numbers(const std::string& name, Size least, Size most) const {
  std::vector<Size> all;
  for (const std::string& item : words(name)) {
    Size value = 0;
    const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), value);
    if (error == std::errc::invalid_argument || *end != '\0') {
      fail(name, " takes whole numbers, with commas between them, but got \"", text(name), "\"");
    }
    if (error != std::errc() || value < least || value > most) {
      fail(name, " must be from ", least, " to ", most, ", but is ", item);
    }
    all.push_back(value);
  }
  return all;
}

std::optional<int> Arguments::choice(const std::string& name, const std::vector<std::string>& choices) const {
  if (!has(name)) return std::nullopt;
  const auto found = std::find(choices.begin(), choices.end(), text(name));
  if (found == choices.end()) fail(name, " must be ", listed(choices, "or"), ", but is \"", text(name), "\"");
  return static_cast<int>(found - choices.begin());
}

}  // namespace bplg::cli
