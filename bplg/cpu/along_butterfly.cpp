// Merge and Split along lines. A segment is `parts` sub-problems of length `nodes`:
//
//   short half   spans below `nodes`    a lane is a sub-problem, so all lanes have the same k
//   long half    the other spans        a lane is a k
//
// and between the halves the states are transposed. With W parts, the long half is one stage that does the
// transposition as well. A segment too short to halve is itself a lane.
#include <bplg/cpu/copy.hpp>
#include <bplg/cpu/ladder.hpp>
#include <bplg/cpu/runner.hpp>
#include <bplg/cpu/threads.hpp>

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
  static const Plane* in_place(const Tiles& tiles, const Plane* lines, std::size_t count,
                               std::optional<Size> line, Planes& planes) {
    for (std::size_t i = 0; i < count; ++i) {
      const Plane& from = lines[i];
      planes.each[i] = {moved(from, tiles.element.base, line.value_or(0)).data, tiles.element_row * from.row,
                        line ? tiles.element.tile * from.row : from.tile};
    }
    return planes.each;
  }

  // Where the lanes of a row are not neighbours in the line, the values pass through `staging`.
  void run_ladder(const Ladder& ladder, Tiles& tiles, const Block& block, std::optional<Size> line,
                  std::byte* staging, Size first_tile = 0, std::byte* scratch = nullptr) const {
    const std::vector<Member>& inputs = step_.cpu->inputs;
    const std::vector<Member>& outputs = step_.cpu->outputs;
    Planes from;
    Planes to;
    if (ladder.enters()) tiles.from = in_place(tiles, block.from, inputs.size(), line, from);
    if (ladder.leaves()) tiles.to = in_place(tiles, block.to, outputs.size(), line, to);
    if (staging == nullptr) return ladder.run(tiles, first_tile, scratch);

    Planes staged_from;
    Planes staged_to;
    if (ladder.enters()) {
      tiles.from = lay_out(inputs, staging, tiles.count, ladder.rows(), staged_from);
      for (std::size_t i = 0; i < inputs.size(); ++i)
        stage(tiles, ladder.rows(), from.each[i], tiles.from[i], true);
    }
    if (ladder.leaves()) tiles.to = lay_out(outputs, staging, tiles.count, ladder.rows(), staged_to);
    ladder.run(tiles, first_tile, scratch);
    if (ladder.leaves()) {
      for (std::size_t i = 0; i < outputs.size(); ++i)
        stage(tiles, ladder.rows(), to.each[i], tiles.to[i], false);
    }
  }

  // For one tile.
  Size staging_bytes(Size rows) const {
    return round_up(rows * lanes_ * std::max(step_.input.bytes, step_.output.bytes), alignment);
  }

  // The tiles of the short half from sub-problem j on.
  void hold_parts(Tiles& tiles, const Halving& halving, Size segment, Size j, Size tile) const {
    const Size stride = step_.interleaved ? 1 : halving.nodes;
    tiles.part = {segment * halving.parts + j, 1, tile};
    tiles.element = {segment * step_.segment + j * stride, stride, tile * stride};
    tiles.element_row = step_.interleaved ? halving.parts : 1;
  }

  const Step& step_;
  Isa isa_;
  const Loops& loops_;
  int lanes_;
  Size segments_;
  bool merges_;

 private:
  const Plane* lay_out(const std::vector<Member>& members, std::byte* data, Size tiles, Size rows,
                       Planes& planes) const {
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Size row = Size{lanes_} * members[i].bytes;
      planes.each[i] = {data, row, rows * row};
      data += tiles * rows * row;
    }
    return planes.each;
  }

  void stage(const Tiles& tiles, Size rows, const Plane& in_line, const Plane& staged, bool inward) const {
    const auto bytes = static_cast<int>(in_line.row);
    for (Size t = 0; t < tiles.count; ++t) {
      const Plane outer{in_line.data + t * in_line.tile, bytes, tiles.element.lane * bytes};
      const Plane inner{staged.data + t * staged.tile, staged.row, bytes};
      const Size lanes = std::min<Size>(lanes_, tiles.lanes - t * lanes_);
      copy_values(isa_, inward ? outer : inner, inward ? inner : outer, rows, lanes, bytes);
      if (inward) repeat_last_line(inner, rows, lanes, lanes_, bytes);
    }
  }
};

// W sub-problems. A tile is a whole segment.
class Turned final : public Along {
 public:
  Turned(const Step& step, Isa isa, Halving halving)
      : Along(step, isa),
        halving_(std::move(halving)),
        ladder_(step, loops_, {short_half, halving_.short_radices, halving_.nodes, halving_.parts}),
        turn_(stage_at(step, halving_.nodes, lanes_)),
        turn_nodes_(step, loops_, StageWeights(step, halving_.nodes, lanes_), {0, halving_.nodes}),
        turn_loop_(loops_.stage(Role::turn, lanes_)),
        tile_bytes_(round_up(ladder_.tile_bytes(), alignment)) {
    turn_.rows = halving_.nodes;
    turn_.padding = ladder_.padding();
    turn_.part_groups = 1;
    needs.states = tile_bytes_ + (step.interleaved ? 0 : staging_bytes(halving_.nodes));
    needs.scratch = turn_nodes_.scratch_bytes();
    needs.tables = ladder_.table_bytes() + turn_nodes_.table_bytes();
    needs.drains = segments_ == 1;
    needs.wastes = 4 * round_up(halving_.nodes, lanes_) > 5 * halving_.nodes;
    passes = {{halving_.short_radices,
               text(halving_.nodes, " × ", lanes_, turn_nodes_.is_factored() ? ", factored weights" : "")}};
    passes[0].radices.push_back(lanes_);
  }

  void run(const Block& block) const override {
    Tiles tiles;
    tiles.count = block.lines;
    tiles.problem = {block.problem, 0, block.problem_step};
    tiles.states = block.states;
    tiles.from_ahead = block.from_ahead;
    tiles.to_ahead = block.to_ahead;
    tiles.state_tile = tile_bytes_;
    std::byte* const staging = step_.interleaved ? nullptr : block.states + block.lines * tile_bytes_;
    for (Size segment = 0; segment < segments_; ++segment) {
      if (!merges_) turn(tiles, block, segment);
      hold_parts(tiles, halving_, segment, 0, 0);
      run_ladder(ladder_, tiles, block, std::nullopt, staging);
      if (merges_) turn(tiles, block, segment);
    }
  }

 private:
  void turn(Tiles& tiles, const Block& block, Size segment) const {
    tiles.part = {segment, 0, 0};
    tiles.element = {segment * step_.segment, 1, 0};
    tiles.element_row = 1;
    Planes planes;
    if (merges_) {
      tiles.to = in_place(tiles, block.to, step_.cpu->outputs.size(), std::nullopt, planes);
    } else {
      tiles.from = in_place(tiles, block.from, step_.cpu->inputs.size(), std::nullopt, planes);
    }
    turn_nodes_.run(tiles, {0, turn_nodes_.pieces()}, block.crew.scratch, [&](Range nodes) {
      turn_loop_(&turn_, &tiles, {0, 1}, nodes);
    });
  }

  Halving halving_;
  Ladder ladder_;
  Stage turn_;
  NodeRun turn_nodes_;
  StageLoop turn_loop_;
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
    block.states += -reinterpret_cast<std::uintptr_t>(block.states) % alignment;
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
    std::byte* scratch;
  };

  void for_tiles(const Block& block, Size segment, Size lanes,
                 void (TwoLevel::*half)(const Work&) const) const {
    const Size last = divide_up(lanes, lanes_) - 1;
    const Size groups = std::max<Size>(divide_up(last, abreast_), 1);
    parallel_for(block.crew.threads, groups, [&](Size begin, Size end, int share) {
      std::byte* const scratch = block.crew.scratch_of(share) + tail_bytes_;
      for (Size tile = begin * abreast_; tile < std::min(end * abreast_, last); tile += abreast_)
        (this->*half)({block, segment, tile, std::min(abreast_, last - tile), tile * lanes_, scratch});
      // It may overlap the tile before it, so it stays on that one's thread.
      if (end == groups) (this->*half)({block, segment, last, 1, lanes - lanes_, scratch});
    });
  }

  static Tiles tiles_for(const Work& work) {
    Tiles tiles;
    tiles.count = work.count;
    tiles.problem.base = work.block.problem;
    return tiles;
  }

  void run_short(const Work& work) const {
    Tiles tiles = tiles_for(work);
    hold_parts(tiles, halving_, work.segment, work.first_lane, lanes_);
    tiles.state_tile = short_.tile_bytes();
    tiles.states = work.tile == short_tiles_ - 1 ? work.block.crew.scratch
                                                 : work.block.states + work.tile * tiles.state_tile;
    run_ladder(short_, tiles, work.block, 0, step_.interleaved ? nullptr : work.scratch);
  }

  void run_long(const Work& work) const {
    Tiles tiles = tiles_for(work);
    tiles.part.base = work.segment;
    tiles.node = {work.first_lane, 1, lanes_};
    tiles.element = {work.segment * step_.segment + work.first_lane, 1, lanes_};
    tiles.element_row = halving_.nodes;
    tiles.states = work.scratch;
    tiles.state_tile = long_bytes_;
    if (merges_) transpose(work);
    run_ladder(long_, tiles, work.block, 0, nullptr, work.tile, work.scratch + abreast_ * long_bytes_);
    if (!merges_) transpose(work);
  }

  void transpose(const Work& work) const {
    const Size first_row = work.first_lane * loops_.state_bytes;
    Squares squares{work.block.states + first_row,
                    short_.tile_bytes(),
                    short_tiles_ - 1,
                    work.scratch,
                    long_bytes_,
                    work.count,
                    places_.data()};
    loops_.squares(&squares);
    squares.parts = work.block.crew.scratch + first_row;
    squares.places += squares.part_count * lanes_;
    squares.part_count = 1;
    loops_.squares(&squares);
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
          Tiles tiles;
          tiles.lanes = std::min(group, segments_ - first);
          tiles.count = divide_up(tiles.lanes, lanes_);
          tiles.problem.base = block.problem + line * block.problem_step;
          tiles.part = {first, 1, lanes_};
          tiles.element = {first * step_.segment, step_.segment, lanes_ * step_.segment};
          tiles.states = block.crew.scratch_of(share);
          tiles.state_tile = tile_bytes_;
          run_ladder(ladder_, tiles, block, line, tiles.states + together_ * tile_bytes_);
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
  const Loops& loops = step.cpu->of(isa);
  if (std::optional<Halving> halving = halve(step, loops)) {
    if (halving->turns) return std::make_unique<Turned>(step, isa, std::move(*halving));
    return std::make_unique<TwoLevel>(step, isa, std::move(*halving));
  }

  // Longer segments would outgrow a thread's scratch.
  constexpr Size longest_lane = 1024;
  const Policy& policy = step.policy.policy;
  const bool fills_lanes = step.segment < step.input_length || step.segment == 1;
  if (!fills_lanes || step.segment > longest_lane || policy.passes.size() > 1) return nullptr;
  const std::optional<Factoring> factoring = factor(loops, whole_line, step.segment, policy.radices);
  return factoring ? std::make_unique<Segments>(step, isa, factoring->radices) : nullptr;
}

}  // namespace bplg::detail::cpu
