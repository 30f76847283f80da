// A GPU as a Backend.
#pragma once

#include <bplg/ir/backend.hpp>

namespace bplg::detail::gpu {

// Throws DeviceError if there is no such GPU.
std::shared_ptr<const Backend> make_backend(int device);

}  // namespace bplg::detail::gpu
