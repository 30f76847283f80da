// Merge or Split on lines so short that each is one node. A lane is a line, and the loop transposes as it
// loads and stores, so the lines are used where they lie and pass through no buffer. Lines left over run on
// scalars.
#include <bplg/cpu/exec/stage_sequence.hpp>
#include <bplg/cpu/exec/step_executor.hpp>

namespace bplg::detail::cpu {
namespace {

class WholeLines final : public StepExecutor {
 public:
  WholeLines(const Step& step, const Loops& loops)
      : StepExecutor(step, loops),
        packed_(loops.stage(Role::whole_line, step.segment)),
        single_(loops.stage(Role::scalar_line, step.segment)),
        stage_(stage_at(step, 1, static_cast<int>(step.segment))),
        weights_(scalar_weights(step, StageWeights(step, 1, static_cast<int>(step.segment)), {0, 1})) {
    needs.tables = weights_.size();
    needs.reads_first = needs.lanes_are_lines = true;
    needs.inefficient = packed_ == nullptr;
    passes = {{{static_cast<int>(step.segment)}, "one butterfly per line"}};
  }

  int lanes_used(Size lines) const override { return packed_ == nullptr || lines < lanes_ ? 1 : lanes_; }

  void run(const Block& block) const override {
    const Size packs = packed_ == nullptr ? 0 : block.lines / lanes_;
    const Size packed = packs * lanes_;
    if (packs > 0) run_tiles(block, packed_, 0, packs, lanes_);
    if (packed < block.lines) run_tiles(block, single_, packed, block.lines - packed, 1);
  }

 private:
  void run_tiles(const Block& block, Loop loop, Size first, Size tiles, Size lanes) const {
    const auto in_tiles = [&](const Place& lines) {
      return Place{lines.moved(0, first).data, lines.tile, lanes * lines.tile};
    };
    const Place from = in_tiles(*block.from);
    const Place to = in_tiles(*block.to);
    Call call(step_);
    call.stage = &stage_;
    call.tiles = tiles;
    call.problem = {first * block.problem_step, block.problem_step, lanes * block.problem_step};
    call.from = &from;
    call.to = &to;
    call.weights = Address::of(weights_.data());
    block.call(loop, call);
  }

  Loop packed_, single_;
  Stage stage_;
  AlignedBytes weights_;
};

}  // namespace

std::unique_ptr<StepExecutor> make_whole_lines(const Step& step, const Loops& loops) {
  return std::make_unique<WholeLines>(step, loops);
}

}  // namespace bplg::detail::cpu
