# Each NAME.cpp or NAME.c here is the program example_NAME, and a test: it exits with 0 only if its answer is right.
# Headers under operators/ are embedded in the examples that include them. The numbered ones are the
# tutorial, whose last part is for nvcc: tests/block builds and runs it.

file(GLOB examples CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp *.c)
if(NOT TARGET bplg_reference)
  list(FILTER examples EXCLUDE REGEX "^[0-9]")
endif()
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE bplg::bplg $<TARGET_NAME_IF_EXISTS:bplg_reference> m)

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} operators REGEX "^#include \"(examples/)?operators/")
  list(TRANSFORM operators REPLACE "^#include \"(examples/)?([^\"]+)\".*" "\\2")
  if(operators)
    bplg_add_operators(example_${name} ${operators})
  endif()

  if(BPLG_BUILD_TESTS)
    add_test(NAME example.${name} COMMAND example_${name})
    if(BPLG_HAS_CUDA AND name MATCHES "^[0-9]")
      add_test(NAME example.${name}.simulated COMMAND example_${name} cuda)
      set_property(TEST example.${name}.simulated PROPERTY ENVIRONMENT
        "BPLG_CUDA_DRIVER=$<TARGET_FILE:bplg_simulator>" "BPLG_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache")
    endif()
  endif()
endforeach()

if(TARGET bplg_fortran)
  add_executable(example_pressure pressure.f90 channel.f90)
  target_link_libraries(example_pressure PRIVATE bplg::fortran)
  set_target_properties(example_pressure PROPERTIES Fortran_MODULE_DIRECTORY pressure_modules)
  if(BPLG_BUILD_TESTS)
    add_test(NAME example.pressure COMMAND example_pressure)
  endif()
endif()

# For scripts/demo: the same program as example_spectrum, on no more of the library than it needs.
add_executable(demo spectrum.cpp)
target_link_libraries(demo PRIVATE bplg_fourier)
if(BPLG_BUILD_TESTS)
  add_test(NAME example.demo COMMAND demo)
endif()
