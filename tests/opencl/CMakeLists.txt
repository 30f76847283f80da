# The OpenCL back end as an application meets it, and the tests that CTest runs on Oclgrind.

find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND)
  message(STATUS "bplg: no OpenCL loader to link the tests with; they leave OpenCL out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(test_opencl ${sources})
target_link_libraries(test_opencl PRIVATE test_support OpenCL::OpenCL)
target_compile_definitions(test_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
bplg_add_operators(test_opencl operators/awkward.hpp)
bplg_add_sharded_test(test_opencl)

# It stands in for the loader, and gives it every call but those that it changes.
add_library(bplg_weak_opencl MODULE weak_device.cpp)
target_link_libraries(bplg_weak_opencl PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_definitions(bplg_weak_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_options(bplg_weak_opencl PRIVATE LINKER:--no-as-needed)
add_dependencies(test_opencl bplg_weak_opencl)

find_library(BPLG_OCLGRIND oclgrind-rt-icd PATH_SUFFIXES oclgrind)
if(NOT BPLG_OCLGRIND)
  message(STATUS "bplg: no Oclgrind; the tests leave OpenCL out")
  return()
endif()
file(GLOB zig "${PROJECT_SOURCE_DIR}/.venv/lib/*/site-packages/ziglang/zig")

# Oclgrind reports a fault, and lets the program go on.
set(findings "data race|Invalid (read|write)|[Ii]nvalid address|divergence detected|Oclgrind - OpenCL runtime error|OCLGRIND FATAL")
function(bplg_add_oclgrind_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "FULL" "" "COMMAND;VARIABLES")
  if(test_FULL)
    list(POP_FRONT test_COMMAND program)
    list(PREPEND test_COMMAND ${only_in_full_run} $<TARGET_FILE:${program}>)
  endif()
  add_test(NAME opencl.${name} COMMAND ${test_COMMAND})
  set(variables BPLG_TEST_OPENCL=1 "OCL_ICD_VENDORS=${BPLG_OCLGRIND}" OCLGRIND_DATA_RACES=1 OCLGRIND_UNIFORM_WRITES=1
                OCLGRIND_CHECK_API=1 "BPLG_BUILD_DIR=${PROJECT_BINARY_DIR}" ${test_VARIABLES})
  set_tests_properties(opencl.${name} PROPERTIES ENVIRONMENT "${variables}" SKIP_RETURN_CODE 77
                       FAIL_REGULAR_EXPRESSION "${findings};PASSED  . 0 tests")
endfunction()

set(sample test_faults --gtest_brief=1 --gtest_filter=KernelSample.*/opencl)
# Its optimiser turns the operators' rotations into an intrinsic that it cannot run.
set(unoptimised OCLGRIND_BUILD_OPTIONS=-cl-opt-disable)
bplg_add_oclgrind_test(interfaces COMMAND test_opencl --gtest_brief=1 VARIABLES ${unoptimised})
bplg_add_oclgrind_test(sample COMMAND ${sample})
bplg_add_oclgrind_test(weak_device COMMAND ${sample} VARIABLES "BPLG_OPENCL_LOADER=$<TARGET_FILE:bplg_weak_opencl>")
set(images test_image --gtest_brief=1 --gtest_filter=*/opencl)
bplg_add_oclgrind_test(images COMMAND ${images})
bplg_add_oclgrind_test(images_on_a_weak_device FULL COMMAND ${images} VARIABLES "BPLG_OPENCL_LOADER=$<TARGET_FILE:bplg_weak_opencl>")
if(zig)
  bplg_add_oclgrind_test(sample_by_zig FULL COMMAND ${sample} VARIABLES "BPLG_CLANG=${zig}")
  bplg_add_oclgrind_test(operators_by_zig COMMAND test_opencl --gtest_brief=1 --gtest_filter=OpenclOperators.*
                         VARIABLES "BPLG_CLANG=${zig}" ${unoptimised})
endif()
if(TARGET bplg_cli)
  bplg_add_oclgrind_test(command_line COMMAND test_cli --gtest_brief=1 --gtest_filter=*MainsHum*:*OpenCL*)
endif()
if(TARGET bplg_python AND NOT BPLG_TEST_PRELOAD)
  get_target_property(python bplg_python BPLG_INTERPRETER)
  # PyOpenCL asks for properties that Oclgrind lacks, which its check of the API would report.
  bplg_add_oclgrind_test(python COMMAND "${python}" -B -m pytest -q -s "${PROJECT_SOURCE_DIR}/tests/python/test_opencl.py"
                         "${PROJECT_SOURCE_DIR}/tests/python/test_docs.py" -k opencl VARIABLES OCLGRIND_CHECK_API=0)
endif()

# So that the silence of the others means something.
bplg_add_oclgrind_test(finds_a_race COMMAND test_opencl --gtest_also_run_disabled_tests --gtest_filter=*DropsABarrier)
set_tests_properties(opencl.finds_a_race PROPERTIES FAIL_REGULAR_EXPRESSION "" PASS_REGULAR_EXPRESSION "data race")
