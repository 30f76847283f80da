! bplg for Fortran. Dimensions count from 1, in Fortran's own order, and by default work is along the first.
!
!   type(bplg_plan) :: plan
!   call bplg_plan_dct(plan, p(1:nx, 1:ny), dims=[1, 2])
!   call plan%execute(p(1:nx, 1:ny))
!   call plan%destroy()
module bplg
  use bplg_constants
  use bplg_arrays, only: bplg_array, bplg_device, bplg_device_count, bplg_on_device
  use bplg_plans, only: bplg_plan
  use bplg_fourier
  use bplg_transforms
  use bplg_lines
  use bplg_solvers
  implicit none
end module
