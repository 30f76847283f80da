// For the operators that the Python package prints: NumPy's meaning of what C++ leaves undefined, or lacks.
// Both arguments of a function have one type of lane.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::numpy {

// x, with a T in each of the lanes that V has. V may be a Tuple.
template <class V, class T, class X>
BPLG_FN auto spread(const X& x) {
  using First = detail::MemberOf<V, 0>;
  if constexpr (is_complex<T>) {
    return detail::as<Complex<Like<First, LaneOf<T>>>>(x);
  } else {
    return detail::as<Like<First, T>>(x);
  }
}
template <class V, class T>
using Spread = decltype(spread<V, T>(T{}));

template <class A, class B>
BPLG_FN auto complex(const A& re, const B& im) {
  using V = detail::Mixed<A, B>;
  return bplg::complex(V(re), V(im));
}

// Signed integers wrap around, as only unsigned ones may.
template <class A>
BPLG_FN auto bits(const A& a) {
  return bplg::convert<detail::Conditional<sizeof(LaneOf<A>) == 4, unsigned, unsigned long long>>(a);
}
template <class A, class B>
BPLG_FN auto add(const A& a, const B& b) {
  return bplg::convert<LaneOf<A>>(bits(a) + bits(b));
}
template <class A, class B>
BPLG_FN auto subtract(const A& a, const B& b) {
  return bplg::convert<LaneOf<A>>(bits(a) - bits(b));
}
template <class A, class B>
BPLG_FN auto multiply(const A& a, const B& b) {
  return bplg::convert<LaneOf<A>>(bits(a) * bits(b));
}
template <class A>
BPLG_FN auto negative(const A& a) {
  return subtract(LaneOf<A>{0}, a);
}

// A count that is negative, or not under the width, shifts every bit out.
template <class A, class B, class T = LaneOf<A>>
BPLG_FN auto left_shift(const A& a, const B& count) {
  constexpr LaneOf<decltype(bits(a))> last = sizeof(T) * 8 - 1;
  return bplg::select(bits(count) > last, T{0}, bplg::convert<T>(bits(a) << (bits(count) & last)));
}
template <class A, class B, class T = LaneOf<A>>
BPLG_FN auto right_shift(const A& a, const B& count) {
  constexpr LaneOf<decltype(bits(a))> last = sizeof(T) * 8 - 1;
  const auto shifted = a >> bplg::convert<T>(bplg::min(bits(count), last));
  if constexpr (T(-1) < T(0)) {
    return shifted;
  } else {
    return bplg::select(bits(count) > last, T{0}, shifted);
  }
}

// The quotient is rounded down, so the remainder has the divisor's sign. Division by zero gives zero.
template <class A, class B, class T = LaneOf<A>>
BPLG_FN auto remainder(const A& a, const B& b) {
  if constexpr (T(-1) < T(0)) {
    const auto rest = a % bplg::select(b == T{0} || b == T{-1}, T{1}, b);
    return rest + bplg::select(rest != T{0} && (rest ^ b) < T{0}, b, T{0});
  } else {
    return a % bplg::max(b, T{1});
  }
}
template <class A, class B, class T = LaneOf<A>>
BPLG_FN auto floor_divide(const A& a, const B& b) {
  if constexpr (T(-1) < T(0)) {
    const auto is_unit = b == T{0} || b == T{-1};
    const auto divisor = bplg::select(is_unit, T{1}, b);
    const auto quotient = a / divisor;
    const auto down = bplg::convert<T>(quotient * divisor != a && (a ^ divisor) < T{0});
    return bplg::select(is_unit, multiply(a, b), quotient - down);
  } else {
    return bplg::select(b == T{0}, T{0}, a / bplg::max(b, T{1}));
  }
}

// The squares of the parts would overflow or underflow long before the result does. An infinite part
// outweighs a NaN.
template <class V, class T = LaneOf<V>>
BPLG_FN V abs(const Complex<V>& z) {
  const V re = bplg::abs(z.re), im = bplg::abs(z.im);
  const V large = bplg::max(re, im), ratio = bplg::min(re, im) / large;
  const V special =
      bplg::select(re + re == re && re > T{0}, re, bplg::select(im + im == im && im > T{0}, im, re + im));
  return bplg::select(ratio <= T{1} && re <= large && im <= large, large * bplg::sqrt(T{1} + ratio * ratio),
                      special);
}

// Unlike a multiple of log, these are exact at the powers of their base.
template <int Base, class V>
BPLG_FN V logarithm(const V& x) {
  if constexpr (is_pack<V>) {
    return each_lane([](auto lane) BPLG_INLINE { return logarithm<Base>(lane); }, x);
  } else {
#if defined(__CUDA_ARCH__)
    // CUDA's may be an ulp off there, so that the floor of log2(8) would be 2.
    const V y = Base == 2 ? ::log2(x) : ::log10(x), n = ::rint(y);
    if (!(bplg::abs(y - n) < V(1e-4))) return y;
    const double power = Base == 2 ? ::exp2(n) : n < 0 ? 1 / ::exp10(-double{n}) : ::exp10(double{n});
    return V(power) == x ? n : y;
#else
    if constexpr (sizeof(V) == 4) {
      return Base == 2 ? __builtin_log2f(x) : __builtin_log10f(x);
    } else {
      return Base == 2 ? __builtin_log2(x) : __builtin_log10(x);
    }
#endif
  }
}

// Entry i of a table, or zero outside it.
template <class At, class T, class I>
BPLG_FN auto load_or_zero(const At& at, const Table<T>& table, const I& i) {
  const auto index = bplg::convert<Size>(i);
  const auto inside = index >= Size{0} && index < table.size();
  return bplg::select(inside, at.load(table, bplg::select(inside, index, Size{0})), T{});
}

// The position of a Serial's walk.
template <class Line>
struct Along {
  const Line& line;
  int i;

  BPLG_FN int index(int /*axis*/) const { return i; }
  BPLG_FN int length(int /*axis*/) const { return line.length; }
  template <class T, class I>
  BPLG_FN auto load(const Table<T>& table, const I& entry) const {
    return line.load(table, entry);
  }
};

// Carries a state through the line, by the operator's start, next and leave.
template <bool Reverse, class Op, class Line>
BPLG_FN void walk(const Op& op, const Line& line) {
  Along<Line> at{line, Reverse ? line.length - 1 : 0};
  auto state = op.start(line.read(at.i), at);
  for (int count = 0; count < line.length; ++count, at.i += Reverse ? -1 : 1) {
    state = op.next(state, line.read(at.i), at);
    line.write(at.i, op.leave(state, at));
  }
}

}  // namespace bplg::numpy
