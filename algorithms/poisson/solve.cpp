#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/dct/steps.hpp>
#include <bplg/algorithms/dht/steps.hpp>
#include <bplg/algorithms/poisson/lines.hpp>

#include <cmath>
#include <utility>

namespace bplg {
namespace {

using namespace detail;
using namespace detail::poisson;

// The transform whose basis are the eigenvectors of the second difference along an axis of n points:
//
//               periodic   Dirichlet   Neumann   Dirichlet, Neumann   Neumann, Dirichlet
//   cells       Hartley    DST-II      DCT-II    DST-IV               DCT-IV
//   vertices    Hartley    DST-I       DCT-I     DST-III              DCT-III
struct Basis {
  int axis;
  const PoissonAxis* along;
  Size n;

  bool is_periodic() const { return along->low == Boundary::periodic; }

  Cosine cosine(bool inverse) const {
    const bool mixed = along->low != along->high;
    const int type = along->grid == Grid::cell ? (mixed ? 4 : 2) : (mixed ? 3 : 1);
    return normalised({type, along->low == Boundary::dirichlet}, n, inverse, Norm::backward);
  }

  // Minus the eigenvalue of mode k, which has k half waves and a quarter wave more for each Dirichlet end.
  double damping(Size k) const {
    const double quarters =
        (along->low == Boundary::dirichlet ? 1 : 0) + (along->high == Boundary::dirichlet ? 1 : 0);
    const double turns =
        is_periodic() ? static_cast<double>(std::min(k, n - k)) / static_cast<double>(n)
                      : (static_cast<double>(k) + quarters / 2) / static_cast<double>(cosine(false).gain(n));
    const double root = 2 * std::sin(M_PI * turns) / along->spacing;
    return root * root;
  }

  template <class T>
  Chain chain(bool inverse, Primes primes) const {
    Chain result;
    result.axis = axis;
    if (is_periodic()) {
      append_dht<T>(result.steps, n, primes, inverse ? 1 / static_cast<double>(n) : 1);
    } else {
      append_dct<T>(result.steps, n, primes, cosine(inverse));
    }
    return result;
  }
};

void transform(Planner& planner, const std::vector<Basis>& bases, bool inverse, Operand from,
               const Operand& to) {
  std::vector<Sweep> sweeps;
  for (const Basis& basis : bases) {
    const Primes primes = primes_for(planner);
    sweeps.push_back(
        {is_double(to.type) ? basis.chain<double>(inverse, primes) : basis.chain<float>(inverse, primes),
         {std::exchange(from, to)},
         {to},
         {}});
  }
  if (!sweeps.empty()) planner.sweep_axes(std::move(sweeps));
}

}  // namespace

Plan plan_solve_poisson(const InputView& f, const OutputView& u, const PoissonOptions& options) {
  if (holds_integers(f.type()) || holds_halves(f.type()))
    fail("solve_poisson takes float32, float64, complex64 or complex128, but f is ", name_of(f.type()));
  if (u.type() != f.type())
    fail("u is ", name_of(u.type()), ", but must have the type of f, ", name_of(f.type()));
  const std::vector<int> axes = check_box(f, u, options);
  Planner planner(options, {f}, {u});
  if (u.size() == 0) return planner.finish();
  const Operand from = as_parts(planner.input());
  const Operand to = as_parts(planner.output());

  // The systems lie along the stretched axis, or else along the one whose transforms would be slowest.
  std::vector<Basis> bases;
  for (std::size_t i = 0; i < axes.size(); ++i)
    bases.push_back({axes[i], &options.box[i], u.shape()[axes[i]]});
  std::stable_sort(bases.begin(), bases.end(), [&](const Basis& a, const Basis& b) {
    return std::pair(!a.along->widths.empty(), std::abs(to.strides[a.axis])) <
           std::pair(!b.along->widths.empty(), std::abs(to.strides[b.axis]));
  });
  Lines lines{bases.back().axis, *bases.back().along, std::vector<Size>(to.shape.size(), 1), {},
              options.shift,     is_singular(options)};
  bases.pop_back();
  for (const Basis& basis : bases) lines.modes[basis.axis] = basis.n;
  lines.damping.assign(checked_count(lines.modes), 0);
  for (const Basis& basis : bases) {
    const Size step = row_major_strides(lines.modes)[basis.axis];
    std::vector<double> own(basis.n);
    for (Size k = 0; k < basis.n; ++k) own[k] = basis.damping(k);
    for (std::size_t mode = 0; mode < lines.damping.size(); ++mode)
      lines.damping[mode] += own[mode / step % basis.n];
  }
  for (double& damping : lines.damping) damping -= options.shift;

  transform(planner, bases, false, from, to);
  plan_lines(planner, lines, bases.empty() ? from : to, to);
  transform(planner, bases, true, to, to);
  return planner.finish();
}

void solve_poisson(const InputView& f, const OutputView& u, const PoissonOptions& options) {
  PlanKey key("solve_poisson", options, {&f, &u});
  key << options.shift;
  for (const PoissonAxis& axis : options.box)
    key << axis.spacing << axis.low << axis.high << axis.grid << axis.widths;
  cached_plan(key, [&] { return plan_solve_poisson(f, u, options); })(f, u, options.run);
}

}  // namespace bplg
