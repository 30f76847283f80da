// Lanes across lines. Every network runs this way, at any length, and its indices are scalars.
#include <bplg/cpu/exec/stage_sequence.hpp>
#include <bplg/cpu/exec/step_executor.hpp>
#include <bplg/cpu/kernels/copy.hpp>

namespace bplg::detail::cpu {
namespace {

// The block as tiles of W lines.
class BlockCall : public Call {
 public:
  BlockCall(const Step& of, const Block& block, int width) : Call(of) {
    tiles = block.padded_lines / width;
    lanes = block.lines;
    problem = {0, block.problem_step, block.problem_step * width};
    from = in_tiles(block.from, of.cpu->inputs.size(), width, from_);
    to = in_tiles(block.to, of.cpu->outputs.size(), width, to_);
    beside = in_tiles(block.beside, of.beside.size(), width, beside_);
    states = block.states;
  }

 private:
  static const Place* in_tiles(const Place* lines, std::size_t count, int width, Places& places) {
    for (std::size_t i = 0; i < count; ++i)
      places.each[i] = {lines[i].data, lines[i].row, lines[i].tile * width};
    return places.each;
  }

  Places from_, to_, beside_;
};

class NodesAcross final : public StepExecutor {
 public:
  NodesAcross(const Step& step, const Loops& loops) : step_(step), loops_(loops) {
    const StageWeights weights(step);
    nodes_ = weights.nodes();
    inner_ = inner_nodes(step, nodes_);
    node_bytes_ = Size{weights.slots()} * step.weights.type.bytes;
    weights_ = scalar_weights(step, weights, {0, nodes_});
    needs.tables = weights_.size();
    passes = {{}};
  }

  void run(const Block& block) const override {
    BlockCall call(step_, block, loops_.lanes);
    const auto take = [&](Loop loop, Range nodes) {
      call.weights = Address::of(weights_.data()) + nodes.begin * node_bytes_;
      call.nodes = nodes;
      if (nodes.size() > 0) block.call(loop, call);
    };
    take(loops_.checked, {0, inner_.begin});
    take(loops_.across, inner_);
    take(loops_.checked, {inner_.end, nodes_});
    pad_with_zeros(step_, block);
  }

 private:
  const Step& step_;
  const Loops& loops_;
  Size nodes_ = 0, node_bytes_ = 0;
  Range inner_{};
  AlignedBytes weights_;
};

class ButterflyAcross final : public StepExecutor {
 public:
  ButterflyAcross(const Step& step, const Loops& loops, const StageSequence::Shape& shape)
      : step_(step), lanes_(loops.lanes), stages_(step, loops, shape) {
    needs.states = divide_up(stages_.tile_bytes(), lanes_);
    needs.tables = stages_.table_bytes();
    needs.reads_first = true;
    passes = {{shape.radices, ""}};
  }

  void run(const Block& block) const override {
    BlockCall call(step_, block, lanes_);
    call.state_tile = stages_.tile_bytes();
    stages_.run(block.call, call);
  }

 private:
  const Step& step_;
  int lanes_;
  StageSequence stages_;
};

class StencilAcross final : public StepExecutor {
 public:
  StencilAcross(const Step& step, const Loops& loops)
      : step_(step),
        loops_(loops),
        stages_(stencil_stages(step)),
        tile_bytes_(step.input_length * loops.state_bytes),
        // Elsewhere no element that a stage updates is another's neighbour, so it runs in place.
        copies_(step.active == Active::everywhere ? 2 : 1) {
    enter_.op = leave_.op = step.object.data();
    enter_.length = leave_.length = enter_.blocks = leave_.rows = step.input_length;
    needs.states = divide_up(copies_ * tile_bytes_, loops.lanes);
    needs.reads_first = true;
    passes = {{}};
  }

  void run(const Block& block) const override {
    BlockCall call(step_, block, loops_.lanes);
    call.state_tile = copies_ * tile_bytes_;
    call.stage = &enter_;
    call.blocks = {0, enter_.blocks};
    block.call(loops_.stage(Role::first, 1), call);
    block.call([this, all = static_cast<const Call&>(call)](const Frame& frame) { run_stages(all, frame); });
    call.states += static_cast<Size>(stages_.size()) % copies_ * tile_bytes_;
    call.stage = &leave_;
    call.blocks = {0, 1};
    call.nodes = {0, leave_.rows};
    block.call(loops_.stage(Role::last, 1), call);
  }

 private:
  void run_stages(const Call& all, const Frame& frame) const {
    for (Size t = 0; t < all.tiles; ++t) {
      Call one = all.only(t, loops_.lanes);
      Address other = one.states + (copies_ - 1) * tile_bytes_;
      for (std::size_t i = 0; i < stages_.size(); ++i) {
        loops_.stencil(&one, &frame, &stages_[i], static_cast<int>(i), frame(other));
        std::swap(one.states, other);
      }
    }
  }

  const Step& step_;
  const Loops& loops_;
  std::vector<StencilStage> stages_;
  Size tile_bytes_, copies_;
  Stage enter_, leave_;
};

}  // namespace

void pad_with_zeros(const Step& step, const Block& block) {
  if (step.kind != Kind::map || step.output_length <= step.input_length) return;
  for (std::size_t i = 0; i < step.cpu->outputs.size(); ++i) {
    block.call([to = block.to[i].moved(step.input_length), rows = step.output_length - step.input_length,
                lines = block.padded_lines, bytes = step.cpu->outputs[i].bytes](const Frame& frame) {
      fill_values(nullptr, frame(to), rows, lines, bytes);
    });
  }
}

std::unique_ptr<StepExecutor> run_across(const Step& step, Isa isa, bool adjacent_tiles) {
  const Loops& loops = step.cpu->of(isa);
  if (step.kind == Kind::stencil) return std::make_unique<StencilAcross>(step, loops);
  if (!step.is_butterfly()) return std::make_unique<NodesAcross>(step, loops);

  const std::optional<Factoring> factoring =
      factor(loops, all_stages, step.segment, step.policy.policy.radices);
  if (!factoring) fail("the length ", step.segment, " is not a product of the radices of ", step.name);
  StageSequence::Shape shape{all_stages, factoring->radices, step.input_length};
  shape.adjacent_tiles = adjacent_tiles;
  return std::make_unique<ButterflyAcross>(step, loops, shape);
}

}  // namespace bplg::detail::cpu
