# The stand-in CUDA driver (docs/simulator.md). It includes no bplg header and is never installed.

add_library(bplg_simulator SHARED
  driver/allocations.cpp driver/devices.cpp driver/driver.cpp driver/errors.cpp driver/modules.cpp
  driver/queue.cpp driver/streams.cpp driver/transfers.cpp
  instructions/collective.cpp instructions/conversion.cpp instructions/decoder.cpp instructions/floating.cpp
  instructions/integer.cpp instructions/memory.cpp
  machine/heap.cpp machine/launch.cpp machine/memory_system.cpp
  ptx/analysis.cpp ptx/cubin.cpp ptx/lowering.cpp ptx/syntax.cpp)
target_include_directories(bplg_simulator PRIVATE .)
target_include_directories(bplg_simulator SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
find_package(Threads REQUIRED)
target_link_libraries(bplg_simulator PRIVATE Threads::Threads)

# Every GPU test runs on the interpreter, so it is optimised in every build type. It must round as the PTX
# says, so the compiler may not fuse. The driver calls do no heavy work, and build faster as they are.
target_compile_options(bplg_simulator PRIVATE -O2 -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
file(GLOB driver_sources driver/*.cpp ptx/*.cpp)
set_source_files_properties(${driver_sources} PROPERTIES COMPILE_OPTIONS -O1)

# Objects that outlive `main` may still call it after a dlclose.
target_link_options(bplg_simulator PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                                           "LINKER:-z,nodelete" "LINKER:-Bsymbolic")
set_target_properties(bplg_simulator PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  CXX_VISIBILITY_PRESET default)
