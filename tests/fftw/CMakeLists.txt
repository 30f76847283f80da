# The programs here are compiled against FFTW's own headers, as existing codes are. Those are not in the project.
if(NOT TARGET bplg_fftw)
  return()
endif()
find_path(fftw_headers fftw3.h NO_CACHE)
set(originals "")
foreach(name fftw3_threads fftw3f_threads fftw3 fftw3f)
  find_library(${name}_library ${name} NO_CACHE)
  list(APPEND originals "${${name}_library}")
endforeach()
if(NOT fftw_headers OR originals MATCHES NOTFOUND)
  message(STATUS "bplg: no FFTW in both precisions, with threads; libbplg_fftw will not be tested")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(test_fftw ${sources})
target_link_libraries(test_fftw PRIVATE test_support bplg::fftw)
target_include_directories(test_fftw SYSTEM PRIVATE "${fftw_headers}")
# It calls through FFTW's declarations, whose pointers bplg declares as void*.
target_compile_options(test_fftw PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
# Optimising assertions takes three times as long as compiling them, and only the direct sums do much work.
set_source_files_properties(planners_test.cpp services_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_test(NAME test_fftw.0 COMMAND test_fftw --gtest_brief=1)

# Compiles it once, and links it as NAME_on_fftw and NAME_on_bplg.
function(bplg_add_fftw_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;OPTIONS")
  add_library(${name}_objects OBJECT ${program_SOURCES})
  target_include_directories(${name}_objects PRIVATE "${fftw_headers}")
  # FFTW's headers define constants that a program need not use.
  target_compile_options(${name}_objects PRIVATE -Wno-unused-parameter ${program_OPTIONS})
  set_target_properties(${name}_objects PROPERTIES Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_executable(${name}_on_fftw $<TARGET_OBJECTS:${name}_objects>)
  add_executable(${name}_on_bplg $<TARGET_OBJECTS:${name}_objects>)
  target_link_libraries(${name}_on_fftw PRIVATE ${originals})
  target_link_libraries(${name}_on_bplg PRIVATE bplg::fftw)
  set_target_properties(${name}_on_fftw ${name}_on_bplg PROPERTIES
                        LINKER_LANGUAGE Fortran RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" AND EXISTS "${fftw_headers}/fftw3.f03")
  bplg_add_fftw_program(pressure SOURCES ../../examples/channel.f90 ../../examples/pressure_fftw.f90 OPTIONS -O3)
  bplg_add_fftw_program(legacy_double SOURCES legacy.F90 OPTIONS -O0)
  bplg_add_fftw_program(legacy_single SOURCES legacy.F90 OPTIONS -O0 -DSINGLE)
  bplg_add_fftw_program(wisdom SOURCES wisdom.f90)
endif()

if(TARGET bplg_python)
  get_target_property(python bplg_python BPLG_INTERPRETER)
  list(JOIN originals ":" originals)
  add_test(NAME fftw.programs COMMAND "${python}" -B -m pytest -q -p no:cacheprovider
                                      "${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py")
  set_property(TEST fftw.programs PROPERTY ENVIRONMENT
    "BPLG_FFTW_LIBRARY=$<TARGET_FILE:bplg_fftw>" "BPLG_FFTW_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}"
    "BPLG_FFTW_HEADER=${fftw_headers}/fftw3.h" "BPLG_FFTW_ORIGINALS=${originals}")
endif()
