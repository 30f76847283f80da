// Takes many lines through a Tree in sequence, by the loop of kernels/tree_panel_loop.hpp.
//
// A block is the lines of one call of that loop: neighbours along the first axis of the batch, which share
// the operator's first inputs. An array whose lines are not side by side is staged in packs. A panel with a
// verdict other than "kept with 0" or "pending" is left to the general loops. A compiler may fuse other
// products in those, so a pending line alone never sends its neighbours there.
#pragma once

#include <bplg/cpu/exec/tree_group.hpp>

#include <optional>

namespace bplg::detail::cpu {

class TreePanelBlocks {
 public:
  static constexpr int most_panels = 64;

  // Nothing, unless the schedule suits panels. It must outlive the result.
  static std::optional<TreePanelBlocks> of(const TreeSchedule& schedule);

  Size panel_lines() const { return Size{s_.loops.panel_packs} * s_.loops.lanes; }
  Size lines() const { return panels_ * panel_lines(); }  // in a full block
  Size scratch_bytes() const { return scratch_bytes_; }

  // What a thread keeps from one block to the next.
  struct Worker {
    std::byte* scratch;
    bool in_place;
    const std::byte* held[max_slots] = {};  // the shared inputs that are in its scratch memory
  };

  // Takes `count` lines from `first`: whole panels, or less than one. It may prefetch those from `next`.
  // `staged` keeps it from writing outputs where they lie.
  // Returns a bit for each panel's worth of lines that it has left undone, with their inputs intact.
  unsigned long long run(Worker& worker, const TreeLine& first, Size count, const TreeLine& next,
                         bool staged = false) const;

 private:
  explicit TreePanelBlocks(const TreeSchedule& schedule);

  // One that is not shared.
  struct Array {
    Size next;    // from line to line
    bool direct;  // a pack of its lines is one vector in memory
    bool dense;   // its lines follow one another without gaps
    Size staged;  // in the scratch memory
    Size rows;    // that are staged: 1 if it is constant along the line
    Size pack_bytes;
  };

  void hold_shared(Worker& worker, const TreeLine& line) const;
  Size line_in(Size pack, int lane, Size packs, Size count) const;
  void move(int k, std::byte* line, Size count, std::byte* scratch, const unsigned* kept = nullptr) const;
  void store_kept(const TreePanels& job, const TreeLine& first, Size count) const;
  void copy_rows(int k, std::byte* line, Size begin, Size end, const std::byte* scratch) const;
  void set_codes(const TreeLine& first, Size begin, Size end, int code) const;

  const TreeSchedule& s_;
  int shared_;
  std::vector<Array> arrays_;  // by the schedule's numbers
  Size panels_;                // in a block
  Size shared_row_bytes_ = 0, shared_staged_ = 0;
  Size scratch_bytes_ = 0;
};

}  // namespace bplg::detail::cpu
