# Each of the folders cpu/, gpu/, interfaces/, opencl/ and planning/ is the program bench_NAME, and support/ is their
# harness. A new source in one needs no edit here. Headers in a folder kernels/ are embedded, for NVRTC.

if(NOT TARGET bplg_reference)
  message(FATAL_ERROR "The benchmarks need BPLG_BUILD_REFERENCE; or set BPLG_BUILD_BENCHMARKS=OFF")
endif()
bplg_require(benchmark)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/driver\\.cpp$")
add_library(bench_support STATIC ${sources})
target_link_libraries(bench_support PUBLIC bplg::bplg bplg::reference PRIVATE benchmark::benchmark)

function(bplg_add_benchmark name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(bench_${name} ${sources})
  target_link_libraries(bench_${name} PRIVATE bench_support)
endfunction()

bplg_add_benchmark(cpu)
set_source_files_properties(cpu/loops.cpp PROPERTIES COMPILE_OPTIONS -O3)

# FFTW is under the GPL, so only benchmarks and tests use it.
set(BPLG_FFTW_ROOT "" CACHE PATH "The prefix of the FFTW to measure against; by default the system's")
option(BPLG_BENCH_FFTW "Measure FFTW beside bplg if it is found" ON)
set(where "")
if(BPLG_FFTW_ROOT)
  set(where PATHS "${BPLG_FFTW_ROOT}" PATH_SUFFIXES include lib lib64 NO_DEFAULT_PATH)
endif()
find_path(fftw_headers fftw3.h ${where} NO_CACHE)
find_library(fftw_double fftw3 ${where} NO_CACHE)
find_library(fftw_float fftw3f ${where} NO_CACHE)
if(BPLG_BENCH_FFTW AND fftw_headers AND fftw_double AND fftw_float)
  target_compile_definitions(bench_cpu PRIVATE BPLG_HAS_FFTW)
  target_include_directories(bench_cpu SYSTEM PRIVATE "${fftw_headers}")
  target_link_libraries(bench_cpu PRIVATE "${fftw_double}" "${fftw_float}")
  if(TARGET bplg_fftw)
    bplg_add_benchmark(interfaces)
    set_target_properties(bench_interfaces PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(bench_interfaces bplg_fftw)
    target_include_directories(bench_interfaces SYSTEM PRIVATE "${fftw_headers}")
    target_compile_definitions(bench_interfaces PRIVATE BPLG_OUR_FFTW="$<TARGET_FILE:bplg_fftw>"
                               BPLG_FFTW_DOUBLE="${fftw_double}" BPLG_FFTW_FLOAT="${fftw_float}")
    target_link_libraries(bench_interfaces PRIVATE ${CMAKE_DL_LIBS})
  endif()
elseif(BPLG_BENCH_FFTW AND BPLG_FFTW_ROOT)
  message(FATAL_ERROR "BPLG_FFTW_ROOT is ${BPLG_FFTW_ROOT}, which lacks fftw3.h, libfftw3 or libfftw3f")
else()
  message(STATUS "bplg: no FFTW in both precisions; bench_cpu will measure bplg alone")
endif()

# MKL, ducc0 and LAPACK are loaded at run time, so the program also starts where they are not. MKL could not be
# linked in any case: it has functions with FFTW's and LAPACK's names.
set(BPLG_MKL_ROOT "$ENV{MKLROOT}" CACHE PATH "The prefix of an MKL to measure against; by default MKLROOT")
if(BPLG_MKL_ROOT)
  find_path(mkl_headers mkl_dfti.h PATHS "${BPLG_MKL_ROOT}" PATH_SUFFIXES include include/mkl NO_DEFAULT_PATH NO_CACHE)
  file(GLOB mkl_libraries "${BPLG_MKL_ROOT}/lib/libmkl_rt.so*" "${BPLG_MKL_ROOT}/lib/*/libmkl_rt.so*")
  if(NOT mkl_headers OR NOT mkl_libraries)
    message(FATAL_ERROR "BPLG_MKL_ROOT is ${BPLG_MKL_ROOT}, which lacks mkl_dfti.h or libmkl_rt.so")
  endif()
  list(GET mkl_libraries 0 mkl_library)
  set_source_files_properties(cpu/mkl.cpp PROPERTIES COMPILE_DEFINITIONS "BPLG_MKL_LIBRARY=\"${mkl_library}\""
                                                     COMPILE_OPTIONS "-isystem;${mkl_headers}")
endif()

set(BPLG_DUCC_PYTHON "" CACHE FILEPATH "A Python that has ducc0, to measure against")
if(BPLG_DUCC_PYTHON)
  execute_process(COMMAND "${BPLG_DUCC_PYTHON}" -c [=[
import sys, sysconfig, ducc0, numpy
library = "{LIBDIR}/{INSTSONAME}".format(**sysconfig.get_config_vars())
print(library, sys.base_prefix, ":".join(filter(None, sys.path)), sep=";", end="")
]=] OUTPUT_VARIABLE python_places ERROR_VARIABLE why RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "BPLG_DUCC_PYTHON is ${BPLG_DUCC_PYTHON}, which cannot import ducc0: ${status} ${why}")
  endif()
  list(POP_FRONT python_places python_library python_home python_path)
  if(NOT python_library MATCHES "[.]so" OR NOT EXISTS "${python_library}")
    message(FATAL_ERROR "BPLG_DUCC_PYTHON needs a Python with a shared library (on Debian, from python3-dev)")
  endif()
  set_property(SOURCE cpu/ducc.cpp PROPERTY COMPILE_DEFINITIONS "BPLG_PYTHON_LIBRARY=\"${python_library}\""
               "BPLG_PYTHON_HOME=\"${python_home}\"" "BPLG_PYTHON_PATH=\"${python_path}\"")
endif()
target_link_libraries(bench_cpu PRIVATE ${CMAKE_DL_LIBS})

option(BPLG_BENCH_LAPACK "Measure LAPACK's gtsv beside bplg if it is found" ON)
find_library(lapack_library liblapack.so NO_CACHE)
if(BPLG_BENCH_LAPACK AND lapack_library)
  set_source_files_properties(cpu/tridiagonal.cpp PROPERTIES COMPILE_DEFINITIONS
                              "BPLG_LAPACK_LIBRARY=\"${lapack_library}\"")
else()
  message(STATUS "bplg: no LAPACK; bench_cpu will measure the solvers alone")
endif()

if(BPLG_HAS_CUDA)
  # The driver and the toolkit's libraries are loaded at run time, so the programs start anywhere.
  target_sources(bench_support PRIVATE support/driver.cpp)
  target_compile_definitions(bench_support PRIVATE BPLG_BENCH_HAS_DRIVER)
  target_include_directories(bench_support SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(bench_support PUBLIC ${CMAKE_DL_LIBS})
  file(GLOB kernels CONFIGURE_DEPENDS support/kernels/*.hpp)
  bplg_add_operators(bench_support ${kernels})

  bplg_add_benchmark(planning)
  bplg_add_benchmark(gpu)
  file(GLOB kernels CONFIGURE_DEPENDS gpu/kernels/*.hpp)
  bplg_add_operators(bench_gpu ${kernels})

  # CUB is templates, so nvcc builds it in. It is tuned for sm_90, and runs from PTX on other GPUs.
  if(CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cudart_static)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/cub_rows.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${CUDAToolkit_NVCC_EXECUTABLE}" -std=c++17 -O2 -Xcompiler=-fPIC
              -gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_90,code=compute_90
              -gencode=arch=compute_90,code=sm_90 -c "${CMAKE_CURRENT_SOURCE_DIR}/gpu/cub/rows.cu" -o "${object}"
      DEPENDS gpu/cub/rows.cu gpu/cub/rows.hpp COMMENT "Building CUDA object rows.cu" VERBATIM)
    target_sources(bench_gpu PRIVATE "${object}")
    target_compile_definitions(bench_gpu PRIVATE BPLG_HAS_CUB)
    target_link_libraries(bench_gpu PRIVATE CUDA::cudart_static)
  endif()
endif()

# It is built only by name, since VkFFT's header takes long to compile.
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  bplg_add_benchmark(opencl)
  set_target_properties(bench_opencl PROPERTIES EXCLUDE_FROM_ALL ON)
  target_link_libraries(bench_opencl PRIVATE OpenCL::OpenCL)
  target_compile_definitions(bench_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
  find_path(vkfft_headers vkFFT.h NO_CACHE)
  find_library(clfft_library clFFT NO_CACHE)
  if(vkfft_headers)
    target_compile_definitions(bench_opencl PRIVATE BPLG_HAS_VKFFT)
    target_include_directories(bench_opencl SYSTEM PRIVATE "${vkfft_headers}")
  endif()
  if(clfft_library)
    target_compile_definitions(bench_opencl PRIVATE BPLG_HAS_CLFFT)
    target_link_libraries(bench_opencl PRIVATE "${clfft_library}")
  endif()
endif()

# The operators in C++ that operators.py times its own against.
add_library(bench_twins MODULE EXCLUDE_FROM_ALL twins/twins.cpp)
target_link_libraries(bench_twins PRIVATE bplg::bplg)
file(GLOB kernels CONFIGURE_DEPENDS twins/kernels/*.hpp "${PROJECT_SOURCE_DIR}/examples/operators/*.hpp")
bplg_add_operators(bench_twins ${kernels})

if(BPLG_BUILD_TESTS)
  add_test(NAME bench.cpu COMMAND bench_cpu --check)
endif()
