// Complex numbers whose parts are scalars or SIMD packs. With scalar parts the layout is std::complex's.
// The two sides of an operation may differ, so that a pack mixes with a scalar.
#pragma once

#include <bplg/core/traits.hpp>

namespace bplg {

/// A complex number whose parts are scalars or SIMD packs. With scalar parts it has the layout of
/// `std::complex`. It has `+`, `-`, `*`, `/` and their assigning forms, which mix it with reals and with
/// other complex numbers.
template <class T>
struct Complex {
  T re, im;  ///< the real and imaginary parts

  /// Converts each part, as from `Complex<Half>` to `Complex<float>`.
  template <class U>
  BPLG_FN explicit operator Complex<U>() const {
    return {static_cast<U>(re), static_cast<U>(im)};
  }
};

/// Whether `T` is a `Complex`.
template <class T>
inline constexpr bool is_complex = false;

template <class T>
inline constexpr bool is_complex<Complex<T>> = true;

/// A complex number from its parts; the conjugate; and |z|².
template <class T>
BPLG_FN Complex<T> complex(const T& re, const T& im) {
  return {re, im};
}
template <class T>
BPLG_FN Complex<T> conj(const Complex<T>& z) {
  return {z.re, -z.im};
}
template <class T>
BPLG_FN T norm(const Complex<T>& z) {
  return z.re * z.re + z.im * z.im;
}

template <class T>
BPLG_FN Complex<T> operator-(const Complex<T>& z) {
  return {-z.re, -z.im};
}

template <class A, class B>
BPLG_FN auto operator+(const Complex<A>& a, const Complex<B>& b) {
  return bplg::complex(a.re + b.re, a.im + b.im);
}

template <class A, class B>
BPLG_FN auto operator-(const Complex<A>& a, const Complex<B>& b) {
  return bplg::complex(a.re - b.re, a.im - b.im);
}

template <class A, class B>
BPLG_FN auto operator*(const Complex<A>& a, const Complex<B>& b) {
  return bplg::complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

namespace detail {

// What bplg::select is built on. pack.hpp has the overload for packs.
template <class T>
BPLG_FN T blend(bool condition, const T& yes, const T& no) {
  return condition ? yes : no;
}

}  // namespace detail

// By Smith's method, since |b|² would overflow or underflow long before the quotient does.
template <class A, class B>
BPLG_FN auto operator/(const Complex<A>& a, const Complex<B>& b) {
  using detail::blend;
  if constexpr (detail::same<decltype(b.re * 0.5F), B>) {
    const auto flat = blend(b.re < 0, -b.re, b.re) >= blend(b.im < 0, -b.im, b.im);
    const B large = blend(flat, b.re, b.im);
    const B small = blend(flat, b.im, b.re);
    const B ratio = small / large;
    return a * bplg::complex(blend(flat, B(1), ratio), -blend(flat, ratio, B(1))) / (large + small * ratio);
  } else {
    return a * bplg::conj(b) / bplg::norm(b);  // integers have no ratio
  }
}

template <class A, class B>
BPLG_FN Complex<A> operator+(const Complex<A>& a, const B& b) {
  return {A(a.re + b), a.im};
}

template <class A, class B>
BPLG_FN Complex<B> operator+(const A& a, const Complex<B>& b) {
  return b + a;
}

template <class A, class B>
BPLG_FN Complex<A> operator-(const Complex<A>& a, const B& b) {
  return {A(a.re - b), a.im};
}

template <class A, class B>
BPLG_FN Complex<B> operator-(const A& a, const Complex<B>& b) {
  return {B(a - b.re), -b.im};
}

template <class A, class B>
BPLG_FN auto operator*(const Complex<A>& a, const B& b) {
  return bplg::complex(a.re * b, a.im * b);
}

template <class A, class B>
BPLG_FN auto operator*(const A& a, const Complex<B>& b) {
  return b * a;
}

template <class A, class B>
BPLG_FN auto operator/(const Complex<A>& a, const B& b) {
  return bplg::complex(a.re / b, a.im / b);
}

template <class A, class B>
BPLG_FN auto operator/(const A& a, const Complex<B>& b) {
  const auto re = a * B(1);  // in the type in which the two meet
  return bplg::complex(re, decltype(re)(0)) / b;
}

template <class A, class B>
BPLG_FN Complex<A>& operator+=(Complex<A>& a, const B& b) {
  return a = a + b;
}

template <class A, class B>
BPLG_FN Complex<A>& operator-=(Complex<A>& a, const B& b) {
  return a = a - b;
}

template <class A, class B>
BPLG_FN Complex<A>& operator*=(Complex<A>& a, const B& b) {
  return a = a * b;
}

template <class A, class B>
BPLG_FN Complex<A>& operator/=(Complex<A>& a, const B& b) {
  return a = a / b;
}

}  // namespace bplg
