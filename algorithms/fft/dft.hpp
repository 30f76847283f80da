// X[k] = Σ x[j] e^(−2πi jk / R) for a few values in registers, in place and in natural order.
#pragma once

#include <bplg/algorithms/fft/roots.hpp>

namespace bplg::detail {

// z · e^(−2πi K / N), with no multiplication at a quarter turn and two at an eighth.
template <class T, int K, int N, class V>
BPLG_FN Complex<V> rotate(const Complex<V>& z) {
  constexpr Complex<double> w = constant_root(K % N, N);
  constexpr T c = static_cast<T>(w.re);
  constexpr T s = static_cast<T>(w.im);
  if constexpr (s == 0) {
    return c > 0 ? z : -z;
  } else if constexpr (c == 0) {
    return s > 0 ? Complex<V>{-z.im, z.re} : Complex<V>{z.im, -z.re};
  } else if constexpr (8 * K % N == 0) {
    return (c * s > 0 ? Complex<V>{z.re - z.im, z.im + z.re} : Complex<V>{z.re + z.im, z.im - z.re}) * c;
  } else {
    return z * Complex<T>{c, s};
  }
}

// The first factor that a DFT of length n is split by: the whole power of its least prime if there are other
// primes too, since coprime factors need no rotations between them. It is n itself for a prime.
BPLG_FN constexpr int first_factor(int n) {
  int prime = 2;
  while (n % prime != 0) ++prime;
  int power = prime;
  while (n % (power * prime) == 0) power *= prime;
  return power < n ? power : (n > 8 && prime == 2 ? 4 : prime);
}

// The k below a · b that leaves ka modulo a and kb modulo b.
BPLG_FN constexpr int with_remainders(int ka, int a, int kb, int b) {
  while (ka % b != kb) ka += a;
  return ka;
}

template <class T, class V, int R>
BPLG_FN void dft(Complex<V> (&x)[R]);

// e^(−2πi jk / R), for j and k from 1 to R / 2.
template <class T, int R>
struct PrimeRoots {
  Complex<T> at[R / 2][R / 2] = {};

  BPLG_FN constexpr PrimeRoots() {
    for (int k = 0; k < R / 2; ++k) {
      for (int j = 0; j < R / 2; ++j) {
        const Complex<double> w = constant_root((j + 1) * (k + 1) % R, R);
        at[k][j] = {static_cast<T>(w.re), static_cast<T>(w.im)};
      }
    }
  }
};
template <class T, int R>
inline constexpr PrimeRoots<T, R> prime_roots;

// An odd prime: x[j] and x[R − j] share their cosines and sines, and so do X[k] and X[R − k].
template <class T, class V, int R>
BPLG_FN void dft_of_prime(Complex<V> (&x)[R]) {
  constexpr int half = R / 2;
  const Complex<V> first = x[0];
  Complex<V> sum[half];
  Complex<V> difference[half];
  BPLG_UNROLL
  for (int j = 0; j < half; ++j) {
    sum[j] = x[j + 1] + x[R - 1 - j];
    difference[j] = x[j + 1] - x[R - 1 - j];
    x[0] += sum[j];
  }
  const auto bins = [&](int k, const auto& root_at) BPLG_INLINE {
    Complex<V> even = first;
    Complex<V> odd;
    static_for<half>([&](auto column) BPLG_INLINE {
      constexpr int j = decltype(column)::value;
      const Complex<T> w = root_at(column);
      even += sum[j] * w.re;
      if constexpr (j == 0) {
        odd = difference[j] * w.im;
      } else {
        odd += difference[j] * w.im;
      }
    });
    x[k] = {even.re - odd.im, even.im + odd.re};
    x[R - k] = {even.re + odd.im, even.im - odd.re};
  };
  // A CPU cannot keep so many values in registers anyway, and a loop takes far less time to compile.
  if constexpr (is_pack<V> && R > 13) {
    for (int k = 0; k < half; ++k)
      bins(k + 1, [k](auto column) BPLG_INLINE { return prime_roots<T, R>.at[k][decltype(column)::value]; });
  } else {
    static_for<half>([&](auto row) BPLG_INLINE {
      constexpr int k = decltype(row)::value + 1;
      bins(k, [](auto column) BPLG_INLINE {
        constexpr Complex<double> w =
            constant_root((decltype(column)::value + 1) * (decltype(row)::value + 1) % R, R);
        return Complex<T>{static_cast<T>(w.re), static_cast<T>(w.im)};
      });
    });
  }
}

// R = A · B: B transforms of length A, then A of length B. Good–Thomas if A and B are coprime, else
// Cooley–Tukey.
template <class T, int A, class V, int R>
BPLG_FN void dft_of_product(Complex<V> (&x)[R]) {
  constexpr int B = R / A;
  constexpr bool coprime = A % B != 0 && B % A != 0;
  Complex<V> part[B][A];
  BPLG_UNROLL
  for (int b = 0; b < B; ++b) {
    BPLG_UNROLL
    for (int a = 0; a < A; ++a) part[b][a] = x[(a * B + (coprime ? b * A : b)) % R];
    dft<T>(part[b]);
  }
  static_for<A>([&](auto row) BPLG_INLINE {
    constexpr int a = decltype(row)::value;
    Complex<V> y[B];
    static_for<B>([&](auto column) BPLG_INLINE {
      constexpr int b = decltype(column)::value;
      y[b] = rotate < T, coprime ? 0 : a * b, R > (part[b][a]);
    });
    dft<T>(y);
    static_for<B>([&](auto column) BPLG_INLINE {
      constexpr int b = decltype(column)::value;
      constexpr int k = coprime ? with_remainders(a, A, b, B) : a + A * b;
      x[k] = y[b];
    });
  });
}

// T is the precision of the constants.
template <class T, class V, int R>
BPLG_FN void dft(Complex<V> (&x)[R]) {
  if constexpr (R == 2) {
    const Complex<V> first = x[0];
    x[0] = first + x[1];
    x[1] = first - x[1];
  } else if constexpr (first_factor(R) == R) {
    dft_of_prime<T>(x);
  } else {
    dft_of_product<T, first_factor(R)>(x);
  }
}

}  // namespace bplg::detail
