#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/ntt/modular.hpp>
#include <bplg/algorithms/ntt/primes.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg {
namespace detail {
namespace {

using Word = std::uint64_t;

void check_modulus(const char* function, Word p, ElementType type) {
  if (!holds_integers(type)) fail(function, " needs 32- or 64-bit integers, but got ", name_of(type));
  if (p == 0) fail(function, " needs a modulus; set NttOptions::modulus to a prime such as 998244353");
  if (p == 2 || !is_prime(p)) fail(function, " needs an odd prime for a modulus, but ", p, " is not one");
  const int bits = 8 * size_of(type) - (holds_signed_integers(type) ? 1 : 0);
  if (bits < 64 && p >> bits != 0)
    fail("the modulus ", p, " does not fit ", name_of(type), "; use a wider type");
}

Word root_of_order(const char* function, Size length, Word p, Word generator) {
  const auto n = static_cast<Word>(length);
  if ((p - 1) % n != 0) {
    fail(function, " needs a length that divides the modulus less 1, but ", n, " does not divide ", p - 1);
  }
  if (const std::vector<Word> primes = distinct_prime_factors(n); !primes.empty() && primes.back() > 5) {
    fail(function, " needs a length with no prime factor but 2, 3 and 5, but ", n, " has the factor ",
         primes.back());
  }
  const Word root = power_mod(generator, (p - 1) / n, p);
  if (!has_order(root, n, p)) {
    fail("the generator ", generator, " gives no root of order ", n, " modulo ", p,
         "; leave it out to use the least primitive root");
  }
  return root;
}

template <class T>
Step ntt_step(Size length, Word p, Word root, bool inverse, bool is_signed) {
  const Word one = power_mod(2, 8 * sizeof(T), p);
  const auto constant = [&](Word x) { return static_cast<T>(multiply_mod(x, one, p)); };
  const auto reciprocal = [&](Word x) { return power_mod(x, p - 2, p); };

  NumberTheoretic<T> op{};
  op.p = op.inverse = static_cast<T>(p);
  // p is its own inverse to three bits, and each of Newton's steps doubles them.
  for (int step = 0; step < 5; ++step) op.inverse *= 2 - op.p * op.inverse;
  op.one = constant(1);
  op.root = constant(inverse ? reciprocal(root) : root);
  op.scale = constant(inverse ? reciprocal(length) : 1);
  op.sign_worth = is_signed ? op.scale : 0;
  for (const int radix : {3, 5}) {
    for (int k = 0; k < radix; ++k) op.turn[radix / 5][k] = op.power(op.root, length / radix * k);
  }
  return make_step<T>(op, length);
}

Plan plan_modular(const char* function, bool inverse, const InputView& in, const OutputView& out,
                  const NttOptions& options) {
  const Word p = options.modulus;
  check_modulus(function, p, in.type());
  const std::vector<int> axes = check_linewise(function, in, out, options, Lengths::from_output);
  const Word generator = options.generator ? *options.generator : primitive_root(p);

  Planner planner(options, {in}, {out});
  const ElementType type = unsigned_like(in.type());
  const auto make = type == ElementType::uint32 ? ntt_step<std::uint32_t> : ntt_step<std::uint64_t>;
  sweep_linewise(planner, as_type(planner.input(), type), as_type(planner.output(), type),
                 by_stride(axes, planner.output()), [&](Sweep& sweep) {
                   const Size n = out.shape()[sweep.chain.axis];
                   sweep.chain.steps = {make(n, p, root_of_order(function, n, p, generator), inverse,
                                             holds_signed_integers(in.type()))};
                 });
  return planner.finish();
}

void run_modular(const char* function, bool inverse, const InputView& in, const OutputView& out,
                 const NttOptions& options) {
  PlanKey key(function, options, {&in, &out});
  key << options.modulus << options.generator.has_value() << options.generator.value_or(0);
  cached_plan(key, [&] { return plan_modular(function, inverse, in, out, options); })(in, out, options.run);
}

}  // namespace
}  // namespace detail

Plan plan_ntt(const InputView& in, const OutputView& out, const NttOptions& options) {
  return detail::plan_modular("ntt", false, in, out, options);
}

Plan plan_intt(const InputView& in, const OutputView& out, const NttOptions& options) {
  return detail::plan_modular("intt", true, in, out, options);
}

void ntt(const InputView& in, const OutputView& out, const NttOptions& options) {
  detail::run_modular("ntt", false, in, out, options);
}

void intt(const InputView& in, const OutputView& out, const NttOptions& options) {
  detail::run_modular("intt", true, in, out, options);
}

}  // namespace bplg
