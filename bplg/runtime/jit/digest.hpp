// A 128-bit digest, for cache keys and checksums. It guards against accident, not against forgery.
// Each step is a bijection of the state, so inputs of one length that differ in one word never collide.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace bplg::detail {

inline constexpr std::size_t digest_length = 32;

// In hexadecimal.
inline std::string digest(std::string_view bytes) {
  __extension__ using Wide = unsigned __int128;
  // The leading bits of the golden ratio's fraction, made odd.
  constexpr Wide multiplier = (Wide{0x9e3779b97f4a7c15} << 64) | 0xf39cc0605cedc835;
  Wide state = multiplier;
  const auto absorb = [&](std::uint64_t word) {
    state = (state ^ word) * multiplier;
    state ^= state >> 67;
  };
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
    absorb(word);
  }
  absorb(bytes.size());
  absorb(0);

  std::string digits(digest_length, '0');
  for (char& digit : digits) {
    digit = "0123456789abcdef"[static_cast<int>(state & 15)];
    state >>= 4;
  }
  return digits;
}

}  // namespace bplg::detail
