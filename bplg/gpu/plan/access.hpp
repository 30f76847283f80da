// What the warps of a stage touch, and what follows from it for global memory.
#pragma once

#include <bplg/gpu/plan/batch.hpp>

namespace bplg::detail::gpu {

// One instruction of one warp: for each lane a line of the block and an element, or a line of −1 if it idles.
struct Request {
  struct Lane {
    Size line = -1, element = 0;
  };
  std::vector<Lane> lanes;
  int width = 1;  // consecutive elements a lane
};

// A sample of a stage's requests on one side, spread over the block. With `vectors`, a port that can move its
// elements as a vector does.
std::vector<Request> sample_requests(const PassPlan& pass, const StagePlan& stage, Side side, bool vectors);

// Whether no node of the port passes an end of its line.
bool is_inside(const PortAt& port, Size nodes, Size length);

// The widest access, up to 16 bytes, that the array's strides allow.
int widest_access(const BatchPlan& batch, const Sweep& sweep, const ArrayPlan& array);

// Whether the arrays at one end of the pass fail to cover its line exactly.
bool needs_bounds_check(const PassPlan& pass, Side side);

// Maps each stage's threads along or across the lines, and adds a copy at either end where the stage there
// would waste sectors.
void coalesce(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu);

}  // namespace bplg::detail::gpu
