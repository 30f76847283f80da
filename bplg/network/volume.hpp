/// The networks of images and grids. Each works on a *volume*: one to three axes of an array, of which the
/// others are a batch. The arrays may hold any real type. The engine converts what it loads to the operator's
/// `V`, and rounds and saturates what it stores.
///
/// Their `At` has `index(a)` and `length(a)`, which are `int`, for axis a of the output's volume, and
/// `load(table, i)`.
#pragma once

#include <bplg/core/macros.hpp>

namespace bplg {

/// What lies past the ends of `a b c d`, by SciPy's names.
enum class Border {
  reflect,   // b a | a b c d | d c
  constant,  // k k | a b c d | k k
  nearest,   // a a | a b c d | d d
  mirror,    // c b | a b c d | c b
  wrap,      // c d | a b c d | a b
};

/// Each output reads its neighbours. With an extent for each axis, as in `Window<3, 3>`, the operator has
///
///   auto operator()(X x, [At]) const
///
/// `x(dy, dx)` is the `V` at those constant offsets from the centre, which is element extent / 2. `x[t]` is
/// element t of the window in row-major order.
///
/// `Window<>` folds over a `Footprint` that is given when the plan is made. Its elements, or *taps*, count
/// from 0 in row-major order. The operator has
///
///   State start(V centre, [At]) const
///   State fold(State, V x, int tap, [At]) const
///   auto  leave(State, [At]) const                 optional
///
/// With these two it folds any number of times. It may get more rounds than it asks for, which must not
/// change its result:
///
///   Condition unfinished(State) const              before each round
///   State     review(State) const                  after each round
template <int... Extent>
struct Window {};

/// Each output folds over elements of the input, at coordinates that the operator computes. The two volumes
/// have `Rank` axes, of any lengths. The operator has
///
///   int   count() const                            the steps of the fold
///   State start<V>(At) const
///   State fold(State, X x, int step, [At]) const
///   auto  leave(State, [At]) const                 optional
///
/// `x(row, column)` is the input there, and zero outside it. A coordinate is an `int`, or floating point to
/// interpolate linearly.
template <int Rank>
struct Gather {};

/// A recurrence that runs in order along each line. With `Serial<>` the lines are independent, and the
/// operator walks one as it likes:
///
///   void        operator()(Line line) const
///   SerialShape shape(int length) const            optional, on the host
///
/// `Line` has `Value`, `length`, `first`, `last`, `read(i)`, `write(i, y)`, `load(table, i)`, and `state(j)`,
/// which is a reference to scratch memory. The operator may declare `template <class V> using Output` and
/// `State`, which are `V` by default. One that says `static constexpr bool branches = true` is given scalars,
/// never packs.
///
/// With a `Skew`, the volume has two axes and each line also depends on the one before, which runs `Skew`
/// elements ahead of it. The operator declares `State`, gets scalars, and has
///
///   State operator()(State left, Above above, V x) const
///   auto  leave(State) const                       optional
///
/// `above(d)` is the state of element i + d of the line before, for a constant d from −Skew to Skew − 1.
/// Outside the volume a state is `State{}`.
template <int Skew = 0>
struct Serial {};

/// How a `Serial<>` operator takes its lines.
struct SerialShape {
  /// If not 0, a line is cut into parts of this length, which run apart and in any order. A call writes only
  /// the outputs from `first` to before `last`, and reads the inputs from `before` earlier to `after` later.
  int part = 0;
  int before = 0, after = 0;  ///< past the ends of a line they read its border
  int states = 0;             ///< how many a call has
  bool reduces = false;       ///< each part has one output instead, at `first / part`
  bool updates = false;       ///< the output starts as the input, and `read` sees what was written
};

namespace detail {

// The element of a line of n that lies at i, or −1 for the constant.
BPLG_FN int border_index(int i, int n, Border border) {
  if (i >= 0 && i < n) return i;
  if (border == Border::constant) return -1;
  if (border == Border::nearest || n == 1) return i < 0 ? 0 : n - 1;
  const int period = border == Border::wrap ? n : border == Border::reflect ? 2 * n : 2 * n - 2;
  i %= period;
  if (i < 0) i += period;
  return i < n ? i : period - i - (border == Border::reflect ? 1 : 0);
}

}  // namespace detail
}  // namespace bplg
