// Takes many lines through a Tree in sequence, by the loop of kernels/tree_panel_loop.hpp.
//
// A block is the lines of one call of that loop: neighbours along the first axis of the batch, which share the
// operator's first inputs. An array whose lines are not side by side is staged in packs. A block that holds a
// line with a verdict other than keep(0) is left to the general loops, which do the same arithmetic.
#pragma once

#include <bplg/cpu/exec/tree_group.hpp>

#include <optional>

namespace bplg::detail::cpu {

class TreePanelBlocks {
 public:
  // Nothing, unless the schedule suits panels. It must outlive the result.
  static std::optional<TreePanelBlocks> of(const TreeSchedule& schedule);

  Size lines() const { return packs_ * s_.loops.lanes; }  // in a full block
  Size scratch_bytes() const { return scratch_bytes_; }

  // What a thread knows of its scratch memory from one block to the next: the shared inputs that it holds.
  struct Held {
    const std::byte* arrays[max_slots] = {};
  };

  // Takes `count` lines from `first`, and prefetches those from `next`. Returns how many are done, from the
  // first on. The inputs of the others are intact.
  Size run(const TreeLine& first, Size count, const TreeLine& next, bool in_place, std::byte* scratch,
           Held& held) const;

 private:
  explicit TreePanelBlocks(const TreeSchedule& schedule);

  struct Array {
    Size next;    // from line to line
    bool direct;  // a pack of its lines is one vector in memory
    bool dense;   // its lines follow one another without gaps
    Size staged;  // in the scratch memory
    Size rows;    // that are staged: 1 if it is constant along the line
    Size pack_bytes;
  };

  void hold(int k, const std::byte* line, std::byte* scratch) const;
  void move(int k, std::byte* line, Size count, std::byte* scratch) const;
  void set_codes(const TreeLine& first, Size count, int code) const;

  const TreeSchedule& s_;
  std::vector<Array> arrays_;
  Size panels_, packs_;  // in a block
  Size scratch_bytes_;
};

}  // namespace bplg::detail::cpu
