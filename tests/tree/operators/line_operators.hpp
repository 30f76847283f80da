// Tree operators that have nothing to do with linear systems.
#pragma once

#include <bplg/operator.hpp>

namespace tree_test {

// y[i] = the state before step i of s ← a[i] · s + b[i], from `seed`: an exclusive scan whose operation does
// not commute. It has only the required members.
struct Recurrence {
  using Network = bplg::Tree;
  unsigned seed;

  template <class V>
  struct Affine {
    V slope, offset;
  };

  template <class V>
  BPLG_FN Affine<V> start(const bplg::Tuple<V, V>& step) const {
    return {bplg::element<0>(step), bplg::element<1>(step)};
  }
  template <class V>
  BPLG_FN Affine<V> merge(Affine<V>& left, const Affine<V>& right, bplg::Cut /*cut*/) const {
    const Affine<V> saved = left;
    left = {right.slope * saved.slope, right.slope * saved.offset + right.offset};
    return saved;
  }
  template <class V>
  BPLG_FN V root(Affine<V>& /*all*/, bplg::Size /*length*/) const {
    return V(seed);
  }
  template <class V>
  BPLG_FN V split(V& state, const Affine<V>& left, bplg::Cut /*cut*/) const {
    return left.slope * state + left.offset;
  }
  template <class V>
  BPLG_FN V leave(const bplg::Tuple<V, V>& /*step*/, const V& state) const {
    return state;
  }
};

// y = x − mean(x). The mean is merged by the sizes of the cuts. A line with an |y| over `limit` is left
// pending or, by the `last` operator, filled with −1. Other lines get the code `name_code`.
struct Centre {
  using Network = bplg::Tree;
  double scale, limit;
  int name_code;
  bool last;

  static constexpr int refused = 9;

  template <class V>
  BPLG_FN V enter(const V& x) const {
    return x * scale;
  }
  template <class V>
  BPLG_FN V start(const V& x) const {
    return x;
  }
  template <class V>
  BPLG_FN V merge(V& left, const V& right, bplg::Cut cut) const {
    left =
        left + (right - left) * (static_cast<double>(cut.right) / static_cast<double>(cut.left + cut.right));
    return left;
  }
  template <class V>
  BPLG_FN V root(V& mean, bplg::Size /*length*/) const {
    return mean;
  }
  template <class V>
  BPLG_FN V split(V& mean, const V& /*saved*/, bplg::Cut /*cut*/) const {
    return mean;
  }
  template <class V>
  BPLG_FN V leave(const V& x, const V& mean) const {
    return x - mean;
  }
  template <class V>
  BPLG_FN V check(const V& x, const V& mean) const {
    return bplg::abs(x - mean);
  }
  template <class V>
  BPLG_FN V combine(const V& a, const V& b) const {
    return bplg::max(a, b);
  }
  BPLG_FN bplg::Verdict verdict(double /*mean*/, double furthest, bplg::Size /*length*/) const {
    if (furthest <= limit) return bplg::Verdict::keep(name_code);
    return last ? bplg::Verdict::blank(refused) : bplg::Verdict::retry();
  }
  template <class V>
  BPLG_FN V blank(int /*code*/) const {
    return -1;
  }
};

// From x and a table w: the running sum of w[i] · x[i], and where the element lies, as integers.
struct Located {
  using Network = bplg::Tree;
  static constexpr bool causal = true;
  bplg::Table<float> w;

  template <class V, class At>
  BPLG_FN V enter(const V& x, const At& at) const {
    return x * at.load(w, at.index);
  }
  template <class V>
  BPLG_FN V start(const V& x) const {
    return x;
  }
  template <class V>
  BPLG_FN V merge(V& left, const V& right, bplg::Cut /*cut*/) const {
    const V saved = left;
    left += right;
    return saved;
  }
  template <class V>
  BPLG_FN V root(V& /*total*/, bplg::Size /*length*/) const {
    return V(0);
  }
  template <class V>
  BPLG_FN V split(V& before, const V& left, bplg::Cut /*cut*/) const {
    return before + left;
  }
  template <class V, class At>
  BPLG_FN auto leave(const V& x, const V& before, const At& at) const {
    return bplg::tuple(before + x, bplg::convert<int>(at.index) + static_cast<int>(at.length),
                       bplg::convert<double>(at.problem) + bplg::convert<double>(x) * 0.0);
  }
};

// The greatest value of each line, and the first index at which it lies.
struct ArgMax {
  using Network = bplg::Tree;

  template <class V, class At>
  BPLG_FN auto enter(const V& x, const At& at) const {
    return bplg::tuple(x, bplg::convert<int>(at.index));
  }
  template <class Best>
  BPLG_FN Best start(const Best& one) const {
    return one;
  }
  template <class Best>
  BPLG_FN void merge(Best& left, const Best& right, bplg::Cut /*cut*/) const {
    left = bplg::select(bplg::element<0>(right) > bplg::element<0>(left), right, left);
  }
  template <class Best>
  BPLG_FN Best root(Best& best, bplg::Size /*length*/) const {
    return best;
  }
};

// y[i] = max(y[i − 1] + x[i], 0) / 2, as an operator that cannot merge.
struct Reservoir {
  using Network = bplg::Tree;
  static constexpr bool sequential = true;

  template <class V>
  BPLG_FN V start(const V& /*first*/) const {
    return V(0);
  }
  template <class V>
  BPLG_FN V fold(V& level, const V& x) const {
    return level = bplg::max(level + x, 0) / 2;
  }
  template <class V>
  BPLG_FN V root(V& level, bplg::Size /*length*/) const {
    return level;
  }
  template <class V>
  BPLG_FN void unfold(V& level, const V& saved, const V& /*x*/) const {
    level = saved;
  }
  template <class V>
  BPLG_FN V leave(const V& /*x*/, const V& level) const {
    return level;
  }
};

// y[i] = max(y[i − 1] · decay[i] + x[i], 0), where all lines have one `decay`. It gives up a line that ends
// over 1e6.
struct SharedDecay {
  using Network = bplg::Tree;
  static constexpr bool sequential = true;
  static constexpr int shared_inputs = 1;

  template <class V>
  BPLG_FN V start(const bplg::Tuple<V, V>& /*first*/) const {
    return V(0);
  }
  template <class V>
  BPLG_FN V fold(V& level, const bplg::Tuple<V, V>& step) const {
    return level = bplg::max(level * bplg::element<0>(step) + bplg::element<1>(step), 0);
  }
  template <class V>
  BPLG_FN auto accepts(const V& level, bplg::Size /*length*/) const {
    return level <= 1e6;
  }
  template <class V>
  BPLG_FN V root(V& level, bplg::Size /*length*/) const {
    return level;
  }
  template <class V>
  BPLG_FN void unfold(V& level, const V& saved, const bplg::Tuple<V, V>& /*step*/) const {
    level = saved;
  }
  template <class V>
  BPLG_FN V leave(const bplg::Tuple<V, V>& /*step*/, const V& level) const {
    return level;
  }
};

// An inclusive sum whose ranges go through Sklansky's circuit. A context is the sum of all before a range.
struct SklanskySum {
  using Network = bplg::Tree;

  struct AddLeft {
    using Network = bplg::Fan;
    template <class V>
    BPLG_FN V in_right(const V& self, const V& left_last, const V& /*right_first*/) const {
      return left_last + self;
    }
  };
  using Circuit = bplg::Circuit<AddLeft>;

  template <class V>
  BPLG_FN V start(const V& x) const {
    return x;
  }
  template <class V>
  BPLG_FN V merge(V& left, const V& right, bplg::Cut /*cut*/) const {
    const V saved = left;
    left += right;
    return saved;
  }
  template <class V>
  BPLG_FN V root(V& /*total*/, bplg::Size /*length*/) const {
    return V(0);
  }
  template <class V>
  BPLG_FN V split(V& before, const V& left, bplg::Cut /*cut*/) const {
    return before + left;
  }
  template <class V>
  BPLG_FN V open(const V& x, const V& before, bool is_first, bool /*is_last*/) const {
    return is_first ? V(before + x) : x;
  }
  template <class V>
  BPLG_FN V close(const V& left, const V& /*self*/, const V& /*right*/, const V& before, bool is_first,
                  bool /*is_last*/) const {
    return is_first ? before : left;
  }
  template <class V>
  BPLG_FN V leave(const V& x, const V& before) const {
    return before + x;
  }
};

struct Multiply {
  using Network = bplg::Map;
  template <class V>
  BPLG_FN V operator()(const V& x, const V& y) const {
    return x * y;
  }
};

struct AddIndex {
  using Network = bplg::Map;
  template <class V, class At>
  BPLG_FN V operator()(const V& x, const At& at) const {
    return x + bplg::convert<bplg::LaneOf<V>>(at.index);
  }
};

}  // namespace tree_test
