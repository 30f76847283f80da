// h[i] = a[i] · h[i − 1] + b[i], as a scan of affine maps. Its inputs are a, b and h[−1].
//
// A range's gain is the product of its a, which can overflow or underflow though no h does. Its offset can
// dwarf the h that it cancels down to. So the Tree judges its results, and leaves a line in doubt to the
// plain loop.
#pragma once

#include <bplg/algorithms/scan/product.hpp>

namespace bplg::detail {

template <class V>
struct Affine {
  V gain, offset;

  BPLG_FN V operator()(const V& h) const { return gain * h + offset; }
};

template <class V>
struct AffineRange {
  Affine<V> map;
  V initial;                             // of the line
  decltype(rough_size(some<V>())) peak;  // of the offsets that merges have made in it
};

struct RecurrenceInputs {
  using Network = Tree;

  bool exclusive = false;  // to give h[i − 1] in place of h[i]

  template <class V>
  BPLG_FN AffineRange<V> enter(const V& a, const V& b, const V& initial) const {
    return {{a, b}, initial, as<decltype(rough_size(a))>(LaneOf<V>{0})};
  }
};

// A context is the h before its range.
struct Recurrence : RecurrenceInputs {
  static constexpr const char* name = "recurrence";
  static constexpr bool causal = true;

  template <class V>
  BPLG_FN AffineRange<V> start(const AffineRange<V>& element) const {
    return element;
  }

  template <class V>
  BPLG_FN Affine<V> merge(AffineRange<V>& left, const AffineRange<V>& right, Cut /*cut*/) const {
    const Affine<V> saved = left.map;
    left.map = {right.map.gain * saved.gain, right.map(saved.offset)};
    left.peak = larger(left.peak, larger(right.peak, rough_size(left.map.offset)));
    return saved;
  }

  template <class V>
  BPLG_FN V root(AffineRange<V>& line, Size /*length*/) const {
    return line.initial;
  }

  template <class V>
  BPLG_FN V split(V& before, const Affine<V>& left, Cut /*cut*/) const {
    return left(before);
  }

  template <class V>
  BPLG_FN V leave(const AffineRange<V>& element, const V& before) const {
    return exclusive ? before : element.map(before);
  }

  // Of the |h|. A NaN counts as infinite, and `least` passes over zeros.
  template <class Real>
  struct Extent {
    Real least, most;
  };

  template <class V>
  BPLG_FN auto check(const AffineRange<V>& element, const V& before) const {
    const V h = element.map(before);
    using Real = decltype(rough_size(h));
    const Real size = bplg::select(bplg::is_nan(h), infinity<LaneOf<V>>(), rough_size(h));
    return Extent<Real>{size, size};
  }

  template <class Real>
  BPLG_FN Extent<Real> combine(const Extent<Real>& a, const Extent<Real>& b) const {
    const Real least = smaller(a.least, b.least);
    return {bplg::select(least > LaneOf<Real>{0}, least, a.least + b.least), larger(a.most, b.most)};
  }

  // A gain that underflows is off by ε times the least normal number, and multiplies some h. That does no
  // harm if the loss is subnormal too, or is within the rounding error of the least h.
  template <class V, class T>
  BPLG_FN Verdict verdict(const AffineRange<V>& line, const Extent<T>& h, Size /*length*/) const {
    const T most = bplg::max(h.most, rough_size(line.initial));
    const bool in_range =
        most <= 1 / T{epsilon<T>} || (bplg::is_finite(most) && most * T{least_normal<T>} <= h.least);
    // Gains of at most 1 keep an offset within a few times the greatest h.
    const bool cancels = line.peak > 64 * most;
    return in_range && !cancels ? Verdict::keep(0) : Verdict::retry();
  }
};

struct RecurrenceInOrder : RecurrenceInputs {
  static constexpr const char* name = "recurrence in order";
  static constexpr bool sequential = true;

  template <class V>
  BPLG_FN V start(const AffineRange<V>& first) const {
    return first.initial;
  }

  // It saves the result itself.
  template <class V>
  BPLG_FN V fold(V& h, const AffineRange<V>& element) const {
    const V before = h;
    h = element.map(before);
    if constexpr (is_complex<V>) {  // a product starts from 1, whose zero part would turn ∞ into NaN
      const auto is_one = before.re == LaneOf<V>{1} && before.im == LaneOf<V>{0};
      h = bplg::select(is_one, V(element.map.gain + element.map.offset), h);
    }
    return exclusive ? before : h;
  }

  template <class V>
  BPLG_FN V root(V& last, Size /*length*/) const {
    return last;
  }

  template <class V>
  BPLG_FN void unfold(V& result, const V& saved, const AffineRange<V>& /*element*/) const {
    result = saved;
  }

  template <class V>
  BPLG_FN V leave(const AffineRange<V>& /*element*/, const V& result) const {
    return result;
  }
};

}  // namespace bplg::detail
