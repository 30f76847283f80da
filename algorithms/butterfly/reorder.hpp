// The operators behind a pipeline's resize, slice, roll and reverse, and behind padding between its steps.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail {

// A Map whose two lengths differ pads with zeros, or truncates.
struct Resize {
  static constexpr const char* name = "resize";
  using Network = Map;

  template <class... V>
  BPLG_FN auto operator()(const V&... x) const {
    return as_one_value(x...);
  }
};

template <class Mask, class V, class T>
BPLG_FN V keep_or_fill(const Mask& keep, const V& x, const T& fill) {
  if constexpr (Members<V>::count > 1) {
    V y = x;
    static_for<Members<V>::count>([&](auto member) BPLG_INLINE {
      constexpr int i = decltype(member)::value;
      bplg::element<i>(y) = keep_or_fill(keep, bplg::element<i>(x), bplg::element<i>(fill));
    });
    return y;
  } else {
    return bplg::select(keep, x, fill);
  }
}

// Extends a line of `first` elements to `length`, with `fill`.
template <class T>
struct PadWith {
  static constexpr const char* name = "pad";
  using Network = Route<Ports<Port<1>>, Ports<Port<1>>>;

  Size first, length;
  T fill;

  Wiring wiring(Size /*n*/) const { return {length, length, {0}, {0}}; }

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[1], V (&y)[1], const At& at) const {
    y[0] = keep_or_fill(at.index < first, x[0], fill);
  }
};

template <int Direction>
struct Move {
  using Network = Route<Ports<Port<Direction>>, Ports<Port<1>>>;

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[1], V (&y)[1], const At& /*at*/) const {
    y[0] = x[0];
  }
};

struct Slice : Move<1> {
  static constexpr const char* name = "slice";
  Size first, count;

  Wiring wiring(Size /*n*/) const { return {count, count, {first}, {0}}; }
};

struct Roll : Move<1> {
  static constexpr const char* name = "roll";
  Size shift;

  Wiring wiring(Size n) const { return {n, n, {-(shift % n)}, {0}, true}; }
};

struct Reverse : Move<-1> {
  static constexpr const char* name = "reverse";

  Wiring wiring(Size n) const { return {n, n, {n - 1}, {0}}; }
};

}  // namespace bplg::detail
