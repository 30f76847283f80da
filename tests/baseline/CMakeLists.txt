# No instruction beyond SSE2 is reachable without the processor's leave, in this build or at -O0.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()
find_package(Python3 3.9 COMPONENTS Interpreter REQUIRED)

function(bplg_add_baseline_test name)
  add_test(NAME baseline.${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_baseline.py" ${ARGN})
  set_tests_properties(baseline.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

bplg_add_baseline_test(code read $<TARGET_FILE:bplg> $<TARGET_FILE:test_engine>)
# The references' long double is slow to emulate, so these are the cases that need little of it.
bplg_add_baseline_test(engine run qemu-x86_64 $<TARGET_FILE:test_cpu> --gtest_brief=1 "--gtest_filter=-*Fork*")
bplg_add_baseline_test(transforms run qemu-x86_64 $<TARGET_FILE:test_transforms> --gtest_brief=1
                       "--gtest_filter=*Known*/cpu:*.HartleyIs*/cpu:*.LengthOne*/cpu:*.TwoByTwo*/cpu:*.APolicyChanges*/cpu")
bplg_add_baseline_test(solvers run qemu-x86_64 $<TARGET_FILE:test_tridiagonal> --gtest_brief=1
                       "--gtest_filter=*SolverCases.*/cpu:*SolverLayouts.*_cpu")
bplg_add_baseline_test(builtins run qemu-x86_64 $<TARGET_FILE:test_builtins> --gtest_brief=1
                       "--gtest_filter=*/cpu-*Long*:*.OneFilter*")

# package.subdirectory builds the library and a user's operator without optimisation.
set(unoptimised "${PROJECT_BINARY_DIR}/tests/package/subdirectory/build")
bplg_add_baseline_test(unoptimised_code read "${unoptimised}/bplg/libbplg.a" "${unoptimised}/consumer")
bplg_add_baseline_test(unoptimised_program run qemu-x86_64 "${unoptimised}/consumer")
set_tests_properties(baseline.unoptimised_code baseline.unoptimised_program PROPERTIES FIXTURES_REQUIRED unoptimised)
