#include <Eigen/Eigenvalues>
#include <bplg/algorithms/poisson/box.hpp>
#include <bplg/algorithms/reference/band_system.hpp>
#include <bplg/algorithms/reference/poisson.hpp>
#include <bplg/algorithms/reference/wide.hpp>
#include <bplg/algorithms/tridiagonal/status.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace bplg::reference {
namespace {

using detail::Wide;
using detail::WideArray;
using Reals = Eigen::Array<long double, Eigen::Dynamic, 1>;
using Matrix = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;

// The second difference along one axis, from the positions of its points and of a ghost past either end.
struct Axis {
  int number;
  Size n;
  Reals lower, diagonal, upper;  // with the corners, as in a periodic system
  Reals volume;                  // times which the matrix is symmetric

  Axis(const PoissonAxis& given, int axis, Size points)
      : number(axis), n(points), lower(n), diagonal(n), upper(n), volume(n) {
    const std::vector<double> widths = detail::poisson::widths_of(given, n);
    const bool periodic = given.low == Boundary::periodic;
    std::vector<long double> cells(widths.begin(), widths.end());
    cells.insert(cells.begin(), periodic ? widths.back() : widths.front());
    cells.push_back(periodic ? widths.front() : widths.back());
    const bool centred = given.grid == Grid::cell;
    const Size skipped = !centred && given.low == Boundary::dirichlet ? 1 : 0;
    for (Size i = 0; i < n; ++i) {
      const long double before = centred ? (cells[i] + cells[i + 1]) / 2 : cells[i + skipped];
      const long double after = centred ? (cells[i + 1] + cells[i + 2]) / 2 : cells[i + skipped + 1];
      volume(i) = centred ? cells[i + 1] : (before + after) / 2;
      lower(i) = 1 / (before * volume(i));
      upper(i) = 1 / (after * volume(i));
    }
    diagonal = -(lower + upper);
    if (periodic) return;
    const long double ghosts[] = {std::exchange(lower(0), 0), std::exchange(upper(n - 1), 0)};
    reflect(given.low, centred, 0, ghosts[0], upper);
    reflect(given.high, centred, n - 1, ghosts[1], lower);
  }

  // A ghost is the mirror image of a point inside, or minus that. A Dirichlet vertex is zero.
  void reflect(Boundary boundary, bool centred, Size row, long double ghost, Reals& inward) {
    if (centred) {
      diagonal(row) += boundary == Boundary::neumann ? ghost : -ghost;
    } else if (boundary == Boundary::neumann) {
      if (n > 1) inward(row) += ghost;
      volume(row) /= 2;
    }
  }

  Matrix symmetric() const {
    Matrix m = diagonal.matrix().asDiagonal();
    for (Size i = 0; i < n; ++i) {
      m(i, (i + n - 1) % n) += lower(i);
      m(i, (i + 1) % n) += upper(i);
    }
    return volume.sqrt().matrix().asDiagonal() * m * volume.rsqrt().matrix().asDiagonal();
  }
};

void multiply(WideArray& array, int axis, const Matrix& by) {
  array.map_lines(axis, by.rows(), [&](const detail::WideLine& line) {
    detail::WideLine result(by.rows());
    result.real() = by.lazyProduct(line.real().matrix());
    result.imag() = by.lazyProduct(line.imag().matrix());
    return result;
  });
}

void remove_mean(WideArray& array, const std::vector<Axis>& axes) {
  WideArray mean = array;
  for (const Axis& axis : axes) {
    mean.map_lines(axis.number, axis.n, [&](const detail::WideLine& line) {
      return detail::WideLine::Constant(axis.n, (line * axis.volume).sum() / axis.volume.sum()).eval();
    });
  }
  array.values() -= mean.values();
}

}  // namespace

void solve_poisson(const Input& f, const Output& u, const PoissonOptions& options) {
  const std::vector<int> numbers = detail::poisson::check_box(f, u, options);
  if (f.size() == 0) return;
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < numbers.size(); ++i)
    axes.emplace_back(options.box[i], numbers[i], f.shape()[numbers[i]]);
  std::sort(axes.begin(), axes.end(), [](const Axis& a, const Axis& b) { return a.n < b.n; });
  const bool singular = detail::poisson::is_singular(options);
  WideArray values(f);
  if (singular) remove_mean(values, axes);

  // Of the other axes, summed. Where the problem is singular, the largest of each is zero but for rounding.
  WideArray eigenvalues = values;
  eigenvalues.values().setConstant(options.shift);
  std::vector<Matrix> inverses;
  for (auto axis = axes.begin(); axis + 1 != axes.end(); ++axis) {
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(axis->symmetric());
    Reals own = solver.eigenvalues();
    if (singular) own(axis->n - 1) = 0;
    eigenvalues.map_lines(axis->number, axis->n,
                          [&](const detail::WideLine& line) { return (line + own).eval(); });
    multiply(values, axis->number,
             solver.eigenvectors().transpose() * axis->volume.sqrt().matrix().asDiagonal());
    inverses.emplace_back(axis->volume.rsqrt().matrix().asDiagonal() * solver.eigenvectors());
  }

  const Axis& last = axes.back();
  eigenvalues.resize(last.number, 1);
  Size line = 0;
  values.map_lines(last.number, last.n, [&](const detail::WideLine& rhs) {
    const Wide eigenvalue = eigenvalues.values()(line++);
    WideSystem system{
        {last.lower.cast<Wide>(), last.diagonal.cast<Wide>() + eigenvalue, last.upper.cast<Wide>()}, rhs};
    // This picks the solution that starts with zero.
    if (singular && eigenvalue == Wide{}) system.diagonals[1](0) -= 1 / (last.volume(0) * last.volume(0));
    WideVector x(last.n);
    const int status = solve_system(system, std::numeric_limits<long double>::epsilon(), x);
    if (status == TridiagonalStatus::singular)
      detail::fail("the shift is an eigenvalue, so the problem is singular");
    if (status == TridiagonalStatus::not_finite) x.setConstant(std::numeric_limits<long double>::quiet_NaN());
    return x;
  });

  for (std::size_t i = 0; i < inverses.size(); ++i) multiply(values, axes[i].number, inverses[i]);
  if (singular) remove_mean(values, axes);
  values.write_to(u);
}

}  // namespace bplg::reference
