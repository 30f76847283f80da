# Faults planted in the library's own kernel headers, which the simulator must refuse.
if(TARGET bplg_simulator)
  # The library looks up NVRTC's other functions in this module, and finds them in the NVRTC that it links.
  add_library(planting_nvrtc MODULE planting_nvrtc.cpp)
  target_include_directories(planting_nvrtc SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_options(planting_nvrtc PRIVATE "LINKER:--no-as-needed")
  target_link_libraries(planting_nvrtc PRIVATE "${CUDA_nvrtc_LIBRARY}" ${CMAKE_DL_LIBS})
  set_target_properties(planting_nvrtc PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    CXX_VISIBILITY_PRESET default)

  add_executable(test_simulator_planted planted_test.cpp)
  target_compile_options(test_simulator_planted PRIVATE -O0)
  target_link_libraries(test_simulator_planted PRIVATE test_support)
  add_dependencies(test_simulator_planted bplg_simulator planting_nvrtc)
  add_test(NAME test_simulator_planted COMMAND test_simulator_planted --gtest_brief=1)
endif()
