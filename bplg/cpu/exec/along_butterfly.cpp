// Merge and Split along lines. A segment is `parts` sub-problems of length `nodes`, and takes two passes with
// a transpose of the states between them: the four-step algorithm. In Merge's order, which Split reverses:
//
//   first pass    spans below `nodes`    a lane is a sub-problem, so all lanes have the same k
//   second pass   the other spans        a lane is a k
//
// With W parts, the second pass is one stage that transposes in registers: the transposed last stage. A
// segment too short to split is itself a lane.
#include <bplg/cpu/exec/fused_stages.hpp>
#include <bplg/cpu/exec/threads.hpp>
#include <bplg/cpu/kernels/copy.hpp>

#include <optional>

namespace bplg::detail::cpu {
namespace {

// Finds the values of tiles in the lines of a block, by the tiles' `element`.
class Along : public StepExecutor {
 protected:
  Along(const Step& step, const Loops& loops)
      : StepExecutor(step, loops),
        segments_(step.input_length / step.segment),
        merges_(step.kind == Kind::merge) {}

  // The tiles are in `line`, or each in a line of its own if that is null.
  static const Place* in_place(const Call& call, const Place* lines, std::size_t count,
                               std::optional<Size> line, Places& places) {
    for (std::size_t i = 0; i < count; ++i) {
      const Place& from = lines[i];
      places.each[i] = {from.moved(call.element.base, line.value_or(0)).data, call.element_row * from.row,
                        line ? call.element.tile * from.row : from.tile};
    }
    return places.each;
  }

  // Where the lanes of a row are not neighbours in the line, the values pass through `staging`.
  void run_stages(const StageSequence& stages, Call call, const Block& block, std::optional<Size> line,
                  std::optional<Address> staging, Size first_tile = 0, Address scratch = {},
                  int threads = 1) const {
    const std::vector<Member>& inputs = step_.cpu->inputs;
    const std::vector<Member>& outputs = step_.cpu->outputs;
    Places from;
    Places to;
    if (stages.enters()) call.from = in_place(call, block.from, inputs.size(), line, from);
    if (stages.leaves()) call.to = in_place(call, block.to, outputs.size(), line, to);
    if (threads > 1) return stages.run_on_threads(block.call, call, threads);
    if (!staging) return stages.run(block.call, call, first_tile, scratch);

    Places staged_from;
    Places staged_to;
    if (stages.enters()) {
      call.from = lay_out(inputs, *staging, call.tiles, stages.rows(), staged_from);
      for (std::size_t i = 0; i < inputs.size(); ++i)
        copy_staged(block.call, call, stages.rows(), from.each[i], call.from[i], true);
    }
    if (stages.leaves()) call.to = lay_out(outputs, *staging, call.tiles, stages.rows(), staged_to);
    stages.run(block.call, call, first_tile, scratch);
    if (stages.leaves()) {
      for (std::size_t i = 0; i < outputs.size(); ++i)
        copy_staged(block.call, call, stages.rows(), to.each[i], call.to[i], false);
    }
  }

  // Sub-problems are neighbours only if they are interleaved.
  std::optional<Address> staging_of_parts(Address address) const {
    return step_.interleaved ? std::nullopt : std::optional(address);
  }

  // For one tile.
  Size staging_bytes(Size rows) const {
    return round_up(rows * lanes_ * std::max(step_.input.bytes, step_.output.bytes), alignment);
  }

  // The tiles of the first pass from sub-problem j on.
  void hold_parts(Call& call, const LineSplit& split, Size segment, Size j, Size tile) const {
    const Size stride = step_.interleaved ? 1 : split.nodes;
    call.part = {segment * split.parts + j, 1, tile};
    call.element = {segment * step_.segment + j * stride, stride, tile * stride};
    call.element_row = step_.interleaved ? split.parts : 1;
  }

  Size segments_;
  bool merges_;

 private:
  const Place* lay_out(const std::vector<Member>& members, Address data, Size tiles, Size rows,
                       Places& places) const {
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Size row = Size{lanes_} * members[i].bytes;
      places.each[i] = {data, row, rows * row};
      data += tiles * rows * row;
    }
    return places.each;
  }

  void copy_staged(const Caller& caller, const Call& call, Size rows, const Place& in_line,
                   const Place& staged, bool inward) const {
    caller([this, tiles = call.tiles, all_lanes = call.lanes, lane = call.element.lane, rows, in_line, staged,
            inward](const Frame& frame) {
      const auto bytes = static_cast<int>(in_line.row);
      for (Size t = 0; t < tiles; ++t) {
        const Plane outer{frame(in_line.data) + t * in_line.tile, bytes, lane * bytes};
        const Plane inner{frame(staged.data) + t * staged.tile, staged.row, bytes};
        const Size lanes = std::min<Size>(lanes_, all_lanes - t * lanes_);
        copy_values(loops_.isa, inward ? outer : inner, inward ? inner : outer, rows, lanes, bytes);
        if (inward) repeat_last_line(inner, rows, lanes, lanes_, bytes);
      }
    });
  }
};

// W sub-problems, or somewhat fewer with the other lanes idle. A tile is a whole segment.
//
// The states of a long line are in the workspace or the output, so they take no more room than its values:
// they have no gaps, and lie however that memory does.
class TransposedLastStage final : public Along {
 public:
  TransposedLastStage(const Step& step, const Loops& loops, LineSplit split, const Neighbours& neighbours)
      : Along(step, loops),
        split_(std::move(split)),
        is_long_(step.interleaved && split_.nodes * loops_.state_bytes >= long_bytes),
        stages_(step, loops_, {first_pass, split_.first_radices, split_.nodes, split_.parts, 1, !is_long_}),
        radix_(static_cast<int>(split_.parts)),
        last_(stage_at(step, split_.nodes, radix_)),
        last_loop_(loops_.stage(Role::transposed_last, radix_)),
        tile_bytes_(round_up(stages_.tile_bytes(), is_long_ ? 1 : alignment)) {
    last_.rows = split_.nodes;
    last_.padding = stages_.padding();
    last_.part_groups = 1;
    fuse(neighbours);
    if (!fused_last_)
      last_nodes_ = PackedNodes(step, loops_, StageWeights(step, split_.nodes, radix_), {0, split_.nodes});
    needs.states = tile_bytes_ + (step.interleaved ? 0 : staging_bytes(split_.nodes));
    needs.scratch = last_nodes_.scratch_bytes();
    needs.tables += stages_.table_bytes() + last_nodes_.table_bytes();
    needs.reads_first = segments_ == 1;
    needs.one_line = is_long_;
    needs.idle_lanes = lanes_ - radix_;
    needs.multithreaded = step.interleaved && tile_bytes_ >= shared_bytes;
    passes = {{split_.first_radices,
               text(split_.nodes, " × ", radix_, " with a transposed ", merges_ ? "last" : "first", " stage",
                    last_nodes_.is_factored() ? ", factored weights" : "")}};
    passes[0].radices.push_back(radix_);
    for (const Step* end : {front, back}) {
      if (end != &step) passes[0].detail += text(", ", end->name, " fused");
    }
  }

  void run(const Block& block) const override {
    const int threads =
        needs.multithreaded && block.lines == 1 ? useful_threads(block.team.threads, tile_bytes_) : 1;
    Call call(step_);
    call.tiles = block.lines;
    call.tile_lanes = radix_;
    call.problem = {0, 0, block.problem_step};
    call.states = block.states;
    call.state_tile = tile_bytes_;
    for (Size segment = 0; segment < segments_; ++segment) {
      if (!merges_) run_last_stage(call, block, segment, threads);
      if (fused_first_) fused_first_->run(block, *block.from, beside_of(*front, block), tile_bytes_, threads);
      hold_parts(call, split_, segment, 0, 0);
      run_stages(stages_, call, block, std::nullopt,
                 staging_of_parts(block.states + block.lines * tile_bytes_), 0, {}, threads);
      if (merges_) run_last_stage(call, block, segment, threads);
    }
  }

 private:
  static constexpr Size long_bytes = 1 << 20;
  static constexpr Size shared_bytes = 256 << 10;  // each stage then takes much longer than handing it over

  void fuse(const Neighbours& neighbours) {
    if (neighbours.before != nullptr && radix_ == lanes_ &&
        neighbours.before->loops[split_.first_radices.front()] != nullptr) {
      fused_first_ = FusedStage::first(*neighbours.before, step_, loops_, stages_);
      stages_.skip_first_stage();
      front = neighbours.before->step;
      needs.tables += fused_first_->table_bytes();
    }
    if (neighbours.after != nullptr) fused_last_ = FusedStage::last(*neighbours.after, step_, loops_, last_);
    if (fused_last_) {
      back = neighbours.after->step;
      needs.tables += fused_last_->table_bytes();
    }
  }

  const Place* beside_of(const Step& end, const Block& block) const {
    return end.beside.empty() ? nullptr : block.beside + (&end == front ? 0 : front->beside.size());
  }

  void run_last_stage(Call call, const Block& block, Size segment, int threads) const {
    if (fused_last_) return fused_last_->run(block, *block.to, beside_of(*back, block), tile_bytes_, threads);
    call.stage = &last_;
    call.tile_lanes = lanes_;
    call.part = {segment, 0, 0};
    call.element = {segment * step_.segment, 1, 0};
    call.element_row = 1;
    Places places;
    if (merges_) {
      call.to = in_place(call, block.to, step_.cpu->outputs.size(), std::nullopt, places);
    } else {
      call.from = in_place(call, block.from, step_.cpu->inputs.size(), std::nullopt, places);
    }
    parallel_for(threads, last_nodes_.pieces(), [&](Size begin, Size end, int share) {
      last_nodes_.run(block.call, last_loop_, call, {begin, end}, block.team.scratch_of(share));
    });
  }

  LineSplit split_;
  bool is_long_;
  StageSequence stages_;
  int radix_;  // of the last stage
  Stage last_;
  PackedNodes last_nodes_;
  Loop last_loop_;
  Size tile_bytes_;
  std::optional<FusedStage> fused_first_, fused_last_;
};

// Any number of sub-problems. The first pass's tiles hold the whole segment, and the second's go through
// a thread's scratch. Where W does not divide a count, the last tile steps back to end with it.
//
// The last tile of the first pass lies in scratch too, so that the rest, aligned, take no more than a line.
class FourStep final : public Along {
 public:
  FourStep(const Step& step, const Loops& loops, LineSplit split)
      : Along(step, loops),
        split_(std::move(split)),
        first_(step, loops_, {first_pass, split_.first_radices, split_.nodes, split_.parts, 1, false, true}),
        second_(step, loops_,
                {second_pass, split_.second_radices, split_.parts, 1, split_.nodes, true, true}),
        first_tiles_(divide_up(split_.parts, lanes_)),
        // Rows of 256 bytes use pages and prefetchers well, and leave the tiles in the second-level cache.
        together_(divide_up(256, loops_.state_bytes)),
        second_bytes_(round_up(second_.tile_bytes(), alignment)),
        tail_bytes_(round_up(first_.tile_bytes(), alignment)) {
    for (const Size start : pack_starts({0, split_.parts}, lanes_)) {
      for (int lane = 0; lane < lanes_; ++lane)
        places_.push_back(static_cast<std::uint32_t>(second_.place_of(start + lane)));
    }
    needs.states = (first_tiles_ - 1) * first_.tile_bytes() + alignment;
    needs.scratch = tail_bytes_ + std::max(together_ * second_bytes_ + second_.scratch_bytes(together_),
                                           step.interleaved ? 0 : together_ * staging_bytes(split_.nodes));
    needs.tables = first_.table_bytes() + second_.table_bytes() +
                   static_cast<Size>(places_.size() * sizeof(std::uint32_t));
    needs.reads_first = segments_ == 1;
    needs.one_line = needs.multithreaded = needs.inefficient = true;
    const auto name = [&](const char* pass) {
      return text("four-step ", split_.nodes, " × ", split_.parts, ", ", pass, " pass");
    };
    passes = {{split_.first_radices, name(merges_ ? "first" : "second")},
              {split_.second_radices, listed(name(merges_ ? "second" : "first"), second_.remark())}};
  }

  void run(const Block& given) const override {
    Block block = given;
    block.states = block.call.aligned(block.states);
    block.team.threads = useful_threads(block.team.threads, needs.states);
    for (Size segment = 0; segment < segments_; ++segment) {
      if (!merges_) for_tiles(block, segment, split_.nodes, &FourStep::run_second_pass);
      for_tiles(block, segment, split_.parts, &FourStep::run_first_pass);
      if (merges_) for_tiles(block, segment, split_.nodes, &FourStep::run_second_pass);
    }
  }

 private:
  struct Work {
    const Block& block;
    Size segment;
    Size tile, count, first_lane;
    Address scratch;
  };

  void for_tiles(const Block& block, Size segment, Size lanes,
                 void (FourStep::*pass)(const Work&) const) const {
    const Size last = divide_up(lanes, lanes_) - 1;
    const Size groups = std::max<Size>(divide_up(last, together_), 1);
    parallel_for(block.team.threads, groups, [&](Size begin, Size end, int share) {
      const Address scratch = block.team.scratch_of(share) + tail_bytes_;
      for (Size tile = begin * together_; tile < std::min(end * together_, last); tile += together_)
        (this->*pass)({block, segment, tile, std::min(together_, last - tile), tile * lanes_, scratch});
      // It may overlap the tile before it, so it stays on that one's thread.
      if (end == groups) (this->*pass)({block, segment, last, 1, lanes - lanes_, scratch});
    });
  }

  void run_first_pass(const Work& work) const {
    Call call(step_);
    call.tiles = work.count;
    hold_parts(call, split_, work.segment, work.first_lane, lanes_);
    call.state_tile = first_.tile_bytes();
    call.states = work.tile == first_tiles_ - 1 ? work.block.team.scratch_of(0)
                                                : work.block.states + work.tile * call.state_tile;
    run_stages(first_, call, work.block, 0, staging_of_parts(work.scratch));
  }

  void run_second_pass(const Work& work) const {
    Call call(step_);
    call.tiles = work.count;
    call.part.base = work.segment;
    call.node = {work.first_lane, 1, lanes_};
    call.element = {work.segment * step_.segment + work.first_lane, 1, lanes_};
    call.element_row = split_.nodes;
    call.states = work.scratch;
    call.state_tile = second_bytes_;
    if (merges_) transpose(work);
    run_stages(second_, call, work.block, 0, std::nullopt, work.tile,
               work.scratch + together_ * second_bytes_);
    if (!merges_) transpose(work);
  }

  void transpose(const Work& work) const {
    const Size first_row = work.first_lane * loops_.state_bytes;
    work.block.call([this, parts = work.block.states + first_row,
                     tail = work.block.team.scratch_of(0) + first_row, nodes = work.scratch,
                     count = work.count](const Frame& frame) {
      Transposes transposes{frame(parts), first_.tile_bytes(), first_tiles_ - 1, frame(nodes), second_bytes_,
                            count,        places_.data()};
      loops_.transpose(&transposes);
      transposes.parts = frame(tail);
      transposes.places += transposes.part_count * lanes_;
      transposes.part_count = 1;
      loops_.transpose(&transposes);
    });
  }

  LineSplit split_;
  StageSequence first_, second_;
  Size first_tiles_, together_, second_bytes_, tail_bytes_;
  std::vector<std::uint32_t> places_;
};

// A lane is a segment.
class Segments final : public Along {
 public:
  Segments(const Step& step, const Loops& loops, const std::vector<int>& radices)
      : Along(step, loops),
        stages_(step, loops_, {all_stages, radices, step.segment}),
        tile_bytes_(round_up(stages_.tile_bytes(), alignment)),
        // Enough tiles to hide the cost of a call, and few enough for the first-level cache.
        together_(std::clamp<Size>((4 << 10) / tile_bytes_, 1, divide_up(segments_, lanes_))) {
    needs.scratch = together_ * (tile_bytes_ + staging_bytes(step.segment));
    needs.tables = stages_.table_bytes();
    needs.inefficient = true;
    passes = {{radices, listed("one segment per lane", stages_.remark())}};
  }

  void run(const Block& block) const override {
    const Size group = together_ * lanes_;
    const int threads = useful_threads(block.team.threads, step_.input_length * step_.input.bytes);
    for (Size line = 0; line < block.lines; ++line) {
      parallel_for(threads, divide_up(segments_, group), [&](Size begin, Size end, int share) {
        for (Size first = begin * group; first < end * group; first += group) {
          Call call(step_);
          call.lanes = std::min(group, segments_ - first);
          call.tiles = divide_up(call.lanes, lanes_);
          call.problem.base = line * block.problem_step;
          call.part = {first, 1, lanes_};
          call.element = {first * step_.segment, step_.segment, lanes_ * step_.segment};
          call.states = block.team.scratch_of(share);
          call.state_tile = tile_bytes_;
          run_stages(stages_, call, block, line, call.states + together_ * tile_bytes_);
        }
      });
    }
  }

 private:
  StageSequence stages_;
  Size tile_bytes_, together_;
};

}  // namespace

std::unique_ptr<StepExecutor> make_split_line(const Step& step, const Loops& loops, LineSplit split,
                                              const Neighbours& neighbours) {
  if (split.transposed_last)
    return std::make_unique<TransposedLastStage>(step, loops, std::move(split), neighbours);
  return std::make_unique<FourStep>(step, loops, std::move(split));
}

std::unique_ptr<StepExecutor> make_segments(const Step& step, const Loops& loops,
                                            const std::vector<int>& radices) {
  return std::make_unique<Segments>(step, loops, radices);
}

}  // namespace bplg::detail::cpu
