# The C++ of the README and the manual must compile.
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
