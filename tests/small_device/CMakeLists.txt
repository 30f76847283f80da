# The library on simulated devices with other limits than an NVIDIA GPU's.
if(TARGET bplg_simulator)
  add_executable(test_small_device plans_test.cpp results_test.cpp)
  target_link_libraries(test_small_device PRIVATE test_support)
  add_dependencies(test_small_device bplg_simulator)
  bplg_add_operators(test_small_device ../engine/operators/classic.hpp ../engine/operators/probes.hpp)
  bplg_add_sharded_test(test_small_device)
endif()
