// Wrong operators and wrong calls. The comment after each condition is what its one error must say.
#include <bplg/algorithms/butterfly.hpp>
#if defined(WRONG_IN_THE_REFERENCE)
#include <bplg/algorithms/reference/butterfly.hpp>
#endif

namespace {

struct Nothing {
  using Network = bplg::Merge<bplg::Halves>;

  template <class V, class At>
  BPLG_FN void operator()(V (&/*x*/)[2], At /*at*/) const {}
};

struct Total {
  using Network = bplg::Tree;
  template <class V>
  V start(V x) const;
  template <class V>
  V merge(V& left, V right, bplg::Cut cut) const;
  template <class V>
  V root(V& total, bplg::Size length) const;
};

#if defined(NO_NETWORK)  // an operator needs a network
struct Mistake {};
#elif defined(NO_POSITION)              // Merge and Split need
struct Mistake {
  using Network = bplg::Merge<bplg::Halves>;
  template <class V>
  void operator()(V (&x)[2]) const;
};
#elif defined(ENTER_TAKES_TOO_MUCH)     // one value from each input array
struct Mistake : Nothing {
  template <class V>
  V enter(V a, V b, V c) const;
};
#elif defined(LEAVE_NOT_CONST)          // leave must be const
struct Mistake : Nothing {
  template <class V>
  V leave(V x);
};
#elif defined(HOLDS_A_VECTOR)           // keep arrays in a bplg::Table
struct Mistake : Nothing {
  std::vector<float> gains;
};
#elif defined(NO_BOUNDARY)              // S boundary() const
struct Mistake {
  using Network = bplg::Stencil<>;
  template <class V, class At>
  V operator()(V left, V self, V right, At at) const;
};
#elif defined(MAP_NOT_CONST)            // a Map needs
struct Mistake {
  using Network = bplg::Map;
  template <class V>
  V operator()(V x);
};
#elif defined(NO_WIRING)                // wiring(bplg::Size length) const
struct Mistake {
  using Network = bplg::Route<bplg::Ports<bplg::Port<1> >, bplg::Ports<bplg::Port<1> > >;
  template <class V, class At>
  void operator()(const V (&x)[1], V (&y)[1], At at) const;
};
#elif defined(IDENTITY_NOT_CONST)       // identity must be
struct Mistake : Nothing {
  float identity();
};
#elif defined(WRONG_OUTPUT_TYPE)        // the type that the operator gives
struct Mistake : Nothing {
  template <class V>
  bplg::Complex<V> leave(V x) const {
    return {x, x};
  }
};
#elif defined(BRANCHES_ON_DATA)         // use bplg::select
struct Mistake {
  using Network = bplg::Map;
  template <class V>
  BPLG_FN V operator()(V x) const {
    if (x < 0) return -x;
    return x;
  }
};
#elif defined(NODE_OF_FLOATS)           // V must be a template parameter
struct Mistake {
  using Network = bplg::Merge<bplg::Halves>;
  template <class At>
  void operator()(float (&x)[2], At at) const;
};
#elif defined(NODE_NOT_CONST)           // Merge and Split need
struct Mistake {
  using Network = bplg::Merge<bplg::Halves>;
  template <class V, class At>
  void operator()(V (&x)[2], At at);
};
#elif defined(RADIX_WITHOUT_A_CALL)     // each of the Radices
struct Mistake : Nothing {
  using Radices = bplg::Radices<2, 3>;
};
#elif defined(ENTER_OF_A_FLOAT)         // enter must be const, and a template
struct Mistake : Nothing {
  float enter(float x) const;
};
#elif defined(LEAVE_OF_A_FLOAT)         // leave must be const, and a template
struct Mistake : Nothing {
  float leave(float x) const;
};
#elif defined(LEAVE_RETURNS_NOTHING)    // and returns a value
struct Mistake : Nothing {
  template <class V>
  void leave(V x) const;
};
#elif defined(MAP_OF_A_FLOAT)           // a Map needs
struct Mistake {
  using Network = bplg::Map;
  float operator()(float x) const;
};
#elif defined(MAP_RETURNS_NOTHING)      // a Map needs
struct Mistake {
  using Network = bplg::Map;
  template <class V>
  void operator()(V x) const;
};
#elif defined(STENCIL_OF_FLOATS)        // S left, S self, S right
struct Mistake {
  using Network = bplg::Stencil<>;
  template <class S>
  S boundary() const;
  template <class At>
  float operator()(float left, float self, float right, At at) const;
};
#elif defined(STENCIL_RETURNS_NOTHING)  // S left, S self, S right
struct Mistake {
  using Network = bplg::Stencil<>;
  template <class S>
  S boundary() const;
  template <class V, class At>
  void operator()(V left, V self, V right, At at) const;
};
#elif defined(MIRROR_OF_FLOATS)         // a Mirror needs
struct Mistake {
  using Network = bplg::Mirror;
  template <class At>
  void operator()(float (&x)[2], At at) const;
};
#elif defined(ROUTE_OF_FLOATS)          // total widths of the ports
struct Mistake {
  using Network = bplg::Route<bplg::Ports<bplg::Port<1, 2> >, bplg::Ports<bplg::Port<1> > >;
  bplg::Wiring wiring(bplg::Size n) const;
  template <class At>
  void operator()(const float (&x)[2], float (&y)[1], At at) const;
};
#elif defined(ROUTE_OF_OTHER_WIDTHS)    // total widths of the ports
struct Mistake {
  using Network = bplg::Route<bplg::Ports<bplg::Port<1, 2> >, bplg::Ports<bplg::Port<1> > >;
  bplg::Wiring wiring(bplg::Size n) const;
  template <class V, class At>
  void operator()(const V (&x)[1], V (&y)[1], At at) const;
};
#elif defined(NO_WEIGHT_FUNCTION)       // weights need both
struct Mistake : Nothing {
  using Weight = float;
};
#elif defined(NO_WEIGHT_TYPE)           // weights need both
struct Mistake : Nothing {
  float weight(int q, bplg::Node node) const;
};
#elif defined(NO_WEIGHT_COUNT)          // static constexpr int weights
struct Mistake {
  using Network = bplg::Map;
  using Weight = float;
  float weight(int q, bplg::Node node) const;
  template <class V>
  V operator()(V x) const;
};
#elif defined(NO_COMPOSE)               // W compose(W weight, W advance)
struct Mistake : Nothing {
  using Weight = float;
  float weight(int q, bplg::Node node) const;
  float advance(int q, bplg::Node node) const;
};
#elif defined(COMPLEX_INTO_RFFT)        // need real values
struct Mistake : Nothing {
  template <class V>
  bplg::Complex<V> leave(V x) const;
};
#elif defined(WRONG_IN_A_PIPELINE)      // Merge and Split need
struct Mistake {
  using Network = bplg::Merge<bplg::Halves>;
};
#elif defined(WRONG_IN_THE_REFERENCE)   // Merge and Split need
struct Mistake {
  using Network = bplg::Merge<bplg::Halves>;
  template <class At>
  void operator()(float (&x)[2], At at) const;
};
#elif defined(TREE_WITHOUT_START)       // a Tree needs `Summary start(Element) const`
struct Mistake {
  using Network = bplg::Tree;
};
#elif defined(TREE_WITHOUT_SPLIT)       // a Tree needs `Context split(
struct Mistake : Total {
  template <class V>
  V leave(V x, V context) const;
};
#elif defined(TREE_WITHOUT_LEAVE)       // a Tree needs `V leave(Element, Context) const`
struct Mistake : Total {
  template <class V>
  V split(V& whole, V factors, bplg::Cut cut) const;
};
#elif defined(WINDOW_WITHOUT_FOLD)      // needs `State fold(State, x, int) const`
struct Mistake {
  using Network = bplg::Window<>;
  template <class V>
  V start(V centre) const;
};
#elif defined(WINDOW_OF_A_NUMBER)       // a Window with extents needs `template <class X>
struct Mistake {
  using Network = bplg::Window<3>;
  float operator()(float x) const;
};
#else
using Mistake = Nothing;
#endif

}  // namespace

void call(const bplg::View<float>& x) {
#if defined(COMPLEX_INTO_RFFT) || defined(WRONG_IN_A_PIPELINE)
  bplg::butterfly(bplg::pipeline().then(Mistake{}).rfft().irfft(8), x, x);
#elif defined(WRONG_IN_THE_REFERENCE)
  bplg::reference::butterfly(Mistake{}, x, x);
#else
  bplg::butterfly(Mistake{}, x, x);
#endif
}
