// One mode of Poisson's equation, as a ladder of resistors. Point i is tied to point i − 1 by a conductance,
// and leaks to the ground:
//
//   link[i] · (u[i] − u[i − 1]) + link[i + 1] · (u[i] − u[i + 1]) + leak[i] · u[i] = source[i]
//
// Indices wrap round, so link[0] is zero unless the axis is periodic. A general solver would add the leak to
// the diagonal, and lose the long waves' in the rounding. The star–delta transform keeps it apart, and only
// ever adds and divides positive numbers. So it needs no pivots and no check, however fine or stretched the
// grid.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::poisson {

// Some points in a row, as seen from the point before them and from their own last.
template <class V>
struct Section {
  V link;
  V leak_before, leak_last;
  V source_before, source_last;
};

template <class V>
struct Potentials {
  V before, last;
};

// A point between two others.
template <class V>
struct Divider {
  V of_before, of_last, rest;
};

template <class T>
struct Ladder {
  using Network = Tree;
  static constexpr const char* name = "poisson";
  static constexpr bool flush_to_zero = true;  // a long section's link decays geometrically
  static constexpr int shared_inputs = 3;

  T scale;  // of f

  // `wall` is the point's link to a Dirichlet boundary, and `damping` the mode's leak for each unit of
  // volume.
  template <class V>
  BPLG_FN Section<V> enter(const V& link, const V& wall, const V& volume, const V& damping,
                           const V& f) const {
    return {link, V(0), wall + damping * volume, V(0), volume * scale * f};
  }

  template <class V>
  BPLG_FN Section<V> start(const Section<V>& point) const {
    return point;
  }

  template <class V>
  BPLG_FN Divider<V> merge(Section<V>& left, const Section<V>& right, Cut /*cut*/) const {
    return joined(left, right, V(left.leak_last + right.leak_before),
                  V(left.source_last + right.source_before));
  }

  template <class V>
  BPLG_FN Divider<V> fold(Section<V>& left, const Section<V>& point, Size /*left*/) const {
    return joined(left, point, V(left.leak_last), V(left.source_last));
  }

  // With no leak at all, any constant may be added.
  template <class V>
  BPLG_FN Potentials<V> root(Section<V>& all, Size /*length*/) const {
    const V leak = all.leak_before + all.leak_last;
    const V last = bplg::select(leak == T{0}, T{0}, (all.source_before + all.source_last) / leak);
    return {last, last};
  }

  template <class V>
  BPLG_FN Potentials<V> split(Potentials<V>& u, const Divider<V>& middle, Cut /*cut*/) const {
    const V last = u.last;
    u.last = middle.rest + middle.of_before * u.before + middle.of_last * last;
    return {u.last, last};
  }

  template <class V>
  BPLG_FN Potentials<V> unfold(Potentials<V>& u, const Divider<V>& middle, Size left) const {
    return split(u, middle, Cut{left, 1});
  }

  template <class V>
  BPLG_FN V leave(const Section<V>& /*point*/, const Potentials<V>& u) const {
    return u.last;
  }

 private:
  // Removes the last point of `left`, which has this leak and source.
  template <class V>
  static BPLG_FN Divider<V> joined(Section<V>& left, const Section<V>& right, const V& leak,
                                   const V& source) {
    const V inverse = T{1} / (left.link + right.link + leak);
    const V to_before = left.link * inverse;
    const V to_last = right.link * inverse;
    left = {left.link * to_last, left.leak_before + to_before * leak, right.leak_last + to_last * leak,
            left.source_before + to_before * source, right.source_last + to_last * source};
    return {to_before, to_last, source * inverse};
  }
};

// Takes a line's weighted mean from it.
struct RemoveMean {
  using Network = Tree;
  static constexpr const char* name = "remove the mean";

  template <class V>
  struct Weighed {
    V weight, value;
  };

  template <class V>
  BPLG_FN Weighed<V> enter(const V& weight, const V& value) const {
    return {weight, value};
  }
  template <class V>
  BPLG_FN Weighed<V> start(const Weighed<V>& x) const {
    return {x.weight, x.weight * x.value};
  }
  template <class V>
  BPLG_FN V merge(Weighed<V>& left, const Weighed<V>& right, Cut /*cut*/) const {
    left = {left.weight + right.weight, left.value + right.value};
    return V(0);
  }
  template <class V>
  BPLG_FN V root(Weighed<V>& all, Size /*length*/) const {
    return all.value / all.weight;
  }
  template <class V>
  BPLG_FN V split(V& mean, const V& /*unused*/, Cut /*cut*/) const {
    return mean;
  }
  template <class V>
  BPLG_FN V leave(const Weighed<V>& x, const V& mean) const {
    return x.value - mean;
  }
};

}  // namespace bplg::detail::poisson
