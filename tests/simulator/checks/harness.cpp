// See harness.hpp. Each test starts with the default settings and ends by destroying its context.
#include "checks/harness.hpp"

#include <nvrtc.h>

#include <cstdlib>
#include <stdexcept>

namespace sim::test {
namespace {

std::string name_of(CUresult result) {
  const char* name = nullptr;
  return cuGetErrorName(result, &name) == CUDA_SUCCESS ? name : std::to_string(result);
}

}  // namespace

void ok(CUresult result) {
  if (result != CUDA_SUCCESS) throw std::runtime_error(name_of(result) + ": " + bplg_sim_last_fault());
}

testing::AssertionResult caught(CUresult result, CUresult expected, const std::string& words) {
  const std::string explanation = bplg_sim_last_fault();
  if (result == expected && explanation.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it returned " << name_of(result) << ": " << explanation;
}

std::string compile(const std::string& source, const std::vector<std::string>& options) {
  const std::string text =
      "#define KERNEL extern \"C\" __global__ void k\n#define t (int(threadIdx.x))\n" + source;
  std::vector<const char*> pointers;
  for (const std::string& option : options) pointers.push_back(option.c_str());
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, text.c_str(), "test.cu", 0, nullptr, nullptr);
  const bool compiled =
      nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data()) == NVRTC_SUCCESS;
  size_t size = 0;
  (compiled ? nvrtcGetCUBINSize : nvrtcGetProgramLogSize)(program, &size);
  std::string output(size, '\0');
  (compiled ? nvrtcGetCUBIN : nvrtcGetProgramLog)(program, output.data());
  nvrtcDestroyProgram(&program);
  if (!compiled) throw std::runtime_error(output);
  return output;
}

void Simulator::SetUp() {
  for (const char* name :
       {"BPLG_SIM_ARCH", "BPLG_SIM_BLOCK_SHARED", "BPLG_SIM_BLOCK_THREADS", "BPLG_SIM_DEVICES",
        "BPLG_SIM_DRIVER_VERSION", "BPLG_SIM_FUSE", "BPLG_SIM_MAX_STEPS", "BPLG_SIM_MEMORY",
        "BPLG_SIM_REPORT", "BPLG_SIM_SAMPLE", "BPLG_SIM_WARP_SIZE"}) {
    unsetenv(name);
  }
  bplg_sim_reset();
  ok(cuInit(0));
  ok(cuDevicePrimaryCtxRetain(&context, 0));
  ok(cuCtxSetCurrent(context));
}

void Simulator::TearDown() {
  ok(cuCtxSetCurrent(nullptr));
  ok(cuDevicePrimaryCtxRelease(0));
}

void Simulator::set(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);
  bplg_sim_reset();
}

CUfunction Simulator::load(const std::string& source, std::vector<std::string> options) {
  const char* architecture = std::getenv("BPLG_SIM_ARCH");
  options.insert(options.end(),
                 {"-lineinfo", std::string("-arch=") + (architecture != nullptr ? architecture : "sm_90")});
  CUfunction kernel = nullptr;
  ok(cuModuleLoadData(&module, compile(source, options).data()));
  ok(cuModuleGetFunction(&kernel, module, "k"));
  return kernel;
}

CUdeviceptr Simulator::allocate(size_t bytes) {
  CUdeviceptr pointer = 0;
  ok(cuMemAlloc(&pointer, bytes));
  return pointer;
}

CUstream Simulator::make_stream(unsigned flags) {
  CUstream stream = nullptr;
  ok(cuStreamCreate(&stream, flags));
  return stream;
}

}  // namespace sim::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
