# Programs that use the Fortran module. Their oracles are direct sums and residuals, written out in each.
if(NOT TARGET bplg_fortran)
  return()
endif()

add_library(fortran_checks STATIC checks.f90)
target_link_libraries(fortran_checks PUBLIC bplg::fortran)
target_include_directories(fortran_checks PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
# Simulations are often built to trap floating-point exceptions, so these are too.
target_compile_options(fortran_checks PUBLIC -O0 "$<$<Fortran_COMPILER_ID:GNU>:-fcheck=all;-ffpe-trap=invalid,zero,overflow>")

set(programs transforms lines solvers arrays components)
if(TARGET bplg_simulator_runtime)
  list(APPEND programs device)
endif()
foreach(name IN LISTS programs)
  add_executable(test_fortran_${name} ${name}.f90)
  target_link_libraries(test_fortran_${name} PRIVATE fortran_checks)
  add_test(NAME fortran.${name} COMMAND test_fortran_${name})
  # gfortran reports each copy of an array that it makes for a call.
  set_tests_properties(fortran.${name} PROPERTIES FAIL_REGULAR_EXPRESSION "array temporary was created")
endforeach()
set_property(TEST fortran.components PROPERTY FAIL_REGULAR_EXPRESSION)

add_test(NAME fortran.stops COMMAND sh -c [[! "$0" stop 2>&1]] $<TARGET_FILE:test_fortran_arrays>)
set_tests_properties(fortran.stops PROPERTIES PASS_REGULAR_EXPRESSION "ERROR STOP bplg: dimension 3 is out of range")

if(TARGET test_fortran_device)
  target_link_libraries(test_fortran_device PRIVATE bplg_simulator_runtime)
  set_property(TEST fortran.device PROPERTY ENVIRONMENT
    "BPLG_CUDA_DRIVER=$<TARGET_FILE:bplg_simulator>" "BPLG_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache")
endif()
