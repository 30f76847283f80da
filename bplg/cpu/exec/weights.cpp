#include <bplg/core/ramp.hpp>
#include <bplg/cpu/exec/weights.hpp>

#include <cstring>
#include <utility>

namespace bplg::detail::cpu {

namespace {

// From `lanes` structs of `bytes` each to a pack for each field.
template <int FieldBytes>
void into_packs(const std::byte* structs, std::byte* packs, int lanes, Size bytes) {
  for (Size field = 0; field < bytes; field += FieldBytes) {
    for (int lane = 0; lane < lanes; ++lane, packs += FieldBytes)
      std::memcpy(packs, structs + lane * bytes + field, FieldBytes);
  }
}

}  // namespace

std::byte* WeightTable::extend(Size bytes) {
  if (bytes_.size() < used_ + bytes) bytes_.resize(used_ + bytes);
  return bytes_.data() + std::exchange(used_, used_ + bytes);
}

void WeightTable::add_scalars(const StageWeights& weights, Size node) {
  for (int slot = 0; slot < weights.slots(); ++slot)
    weights.weight(slot, node, extend(weights.weight_bytes()));
}

void WeightTable::add_packs(const StageWeights& weights, PackLayout layout, Size first, Size step,
                            int period) {
  if (weights.slots() == 0) return;
  const Size bytes = weights.weight_bytes();
  const Size pack_bytes = bytes * layout.lanes;
  // The room after the packs holds each one's scalars first.
  std::byte* pack = extend((weights.slots() + 1) * pack_bytes);
  used_ -= pack_bytes;
  std::byte* const scalars = bytes_.data() + used_;
  for (int slot = 0; slot < weights.slots(); ++slot, pack += pack_bytes) {
    for (int lane = 0; lane < layout.lanes; ++lane) {
      const int position = lane_order(lane, layout.lanes, layout.swapped) & (period - 1);
      weights.weight(slot, first + step * position, scalars + lane * bytes);
    }
    (layout.lane_bytes == 8 ? into_packs<8> : into_packs<4>)(scalars, pack, layout.lanes, bytes);
  }
}

AlignedBytes scalar_weights(const Step& step, const StageWeights& weights, Range nodes) {
  const Size bytes = step.weights.type.bytes;
  AlignedBytes table(nodes.size() * weights.slots() * bytes);
  if (weights.slots() == 0) return table;
  std::byte* next = table.data();
  for (Size node = nodes.begin; node < nodes.end; ++node) {
    for (int slot = 0; slot < weights.slots(); ++slot, next += bytes) weights.weight(slot, node, next);
  }
  return table;
}

bool factors_weights(const Step& step, const Loops& loops, Size count) {
  // While a table stays in the second-level cache beside the data, reading it beats composing it.
  constexpr Size largest_table = 256 << 10;
  const Policy::Weights choice = step.policy.policy.weights;
  if (loops.compose == nullptr || choice == Policy::Weights::table) return false;
  return choice == Policy::Weights::factored || count * step.weights.type.bytes > largest_table;
}

std::vector<Size> pack_starts(Range range, int lanes) {
  std::vector<Size> starts;
  for (Size start = range.begin; start < range.end; start += lanes)
    starts.push_back(std::min(start, range.end - lanes));
  return starts;
}

PackedWeights::PackedWeights(const Step& step, const Loops& loops, const StageWeights& weights,
                             const std::vector<Size>& starts, Size stride, Size columns, bool factored)
    : op_(step.object.data()),
      slots_(weights.slots()),
      weight_bytes_(step.weights.type.bytes),
      entry_bytes_(Size{slots_} * weight_bytes_ * loops.lanes),
      columns_(factored ? 1 : columns) {
  if (slots_ == 0) return;
  packs_.reserve((static_cast<Size>(starts.size()) * columns_ + 1) * entry_bytes_);
  for (const Size start : starts) {
    for (Size j = 0; j < columns_; ++j) packs_.add_packs(weights, loops.layout(), start + j * stride, 1);
  }
  if (!factored) return;

  compose_ = loops.compose;
  advances_ = AlignedBytes(columns * slots_ * weight_bytes_);
  std::byte* advance = advances_.data();
  for (Size j = 0; j < columns; ++j) {
    for (int slot = 0; slot < slots_; ++slot, advance += weight_bytes_)
      weights.advance(slot, j * stride, advance);
  }
}

void PackedWeights::provide(const Caller& caller, Call& call, Range i, Range j, Address scratch) const {
  if (!is_factored()) {
    call.weight_tile = columns_ * entry_bytes_;
    call.weights = Address::of(packs_.data()) + i.begin * call.weight_tile + j.begin * entry_bytes_;
    return;
  }
  caller([this, i, j, scratch](const Frame& frame) {
    const Composition composition{packs_.data() + i.begin * entry_bytes_,
                                  advances_.data() + j.begin * slots_ * weight_bytes_,
                                  i.size(),
                                  j.size(),
                                  slots_,
                                  frame(scratch)};
    compose_(op_, &composition);
  });
  call.weights = scratch;
  call.weight_tile = j.size() * entry_bytes_;
}

PackedNodes::PackedNodes(const Step& step, const Loops& loops, const StageWeights& weights, Range nodes)
    : nodes_(nodes), lanes_(loops.lanes), piece_(64) {
  while (piece_ * piece_ < nodes.size()) piece_ *= 2;
  piece_packs_ = piece_ / lanes_;
  pieces_ = divide_up(nodes.size() / lanes_, piece_packs_);
  if (weights.slots() == 0) return;

  if (pieces_ == 1 || !factors_weights(step, loops, nodes.size() * weights.slots())) {
    body_ = PackedWeights(step, loops, weights, pack_starts(nodes, loops.lanes), 0, 1, false);
    return;
  }
  const std::vector<Size> starts = pack_starts({nodes.begin, nodes.begin + piece_}, loops.lanes);
  body_ = PackedWeights(step, loops, weights, starts, piece_, pieces_, true);
  tail_ = PackedWeights(step, loops, weights, {nodes.end - lanes_}, 0, 1, false);
}

void PackedNodes::run(const Caller& caller, Loop loop, Call call, Range pieces, Address scratch) const {
  const auto start = [&](Size piece) {
    return piece == pieces_ ? nodes_.end : nodes_.begin + piece * piece_;
  };
  const auto take = [&](const PackedWeights& weights, Range i, Range j, Range nodes) {
    weights.provide(caller, call, i, j, scratch);
    call.nodes = nodes;
    caller(loop, call);
  };
  if (!is_factored())
    return take(body_, {pieces.begin * piece_packs_, 0}, {0, 1}, {start(pieces.begin), start(pieces.end)});
  for (Size piece = pieces.begin; piece < pieces.end; ++piece) {
    const Size packs = std::min(piece_packs_, (nodes_.end - start(piece)) / lanes_);
    take(body_, {0, packs}, {piece, piece + 1}, {start(piece), start(piece) + packs * lanes_});
  }
  if (pieces.end == pieces_ && nodes_.size() % lanes_ != 0)
    take(tail_, {0, 1}, {0, 1}, {nodes_.end - lanes_, nodes_.end});
}

}  // namespace bplg::detail::cpu
