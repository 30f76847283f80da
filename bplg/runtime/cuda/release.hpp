// Frees memory and unloads code only after the kernels that may use them have ended.
//
// The driver does not promise to wait by itself, and waiting for the whole context would spoil a graph
// capture in any thread. So each launch leaves an event behind in its stream, and a release waits for those.
// Unlike a stream's handle, an event stays valid when the caller destroys the stream.
#pragma once

#include <bplg/runtime/cuda/driver.hpp>

#include <variant>

namespace bplg::detail {

// Called after a launch, in the device's context. A captured launch has not run, and leaves no event.
void note_launch(int device, CUstream stream);

using Resource = std::variant<CUdeviceptr, CUmodule>;

// If the wait fails, the resource is kept, and the next release tries again.
void release_after_launches(int device, Resource resource) noexcept;

// Tries such resources again now, and drops the events of streams that have finished.
void release_leftovers(int device) noexcept;

}  // namespace bplg::detail
