#include <bplg/algorithms/poisson/ladder.hpp>
#include <bplg/algorithms/poisson/lines.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>

#include <cmath>
#include <limits>
#include <numeric>

namespace bplg::detail::poisson {
namespace {

using Numbers = std::vector<double>;

// A CPU's lanes take a system each from this many on. Past this length, the errors of so many steps add up.
constexpr Size least_serial_systems = 16, longest_serial_system = 1024;

// Finite volumes, in units of the mean width. A link or a wall is 1 over a distance.
struct Differences {
  double unit;
  Numbers link, wall, volume;

  Differences(const PoissonAxis& axis, Size n) : link(n), wall(n), volume(n) {
    Numbers widths = widths_of(axis, n);
    const auto cells = static_cast<Size>(widths.size());
    unit = axis.widths.empty()
               ? axis.spacing
               : std::accumulate(widths.begin(), widths.end(), 0.0) / static_cast<double>(cells);
    for (double& width : widths) width /= unit;
    const bool periodic = axis.low == Boundary::periodic;
    const auto cell = [&](Size i) {
      return periodic ? widths[(i + n) % n] : i >= 0 && i < cells ? widths[i] : 0;
    };
    const bool centred = axis.grid == Grid::cell;
    // The cell that starts at vertex 0, and the distance from point i − 1.
    const Size first = !centred && axis.low == Boundary::dirichlet ? 1 : 0;
    const auto distance = [&](Size i) { return centred ? (cell(i - 1) + cell(i)) / 2 : cell(first + i - 1); };
    for (Size i = 0; i < n; ++i) {
      link[i] = i > 0 || periodic ? 1 / distance(i) : 0;
      volume[i] = centred ? cell(i) : (distance(i) + distance(i + 1)) / 2;
    }
    if (axis.low == Boundary::dirichlet) wall.front() += 1 / distance(0);
    if (axis.high == Boundary::dirichlet) wall.back() += 1 / distance(n);
  }
};

template <class T>
std::vector<T> rounded(const Numbers& values, double factor = 1) {
  std::vector<T> result;
  result.reserve(values.size());
  for (const double value : values) {
    const double size = std::abs(value * factor);
    // Products of two must stay in range.
    const double most = std::sqrt(std::numeric_limits<T>::max());
    if (!(size <= most) || (value != 0 && size < 1 / most / most * 0x1p32)) {
      fail("the spacings and the shift are too far from 1, or from one another, for ",
           name_of(element_type_of<T>), "; choose other units");
    }
    result.push_back(static_cast<T>(value * factor));
  }
  return result;
}

template <class T>
class LinePlanner {
 public:
  LinePlanner(Planner& planner, const Lines& lines, const Operand& to)
      : planner_(planner), lines_(lines), to_(to), n_(to.shape[lines.axis]), differences_(lines.along, n_) {}

  void by_ladder(Operand from) const {
    const double area = differences_.unit * differences_.unit;
    const Operand volume = along_line(differences_.volume);
    if (lines_.is_singular) {
      remove_mean(volume, from);
      from = to_;
    }
    Step step = make_step<Tuple<T, T, T, T, T>>(Ladder<T>{rounded<T>({-area})[0]}, n_);
    step.tree.serial = planner_.limits().threads_per_block == 1 && n_ <= longest_serial_system &&
                       checked_count(to_.shape) >= least_serial_systems * n_;
    sweep(std::move(step),
          {along_line(differences_.link), along_line(differences_.wall), volume,
           constant(lines_.damping, lines_.modes, area), from},
          to_);
    if (lines_.is_singular) remove_mean(volume, to_);
  }

  // With a positive shift, the long waves' systems are indefinite, and may need pivots.
  void by_general_solver(const Operand& from) const {
    const double area = differences_.unit * differences_.unit;
    Numbers lower(n_), diagonal(n_), upper(n_);
    for (Size i = 0; i < n_; ++i) {
      const double per_volume = 1 / (differences_.volume[i] * area);
      lower[i] = differences_.link[i] * per_volume;
      upper[i] = differences_.link[(i + 1) % n_] * per_volume;
      diagonal[i] = -(lower[i] + upper[i] + differences_.wall[i] * per_volume);
    }
    refuse_resonance<double>(lower, diagonal, upper, TridiagonalStatus::ill_conditioned);
    if (sizeof(T) == 4) refuse_resonance<T>(lower, diagonal, upper, TridiagonalStatus::singular);

    Dims systems = to_.shape;
    systems[lines_.axis] = 1;
    const bool periodic = lines_.along.low == Boundary::periodic;
    const std::vector<Operand> matrix{along_line(lower), along_line(diagonal), along_line(upper),
                                      constant(lines_.damping, lines_.modes, -1)};
    const Operand status = planner_.scratch(ElementType::int32, systems, to_.strides);
    banded::plan_method(planner_, TridiagonalMethod::automatic,
                        banded::describe_systems(matrix, from, to_, status, lines_.axis, periodic), periodic);
  }

 private:
  Operand constant(const Numbers& values, const Dims& shape, double factor = 1) const {
    const std::vector<T> own = rounded<T>(values, factor);
    return broadcast(planner_.constant(view(own, shape)), to_.shape);
  }

  Operand along_line(const Numbers& values) const {
    Dims shape = std::vector<Size>(to_.shape.size(), 1);
    shape[lines_.axis] = n_;
    return constant(values, shape);
  }

  void sweep(Step step, std::vector<Operand> inputs, const Operand& output) const {
    Chain chain;
    chain.axis = lines_.axis;
    chain.steps = {std::move(step)};
    planner_.sweep(std::move(chain), std::move(inputs), {output});
  }

  // Only the first mode has one. If there are others, `from` is `to_`.
  void remove_mean(const Operand& volume, const Operand& from) const {
    const auto first_mode = [&](Operand operand) {
      for (int axis = 0; axis < operand.shape.size(); ++axis) {
        if (lines_.modes[axis] > 1) operand.shape[axis] = 1;
      }
      return operand;
    };
    Step step = make_step<Tuple<T, T>>(RemoveMean{}, n_);
    step.takes_policy = false;
    sweep(std::move(step), {first_mode(volume), first_mode(from)}, first_mode(to_));
  }

  // A run cannot report a status, so the plan tries each indefinite system now, in the precision R.
  template <class R>
  void refuse_resonance(const Numbers& lower, const Numbers& diagonal, const Numbers& upper,
                        int refused) const {
    const std::vector<R> matrix[] = {rounded<R>(lower), rounded<R>(diagonal), rounded<R>(upper)};
    std::vector<R> shifts = rounded<R>(lines_.damping, -1);
    const auto is_definite = [&](R shift) { return shift < -lines_.shift / 1024; };
    shifts.erase(std::remove_if(shifts.begin(), shifts.end(), is_definite), shifts.end());
    const Size most = std::max<Size>((1 << 20) / n_, 1);
    std::vector<R> rhs(n_);
    for (Size i = 0; i < n_; ++i) rhs[i] = static_cast<R>(2 + std::sin(i * i));
    TridiagonalOptions options;
    options.periodic = lines_.along.low == Boundary::periodic;
    for (Size first = 0; first < static_cast<Size>(shifts.size()); first += most) {
      const Size count = std::min(most, static_cast<Size>(shifts.size()) - first);
      std::vector<R> x(count * n_);
      std::vector<int> status(count);
      const TridiagonalMatrix some{view(matrix[0]), view(matrix[1]), view(matrix[2]),
                                   view(shifts.data() + first, {count})};
      const InputView repeated = view(rhs.data(), {count, n_}, Dims(0, 1));
      const OutputView solutions = view(x, {count, n_});
      plan_solve_tridiagonal(some, repeated, solutions, view(status), options)(some, repeated, solutions,
                                                                               view(status));
      if (*std::max_element(status.begin(), status.end()) >= refused) {
        fail("the shift is an eigenvalue of −∇² on this grid, to the precision of ",
             name_of(element_type_of<R>), ", so the problem is singular; change the shift or the grid");
      }
    }
  }

  Planner& planner_;
  const Lines& lines_;
  const Operand& to_;
  Size n_;
  Differences differences_;
};

template <class T>
void plan_typed(Planner& planner, const Lines& lines, const Operand& from, const Operand& to) {
  const LinePlanner<T> systems(planner, lines, to);
  if (lines.shift > 0) return systems.by_general_solver(from);
  systems.by_ladder(from);
}

}  // namespace

void plan_lines(Planner& planner, const Lines& lines, const Operand& from, const Operand& to) {
  (to.type == ElementType::float64 ? plan_typed<double> : plan_typed<float>)(planner, lines, from, to);
}

}  // namespace bplg::detail::poisson
