/// What an operator may do to a value besides arithmetic. Each function takes scalars and SIMD packs alike.
/// Where it has several arguments, any of them may be a plain scalar. Conditions combine with `&&`, `||` and
/// `!`.
#pragma once

#include <bplg/core/lane_types.hpp>
#include <bplg/core/tuple.hpp>

#if !defined(__CUDACC__) && !defined(BPLG_OPENCL)
#include <bplg/core/ramp.hpp>
#endif

namespace bplg {
namespace detail {

// A value that holds its lanes, as an index need not.
template <class V>
using Plain = Like<V, LaneOf<V>>;

// Whether `lesser` and `greater` take them.
template <class A, class B>
inline constexpr bool are_ordered_packs = is_pack<A>&& same<A, Plain<A>>&& same<A, B> &&
                                          (is_integer<LaneOf<A>> || sizeof(A) <= 32);

// x as a `To`: scalars spread over the lanes, and reals become complex.
template <class To, class From>
BPLG_FN To as(const From& x) {
  if constexpr (same<To, From>) {
    return x;
  } else if constexpr (is_complex<To> && is_complex<From>) {
    return {as<decltype(To::re)>(x.re), as<decltype(To::re)>(x.im)};
  } else if constexpr (is_complex<To>) {
    return {as<decltype(To::re)>(x), as<decltype(To::re)>(0)};
  } else {
    return static_cast<To>(x);
  }
}

template <class T>
inline constexpr bool is_tuple = false;
template <class... T>
inline constexpr bool is_tuple<Tuple<T...>> = true;

template <class Condition, class A, class B>
BPLG_FN auto select_lanes(const Condition& condition, const A& yes, const B& no);

}  // namespace detail

/// An operator's `if`. In each lane it gives `yes` where the condition holds, and `no` elsewhere. The two may
/// be numbers, conditions, complex numbers, tuples, or structs of one type whose fields are all `V`.
template <class Condition, class A, class B>
BPLG_FN auto select(const Condition& condition, const A& yes, const B& no) {
  using Result = detail::Mixed<A, B>;
  if constexpr (is_pack<Condition>) {
    return detail::select_lanes(condition, detail::as<Result>(yes), detail::as<Result>(no));
  } else if constexpr (detail::same<A, B>) {
    return condition ? yes : no;
  } else {
    return condition ? detail::as<Result>(yes) : detail::as<Result>(no);
  }
}

/// The smaller and the larger of two values. If either is NaN, both give `a`, unlike fminf and fmaxf.
template <class A, class B>
BPLG_FN auto min(const A& a, const B& b) {
  if constexpr (detail::are_ordered_packs<A, B>) {
    return lesser(b, a);
  } else {
    return bplg::select(b < a, b, a);
  }
}
template <class A, class B>
BPLG_FN auto max(const A& a, const B& b) {
  if constexpr (detail::are_ordered_packs<A, B>) {
    return greater(b, a);
  } else {
    return bplg::select(a < b, b, a);
  }
}

/// Converts each lane to a `T`, as `static_cast` does. It takes indices, conditions and complex numbers too.
template <class T, class V>
BPLG_FN auto convert(const V& x) {
  if constexpr (is_complex<V>) {
    return bplg::complex(bplg::convert<T>(x.re), bplg::convert<T>(x.im));
  } else if constexpr (detail::same<LaneOf<V>, bool>) {
    return bplg::select(x, T{1}, T{0});
  } else {
    return static_cast<Like<V, T>>(x);
  }
}

/// The absolute value of a real number or an integer.
template <class V>
BPLG_FN auto abs(const V& x) {
  using T = LaneOf<V>;
  if constexpr (!detail::is_floating<T>) {
    return bplg::select(x < T{0}, -x, x);
  } else if constexpr (is_pack<V>) {
    return without_sign(x);
  } else {
#if defined(__CUDA_ARCH__)
    return static_cast<T>(sizeof(T) == 4 ? ::fabsf(x) : ::fabs(x));
#else
    if constexpr (sizeof(T) > 8) {
      return __builtin_fabsl(x);
    } else {
      return static_cast<T>(__builtin_fabs(x));
    }
#endif
  }
}

// The body of a function of real floating point, whose arguments are of type V. On the CPU it calls the C
// library for each lane, unless the processor has an instruction. Only the references use long
// double.
#if defined(__CUDA_ARCH__)
#define BPLG_FROM_LIBM(name, suffix) ::name##suffix
#define BPLG_LONG_FROM_LIBM(name) ::name
#else
#define BPLG_FROM_LIBM(name, suffix) __builtin_##name##suffix
#define BPLG_LONG_FROM_LIBM(name) __builtin_##name##l
#endif
#define BPLG_RETURN_FROM_LIBM(name, ...)                                                         \
  static_assert(detail::is_floating<LaneOf<V>> && !is_complex<V>,                                \
                "bplg: " #name " takes real floating point");                                    \
  if constexpr (is_pack<V>) {                                                                    \
    return each_lane([](auto... lane) BPLG_INLINE { return bplg::name(lane...); }, __VA_ARGS__); \
  } else if constexpr (sizeof(V) == 4) {                                                         \
    return BPLG_FROM_LIBM(name, f)(__VA_ARGS__);                                                 \
  } else if constexpr (sizeof(V) == 8) {                                                         \
    return BPLG_FROM_LIBM(name, )(__VA_ARGS__);                                                  \
  } else {                                                                                       \
    return BPLG_LONG_FROM_LIBM(name)(__VA_ARGS__);                                               \
  }

/// The square root of a real floating-point value.
template <class V>
BPLG_FN V sqrt(const V& x) {
  BPLG_RETURN_FROM_LIBM(sqrt, x)
}

/// As in `<cmath>`, for real floating-point values. On the CPU they call the C library for each lane, so they
/// are far slower than arithmetic.
template <class V>
BPLG_FN V exp(const V& x) {
  BPLG_RETURN_FROM_LIBM(exp, x)
}
template <class V>
BPLG_FN V log(const V& x) {
  BPLG_RETURN_FROM_LIBM(log, x)
}
template <class V>
BPLG_FN V sin(const V& x) {
  BPLG_RETURN_FROM_LIBM(sin, x)
}
template <class V>
BPLG_FN V cos(const V& x) {
  BPLG_RETURN_FROM_LIBM(cos, x)
}
template <class V>
BPLG_FN V tanh(const V& x) {
  BPLG_RETURN_FROM_LIBM(tanh, x)
}
template <class A, class B, class V = detail::Mixed<A, B>>
BPLG_FN V pow(const A& base, const B& exponent) {
  BPLG_RETURN_FROM_LIBM(pow, V(base), V(exponent))
}
template <class A, class B, class V = detail::Mixed<A, B>>
BPLG_FN V atan2(const A& y, const B& x) {
  BPLG_RETURN_FROM_LIBM(atan2, V(y), V(x))
}

/// a · b + c with one rounding, which is slow on a processor without that instruction. Where a second
/// rounding does no harm, write `a * b + c`: compilers fuse it if they can.
template <class A, class B, class C, class V = detail::Mixed<detail::Mixed<A, B>, C>>
BPLG_FN V fma(const A& a, const B& b, const C& c) {
  BPLG_RETURN_FROM_LIBM(fma, V(a), V(b), V(c))
}

/// Round down, or to the nearest integer. Halves go away from zero, as in `std::round`.
template <class V>
BPLG_FN V floor(const V& x) {
  if constexpr (is_pack<V> && detail::is_floating<LaneOf<V>> && !is_complex<V>) {
    const V whole = truncated(x);
    return bplg::select(whole > x, whole - 1, whole);
  } else {
    BPLG_RETURN_FROM_LIBM(floor, x)
  }
}
template <class V>
BPLG_FN V round(const V& x) {
  if constexpr (is_pack<V> && detail::is_floating<LaneOf<V>> && !is_complex<V>) {
    const V size = without_sign(x);
    const V whole = truncated(size);
    return with_sign_of(x, bplg::select(size - whole >= 0.5, whole + 1, whole));
  } else {
    BPLG_RETURN_FROM_LIBM(round, x)
  }
}

#undef BPLG_RETURN_FROM_LIBM
#undef BPLG_FROM_LIBM
#undef BPLG_LONG_FROM_LIBM

/// Conditions on a real or complex value.
template <class V>
BPLG_FN auto is_nan(const V& x) {
  if constexpr (is_complex<V>) {
    return bplg::is_nan(x.re) || bplg::is_nan(x.im);
  } else {
    return x != x;  // NOLINT(misc-redundant-expression)
  }
}
template <class V>
BPLG_FN auto is_finite(const V& x) {
  using T = LaneOf<V>;
  if constexpr (is_complex<V>) {
    return bplg::is_finite(x.re) && bplg::is_finite(x.im);
  } else if constexpr (detail::is_floating<T>) {
    return bplg::abs(x) <= static_cast<T>(sizeof(T) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023);
  } else {
    return !bplg::is_nan(x);
  }
}

/// The upper half of the double-width product of two unsigned 32- or 64-bit integers.
template <class A, class B>
BPLG_FN auto mul_high(const A& a, const B& b) {
  using V = detail::Mixed<A, B>;
  using T = LaneOf<V>;
  static_assert(detail::is_integer<T> && T(-1) > T(0), "bplg: mul_high takes unsigned integers");
  if constexpr (is_pack<V>) {
    return each_lane([](T x, T y) BPLG_INLINE { return bplg::mul_high(x, y); }, V(a), V(b));
  } else if constexpr (sizeof(T) == 4) {
    return static_cast<T>(static_cast<unsigned long long>(T(a)) * T(b) >> 32);
  } else {
#if defined(__CUDA_ARCH__)
    return static_cast<T>(__umul64hi(a, b));
#elif defined(BPLG_OPENCL)
    return static_cast<T>(::opencl::mul_hi(a, b));
#else
    return static_cast<T>(static_cast<__uint128_t>(T(a)) * T(b) >> 64);
#endif
  }
}

namespace detail {

// Whether a condition holds in any lane, or in all. Not for operators: a result that depends on them depends
// on which problems share a pack.
template <class Condition>
BPLG_FN bool any(const Condition& condition) {
  if constexpr (is_pack<Condition>) {
    return any_bit(condition.bits);
  } else {
    return condition;
  }
}

template <class Condition>
BPLG_FN bool all(const Condition& condition) {
  return !detail::any(!condition);
}

#if !defined(__CUDACC__) && !defined(BPLG_OPENCL)
template <class Condition, class A, class B>
BPLG_FN auto select_lanes(const Condition& condition, const A& yes, const B& no) {
  if constexpr (is_complex<A>) {
    return bplg::complex(select_lanes(condition, yes.re, no.re), select_lanes(condition, yes.im, no.im));
  } else if constexpr (is_tuple<A>) {
    A result;
    static_for<Members<A>::count>([&](auto member) BPLG_INLINE {
      constexpr int i = decltype(member)::value;
      element<i>(result) = select_lanes(condition, element<i>(yes), element<i>(no));
    });
    return result;
  } else if constexpr (same<LaneOf<A>, bool>) {
    return (condition && yes) || (!condition && no);
  } else if constexpr (is_number<A> || is_lanes<A>) {
    using P = Like<Condition, LaneOf<A>>;
    return blend(condition, P(yes), P(no));
  } else {
    static_assert(is_pack<A>, "bplg: select takes a struct only if it is a template on V alone");
    using P = Plain<A>;
    A result;
    BPLG_UNROLL
    for (unsigned field = 0; field < sizeof(A) / sizeof(P); ++field) {
      blend(condition, P::load(reinterpret_cast<const P*>(&yes) + field),
            P::load(reinterpret_cast<const P*>(&no) + field))
          .store(reinterpret_cast<P*>(&result) + field);
    }
    return result;
  }
}
#endif

}  // namespace detail
}  // namespace bplg
