! The planners of the solvers. Leaving out the solution means that it overwrites the right-hand side.
module bplg_solvers
  use, intrinsic :: iso_c_binding
  use bplg_constants
  use bplg_errors
  use bplg_arrays
  use bplg_plans
  implicit none
  private
  public :: bplg_plan_solve_tridiagonal, bplg_plan_solve_tridiagonal_with, bplg_plan_solve_pentadiagonal, &
            bplg_plan_solve_poisson

  ! The slots of a banded solve. The first six are the members of C's bplg_matrix.
  enum, bind(c)
    enumerator :: at_lower2 = 1, at_lower, at_diagonal, at_upper, at_upper2, at_shift, at_rhs, at_x, at_status
  end enum

  type, bind(c) :: c_solve_options
    type(c_common) :: common
    integer(c_int) :: periodic, method
  end type

  type, bind(c) :: c_poisson_axis
    real(c_double) :: spacing = 1
    integer(c_int) :: low = bplg_dirichlet, high = bplg_dirichlet, grid = bplg_cell
    type(c_ptr) :: widths = c_null_ptr
    integer(c_int64_t) :: width_count = 0
  end type

  type, bind(c) :: c_poisson_options
    type(c_common) :: common
    real(c_double) :: shift
  end type

  procedure(c_planner_4), bind(c, name='bplg_plan_solve_tridiagonal') :: c_solve_tridiagonal
  procedure(c_planner_4), bind(c, name='bplg_plan_solve_tridiagonal_with') :: c_solve_tridiagonal_with
  procedure(c_planner_4), bind(c, name='bplg_plan_solve_pentadiagonal') :: c_solve_pentadiagonal

  interface
    integer(c_int) function c_solve_poisson(plan, f, u, box, box_rank, options) &
      bind(c, name='bplg_plan_solve_poisson')
      import
      type(c_ptr), intent(out) :: plan
      type(c_ptr), value :: f, u
      type(c_poisson_axis), intent(in) :: box(*)
      integer(c_int), value :: box_rank
      type(c_poisson_options), intent(in) :: options
    end function
  end interface

contains

  subroutine bplg_plan_solve_tridiagonal(plan, lower, diagonal, upper, rhs, x, shift, status, dim, periodic, &
                                         method, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: lower(..), diagonal(..), upper(..), rhs(..)
    type(*), intent(in), optional, target :: x(..), shift(..), status(..)
    integer, intent(in), optional :: dim, method
    logical, intent(in), optional :: periodic
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    call r%take(at_lower, 'lower', lower)
    call r%take(at_diagonal, 'diagonal', diagonal)
    call r%take(at_upper, 'upper', upper)
    call r%take(at_rhs, 'rhs', rhs)
    call r%take_output(at_x, 'x', x, input=at_rhs)
    call r%take(at_shift, 'shift', shift)
    call r%take(at_status, 'status', status)
    call plan_banded(r, c_solve_tridiagonal, dim, periodic, method, device)
    call r%finish(plan, stat, errmsg)
  end subroutine

  ! It reads the diagonals and the shift now, and keeps them with their factors.
  subroutine bplg_plan_solve_tridiagonal_with(plan, lower, diagonal, upper, rhs, x, shift, status, dim, &
                                              periodic, method, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: lower(..), diagonal(..), upper(..), rhs(..)
    type(*), intent(in), optional, target :: x(..), shift(..), status(..)
    integer, intent(in), optional :: dim, method
    logical, intent(in), optional :: periodic
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    call r%keep(at_lower, 'lower', lower)
    call r%keep(at_diagonal, 'diagonal', diagonal)
    call r%keep(at_upper, 'upper', upper)
    call r%take(at_rhs, 'rhs', rhs)
    call r%take_output(at_x, 'x', x, input=at_rhs)
    call r%keep(at_shift, 'shift', shift)
    call r%take(at_status, 'status', status)
    call plan_banded(r, c_solve_tridiagonal_with, dim, periodic, method, device)
    call r%finish(plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_solve_pentadiagonal(plan, lower2, lower, diagonal, upper, upper2, rhs, x, shift, &
                                           status, dim, periodic, method, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: lower2(..), lower(..), diagonal(..), upper(..), upper2(..), rhs(..)
    type(*), intent(in), optional, target :: x(..), shift(..), status(..)
    integer, intent(in), optional :: dim, method
    logical, intent(in), optional :: periodic
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    call r%take(at_lower2, 'lower2', lower2)
    call r%take(at_lower, 'lower', lower)
    call r%take(at_diagonal, 'diagonal', diagonal)
    call r%take(at_upper, 'upper', upper)
    call r%take(at_upper2, 'upper2', upper2)
    call r%take(at_rhs, 'rhs', rhs)
    call r%take_output(at_x, 'x', x, input=at_rhs)
    call r%take(at_shift, 'shift', shift)
    call r%take(at_status, 'status', status)
    call plan_banded(r, c_solve_pentadiagonal, dim, periodic, method, device)
    call r%finish(plan, stat, errmsg)
  end subroutine

  subroutine plan_banded(r, planner, dim, periodic, method, device)
    type(request), intent(inout), target :: r
    procedure(c_planner_4) :: planner
    integer, intent(in), optional :: dim, method
    logical, intent(in), optional :: periodic
    type(bplg_device), intent(in), optional :: device
    type(c_array), target :: matrix(at_lower2:at_shift)
    type(c_solve_options), target :: options
    integer :: i
    matrix = c_array(c_null_ptr, 0, 0, c_null_ptr, c_null_ptr, bplg_cpu, 0, c_null_ptr)
    do i = at_lower2, at_shift
      if (r%filled(i)) matrix(i) = r%slots(i)%c
    end do
    call r%along(r%slots(at_rhs)%c%rank, dim, device)
    options = c_solve_options(r%common, flag(periodic), or_zero(method))
    if (.not. r%ok()) return
    r%code = planner(r%handle, c_loc(matrix), r%at(at_rhs), r%at(at_x), r%at(at_status), c_loc(options))
  end subroutine

  ! (Laplacian + shift) u = f. Each list has a value for each of dims, which by default are the first.
  ! `low` is the condition before index 1, and `high`, by default the same, is that after the last.
  subroutine bplg_plan_solve_poisson(plan, f, u, spacing, low, high, grid, widths, stretched, dims, shift, &
                                     device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: f(..)
    type(*), intent(in), optional, target :: u(..)
    real(c_double), intent(in) :: spacing(:)
    integer, intent(in) :: low(:)
    integer, intent(in), optional :: high(:), grid(:), stretched, dims(..)
    real(c_double), intent(in), optional :: widths(:), shift
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_poisson_axis) :: box(size(spacing))
    type(c_poisson_options) :: options
    real(c_double), allocatable, target :: dense_widths(:)
    integer :: i
    call r%take(1, 'f', f)
    call r%take_output(2, 'u', u, input=1)
    call r%along(r%slots(1)%c%rank, dims, device, count=size(box))
    if (size(r%axes) /= size(box)) call r%refuse('spacing needs a value for each of dims')
    if (any(is_zero(spacing))) call r%refuse('a spacing cannot be 0')
    box%spacing = spacing(size(box):1:-1)
    box%low = for_each_axis('low', low)
    box%high = box%low
    if (present(high)) box%high = for_each_axis('high', high)
    if (present(grid)) box%grid = for_each_axis('grid', grid)
    if (present(widths) .neqv. present(stretched)) then
      call r%refuse('give both widths and stretched, the dimension that they lie along, or neither')
    else if (present(widths) .and. r%ok()) then
      dense_widths = widths
      i = findloc(r%axes, stretched - 1, dim=1)
      if (i == 0) call r%refuse('stretched must be one of dims')
      if (size(widths) == 0) call r%refuse('widths is empty')
      if (r%ok()) box(i)%widths = c_loc(dense_widths)
      if (r%ok()) box(i)%width_count = size(widths)
    end if
    options = c_poisson_options(r%common, 0)
    if (present(shift)) options%shift = shift
    if (r%ok()) r%code = c_solve_poisson(r%handle, r%at(1), r%at(2), box, size(box), options)
    call r%finish(plan, stat, errmsg)

  contains

    function for_each_axis(name, given) result(values)
      character(*), intent(in) :: name
      integer, intent(in) :: given(:)
      integer(c_int) :: values(size(box))
      values = 0
      if (size(given) == size(box)) then
        values = given(size(box):1:-1)
      else
        call r%refuse(name//' needs as many values as spacing has')
      end if
    end function
  end subroutine
end module
