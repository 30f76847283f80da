#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/ntt/primes.hpp>

#include <algorithm>
#include <numeric>

namespace bplg {
namespace detail {
namespace {

using Word = std::uint64_t;

// As Miller–Rabin bases, the first twelve primes expose every composite below 2^64.
constexpr Word small_primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};

// A divisor of a composite n other than 1 and n, by Pollard's rho.
Word proper_divisor(Word n) {
  for (const Word prime : small_primes) {
    if (n % prime == 0) return prime;
  }
  for (Word shift = 1;; ++shift) {
    const auto next = [&](Word x) {
      return static_cast<Word>((static_cast<__uint128_t>(x) * x + shift) % n);
    };
    Word divisor = 1;
    for (Word slow = 2, fast = 2; divisor == 1;) {
      slow = next(slow);
      fast = next(next(fast));
      divisor = std::gcd(std::max(slow, fast) - std::min(slow, fast), n);
    }
    if (divisor != n) return divisor;
  }
}

bool has_factored_order(Word x, Word order, const std::vector<Word>& factors, Word modulus) {
  const auto falls_short = [&](Word factor) { return power_mod(x, order / factor, modulus) == 1; };
  return power_mod(x, order, modulus) == 1 && std::none_of(factors.begin(), factors.end(), falls_short);
}

}  // namespace

Word multiply_mod(Word a, Word b, Word modulus) {
  return static_cast<Word>(static_cast<__uint128_t>(a) * b % modulus);
}

Word power_mod(Word base, Word exponent, Word modulus) {
  Word result = 1 % modulus;
  for (; exponent != 0; exponent /= 2, base = multiply_mod(base, base, modulus)) {
    if (exponent % 2 != 0) result = multiply_mod(result, base, modulus);
  }
  return result;
}

bool is_prime(Word n) {
  if (n < 2) return false;
  for (const Word prime : small_primes) {
    if (n % prime == 0) return n == prime;
  }
  const int twos = __builtin_ctzll(n - 1);
  for (const Word base : small_primes) {
    Word x = power_mod(base, (n - 1) >> twos, n);
    if (x == 1) continue;
    for (int squarings = 1; squarings < twos && x != n - 1; ++squarings) x = multiply_mod(x, x, n);
    if (x != n - 1) return false;
  }
  return true;
}

std::vector<Word> distinct_prime_factors(Word n) {
  std::vector<Word> primes;
  for (std::vector<Word> pending{n}; !pending.empty();) {
    const Word factor = pending.back();
    pending.pop_back();
    if (is_prime(factor)) {
      primes.push_back(factor);
    } else if (factor > 1) {
      const Word divisor = proper_divisor(factor);
      pending.insert(pending.end(), {divisor, factor / divisor});
    }
  }
  std::sort(primes.begin(), primes.end());
  primes.erase(std::unique(primes.begin(), primes.end()), primes.end());
  return primes;
}

bool has_order(Word x, Word order, Word modulus) {
  return has_factored_order(x, order, distinct_prime_factors(order), modulus);
}

}  // namespace detail

std::uint64_t primitive_root(std::uint64_t prime) {
  if (!detail::is_prime(prime)) detail::fail("primitive_root needs a prime, but ", prime, " is not one");
  const std::vector<std::uint64_t> factors = detail::distinct_prime_factors(prime - 1);
  std::uint64_t candidate = 1;
  while (!detail::has_factored_order(candidate, prime - 1, factors, prime)) ++candidate;
  return candidate;
}

}  // namespace bplg
