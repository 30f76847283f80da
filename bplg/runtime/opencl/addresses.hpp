// OpenCL 1.2 has buffers and offsets, where the rest of the library has addresses. So each buffer in use gets
// a range of addresses that no host or CUDA pointer can have, until its driver destroys it:
//
//   bit 62: set     bits 61 to 42: the buffer's number     bits 41 to 0: 2^41 + the offset
//
// Strides, alignment and overlap then work as on any device. An offset may be negative, since a kernel may be
// given the address of an element that it never reads.
#pragma once

#include <bplg/core/device.hpp>
#include <bplg/core/macros.hpp>

#include <cstdint>

struct _cl_mem;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace bplg::detail::opencl {

inline bool is_address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer) >> 62 == 1; }

// Of the first byte of `buffer`, which is no sub-buffer, as `device` uses it. No reference is taken.
std::byte* address_of(_cl_mem* buffer, Device device);

struct Location {
  _cl_mem* buffer = nullptr;
  Size offset = 0;
  Device device;
};

// Null and the CPU for any other pointer. Throws ArgumentError if the buffer is known to be destroyed.
Location locate(const void* pointer);

}  // namespace bplg::detail::opencl
