// Operators that carry tables or weights, and the maps of the pipelines' tests.
#pragma once

#include <bplg/operator.hpp>

namespace user {

// A 2 × 2 matrix for each node, by stage and then by node.
struct Layer {
  using Network = bplg::Merge<bplg::Halves>;

  bplg::Table<float> matrices;
  float gain;

  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], const At& at) const {
    const auto first = 4 * (at.stage * (at.length / 2) + at.group * at.span + at.index);
    const V upper = x[0] * at.load(matrices, first) + x[1] * at.load(matrices, first + 1);
    x[1] = (x[0] * at.load(matrices, first + 2) + x[1] * at.load(matrices, first + 3)) * gain;
    x[0] = upper * gain;
  }
};

// The DFT of a power of three, by decimation in frequency, with roots that the host reads through a pointer.
struct Ternary {
  using Network = bplg::Split<bplg::Interleaved>;
  using Weight = bplg::Complex<double>;

  const double* direction;

  Weight weight(int q, bplg::Node node) const;  // the host alone calls it, so it can live in a source file

  template <class V, class At>
  BPLG_FN void operator()(bplg::Complex<V> (&x)[3], const At& at) const {
    const bplg::Complex<V> middle = x[0] - (x[1] + x[2]) * 0.5;
    const bplg::Complex<V> side = (x[1] - x[2]) * bplg::Complex<double>{0, -0.8660254037844386};
    x[0] += x[1] + x[2];
    x[1] = (middle + side) * at.weight(1);
    x[2] = (middle - side) * at.weight(2);
  }
};

struct Window {
  using Network = bplg::Map;

  bplg::Table<float> taper;

  template <class V, class At>
  BPLG_FN V operator()(const V& x, const At& at) const {
    return x * at.load(taper, at.index);
  }
};

// A running sum of the elements times their entries of a table, at any length.
struct WeightedSum {
  using Network = bplg::Merge<bplg::Halves>;
  static constexpr float identity = 0;

  bplg::Table<float> factors;

  template <class V, class At>
  BPLG_FN bplg::Complex<V> enter(const V& x, const At& at) const {
    const V term = x * at.load(factors, at.index);
    return {term, term};  // the prefix and the total
  }

  template <class V>
  BPLG_FN V leave(const bplg::Complex<V>& sums) const {
    return sums.re;
  }

  template <class V, class At>
  BPLG_FN void operator()(bplg::Complex<V> (&s)[2], const At& /*at*/) const {
    s[1].re += s[0].im;
    s[0].im = s[1].im = s[0].im + s[1].im;
  }
};

struct Transcendental {
  using Network = bplg::Map;

  template <class V>
  BPLG_FN V operator()(const V& x) const {
    return bplg::exp(x) + 2 * bplg::log(x + 2) + 3 * bplg::sin(x) + 4 * bplg::cos(x);
  }
};

struct Power {
  using Network = bplg::Map;

  template <class V>
  BPLG_FN V operator()(const bplg::Complex<V>& z) const {
    return bplg::norm(z);
  }
};

struct Times {
  using Network = bplg::Map;

  template <class V, class W>
  BPLG_FN V operator()(const V& x, const W& factor) const {
    return x * factor;
  }
};

// An integer and a float in; a double and an integer out.
struct Tally {
  using Network = bplg::Map;

  template <class Count, class Price>
  BPLG_FN auto operator()(const Count& count, const Price& price) const {
    return bplg::tuple(bplg::convert<double>(count) * bplg::convert<double>(price),
                       bplg::select(price < 0, -count, count));
  }
};

}  // namespace user
