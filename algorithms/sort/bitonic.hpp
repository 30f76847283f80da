// If a line rises and then falls, the minima of x[k] and x[k + L] do so too, as do the maxima, and no minimum
// exceeds a maximum. So Split<Halves> sorts such a line. Running it on segments of 2, 4, … N, sorted up and
// down in turn, makes each segment of the next length rise and then fall.
//
// Every element type is sorted as signed integers of its size, through a bijection that keeps the order.
#pragma once

#include <bplg/core/half.hpp>
#include <bplg/operator.hpp>

namespace bplg::detail {

template <class Key>
struct Bitonic {
  static constexpr const char* name = "sort";
  using Network = Split<Halves>;

  int level;  // log₂ of the segment

  // ~x reverses the order, so odd segments sort downwards with the same nodes.
  template <class V, class At>
  BPLG_FN V enter(const V& x, const At& at) const {
    if constexpr (is_pack<V>) {
      return x ^ -(bplg::convert<Key>(at.index >> level) & 1);
    } else {
      // A GPU's compiler knows the segment's length, and so computes one mask for all of a node.
      return x ^ -Key{(at.index & at.length) != 0};
    }
  }

  template <class V, class At>
  BPLG_FN V leave(const V& x, const At& at) const {
    return enter(x, at);
  }

  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], const At& /*at*/) const {
    const V least = bplg::min(x[0], x[1]);
    x[1] = bplg::max(x[0], x[1]);
    x[0] = least;
  }
};

// Between an element's bits and its key, either way. Flipping a negative float's other bits orders floats as
// signed integers; turning the circle of integers then takes the negative NaNs from the bottom to the top.
template <class Key, class Unsigned>
struct Rekey {
  static constexpr const char* name = "key";
  using Network = Map;

  Unsigned turn_before, turn_after;
  Key flip_if_negative;

  template <class V>
  BPLG_FN V operator()(const V& x) const {
    const V turned = turn(x, turn_before);
    return turn(turned ^ ((turned >> (8 * sizeof(Key) - 1)) & flip_if_negative), turn_after);
  }

 private:
  template <class V>
  static BPLG_FN V turn(const V& x, Unsigned distance) {
    return bplg::convert<Key>(bplg::convert<Unsigned>(x) + distance);
  }
};

// Sixteen-bit floats arrive as float, so their memory cannot simply be read as integers.
template <class To>
struct SameBits {
  static constexpr const char* name = "bits";
  using Network = Map;

  template <class V>
  BPLG_FN Like<V, To> operator()(const V& x) const {
    return bit_cast<Like<V, To>>(x);
  }
};

}  // namespace bplg::detail
