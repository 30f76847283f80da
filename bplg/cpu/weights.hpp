// An operator's weights, laid out in the order that loops read them.
#pragma once

#include <bplg/cpu/loops.hpp>
#include <bplg/network/weights.hpp>

#include <algorithm>

namespace bplg::detail::cpu {

class AlignedBytes {
 public:
  AlignedBytes() = default;
  explicit AlignedBytes(Size size) : blocks_(divide_up(size, alignment)) {}

  std::byte* data() { return reinterpret_cast<std::byte*>(blocks_.data()); }
  const std::byte* data() const { return reinterpret_cast<const std::byte*>(blocks_.data()); }
  Size size() const { return static_cast<Size>(blocks_.size()) * alignment; }

 private:
  struct alignas(alignment) Block {
    std::byte bytes[alignment];
  };
  std::vector<Block> blocks_;
};

// Scalars, by node and slot.
AlignedBytes scalar_weights(const Step& step, const StageWeights& weights, Range nodes);

// Whether to store O(√N) of the `count` weights that lie in packs, and compose the rest as they are needed.
bool factors_weights(const Step& step, const Loops& loops, Size count);

// Packs of weights for a grid of nodes: lane l of entry (i, j) is for node starts[i] + j · stride + l.
class PackedWeights {
 public:
  PackedWeights() = default;
  PackedWeights(const Step& step, const Loops& loops, const StageWeights& weights,
                const std::vector<Size>& starts, Size stride, Size columns, bool factored);

  Size entry_bytes() const { return entry_bytes_; }
  Size table_bytes() const { return packs_.size() + advances_.size(); }
  bool is_factored() const { return compose_ != nullptr; }

  // Points the tiles to the entries of rows i and columns j. Factored ones are composed in `scratch`.
  void provide(Tiles& tiles, Range i, Range j, std::byte* scratch) const {
    if (is_factored()) return compose(tiles, i, j, scratch);
    tiles.weight_tile = columns_ * entry_bytes_;
    tiles.weights = packs_.data() + i.begin * tiles.weight_tile + j.begin * entry_bytes_;
  }

 private:
  void compose(Tiles& tiles, Range i, Range j, std::byte* scratch) const;

  const void* op_ = nullptr;
  ComposeLoop compose_ = nullptr;
  int slots_ = 0, weight_bytes_ = 0;
  Size entry_bytes_ = 0, columns_ = 0;
  AlignedBytes packs_, advances_;
};

// A range of at least W nodes, taken W at a time, with their weights. The last pack steps back to end with
// the range. It is cut into pieces that may run on different threads, and no two of them share a node.
class NodeRun {
 public:
  NodeRun() = default;
  NodeRun(const Step& step, const Loops& loops, const StageWeights& weights, Range nodes);

  Size pieces() const { return pieces_; }
  Size scratch_bytes() const { return body_.is_factored() ? piece_ / lanes_ * body_.entry_bytes() : 0; }
  Size table_bytes() const { return body_.table_bytes() + tail_.table_bytes(); }
  bool is_factored() const { return body_.is_factored(); }

  // Sets the tiles' weights and calls loop(nodes), as often as these pieces take.
  template <class Loop>
  void run(Tiles& tiles, Range pieces, std::byte* scratch, const Loop& loop) const {
    const auto start = [&](Size piece) {
      return piece == pieces_ ? nodes_.end : nodes_.begin + piece * piece_;
    };
    if (!is_factored()) {
      body_.provide(tiles, {pieces.begin * piece_packs_, 0}, {0, 1}, nullptr);
      tiles.weight_tile = 0;
      return loop(Range{start(pieces.begin), start(pieces.end)});
    }
    for (Size piece = pieces.begin; piece < pieces.end; ++piece) {
      const Size packs = std::min(piece_packs_, (nodes_.end - start(piece)) / lanes_);
      body_.provide(tiles, {0, packs}, {piece, piece + 1}, scratch);
      tiles.weight_tile = 0;
      loop(Range{start(piece), start(piece) + packs * lanes_});
    }
    if (pieces.end == pieces_ && nodes_.size() % lanes_ != 0) {
      tail_.provide(tiles, {0, 1}, {0, 1}, nullptr);
      tiles.weight_tile = 0;
      loop(Range{nodes_.end - lanes_, nodes_.end});
    }
  }

 private:
  Range nodes_{0, 0};
  Size lanes_ = 1, piece_ = 0, piece_packs_ = 0, pieces_ = 0;
  PackedWeights body_, tail_;
};

// Where each pack starts, if W at a time cover the range and the last one steps back.
std::vector<Size> pack_starts(Range range, int lanes);

}  // namespace bplg::detail::cpu
