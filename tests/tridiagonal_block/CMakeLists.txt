if(COMMAND bplg_add_cuda_test)
  bplg_add_cuda_test(test_tridiagonal_block block_test.cu LIBRARIES bplg::bplg)
endif()
