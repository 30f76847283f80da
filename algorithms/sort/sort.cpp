#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/sort.hpp>
#include <bplg/algorithms/sort/bitonic.hpp>
#include <bplg/algorithms/sort/merge_sort.hpp>
#include <bplg/plan/make_line_step.hpp>

#include <limits>

namespace bplg {
namespace detail {
namespace {

// Up to this length a CPU takes the network too. With AVX-512, most of a merge sort's block would be padding.
constexpr Size longest_for_network = 64;

template <class Key, class Float>
Chain sort_chain(ElementType type, Size length, bool merges) {
  using Unsigned = std::make_unsigned_t<Key>;
  constexpr Key greatest = std::numeric_limits<Key>::max();
  constexpr Unsigned negative_nans = (Unsigned{1} << (std::numeric_limits<Float>::digits - 1)) - 1;
  const Unsigned turn = !holds_integers(type)         ? negative_nans
                        : holds_signed_integers(type) ? 0
                                                      : Unsigned{greatest} + 1;
  const Key flip = holds_integers(type) ? 0 : greatest;
  const Rekey<Key, Unsigned> to_key{0, 0 - turn, flip};
  const Rekey<Key, Unsigned> from_key{turn, 0, flip};
  Chain chain;
  if (merges) {
    chain.steps = {make_line_step(MergeSort<Key, Unsigned>{to_key, from_key}, computed_type(type), length)};
    return chain;
  }

  // The padding has the greatest key, so it ends where it began, and any element that ties has its bits.
  const Size padded = next_power_of_two(length);
  if (padded != length) chain.fill = bytes_of(from_key(greatest));
  chain.steps.push_back(make_step<Key>(to_key, padded));
  for (int level = 1; Size{1} << level <= padded; ++level) {
    chain.steps.push_back(make_step<Key>(Bitonic<Key>{level}, padded));
    chain.steps.back().segment = Size{1} << level;
  }
  chain.steps.push_back(make_step<Key>(from_key, padded));
  return chain;
}

}  // namespace
}  // namespace detail

Plan plan_sort(const InputView& in, const OutputView& out, const Options& options) {
  using namespace detail;
  if (holds_complex(in.type())) fail("sort needs real or integer elements, but got ", name_of(in.type()));
  const int axis = resolve_axis(options, in.rank(), "sort");
  check_linewise("sort", in, out, options, Lengths::equal);
  if (options.policy && (!options.policy->radices.empty() || !options.policy->passes.empty()))
    fail<PolicyError>("sort runs networks of several lengths, so its policy cannot give radices or passes");
  Planner planner(options, {in}, {out});
  if (out.size() == 0) return planner.finish();

  const bool wide = size_of(in.type()) == 8;
  const auto make = wide ? sort_chain<std::int64_t, double> : sort_chain<std::int32_t, float>;
  const bool merges = planner.limits().threads_per_block == 1 && out.shape()[axis] > longest_for_network;
  Chain chain = make(in.type(), out.shape()[axis], merges);
  chain.axis = axis;
  ElementType stored = merges ? in.type() : wide ? ElementType::int64 : ElementType::int32;
  if (!merges && holds_halves(in.type())) {
    const Size padded = chain.steps.front().input_length;
    chain.steps.insert(chain.steps.begin(), make_step<float>(SameBits<std::int32_t>{}, padded));
    chain.steps.push_back(make_step<std::int32_t>(SameBits<float>{}, padded));
    stored = in.type();
  }
  planner.sweep(std::move(chain), {as_type(planner.input(), stored)}, {as_type(planner.output(), stored)});
  return planner.finish();
}

void sort(const InputView& in, const OutputView& out, const Options& options) {
  const auto make = [&] { return plan_sort(in, out, options); };
  detail::cached_plan(detail::PlanKey("sort", options, {&in, &out}), make)(in, out, options.run);
}

}  // namespace bplg
