// A 128-bit digest (XXH3), for cache keys and checksums. It guards against accident, not against forgery.
#pragma once

#include <string>
#include <string_view>

namespace bplg::detail {

inline constexpr std::size_t digest_length = 32;

// In hexadecimal.
std::string digest(std::string_view bytes);

}  // namespace bplg::detail
