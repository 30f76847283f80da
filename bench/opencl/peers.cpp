#include "bench/opencl/peers.hpp"

#ifdef BPLG_HAS_CLFFT
#include <clFFT.h>
#endif
#ifdef BPLG_HAS_VKFFT
#define VKFFT_BACKEND 3
#include <vkFFT.h>
#endif

namespace bplg::bench {
namespace {

#ifdef BPLG_HAS_CLFFT
std::function<void()> with_clfft(const Place& place, const Problem& problem, cl_mem in, cl_mem out) {
  clfftSetupData setup;
  clfftInitSetupData(&setup);
  require("clfftSetup", clfftSetup(&setup));
  std::vector<std::size_t> lengths;  // the fastest first
  for (int axis = problem.axes; axis > 0; --axis) lengths.push_back(problem.shape[axis]);
  const std::shared_ptr<clfftPlanHandle> plan(new clfftPlanHandle(), [](clfftPlanHandle* handle) {
    clfftDestroyPlan(handle);
    delete handle;
  });
  require("clFFT's plan",
          clfftCreateDefaultPlan(plan.get(), place.context, clfftDim(problem.axes), lengths.data()));
  clfftSetResultLocation(*plan, CLFFT_OUTOFPLACE);
  clfftSetPlanBatchSize(*plan, problem.shape[0]);
  cl_command_queue queue = place.queue;
  require("clfftBakePlan", clfftBakePlan(*plan, 1, &queue, nullptr, nullptr));
  return [=]() mutable {
    require("clFFT",
            clfftEnqueueTransform(*plan, CLFFT_FORWARD, 1, &queue, 0, nullptr, nullptr, &in, &out, nullptr));
  };
}
#endif

#ifdef BPLG_HAS_VKFFT
// VkFFT keeps pointers to all of these.
struct VkFft {
  ~VkFft() { deleteVkFFT(&application); }

  Place place;
  cl_platform_id platform = nullptr;
  cl_mem in = nullptr, out = nullptr;
  std::uint64_t bytes = 0;
  VkFFTApplication application{};
};

std::function<void()> with_vkfft(const Place& place, const Problem& problem, cl_mem in, cl_mem out) {
  const auto own = std::make_shared<VkFft>();
  own->place = place;
  own->in = in;
  own->out = out;
  own->bytes = detail::checked_count(problem.shape) * size_of(problem.input_type());
  clGetDeviceInfo(place.device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &own->platform, nullptr);
  VkFFTConfiguration wanted{};
  wanted.FFTdim = problem.axes;
  for (int i = 0; i < problem.axes; ++i) wanted.size[i] = problem.shape[problem.axes - i];
  wanted.numberBatches = problem.shape[0];
  wanted.platform = &own->platform;
  wanted.device = &own->place.device;
  wanted.context = &own->place.context;
  wanted.isInputFormatted = 1;  // out of place
  wanted.inputBuffer = &own->in;
  wanted.buffer = &own->out;
  wanted.inputBufferSize = wanted.bufferSize = &own->bytes;
  wanted.makeForwardPlanOnly = 1;
  wanted.useLUT = 1;  // on a CPU, sines and cosines cost far more than a table
  require("initializeVkFFT", initializeVkFFT(&own->application, wanted));
  return [own] {
    VkFFTLaunchParams launch{};
    launch.commandQueue = &own->place.queue;
    require("VkFFTAppend", VkFFTAppend(&own->application, -1, &launch));
  };
}
#endif

}  // namespace

std::vector<std::pair<std::string, OpenclLibrary>> opencl_peers() {
  std::vector<std::pair<std::string, OpenclLibrary>> peers;
#ifdef BPLG_HAS_VKFFT
  peers.emplace_back("vkfft", with_vkfft);
#endif
#ifdef BPLG_HAS_CLFFT
  peers.emplace_back("clfft", with_clfft);
#endif
  return peers;
}

}  // namespace bplg::bench
