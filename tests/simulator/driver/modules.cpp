// Entry points for modules, functions and launches.
#include "control.hpp"
#include "driver/driver.hpp"
#include "ptx/lowering.hpp"
#include "timing/report.hpp"

namespace sim {

struct Module {
  int device = 0;
  bool loaded = true;
  Cubin cubin;
  Outline outline;
  Addresses addresses;
  std::map<std::string, CUfunction> functions;
};

struct Function {
  std::shared_ptr<Module> module;
  KernelResources resources;
  Program program;
  uint32_t declared_threads = 0;  // From __launch_bounds__, or the device's limit.
  uint32_t required_threads = 0;
  uint32_t max_dynamic_shared_bytes = 0;

  [[nodiscard]] uint32_t max_threads() const {
    return std::min(declared_threads, warps_that_registers_allow(resources.registers) * kLanes);
  }

  // How many blocks a multiprocessor holds at once.
  [[nodiscard]] uint64_t resident_blocks(const Architecture& gpu, uint64_t threads,
                                         uint64_t dynamic_bytes) const {
    const uint64_t warps = round_up(threads, kLanes) / kLanes;
    const uint64_t shared = round_up(resources.shared_bytes + dynamic_bytes + gpu.reserved_shared_bytes(),
                                     gpu.version >= 80 ? 128 : 256);
    return std::min({uint64_t{gpu.blocks_per_multiprocessor}, gpu.threads_per_multiprocessor / kLanes / warps,
                     warps_that_registers_allow(resources.registers) / warps,
                     uint64_t{gpu.shared_kib_per_multiprocessor} * 1024 / std::max<uint64_t>(shared, 1)});
  }
};

namespace {

void unload(Driver& d, Module& module) {
  module.loaded = false;
  for (const auto& [name, function] : module.functions) d.functions.remove(function);
  for (const auto& [name, address] : module.addresses) d.heap.erase(address);
}

void create_variables(Driver& d, Module& module) {
  for (const auto& [name, variable] : module.outline.variables) {
    if (variable.space == Space::shared || variable.size == 0) continue;
    module.addresses[name] = d.heap.allocate(MemoryKind::variable, module.device, variable.size).address;
  }
  for (const auto& [name, address] : module.addresses) {
    const Variable& variable = module.outline.variables.at(name);
    std::byte* place = d.heap.find(address)->at(address);
    for (const Initialiser& item : variable.initialisers) {
      const auto target = module.addresses.find(item.symbol);
      uint64_t bits = item.value.as(variable.type) + (target != module.addresses.end() ? target->second : 0);
      if (item.byte_mask != 0) bits >>= __builtin_ctzll(item.byte_mask);
      std::memcpy(place, &bits, bytes_of(variable.type));
      place += bytes_of(variable.type);
    }
  }
}

void check_limits(const Function& function, const Launch& launch) {
  const auto refuse = [&](CUresult result, const std::string& why) {
    fail(result, "launch past a limit: ", why, "\n  in kernel ", function.program.name);
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (launch.grid[axis] == 0 || launch.grid[axis] > kMaxGrid[axis]) {
      refuse(CUDA_ERROR_INVALID_VALUE,
             text("grid axis ", axis, " is ", launch.grid[axis], ", outside 1 to ", kMaxGrid[axis]));
    }
    if (launch.block[axis] == 0 || launch.block[axis] > kMaxBlock[axis]) {
      refuse(CUDA_ERROR_INVALID_VALUE,
             text("block axis ", axis, " is ", launch.block[axis], ", outside 1 to ", kMaxBlock[axis]));
    }
  }
  if (launch.threads() > function.declared_threads || launch.threads() < function.required_threads) {
    refuse(CUDA_ERROR_INVALID_VALUE,
           text(launch.threads(), " threads a block, where the bound is ", function.declared_threads));
  }
  if (launch.threads() > function.max_threads()) {
    refuse(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
           text(launch.threads(), " threads of ", function.resources.registers, " registers each, where ",
                function.max_threads(), " fit"));
  }
  if (launch.dynamic_shared_bytes > function.max_dynamic_shared_bytes) {
    refuse(CUDA_ERROR_INVALID_VALUE,
           text(launch.dynamic_shared_bytes,
                " bytes of dynamic shared memory, where the kernel has opted in to ",
                function.max_dynamic_shared_bytes));
  }
}

std::vector<std::byte> gather_parameters(const KernelResources& resources, void** each, void** extra) {
  require(each == nullptr || extra == nullptr, "invalid value: parameters are given in both ways");
  if (resources.parameters.empty()) return {};
  const ParameterSlot last = resources.parameters.rbegin()->second;
  std::vector<std::byte> block(last.offset + last.size);
  if (each != nullptr) {
    for (const auto& [index, slot] : resources.parameters)
      std::memcpy(&block[slot.offset], each[index], slot.size);
    return block;
  }
  const void* buffer = nullptr;
  size_t size = 0;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const size_t*>(extra[1]);
  }
  if (buffer == nullptr || size != block.size()) {
    fail(CUDA_ERROR_INVALID_VALUE, "invalid value: ", size, " bytes of parameters, where the kernel takes ",
         block.size());
  }
  std::memcpy(block.data(), buffer, size);
  return block;
}

// Over all launches, under the driver's lock.
double modelled_seconds = 0;
double saturated_seconds = 0;

}  // namespace

void unload_modules(Driver& d, int device) {
  d.modules.remove_if([&](Module& module) {
    if (module.device == device) unload(d, module);
    return module.device == device;
  });
}

}  // namespace sim

using namespace sim;

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return api(__func__, [&](Driver& d) {
    out(module) = nullptr;
    auto made = std::make_shared<Module>();
    made->device = d.current().device;
    made->cubin = read_cubin(&out(static_cast<const char*>(image)));
    // A cubin runs on later chips of its own major version, and no others.
    const int built = made->cubin.architecture;
    if (built / 10 != d.architecture.version / 10 || built > d.architecture.version) {
      fail(CUDA_ERROR_NO_BINARY_FOR_GPU, "wrong architecture: the cubin is for sm_", built,
           " and the device is sm_", d.architecture.version);
    }
    made->outline = parse_outline(made->cubin.ptx);
    create_variables(d, *made);
    d.modules.add(module, made);
  });
}

// The options steer the compiling of PTX, and a cubin needs none.
CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned /*count*/,
                            CUjit_option* /*options*/, void** /*values*/) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleUnload(CUmodule module) {
  return api(__func__, Call::gives_back, [&](Driver& d) {
    d.forbid_in_any_capture(d.current(true).device, "unloading a module");
    const std::shared_ptr<Module> unloaded = d.modules.remove(module);
    unload(d, *unloaded);
    d.queue.check_unused(*unloaded, unloaded->device);
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return api(__func__, [&](Driver& d) {
    d.current();
    const std::shared_ptr<Module>& owner = d.modules.at(module);
    const auto routine = owner->outline.routines.find(&out(name));
    if (routine == owner->outline.routines.end() || !routine->second.is_kernel) return CUDA_ERROR_NOT_FOUND;
    if (owner->functions.count(name) == 0) {
      auto made = std::make_shared<Function>();
      made->module = owner;
      made->resources = owner->cubin.kernels[name];
      made->program = lower_kernel(owner->cubin.ptx, owner->outline, name, made->resources, owner->addresses);
      made->required_threads = routine->second.required_threads;
      const uint32_t bound = std::max(routine->second.max_threads, made->required_threads);
      const Architecture& gpu = d.architecture;
      made->declared_threads = std::min(bound != 0 ? bound : UINT32_MAX, gpu.max_threads_per_block);
      require(made->resources.shared_bytes <= gpu.default_shared_bytes(),
              "past a limit: the kernel declares more shared memory than a block has");
      made->max_dynamic_shared_bytes = gpu.default_shared_bytes() - made->resources.shared_bytes;
      d.functions.add(&owner->functions[name], made);
    }
    out(function) = owner->functions[name];
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* pointer, size_t* bytes, CUmodule module, const char* name) {
  return api(__func__, [&](Driver& d) {
    d.current();
    const Addresses& addresses = d.modules.at(module)->addresses;
    const auto found = addresses.find(&out(name));
    if (found == addresses.end()) return CUDA_ERROR_NOT_FOUND;
    if (pointer != nullptr) *pointer = found->second;
    if (bytes != nullptr) *bytes = d.heap.find(found->second)->size;
    return CUDA_SUCCESS;
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return api(__func__, [&](Driver& d) {
    d.current();
    const Function& asked = *d.functions.at(function);
    const std::pair<CUfunction_attribute, uint32_t> values[] = {
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, asked.max_threads()},
        {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, asked.resources.shared_bytes},
        {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, asked.resources.local_bytes},
        {CU_FUNC_ATTRIBUTE_NUM_REGS, asked.resources.registers},
        {CU_FUNC_ATTRIBUTE_PTX_VERSION, asked.module->outline.target},
        {CU_FUNC_ATTRIBUTE_BINARY_VERSION, asked.module->cubin.architecture},
        {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, asked.max_dynamic_shared_bytes}};
    for (const auto& [known, answer] : values) {
      if (known != attribute) continue;
      out(value) = static_cast<int>(answer);
      return;
    }
    fail(CUDA_ERROR_NOT_SUPPORTED, "not supported: function attribute ", static_cast<int>(attribute));
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return api(__func__, [&](Driver& d) {
    d.current();
    Function& changed = *d.functions.at(function);
    if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
      return require(value >= -1 && value <= 100, "invalid value: the carve-out is a percentage");
    }
    require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            "invalid value: this attribute cannot be set");
    const uint32_t most = d.architecture.opt_in_shared_bytes() - changed.resources.shared_bytes;
    if (static_cast<uint32_t>(value) > most) {
      fail(CUDA_ERROR_INVALID_VALUE, "past a limit: ", value,
           " bytes of dynamic shared memory, where the device has ", most);
    }
    changed.max_dynamic_shared_bytes = value;
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t dynamic_bytes) {
  return api(__func__, [&](Driver& d) {
    require(threads > 0, "invalid value: a block of no threads");
    const Function& asked = *d.functions.at(function);
    const uint64_t most = asked.resident_blocks(d.architecture, threads, dynamic_bytes);
    const bool launches = static_cast<uint32_t>(threads) <= asked.max_threads() &&
                          dynamic_bytes <= asked.max_dynamic_shared_bytes;
    out(blocks) = launches ? static_cast<int>(most) : 0;
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  return api(__func__, [&](Driver& d) {
    const int device = d.current().device;
    const std::shared_ptr<Function> kernel = d.functions.at(function);
    Stream& in = d.stream_at(stream);
    require(kernel->module->device == device && in.device == device,
            "wrong device: the function and the stream must belong to the current context",
            CUDA_ERROR_INVALID_HANDLE);
    Launch launch{&kernel->program,
                  device,
                  {grid_x, grid_y, grid_z},
                  {block_x, block_y, block_z},
                  shared_bytes,
                  gather_parameters(kernel->resources, parameters, extra)};
    check_limits(*kernel, launch);
    const Grid grid{launch.blocks(), launch.warps(),
                    kernel->resident_blocks(d.architecture, launch.threads(), shared_bytes),
                    kernel->resources.local_bytes, uint64_t{kernel->resources.shared_bytes} + shared_bytes};
    launch.l2_bytes = uint64_t{d.architecture.l2_mib} << 20;
    launch.concurrent_blocks = std::min(grid.blocks, grid.resident_blocks * d.architecture.multiprocessors);
    launch.most_blocks = environment("BPLG_SIM_SAMPLE", 0);
    const auto run = [&d, kernel, launch, grid, in_graph = in.capture != nullptr,
                      path = environment("BPLG_SIM_REPORT")](Footprint* footprint) {
      require(kernel->module->loaded, "freed while in use: a graph's kernel was unloaded",
              CUDA_ERROR_ILLEGAL_ADDRESS);
      const Counts counts = run_launch(launch, d.heap, footprint);
      const Timing timing = model_launch(d.architecture, grid, counts);
      ++d.launches;
      modelled_seconds += timing.seconds;
      saturated_seconds += timing.saturated_seconds;
      const std::string file = in_graph ? environment("BPLG_SIM_REPORT") : path;
      if (!file.empty()) append_report(file, launch, kernel->resources, grid, counts, timing);
    };
    d.submit(in, {text("kernel ", kernel->program.name), run, {}, kernel->module});
  });
}

double bplg_sim_modelled_seconds(bool saturated) {
  const std::lock_guard lock(driver().mutex);
  return saturated ? saturated_seconds : modelled_seconds;
}

double bplg_sim_copy_seconds(double bytes) {
  const std::lock_guard lock(driver().mutex);
  return model_copy(driver().architecture, bytes);
}
