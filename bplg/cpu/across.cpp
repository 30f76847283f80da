// Lanes across lines. Every network runs this way, at any length, and its indices are scalars.
#include <bplg/cpu/copy.hpp>
#include <bplg/cpu/ladder.hpp>
#include <bplg/cpu/runner.hpp>

namespace bplg::detail::cpu {
namespace {

// The block as tiles of W lines.
class BlockTiles : public Tiles {
 public:
  BlockTiles(const Step& step, const Block& block, int width) {
    count = block.padded_lines / width;
    lanes = block.lines;
    problem = {block.problem, block.problem_step, block.problem_step * width};
    from = in_tiles(block.from, step.cpu->inputs.size(), width, from_);
    to = in_tiles(block.to, step.cpu->outputs.size(), width, to_);
    beside = in_tiles(block.beside, step.beside.size(), width, beside_);
    states = block.states;
  }

 private:
  static const Plane* in_tiles(const Plane* lines, std::size_t planes, int width, Planes& tiles) {
    for (std::size_t i = 0; i < planes; ++i)
      tiles.each[i] = {lines[i].data, lines[i].row, lines[i].tile * width};
    return tiles.each;
  }

  Planes from_, to_, beside_;
};

class NodesAcross final : public Runner {
 public:
  NodesAcross(const Step& step, const Loops& loops) : step_(step), loops_(loops) {
    const StageWeights weights(step);
    nodes_ = {0, weights.nodes()};
    weights_ = scalar_weights(step, weights, nodes_);
    needs.tables = weights_.size();
    passes = {{}};
  }

  void run(const Block& block) const override {
    BlockTiles tiles(step_, block, loops_.lanes);
    tiles.weights = weights_.data();
    loops_.across(&step_, &tiles, nodes_);
    pad_with_zeros(step_, block);
  }

 private:
  const Step& step_;
  const Loops& loops_;
  Range nodes_{};
  AlignedBytes weights_;
};

class ButterflyAcross final : public Runner {
 public:
  ButterflyAcross(const Step& step, const Loops& loops, const Ladder::Shape& shape)
      : step_(step), lanes_(loops.lanes), ladder_(step, loops, shape) {
    needs.states = divide_up(ladder_.tile_bytes(), lanes_);
    needs.tables = ladder_.table_bytes();
    needs.drains = true;
    passes = {{shape.radices, ""}};
  }

  void run(const Block& block) const override {
    BlockTiles tiles(step_, block, lanes_);
    tiles.state_tile = ladder_.tile_bytes();
    ladder_.run(tiles);
  }

 private:
  const Step& step_;
  int lanes_;
  Ladder ladder_;
};

class StencilAcross final : public Runner {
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
    needs.drains = true;
    passes = {{}};
  }

  void run(const Block& block) const override {
    BlockTiles tiles(step_, block, loops_.lanes);
    tiles.state_tile = copies_ * tile_bytes_;
    loops_.stage(Role::short_end, 1)(&enter_, &tiles, {0, enter_.blocks}, {0, 1});
    for (Size t = 0; t < tiles.count; ++t) {
      Tiles one = tiles.only(t, loops_.lanes);
      std::byte* other = one.states + (copies_ - 1) * tile_bytes_;
      for (std::size_t i = 0; i < stages_.size(); ++i) {
        loops_.stencil(&step_, &one, &stages_[i], static_cast<int>(i), other);
        std::swap(one.states, other);
      }
    }
    tiles.states += static_cast<Size>(stages_.size()) % copies_ * tile_bytes_;
    loops_.stage(Role::long_end, 1)(&leave_, &tiles, {0, 1}, {0, leave_.rows});
  }

 private:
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
    fill_values(nullptr, moved(block.to[i], step.input_length), step.output_length - step.input_length,
                block.padded_lines, step.cpu->outputs[i].bytes);
  }
}

std::unique_ptr<Runner> run_across(const Step& step, Isa isa, bool abreast) {
  const Loops& loops = step.cpu->of(isa);
  if (step.kind == Kind::stencil) return std::make_unique<StencilAcross>(step, loops);
  if (!step.is_butterfly()) return std::make_unique<NodesAcross>(step, loops);

  const std::optional<Factoring> factoring =
      factor(loops, whole_line, step.segment, step.policy.policy.radices);
  if (!factoring) fail("the length ", step.segment, " is not a product of the radices of ", step.name);
  Ladder::Shape shape{whole_line, factoring->radices, step.input_length};
  shape.abreast = abreast;
  return std::make_unique<ButterflyAcross>(step, loops, shape);
}

}  // namespace bplg::detail::cpu
