// The driver and the toolkit's libraries, loaded at run time: the node may have another release than the
// build.
#pragma once

#include <cuda.h>

#include <bplg/runtime/symbols.hpp>

// BPLG_CALL("cufft", cufftCreate, &handle) throws if the function is absent or returns anything but 0.
#define BPLG_CALL(library, function, ...) \
  bplg::bench::check_status(BPLG_QUOTE(function), BPLG_FUNCTION(library, function)(__VA_ARGS__))

#define BPLG_FUNCTION(library, function)                                                  \
  [] {                                                                                    \
    static void* const found = bplg::bench::find_function(library, BPLG_QUOTE(function)); \
    return reinterpret_cast<decltype(&::function)>(found);                                \
  }()

namespace bplg::bench {

// `library` is "cuda" for the driver, or one of the toolkit's, such as "cufft".
void* find_function(const std::string& library, const char* name);
void check_status(const char* function, int status);

inline CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace bplg::bench
