// The FFT's merge with a root of unity modulo p. Values are plain residues and constants are kept times
// 2^w, w being T's width, so that Montgomery's product a · b / 2^w of the two is a plain residue again.
// Nothing overflows for any odd p below 2^w.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail {

template <class T>
struct Residues {
  T p;
  T inverse;  // p · inverse = 1 mod 2^w

  template <class V>
  BPLG_FN V subtract(const V& a, const V& b) const {
    return a - b + bplg::select(a < b, p, T{0});
  }

  template <class V>
  BPLG_FN V add(const V& a, const V& b) const {
    return subtract<V>(a, p - b);
  }

  // For any a, and b below p. a · b − q · p has a low word of zero, so only the high words need subtracting.
  template <class A, class B>
  BPLG_FN auto multiply(const A& a, const B& b) const {
    return subtract(bplg::mul_high(a, b), bplg::mul_high(a * (b * inverse), p));
  }
};

template <class T>
struct NumberTheoretic : Residues<T> {
  static constexpr const char* name = "ntt";
  using Network = Merge<Interleaved>;
  using Radices = bplg::Radices<2, 3, 5>;
  using Weight = T;

  // The constants, times 2^w.
  T one;
  T root;        // ω
  T scale;       // 1 or N⁻¹
  T turn[2][5];  // the powers of the roots of order 3 and of order 5
  // An input with its top bit set is 2^w less than it reads, if it is signed: 2^w · scale, or else 0.
  T sign_worth;

  T power(T base, Size exponent) const {
    T result = one;
    for (; exponent != 0; exponent /= 2, base = this->multiply(base, base)) {
      if (exponent % 2 != 0) result = this->multiply(result, base);
    }
    return result;
  }

  T weight(int q, Node node) const {
    return power(root, q * node.index * (node.length / (node.radix * node.span)));
  }
  T advance(int q, Node node) const { return weight(q, node); }

  template <class A, class B>
  BPLG_FN auto compose(const A& a, const B& b) const {
    return this->multiply(a, b);
  }

  template <class V>
  BPLG_FN V enter(const V& x) const {
    return this->template subtract<V>(this->multiply(x, scale), -(x >> (8 * sizeof(T) - 1)) & sign_worth);
  }

  template <class V, int R, class At>
  BPLG_FN void operator()(V (&x)[R], const At& at) const {
    V term[R];
    BPLG_UNROLL
    for (int q = 0; q < R; ++q) term[q] = q == 0 || At::first ? x[q] : V(this->multiply(x[q], at.weight(q)));
    if constexpr (R == 2) {
      x[0] = this->add(term[0], term[1]);
      x[1] = this->subtract(term[0], term[1]);
    } else {
      BPLG_UNROLL
      for (int k = 0; k < R; ++k) {
        x[k] = term[0];
        BPLG_UNROLL
        for (int q = 1; q < R; ++q)
          x[k] = this->add(x[k], k == 0 ? term[q] : V(this->multiply(term[q], turn[R / 5][q * k % R])));
      }
    }
  }
};

}  // namespace bplg::detail
