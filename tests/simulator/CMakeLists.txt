# The stand-in CUDA driver (README.md). It includes no bplg header and is never installed.

add_library(bplg_simulator SHARED
  driver/allocations.cpp driver/devices.cpp driver/driver.cpp driver/errors.cpp driver/modules.cpp
  driver/queue.cpp driver/streams.cpp driver/transfers.cpp
  instructions/collective.cpp instructions/conversion.cpp instructions/cost.cpp instructions/decoder.cpp
  instructions/floating.cpp instructions/integer.cpp instructions/memory.cpp
  machine/heap.cpp machine/launch.cpp machine/memory_system.cpp machine/unset.cpp
  ptx/analysis.cpp ptx/cubin.cpp ptx/lowering.cpp ptx/peephole.cpp ptx/syntax.cpp
  timing/model.cpp timing/report.cpp)
target_include_directories(bplg_simulator PRIVATE .)
target_include_directories(bplg_simulator SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
find_package(Threads REQUIRED)
bplg_require(nlohmann_json)
target_link_libraries(bplg_simulator PRIVATE Threads::Threads nlohmann_json::nlohmann_json)

# Every GPU test runs on the interpreter, so it is optimised in every build type. It must round as the PTX
# says, so the compiler may not fuse. The driver calls do no heavy work, and build faster as they are.
target_compile_options(bplg_simulator PRIVATE -O2 -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
file(GLOB driver_sources driver/*.cpp ptx/*.cpp timing/*.cpp)
set_source_files_properties(${driver_sources} PROPERTIES COMPILE_OPTIONS -O1)

# Objects that outlive `main` may still call it after a dlclose.
target_link_options(bplg_simulator PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                                           "LINKER:-z,nodelete" "LINKER:-Bsymbolic")
set_target_properties(bplg_simulator PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  CXX_VISIBILITY_PRESET default)

# The stand-in CUDA runtime, for programs that nvcc builds.
add_library(bplg_simulator_runtime STATIC runtime/api.cpp runtime/kernels.cpp)
target_include_directories(bplg_simulator_runtime PRIVATE .)
target_link_libraries(bplg_simulator_runtime PUBLIC bplg_simulator ${CMAKE_DL_LIBS})

if(CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cudart_static)
  add_library(bplg_cuda_test_main OBJECT runtime/test_main.cpp)
  target_include_directories(bplg_cuda_test_main SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(bplg_cuda_test_main PUBLIC GTest::gmock GTest::gtest ${CMAKE_DL_LIBS})
endif()
include(runtime/cuda_test.cmake)

# The simulator's own tests. They name NVRTC's file, because the target CUDA::nvrtc links the driver's stub.
add_executable(test_simulator
  checks/harness.cpp checks/counts_test.cpp checks/driver_test.cpp checks/instructions_test.cpp
  checks/kernel_faults_test.cpp checks/peephole_test.cpp checks/programs_test.cpp checks/streams_test.cpp checks/timing_test.cpp
  checks/unset_test.cpp)
target_include_directories(test_simulator PRIVATE .)
target_compile_options(test_simulator PRIVATE -O0)
target_link_libraries(test_simulator PRIVATE bplg_simulator "${CUDA_nvrtc_LIBRARY}" GTest::gmock GTest::gtest
                                             nlohmann_json::nlohmann_json)
add_test(NAME test_simulator COMMAND test_simulator --gtest_brief=1)

bplg_add_cuda_test(test_cuda_runtime checks/runtime_test.cu)
