# The block-level API, from a program that nvcc builds. It is one source, since Thrust is slow to compile.
if(TARGET bplg_cuda_test_main AND TARGET bplg_reference)
  add_library(block_oracles STATIC oracles.cpp)
  target_compile_options(block_oracles PRIVATE -O0)
  target_link_libraries(block_oracles PUBLIC bplg::bplg PRIVATE bplg::reference)
  bplg_add_cuda_test(test_block block_test.cu LIBRARIES block_oracles)
endif()
