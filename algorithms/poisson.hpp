/// Poisson's and Helmholtz's equations in a box, by second differences:
///
///   (∇² + shift) u = f
///
/// Hartley, cosine or sine transforms along all the axes but one leave a tridiagonal system along that one
/// for each mode. The result is exact for the 3-, 5- or 7-point stencil, but for rounding.
#pragma once

#include <bplg/plan/plan.hpp>

#include <string_view>

namespace bplg {

/// The condition at one end of an axis. It is homogeneous.
enum class Boundary {
  periodic,   // the other end must be so too
  dirichlet,  // u = 0
  neumann,    // the derivative across the boundary is 0
};

/// Where the points of an axis lie.
enum class Grid {
  cell,    // at the centres of the cells
  vertex,  // at their ends, but for one on a Dirichlet boundary and for the last of a periodic axis
};

/// From a name, which is that of the enumerator. An unknown one throws `ArgumentError`.
Boundary poisson_boundary(std::string_view name);
Grid poisson_grid(std::string_view name);

/// One axis of the box.
struct PoissonAxis {
  double spacing = 1;                   ///< the width of every cell
  Boundary low = Boundary::dirichlet;   ///< before index 0
  Boundary high = Boundary::dirichlet;  ///< after the last index
  Grid grid = Grid::cell;               ///< where the points lie
  /// In place of `spacing`, the width of each cell. Only one axis may be stretched so. With n points on
  /// vertices, there are n + 1 cells between Dirichlet boundaries, n − 1 between Neumann boundaries, and
  /// otherwise n.
  std::vector<double> widths = {};
};

/// The options of `solve_poisson`. By default `axes` are the last, as many as `box` has. Any others are a
/// batch.
struct PoissonOptions : Options {
  std::vector<PoissonAxis> box;  ///< one for each of `axes`
  double shift = 0;              ///< negative for implicit diffusion or screening, positive for waves

  PoissonOptions() = default;
  PoissonOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, PoissonOptions>>
  PoissonOptions(const Other& of_another_family) = delete;
};

/// `u` has the shape and type of `f`, which is real or complex, and may be the same view. With no shift and
/// no Dirichlet boundary the problem is singular: the mean of `f` is then ignored, and that of `u` is zero.
/// Both are weighted by the volume round each point. A positive shift that makes it singular is refused.
void solve_poisson(const InputView& f, const OutputView& u, const PoissonOptions& options);
Plan plan_solve_poisson(const InputView& f, const OutputView& u, const PoissonOptions& options);

}  // namespace bplg
