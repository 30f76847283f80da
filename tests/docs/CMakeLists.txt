# The C++, C and Fortran of the README and the manual must compile.
if(NOT TARGET bplg_reference)
  return()
endif()
find_package(Python3 3.9 COMPONENTS Interpreter REQUIRED)
set(script Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_snippets.py")
set(flags -std=c++17 "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_BINARY_DIR}/include")
set(eigen "-isystem$<JOIN:$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>,;-isystem>")

add_test(NAME docs.host COMMAND ${script} host "${CMAKE_CXX_COMPILER}" ${flags} "${eigen}" -Wno-psabi -fsyntax-only
         COMMAND_EXPAND_LISTS)
if(BPLG_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE)
  add_test(NAME docs.cuda COMMAND ${script} cuda "${CUDAToolkit_NVCC_EXECUTABLE}" ${flags} -arch=sm_75 -ptx)
endif()

set(fragments Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_fragments.py")
add_test(NAME docs.c COMMAND ${fragments} c "${CMAKE_C_COMPILER}" -std=c99 -pedantic-errors -Wall -Werror
                             "-I${PROJECT_SOURCE_DIR}" -fsyntax-only)
if(TARGET bplg_fortran AND CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  add_test(NAME docs.fortran COMMAND ${fragments} fortran "${CMAKE_Fortran_COMPILER}" -std=f2018 -fopenacc
           "-I$<TARGET_PROPERTY:bplg_fortran,Fortran_MODULE_DIRECTORY>" -fsyntax-only)
endif()

# Its whole programs are built and run. One that looks for a GPU also runs on the simulator.
file(GLOB_RECURSE pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} "${PROJECT_SOURCE_DIR}/README.md"
                                                               manual.py programs.py)
set(programs "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/programs.py")
execute_process(COMMAND ${programs} extract "${CMAKE_CURRENT_BINARY_DIR}/pages" OUTPUT_VARIABLE sources
                COMMAND_ERROR_IS_FATAL ANY)
foreach(source IN LISTS sources)
  string(REGEX MATCH "^(.*/([^/]*))/([0-9]+)\\.[a-z0-9]+$" parts "${source}")
  set(folder "${CMAKE_MATCH_1}")
  set(name "${CMAKE_MATCH_2}_${CMAKE_MATCH_3}")
  cmake_path(REPLACE_EXTENSION source txt OUTPUT_VARIABLE output)
  file(READ "${source}" code)
  if(code MATCHES "<cuda_runtime.h>" AND NOT TARGET bplg_simulator_runtime)
    continue()
  endif()

  set(libraries bplg::image bplg::reference)
  if(source MATCHES "f90$")
    set(libraries bplg::fortran)
    if(NOT TARGET bplg_fortran)
      continue()
    endif()
  endif()

  add_executable(manual_${name} "${source}")
  target_link_libraries(manual_${name} PRIVATE ${libraries})
  if(code MATCHES "#include \"([^\"]*)\"")
    bplg_add_operators(manual_${name} "${folder}/${CMAKE_MATCH_1}")
  endif()
  if(code MATCHES "<cuda_runtime.h>")
    target_link_libraries(manual_${name} PRIVATE bplg_simulator_runtime)
  else()
    add_test(NAME docs.${name} COMMAND ${programs} run $<TARGET_FILE:manual_${name}> "${output}")
  endif()
  if(TARGET bplg_simulator AND code MATCHES "Device::cuda")
    add_test(NAME docs.${name}.simulated COMMAND ${programs} run $<TARGET_FILE:manual_${name}> "${output}")
    set_property(TEST docs.${name}.simulated PROPERTY ENVIRONMENT
      "BPLG_CUDA_DRIVER=$<TARGET_FILE:bplg_simulator>" "BPLG_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache")
  endif()
endforeach()
