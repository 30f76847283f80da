# Programs that nvcc builds, as a user of Thrust or the CUDA runtime would.

if(COMMAND bplg_add_cuda_test AND TARGET bplg_reference)
  bplg_require(CCCL)
  bplg_add_cuda_test(test_thrust thrust_test.cu LIBRARIES bplg::bplg bplg::reference CCCL::CCCL)
endif()
