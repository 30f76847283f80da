// Turns a KernelSource into a cubin. The program is some #includes and one name expression, and its headers
// come from the registry alone, so the cache key covers everything that the result depends on.
#include <bplg/runtime/jit/compiler.hpp>

#include <bplg/core/error.hpp>
#include <bplg/runtime/cuda/driver.hpp>
#include <bplg/runtime/cuda/nvrtc.hpp>
#include <bplg/runtime/headers.hpp>
#include <bplg/runtime/jit/disk_cache.hpp>

#include <algorithm>
#include <array>

namespace bplg::detail {
namespace {

constexpr int oldest_arch = 75;
constexpr int first_nvrtc_with_minimal = 12040;
constexpr int first_nvrtc_with_cache = 12090;

// -lineinfo keeps the PTX in the cubin, for profilers and the simulator; it does not change the code.
constexpr std::array fixed_options{"-std=c++17", "-default-device", "-lineinfo", "--no-source-include"};

// For sm_100 and newer, NVRTC 13.0 may derive one address from another by a value that it only computes
// later. A cosine transform of 1024 then stores through a wild pointer. No other release has this step of
// strength reduction, nor the option that turns it off.
bool reuses_values_too_early(const Nvrtc& nvrtc, int arch) { return nvrtc.version == 13000 && arch >= 100; }

// A cubin also runs on later chips of its own generation.
int arch_to_compile_for(const Nvrtc& nvrtc, int arch) {
  const auto after = std::upper_bound(nvrtc.archs.begin(), nvrtc.archs.end(), arch);
  if (after == nvrtc.archs.begin() || *std::prev(after) / 10 != arch / 10) {
    fail<DeviceError>("NVRTC ", cuda_version_text(nvrtc.version), " cannot compile for sm_", arch,
                      " (it knows sm_", nvrtc.archs.front(), " to sm_", nvrtc.archs.back(),
                      "); install a CUDA Toolkit that can, and name its NVRTC in BPLG_NVRTC");
  }
  return *std::prev(after);
}

// The log's first error, with NVRTC's "file(12)" as "file:12", which editors follow.
std::string first_error(const std::string& log) {
  const std::size_t mark = log.find("error");
  if (mark == std::string::npos) return "see the log";
  const std::size_t located = std::min(log.find("): error"), log.find("): catastrophic error"));
  const std::size_t at = located != std::string::npos ? located : mark;
  const std::size_t start = log.rfind('\n', at) + 1;
  std::string line = log.substr(start, log.find('\n', at) - start);
  if (const std::size_t open = line.rfind('(', at - start); located == at && open != std::string::npos) {
    line.erase(at - start, 1)[open] = ':';
  }
  if (line.find("open source file") != std::string::npos) {
    line += "; list your own headers in bplg_add_operators, and include no standard header";
  }
  return line;
}

class NvrtcProgram {
 public:
  NvrtcProgram(const Nvrtc& nvrtc, const std::string& program, const std::vector<ResolvedHeader>& headers)
      : nvrtc_(nvrtc) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const ResolvedHeader& header : headers) {
      names.push_back(header.name.c_str());
      texts.push_back(header.text.c_str());
    }
    require(nvrtc.nvrtcCreateProgram(&handle_, program.c_str(), "bplg_kernel.cu",
                                     static_cast<int>(names.size()), texts.data(), names.data()));
  }
  ~NvrtcProgram() { nvrtc_.nvrtcDestroyProgram(&handle_); }
  NvrtcProgram(const NvrtcProgram&) = delete;
  NvrtcProgram& operator=(const NvrtcProgram&) = delete;

  CompiledKernel compile(const std::string& instantiation, int arch) {
    const std::string arch_option = text("-arch=sm_", arch);
    std::vector<const char*> options(fixed_options.begin(), fixed_options.end());
    options.push_back(arch_option.c_str());
    // Leaves out the declarations for textures and the device runtime, which take a while to read.
    if (nvrtc_.version >= first_nvrtc_with_minimal) options.push_back("-minimal");
    // NVRTC's own cache would repeat ours, and it starts the driver behind our back.
    if (nvrtc_.version >= first_nvrtc_with_cache) options.push_back("--no-cache");
    if (reuses_values_too_early(nvrtc_, arch))
      options.insert(options.end(), {"-Xnvvm=-Xopt", "-Xnvvm=-slsr-variable-delta-reuse=0"});

    require(nvrtc_.nvrtcAddNameExpression(handle_, instantiation.c_str()));
    const nvrtcResult result =
        nvrtc_.nvrtcCompileProgram(handle_, static_cast<int>(options.size()), options.data());
    if (result == NVRTC_ERROR_COMPILATION) {
      const std::string messages = log();
      fail<CompileError>("a kernel does not compile: ", first_error(messages),
                         "\nThe kernel: ", instantiation, "\n", messages);
    }
    require(result);

    const char* symbol = nullptr;
    std::size_t size = 0;
    require(nvrtc_.nvrtcGetLoweredName(handle_, instantiation.c_str(), &symbol));
    require(nvrtc_.nvrtcGetCUBINSize(handle_, &size));
    CompiledKernel kernel{symbol, std::string(size, '\0')};
    require(nvrtc_.nvrtcGetCUBIN(handle_, kernel.cubin.data()));
    return kernel;
  }

 private:
  std::string log() const {
    std::size_t size = 0;
    if (nvrtc_.nvrtcGetProgramLogSize(handle_, &size) != NVRTC_SUCCESS) return "";
    std::string messages(size, '\0');
    nvrtc_.nvrtcGetProgramLog(handle_, messages.data());
    messages.resize(messages.find_last_not_of(std::string_view("\0\n", 2)) + 1);
    return messages;
  }

  void require(nvrtcResult result) const {
    if (result == NVRTC_SUCCESS) return;
    if (result == NVRTC_ERROR_OUT_OF_MEMORY)
      fail<MemoryError>("the host ran out of memory in NVRTC; free some, and plan again");
    const std::string messages = log();
    fail<DeviceError>("NVRTC failed with ", nvrtc_.nvrtcGetErrorString(result), " (",
                      messages.substr(0, messages.find('\n')),
                      "); check its installation, or set BPLG_NVRTC");
  }

  const Nvrtc& nvrtc_;
  nvrtcProgram handle_ = nullptr;
};

}  // namespace

CompiledKernel compile_kernel(const KernelSource& source, int arch, int driver_version) {
  if (arch < oldest_arch) {
    fail<DeviceError>("the GPU is sm_", arch, " and bplg needs sm_", oldest_arch, " or newer; use the CPU");
  }
  std::string program;
  for (const std::string& header : source.headers) program += text("#include <", header, ">\n");

  const NvrtcFile file = find_nvrtc(driver_version);
  const auto key_now = [&] {
    std::string key = text("bplg ", BPLG_VERSION, "\nnvrtc ", file.identity, "\ndriver ",
                           driver_version / 1000, "\nsm_", arch);
    for (const char* option : fixed_options) key += text(' ', option);
    return text(key, '\n', digest_of_headers(source.headers), '\n', program, source.instantiation);
  };
  const std::string key = key_now();
  if (const auto entry = find_on_disk(key)) {
    const std::size_t end = entry->find('\n');
    return {entry->substr(0, end), entry->substr(end + 1), true};
  }

  const Nvrtc nvrtc = load_nvrtc(file);
  if (driver_version != 0 && nvrtc.version / 1000 > driver_version / 1000) {
    fail<DeviceError>("the NVIDIA driver is for CUDA ", cuda_version_text(driver_version),
                      " and cannot load what NVRTC ", cuda_version_text(nvrtc.version),
                      " compiles; update the driver, or name an NVRTC ", driver_version / 1000,
                      " in BPLG_NVRTC");
  }
  CompiledKernel kernel = NvrtcProgram(nvrtc, program, reachable_headers(source.headers))
                              .compile(source.instantiation, arch_to_compile_for(nvrtc, arch));
  // Another thread may have replaced a header meanwhile.
  if (key_now() == key) store_on_disk(key, kernel.symbol + '\n' + kernel.cubin);
  return kernel;
}

std::string describe_compiler() {
  try {
    const Driver* cuda = running_driver();
    const NvrtcFile file = find_nvrtc(cuda != nullptr ? cuda->version : 0);
    return text("NVRTC ", cuda_version_text(load_nvrtc(file).version), " (", file.path, ")");
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace bplg::detail
