// What the simulator's own tests share: a fresh context, NVRTC, and launches of a kernel named `k`.
#pragma once

#include <cuda.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "control.hpp"

namespace sim::test {

// Throws unless the call succeeded.
void ok(CUresult result);

// Whether a call returned `expected`, with an explanation that holds `words`.
testing::AssertionResult caught(CUresult result, CUresult expected, const std::string& words);

// `KERNEL(parameters) { ... }` in the source defines `k`, and `t` is threadIdx.x.
std::string compile(const std::string& source, const std::vector<std::string>& options);

struct Shape {
  unsigned blocks = 1;
  unsigned threads = 1;
  unsigned shared_bytes = 0;
  CUstream stream = nullptr;
};

class Simulator : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // Sets a variable until the test ends, and has the simulator read it.
  static void set(const char* name, const std::string& value);
  CUfunction load(const std::string& source, std::vector<std::string> options = {});
  static CUdeviceptr allocate(size_t bytes);
  static CUstream make_stream(unsigned flags = CU_STREAM_NON_BLOCKING);

  template <class T>
  static CUdeviceptr upload(const std::vector<T>& values) {
    const CUdeviceptr pointer = allocate(values.size() * sizeof(T));
    ok(cuMemcpyHtoD(pointer, values.data(), values.size() * sizeof(T)));
    ok(cuCtxSynchronize());
    return pointer;
  }

  template <class T>
  static std::vector<T> download(CUdeviceptr pointer, size_t count) {
    std::vector<T> values(count);
    ok(cuMemcpyDtoH(values.data(), pointer, count * sizeof(T)));
    return values;
  }

  template <class... Arguments>
  static CUresult launch(CUfunction kernel, Shape shape, Arguments... arguments) {
    void* pointers[] = {&arguments..., nullptr};
    return cuLaunchKernel(kernel, shape.blocks, 1, 1, shape.threads, 1, 1, shape.shared_bytes, shape.stream,
                          pointers, nullptr);
  }

  // Launches and waits.
  template <class... Arguments>
  static CUresult run(CUfunction kernel, Shape shape, Arguments... arguments) {
    const CUresult launched = launch(kernel, shape, arguments...);
    return launched != CUDA_SUCCESS ? launched : cuCtxSynchronize();
  }

  CUcontext context = nullptr;
  CUmodule module = nullptr;  // The last loaded.
};

}  // namespace sim::test
