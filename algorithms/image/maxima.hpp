// Regional maxima. Each element gets a code: bit t links it to tap t if that is equal, and it is beaten if a
// neighbour is greater. Being beaten then spreads along the links, and what is left are the maxima.
//
// How far it spreads depends on the data. Parallel passes take it most of the way, and one flood finishes it.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

inline constexpr int most_links = 26;
inline constexpr int beaten = 1 << 27;
inline constexpr int fresh = 1 << 28;      // beaten by the latest Spread, so its links are yet to be followed
inline constexpr int has_fresh = 1 << 29;  // on the first element of a row

// On the image, and its least value. A plateau at that value has a greater neighbour or is all there is, so
// it needs no links. None then leads outside.
struct Link {
  static constexpr const char* name = "link";
  using Network = Window<>;

  template <class V>
  struct State {
    V own, least;
    Like<V, int> code;
  };

  int closed_axes;  // on which the ends are beaten

  template <class V>
  BPLG_FN State<V> start(const Tuple<V, V>& centre) const {
    return {element<0>(centre), element<1>(centre), Like<V, int>(0)};
  }
  template <class V>
  BPLG_FN State<V> fold(const State<V>& state, const Tuple<V, V>& x, int tap) const {
    const auto found =
        bplg::select(x.first > state.own, int{beaten}, 0) | bplg::select(x.first == state.own, 1 << tap, 0);
    return {state.own, state.least, state.code | found};
  }
  template <class V, class At>
  BPLG_FN auto leave(const State<V>& state, const At& at) const {
    auto code = bplg::select(state.own > state.least, state.code, int{beaten});
    BPLG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < closed_axes)
        code =
            code | bplg::select(at.index(axis) == 0 || at.index(axis) == at.length(axis) - 1, int{beaten}, 0);
    }
    return code;
  }
};

// One step along every link.
struct Spread {
  static constexpr const char* name = "spread";
  using Network = Window<>;

  template <class V>
  BPLG_FN V start(const V& centre) const {
    return centre & ~fresh;
  }
  template <class V>
  BPLG_FN V fold(const V& code, const V& x, int tap) const {
    return code | bplg::select((code & (1 << tap | beaten)) == 1 << tap && (x & int{beaten}) != 0,
                               beaten | fresh, 0);
  }
};

struct UpdatesCodes {
  using Network = Serial<>;
  static constexpr bool branches = true;

  static SerialShape shape(int /*length*/) { return {0, 0, 0, 0, false, true}; }
};

// All the way along the links of one axis.
struct SpreadAlong : UpdatesCodes {
  static constexpr const char* name = "spread_along";

  int backward, forward;  // those links

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    int last = 0;
    const auto visit = [&](int i, int link) BPLG_INLINE {
      int code = line.read(i);
      if ((code & (link | beaten)) == link && (last & beaten) != 0) line.write(i, code |= beaten);
      last = code;
    };
    for (int i = 0; i < line.length; ++i) visit(i, backward);
    for (int i = line.length - 2; i >= 0; --i) visit(i, forward);
  }
};

struct FlagRows : UpdatesCodes {
  static constexpr const char* name = "flag_rows";

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    int all = 0;
    for (int i = 0; i < line.length; ++i) all |= line.read(i);
    if ((all & fresh) != 0) line.write(0, line.read(0) | has_fresh);
  }
};

// Its line is a whole image. An element joins the stack when it is beaten, so at most once.
struct Flood : UpdatesCodes {
  static constexpr const char* name = "flood";

  Table<int> offsets;  // of the taps
  int row;

  static SerialShape shape(int length) { return {0, 0, 0, length, false, true}; }

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    for (int first = 0; first < line.length; first += row) {
      if ((line.read(first) & has_fresh) == 0) continue;
      for (int i = first; i < first + row; ++i) {
        if ((line.read(i) & fresh) != 0) flood_from(line, i);
      }
    }
  }

 private:
  template <class Line>
  BPLG_FN void flood_from(const Line& line, int seed) const {
    for (int waiting = 0, i = seed;; i = line.state(--waiting)) {
      int links = line.read(i) & ((1 << most_links) - 1);
      for (int tap = 0; links != 0; ++tap, links >>= 1) {
        if ((links & 1) == 0) continue;
        const int next = i + line.load(offsets, tap), code = line.read(next);
        if ((code & beaten) != 0) continue;
        line.write(next, code | beaten);
        line.state(waiting++) = next;
      }
      if (waiting == 0) return;
    }
  }
};

struct Unbeaten {
  static constexpr const char* name = "unbeaten";
  using Network = Map;

  template <class V>
  BPLG_FN auto operator()(const V& code) const {
    return (code & int{beaten}) == 0;
  }
};

}  // namespace bplg::detail::imaging
