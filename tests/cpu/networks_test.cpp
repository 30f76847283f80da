// Operators that hash every value and position they see, against each network's definition. One wrong index,
// weight or neighbour anywhere changes the result.
#define BPLG_EMULATE_SOME_AVX512
#include <bplg/operator.hpp>
#include <bplg/plan/make_step.hpp>
#include <bplg/plan/planner.hpp>
#include "tests/cpu/sets.hpp"

#include <numeric>

namespace bplg {
namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;
using Lanes = Policy::Lanes;

Word salt(Size i) { return static_cast<Word>(i * i) * 2654435761U + 17; }
Word weight_of(Size span, Size k) { return static_cast<Word>((span * 8 + 1) * k); }

// Complex values, since pairs have a lane order of their own.
template <class Kind>
struct Trace {
  using Network = Kind;
  using Weight = Word;

  Table<Word> salts;

  Word weight(int /*q*/, Node node) const { return weight_of(node.span, node.index); }
  Word advance(int q, Node node) const { return weight(q, node); }
  template <class A, class B>
  BPLG_FN auto compose(const A& a, const B& b) const {
    return a + b;
  }

  template <class V, class At>
  BPLG_FN auto enter(const Complex<V>& x, const At& at) const {
    return convert<Word>(convert<int>(x.re - x.im)) + at.load(salts, at.index);
  }

  template <class H, class At>
  BPLG_FN auto leave(const H& h, const At& at) const {
    const H sum = h + convert<Word>(at.index * 3 + at.problem);
    return bplg::complex(convert<float>(convert<int>(sum >> 16)),
                         convert<float>(convert<int>(sum & 0xffffU)));
  }

  template <class H, class At>
  BPLG_FN void operator()(H (&x)[2], const At& at) const {
    const H where = convert<Word>(at.group * 1009 + at.index * 31 + (at.stage + at.length)) + at.weight(1);
    x[0] += x[1] ^ where;
    x[1] = (x[1] >> 1) ^ x[0];
  }
};

// Reads a pair upwards and one value downwards, and writes them the other way round.
struct Cross {
  using Network = Route<Ports<Port<1, 2>, Port<-1>>, Ports<Port<1>, Port<-1, 2>>>;
  using Weight = Word;
  static constexpr int weights = 1;

  Word weight(int /*q*/, Node node) const { return salt(node.index); }

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[3], V (&y)[3], const At& at) const {
    y[0] = x[2] + at.weight(0);
    y[1] = select(at.index == 2, x[1], x[0]);
    y[2] = x[1] + convert<Word>(at.problem);
  }
};

struct Smear {
  using Network = Stencil<Everywhere>;

  template <class S>
  BPLG_FN S boundary() const {
    return S(7U);
  }
  template <class V, class At>
  BPLG_FN V operator()(V left, V self, V right, const At& at) const {
    return left * 3U + (self ^ convert<Word>(at.index + at.stage)) + right * 5U;
  }
};

struct Weigh {
  using Network = Map;

  template <class V, class At>
  BPLG_FN auto operator()(V x, V y, V beside, const At& at) const {
    return bplg::tuple(x * y, convert<double>(beside + at.index));
  }
};

}  // namespace

template <>
inline constexpr bool detail::cpu::emulates_avx512<Trace<Merge<Interleaved>>> = true;
template <>
inline constexpr bool detail::cpu::emulates_avx512<Cross> = true;

namespace {

Plan plan_of(detail::Chain chain, const InputView& in, const OutputView& out, const Policy& policy = {}) {
  Options options;
  options.policy = policy;
  detail::Planner planner(options, {in}, {out});
  planner.sweep(std::move(chain), {planner.input()}, {planner.output()});
  return planner.finish();
}

// Element k of sub-result g of a stage is at g · span + k.
Words by_definition(Words x, Size segment, bool merges, bool interleaved) {
  const auto n = static_cast<Size>(x.size());
  for (Size stage = 0; Size{2} << stage <= segment; ++stage) {
    const Size span = merges ? Size{1} << stage : segment >> (stage + 1);
    const Size groups = n / (2 * span);
    Words y(n);
    for (Size g = 0; g < groups; ++g) {
      for (Size k = 0; k < span; ++k) {
        const Size whole[2] = {2 * g * span + k, (2 * g + 1) * span + k};
        const Size apart[2] = {g * span + k, (g + groups) * span + k};
        const Size* const from = interleaved && merges ? apart : whole;
        const Size* const to = interleaved && !merges ? apart : whole;
        const Word where = static_cast<Word>(g * 1009 + k * 31 + stage + segment) + weight_of(span, k);
        y[to[0]] = x[from[0]] + (x[from[1]] ^ where);
        y[to[1]] = x[from[1]] / 2 ^ y[to[0]];
      }
    }
    x = y;
  }
  return x;
}

struct Case {
  Size lines, length, segment;
  bool columns;
  Policy policy;
};

Policy with(Lanes lanes, std::vector<Size> passes = {},
            Policy::Weights weights = Policy::Weights::automatic) {
  Policy policy;
  policy.lanes = lanes;
  policy.passes = std::move(passes);
  policy.weights = weights;
  return policy;
}

template <class Network>
void expect_definition(const Case& c) {
  using Op = Trace<Network>;
  SCOPED_TRACE(detail::text(c.lines, " lines of ", c.length, " in segments of ", c.segment));
  Words salts(c.length);
  for (Size i = 0; i < c.length; ++i) salts[i] = salt(i);
  detail::Chain chain;
  chain.axis = 1;
  chain.steps = {detail::make_step<Complex<float>>(Op{salts}, c.length)};
  chain.steps[0].segment = c.segment;

  std::vector<Complex<float>> data(c.lines * c.length);
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = {static_cast<float>(i + 1), 1};
  const Dims strides = c.columns ? Dims{1, c.lines} : Dims{c.length, 1};
  const auto array = view(data, {c.lines, c.length}, strides);
  const Plan plan = plan_of(chain, array, array, c.policy);
  Run run;
  run.threads = 3;
  plan(array, array, run);

  for (Size line = 0; line < c.lines; ++line) {
    Words x(c.length);
    for (Size i = 0; i < c.length; ++i)
      x[i] = static_cast<Word>(line * strides[0] + i * strides[1]) + salt(i);
    x = by_definition(x, c.segment, chain.steps[0].kind == detail::Kind::merge, chain.steps[0].interleaved);
    for (Size i = 0; i < c.length; ++i) {
      const Complex<float> got = data[line * strides[0] + i * strides[1]];
      ASSERT_EQ(static_cast<Word>(got.re) << 16 | static_cast<Word>(got.im),
                static_cast<Word>(x[i] + 3 * i + line))
          << "element " << i << " of line " << line << '\n'
          << plan.explain();
    }
  }
}

template <class Network>
void expect_every_schedule() {
  constexpr auto factored = Policy::Weights::factored;
  std::vector<Case> cases = {{3, 4096, 4096, false, with(Lanes::line, {}, factored)},
                             {2, 2048, 2048, false, with(Lanes::line, {16, 128})},
                             {1, 32768, 32768, false, with(Lanes::line, {256, 128}, factored)},
                             {1, 1 << 17, 1 << 17, false, {}},
                             {3, 256, 256, true, with(Lanes::line)},
                             {83, 512, 512, true, {}}};
  for (Size n = 1; n <= 8192; n *= 2) {
    cases.push_back({1, n, n, false, {}});
    cases.push_back({19, n, n, false, with(Lanes::batch)});
    cases.push_back({19, n, n, false, {}});
    if (detail::NetworkTraits<Network>::interleaved) continue;
    cases.push_back({2, 11 * n, n, false, with(Lanes::line)});
    cases.push_back({9, 3 * n, n, true, {}});
  }
  test::for_each_set(detail::cpu::emulates_avx512<Trace<Network>>, [&](auto /*isa*/) {
    for (const Case& c : cases) expect_definition<Network>(c);
  });
}

TEST(CpuNetworks, InterleavedMergeFollowsItsDefinition) { expect_every_schedule<Merge<Interleaved>>(); }

TEST(CpuNetworks, InterleavedSplitFollowsItsDefinition) { expect_every_schedule<Split<Interleaved>>(); }

TEST(CpuNetworks, SplitIntoHalvesFollowsItsDefinition) { expect_every_schedule<Split<Halves>>(); }

TEST(CpuNetworks, ARouteInPlaceWrapsItsReadsAndDropsWritesPastAnEnd) {
  test::for_each_set(true, [&](auto /*isa*/) {
    for (const auto& [lines, nodes] : {std::pair<Size, Size>{1, 3}, {2, 53}, {21, 4}, {17, 200}}) {
      const Size n = 3 * nodes - 1;
      detail::Chain chain;
      chain.axis = 1;
      chain.steps = {
          detail::make_route<Word>(Cross{}, {n, n, nodes, {0, n}, {-1, n - 2}, detail::Edge::wrap})};
      Words x(lines * n);
      std::iota(x.begin(), x.end(), 100);
      Words expected(x.size());
      for (Size line = 0; line < lines; ++line) {
        const Word* const in = &x[line * n];
        Word* const out = &expected[line * n];
        for (Size k = 0; k < nodes; ++k) {
          if (k > 0) out[k - 1] = in[n - k] + salt(k);
          out[n - 2 - 2 * k] = in[k == 2 ? 5 : 2 * k];
          out[n - 1 - 2 * k] = in[2 * k + 1] + static_cast<Word>(line);
        }
      }
      const auto array = view(x, {lines, n});
      plan_of(chain, array, array)(array, array);
      EXPECT_EQ(x, expected) << lines << " lines of " << n;
    }
  });
}

Words smeared(Words x) {
  const auto n = static_cast<Word>(x.size());
  for (Word s = 1, stage = 0; s < n; s *= 2, ++stage) {
    const Words old = x;
    for (Word i = 0; i < n; ++i)
      x[i] = (i < s ? 7 : old[i - s]) * 3 + (old[i] ^ (i + stage)) + (i + s < n ? old[i + s] : 7) * 5;
  }
  return x;
}

// In place.
Plan expect_smeared(Size lines, Size n) {
  detail::Chain chain;
  chain.axis = 1;
  chain.steps = {detail::make_step<Word>(Smear{}, n)};
  Words x(lines * n);
  for (Size i = 0; i < lines * n; ++i) x[i] = salt(i);
  Words expected;
  for (auto line = x.begin(); line != x.end(); line += n) {
    const Words y = smeared({line, line + n});
    expected.insert(expected.end(), y.begin(), y.end());
  }
  const auto array = view(x, {lines, n});
  Plan plan = plan_of(chain, array, array);
  plan(array, array);
  EXPECT_TRUE(x == expected) << lines << " lines of " << n;
  return plan;
}

// Its states slide up and down in one buffer, by an amount that depends on the number of stages.
TEST(CpuNetworks, AStencilFollowsItsDefinitionAtAnyLength) {
  test::for_each_set(false, [](auto /*isa*/) {
    for (Size n = 1; n <= 70; ++n) {
      for (const Size lines : {1, 2, 37}) expect_smeared(lines, n);
    }
  });
}

TEST(CpuNetworks, AStencilOnOneLongLineNeedsAWorkspaceOfAtMostTwiceItsData) {
  for (const Size n : {Size{1} << 20, Size{1'000'000}}) {
    const Plan plan = expect_smeared(1, n);
    EXPECT_LE(plan.workspace_bytes(), 2 * n * sizeof(Word)) << plan.explain();
    EXPECT_NE(plan.explain().find("scalars"), std::string::npos) << plan.explain();
  }
}

TEST(CpuNetworks, AStencilSeesTheChainsFillAndGivesWhatIsNotSkipped) {
  constexpr Size lines = 11;
  detail::Chain chain;
  chain.axis = 1;
  chain.steps = {detail::make_step<Word>(Smear{}, 13)};
  chain.lead = 2;
  chain.skip = 1;
  chain.fill = detail::bytes_of(Word{99});
  Words in(lines * 9);
  std::iota(in.begin(), in.end(), 1);
  Words expected;
  for (Size line = 0; line < lines; ++line) {
    Words x(13, 99);
    std::copy_n(&in[line * 9], 9, &x[2]);
    x = smeared(x);
    expected.insert(expected.end(), &x[1], &x[11]);
  }
  test::for_each_set(false, [&](auto /*isa*/) {
    Words out(lines * 10);
    plan_of(chain, view(in, {lines, 9}), view(out, {lines, 10}))(view(in, {lines, 9}),
                                                                 view(out, {lines, 10}));
    EXPECT_EQ(out, expected);
  });
}

TEST(CpuNetworks, AMapTakesZippedReversedAndBroadcastArraysOfMixedTypesAndPads) {
  test::for_each_set(false, [&](auto /*isa*/) {
    for (const auto& [lines, n] : {std::pair<Size, Size>{2, 37}, {21, 3}}) {
      std::vector<float> x(lines * n);
      std::iota(x.begin(), x.end(), 0.0F);
      const std::vector<Half> y(1, Half(2));
      std::vector<BFloat16> product(lines * (n + 2), BFloat16(-1));
      std::vector<double> sum(product.size(), -1);
      const auto reversed = view(&x[n - 1], {lines, n}, {n, -1});
      const auto repeated = view(y, {lines, n}, {0, 0});
      const auto row = view(x, {lines, n}, {0, 1});
      const auto products = view(product, {lines, n + 2});
      const auto sums = view(sum, {lines, n + 2});

      detail::Planner planner({}, {reversed, repeated, row}, {products, sums});
      detail::Chain chain;
      chain.axis = 1;
      chain.steps = {detail::make_map<Tuple<float, float>, float>(Weigh{}, n, n + 2)};
      chain.steps[0].beside = {0};
      planner.sweep(chain, {planner.input(0), planner.input(1)}, {planner.output(0), planner.output(1)},
                    {planner.input(2)});
      planner.finish()(zip(reversed, repeated, row), zip(products, sums));
      for (Size i = 0; i < lines * (n + 2); ++i) {
        const Size line = i / (n + 2);
        const Size k = i % (n + 2);
        EXPECT_EQ(static_cast<float>(product[i]), k < n ? 2 * x[line * n + n - 1 - k] : 0) << i;
        EXPECT_EQ(sum[i], k < n ? 2 * k : 0) << i;
      }
    }
  });
}

}  // namespace
}  // namespace bplg
