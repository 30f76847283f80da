! What the two pressure solvers share: a channel that is periodic in x and has walls in y and z.
!
!   div grad p = f,      with dp/dn = 0 on the walls
!
! Values lie at the centres of n x n x n cells, with one layer of halo round them. The cells are uniform in
! x and y, and narrow towards the walls in z. So transforms in x and y leave a tridiagonal system in z.
module channel
  use, intrinsic :: iso_fortran_env, only: int64, real64
  implicit none
  private
  public :: dp, pi, channel_grid, make_grid, fill_source, fill_halos, check_pressure, seconds

  integer, parameter :: dp = real64
  real(dp), parameter :: pi = acos(-1.0_dp)

  type :: channel_grid
    integer :: n
    real(dp) :: dx, dy
    real(dp), allocatable :: dz(:)                            ! the width of each cell
    real(dp), allocatable :: lower(:), diagonal(:), upper(:)  ! the second difference in z, by row
    real(dp), allocatable :: eigenvalues(:, :)                ! of those in x and y, after r2hc and DCT-II
  end type

contains

  ! n is the program's first argument, or 32.
  function make_grid() result(grid)
    type(channel_grid) :: grid
    character(len=32) :: argument
    real(dp), allocatable :: faces(:)
    integer :: n, i, j, status

    n = 32
    if (command_argument_count() > 0) then
      call get_command_argument(1, argument)
      read (argument, *, iostat=status) n
      if (status /= 0 .or. n < 2) error stop 'the argument is the number of cells along each side, at least 2'
    end if
    grid%n = n
    grid%dx = 2*pi/n
    grid%dy = 2.0_dp/n
    allocate (faces(0:n), grid%dz(n), grid%lower(n), grid%diagonal(n), grid%upper(n), grid%eigenvalues(n, n))
    faces(:) = [(tanh(1.5_dp*(2*i - n)/n)/tanh(1.5_dp), i=0, n)]
    grid%dz(:) = faces(1:) - faces(:n - 1)
    grid%lower(:) = [0.0_dp, 2/(grid%dz(2:)*(grid%dz(2:) + grid%dz(:n - 1)))]
    grid%upper(:) = [2/(grid%dz(:n - 1)*(grid%dz(2:) + grid%dz(:n - 1))), 0.0_dp]
    grid%diagonal(:) = -(grid%lower + grid%upper)
    do concurrent(j=1:n, i=1:n)
      grid%eigenvalues(i, j) = -(2*sin(pi*(i - 1)/n)/grid%dx)**2 - (2*sin(pi*(j - 1)/(2*n))/grid%dy)**2
    end do
  end function

  ! Noise that is the same on every run. Its mean is zero, as the walls require.
  subroutine fill_source(grid, f)
    type(channel_grid), intent(in) :: grid
    real(dp), intent(out) :: f(0:, 0:, 0:)
    integer(int64) :: state
    integer :: n, i, j, k

    n = grid%n
    f = 0
    state = 1
    do k = 1, n
      do j = 1, n
        do i = 1, n
          state = mod(48271*state, 2147483647_int64)
          f(i, j, k) = real(state, dp)/2147483647
        end do
      end do
    end do
    f(1:n, 1:n, 1:n) = f(1:n, 1:n, 1:n) - mean(grid, f)
  end subroutine

  subroutine fill_halos(grid, p)
    type(channel_grid), intent(in) :: grid
    real(dp), intent(inout) :: p(0:, 0:, 0:)

    associate (n => grid%n)
      p(0, :, :) = p(n, :, :)
      p(n + 1, :, :) = p(1, :, :)
      p(:, 0, :) = p(:, 1, :)
      p(:, n + 1, :) = p(:, n, :)
      p(:, :, 0) = p(:, :, 1)
      p(:, :, n + 1) = p(:, :, n)
    end associate
  end subroutine

  ! Fills the halos, and stops with an error unless the 7-point stencil gives f. It prints a few values, less
  ! the mean, which the equation leaves open.
  subroutine check_pressure(grid, f, p)
    type(channel_grid), intent(in) :: grid
    real(dp), intent(in) :: f(0:, 0:, 0:)
    real(dp), intent(inout) :: p(0:, 0:, 0:)
    real(dp) :: squares, residual
    integer :: n, k

    n = grid%n
    call fill_halos(grid, p)
    squares = 0
    do k = 1, n
      associate (centre => p(1:n, 1:n, k))
        squares = squares + sum(((p(0:n - 1, 1:n, k) - 2*centre + p(2:n + 1, 1:n, k))/grid%dx**2 &
                                 + (p(1:n, 0:n - 1, k) - 2*centre + p(1:n, 2:n + 1, k))/grid%dy**2 &
                                 + grid%lower(k)*(p(1:n, 1:n, k - 1) - centre) &
                                 + grid%upper(k)*(p(1:n, 1:n, k + 1) - centre) - f(1:n, 1:n, k))**2)
      end associate
    end do
    residual = sqrt(squares/sum(f(1:n, 1:n, 1:n)**2))
    print '(a, es9.2)', 'relative residual: ', residual
    print '(a, 3es20.11)', 'pressure: ', [p(1, 1, 1), p(n/2, n, n/2), p(n, n/2, n)] - mean(grid, p)
    if (.not. residual < 1e-11_dp) error stop 'the pressure is wrong'
  end subroutine

  function mean(grid, field)
    type(channel_grid), intent(in) :: grid
    real(dp), intent(in) :: field(0:, 0:, 0:)
    real(dp) :: mean
    integer :: k

    associate (n => grid%n)
      mean = sum([(grid%dz(k)*sum(field(1:n, 1:n, k)), k=1, n)])/(sum(grid%dz)*n*n)
    end associate
  end function

  function seconds()
    real(dp) :: seconds
    integer(int64) :: count, rate

    call system_clock(count, rate)
    seconds = real(count, dp)/real(rate, dp)
  end function

end module
