// A Merge with its neighbours fused into it, against the definitions of the three steps. The operators hash
// every value, position and weight that they see, so one wrong index anywhere changes the result.
#include <bplg/planner.hpp>
#include "tests/cpu/sets.hpp"
#include "tests/support/errors.hpp"

namespace bplg {
namespace {

template <class Word>
struct Mix {
  using Network = Merge<Interleaved>;
  using Radices = bplg::Radices<2, 5, 6>;
  using Weight = Word;

  Table<Word> salts;  // so that a lane past the end would read past them

  Word weight(int q, Node node) const { return static_cast<Word>((node.span * 8 + q) * (node.index + 1)); }

  template <class V, class At>
  BPLG_FN Complex<V> enter(const Complex<V>& x, const At& at) const {
    return {x.re + at.load(salts, at.index), x.im};
  }
  template <class V, class At>
  BPLG_FN Complex<V> leave(const Complex<V>& x, const At& at) const {
    return {x.re, x.im + convert<Word>(at.index * 3 + at.problem)};
  }

  template <class V, int R, class At>
  BPLG_FN void operator()(Complex<V> (&x)[R], const At& at) const {
    x[0].re += convert<Word>(at.group * 1009 + at.index * 31 + (at.stage + at.length));
    for (int q = 1; q < R; ++q) x[q].im += x[q - 1].re ^ at.weight(q), x[q].re ^= x[q - 1].im >> 1;
    x[0] = {x[0].im + x[R - 1].im, x[0].re ^ x[R - 1].re};
  }
};

using Single = Ports<Port<1>>;
using BothEnds = Ports<Port<1>, Port<-1>>;

template <class Word>
struct Salted {
  using Weight = Word;
  static constexpr int weights = 1;

  Word weight(int /*q*/, Node node) const { return static_cast<Word>(node.index * node.index + 17); }

  template <class At>
  BPLG_FN auto salt(const At& at) const {
    return convert<Word>(at.index * 7 + at.problem + at.length) ^ at.weight(0);
  }
};

// From words to pairs of them. Every port gets the same value at node `meeting`.
template <class Word, class From, class To>
struct Join : Salted<Word> {
  using Network = Route<From, To>;
  template <class V>
  using Output = Complex<V>;

  Size meeting;

  template <class V, int Values, class At>
  BPLG_FN void operator()(const V (&x)[2 * Values], Complex<V> (&z)[Values], const At& at) const {
    for (int i = 0; i < Values; ++i) {
      const int other = 2 * Values - 1 - i;
      z[i] = {select(at.index == meeting, x[0], x[i]) + this->salt(at),
              select(at.index == meeting, x[1], x[other])};
    }
  }
};

template <class Word, class From, class To>
struct Part : Salted<Word> {
  using Network = Route<From, To>;
  template <class V>
  using Output = decltype(V::re);

  template <class V, int Values, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[Values], V (&y)[2 * Values], const At& at) const {
    for (int i = 0; i < Values; ++i) {
      y[i] = z[i].re + this->salt(at);
      y[2 * Values - 1 - i] = z[i].im;
    }
  }
};

// The outer and inner ports of a neighbour, and their offsets round a butterfly of length n.
template <Pairing How>
struct Wires {
  using Outer = Ports<Port<1, 2>, Port<-1, 2>>;
  using Inner = BothEnds;
  static RouteShape before(Size n) { return {2 * n, n, (n + 1) / 2, {0, 2 * n - 2}, {0, n - 1}}; }
};
template <>
struct Wires<Pairing::mirror> {
  using Outer = Ports<Port<1>, Port<-1>, Port<-1>, Port<1>>;
  using Inner = BothEnds;
  static RouteShape before(Size n) { return {2 * n, n, n / 2 + 1, {0, 2 * n, n, n}, {0, n}}; }
};
template <>
struct Wires<Pairing::none> {
  using Outer = Ports<Port<1, 2>>;
  using Inner = Single;
  static RouteShape before(Size n) { return {2 * n, n, n, {0}, {0}}; }
};

RouteShape backwards(const RouteShape& shape) {
  return {shape.output_length, shape.input_length, shape.nodes, shape.to, shape.from, Edge::wrap};
}

// A position for an operator on scalars.
template <class Op>
struct Position {
  const Op& op;
  Node node;
  Size length, index, group, problem;
  int stage;

  auto weight(int q) const { return op.weight(q, node); }
  template <class T>
  T load(const Table<T>& table, Size i) const {
    return table.data()[i];
  }
};

template <class... Each>
std::vector<Size> elements_of(Ports<Each...> /*ports*/, const std::vector<Size>& offsets, Size k) {
  std::vector<Size> all;
  auto offset = offsets.begin();
  for (const auto& [direction, width] : {std::pair{Each::direction, Each::width}...}) {
    for (int j = 0; j < width; ++j) all.push_back(*offset + k * direction * width + j);
    ++offset;
  }
  return all;
}

template <class Out, class From, class To, class Op, class In>
std::vector<Out> routed(const Op& op, const RouteShape& shape, const std::vector<In>& line, Size problem) {
  std::vector<Out> result(shape.output_length);
  for (Size k = 0; k < shape.nodes; ++k) {
    In x[From::values] = {};
    Out y[To::values];
    int next = 0;
    for (Size i : elements_of(From{}, shape.from, k)) {
      if (shape.edge == Edge::wrap) i %= shape.input_length;
      x[next++] = i < shape.input_length ? line[i] : In{};
    }
    op(x, y, Position<Op>{op, {shape.input_length, 1, 1, k}, shape.input_length, k, 0, problem, 0});
    const std::vector<Size> to = elements_of(To{}, shape.to, k);
    for (int j = To::values - 1; j >= 0; --j) {
      if (to[j] < shape.output_length) result[to[j]] = y[j];
    }
  }
  return result;
}

// Element k of sub-result g is at g · span + k.
template <int R, class Op, class Value>
std::vector<Value> merged(const Op& op, const std::vector<Value>& x, Size span, int stage) {
  const auto n = static_cast<Size>(x.size());
  const Size groups = n / (span * R);
  std::vector<Value> y(n);
  for (Size i = 0; i < n / R; ++i) {
    const Size g = i / span;
    const Size k = i % span;
    Value legs[R];
    for (int q = 0; q < R; ++q) legs[q] = x[(g + q * groups) * span + k];
    op(legs, Position<Op>{op, {n, span, R, k}, n, k, g, 0, stage});
    for (int q = 0; q < R; ++q) y[(g * R + q) * span + k] = legs[q];
  }
  return y;
}

// A radix that the operator lacks is a power of two.
template <class Op, class Value>
std::vector<Value> butterflies(const Op& op, std::vector<Value> x, const std::vector<int>& radices,
                               Size problem) {
  const auto n = static_cast<Size>(x.size());
  for (Size i = 0; i < n; ++i) x[i] = op.enter(x[i], Position<Op>{op, {}, n, i, 0, problem, 0});
  Size span = 1;
  int stage = 0;
  for (int radix : radices) {
    for (int own = 0; radix > 1; radix /= own, span *= own, stage += own == 6 ? 2 : 1) {
      own = radix == 5 || radix == 6 ? radix : 2;
      x = (own == 2   ? merged<2, Op, Value>
           : own == 5 ? merged<5, Op, Value>
                      : merged<6, Op, Value>)(op, x, span, stage);
    }
  }
  for (Size i = 0; i < n; ++i) x[i] = op.leave(x[i], Position<Op>{op, {}, n, i, 0, problem, 0});
  return x;
}

template <class Word, Pairing Entering, Pairing Leaving>
class Sandwich {
  using Value = Complex<Word>;
  using First = Wires<Entering>;
  using Last = Wires<Leaving>;
  using In = Join<Word, typename First::Outer, typename First::Inner>;
  using Out = Part<Word, typename Last::Inner, typename Last::Outer>;
  using Before = Neighbour<In, Word, Entering>;
  using After = Neighbour<Out, Value, Leaving>;

 public:
  // In place, on three threads. Returns the plan's schedule.
  static std::string check(Size lines, Size n) {
    std::vector<Word> salts(n);
    std::vector<Word> data(lines * 2 * n);
    for (std::size_t i = 0; i < data.size(); ++i)
      salts[i % n] = data[i] = static_cast<Word>(i * i * 2654435761U + 1);
    const In in{{}, Entering == Pairing::mirror && n % 2 == 0 ? n / 2 : -1};
    const Mix<Word> mix{salts};
    const RouteShape out_shape = backwards(Last::before(n));

    Chain chain;
    chain.axis = 1;
    chain.steps = {fused_before<Before, Mix<Word>>(make_route<Word>(in, First::before(n))),
                   with_straight_line_kernels<Before, Mix<Word>, After, 2, 5, 6, 16, 32, 64, 128, 256>(
                       make_step<Value>(mix, n)),
                   fused_after<Value, Mix<Word>, After>(make_route<Value>(Out{}, out_shape))};
    const auto array = view(data, {lines, 2 * n});
    Planner planner({}, {array}, {array});
    planner.sweep(chain, {planner.input()}, {planner.output()});
    const Plan plan = planner.finish();

    std::vector<int> radices;
    for (const PassInfo& pass : plan.passes())
      radices.insert(radices.end(), pass.radices.begin(), pass.radices.end());
    std::vector<Word> expected;
    for (Size line = 0; line < lines; ++line) {
      const std::vector<Word> x(&data[line * 2 * n], &data[line * 2 * n] + 2 * n);
      const auto z =
          routed<Value, typename First::Outer, typename First::Inner>(in, First::before(n), x, line);
      const auto y = routed<Word, typename Last::Inner, typename Last::Outer>(
          Out{}, out_shape, butterflies(mix, z, radices, line), line);
      expected.insert(expected.end(), y.begin(), y.end());
    }
    plan(array, array, {nullptr, {}, 3});
    EXPECT_TRUE(data == expected) << lines << " lines of " << n << '\n' << plan.explain();
    return plan.passes().front().schedule;
  }

  static void check_all() {
    test::for_each_set(false, [](detail::cpu::Isa isa) {
      std::string schedules;
      for (const Size n : {2, 4, 5, 6, 16, 32, 64, 128, 256, 512, 1024})
        schedules += check(1, n) + check(19, n);
      // Idle lanes, odd numbers of nodes, a last pack that steps back, gaps, and a line that threads share.
      for (const Size n : {60, 100, 150, 200, 240, 500, 600, 900, 1000, 1200, 1920, 4096, 32768})
        schedules += check(n < 4096 ? 2 : 1, n);
      if (isa == detail::cpu::Isa::baseline) return;
      EXPECT_TRUE(test::mentions(schedules, {"Join fused", "Part fused", "scalars; a straight-line kernel",
                                             "along a line; a straight", "across lines; a straight"}));
    });
  }
};

TEST(CpuFusion, NeighboursOfOneElementKeepTheirDefinitions) {
  Sandwich<std::uint32_t, Pairing::none, Pairing::none>::check_all();
}

TEST(CpuFusion, AMirrorBeforeAndAReflectionAfterKeepTheirDefinitions) {
  Sandwich<std::uint32_t, Pairing::mirror, Pairing::reflection>::check_all();
}

TEST(CpuFusion, AReflectionBeforeAndAMirrorAfterKeepTheirDefinitions) {
  Sandwich<std::uint64_t, Pairing::reflection, Pairing::mirror>::check_all();
}

}  // namespace
}  // namespace bplg
