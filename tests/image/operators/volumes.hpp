// A user's operators on the networks of volumes. None is symmetric, so that a swapped axis shows.
#pragma once

#include <bplg/operator.hpp>

namespace volume_test {

struct Slant {
  using Network = bplg::Window<2, 3>;

  template <class X>
  BPLG_FN auto operator()(const X& x) const {
    return x(-1, -1) + 2 * x(-1, 1) - 3 * x(0, 0) + 5 * x[5];
  }
};

// On two arrays, to two.
struct Placed {
  using Network = bplg::Window<3, 1, 2>;
  using Value = float;

  template <class X, class At>
  BPLG_FN auto operator()(const X& x, const At& at) const {
    const auto place = (at.index(0) * at.length(1) + at.index(1)) * at.length(2) + at.index(2);
    return bplg::tuple(bplg::element<0>(x(1, 0, -1)) - bplg::element<1>(x(-1, 0, 0)), place);
  }
};

// The taps that exceed the centre, each weighted by its number.
struct Census {
  using Network = bplg::Window<>;

  template <class V>
  struct State {
    V centre, sum;
  };

  template <class V>
  BPLG_FN State<V> start(const V& centre) const {
    return {centre, V(0)};
  }
  template <class V>
  BPLG_FN State<V> fold(const State<V>& state, const V& x, int tap) const {
    return {state.centre, state.sum + bplg::select(x > state.centre, tap + 1, 0)};
  }
  template <class V>
  BPLG_FN V leave(const State<V>& state) const {
    return state.sum;
  }
};

struct Brighten {
  using Network = bplg::Map;

  template <class V>
  BPLG_FN V operator()(const V& x) const {
    return x + x - 100;
  }
};

// Averages a short slanted run through a volume.
struct Streak {
  using Network = bplg::Gather<3>;

  BPLG_FN int count() const { return 3; }

  template <class V, class At>
  BPLG_FN V start(const At& /*at*/) const {
    return V(0);
  }
  template <class V, class X, class At>
  BPLG_FN V fold(const V& sum, const X& x, int step, const At& at) const {
    const auto column = bplg::convert<float>(at.index(2) * 3 + step) * 0.25F - 2;
    return sum + x(bplg::convert<float>(at.index(0)) - 0.5F, at.index(1) + step - 2, column);
  }
};

// Each element less the last one of its line that was greater: a walk with a stack.
struct BelowLastPeak {
  using Network = bplg::Serial<>;
  static constexpr bool branches = true;

  static bplg::SerialShape shape(int length) { return {0, 0, 0, length}; }

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    for (int i = 0, count = 0; i < line.length; ++i) {
      const auto x = line.read(i);
      while (count > 0 && line.state(count - 1) <= x) --count;
      line.write(i, count == 0 ? 0 : line.state(count - 1) - x);
      line.state(count++) = x;
    }
  }
};

// Within parts of five, a running sum of differences that reach into the border.
struct PartSums {
  using Network = bplg::Serial<>;

  static bplg::SerialShape shape(int /*length*/) { return {5, 2, 1}; }

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    typename Line::Value sum(0);
    for (int i = line.first; i < line.last; ++i)
      line.write(i, sum = sum + 2 * line.read(i + 1) - line.read(i - 2));
  }
};

struct RunningPeak {
  using Network = bplg::Serial<>;

  static bplg::SerialShape shape(int /*length*/) { return {0, 0, 0, 0, false, true}; }

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    for (int i = 1; i < line.length; ++i) line.write(i, bplg::max(line.read(i - 1), line.read(i)));
  }
};

struct SummedArea {
  using Network = bplg::Serial<1>;

  template <class V, class Above>
  BPLG_FN V operator()(const V& left, const Above& above, const V& x) const {
    return x + left + above(0) - above(-1);
  }
};

}  // namespace volume_test
