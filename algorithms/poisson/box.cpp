#include <bplg/algorithms/poisson/box.hpp>

#include <algorithm>
#include <cmath>

namespace bplg {

Boundary poisson_boundary(std::string_view name) {
  if (name == "periodic") return Boundary::periodic;
  if (name == "dirichlet") return Boundary::dirichlet;
  if (name == "neumann") return Boundary::neumann;
  detail::fail("the boundary \"", name, "\" is unknown; use periodic, dirichlet or neumann");
}

Grid poisson_grid(std::string_view name) {
  if (name == "cell") return Grid::cell;
  if (name == "vertex") return Grid::vertex;
  detail::fail("the grid \"", name, "\" is unknown; use cell or vertex");
}

namespace detail::poisson {
namespace {

Size cells_of(const PoissonAxis& axis, Size points) {
  if (axis.grid == Grid::cell || axis.low == Boundary::periodic) return points;
  return points - 1 + (axis.low == Boundary::dirichlet ? 1 : 0) + (axis.high == Boundary::dirichlet ? 1 : 0);
}

void check_axis(const PoissonAxis& axis, int number, Size points) {
  for (const Boundary end : {axis.low, axis.high}) {
    if (end != Boundary::periodic && end != Boundary::dirichlet && end != Boundary::neumann)
      fail("the boundary ", static_cast<int>(end), " is unknown; use periodic, dirichlet or neumann");
  }
  if (axis.grid != Grid::cell && axis.grid != Grid::vertex)
    fail("the grid ", static_cast<int>(axis.grid), " is unknown; use cell or vertex");
  if ((axis.low == Boundary::periodic) != (axis.high == Boundary::periodic))
    fail("axis ", number, " is periodic at one end only; make both ends periodic, or neither");
  const Size cells = cells_of(axis, points);
  if (points < 1 || cells < 1)
    fail("axis ", number, " has ", points, " points, but needs at least ",
         std::max<Size>(points - cells + 1, 1));
  if (!axis.widths.empty() && static_cast<Size>(axis.widths.size()) != cells) {
    fail("axis ", number, " has ", axis.widths.size(), " widths, but with these boundaries its ", points,
         axis.grid == Grid::cell ? " centres" : " vertices", " need ", cells);
  }
  for (const double width : axis.widths.empty() ? std::vector{axis.spacing} : axis.widths) {
    if (!(width > 0) || std::isinf(width))
      fail("the cells of axis ", number, " must have a positive, finite width, but one has ", width);
  }
}

}  // namespace

std::vector<int> check_box(const InputView& f, const InputView& u, const PoissonOptions& options) {
  const auto count = static_cast<int>(options.box.size());
  if (u.shape() != f.shape()) fail("u has shape ", u.shape(), ", but must have that of f, ", f.shape());
  if (count == 0 || count > f.rank())
    fail("the box has ", count, " axes, but needs from 1 to as many as f has, whose shape is ", f.shape());
  if (!std::isfinite(options.shift)) fail("the shift must be finite, but is ", options.shift);
  Options chosen;
  chosen.axes = options.axes;
  for (int axis = -count; options.axes.empty() && axis < 0; ++axis) chosen.axes.push_back(axis);
  std::vector<int> axes = resolve_axes(chosen, f.rank());
  if (axes.size() != options.box.size())
    fail("the box has ", count, " axes, but the options name ", axes.size(), "; give one for each");

  int stretched = -1;
  for (int i = 0; i < count; ++i) {
    check_axis(options.box[i], axes[i], f.shape()[axes[i]]);
    if (options.box[i].widths.empty()) continue;
    if (stretched >= 0)
      fail("axes ", stretched, " and ", axes[i],
           " both have widths, but only one may be stretched; give the other one spacing");
    stretched = axes[i];
  }
  return axes;
}

std::vector<double> widths_of(const PoissonAxis& axis, Size points) {
  return axis.widths.empty() ? std::vector<double>(cells_of(axis, points), axis.spacing) : axis.widths;
}

bool is_singular(const PoissonOptions& options) {
  return options.shift == 0 && std::none_of(options.box.begin(), options.box.end(), has_dirichlet_end);
}

}  // namespace detail::poisson
}  // namespace bplg
