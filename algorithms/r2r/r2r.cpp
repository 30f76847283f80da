#include <bplg/algorithms/dct/steps.hpp>
#include <bplg/algorithms/dht/steps.hpp>
#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/algorithms/r2r/kinds.hpp>
#include <bplg/algorithms/r2r/steps.hpp>
#include <bplg/algorithms/rfft/steps.hpp>

namespace bplg {
namespace detail {
namespace {

template <class T>
void append_kind(std::vector<Step>& steps, Size length, Primes primes, R2rKind kind, bool inverse,
                 Norm norm) {
  if (kind >= R2rKind::dct1) {
    const Cosine cosine{type_of(kind), is_sine(kind), norm == Norm::ortho};
    return append_dct<T>(steps, length, primes, normalised(cosine, length, inverse, norm));
  }
  const auto append = kind == R2rKind::dht                 ? append_dht<T>
                      : (kind == R2rKind::r2hc) != inverse ? append_r2hc<T>
                                                           : append_hc2r<T>;
  append(steps, length, primes, norm_scale(norm, inverse, static_cast<double>(length)));
}

Plan plan_kinds(const char* function, bool inverse, const InputView& in, const OutputView& out,
                const R2rOptions& given) {
  const R2rOptions options = with_kind_for_each_axis(function, given, in.rank());
  const std::vector<int> axes = check_transform(function, in, Domain::real, out, Domain::real, options);
  Planner planner(options, {in}, {out});
  const auto append = is_double(out.type()) ? append_kind<double> : append_kind<float>;
  sweep_into(planner, planner.input(), planner.output(), by_stride(axes, planner.output()),
             [&](const Operand& from, const Operand& to, int axis) {
               const R2rKind kind = options.kinds[std::find(axes.begin(), axes.end(), axis) - axes.begin()];
               Sweep sweep{{}, {from}, {to}, {}};
               sweep.chain.axis = axis;
               append(sweep.chain.steps, to.shape[axis], primes_for(planner), kind, inverse, options.norm);
               return without_pairing(std::move(sweep));
             });
  return planner.finish();
}

void run_kinds(const char* function, bool inverse, const InputView& in, const OutputView& out,
               const R2rOptions& options) {
  const auto make = [&] { return plan_kinds(function, inverse, in, out, options); };
  cached_plan(transform_key(function, in, out, options) << options.kinds, make)(in, out, options.run);
}

}  // namespace

R2rOptions with_kind_for_each_axis(const char* function, R2rOptions options, int rank) {
  std::vector<R2rKind>& kinds = options.kinds;
  const auto count = static_cast<int>(kinds.size());
  if (options.axes.empty()) {
    if (count > rank) fail(function, " got ", count, " kinds for an array of rank ", rank);
    for (int axis = rank - count; axis < rank; ++axis) options.axes.push_back(axis);
  }
  if (count == 0 || (count != 1 && kinds.size() != options.axes.size()))
    fail(function, " needs a kind for each of its axes, or one for all, but got ", count);
  for (const R2rKind kind : kinds) {
    if (kind < R2rKind::r2hc || kind > R2rKind::dst4)
      fail(static_cast<int>(kind), " is no kind of ", function);
  }
  kinds.resize(options.axes.size(), R2rKind{kinds.front()});
  return options;
}

}  // namespace detail

Plan plan_r2r(const InputView& in, const OutputView& out, const R2rOptions& options) {
  return detail::plan_kinds("r2r", false, in, out, options);
}

Plan plan_ir2r(const InputView& in, const OutputView& out, const R2rOptions& options) {
  return detail::plan_kinds("ir2r", true, in, out, options);
}

void r2r(const InputView& in, const OutputView& out, const R2rOptions& options) {
  detail::run_kinds("r2r", false, in, out, options);
}

void ir2r(const InputView& in, const OutputView& out, const R2rOptions& options) {
  detail::run_kinds("ir2r", true, in, out, options);
}

}  // namespace bplg
