// What an operator may do to a value besides arithmetic. Each function takes scalars and SIMD packs alike.
#pragma once

#include <bplg/core/complex.hpp>

namespace bplg {

// Whether V is a SIMD pack, or a complex number of packs.
template <class V>
inline constexpr bool is_pack = false;
template <class V>
inline constexpr bool is_pack<Complex<V>> = is_pack<V>;

// The operator's `if`: lane by lane, `yes` where the condition holds and `no` elsewhere.
template <class V>
BPLG_FN V select(bool condition, const V& yes, const V& no) {
  return condition ? yes : no;
}

template <class V>
BPLG_FN V min(const V& a, const V& b) {
  return bplg::select(b < a, b, a);
}

template <class V>
BPLG_FN V max(const V& a, const V& b) {
  return bplg::select(a < b, b, a);
}

}  // namespace bplg
