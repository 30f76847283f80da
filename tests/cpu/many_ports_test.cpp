// A Route with so many ports that the CPU takes them in a loop.
#include <bplg/planner.hpp>

#include <numeric>

#include "tests/cpu/sets.hpp"

namespace bplg::test {
namespace {

struct ReverseNine {
  using Nine = Ports<Port<1>, Port<1>, Port<1>, Port<1>, Port<1>, Port<1>, Port<1>, Port<1>, Port<1>>;
  using Network = Route<Nine, Nine>;

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[9], V (&y)[9], const At& /*at*/) const {
    for (int i = 0; i < 9; ++i) y[i] = x[8 - i];
  }
};

// The input's ports reach past both ends, and the output's past the last.
TEST(ManyPorts, ReadZerosOrWrapPastTheEndsAndDropWritesThere) {
  constexpr Size part = 50, from = 9 * part - 10, to = 9 * part - 3, shift = -4;
  RouteShape shape{from, to, part, {}, {}};
  for (Size port = 0; port < 9; ++port) {
    shape.from.push_back(port * part + shift);
    shape.to.push_back(port * part);
  }
  for (const Edge edge : {Edge::zero, Edge::wrap}) {
    shape.edge = edge;
    // Lanes run along the one line, and across the 37.
    for (const Size lines : {1, 37}) {
      std::vector<float> x(from * lines), expected(to * lines + 64);
      std::iota(x.begin(), x.end(), 1.0F);
      for (Size i = 0; i < to * lines; ++i) {
        const Size source = (8 - i / lines / part) * part + i / lines % part + shift;
        const Size wrapped = (source + from) % from;
        if (edge == Edge::wrap || wrapped == source) expected[i] = x[wrapped * lines + i % lines];
      }
      for_each_set(false, [&](auto /*isa*/) {
        std::vector<float> y(expected.size());
        const View<float> in = view(x, {from, lines}), out = view(y, {to, lines});
        Planner planner({}, {in}, {out});
        Chain chain;
        chain.steps = {make_route<float>(ReverseNine{}, shape)};
        planner.sweep(chain, {planner.input()}, {planner.output()});
        planner.finish()(in, out);
        EXPECT_TRUE(y == expected) << lines << " lines";
      });
    }
  }
}

}  // namespace
}  // namespace bplg::test
