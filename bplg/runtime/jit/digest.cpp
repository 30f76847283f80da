#include <bplg/runtime/jit/digest.hpp>

#include <bplg/core/error.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <iomanip>

std::string bplg::detail::digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return text(std::hex, std::setfill('0'), std::setw(16), hash.high64, std::setw(16), hash.low64);
}
