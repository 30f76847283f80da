// Frees memory and unloads code only after the kernels that may use them have ended.
//
// The driver does not promise to wait by itself, and waiting for the whole context would spoil a graph
// capture in any thread. So each run leaves an event behind in its stream, and a release waits for those.
// Unlike a stream's handle, an event stays valid when the caller destroys the stream.
#pragma once

#include <bplg/runtime/context.hpp>
#include <bplg/runtime/cuda/driver.hpp>

#include <variant>

namespace bplg::detail {

// Called after launches, in their context. The stream must not be capturing.
void note_launches(const Context& context, CUstream stream);

using Resource = std::variant<CUdeviceptr, CUmodule>;

// If the wait fails, the resource is kept, and the next release tries again. If the device has been reset,
// the resource is gone already.
void release_after_launches(const Context& context, Resource resource) noexcept;

// Tries such resources again now, and drops the events of streams that have finished.
void release_leftovers(const Context& context) noexcept;

}  // namespace bplg::detail
