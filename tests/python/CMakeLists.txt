# pytest, on the package that this same build made. The installations by pip are in scripts/test --full.
if(NOT TARGET bplg_python)
  return()
endif()

set(BPLG_TEST_PRELOAD "" CACHE STRING "A sanitizer's runtime, which Python must load before the package")
set(environment "BPLG_BUILD_DIR=${PROJECT_BINARY_DIR}")
if(BPLG_TEST_PRELOAD)
  # Python does not free all that it holds when it exits.
  list(APPEND environment "LD_PRELOAD=${BPLG_TEST_PRELOAD}" ASAN_OPTIONS=detect_leaks=0)
endif()

get_target_property(python bplg_python BPLG_INTERPRETER)

execute_process(COMMAND "${python}" -c "import jaxlib; print(jaxlib.__path__[0])"
                OUTPUT_VARIABLE jaxlib OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(jaxlib)
  add_library(xla_runtime MODULE xla_runtime.cpp)
  target_include_directories(xla_runtime SYSTEM PRIVATE "${jaxlib}/include")
  # It calls through XLA's declarations of the C interface, which bplg declares under other names.
  target_compile_options(xla_runtime PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  set_target_properties(xla_runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                                               CXX_VISIBILITY_PRESET default)
endif()

file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^test_(.*)\\.py$" "python.\\1" name "${file}")
  add_test(NAME ${name} COMMAND "${python}" -B -m pytest -q "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}"
                                          SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()

add_test(NAME compatibility.python COMMAND "${python}" -B "${PROJECT_SOURCE_DIR}/tests/compatibility/test_names.py"
         python "${PROJECT_BINARY_DIR}/python")
set_tests_properties(compatibility.python PROPERTIES ENVIRONMENT "${environment}")
