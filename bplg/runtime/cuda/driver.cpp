// Loads and starts the driver, and puts its errors into words. Only success is remembered, so a failure that
// passes (memory ran short, say) leaves the library usable.
#include <bplg/runtime/cuda/driver.hpp>

#include <bplg/core/error.hpp>
#include <bplg/runtime/system.hpp>

#include <link.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <memory>

namespace bplg::detail {
namespace {

constexpr int oldest_driver = 12000;

std::atomic<const Driver*> driver_loaded{nullptr};
std::atomic<const Driver*> driver_started{nullptr};
std::atomic<bool> driver_inherited{false};
std::atomic<bool> process_exiting{false};

// Whoever is first fills the slot for good. No lock is taken, so none can be inherited by a forked child.
const Driver& publish(std::atomic<const Driver*>& slot, const Driver& table) {
  auto fresh = std::make_unique<const Driver>(table);
  const Driver* existing = nullptr;
  return slot.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

std::string driver_file() {
  const std::string chosen = environment_variable("BPLG_CUDA_DRIVER");
  return chosen.empty() ? "libcuda.so.1" : chosen;
}

const Driver& resolve_driver(void* library) {
  Driver table;
  SymbolResolver resolver{library};
  BPLG_DRIVER_FUNCTIONS(BPLG_RESOLVE_SYMBOL)
  if (resolver.missing != nullptr) {
    fail<DeviceError>(driver_file(), " lacks ", resolver.missing,
                      ", so it is not a driver for CUDA 12 or newer; install NVIDIA driver 525 or newer");
  }
  resolver.resolve("bplg_sim_modelled_seconds", table.modelled_seconds);
  return publish(driver_loaded, table);
}

const Driver& load_driver() {
  if (const Driver* table = driver_loaded) return *table;
  if (void* library = open_library(driver_file())) return resolve_driver(library);
  const std::string cause = last_loader_error();
  if (environment_variable("BPLG_CUDA_DRIVER").empty()) {
    fail<DeviceError>("there is no NVIDIA driver (", cause, "); install one, or use the CPU");
  }
  fail<DeviceError>("cannot load the driver that BPLG_CUDA_DRIVER names (", cause, "); correct or unset it");
}

const Driver& start_driver() {
  Driver table = load_driver();
  check(table.cuInit(0), "start the CUDA driver");
  check(table.cuDriverGetVersion(&table.version), "read the driver's version");
  if (table.version < oldest_driver) {
    fail<DeviceError>("the NVIDIA driver is for CUDA ", cuda_version_text(table.version),
                      " and bplg needs 12.0; install driver 525 or newer");
  }
  check(table.cuDeviceGetCount(&table.device_count), "count the GPUs");
  if (table.device_count == 0) fail_with(CUDA_ERROR_NO_DEVICE, "find a GPU");

  // Exit handlers run last to first, so this one runs before the driver's own.
  std::atexit([] { process_exiting = true; });
  pthread_atfork(nullptr, nullptr, [] { driver_inherited = true; });
  return publish(driver_started, table);
}

// How many shared libraries the process has ever loaded.
unsigned long long library_loads() {
  unsigned long long loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* count) {
        *static_cast<unsigned long long*>(count) = info->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

const char* fix_for(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return "; free device memory, call bplg::clear_caches(), or work in smaller batches";
    case CUDA_ERROR_NO_DEVICE:
      return "; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use the CPU";
    case CUDA_ERROR_STUB_LIBRARY:
      return "; take the toolkit's stubs folder out of LD_LIBRARY_PATH";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return "; restart the machine to finish the driver's update";
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
      return "; update the driver, or name an NVRTC no newer than it in BPLG_NVRTC";
    case CUDA_ERROR_INVALID_HANDLE:
      return "; check that the stream still exists and belongs to the device that holds the data";
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
      return "; after a reset of the device, call bplg::clear_caches() and make plans again";
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
      return "; make plans before a capture begins, and run them on device data in the capturing stream";
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_LAUNCH_FAILED:
      return "; a kernel has failed, perhaps an earlier one: check each view's pointer, shape and strides, "
             "and restart the process";
    default:
      return "";
  }
}

}  // namespace

const Driver& driver() {
  if (driver_inherited) {
    fail<DeviceError>(
        "CUDA does not work in the forked child of a process that has used it; "
        "use the CPU there, or start the child afresh");
  }
  const Driver* table = driver_started;
  return table != nullptr ? *table : start_driver();
}

const Driver* running_driver() {
  return driver_inherited || process_exiting ? nullptr : driver_started.load();
}

const Driver* loaded_driver() {
  if (driver_inherited) return nullptr;
  if (const Driver* table = driver_loaded) return table;

  // Asking the loader searches the file system, so ask again only after it has loaded something.
  static std::atomic<unsigned long long> loads_when_absent{0};
  const unsigned long long loads = library_loads();
  if (loads == loads_when_absent) return nullptr;
  try {
    if (void* library = open_library(driver_file(), RTLD_NOLOAD)) return &resolve_driver(library);
  } catch (const DeviceError&) {
    // A driver that we cannot use must not stop work on the CPU. Asking for a GPU reports it.
  }
  loads_when_absent = loads;
  return nullptr;
}

void fail_with(CUresult result, const std::string& action) {
  const char* name = nullptr;
  const char* words = nullptr;
  if (const Driver* table = driver_loaded) {
    table->cuGetErrorName(result, &name);
    table->cuGetErrorString(result, &words);
  }
  const std::string message =
      text("cannot ", action, ": ", words != nullptr ? words : "the driver failed", " (",
           name != nullptr ? name : text("CUDA error ", result), ")", fix_for(result));
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw MemoryError(message);
  throw DeviceError(message);
}

std::string cuda_version_text(int version) { return text(version / 1000, '.', version % 1000 / 10); }

}  // namespace bplg::detail
