// Wrong operators and wrong calls. The comment after each condition is what its first error must say.
#include <bplg/algorithms/butterfly.hpp>

namespace {

struct Nothing {
  using Network = bplg::Merge<bplg::Halves>;

  template <class V, class At>
  BPLG_FN void operator()(V (&/*x*/)[2], At /*at*/) const {}
};

#if defined(NO_NETWORK)  // an operator needs a network
struct Mistake {};
#elif defined(NO_POSITION)           // Merge and Split need
struct Mistake {
  using Network = bplg::Merge<bplg::Halves>;
  template <class V>
  void operator()(V (&x)[2]) const;
};
#elif defined(ENTER_TAKES_TOO_MUCH)  // one value from each input array
struct Mistake : Nothing {
  template <class V>
  V enter(V a, V b, V c) const;
};
#elif defined(LEAVE_NOT_CONST)       // leave must be const
struct Mistake : Nothing {
  template <class V>
  V leave(V x);
};
#elif defined(HOLDS_A_VECTOR)        // keep arrays in a bplg::Table
struct Mistake : Nothing {
  std::vector<float> gains;
};
#elif defined(NO_BOUNDARY)           // S boundary() const
struct Mistake {
  using Network = bplg::Stencil<>;
  template <class V, class At>
  V operator()(V left, V self, V right, At at) const;
};
#elif defined(MAP_NOT_CONST)         // a Map needs
struct Mistake {
  using Network = bplg::Map;
  template <class V>
  V operator()(V x);
};
#elif defined(NO_WIRING)             // wiring(bplg::Size length) const
struct Mistake {
  using Network = bplg::Route<bplg::Ports<bplg::Port<1> >, bplg::Ports<bplg::Port<1> > >;
};
#elif defined(IDENTITY_NOT_CONST)    // identity must be
struct Mistake : Nothing {
  float identity();
};
#elif defined(WRONG_OUTPUT_TYPE)     // the type that the operator gives
struct Mistake : Nothing {
  template <class V>
  bplg::Complex<V> leave(V x) const {
    return {x, x};
  }
};
#elif defined(BRANCHES_ON_DATA)      // use bplg::select
struct Mistake {
  using Network = bplg::Map;
  template <class V>
  BPLG_FN V operator()(V x) const {
    if (x < 0) return -x;
    return x;
  }
};
#else
using Mistake = Nothing;
#endif

}  // namespace

void call(const bplg::View<float>& x) { bplg::butterfly(Mistake{}, x, x); }
