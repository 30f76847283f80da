#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/algorithms/fft/of_reals.hpp>

namespace bplg {
namespace {

Plan plan_complex(const char* function, bool inverse, const InputView& in, const OutputView& out,
                  const FftOptions& options) {
  using namespace detail;
  const std::vector<int> axes = check_transform(function, in, Domain::either, out, Domain::complex, options);
  Planner planner(options, {in}, {out});
  if (holds_complex(in.type())) {
    sweep_into(planner, planner.output(), axes.size(), [&](const Operand& between) {
      return complex_sweeps(planner.input(), between, planner.output(), axes, primes_for(planner), inverse,
                            options.norm);
    });
  } else {
    plan_fft_of_reals(planner, axes, inverse, options.norm);
  }
  return planner.finish();
}

}  // namespace

Plan plan_fft(const InputView& in, const OutputView& out, const FftOptions& options) {
  return plan_complex("fft", false, in, out, options);
}

Plan plan_ifft(const InputView& in, const OutputView& out, const FftOptions& options) {
  return plan_complex("ifft", true, in, out, options);
}

void fft(const InputView& in, const OutputView& out, const FftOptions& options) {
  const auto make = [&] { return plan_fft(in, out, options); };
  detail::cached_plan(detail::transform_key("fft", in, out, options), make)(in, out, options.run);
}

void ifft(const InputView& in, const OutputView& out, const FftOptions& options) {
  const auto make = [&] { return plan_ifft(in, out, options); };
  detail::cached_plan(detail::transform_key("ifft", in, out, options), make)(in, out, options.run);
}

Size next_fast_len(Size target, bool real) {
  if (target < 0 || target > Size{1} << 57)
    detail::fail("next_fast_len needs a target from 0 to 2^57, but got ", target);
  if (target <= 1) return target;
  if (real) return 2 * next_fast_len((target + 1) / 2);
  Size best = 2 * target;
  for (Size sevens = 1; sevens < best; sevens *= 7) {
    for (Size fives = sevens; fives < best; fives *= 5) {
      for (Size threes = fives; threes < best; threes *= 3) {
        Size length = threes;
        while (length < target) length *= 2;
        best = std::min(best, length);
      }
    }
  }
  return best;
}

}  // namespace bplg
