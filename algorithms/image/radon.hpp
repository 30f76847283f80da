// The Radon transform and its back-projection.
// Both take a table of (cos θ, sin θ), and turn about element n / 2.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

// Output (angle, bin) is the sum of the image along one ray, at unit steps, read by bilinear interpolation.
template <class T>
struct Project {
  static constexpr const char* name = "radon";
  using Network = Gather<2>;

  template <class V>
  struct State {
    V sum, row, column, cos, sin;  // the ray's point nearest to the centre
  };

  Table<T> turns;
  T centre_row, centre_column, scale;
  int bins;

  BPLG_FN int count() const { return bins; }

  template <class V, class At>
  BPLG_FN State<V> start(const At& at) const {
    const V cos = at.load(turns, at.index(0) * 2), sin = at.load(turns, at.index(0) * 2 + 1);
    const V offset = bplg::convert<T>(at.index(1) - bins / 2);
    return {V(0), centre_row - sin * offset, centre_column + cos * offset, cos, sin};
  }
  template <class V, class X>
  BPLG_FN State<V> fold(const State<V>& ray, const X& x, int step) const {
    const int from_centre = step - bins / 2;
    const auto along = static_cast<T>(from_centre);
    return {ray.sum + x(ray.row + ray.cos * along, ray.column + ray.sin * along), ray.row, ray.column,
            ray.cos, ray.sin};
  }
  template <class V>
  BPLG_FN V leave(const State<V>& ray) const {
    return ray.sum * scale;
  }
};

// Output (row, column) is the sum over the angles of the bin that it falls in. With a `Degree` of 3 the input
// has the coefficients of cubic B-splines, with one more at each end.
template <class T, int Degree>
struct BackProject {
  static constexpr const char* name = "back_project";
  using Network = Gather<2>;

  template <class V>
  struct State {
    V sum, row, column;
  };

  Table<T> turns;
  T scale, radius_squared;
  int bins, centre;

  BPLG_FN int count() const { return static_cast<int>(turns.size() / 2); }

  template <class V, class At>
  BPLG_FN State<V> start(const At& at) const {
    return {V(0), bplg::convert<T>(at.index(0) - centre), bplg::convert<T>(at.index(1) - centre)};
  }
  template <class V, class X, class At>
  BPLG_FN State<V> fold(const State<V>& point, const X& x, int angle, const At& at) const {
    const int middle = bins / 2;
    const V offset = point.column * at.load(turns, 2 * angle) - point.row * at.load(turns, 2 * angle + 1);
    const auto inside = offset >= static_cast<T>(-middle) && offset <= static_cast<T>(bins - 1 - middle);
    return {point.sum + bplg::select(inside, between(x, angle, offset, middle), V(0)), point.row,
            point.column};
  }
  template <class V>
  BPLG_FN V leave(const State<V>& point) const {
    return bplg::select(point.row * point.row + point.column * point.column <= radius_squared,
                        point.sum * scale, V(0));
  }

 private:
  template <class X, class V>
  static BPLG_FN V between(const X& x, int angle, const V& offset, int middle) {
    if constexpr (Degree == 0) {
      return x(angle, middle - bplg::convert<int>(bplg::floor(T(0.5) - offset)));  // a half goes down
    } else if constexpr (Degree == 1) {
      return x(angle, offset + static_cast<T>(middle));
    } else {
      const V whole = bplg::floor(offset), t = offset - whole, u = 1 - t;
      const auto cell = bplg::convert<int>(whole) + middle;
      const auto inner = [](const V& s) BPLG_INLINE { return 4 + s * s * (3 * s - 6); };
      return (x(angle, cell) * (u * u * u) + x(angle, cell + 1) * inner(t) + x(angle, cell + 2) * inner(u) +
              x(angle, cell + 3) * (t * t * t)) *
             T(1.0 / 6);
    }
  }
};

// From n ≥ 4 values to the n + 2 coefficients c of their not-a-knot spline. With m a sixth of its second
// derivative,
//
//   c = y − m,     m[i − 1] + 4 m[i] + m[i + 1] = δ² y[i],     6 m = δ² y next to each end.
template <class T>
struct SplineCoefficients {
  static constexpr const char* name = "spline";
  using Network = Serial<>;

  Table<T> gains;  // one over each pivot of the elimination; 0 for row 1, which is solved already

  static SerialShape shape(int length) { return {0, 0, 0, length}; }

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    using V = typename Line::Value;
    const int n = line.length;
    const auto bend = [&](int i)
                          BPLG_INLINE { return line.read(i - 1) - 2 * line.read(i) + line.read(i + 1); };
    line.state(1) = bend(1) / 6;
    for (int i = 2; i < n - 2; ++i) line.state(i) = (bend(i) - line.state(i - 1)) * line.load(gains, i);
    line.state(n - 2) = bend(n - 2) / 6;
    for (int i = n - 3; i > 1; --i) line.state(i) = line.state(i) - line.state(i + 1) * line.load(gains, i);
    line.state(0) = 2 * line.state(1) - line.state(2);
    line.state(n - 1) = 2 * line.state(n - 2) - line.state(n - 3);

    const auto coefficient = [&](int i) BPLG_INLINE { return V(line.read(i) - line.state(i)); };
    for (int i = 0; i < n; ++i) line.write(i + 1, coefficient(i));
    line.write(0, 6 * line.state(0) + 2 * coefficient(0) - coefficient(1));
    line.write(n + 1, 6 * line.state(n - 1) + 2 * coefficient(n - 1) - coefficient(n - 2));
  }
};

}  // namespace bplg::detail::imaging
