! The constants of <bplg/bplg.h>, in its order.
module bplg_constants
  implicit none

  ! What stat is set to
  enum, bind(c)
    enumerator :: bplg_ok, bplg_error_argument, bplg_error_handle, bplg_error_policy, bplg_error_device, &
                  bplg_error_memory, bplg_error_compile, bplg_error_singular, bplg_error_other
  end enum

  ! Kinds of device
  enum, bind(c)
    enumerator :: bplg_cpu, bplg_cuda, bplg_opencl
  end enum

  ! Element types
  enum, bind(c)
    enumerator :: bplg_float16 = 1, bplg_bfloat16, bplg_float32, bplg_float64, bplg_complex64, &
                  bplg_complex128, bplg_int32, bplg_int64, bplg_uint32, bplg_uint64, bplg_complex32, &
                  bplg_bcomplex32, bplg_bool, bplg_uint8, bplg_int16, bplg_uint16
  end enum

  ! Norms
  enum, bind(c)
    enumerator :: bplg_backward, bplg_ortho, bplg_forward
  end enum

  ! Kinds of r2r
  enum, bind(c)
    enumerator :: bplg_r2hc, bplg_hc2r, bplg_dht, bplg_dct1, bplg_dct2, bplg_dct3, bplg_dct4, &
                  bplg_dst1, bplg_dst2, bplg_dst3, bplg_dst4
  end enum

  ! Operations of a scan or a reduction
  enum, bind(c)
    enumerator :: bplg_sum, bplg_prod, bplg_min, bplg_max
  end enum

  ! Modes of a convolution
  enum, bind(c)
    enumerator :: bplg_full, bplg_same, bplg_valid, bplg_circular, bplg_causal
  end enum

  ! Methods of a solve
  enum, bind(c)
    enumerator :: bplg_auto, bplg_qr, bplg_thomas, bplg_cr, bplg_pcr, bplg_wang_mou, bplg_ladner_fischer
  end enum

  ! Statuses of a system
  enum, bind(c)
    enumerator :: bplg_solved, bplg_ill_conditioned, bplg_singular, bplg_not_finite
  end enum

  ! Boundaries
  enum, bind(c)
    enumerator :: bplg_dirichlet, bplg_neumann, bplg_periodic
  end enum

  ! Grids
  enum, bind(c)
    enumerator :: bplg_cell, bplg_vertex
  end enum
end module
