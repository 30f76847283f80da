// How the code that runs a Tree calls the loops that were compiled for its operator.
#pragma once

#include <bplg/cpu/simd/isa.hpp>
#include <bplg/ir/sweep.hpp>

namespace bplg::detail::cpu {

// Consecutive elements of every lane, which one loop folds.
struct TreeStrip {
  // Element i of array k, an input or else an output, is the pack at values[k] + i · steps[k].
  std::byte* values[max_slots];
  Size steps[max_slots];
  Size count;
  std::byte* factors;

  // The elements that the given summary already holds, where strips are taken in sequence and not merged.
  Size earlier;

  // Lane l of element i is element index + l · spacing + i of line problems[l].
  Size length, index, spacing;
  const Size* problems;

  std::byte* states;      // of an operator that iterates
  const std::byte* root;  // its Progress, or what the root of a reduction gave

  // Memory that will be wanted later, for each array. A fold is a chain of dependent steps, so fetching it
  // meanwhile is free.
  const std::byte* ahead[max_slots];
  Size ahead_step;
  Size ahead_mask;  // an element whose index has one of these bits shares its cache line with an earlier one
};

// What became of a panel's lines. If its operator checks, they have been stored whatever the verdicts.
enum class PanelVerdict : char { all_kept_with_0, all_pending, some_of_each, other };

inline constexpr int most_panel_packs = 4;

// Some panels side by side: see tree_panel_loop.hpp.
struct TreePanels {
  struct Array {
    std::byte* first;  // element i of pack p is at first + i · step + p · pitch
    Size step, pitch;
    const std::byte* ahead;  // what to prefetch with each row, at steps of `ahead_step` and that pitch
    Size ahead_step;
  };

  const std::byte* shared;  // row by row, a scalar of each shared input
  Array arrays[max_slots];  // the other inputs, then the outputs
  Size length, count;
  Size rows;           // that one panel takes before the next has its turn
  std::byte* scratch;  // for each pack: a summary, a context, an accumulator and the factors
  bool is_staged;      // the outputs are, so those of a panel may be stored though some lines are pending
  PanelVerdict* verdicts;
  unsigned* kept;  // for each pack of a panel with some of each, a bit for each lane that is kept
};

// The first argument of each loop is the operator, and those that it has no use for are null. An unfold
// leaves the context of the earlier elements. An operator that iterates unfolds into the states. `conclude`
// turns those, or the root of a reduction, into the outputs.
struct TreeLoops {
  int lanes, lane_bytes;  // the widest scalar fills a register
  bool shifts;            // its values are made of such scalars alone, so lanes can move to meet one another
  Size summary_bytes, merge_bytes, fold_bytes, context_bytes, accumulator_bytes, state_bytes;
  Size progress_bytes, progress_field_bytes;
  int shared_inputs, panel_packs;
  Size panel_state_bytes;  // a pack

  void (*fold)(const void*, const TreeStrip*, std::byte* summary);
  void (*merge)(const void*, std::byte* left, const std::byte* right, Cut, std::byte* factors);
  void (*root)(const void*, std::byte* summary, Size length, std::byte* context);
  void (*split)(const void*, std::byte* left, const std::byte* factors, Cut, std::byte* right);
  void (*unfold)(const void*, const TreeStrip*, std::byte* context, std::byte* accumulator);
  void (*combine)(const void*, std::byte* accumulator, const std::byte* other);
  void (*conclude)(const void*, const TreeStrip*);
  void (*panels)(const void*, const TreePanels*);
};

struct TreeKernels {
  TreeLoops (*loops)(Isa);
  // The verdict of one of `lanes` lanes. A review updates that lane of the progress.
  Verdict (*judge)(const void*, const std::byte* summary, const std::byte* accumulator, std::byte* progress,
                   int lanes, int lane, Size length);
  void (*blank)(const void*, int code, int output, void* value);
};

}  // namespace bplg::detail::cpu
