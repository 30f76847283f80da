# bplg_add_cuda_test(NAME SOURCES... [LIBRARIES TARGETS...]) makes a GoogleTest program of .cu files, which nvcc
# compiles once, and links it twice:
#
#   NAME_simulated  to the stand-in runtime, so it runs on the simulator
#   NAME            to NVIDIA's, so it runs on a GPU, and is skipped where there is none
#
# With no nvcc it does nothing. It calls nvcc itself, so the project need not enable the CUDA language.

set(BPLG_CUDA_TEST_ARCHITECTURES 90 CACHE STRING
    "The cubins in tests that nvcc builds. Other GPUs compile the PTX; the simulator needs its own listed.")

function(bplg_add_cuda_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  if(NOT TARGET bplg_cuda_test_main)
    return()
  endif()

  # The simulator reads the PTX that -lineinfo puts in a cubin, which must not be compressed.
  set(options -std=c++17 -lineinfo --no-compress -Xcompiler=-fPIC -arch=compute_75)
  list(TRANSFORM BPLG_CUDA_TEST_ARCHITECTURES PREPEND sm_ OUTPUT_VARIABLE cubins)
  list(JOIN cubins , cubins)
  list(APPEND options -code=${cubins},compute_75)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND options -ccbin=${CMAKE_CXX_COMPILER})
  endif()
  set(folders "$<FILTER:$<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")
  set(definitions "$<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>")

  set(objects "")
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME file)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.${file}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${CUDAToolkit_NVCC_EXECUTABLE}" ${options}
              "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>"
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
              -MD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}" DEPFILE "${object}.d" COMMENT "Building CUDA object ${file}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  # One owner for the objects, or Make would build them twice at once.
  add_custom_target(${name}_objects DEPENDS ${objects})

  foreach(program ${name}_simulated ${name})
    add_executable(${program} ${objects})
    add_dependencies(${program} ${name}_objects)
    target_link_libraries(${program} PRIVATE bplg_cuda_test_main ${arg_LIBRARIES})
    set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX)
    add_test(NAME ${program} COMMAND ${program} --gtest_brief=1)
    set_property(TEST ${program} PROPERTY ENVIRONMENT "BPLG_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache")
  endforeach()
  target_link_libraries(${name}_simulated PRIVATE bplg_simulator_runtime)
  target_link_libraries(${name} PRIVATE CUDA::cudart_static)
  list(GET BPLG_CUDA_TEST_ARCHITECTURES 0 simulated)
  set_property(TEST ${name}_simulated APPEND PROPERTY ENVIRONMENT BPLG_SIM_ARCH=sm_${simulated})
  set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 77)
endfunction()
