// How the lines of a pass are numbered: the host's side of bplg/gpu/kernels/lines.hpp.
#pragma once

#include <bplg/gpu/plan/heuristic.hpp>

namespace bplg::detail::gpu {

// The fewest problems that a block needs so that, with the lines of `axes`, it covers `bytes` in a row at
// both ends of a pass. It is 1 unless neighbours in memory belong to different problems.
Size neighbouring_problems(const Sweep& first, const Sweep& last, const std::vector<int>& axes,
                           Size bytes = sector_bytes);

// That, up to a power of two, so that no kernel is compiled for a number of channels.
Size least_problems(const Sweep& first, const Sweep& last, const std::vector<int>& axes,
                    Size bytes = sector_bytes);

// The lines of one sweep in a tile of `axes`.
Size lines_in_problem(const Sweep& sweep, const std::vector<int>& axes);

class BatchPlan {
 public:
  // The pass must have its arrays.
  explicit BatchPlan(const PassPlan& pass);

  // Axes that every array steps through evenly are merged into one dimension.
  struct Dimension {
    int axis;  // the fastest of its axes; −1 for the parts of a line, and for a batch of one
    Size extent;
  };

  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  int part_dimension() const { return part_dimension_; }
  bool problems_first() const { return problems_first_; }
  Size problems() const;

  // The kernel's other axes, for the lines of one sweep, fastest first.
  std::vector<Dimension> tile(const Sweep& sweep) const;

  // One for each dimension and then for each axis of the tile.
  std::vector<Size> line_strides(const Sweep& sweep, const ArrayPlan& array) const;
  std::vector<Size> problem_strides(const Sweep& sweep) const;

  // Those of a line of the first block, as if the batch had no end.
  std::vector<Size> coordinates(const Sweep& sweep, Size line, int problems_per_block) const;

 private:
  std::vector<Size> along_dimensions(const Sweep& sweep, const Dims& strides) const;

  std::vector<int> axes_;  // of the pass, fastest first
  std::vector<Dimension> dimensions_;
  int part_dimension_ = -1;
  bool problems_first_ = false;
};

// A caller's array, along an axis.
ArrayPlan array_of(const Operand& operand, int axis);

}  // namespace bplg::detail::gpu
