#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/dct/steps.hpp>
#include <bplg/algorithms/fft/axes.hpp>

namespace bplg {
namespace detail {
namespace {

struct Variant {
  const char* function;
  bool sine, inverse;
};

constexpr Variant forward_cosine{"dct", false, false};
constexpr Variant inverse_cosine{"idct", false, true};
constexpr Variant forward_sine{"dst", true, false};
constexpr Variant inverse_sine{"idst", true, true};

bool orthogonalizes(const DctOptions& options) {
  return options.orthogonalize.value_or(options.norm == Norm::ortho);
}

Plan plan_cosine(Variant variant, const InputView& in, const OutputView& out, const DctOptions& options) {
  const std::vector<int> axes =
      check_transform(variant.function, in, Domain::real, out, Domain::real, options);
  Cosine cosine{options.type, variant.sine, orthogonalizes(options)};
  cosine.transposed = options.transposed;

  Planner planner(options, {in}, {out});
  const auto append = is_double(out.type()) ? append_dct<double> : append_dct<float>;
  sweep_into(planner, planner.input(), planner.output(), by_stride(axes, planner.output()),
             [&](const Operand& from, const Operand& to, int axis) {
               const Size length = to.shape[axis];
               Sweep sweep{{}, {from}, {to}, {}};
               sweep.chain.axis = axis;
               append(sweep.chain.steps, length, primes_for(planner),
                      normalised(cosine, length, variant.inverse, options.norm));
               return sweep;
             });
  return planner.finish();
}

void run_cosine(Variant variant, const InputView& in, const OutputView& out, const DctOptions& options) {
  const auto make = [&] { return plan_cosine(variant, in, out, options); };
  cached_plan(transform_key(variant.function, in, out, options)
                  << options.type << orthogonalizes(options) << options.transposed,
              make)(in, out, options.run);
}

}  // namespace
}  // namespace detail

Plan plan_dct(const InputView& in, const OutputView& out, const DctOptions& options) {
  return plan_cosine(detail::forward_cosine, in, out, options);
}
Plan plan_idct(const InputView& in, const OutputView& out, const DctOptions& options) {
  return plan_cosine(detail::inverse_cosine, in, out, options);
}
Plan plan_dst(const InputView& in, const OutputView& out, const DstOptions& options) {
  return plan_cosine(detail::forward_sine, in, out, options);
}
Plan plan_idst(const InputView& in, const OutputView& out, const DstOptions& options) {
  return plan_cosine(detail::inverse_sine, in, out, options);
}

void dct(const InputView& in, const OutputView& out, const DctOptions& options) {
  run_cosine(detail::forward_cosine, in, out, options);
}
void idct(const InputView& in, const OutputView& out, const DctOptions& options) {
  run_cosine(detail::inverse_cosine, in, out, options);
}
void dst(const InputView& in, const OutputView& out, const DstOptions& options) {
  run_cosine(detail::forward_sine, in, out, options);
}
void idst(const InputView& in, const OutputView& out, const DstOptions& options) {
  run_cosine(detail::inverse_sine, in, out, options);
}

}  // namespace bplg
