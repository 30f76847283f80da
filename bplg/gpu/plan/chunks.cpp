#include <bplg/gpu/plan/chunks.hpp>

#include <algorithm>
#include <map>

namespace bplg::detail::gpu {
namespace {

// Each launch costs an H200 about 8 µs to fill and drain. That is 1.5% of a pass over this much, and far more
// than chunks that fit L2 would save.
constexpr Size most_workspace_bytes = Size{1} << 30;

const BatchPlan::Dimension& last_dimension(const BatchPlan& batch) { return batch.dimensions().back(); }

// The distance from one index of the last dimension to the next.
Size pitch(const Operand& operand, const BatchPlan& batch) {
  return operand.strides[last_dimension(batch).axis];
}

// Whether every pass ends its batch with the same dimension, which is also the slowest of the scratch.
bool can_chunk(const std::vector<PassPlan>& passes, const std::vector<BatchPlan>& batches) {
  const BatchPlan::Dimension& last = last_dimension(batches.front());
  const auto ends_alike = [&](const BatchPlan& batch) {
    return last_dimension(batch).axis == last.axis && last_dimension(batch).extent == last.extent;
  };
  const auto lies_outermost = [&](const PassPlan& pass) {
    const ArrayPlan& array = pass.outputs.front();
    return !array.is_scratch || pitch(array.operand, batches.front()) * last.extent ==
                                    checked_count(array.operand.shape) * array.stored.bytes;
  };
  return passes.size() > 1 && last.axis >= 0 && std::all_of(batches.begin(), batches.end(), ends_alike) &&
         std::all_of(passes.begin(), passes.end(), lies_outermost);
}

// The lines in one index of the last dimension.
Size lines_in_index(const Sweep& sweep, const BatchPlan& batch) {
  Dims shape = sweep.outputs.front().shape;
  shape[sweep.chain.axis] = 1;
  return checked_count(shape) / last_dimension(batch).extent;
}

Size default_chunk(const std::vector<PassPlan>& passes, const BatchPlan& batch) {
  std::map<Size, Size> scratch;  // bytes in an index, by offset
  for (const PassPlan& pass : passes) {
    const ArrayPlan& array = pass.outputs.front();
    if (!array.is_scratch) continue;
    Size& bytes = scratch[array.operand.offset];
    bytes = std::max(bytes, pitch(array.operand, batch));
  }
  Size bytes = 0;
  for (const auto& [offset, each] : scratch) bytes += each;
  if (bytes == 0) return 0;  // the passes work in the output

  // The chunks are made even.
  const Size most = std::max<Size>(most_workspace_bytes / bytes, 1);
  const Size extent = last_dimension(batch).extent;
  return divide_up(extent, divide_up(extent, most));
}

class ChunkedLaunches final : public Task {
 public:
  ChunkedLaunches(Launches launches, Size extent, Size chunk)
      : launches_(std::move(launches)), extent_(extent), chunk_(chunk) {}

  void run(std::byte* const* slots, const Run& run) const override {
    for (Size first = 0; first < extent_; first += chunk_) {
      for (const auto& launch : launches_)
        launch->run_chunk(slots, run.stream, first, std::min(chunk_, extent_ - first));
    }
  }

  std::vector<PassInfo> passes() const override {
    std::vector<PassInfo> all;
    for (const auto& launch : launches_) {
      PassInfo& pass = all.emplace_back(launch->passes().front());
      pass.blocks = launch->blocks_for(chunk_);
      pass.schedule += text("; launched for each of ", divide_up(extent_, chunk_), " chunks");
    }
    return all;
  }

  std::size_t workspace_bytes() const override { return launches_.front()->workspace_bytes(); }

  std::size_t table_bytes() const override {
    std::size_t bytes = 0;
    for (const auto& launch : launches_) bytes += launch->table_bytes();
    return bytes;
  }

 private:
  Launches launches_;
  Size extent_, chunk_;
};

}  // namespace

Size choose_chunk(const std::vector<PassPlan>& passes, const std::vector<BatchPlan>& batches) {
  if (!can_chunk(passes, batches)) return 0;
  const BatchPlan& batch = batches.front();
  Size asked = 0;
  for (const PassPlan& pass : passes) asked = asked != 0 ? asked : pass.policy().problems_per_chunk;
  const Size chunk = asked != 0 ? divide_up(asked, lines_in_index(passes.front().first_sweep(), batch))
                                : default_chunk(passes, batch);
  return chunk < last_dimension(batch).extent ? chunk : 0;
}

Size shrink_scratch(std::vector<PassPlan>& passes, const BatchPlan& batch, Size chunk) {
  const Size start = passes.front().first_sweep().scratch_offset;
  Size end = 0;
  for (PassPlan& pass : passes) {
    for (ArrayPlan* array : {&pass.inputs.front(), &pass.outputs.front()}) {
      if (!array->is_scratch) continue;
      Size& offset = array->operand.offset;
      offset = start + round_up((offset - start) / last_dimension(batch).extent * chunk, 256);
      end = std::max(end, offset + pitch(array->operand, batch) * chunk);
    }
  }
  return end;
}

std::unique_ptr<const Task> in_chunks(Launches launches, const BatchPlan& batch, Size chunk) {
  return std::make_unique<ChunkedLaunches>(std::move(launches), last_dimension(batch).extent, chunk);
}

}  // namespace bplg::detail::gpu
