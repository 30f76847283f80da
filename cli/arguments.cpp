#include <charconv>

#include "cli/command.hpp"

namespace bplg::cli {

using detail::fail;

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? values_.at(name) : fallback;
}

std::optional<Size> Arguments::number(const std::string& name, Size least, Size most) const {
  const std::vector<Size> all = numbers(name, least, most);
  if (all.size() > 1) fail(name, " takes one number, but got \"", text(name), "\"");
  return all.empty() ? std::nullopt : std::optional(all.front());
}

std::vector<Size> Arguments::numbers(const std::string& name, Size least, Size most) const {
  std::vector<Size> all;
  if (!has(name)) return all;
  std::istringstream list(text(name) + ',');
  for (std::string item; std::getline(list >> std::ws, item, ',');) {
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
  std::string listed;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (choices[i] == text(name)) return static_cast<int>(i);
    listed += (i == 0 ? "" : i + 1 < choices.size() ? ", " : " or ") + choices[i];
  }
  fail(name, " must be ", listed, ", but is \"", text(name), "\"");
}

std::vector<int> Arguments::choices(const std::string& name, const std::vector<std::string>& choices) const {
  std::vector<int> all;
  if (!has(name)) return all;
  std::istringstream list(text(name) + ',');
  for (std::string item; std::getline(list >> std::ws, item, ',');)
    all.push_back(*Arguments({std::pair(name, item)}).choice(name, choices));
  return all;
}

}  // namespace bplg::cli
