#include "bench/support/poisson.hpp"

#include <bplg/algorithms/poisson.hpp>

#include <cmath>
#include <limits>

namespace bplg::bench {
namespace {

std::function<void()> with_bplg(const Cube& cube, const Data& f, const Data& u) {
  PoissonOptions options;
  options.box.resize(3);
  for (int axis = 1; axis < 3; ++axis)
    options.box[axis].low = options.box[axis].high =
        axis + cube.periodic >= 3 ? Boundary::periodic : Boundary::neumann;
  return [plan = plan_solve_poisson(f, u, options), f, u] { plan(f, u, Run{nullptr, {}, 1}); };
}

// The mean residual on plane 1, relative to the mean of the terms that make it.
template <class T>
double residual(const Cube& cube, const Data& f, const Data& u) {
  const Size n = cube.n;
  const Data planes[] = {u.slice_on_host(0), u.slice_on_host(1), u.slice_on_host(2), f.slice_on_host(1)};
  const auto inside = [&](Size i, bool periodic) {
    return periodic ? (i + n) % n : std::clamp<Size>(i, 0, n - 1);
  };
  const auto at = [&](int plane, Size y, Size x) -> double {
    return static_cast<const T*>(
        planes[plane].data())[inside(y, cube.periodic > 1) * n + inside(x, cube.periodic > 0)];
  };
  double unmet = 0, size = 0;
  for (Size y = 0; y < n; ++y) {
    for (Size x = 0; x < n; ++x) {
      const double around =
          at(0, y, x) + at(2, y, x) + at(1, y - 1, x) + at(1, y + 1, x) + at(1, y, x - 1) + at(1, y, x + 1);
      unmet += std::abs(around - 6 * at(1, y, x) - at(3, y, x));
      size += 12 * std::abs(at(1, y, x)) + std::abs(at(3, y, x));
    }
  }
  return unmet / size / std::numeric_limits<T>::epsilon();
}

}  // namespace

Name Cube::name(const std::string& library) const {
  constexpr const char* families[] = {"poisson_walls", "poisson_duct", "poisson_channel"};
  return {families[periodic], name_of(type), shape_name({n, n, n}), library};
}

void add_poisson(const Cube& cube, Device device, const std::string& library, const PoissonSolver& solver) {
  add(cube.name(library), [=] {
    const Data f(cube.type, {cube.n, cube.n, cube.n}, device);
    const Data u(f.type(), f.shape(), device);
    // Planning may write both.
    const std::function<void()> run = solver ? solver(cube, f, u) : with_bplg(cube, f, u);
    f.fill_random();
    u.poison();
    const auto error = cube.type == ElementType::float64 ? residual<double> : residual<float>;
    return Trial{run, [=] { return error(cube, f, u); }, 4, 2 * f.bytes()};
  });
}

}  // namespace bplg::bench
