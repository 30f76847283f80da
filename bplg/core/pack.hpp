// A pack is W scalars that move in step, on the compiler's vector extensions. Host only.
//
// Nothing here names an instruction set: every function is inlined, and so compiled for that of its caller.
// Packs mix with each other and with scalars by C++'s rules, but for one: a scalar never widens a pack of
// floats, so x * 0.5 stays float. A comparison gives a Mask where scalars give a bool.
#pragma once

#include <bplg/core/lane_types.hpp>

// Clang fuses a * b + c only within one expression, and these operators are an expression each.
#if defined(__clang__)
#define BPLG_CONTRACT _Pragma("clang fp contract(fast)")
#else
#define BPLG_CONTRACT
#endif

namespace bplg::detail {

template <class T, int W>
struct VectorOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * W)));  // NOLINT(modernize-use-using): GCC needs it
  // For memory of any type and alignment.
  typedef T Loose __attribute__((vector_size(sizeof(T) * W), aligned(1), may_alias));  // NOLINT
};

template <int Bytes>
using SignedOf = Conditional<Bytes == 8, long long,
                             Conditional<Bytes == 4, int, Conditional<Bytes == 2, short, signed char>>>;

struct FromVector {};

template <class T, int W>
struct alignas(sizeof(T) * W) Pack {
  using Vector = typename VectorOf<T, W>::Type;

  Vector v;

  Pack() = default;
  BPLG_FN Pack(FromVector /*tag*/, const Vector& vector) : v(vector) {}

  // Not the default one, so that a call that is not inlined passes packs in memory, whichever instruction
  // sets its two sides were compiled for.
  BPLG_FN Pack(const Pack& other) : v(other.v) {}  // NOLINT(modernize-use-equals-default)

  // With that constructor and a trivial assignment, GCC would build `s = {f(s), g(s)}` in place, so that g
  // saw what f had written.
  // NOLINTNEXTLINE(modernize-use-equals-default,bugprone-unhandled-self-assignment)
  BPLG_FN Pack& operator=(const Pack& other) {
    v = other.v;
    return *this;
  }
  ~Pack() = default;

  // Conversions are implicit, as they are between scalars.
  template <class S, class = If<is_number<S>>>
  BPLG_FN Pack(S scalar) : Pack(static_cast<T>(scalar), IndicesTo<W>{}) {}  // NOLINT
  template <class U>
  BPLG_FN Pack(const Pack<U, W>& other) : v(__builtin_convertvector(other.v, Vector)) {}  // NOLINT

  // W consecutive scalars, at any alignment.
  static BPLG_FN Pack load(const void* from) {
    const Vector vector = *static_cast<const typename VectorOf<T, W>::Loose*>(from);
    return {FromVector{}, vector};
  }
  BPLG_FN void store(void* to) const { *static_cast<typename VectorOf<T, W>::Loose*>(to) = v; }

  // 0, 1, 2, …
  static BPLG_FN Pack lane_numbers() { return lane_numbers(IndicesTo<W>{}); }

  BPLG_FN T operator[](int lane) const { return v[lane]; }

  BPLG_FN Pack operator+() const { return *this; }
  BPLG_FN Pack operator-() const { return {FromVector{}, -v}; }
  BPLG_FN Pack operator~() const { return {FromVector{}, ~v}; }

 private:
  // GCC builds {x, x, …} a lane at a time in a function that is not itself compiled for vectors that wide.
  template <int... I>
  BPLG_FN Pack(T scalar, Indices<I...> /*lanes*/) {
    Vector first = {};
    first[0] = scalar;
    v = __builtin_shufflevector(first, first, (I * 0)...);
  }

  template <int... I>
  static BPLG_FN Pack lane_numbers(Indices<I...> /*lanes*/) {
    return {FromVector{}, Vector{static_cast<T>(I)...}};
  }
};

template <class T, int W>
struct LaneFacts<Pack<T, W>> {
  using Lane = T;
  static constexpr int count = W;
  template <class U>
  using Like = Pack<U, W>;
};

// The same bits as another type of pack.
template <class To, class T, int W>
BPLG_FN To reinterpret(const Pack<T, W>& x) {
  return {FromVector{}, reinterpret_cast<typename To::Vector>(x.v)};
}

// Lane l of the result is lane Choice::lane(l) of a followed by b.
template <class Choice, class T, int W, int... I>
BPLG_FN Pack<T, sizeof...(I)> shuffle(const Pack<T, W>& a, const Pack<T, W>& b, Indices<I...> /*lanes*/) {
  return {FromVector{}, __builtin_shufflevector(a.v, b.v, Int<Choice::lane(I)>::value...)};
}

template <int First>
struct LanesFrom {
  static constexpr int lane(int l) { return First + l; }
};

template <int Part, class T, int W>
BPLG_FN Pack<T, W / 2> half_of(const Pack<T, W>& x) {
  return shuffle<LanesFrom<Part * W / 2>>(x, x, IndicesTo<W / 2>{});
}

template <class T, int W>
BPLG_FN Pack<T, 2 * W> join(const Pack<T, W>& low, const Pack<T, W>& high) {
  return shuffle<LanesFrom<0>>(low, high, IndicesTo<2 * W>{});
}

// All ones in the lanes where a condition holds. Its lanes are as wide as those that were compared.
template <int Bytes, int W>
struct Mask {
  using Bits = Pack<SignedOf<Bytes>, W>;

  Bits bits;

  Mask() = default;
  BPLG_FN explicit Mask(const Bits& lanes) : bits(lanes) {}
  BPLG_FN Mask(bool holds) : bits(holds ? -1 : 0) {}  // NOLINT(google-explicit-constructor)
  template <int Other>
  BPLG_FN Mask(const Mask<Other, W>& other) : bits(other.bits) {}  // NOLINT(google-explicit-constructor)

  BPLG_FN bool operator[](int lane) const { return bits[lane] != 0; }
  BPLG_FN Mask operator!() const { return Mask(~bits); }

  template <class Bool, class = If<same<Bool, bool>>>
  explicit operator Bool() const {
    static_assert(never<Bool>, "bplg: on the CPU a value is a SIMD pack; use bplg::select in place of `if`");
    return false;
  }
};

template <int Bytes, int W>
struct LaneFacts<Mask<Bytes, W>> : LaneFacts<Pack<SignedOf<Bytes>, W>> {
  using Lane = bool;
};

template <class T>
inline constexpr bool is_mask = false;
template <int Bytes, int W>
inline constexpr bool is_mask<Mask<Bytes, W>> = true;

// Whether arithmetic takes T as a pack.
template <class T>
inline constexpr bool is_lanes = false;
template <class T, int W>
inline constexpr bool is_lanes<Pack<T, W>> = true;

template <class A, class B>
struct Mixing<A, B, If<is_lanes<A> && is_lanes<B>>> {
  using Type = Like<A, Mixed<LaneOf<A>, LaneOf<B>>>;
};
template <class A, class B>
struct Mixing<A, B, If<is_lanes<A> && is_number<B>>> {
  using Type = Like<A, Conditional<is_floating<LaneOf<A>>, LaneOf<A>, Mixed<LaneOf<A>, B>>>;
};
template <class A, class B>
struct Mixing<A, B, If<is_number<A> && is_lanes<B>>> : Mixing<B, A> {};
template <class A, class B>
struct Mixing<A, B, If<is_mask<A> && (is_mask<B> || same<B, bool>)>> {
  using Type = A;
};
template <class B>
struct Mixing<bool, B, If<is_mask<B>>> {
  using Type = B;
};

template <class A, class B>
using MixedPack = typename Mixing<A, B, If<is_lanes<A> || is_lanes<B>>>::Type;
template <class A, class B>
using MixedMask = typename Mixing<A, B, If<is_mask<A> || is_mask<B>>>::Type;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator

#define BPLG_PACK_ASSIGNMENT(op)                                       \
  template <class T, int W, class B, class = MixedPack<Pack<T, W>, B>> \
  BPLG_FN Pack<T, W>& operator op##=(Pack<T, W>& a, const B& b) {      \
    return a = a op b;                                                 \
  }

#define BPLG_PACK_ARITHMETIC(op)                                             \
  template <class T, int W>                                                  \
  BPLG_FN Pack<T, W> operator op(const Pack<T, W>& a, const Pack<T, W>& b) { \
    BPLG_CONTRACT                                                            \
    return {FromVector{}, a.v op b.v};                                       \
  }                                                                          \
  template <class A, class B, class P = MixedPack<A, B>>                     \
  BPLG_FN P operator op(const A& a, const B& b) {                            \
    return P(a) op P(b);                                                     \
  }                                                                          \
  BPLG_PACK_ASSIGNMENT(op)

// A spare lane may hold zero, by which an integer division would trap. Its result is dropped, so 1 will do.
#define BPLG_PACK_DIVISION(op)                                                                          \
  template <class A, class B, class P = MixedPack<A, B>>                                                \
  BPLG_FN P operator op(const A& a, const B& b) {                                                       \
    P divisor(b);                                                                                       \
    if constexpr (is_integer<LaneOf<P>> && !is_number<B>) divisor = blend(divisor == 0, P(1), divisor); \
    return {FromVector{}, P(a).v op divisor.v};                                                         \
  }                                                                                                     \
  BPLG_PACK_ASSIGNMENT(op)

// A shift has the type of its left side. One count for all lanes has instructions of its own.
#define BPLG_PACK_SHIFT(op)                                  \
  template <class A, class B, class = MixedPack<A, B>>       \
  BPLG_FN auto operator op(const A& a, const B& b) {         \
    using P = Like<MixedPack<A, B>, LaneOf<A>>;              \
    if constexpr (is_number<B>) {                            \
      return P(FromVector{}, P(a).v op static_cast<int>(b)); \
    } else {                                                 \
      return P(FromVector{}, P(a).v op P(b).v);              \
    }                                                        \
  }                                                          \
  BPLG_PACK_ASSIGNMENT(op)

// GCC compares vectors of over 32 bytes a lane at a time unless the comparison stands in a function compiled
// for AVX-512, so those go by halves.
#define BPLG_PACK_COMPARISON(op)                                                                        \
  template <class T, int W>                                                                             \
  BPLG_FN Mask<sizeof(T), W> operator op(const Pack<T, W>& a, const Pack<T, W>& b) {                    \
    using M = Mask<sizeof(T), W>;                                                                       \
    if constexpr (sizeof(a) > widest_comparison) {                                                      \
      return M(join((half_of<0>(a) op half_of<0>(b)).bits, (half_of<1>(a) op half_of<1>(b)).bits));     \
    } else {                                                                                            \
      return M(typename M::Bits(FromVector{}, reinterpret_cast<typename M::Bits::Vector>(a.v op b.v))); \
    }                                                                                                   \
  }                                                                                                     \
  template <class A, class B, class P = MixedPack<A, B>>                                                \
  BPLG_FN auto operator op(const A& a, const B& b) {                                                    \
    return P(a) op P(b);                                                                                \
  }

#define BPLG_MASK_LOGIC(op, expression)                  \
  template <class A, class B, class M = MixedMask<A, B>> \
  BPLG_FN M operator op(const A& left, const B& right) { \
    const typename M::Bits a = M(left).bits;             \
    const typename M::Bits b = M(right).bits;            \
    return M(expression);                                \
  }

// NOLINTEND(bugprone-macro-parentheses)

#if defined(__clang__)
inline constexpr unsigned widest_comparison = 128;
#else
inline constexpr unsigned widest_comparison = 32;
#endif

BPLG_PACK_ARITHMETIC(+)
BPLG_PACK_ARITHMETIC(-)
BPLG_PACK_ARITHMETIC(*)
BPLG_PACK_ARITHMETIC(&)
BPLG_PACK_ARITHMETIC(|)
BPLG_PACK_ARITHMETIC(^)
BPLG_PACK_DIVISION(/)
BPLG_PACK_DIVISION(%)
BPLG_PACK_SHIFT(<<)
BPLG_PACK_SHIFT(>>)
BPLG_PACK_COMPARISON(==)
BPLG_PACK_COMPARISON(!=)
BPLG_PACK_COMPARISON(<)
BPLG_PACK_COMPARISON(<=)
BPLG_PACK_COMPARISON(>)
BPLG_PACK_COMPARISON(>=)
BPLG_MASK_LOGIC(&&, a& b)
BPLG_MASK_LOGIC(||, a | b)
BPLG_MASK_LOGIC(==, ~(a ^ b))
BPLG_MASK_LOGIC(!=, a ^ b)

#undef BPLG_PACK_ASSIGNMENT
#undef BPLG_PACK_ARITHMETIC
#undef BPLG_PACK_DIVISION
#undef BPLG_PACK_SHIFT
#undef BPLG_PACK_COMPARISON
#undef BPLG_MASK_LOGIC

template <int Bytes, class T, int W>
BPLG_FN Pack<T, W> blend(const Mask<Bytes, W>& condition, const Pack<T, W>& yes, const Pack<T, W>& no) {
  using Bits = typename Mask<sizeof(T), W>::Bits;
  const Bits bits = condition.bits;
  if constexpr (sizeof(yes) > widest_comparison || sizeof(T) != Bytes) {
    return reinterpret<Pack<T, W>>((bits & reinterpret<Bits>(yes)) | (~bits & reinterpret<Bits>(no)));
  } else {
    return {FromVector{}, bits.v ? yes.v : no.v};
  }
}

// A compiler sees a minimum or a maximum in these, and so makes no mask. For floats of over 32 bytes GCC does
// not, and would compare a lane at a time.
template <class T, int W>
BPLG_FN Pack<T, W> lesser(const Pack<T, W>& a, const Pack<T, W>& b) {
  const auto x = a.v, y = b.v;
  return {FromVector{}, x < y ? x : y};
}
template <class T, int W>
BPLG_FN Pack<T, W> greater(const Pack<T, W>& a, const Pack<T, W>& b) {
  const auto x = a.v, y = b.v;
  return {FromVector{}, x > y ? x : y};
}

template <class T, int W>
BPLG_FN Pack<T, W> without_sign(const Pack<T, W>& x) {
  using Bits = typename Mask<sizeof(T), W>::Bits;
  return reinterpret<Pack<T, W>>(reinterpret<Bits>(x) & ~reinterpret<Bits>(Pack<T, W>(-T{0})));
}

template <class T, int W>
BPLG_FN Pack<T, W> with_sign_of(const Pack<T, W>& x, const Pack<T, W>& size) {
  using Bits = typename Mask<sizeof(T), W>::Bits;
  const Bits sign = reinterpret<Bits>(x) & reinterpret<Bits>(Pack<T, W>(-T{0}));
  return reinterpret<Pack<T, W>>(reinterpret<Bits>(without_sign(size)) | sign);
}

// std::trunc, for which SSE2 has no instruction. From `whole` up a number has no fraction bits, so adding it
// rounds. The inner without_sign keeps -ffast-math from cancelling the sum against the difference.
template <class T, int W>
BPLG_FN Pack<T, W> truncated(const Pack<T, W>& x) {
  constexpr T whole = sizeof(T) == 4 ? 0x1p23 : 0x1p52;
  const Pack<T, W> size = without_sign(x);
  const Pack<T, W> rounded = blend(size < whole, without_sign(size + whole) - whole, size);
  return with_sign_of(x, blend(rounded > size, rounded - 1, rounded));
}

template <class T, int W>
BPLG_FN bool any_bit(const Pack<T, W>& x) {
  if constexpr (sizeof(x) > 16) {
    return any_bit(half_of<0>(x) | half_of<1>(x));
  } else {
    const auto words = reinterpret<Pack<long long, sizeof(x) / 8>>(x);
    return (words[0] | words[sizeof(x) / 8 - 1]) != 0;
  }
}

// f of each lane, for what the vector extensions lack. Compilers turn the loop back into vector code.
template <class F, class T, int W, class... More>
BPLG_FN Pack<T, W> each_lane(F f, const Pack<T, W>& x, const More&... more) {
  T result[W];
  for (int lane = 0; lane < W; ++lane) result[lane] = f(x.v[lane], more.v[lane]...);
  return Pack<T, W>::load(result);
}

}  // namespace bplg::detail
