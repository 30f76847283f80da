// Operators that hash all that they see. An element or a position out of place changes the result, exactly.
#pragma once

#include <bplg/operator.hpp>

namespace user {

template <class V, class W>
BPLG_FN V mix(const V& hash, const W& word) {
  const V product = (hash ^ bplg::convert<unsigned>(word)) * 0x9e3779b1U;
  return product ^ (product >> 15);
}

template <class V, class At>
BPLG_FN V mix_position(const V& hash, const At& at) {
  const auto uniform = static_cast<unsigned>(at.length * 1009 + at.span * 64 + at.stage);
  return mix(hash + bplg::convert<unsigned>(at.index) * 0x10001U +
                 bplg::convert<unsigned>(at.group) * 0x7001U +
                 bplg::convert<unsigned>(at.problem) * 0x3000005U,
             uniform);
}

struct Ends {
  template <class V, class At>
  BPLG_FN V enter(const V& x, const At& at) const {
    return x + bplg::convert<unsigned>(at.index) * 3U + bplg::convert<unsigned>(at.problem);
  }

  template <class V, class At>
  BPLG_FN V leave(const V& x, const At& at) const {
    return x ^ (bplg::convert<unsigned>(at.index) * 5U + bplg::convert<unsigned>(at.problem));
  }
};

template <class Which>
struct Probe : Ends {
  static constexpr const char* name = "probe";
  using Network = Which;
  static constexpr unsigned identity = 77;

  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], const At& at) const {
    x[0] = mix_position<V>(x[0] * 3U + x[1], at);
    x[1] += x[0] * 2U;
  }
};

template <class Active>
struct StencilProbe : Ends {
  using Network = bplg::Stencil<Active>;

  unsigned beyond;

  template <class S>
  BPLG_FN S boundary() const {
    return S(beyond);
  }

  template <class V, class At>
  BPLG_FN V operator()(const V& left, const V& self, const V& right, const At& at) const {
    return mix_position<V>(left * 3U + self + right * 7U, at);
  }
};

struct MirrorProbe {
  using Network = bplg::Mirror;
  using Weight = unsigned;
  static constexpr int weights = 2;

  static unsigned weight(int q, bplg::Node node) {
    return static_cast<unsigned>(node.index * 11 + node.length + q);
  }

  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], const At& at) const {
    x[0] = mix_position<V>(x[0] * 3U + x[1] + at.weight(0), at);
    x[1] += x[0] * 2U + at.weight(1);
  }
};

struct MapProbe {
  using Network = bplg::Map;

  bplg::Table<unsigned> salt;

  template <class V, class At>
  BPLG_FN V operator()(const V& x, const At& at) const {
    return mix_position<V>(x + at.load(salt, at.index), at);
  }
};

// A level of the Haar transform: the sums of neighbours, then their differences.
struct Haar {
  using Network = bplg::Route<bplg::Ports<bplg::Port<1, 2>>, bplg::Ports<bplg::Port<1>, bplg::Port<1>>>;

  bplg::Size misplaced;  // how far the differences are from where they belong

  bplg::Wiring wiring(bplg::Size n) const {
    const bplg::Size pairs = (n + 1) / 2;
    return {2 * pairs, pairs, {0}, {0, pairs + misplaced}};
  }

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[2], V (&y)[2], const At& /*at*/) const {
    y[0] = x[0] + x[1];
    y[1] = x[0] - x[1];
  }
};

// Node k takes two elements up from one offset and one down from another, on a line that wraps round.
struct Ring {
  using Network = bplg::Route<bplg::Ports<bplg::Port<1, 2>, bplg::Port<-1>>, bplg::Ports<bplg::Port<1>>>;

  bplg::Size up, down;

  bplg::Wiring wiring(bplg::Size n) const { return {n, n, {up, down}, {0}, true}; }

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[3], V (&y)[1], const At& /*at*/) const {
    y[0] = x[0] + 10 * x[1] + 100 * x[2];
  }
};

// Swaps elements 2k − 1 and 2k, on a line that wraps round. Its ports write where they read.
struct SwapOddPairs {
  using Pairs = bplg::Ports<bplg::Port<1, 2>>;
  using Network = bplg::Route<Pairs, Pairs>;

  bplg::Wiring wiring(bplg::Size n) const { return {n, n / 2 + 1, {-1}, {-1}, true}; }

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[2], V (&y)[2], const At& /*at*/) const {
    y[0] = x[1];
    y[1] = x[0];
  }
};

// Makes each pair of neighbours one element.
struct Gathering {
  using Network = bplg::Route<bplg::Ports<bplg::Port<1, 2>>, bplg::Ports<bplg::Port<1>>>;

  bplg::Wiring wiring(bplg::Size n) const { return {n / 2, n / 2, {0}, {0}}; }

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[2], V (&y)[1], const At& at) const {
    y[0] = mix_position<V>(x[0] * 3U + x[1], at);
  }
};

// Makes each element a pair of neighbours.
struct Scattering {
  using Network = bplg::Route<bplg::Ports<bplg::Port<1>>, bplg::Ports<bplg::Port<1, 2>>>;

  bplg::Wiring wiring(bplg::Size n) const { return {2 * n, n, {0}, {0}}; }

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[1], V (&y)[2], const At& at) const {
    y[0] = x[0];
    y[1] = mix_position<V>(x[0], at);
  }
};

struct Quotient {
  using Network = bplg::Map;

  template <class V, class W>
  BPLG_FN auto operator()(V x, W y) const {
    return x / y;
  }
};

}  // namespace user
