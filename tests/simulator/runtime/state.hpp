// The stand-in CUDA runtime is a thin layer over the simulator's driver API, as the real one is over the real
// driver. So it shares memory, streams and the primary context with anything else that loads the simulator.
// The two APIs number their errors and device attributes alike.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

namespace sim::runtime {

// Makes a primary context current, if the thread has none.
CUresult activate();

// Keeps an error for cudaGetLastError.
cudaError_t note(CUresult result);

template <class Function, class... Arguments>
cudaError_t call(Function function, Arguments... arguments) {
  const CUresult result = activate();
  return note(result != CUDA_SUCCESS ? result : function(arguments...));
}

inline CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace sim::runtime
