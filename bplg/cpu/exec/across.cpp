// Merge, Split and Stencil with lanes across lines. They run this way at any length, and their indices are
// scalars. With scalar loops, a tile is one line.
#include <bplg/cpu/exec/stage_sequence.hpp>
#include <bplg/cpu/exec/step_executor.hpp>

namespace bplg::detail::cpu {
namespace {

class ButterflyAcross final : public StepExecutor {
 public:
  ButterflyAcross(const Step& step, const Loops& loops, const StageSequence::Shape& shape)
      : StepExecutor(step, loops), stages_(step, loops, shape) {
    needs.states = divide_up(stages_.tile_bytes(), lanes_);
    needs.tables = stages_.table_bytes();
    needs.reads_first = true;
    passes = {{shape.radices, stages_.remark()}};
  }

  void run(const Block& block) const override {
    BlockCall call(step_, block, lanes_);
    call.state_tile = stages_.tile_bytes();
    stages_.run(block.call, call);
  }

 private:
  StageSequence stages_;
};

// A stage that updates every element needs no second buffer. Going up the line, it writes element i over
// element i − s, which nothing reads again; going down, over i + s. So the states slide by s. Stages
// alternate in direction, so n plus the largest s rows hold them all. In the other Stencils no updated
// element is another's neighbour, and nothing slides.
class StencilAcross final : public StepExecutor {
 public:
  StencilAcross(const Step& step, const Loops& loops) : StepExecutor(step, loops) {
    Size row = 0;  // of element 0, from where it begins
    Range rows{0, 0};
    for (const StencilStage& stage : stencil_stages(step)) {
      if (step.active != Active::everywhere) {
        stages_.push_back({stage, 0});
      } else if (stages_.size() % 2 == 0) {
        stages_.push_back({stage, -stage.stride});
      } else {
        stages_.push_back({{stage.stride, stage.count - 1, -1, stage.count}, stage.stride});
      }
      row += stages_.back().slide;
      rows = {std::min(rows.begin, row), std::max(rows.end, row)};
    }
    start_bytes_ = -rows.begin * loops.state_bytes;
    slide_bytes_ = row * loops.state_bytes;
    tile_bytes_ = (step.input_length + rows.size()) * loops.state_bytes;
    enter_.op = leave_.op = Address::of_operator(step);
    enter_.length = leave_.length = enter_.blocks = leave_.rows = step.input_length;
    needs.states = divide_up(tile_bytes_, lanes_);
    needs.reads_first = true;
  }

  void run(const Block& block) const override {
    BlockCall call(step_, block, lanes_);
    call.states += start_bytes_;
    call.state_tile = tile_bytes_;
    call.stage = &enter_;
    call.blocks = {0, enter_.blocks};
    block.call(loops_.stage(Role::first, 1), call);
    block.call([this, all = static_cast<const Call&>(call)](const Frame& frame) {
      loops_.stencil(&all, &frame, stages_.data(), static_cast<int>(stages_.size()));
    });
    call.states += slide_bytes_;
    call.stage = &leave_;
    call.blocks = {0, 1};
    call.nodes = {0, leave_.rows};
    block.call(loops_.stage(Role::last, 1), call);
  }

 private:
  std::vector<SlidingStage> stages_;
  Size start_bytes_, slide_bytes_, tile_bytes_;
  Stage enter_, leave_;
};

}  // namespace

std::unique_ptr<StepExecutor> make_stencil(const Step& step, const Loops& loops) {
  return std::make_unique<StencilAcross>(step, loops);
}

std::unique_ptr<StepExecutor> make_butterfly_across(const Step& step, const Loops& loops,
                                                    const std::vector<int>& radices, bool adjacent_tiles) {
  StageSequence::Shape shape{all_stages, radices, step.input_length};
  shape.adjacent_tiles = adjacent_tiles;
  return std::make_unique<ButterflyAcross>(step, loops, shape);
}

}  // namespace bplg::detail::cpu
