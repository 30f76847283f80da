#include <bplg/gpu/plan/access.hpp>
#include <bplg/gpu/plan/block.hpp>

#include <algorithm>
#include <numeric>

namespace bplg::detail::gpu {
namespace {

using Work = StagePlan::Work;

// Enough to see the pattern, and few enough that a plan takes about a millisecond.
constexpr Size sampled_warps = 12;

// A copy costs an exchange and a barrier, so it must save more than the sector that a misaligned warp wastes.
constexpr double worth_a_copy = 1.17;

// Node t touches `width` elements from first + (t / period) · jump + (t % period) · step.
struct Pattern {
  Size first, step, period, jump;
  int width = 1;
};

std::vector<Pattern> patterns_of(const StagePlan& stage, const Cut& cut, Side side, bool vectors) {
  const auto linear = [&](Size first, Size step, int width = 1) {
    return Pattern{first, step, stage.nodes, 0, width};
  };
  switch (stage.work) {
    case Work::copy:
      return {linear(0, 1)};
    case Work::stencil:
      return {linear(stage.stencil.first, stage.stencil.step)};
    case Work::butterfly: {
      // The other elements of a node lie at fixed offsets, so two show them all.
      const Size step = step_of(stage, cut, side);
      return {{0, 1, step, step * stage.radix}, {step, 1, step, step * stage.radix}};
    }
    case Work::route:
      break;
  }
  std::vector<Pattern> patterns;
  for (const PortAt& port : stage.ports(side)) {
    const Size step = Size{port.direction} * port.width;
    if (vectors && port.offset % port.width == 0 && is_inside(port, stage.nodes, stage.length(side))) {
      patterns.push_back(linear(port.offset, step, port.width));
    } else {
      for (int w = 0; w < port.width; ++w) patterns.push_back(linear(port.offset + w, step));
    }
  }
  return patterns;
}

// Requested bytes over useful bytes, for the stage at one end of the pass.
double waste(const PassPlan& pass, const BatchPlan& batch, Side side) {
  const StagePlan& stage = pass.end_stage(side);
  const std::optional<PartPlan>& part = pass.cut.part(side);
  const std::vector<ArrayPlan>& arrays = pass.arrays(side);
  const bool plain = arrays.size() == 1 && stage.functions(side).empty() && !needs_bounds_check(pass, side);

  const int run = stage.run_length(side);

  Size requested = 0;
  Size useful = 0;
  for (const ArrayPlan& array : arrays) {
    const Size stride = array.operand.strides[stage.sweep->chain.axis];
    const std::vector<Size> strides = batch.line_strides(*stage.sweep, array);
    // For each line: the offset of the whole line in bytes, and the first element of its part.
    std::vector<std::optional<std::pair<Size, Size>>> starts(lines_in_block(pass, stage));
    const auto address_of = [&](const Request::Lane& lane) {
      auto& start = starts[lane.line];
      if (!start) {
        const std::vector<Size> at = batch.coordinates(*stage.sweep, lane.line, pass.problems);
        const Size p = batch.part_dimension() < 0 ? 0 : at[batch.part_dimension()];
        start.emplace(std::inner_product(at.begin(), at.end(), strides.begin(), Size{0}),
                      part ? value_of(part->start, p) : p * stage.chunk * stage.values());
      }
      const Size element = start->second + lane.element * (part ? part->step : run);
      return start->first + (array.order.empty() ? element : value_of(array.order, element)) * stride;
    };

    const bool vectors =
        plain && stride == array.stored.bytes && widest_access(batch, *stage.sweep, array) >= 8;
    for (const Request& request : sample_requests(pass, stage, side, vectors)) {
      std::vector<Size> sectors;
      for (const Request::Lane& lane : request.lanes) {
        if (lane.line < 0) continue;
        const Size address = address_of(lane);
        const Size bytes =
            Size{request.width} * (stride == array.stored.bytes ? run : 1) * array.stored.bytes;
        for (Size sector = address & -sector_bytes; sector < address + bytes; sector += sector_bytes)
          sectors.push_back(sector);
        useful += bytes;
      }
      std::sort(sectors.begin(), sectors.end());
      // A vector of more than 16 bytes takes several instructions, and each asks for the same sectors.
      const Size instructions =
          request.width > 1 ? divide_up(Size{request.width} * array.stored.bytes, access_bytes) : 1;
      requested +=
          instructions * (std::unique(sectors.begin(), sectors.end()) - sectors.begin()) * sector_bytes;
    }
  }
  if (useful == 0) return 1;
  // A node with an iteration of its own takes a sector for each of its values.
  const Size odd_bytes = stage.across ? 0 : (stage.chunk - stage.listed()) * sector_bytes;
  return static_cast<double>(requested) / static_cast<double>(useful) +
         static_cast<double>(odd_bytes) / static_cast<double>(stage.listed() * arrays.front().stored.bytes);
}

// Gives the stage at one end the thread map that wastes less, keeping its present one in a tie.
double choose_thread_map(PassPlan& pass, const BatchPlan& batch, Side side) {
  StagePlan& stage = side == Side::read ? pass.stages.front() : pass.stages.back();
  const double present = waste(pass, batch, side);
  if (stage.shuffles) return present;
  stage.across = !stage.across;
  const double other = waste(pass, batch, side);
  if (other < 0.97 * present) return other;
  stage.across = !stage.across;
  return present;
}

void coalesce_end(PassPlan& pass, const BatchPlan& batch, Side side, const GpuInfo& gpu) {
  // A lone stage keeps the thread map that its reads chose.
  const bool settled = side == Side::write && pass.stages.size() == 1;
  const double direct = settled ? waste(pass, batch, side) : choose_thread_map(pass, batch, side);
  // A stage of few nodes is one chunk, but its line is no shorter for that.
  const bool whole = pass.cut.parts == 1 && pass.reads_input && pass.writes_output;
  const bool chunked = !whole && !pass.cut.read;
  if (direct < worth_a_copy || chunked) return;

  PassPlan staged = pass;
  add_copy(staged, side);
  // A copy may hold wider values than any other stage: those before an `enter`, say.
  const StagePlan& copy = staged.end_stage(side);
  const Size line_bytes = copy.nodes * copy.input.bytes;
  if (line_bytes * lines_in_problem(*copy.sweep, pass.axes()) > static_cast<Size>(gpu.shared_per_block))
    return;
  if (choose_thread_map(staged, batch, side) * worth_a_copy < direct) pass = std::move(staged);
}

}  // namespace

bool is_inside(const PortAt& port, Size nodes, Size length) {
  const Size last = port.first(nodes - 1);
  return std::min(port.offset, last) >= 0 && std::max(port.offset, last) + port.width <= length;
}

std::vector<Request> sample_requests(const PassPlan& pass, const StagePlan& stage, Side side, bool vectors) {
  const Size lines = lines_in_block(pass, stage);
  const Size listed = stage.listed();
  const Size warps = divide_up(lines * listed / stage.vector_width, pass.warp_size);
  const Size samples = std::min(warps, sampled_warps);

  std::vector<Request> requests;
  for (const Pattern& pattern : patterns_of(stage, pass.cut, side, vectors)) {
    for (Size sample = 0; sample < samples; ++sample) {
      Request& request =
          requests.emplace_back(Request{std::vector<Request::Lane>(pass.warp_size), pattern.width});
      for (int lane = 0; lane < pass.warp_size; ++lane) {
        const Size place = (sample * warps / samples * pass.warp_size + lane) * stage.vector_width;
        const Size node = stage.across ? place / lines : place % listed;
        const Size element =
            pattern.first + node / pattern.period * pattern.jump + node % pattern.period * pattern.step;
        if (place >= lines * listed || element < 0 || element >= stage.length(side)) continue;
        request.lanes[lane] = {stage.across ? place % lines : place / listed, element};
      }
    }
  }
  return requests;
}

int widest_access(const BatchPlan& batch, const Sweep& sweep, const ArrayPlan& array) {
  Size widest = std::gcd(Size{access_bytes}, array.operand.offset);
  for (const Size stride : batch.line_strides(sweep, array)) widest = std::gcd(widest, stride);
  const Size stride = array.operand.strides[sweep.chain.axis];
  return static_cast<int>(stride == array.stored.bytes ? widest : std::gcd(widest, stride));
}

bool needs_bounds_check(const PassPlan& pass, Side side) {
  if (side == Side::read) {
    const Chain& chain = pass.first_sweep().chain;
    return pass.reads_input &&
           (chain.lead != 0 || pass.inputs.front().length < chain.steps.front().input_length);
  }
  const Chain& chain = pass.last_sweep().chain;
  return pass.writes_output &&
         (chain.skip != 0 || pass.outputs.front().length < chain.steps.back().output_length);
}

void coalesce(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu) {
  pass.stages.front().across = batch.problems_first() && !pass.stages.front().shuffles;
  coalesce_end(pass, batch, Side::read, gpu);

  // Later stages keep the thread map, until an axis whose lines are neighbours of one another.
  for (std::size_t i = 1; i < pass.stages.size(); ++i) {
    StagePlan& stage = pass.stages[i];
    const StagePlan& previous = pass.stages[i - 1];
    stage.across = !stage.shuffles && (previous.across || stage.sweep != previous.sweep);
  }
  coalesce_end(pass, batch, Side::write, gpu);
}

}  // namespace bplg::detail::gpu
