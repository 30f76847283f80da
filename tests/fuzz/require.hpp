// What the fuzz targets demand besides not crashing. libFuzzer saves the input of a run that aborts.
#pragma once

#include <bplg/core/error.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace bplg::fuzz {

inline void require(bool holds, std::string_view claim) {
  if (holds) return;
  std::fputs(detail::text("it is not so that ", claim, '\n').c_str(), stderr);
  std::abort();
}

// However long and strange the input, a message is a short line that cannot steer a terminal.
inline void require_readable(const Error& error) {
  constexpr std::size_t longest = 1000;  // a shape of 32 axes takes up to 700
  const std::string_view message = error.what();
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  require(message.size() <= longest && std::none_of(message.begin(), message.end(), is_control),
          detail::text("this is one short line: ", message));
}

}  // namespace bplg::fuzz
