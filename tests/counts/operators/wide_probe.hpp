// An operator with a state of 24 bytes, every word of which reaches the result.
#pragma once

#include <bplg/operator.hpp>

namespace user {

template <class V>
struct SixWords {
  V a, b, c, d, e, f;
};

struct WideProbe {
  static constexpr const char* name = "wide probe";
  using Network = bplg::Split<bplg::Halves>;

  template <class V, class At>
  BPLG_FN SixWords<V> enter(const V& x, const At& at) const {
    return {x, x * 3U, x * 5U, x * 7U, x >> 9, x + bplg::convert<unsigned>(at.index)};
  }

  template <class V, class At>
  BPLG_FN void operator()(SixWords<V> (&x)[2], const At& /*at*/) const {
    const SixWords<V> p = x[0];
    const SixWords<V> q = x[1];
    x[0] = {p.b + q.a, p.c ^ q.b, p.d + q.c, p.e ^ q.d, p.f + q.e, p.a ^ q.f};
    x[1] = {p.a - q.c, p.b - q.d, p.c - q.e, p.d - q.f, p.e - q.a, p.f - q.b};
  }

  template <class V>
  BPLG_FN V leave(const SixWords<V>& x) const {
    return x.a + x.b * 3U + x.c * 5U + x.d * 7U + x.e * 9U + x.f * 11U;
  }
};

}  // namespace user
