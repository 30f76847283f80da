// Calls into the CUDA driver that the library uses, real or simulated, for tests that act as an application
// with streams and graphs of its own. Include it only if BPLG_HAS_CUDA.
#pragma once

#include <bplg/runtime/context.hpp>
#include <bplg/runtime/symbols.hpp>

#include <cuda.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <stdexcept>

#include "tests/simulator/control.hpp"

// A function of cuda.h or of the simulator's control.hpp: BPLG_DRIVER(cuStreamQuery)(stream).
#define BPLG_DRIVER(name) reinterpret_cast<decltype(&::name)>(bplg::test::driver_symbol(BPLG_QUOTE(name)))

namespace bplg::test {

inline void* driver_symbol(const char* name) {
  const char* chosen = std::getenv("BPLG_CUDA_DRIVER");
  void* library = detail::open_library(chosen != nullptr ? chosen : "libcuda.so.1");
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(std::string("the driver lacks ") + name);
  return symbol;
}

// A stream that is not ordered against the legacy one.
class OwnStream {
 public:
  explicit OwnStream(int device = 0) {
    const detail::ContextScope scope(device);
    EXPECT_EQ(BPLG_DRIVER(cuStreamCreate)(&handle_, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  }
  ~OwnStream() { BPLG_DRIVER(cuStreamDestroy)(handle_); }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;

  operator Stream() const { return handle_; }

 private:
  Stream handle_ = nullptr;
};

// Captures what `work` queues in `stream`, in the strictest mode, then launches the graph and waits for it.
template <class Work>
void capture_and_replay(Stream stream, int replays, Work work) {
  const detail::ContextScope scope(0);
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  ASSERT_EQ(BPLG_DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_SUCCESS);
  EXPECT_NO_THROW(work());
  ASSERT_EQ(BPLG_DRIVER(cuStreamEndCapture)(stream, &graph), CUDA_SUCCESS);
  ASSERT_EQ(BPLG_DRIVER(cuGraphInstantiateWithFlags)(&executable, graph, 0), CUDA_SUCCESS);
  for (int i = 0; i < replays; ++i) EXPECT_EQ(BPLG_DRIVER(cuGraphLaunch)(executable, stream), CUDA_SUCCESS);
  detail::synchronize(0, stream);
  BPLG_DRIVER(cuGraphExecDestroy)(executable);
  BPLG_DRIVER(cuGraphDestroy)(graph);
}

}  // namespace bplg::test
