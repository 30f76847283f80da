// Paley's second construction gives a symmetric Hadamard matrix of order 2 (q + 1), for q = 5, 9 and 13:
//
//   P = C ⊗ [1 1; 1 −1] + I ⊗ [1 −1; −1 −1]
//
// C has a zero diagonal, and ones in the rest of its first row and column. Its other entries are
// C[1 + a][1 + b] = 1 if a − b is a square in the field of q elements, and −1 if not.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail {

// Whether C[i][j] is 1, off the diagonal. In the field of 9, a stands for a % 3 + (a / 3) √−1, modulo 3. Its
// squares are ±1 and ±√−1.
BPLG_FN constexpr bool paley_adds(int q, int i, int j) {
  if (i == 0 || j == 0) return true;
  const int a = i - 1, b = j - 1;
  if (q == 9) return a % 3 == b % 3 || a / 3 == b / 3;
  for (int root = 1; root < q; ++root) {
    if ((root * root + b) % q == a) return true;
  }
  return false;
}

template <int... I>
BPLG_FN Ports<Port<I * 0 + 1>...> forward_ports(Indices<I...> /*each*/);

// P ⊗ I: a node takes the same element of each of `Order` equal parts of the line.
template <int Order>
struct Paley {
  static constexpr const char* name = "paley";
  using Parts = decltype(forward_ports(IndicesTo<Order>{}));
  using Network = Route<Parts, Parts>;

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[Order], V (&y)[Order], const At& /*at*/) const {
    constexpr int pairs = Order / 2;
    V sums[pairs], differences[pairs];
    BPLG_UNROLL
    for (int i = 0; i < pairs; ++i) {
      sums[i] = x[2 * i] + x[2 * i + 1];
      differences[i] = x[2 * i] - x[2 * i + 1];
    }
    static_for<pairs>([&](auto row) BPLG_INLINE {
      constexpr int i = decltype(row)::value;
      constexpr unsigned adds = signs_of(i);
      V even = differences[i], odd = -sums[i];
      BPLG_UNROLL
      for (int j = 0; j < pairs; ++j) {
        if (j == i) continue;
        even = (adds >> j & 1) != 0 ? even + sums[j] : even - sums[j];
        odd = (adds >> j & 1) != 0 ? odd + differences[j] : odd - differences[j];
      }
      y[2 * i] = even;
      y[2 * i + 1] = odd;
    });
  }

 private:
  static BPLG_FN constexpr unsigned signs_of(int i) {
    unsigned adds = 0;
    for (int j = 0; j < Order / 2; ++j) adds |= paley_adds(Order / 2 - 1, i, j) ? 1U << j : 0;
    return adds;
  }
};

}  // namespace bplg::detail
