#include <bplg/cpu/exec/fused_stages.hpp>
#include <bplg/cpu/exec/threads.hpp>

namespace bplg::detail::cpu {
namespace {

// With fewer, a mirror's turn on scalars costs as much as fusing saves.
constexpr Size least_mirrored_nodes = 64;

bool is_port(const PortAt& port, int direction, Size offset) {
  return port.width == 1 && port.direction == direction && port.offset == offset;
}

bool pairs_as(const Routing& routing, const std::vector<PortAt>& ports, Pairing pairing, Size n) {
  if (routing.nodes != nodes_of(pairing, n) || !is_port(ports.front(), 1, 0)) return false;
  if (pairing == Pairing::none) return ports.size() == 1;
  return ports.size() == 2 && is_port(ports.back(), -1, n - shortfall(pairing));
}

}  // namespace

std::optional<NeighbourCall> as_neighbour(const Step& step, Side side, Pairing pairing, Size n) {
  const bool is_odd = n % 2 == 1;
  const bool before = side == Side::before;
  if ((before ? step.output_length : step.input_length) != n) return std::nullopt;
  NeighbourCall call{Address::of_operator(step), step.input_length,
                     before ? step.input_length : step.output_length};
  if (step.kind == Kind::map) {
    const Size least = is_odd && !before ? n / 2 + 1 : n;
    return call.extent >= least && call.extent <= n ? std::optional(call) : std::nullopt;
  }

  const Routing& routing = step.routing;
  const std::vector<PortAt>& outer = before ? routing.from : routing.to;
  if (!pairs_as(routing, before ? routing.to : routing.from, pairing, n)) return std::nullopt;
  const Range inside = nodes_inside({0, routing.nodes}, outer, call.extent);
  const bool mirror = pairing == Pairing::mirror;
  if (inside.begin > (mirror ? 1 : 0) || inside.end < routing.nodes - (is_odd ? 1 : 0)) return std::nullopt;
  call.reaches_past = inside.begin > 0;
  // A mirror's node 0 reads the butterfly's element 0 twice, and zero past the ends of any other line.
  const bool wraps = routing.edge == Edge::wrap;
  if (before ? inside.size() < routing.nodes && wraps : mirror && !wraps) return std::nullopt;
  for (std::size_t i = 0; i < outer.size(); ++i) call.offsets[i] = outer[i].offset;
  return call;
}

std::optional<FusableStep> fusable(const Step& step, Side side, const Step& butterfly, Isa isa) {
  if (butterfly.segment % 2 == 1) return std::nullopt;
  const bool before = side == Side::before;
  for (const Fusion* fusion : step.fusions) {
    if (!fusion->straight.empty() || (before ? fusion->before : fusion->after) == nullptr ||
        *fusion->butterfly != *butterfly.type)
      continue;
    const Pairing pairing = before ? fusion->before_pairing : fusion->after_pairing;
    if (const std::optional<NeighbourCall> call = as_neighbour(step, side, pairing, butterfly.segment))
      return FusableStep{&step, pairing, fusion->stages[static_cast<int>(isa)], *call};
  }
  return std::nullopt;
}

void add_pulled(WeightTable& table, const StageWeights& weights, PackLayout layout, Pairing pairing, Size n,
                Size first) {
  const bool met = pairing != Pairing::none && 2 * first >= n;
  table.add_packs(weights, layout, met ? n - shortfall(pairing) - first : first, met ? -1 : 1);
}

FusedStage::FusedStage(const FusableStep& neighbour, const Stage& stage, int radix, Size turns)
    : loop_(neighbour.loops[radix]), call_{&stage, neighbour.call, {0, turns}} {}

FusedStage FusedStage::first(const FusableStep& before, const Step& butterfly, const Loops& loops,
                             const StageSequence& stages) {
  const Stage& stage = stages.first_stage();
  const auto radix = static_cast<int>(stages.rows() / stage.blocks);
  FusedStage fused(before, stage, radix, stage.blocks);
  fused.scalars_.add_scalars(StageWeights(butterfly, 1, radix), 0);

  const StageWeights weights(*before.step);
  const PackLayout layout = loops.layout();
  const bool paired = before.pairing != Pairing::none;
  fused.packs_.reserve((stage.length + layout.lanes) * weights.slots() * weights.weight_bytes());
  for (Size turn = 0; turn < stage.blocks; ++turn) {
    for (int q = 0; q < radix; ++q) {
      const Size first =
          ((paired ? node_of_turn(turn, stage.blocks) : turn) + q * stage.blocks) * layout.lanes;
      add_pulled(fused.packs_, weights, layout, before.pairing, stage.length, first);
    }
  }
  return fused;
}

std::optional<FusedStage> FusedStage::last(const FusableStep& after, const Step& butterfly,
                                           const Loops& loops, const Stage& stage) {
  const int lanes = loops.lanes;
  const Size nodes = stage.rows;
  const auto radix = static_cast<int>(stage.length / nodes);
  const Range leading = leading_nodes(after.pairing, nodes);
  if (after.pairing == Pairing::mirror && nodes < least_mirrored_nodes) return std::nullopt;
  // A pack that steps back could meet a gap anywhere, and an array beside may be the output.
  const bool may_step_back = stage.padding.gap == 0 && after.step->beside.empty();
  if (after.loops[radix] == nullptr || leading.size() < lanes ||
      (leading.size() % lanes != 0 && !may_step_back))
    return std::nullopt;

  FusedStage fused(after, stage, radix, divide_up(leading.size(), lanes));
  const StageWeights own(butterfly, nodes, radix);
  const StageWeights weights(*after.step);
  const int ends = after.pairing == Pairing::none ? 1 : 2;
  const Size node_bytes =
      Size{ends} * own.slots() * own.weight_bytes() + Size{radix} * weights.slots() * weights.weight_bytes();
  fused.packs_.reserve((fused.call_.turns.end + 1) * lanes * node_bytes);
  const auto add = [&](const StageWeights& some, Size k, Size offset) {
    fused.packs_.add_packs(some, loops.layout(), k + offset, 1);
    if (after.pairing != Pairing::none)
      fused.packs_.add_packs(some, loops.layout(), nodes - shortfall(after.pairing) - k + offset, -1);
  };
  for (const Size k : pack_starts(leading, lanes)) {
    add(own, k, 0);
    const int whole = radix / ends;
    for (int q = 0; q < whole; ++q) add(weights, k, q * nodes);
    if (ends * whole < radix) fused.packs_.add_packs(weights, loops.layout(), k + whole * nodes, 1);
  }
  if (after.pairing == Pairing::mirror) {
    fused.scalars_.add_scalars(own, 0);
    for (int q = 0; q <= radix / 2; ++q) fused.scalars_.add_scalars(weights, q * nodes);
  }
  return fused;
}

void FusedStage::run(const Block& block, const Place& values, const Place* beside, Size state_tile,
                     int threads) const {
  FusedCall call = call_;
  call.tiles = block.lines;
  call.problem_step = block.problem_step;
  call.values = values;
  if (beside != nullptr) call.beside = *beside;
  call.states = block.states;
  call.state_tile = state_tile;
  call.packs = packs_.data();
  call.scalars = scalars_.data();

  // The last turn may overlap the one before it, so those two stay on one thread.
  const Size turns = call.turns.end;
  const Size pieces = std::max<Size>(turns / 2, 1);
  parallel_for(threads, pieces, [&](Size begin, Size end, int /*share*/) {
    FusedCall own = call;
    own.turns = {2 * begin, end == pieces ? turns : 2 * end};
    block.call(loop_, own);
  });
}

}  // namespace bplg::detail::cpu
