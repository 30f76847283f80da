// The number-theoretic transform: the DFT over the integers modulo a prime p, exactly.
//
//   X[k] = Σ x[j] ω^(jk) mod p,      ω = g^((p − 1) / N),      and intt has ω⁻¹ and a factor of N⁻¹.
//
// N must divide p − 1, and have no prime factor but 2, 3 and 5. Along each axis N is the output's length: a
// shorter input is padded with zeros and a longer one truncated. Input and output have one integer type,
// which must hold p. Any input is first reduced modulo p, negative ones too; outputs are from 0 to p − 1.
#pragma once

#include <bplg/plan/plan.hpp>

#include <cstdint>

namespace bplg {

struct NttOptions : Options {
  std::uint64_t modulus = 0;               // p, an odd prime; there is no default
  std::optional<std::uint64_t> generator;  // g; none means the least primitive root. ω must have order N

  NttOptions() = default;
  NttOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  NttOptions(std::uint64_t prime) : modulus(prime) {}       // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, NttOptions>>
  NttOptions(const Other& of_another_family) = delete;
};

void ntt(const InputView& in, const OutputView& out, const NttOptions& options);
void intt(const InputView& in, const OutputView& out, const NttOptions& options);
Plan plan_ntt(const InputView& in, const OutputView& out, const NttOptions& options);
Plan plan_intt(const InputView& in, const OutputView& out, const NttOptions& options);

// The least g whose powers are all of 1 … p − 1. Refuses a p that is not prime.
std::uint64_t primitive_root(std::uint64_t prime);

}  // namespace bplg
