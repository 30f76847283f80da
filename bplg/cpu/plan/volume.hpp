// The tasks of a Window, a Gather and a Serial. Each converts a piece of the inputs into buffers that stay in
// cache, runs the operator's loop on those, and converts what it gives.
#pragma once

#include <bplg/cpu/exec/task_memory.hpp>
#include <bplg/cpu/kernels/convert.hpp>
#include <bplg/cpu/kernels/volume_call.hpp>

#include <utility>

namespace bplg::detail::cpu {

Tasks lower_volume(const Sweep& sweep, Isa isa);

class VolumeTask : public Task {
 public:
  std::vector<PassInfo> passes() const final;
  std::size_t workspace_bytes() const override { return memory_.workspace_bytes(); }
  std::size_t table_bytes() const final;

 protected:
  // One address for each of the inputs and then the outputs.
  using Addresses = std::array<std::byte*, 2 * most_volume_arrays>;

  VolumeTask(const Sweep& sweep, Isa isa);

  const Step& step(std::size_t i = 0) const { return sweep_.chain.steps[i]; }
  const Volume& volume(std::size_t i = 0) const { return *step(i).volume; }
  std::size_t inputs() const { return sweep_.inputs.size(); }
  std::size_t arrays() const { return conversions_.size(); }
  // Of the operator's number for an array.
  Size value_bytes(std::size_t k) const {
    return k < inputs() ? conversions_[k].to_bytes() : conversions_[k].from_bytes();
  }

  // Of element `index` of the axes, which count from the fastest.
  Addresses addresses(std::byte* const* slots, const std::vector<VolumeAxis>& axes, Size index) const;

  // Adds a buffer to each thread's memory, and returns its offset there.
  Size reserve(Size bytes) { return std::exchange(reserved_, reserved_ + round_up(bytes, cache_line_bytes)); }

  // Ends the constructor. An output costs about as much as a pass over `cost` of its bytes.
  void finish(Size cost, std::string schedule, Size workspace_used = 0);

  const Sweep sweep_;
  const Isa isa_;
  const VolumeLoop loop_;                // of the first step
  std::vector<Conversion> conversions_;  // from each input, and then to each output
  TaskMemory memory_;

 private:
  Size reserved_ = 0;
  std::string schedule_;
};

// `count` copies of a number, `stride` bytes apart.
void fill_line(const std::byte* value, Size bytes, std::byte* to, Size stride, Size count);

std::unique_ptr<const Task> window_task(const Sweep& sweep, Isa isa);
std::unique_ptr<const Task> gather_task(const Sweep& sweep, Isa isa);
std::unique_ptr<const Task> serial_task(const Sweep& sweep, Isa isa);

}  // namespace bplg::detail::cpu
