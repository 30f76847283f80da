// A fault: something that a GPU or its driver would refuse, or would get wrong only some of the time.
// It is thrown where it is found and becomes a CUresult at the driver's entry points.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace sim {

class Fault : public std::runtime_error {
 public:
  Fault(CUresult result, const std::string& explanation) : std::runtime_error(explanation), result_(result) {}
  [[nodiscard]] CUresult result() const { return result_; }

 private:
  CUresult result_;
};

inline std::string hex(uint64_t value) {
  std::string digits;
  do {
    digits.insert(digits.begin(), "0123456789abcdef"[value % 16]);
    value /= 16;
  } while (value != 0);
  return "0x" + digits;
}

// Joins strings and numbers.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  const auto append = [&](const auto& part) {
    if constexpr (std::is_arithmetic_v<std::decay_t<decltype(part)>>) {
      joined += std::to_string(part);
    } else {
      joined += part;
    }
  };
  (append(parts), ...);
  return joined;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(CUresult result, Parts... parts) {
  throw Fault(result, text(parts...));
}

inline void require(bool condition, const char* complaint, CUresult result = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) fail(result, complaint);
}

inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline uint64_t environment(const char* name, uint64_t fallback) {
  const std::string value = environment(name);
  if (value.empty()) return fallback;
  char* end = nullptr;
  const uint64_t number = std::strtoull(value.c_str(), &end, 10);
  if (*end != '\0') fail(CUDA_ERROR_INVALID_VALUE, name, " must be a whole number, not ", value);
  return number;
}

constexpr uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

}  // namespace sim
