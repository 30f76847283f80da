// The stages of Merge or Split that a tile goes through, in place.
//
// Sub-results lie whole and side by side, so Interleaved ones are in digit-reversed order; the first stage
// does that reordering as it moves values. The middle stages run depth first: a block that fits the
// first-level cache goes through all of its stages before the next block is touched.
#pragma once

#include <bplg/cpu/exec/weights.hpp>

namespace bplg::detail::cpu {

// The roles of a tile's stages. A pass may lack the first stage or the last, and then has middle stages
// there.
struct Roles {
  bool has_first, has_last, lanewise;

  Role middle() const { return lanewise ? Role::lanewise_middle : Role::middle; }
  Role last() const { return lanewise ? Role::lanewise_last : Role::last; }
};
inline constexpr Roles all_stages{true, true, false};
inline constexpr Roles first_pass{true, false, false};
inline constexpr Roles second_pass{false, true, true};

class StageSequence {
 public:
  struct Shape {
    Roles roles;
    std::vector<int> radices;
    Size rows;                    // a multiple of the radices' product
    Size parts = 1;               // a first pass: sub-problems in a segment
    Size nodes = 1;               // a second pass: their length
    bool padded = true;           // whether the states may have gaps
    bool adjacent_tiles = false;  // whether the tiles of a call are neighbours in memory
  };

  StageSequence(const Step& step, const Loops& loops, const Shape& shape);

  // In a second pass, `first_tile` says which nodes the tiles hold.
  void run(const Caller& caller, const Call& call, Size first_tile = 0, Address scratch = {}) const;

  // The same for one tile of a first pass, with each stage divided among threads.
  void run_on_threads(const Caller& caller, const Call& call, int threads) const;

  // For a caller that runs a Merge's first stage itself. It then leaves that out.
  const Stage& first_stage() const { return first_.arguments; }
  void skip_first_stage() { first_.loop = nullptr; }

  bool enters() const { return merges_ ? first_.loop != nullptr : shape_.roles.has_last; }
  bool leaves() const { return merges_ ? shape_.roles.has_last : shape_.roles.has_first; }
  Size rows() const { return shape_.rows; }
  Padding padding() const { return padding_; }

  // What `explain` must add to the radices, if anything.
  std::string remark() const;

  Size tile_bytes() const { return tile_bytes_; }
  Size scratch_bytes(Size tiles) const;
  Size table_bytes() const;

  // In a second pass, the row of states for sub-problem j.
  Size place_of(Size j) const;

 private:
  struct PlannedStage {
    Loop loop = nullptr;
    Stage arguments;
    int radix = 1;
    std::vector<std::uint32_t> order;
    AlignedBytes scalars;
    Size node_bytes = 0;  // of the scalars
    PackedWeights packs;
    Size scratch_offset = 0;
  };

  PlannedStage plan_stage(const Step& step, const Loops& loops, Role role, std::size_t position,
                          Size rows) const;

  template <class Take>
  void visit(int top, Range blocks, const Take& take) const;

  void run_first(const Caller& caller, Call call) const;
  void run_middle(const Caller& caller, const Call& all, Size first_tile, Address scratch) const;
  void run_last(const Caller& caller, Call call, Size first_tile, Address scratch) const;

  Shape shape_;
  int lanes_;
  bool merges_, interleaved_, factored_ = false;
  Padding padding_;
  Size row_bytes_, tile_bytes_ = 0, middle_scratch_ = 0;
  PlannedStage first_, last_;
  std::vector<PlannedStage> middle_;
};

// The fields of a stage that an operator can see.
Stage stage_at(const Step& step, Size span, int radix);

}  // namespace bplg::detail::cpu
