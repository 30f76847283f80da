# What release 0.1 promises. The other files here are never edited: see CONTRIBUTING.md.
# tests/python adds compatibility.python, which needs its environment.

find_package(Python3 3.9 COMPONENTS Interpreter REQUIRED)
if(TARGET bplg_cli)
  add_test(NAME compatibility.cli COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_names.py"
           cli $<TARGET_FILE:bplg_cli>)
endif()
if(NOT TARGET bplg_reference)
  return()
endif()

add_executable(compatibility main.cpp operators.cpp tuning.cpp)
target_link_libraries(compatibility PRIVATE bplg::bplg bplg::reference)
target_compile_options(compatibility PRIVATE -O0)  # its arrays are tiny, and it compiles much faster so
bplg_add_operators(compatibility operators.hpp)
add_test(NAME compatibility.cpp COMMAND compatibility "${CMAKE_CURRENT_SOURCE_DIR}/tuning.json")

# These only compile a file, and only in the full suite.
function(bplg_add_compilation name compiler)
  add_test(NAME compatibility.${name} COMMAND ${only_in_full_run}
           "${compiler}" -std=c++17 "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_BINARY_DIR}/include" ${ARGN}
           COMMAND_EXPAND_LISTS)
  set_property(TEST compatibility.${name} PROPERTY SKIP_RETURN_CODE 77)
endfunction()

bplg_add_compilation(loops "${CMAKE_CXX_COMPILER}" -Wno-psabi -fsyntax-only -DALL_ON_THE_ENGINE
  "-isystem$<JOIN:$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>-isystem>"
  "${CMAKE_CURRENT_SOURCE_DIR}/operators.cpp")
if(BPLG_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE)
  bplg_add_compilation(cuda "${CUDAToolkit_NVCC_EXECUTABLE}" -arch=sm_75 -ptx "${CMAKE_CURRENT_SOURCE_DIR}/device.cu")
endif()
