# bplg_require(NAME) makes a dependency's targets available in the calling folder: the installed package if
# there is one, else a pinned release that FetchContent downloads. Only what is asked for is looked up.
#
#   NAME           Targets
#   CCCL           CCCL::CCCL, CCCL::Thrust, CCCL::CUB
#   CLI11          CLI11::CLI11
#   Eigen3         Eigen3::Eigen
#   GTest          GTest::gtest, GTest::gmock
#   OpenCLHeaders  bplg_opencl_headers: Khronos's, without the loader
#   benchmark      benchmark::benchmark
#   nlohmann_json  nlohmann_json::nlohmann_json
#   xxHash         bplg_xxhash, which has only its header
#
# BPLG_HAS_CUDA says whether the CUDA Toolkit was found. The library takes only its headers.

include(FetchContent)

find_package(Threads REQUIRED)

set(BPLG_HAS_CUDA OFF)
if(BPLG_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND)
    find_path(BPLG_NVRTC_INCLUDE_DIR nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
    if(BPLG_NVRTC_INCLUDE_DIR)
      set(BPLG_HAS_CUDA ON)
    endif()
  endif()
endif()
if(BPLG_HAS_CUDA)
  message(STATUS "bplg: CUDA Toolkit ${CUDAToolkit_VERSION}; building for the CPU, CUDA and OpenCL")
elseif(BPLG_CUDA)
  message(STATUS "bplg: no CUDA Toolkit 12 or newer with NVRTC; building for the CPU and OpenCL")
endif()

# A function, so that the options and flags of a fetched project stay out of ours and ours out of it.
function(bplg_fetch name repository tag)
  message(STATUS "bplg: ${name} is not installed; fetching ${tag}")
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(BUILD_SHARED_LIBS OFF)
  set(INSTALL_GTEST OFF)
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  set(BENCHMARK_ENABLE_WERROR OFF)
  get_directory_property(our_options COMPILE_OPTIONS)
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
  set(extra "")
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25)
    list(APPEND extra SYSTEM)
  endif()
  if(name MATCHES "^(Eigen3|OpenCLHeaders|xxHash)$")
    # Their own projects add tests, docs and install rules; their headers are all that is needed.
    list(APPEND extra SOURCE_SUBDIR headers_only)
  endif()
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON ${extra})
  FetchContent_MakeAvailable(${name})
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${our_options}")
  if(name STREQUAL "Eigen3")
    add_library(Eigen3::Eigen INTERFACE IMPORTED GLOBAL)
    target_include_directories(Eigen3::Eigen INTERFACE "${eigen3_SOURCE_DIR}")
  endif()
endfunction()

# Distributions give xxHash no CMake package, so this looks for its header. XXH3 is stable from 0.8 on.
function(bplg_find_or_fetch_xxhash)
  find_path(BPLG_XXHASH_INCLUDE_DIR xxhash.h)
  set(folder "${BPLG_XXHASH_INCLUDE_DIR}")
  set(too_old "")
  if(folder)
    file(STRINGS "${folder}/xxhash.h" too_old REGEX "define XXH_VERSION_MINOR +[0-7]$")
  endif()
  if(too_old OR NOT folder)
    bplg_fetch(xxHash https://github.com/Cyan4973/xxHash.git v0.8.2)
    FetchContent_GetProperties(xxHash SOURCE_DIR folder)
  endif()
  add_library(bplg_xxhash INTERFACE IMPORTED GLOBAL)
  target_include_directories(bplg_xxhash INTERFACE "${folder}")
endfunction()

# Not every distribution gives them a CMake package, and FindOpenCL would want the loader too.
function(bplg_find_or_fetch_opencl_headers)
  find_path(BPLG_OPENCL_INCLUDE_DIR CL/cl_version.h)
  set(folder "${BPLG_OPENCL_INCLUDE_DIR}")
  if(NOT folder)
    bplg_fetch(OpenCLHeaders https://github.com/KhronosGroup/OpenCL-Headers.git v2024.10.24)
    FetchContent_GetProperties(OpenCLHeaders SOURCE_DIR folder)
  endif()
  add_library(bplg_opencl_headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(bplg_opencl_headers INTERFACE "${folder}")
endfunction()

macro(bplg_find_or_fetch name version target repository tag)
  if(NOT TARGET ${target})
    find_package(${name} ${version} CONFIG QUIET ${ARGN})
  endif()
  if(NOT TARGET ${target})
    bplg_fetch(${name} ${repository} ${tag})
  endif()
endmacro()

macro(bplg_require name)
  if("${name}" STREQUAL "CCCL")
    bplg_find_or_fetch(CCCL "" CCCL::CCCL https://github.com/NVIDIA/cccl.git v2.8.5
                       HINTS "${CUDAToolkit_LIBRARY_DIR}/cmake")
  elseif("${name}" STREQUAL "CLI11")
    bplg_find_or_fetch(CLI11 2.1 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.4.2)
  elseif("${name}" STREQUAL "Eigen3")
    bplg_find_or_fetch(Eigen3 3.4 Eigen3::Eigen https://gitlab.com/libeigen/eigen.git 3.4.0)
  elseif("${name}" STREQUAL "GTest")
    bplg_find_or_fetch(GTest 1.11 GTest::gmock https://github.com/google/googletest.git v1.14.0)
  elseif("${name}" STREQUAL "OpenCLHeaders")
    if(NOT TARGET bplg_opencl_headers)
      bplg_find_or_fetch_opencl_headers()
    endif()
  elseif("${name}" STREQUAL "benchmark")
    bplg_find_or_fetch(benchmark 1.6 benchmark::benchmark https://github.com/google/benchmark.git v1.8.3)
  elseif("${name}" STREQUAL "nlohmann_json")
    bplg_find_or_fetch(nlohmann_json 3.10 nlohmann_json::nlohmann_json
                       https://github.com/nlohmann/json.git v3.11.3)
  elseif("${name}" STREQUAL "xxHash")
    if(NOT TARGET bplg_xxhash)
      bplg_find_or_fetch_xxhash()
    endif()
  else()
    message(FATAL_ERROR "bplg_require: ${name} is not a dependency; see cmake/dependencies.cmake")
  endif()
endmacro()
