// Merge and Split along lines. A segment is `parts` sub-problems of length `nodes`:
//
//   short half   spans below `nodes`    a lane is a sub-problem, so all lanes have the same k
//   long half    the other spans        a lane is a k
//
// and between the halves the states are transposed. With W parts, the long half is one stage that does the
// transposition as well. A segment too short to halve is itself a lane.
#include <bplg/cpu/exec/stage_sequence.hpp>
#include <bplg/cpu/exec/step_executor.hpp>
#include <bplg/cpu/exec/threads.hpp>
#include <bplg/cpu/kernels/copy.hpp>

namespace bplg::detail::cpu {
namespace {

// Finds the values of tiles in the lines of a block, by the tiles' `element`.
class Along : public Runner {
 protected:
  Along(const Step& step, Isa isa)
      : step_(step),
        isa_(isa),
        loops_(step.cpu->of(isa)),
        lanes_(loops_.lanes),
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
  void run_ladder(const Ladder& ladder, Call call, const Block& block, std::optional<Size> line,
                  std::optional<Address> staging, Size first_tile = 0, Address scratch = {},
                  int threads = 1) const {
    const std::vector<Member>& inputs = step_.cpu->inputs;
    const std::vector<Member>& outputs = step_.cpu->outputs;
    Places from;
    Places to;
    if (ladder.enters()) call.from = in_place(call, block.from, inputs.size(), line, from);
    if (ladder.leaves()) call.to = in_place(call, block.to, outputs.size(), line, to);
    if (threads > 1) return ladder.share(block.call, call, threads);
    if (!staging) return ladder.run(block.call, call, first_tile, scratch);

    Places staged_from;
    Places staged_to;
    if (ladder.enters()) {
      call.from = lay_out(inputs, *staging, call.tiles, ladder.rows(), staged_from);
      for (std::size_t i = 0; i < inputs.size(); ++i)
        stage(block.call, call, ladder.rows(), from.each[i], call.from[i], true);
    }
    if (ladder.leaves()) call.to = lay_out(outputs, *staging, call.tiles, ladder.rows(), staged_to);
    ladder.run(block.call, call, first_tile, scratch);
    if (ladder.leaves()) {
      for (std::size_t i = 0; i < outputs.size(); ++i)
        stage(block.call, call, ladder.rows(), to.each[i], call.to[i], false);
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

  // The tiles of the short half from sub-problem j on.
  void hold_parts(Call& call, const Halving& halving, Size segment, Size j, Size tile) const {
    const Size stride = step_.interleaved ? 1 : halving.nodes;
    call.part = {segment * halving.parts + j, 1, tile};
    call.element = {segment * step_.segment + j * stride, stride, tile * stride};
    call.element_row = step_.interleaved ? halving.parts : 1;
  }

  const Step& step_;
  Isa isa_;
  const Loops& loops_;
  int lanes_;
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

  void stage(const Caller& caller, const Call& call, Size rows, const Place& in_line, const Place& staged,
             bool inward) const {
    caller([this, tiles = call.tiles, all_lanes = call.lanes, lane = call.element.lane, rows, in_line, staged,
            inward](const Frame& frame) {
      const auto bytes = static_cast<int>(in_line.row);
      for (Size t = 0; t < tiles; ++t) {
        const Plane outer{frame(in_line.data) + t * in_line.tile, bytes, lane * bytes};
        const Plane inner{frame(staged.data) + t * staged.tile, staged.row, bytes};
        const Size lanes = std::min<Size>(lanes_, all_lanes - t * lanes_);
        copy_values(isa_, inward ? outer : inner, inward ? inner : outer, rows, lanes, bytes);
        if (inward) repeat_last_line(inner, rows, lanes, lanes_, bytes);
      }
    });
  }
};

// W sub-problems. A tile is a whole segment.
//
// The states of a long line are in the workspace or the output, so they take no more room than its values:
// they have no gaps, and lie however that memory does.
class Turned final : public Along {
 public:
  Turned(const Step& step, Isa isa, Halving halving)
      : Along(step, isa),
        halving_(std::move(halving)),
        is_long_(step.interleaved && halving_.nodes * loops_.state_bytes >= long_bytes),
        ladder_(step, loops_,
                {short_half, halving_.short_radices, halving_.nodes, halving_.parts, 1, !is_long_}),
        turn_(stage_at(step, halving_.nodes, lanes_)),
        turn_nodes_(step, loops_, StageWeights(step, halving_.nodes, lanes_), {0, halving_.nodes}),
        turn_loop_(loops_.stage(Role::turn, lanes_)),
        tile_bytes_(round_up(ladder_.tile_bytes(), is_long_ ? 1 : alignment)) {
    turn_.rows = halving_.nodes;
    turn_.padding = ladder_.padding();
    turn_.part_groups = 1;
    needs.states = tile_bytes_ + (step.interleaved ? 0 : staging_bytes(halving_.nodes));
    needs.scratch = turn_nodes_.scratch_bytes();
    needs.tables = ladder_.table_bytes() + turn_nodes_.table_bytes();
    needs.drains = segments_ == 1;
    needs.one_line = is_long_;
    needs.shares = step.interleaved && tile_bytes_ >= shared_bytes;
    passes = {{halving_.short_radices,
               text(halving_.nodes, " × ", lanes_, turn_nodes_.is_factored() ? ", factored weights" : "")}};
    passes[0].radices.push_back(lanes_);
  }

  void run(const Block& block) const override {
    const int threads =
        needs.shares && block.lines == 1 ? useful_threads(block.crew.threads, tile_bytes_) : 1;
    Call call(step_);
    call.tiles = block.lines;
    call.problem = {0, 0, block.problem_step};
    call.states = block.states;
    call.state_tile = tile_bytes_;
    for (Size segment = 0; segment < segments_; ++segment) {
      if (!merges_) turn(call, block, segment, threads);
      hold_parts(call, halving_, segment, 0, 0);
      run_ladder(ladder_, call, block, std::nullopt,
                 staging_of_parts(block.states + block.lines * tile_bytes_), 0, {}, threads);
      if (merges_) turn(call, block, segment, threads);
    }
  }

 private:
  static constexpr Size long_bytes = 1 << 20;
  static constexpr Size shared_bytes = 256 << 10;  // each stage then takes much longer than handing it over

  void turn(Call call, const Block& block, Size segment, int threads) const {
    call.stage = &turn_;
    call.part = {segment, 0, 0};
    call.element = {segment * step_.segment, 1, 0};
    call.element_row = 1;
    Places places;
    if (merges_) {
      call.to = in_place(call, block.to, step_.cpu->outputs.size(), std::nullopt, places);
    } else {
      call.from = in_place(call, block.from, step_.cpu->inputs.size(), std::nullopt, places);
    }
    parallel_for(threads, turn_nodes_.pieces(), [&](Size begin, Size end, int share) {
      turn_nodes_.run(block.call, turn_loop_, call, {begin, end}, block.crew.scratch_of(share));
    });
  }

  Halving halving_;
  bool is_long_;
  Ladder ladder_;
  Stage turn_;
  NodeRun turn_nodes_;
  Loop turn_loop_;
  Size tile_bytes_;
};

// Any number of sub-problems. The short half's tiles hold the whole segment, and the long half's pass through
// a thread's scratch. Where W does not divide a count, the last tile steps back to end with it.
//
// The last tile of the short half lies in scratch too, so that the rest, aligned, take no more than a line.
class TwoLevel final : public Along {
 public:
  TwoLevel(const Step& step, Isa isa, Halving halving)
      : Along(step, isa),
        halving_(std::move(halving)),
        short_(step, loops_,
               {short_half, halving_.short_radices, halving_.nodes, halving_.parts, 1, false, true}),
        long_(step, loops_,
              {long_half, halving_.long_radices, halving_.parts, 1, halving_.nodes, true, true}),
        short_tiles_(divide_up(halving_.parts, lanes_)),
        // Rows of 256 bytes use pages and prefetchers well, and leave the tiles in the second-level cache.
        abreast_(divide_up(256, loops_.state_bytes)),
        long_bytes_(round_up(long_.tile_bytes(), alignment)),
        tail_bytes_(round_up(short_.tile_bytes(), alignment)) {
    for (const Size start : pack_starts({0, halving_.parts}, lanes_)) {
      for (int lane = 0; lane < lanes_; ++lane)
        places_.push_back(static_cast<std::uint32_t>(long_.place_of(start + lane)));
    }
    needs.states = (short_tiles_ - 1) * short_.tile_bytes() + alignment;
    needs.scratch = tail_bytes_ + std::max(abreast_ * long_bytes_ + long_.scratch_bytes(abreast_),
                                           step.interleaved ? 0 : abreast_ * staging_bytes(halving_.nodes));
    needs.tables = short_.table_bytes() + long_.table_bytes() +
                   static_cast<Size>(places_.size() * sizeof(std::uint32_t));
    needs.drains = segments_ == 1;
    needs.one_line = needs.shares = needs.wastes = true;
    const std::string shape = text(halving_.nodes, " × ", halving_.parts);
    passes = {{halving_.short_radices, text("the short half of ", shape)},
              {halving_.long_radices,
               text("the long half of ", shape, long_.factors_weights() ? ", factored weights" : "")}};
  }

  void run(const Block& given) const override {
    Block block = given;
    block.states = block.call.aligned(block.states);
    block.crew.threads = useful_threads(block.crew.threads, needs.states);
    for (Size segment = 0; segment < segments_; ++segment) {
      if (!merges_) for_tiles(block, segment, halving_.nodes, &TwoLevel::run_long);
      for_tiles(block, segment, halving_.parts, &TwoLevel::run_short);
      if (merges_) for_tiles(block, segment, halving_.nodes, &TwoLevel::run_long);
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
                 void (TwoLevel::*half)(const Work&) const) const {
    const Size last = divide_up(lanes, lanes_) - 1;
    const Size groups = std::max<Size>(divide_up(last, abreast_), 1);
    parallel_for(block.crew.threads, groups, [&](Size begin, Size end, int share) {
      const Address scratch = block.crew.scratch_of(share) + tail_bytes_;
      for (Size tile = begin * abreast_; tile < std::min(end * abreast_, last); tile += abreast_)
        (this->*half)({block, segment, tile, std::min(abreast_, last - tile), tile * lanes_, scratch});
      // It may overlap the tile before it, so it stays on that one's thread.
      if (end == groups) (this->*half)({block, segment, last, 1, lanes - lanes_, scratch});
    });
  }

  void run_short(const Work& work) const {
    Call call(step_);
    call.tiles = work.count;
    hold_parts(call, halving_, work.segment, work.first_lane, lanes_);
    call.state_tile = short_.tile_bytes();
    call.states = work.tile == short_tiles_ - 1 ? work.block.crew.scratch_of(0)
                                                : work.block.states + work.tile * call.state_tile;
    run_ladder(short_, call, work.block, 0, staging_of_parts(work.scratch));
  }

  void run_long(const Work& work) const {
    Call call(step_);
    call.tiles = work.count;
    call.part.base = work.segment;
    call.node = {work.first_lane, 1, lanes_};
    call.element = {work.segment * step_.segment + work.first_lane, 1, lanes_};
    call.element_row = halving_.nodes;
    call.states = work.scratch;
    call.state_tile = long_bytes_;
    if (merges_) transpose(work);
    run_ladder(long_, call, work.block, 0, std::nullopt, work.tile, work.scratch + abreast_ * long_bytes_);
    if (!merges_) transpose(work);
  }

  void transpose(const Work& work) const {
    const Size first_row = work.first_lane * loops_.state_bytes;
    work.block.call([this, parts = work.block.states + first_row,
                     tail = work.block.crew.scratch_of(0) + first_row, nodes = work.scratch,
                     count = work.count](const Frame& frame) {
      Squares squares{frame(parts), short_.tile_bytes(), short_tiles_ - 1, frame(nodes), long_bytes_,
                      count,        places_.data()};
      loops_.squares(&squares);
      squares.parts = frame(tail);
      squares.places += squares.part_count * lanes_;
      squares.part_count = 1;
      loops_.squares(&squares);
    });
  }

  Halving halving_;
  Ladder short_, long_;
  Size short_tiles_, abreast_, long_bytes_, tail_bytes_;
  std::vector<std::uint32_t> places_;
};

// A lane is a segment.
class Segments final : public Along {
 public:
  Segments(const Step& step, Isa isa, const std::vector<int>& radices)
      : Along(step, isa),
        ladder_(step, loops_, {whole_line, radices, step.segment}),
        tile_bytes_(round_up(ladder_.tile_bytes(), alignment)),
        // Enough tiles to hide the cost of a call, and few enough for the first-level cache.
        together_(std::clamp<Size>((4 << 10) / tile_bytes_, 1, divide_up(segments_, lanes_))) {
    needs.scratch = together_ * (tile_bytes_ + staging_bytes(step.segment));
    needs.tables = ladder_.table_bytes();
    needs.wastes = true;
    passes = {{radices, "a segment a lane"}};
  }

  void run(const Block& block) const override {
    const Size group = together_ * lanes_;
    const int threads = useful_threads(block.crew.threads, step_.input_length * step_.input.bytes);
    for (Size line = 0; line < block.lines; ++line) {
      parallel_for(threads, divide_up(segments_, group), [&](Size begin, Size end, int share) {
        for (Size first = begin * group; first < end * group; first += group) {
          Call call(step_);
          call.lanes = std::min(group, segments_ - first);
          call.tiles = divide_up(call.lanes, lanes_);
          call.problem.base = line * block.problem_step;
          call.part = {first, 1, lanes_};
          call.element = {first * step_.segment, step_.segment, lanes_ * step_.segment};
          call.states = block.crew.scratch_of(share);
          call.state_tile = tile_bytes_;
          run_ladder(ladder_, call, block, line, call.states + together_ * tile_bytes_);
        }
      });
    }
  }

 private:
  Ladder ladder_;
  Size tile_bytes_, together_;
};

}  // namespace

std::unique_ptr<Runner> run_butterfly_along(const Step& step, Isa isa) {
  if (std::unique_ptr<Runner> whole = run_whole_lines(step, isa)) return whole;
  const Loops& loops = step.cpu->of(isa);
  std::optional<Halving> halving = halve(step, loops);
  if (halving && halving->turns) return std::make_unique<Turned>(step, isa, std::move(*halving));
  if (halving) return std::make_unique<TwoLevel>(step, isa, std::move(*halving));

  // Longer segments would outgrow a thread's scratch.
  constexpr Size longest_lane = 1024;
  const Policy& policy = step.policy.policy;
  const bool fills_lanes = step.segment < step.input_length || step.segment == 1;
  if (!fills_lanes || step.segment > longest_lane || policy.passes.size() > 1) return nullptr;
  const std::optional<Factoring> factoring = factor(loops, whole_line, step.segment, policy.radices);
  return factoring ? std::make_unique<Segments>(step, isa, factoring->radices) : nullptr;
}

}  // namespace bplg::detail::cpu
