// The launch of a Window, a Gather or a Serial.
#pragma once

#include <bplg/gpu/plan/launch.hpp>
#include <bplg/ir/volume.hpp>

namespace bplg::detail::gpu {

Tasks lower_volume(const Sweep& sweep, const GpuInfo& gpu, TableStore& tables);

// Whether a sweep's two Windows, across the rows and along them, are best as one pass.
bool fuses_windows(const Sweep& sweep, const GpuInfo& gpu);

// The host's side of bplg/gpu/kernels/volume.hpp.
class VolumeLaunch {
 public:
  struct Axis {
    VolumeAxis axis;
    Size count;  // of the grid's threads or blocks along it
  };

  // With a `vector` of elements, the kernel learns whether every address is aligned for one.
  VolumeLaunch(const Sweep& sweep, const std::vector<Axis>& axes, TableStore& tables, int vector = 1);

  Size count() const { return count_; }  // of the grid

  // Takes room in the workspace, and returns the word of its address.
  int add_workspace(Size bytes);

  // `arguments` are the kernel's template arguments after its frame.
  std::unique_ptr<const Task> finish(const char* header, const char* kernel, const std::string& arguments,
                                     PassInfo info);

  ParameterList parameters;

 private:
  const Sweep& sweep_;
  TableStore& tables_;
  std::string frame_;
  Size count_ = 1;
  std::size_t workspace_end_ = 0;
};

// The threads of a block, where nothing else decides.
int usual_threads(const GpuInfo& gpu);

// With enough blocks for `count` threads.
PassInfo flat_grid(Size count, int threads, std::string schedule);

// Each with all its elements in the grid.
std::vector<VolumeLaunch::Axis> whole_axes(const std::vector<VolumeAxis>& axes);

// The Extension of an axis whose reads reach so far past its ends.
std::string extension_of(const VolumeAxis& axis, int before, int after);

std::unique_ptr<const Task> window_task(const Sweep& sweep, const GpuInfo& gpu, TableStore& tables);

}  // namespace bplg::detail::gpu
