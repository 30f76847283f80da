/// The number-theoretic transform: the exact DFT over the integers modulo a prime p.
///
///   X[k] = Σ x[j] ω^(jk) mod p,      ω = g^((p − 1) / N),      and intt has ω⁻¹ and a factor of N⁻¹.
///
/// N must divide p − 1, and have no prime factor but 2, 3 and 5. Along each axis N is the output's length: a
/// shorter input is padded with zeros and a longer one truncated.
#pragma once

#include <bplg/plan/plan.hpp>

#include <cstdint>

namespace bplg {

/// The options of `ntt` and `intt`. A modulus converts to it.
struct NttOptions : Options {
  std::uint64_t modulus = 0;               ///< p, an odd prime; you must set it
  std::optional<std::uint64_t> generator;  ///< g, by default the least primitive root; ω must have order N

  NttOptions() = default;
  NttOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  NttOptions(std::uint64_t prime) : modulus(prime) {}       // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, NttOptions>>
  NttOptions(const Other& of_another_family) = delete;
};

/// The transform and its inverse. `in` and `out` have the same integer type, which must hold p. Inputs are
/// first reduced modulo p, negative ones too. Outputs are from 0 to p − 1.
void ntt(const InputView& in, const OutputView& out, const NttOptions& options);
void intt(const InputView& in, const OutputView& out, const NttOptions& options);
Plan plan_ntt(const InputView& in, const OutputView& out, const NttOptions& options);
Plan plan_intt(const InputView& in, const OutputView& out, const NttOptions& options);

/// The least g whose powers cover 1 … p − 1. Throws `ArgumentError` if p is not prime.
std::uint64_t primitive_root(std::uint64_t prime);

}  // namespace bplg
