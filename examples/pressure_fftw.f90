! The channel's pressure, solved as an existing code does it: FFTW's transforms in x and y, and the Thomas
! algorithm in z. Nothing here knows of bplg. Link it with FFTW or with libbplg_fftw, and the answer is the same.
program pressure_fftw
  use, intrinsic :: iso_c_binding
  use channel
  implicit none
  include 'fftw3.f03'

  type(channel_grid) :: grid
  real(dp), allocatable :: f(:, :, :), p(:, :, :), modes(:, :, :), pivots(:, :, :), plane(:, :)
  type(c_ptr) :: forward, backward
  real(dp) :: start, best
  integer :: n, halo, run

  grid = make_grid()
  n = grid%n
  halo = n + 2
  allocate (f(0:n + 1, 0:n + 1, 0:n + 1), p(0:n + 1, 0:n + 1, 0:n + 1), modes(n, n, 0:n), pivots(n, n, n), plane(n, n))

  ! One plane at a time, while it is in the cache. FFTW lists y before x.
  forward = fftw_plan_many_r2r(2, [n, n], 1, f(1, 1, 1), [halo, halo], 1, 0, plane, [n, n], 1, 0, &
                               [FFTW_REDFT10, FFTW_R2HC], ior(FFTW_MEASURE, alignment()))
  backward = fftw_plan_many_r2r(2, [n, n], 1, plane, [n, n], 1, 0, p(1, 1, 1), [halo, halo], 1, 0, &
                                [FFTW_REDFT01, FFTW_HC2R], ior(FFTW_MEASURE, alignment()))
  if (.not. (c_associated(forward) .and. c_associated(backward))) error stop 'no plan'

  p = 0
  modes = 0
  call fill_source(grid, f)
  call factor()
  best = huge(best)
  do run = 1, 10
    start = seconds()
    call solve()
    best = min(best, seconds() - start)
  end do
  print '(a, f10.3)', 'milliseconds a solve: ', 1000*best
  call check_pressure(grid, f, p)
  call fftw_destroy_plan(forward)
  call fftw_destroy_plan(backward)
  deallocate (f, p, modes, pivots, plane)

contains

  ! Planes of an odd size are not all aligned as the first is.
  integer(c_int) function alignment()
    alignment = merge(FFTW_UNALIGNED, 0, mod(n, 2) == 1)
  end function

  ! The reciprocals of the pivots.
  subroutine factor()
    integer :: k

    pivots(:, :, 1) = 1/(grid%diagonal(1) + grid%eigenvalues)
    do k = 2, n
      pivots(:, :, k) = grid%diagonal(k) + grid%eigenvalues - grid%lower(k)*grid%upper(k - 1)*pivots(:, :, k - 1)
      if (k == n) pivots(1, 1, k) = huge(1.0_dp)  ! the mean is singular: this sets it to 0 at the last row
      pivots(:, :, k) = 1/pivots(:, :, k)
    end do
  end subroutine

  subroutine solve()
    real(dp) :: scale, above(n, n)
    integer :: k

    scale = 1/(2*real(n, dp)**2)
    do k = 1, n
      call fftw_execute_r2r(forward, f(1, 1, k), plane)
      modes(:, :, k) = (scale*plane - grid%lower(k)*modes(:, :, k - 1))*pivots(:, :, k)
    end do
    above = 0
    do k = n, 1, -1
      above = modes(:, :, k) - grid%upper(k)*pivots(:, :, k)*above
      plane = above  ! FFTW may overwrite the input of HC2R
      call fftw_execute_r2r(backward, plane, p(1, 1, k))
    end do
  end subroutine

end program
