// Frozen at release 0.1: an operator on each network, with each optional part.
#pragma once

#include <bplg/operator.hpp>

namespace frozen {

// The running sum of the elements, each times its entry of a table, at any length.
struct WeightedSum {
  using Network = bplg::Merge<bplg::Halves>;
  static constexpr const char* name = "weighted_sum";
  static constexpr double identity = 0;

  bplg::Table<double> factors;

  template <class V>
  struct State {
    V prefix, total;
  };

  template <class V, class At>
  BPLG_FN State<V> enter(V x, At at) const {
    const V term = x * at.load(factors, at.index);
    return {term, term};
  }

  template <class V>
  BPLG_FN V leave(State<V> s) const {
    return s.prefix;
  }

  template <class V, class At>
  BPLG_FN void operator()(State<V> (&s)[2], At /*at*/) const {
    s[1].prefix += s[0].total;
    s[0].total = s[1].total = s[0].total + s[1].total;
  }
};

// A Fourier transform of length 4, whose roots are the powers of −i.
template <class Steps>
struct Quarters {
  using Network = Steps;
  using Radices = bplg::Radices<2>;
  using Weight = bplg::Complex<double>;

  bool merges = true;

  Weight weight(int q, bplg::Node node) const {
    const Weight roots[] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
    return roots[q * node.index * node.length / (node.span * node.radix) % 4];
  }
  Weight advance(int q, bplg::Node node) const { return weight(q, node); }

  template <class W>
  static BPLG_FN W compose(W a, W b) {
    return a * b;
  }

  bool has_plain_ends() const { return true; }

  template <class V>
  BPLG_FN V enter(V x) const {
    return x;
  }

  template <class V, class At>
  BPLG_FN V leave(V x, At /*at*/) const {
    return x;
  }

  template <class V, int R, class At>
  BPLG_FN void operator()(V (&x)[R], At at) const {
    if (merges) x[1] *= at.weight(1);
    const V difference = x[0] - x[1];
    x[0] += x[1];
    x[1] = difference;
    if (!merges) x[1] *= at.weight(1);
  }
};

// Each stage appends a digit to the lesser element of a node: where that node is.
struct Trace {
  using Network = bplg::Split<bplg::Halves>;

  template <class V>
  V identity() const {
    return V{};
  }

  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], At at) const {
    x[0] =
        10 * x[0] + bplg::convert<double>(at.length + at.span + at.stage + at.index + at.group + at.problem);
  }
};

// An updated element adds its left neighbour.
template <class Steps>
struct AddLeft {
  using Network = Steps;

  template <class S>
  BPLG_FN S boundary() const {
    return S(0);
  }

  template <class V, class At>
  BPLG_FN V operator()(V left, V self, V /*right*/, At /*at*/) const {
    return left + self;
  }
};

// Element k gains k times element N − k.
struct Reflect {
  using Network = bplg::Mirror;
  using Weight = double;
  static constexpr int weights = 1;

  Weight weight(int /*q*/, bplg::Node node) const { return static_cast<double>(node.index); }

  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], At at) const {
    x[0] += x[1] * at.weight(0);
  }
};

// Pairs of neighbours from element 1, round the end, as complex numbers in reverse order.
struct Pairs {
  using Network = bplg::Route<bplg::Ports<bplg::Port<1, 2>>, bplg::Ports<bplg::Port<-1>>>;
  template <class V>
  using Output = bplg::Complex<V>;

  bplg::Wiring wiring(bplg::Size n) const { return {n / 2, n / 2, {1}, {n / 2 - 1}, true}; }

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[2], Output<V> (&y)[1], At /*at*/) const {
    y[0] = bplg::complex(x[0], x[1]);
  }
};

// Two values, from a zip or with one riding along, to their least and their greatest.
struct Order {
  using Network = bplg::Map;

  template <class V>
  BPLG_FN auto operator()(V a, V b) const {
    return bplg::tuple(bplg::min(a, b), bplg::max(a, b));
  }
};

struct Hold {
  template <class V>
  BPLG_FN V operator()(V earlier, V later) const {
    return bplg::select(later == 0, earlier, later);
  }
};

BPLG_ANYWHERE constexpr int doublings() { return 2; }

// 4 (|x| + 2) for a finite x, by way of every function.
struct Functions {
  using Network = bplg::Map;

  template <class V>
  BPLG_FN V operator()(V x) const {
    const auto square = [](auto y) BPLG_INLINE { return y * y; };
    const V one = square(bplg::sin(x)) + square(bplg::cos(x));
    const bplg::Like<V, bplg::LaneOf<V>> size = bplg::sqrt(bplg::norm(bplg::conj(bplg::Complex<V>{x, V(0)})));
    V sum = bplg::fma(one, 2, bplg::exp(bplg::log(bplg::abs(size))));
    constexpr int count = doublings();
    BPLG_UNROLL
    for (int i = 0; i < count; ++i) sum += sum;
    return bplg::select(bplg::is_finite(x) && !bplg::is_nan(x), sum, 0);
  }
};

}  // namespace frozen
