// An operator's weights, laid out in the order that loops read them.
#pragma once

#include <bplg/cpu/exec/command_list.hpp>
#include <bplg/ir/weights.hpp>

#include <algorithm>

namespace bplg::detail::cpu {

class AlignedBytes {
 public:
  AlignedBytes() = default;
  explicit AlignedBytes(Size size) : blocks_(divide_up(size, alignment)) {}

  std::byte* data() { return reinterpret_cast<std::byte*>(blocks_.data()); }
  const std::byte* data() const { return reinterpret_cast<const std::byte*>(blocks_.data()); }
  Size size() const { return static_cast<Size>(blocks_.size()) * alignment; }
  void resize(Size size) { blocks_.resize(divide_up(size, alignment)); }

 private:
  struct alignas(alignment) Block {
    std::byte bytes[alignment];
  };
  std::vector<Block> blocks_;
};

// Weights in the order in which they are added. Each addition has all the slots of its nodes.
class WeightTable {
 public:
  void add_scalars(const StageWeights& weights, Size node);
  // Position p of the pack is for node first + step · (p mod period), where `period` is a power of two.
  void add_packs(const StageWeights& weights, PackLayout layout, Size first, Size step, int period = 64);

  // Before any addition. add_packs needs room for one pack more than it adds.
  void reserve(Size bytes) { bytes_.resize(bytes); }

  const std::byte* data() const { return bytes_.data(); }
  Size size() const { return used_; }

 private:
  std::byte* extend(Size bytes);

  AlignedBytes bytes_;
  Size used_ = 0;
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

  // Points the call to the entries of rows i and columns j. Factored ones are composed in `scratch`.
  void provide(const Caller& caller, Call& call, Range i, Range j, Address scratch) const;

 private:
  const void* op_ = nullptr;
  ComposeLoop compose_ = nullptr;
  int slots_ = 0, weight_bytes_ = 0;
  Size entry_bytes_ = 0, columns_ = 0;
  WeightTable packs_;
  AlignedBytes advances_;
};

// A range of at least W nodes, taken W at a time, with their weights. The last pack steps back to end with
// the range. It is cut into pieces that may run on different threads, and no two of them share a node.
class PackedNodes {
 public:
  PackedNodes() = default;
  PackedNodes(const Step& step, const Loops& loops, const StageWeights& weights, Range nodes);

  Size pieces() const { return pieces_; }
  Size scratch_bytes() const { return body_.is_factored() ? piece_ / lanes_ * body_.entry_bytes() : 0; }
  Size table_bytes() const { return body_.table_bytes() + tail_.table_bytes(); }
  bool is_factored() const { return body_.is_factored(); }

  // Makes the call for the nodes of these pieces, as often as that takes.
  void run(const Caller& caller, Loop loop, Call call, Range pieces, Address scratch) const;

 private:
  Range nodes_{0, 0};
  Size lanes_ = 1, piece_ = 0, piece_packs_ = 0, pieces_ = 0;
  PackedWeights body_, tail_;
};

// Where each pack starts, if W at a time cover the range and the last one steps back.
std::vector<Size> pack_starts(Range range, int lanes);

}  // namespace bplg::detail::cpu
