! The channel's pressure, through the module bplg. The arrays keep their halos: the plan works on the section
! inside them, where it lies.
program pressure
  use bplg
  use channel
  implicit none

  type(channel_grid) :: grid
  type(bplg_plan) :: poisson
  real(dp), allocatable :: f(:, :, :), p(:, :, :)
  real(dp) :: start, best
  integer :: n, run

  grid = make_grid()
  n = grid%n
  allocate (f(0:n + 1, 0:n + 1, 0:n + 1), p(0:n + 1, 0:n + 1, 0:n + 1), source=0.0_dp)
  call fill_source(grid, f)

  ! Periodic in x, with walls in y and z. The widths of the cells in z take the place of its spacing.
  call bplg_plan_solve_poisson(poisson, f(1:n, 1:n, 1:n), p(1:n, 1:n, 1:n), &
                               spacing=[grid%dx, grid%dy, 1.0_dp], widths=grid%dz, stretched=3, &
                               low=[bplg_periodic, bplg_neumann, bplg_neumann])
  best = huge(best)
  do run = 1, 10
    start = seconds()
    call poisson%execute(f(1:n, 1:n, 1:n), p(1:n, 1:n, 1:n))
    best = min(best, seconds() - start)
  end do
  print '(a, f10.3)', 'milliseconds a solve: ', 1000*best
  call check_pressure(grid, f, p)
  call poisson%destroy()
  deallocate (f, p)
end program
