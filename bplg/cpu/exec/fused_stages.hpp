// The first and the last stage along a line, when a neighbour runs inside them. See kernels/fusion.hpp.
#pragma once

#include <bplg/cpu/exec/stage_sequence.hpp>
#include <bplg/cpu/exec/step_executor.hpp>
#include <bplg/cpu/kernels/fusion.hpp>

#include <optional>

namespace bplg::detail::cpu {

enum class Side { before, after };

// Empty unless the step's ports and lengths are those of such a neighbour of a butterfly of length n.
std::optional<NeighbourCall> as_neighbour(const Step& step, Side side, Pairing pairing, Size n);

// A step that has loops for running inside a stage of the butterfly next to it.
struct FusableStep {
  const Step* step;
  Pairing pairing;
  const Loop* loops;  // by radix
  NeighbourCall call;
};
std::optional<FusableStep> fusable(const Step& step, Side side, const Step& butterfly, Isa isa);

// Adds the weights with which a neighbour before a butterfly of length n gives it a pack from element
// `first`.
void add_pulled(WeightTable& table, const StageWeights& weights, PackLayout layout, Pairing pairing, Size n,
                Size first);

class FusedStage {
 public:
  // The first stage of `stages`, and a transposed last stage. The stages must outlive it.
  static FusedStage first(const FusableStep& before, const Step& butterfly, const Loops& loops,
                          const StageSequence& stages);
  static std::optional<FusedStage> last(const FusableStep& after, const Step& butterfly, const Loops& loops,
                                        const Stage& stage);

  // `values` are the lines on the neighbour's outer side.
  void run(const Block& block, const Place& values, const Place* beside, Size state_tile, int threads) const;

  Size table_bytes() const { return packs_.size() + scalars_.size(); }

 private:
  FusedStage(const FusableStep& neighbour, const Stage& stage, int radix, Size turns);

  Loop loop_;
  FusedCall call_;
  WeightTable packs_, scalars_;
};

}  // namespace bplg::detail::cpu
