// Arithmetic modulo any 64-bit number, on the host.
#pragma once

#include <cstdint>
#include <vector>

namespace bplg::detail {

std::uint64_t multiply_mod(std::uint64_t a, std::uint64_t b, std::uint64_t modulus);
std::uint64_t power_mod(std::uint64_t base, std::uint64_t exponent, std::uint64_t modulus);

bool is_prime(std::uint64_t n);

// Each once, rising.
std::vector<std::uint64_t> distinct_prime_factors(std::uint64_t n);

// Whether `order` is the least positive power of x that is 1.
bool has_order(std::uint64_t x, std::uint64_t order, std::uint64_t modulus);

}  // namespace bplg::detail
