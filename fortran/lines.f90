! The planners of sorting, scans and convolution. Where the output is optional, leaving it out means in place.
module bplg_lines
  use, intrinsic :: iso_c_binding
  use bplg_constants
  use bplg_errors
  use bplg_arrays
  use bplg_plans
  implicit none
  private
  public :: bplg_plan_sort, bplg_plan_scan, bplg_plan_reduce, bplg_plan_recurrence, bplg_plan_convolve, &
            bplg_plan_convolve_with, bplg_convolved_shape

  type, bind(c) :: c_scan_options
    type(c_common) :: common
    integer(c_int) :: op, reverse, exclusive
  end type

  ! Those of reduce, recurrence and convolve each add one integer.
  type, bind(c) :: c_options
    type(c_common) :: common
    integer(c_int) :: choice
  end type

  procedure(c_planner), bind(c, name='bplg_plan_sort') :: c_sort
  procedure(c_planner), bind(c, name='bplg_plan_scan') :: c_scan
  procedure(c_planner), bind(c, name='bplg_plan_reduce') :: c_reduce
  procedure(c_planner_4), bind(c, name='bplg_plan_recurrence') :: c_recurrence
  procedure(c_planner_3), bind(c, name='bplg_plan_convolve') :: c_convolve
  procedure(c_planner_3), bind(c, name='bplg_plan_convolve_with') :: c_convolve_with

  interface
    integer(c_int) function c_convolved_shape(a, b, options, shape) bind(c, name='bplg_convolved_shape')
      import
      type(c_ptr), value :: a, b, options
      integer(c_int64_t), intent(inout) :: shape(*)
    end function
  end interface

contains

  subroutine bplg_plan_sort(plan, in, out, dim, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dim
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    call r%take_pair(in, out, dim, device)
    call r%plan_with(c_sort, c_loc(r%common), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_scan(plan, in, out, dims, op, reverse, exclusive, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dims(..), op
    logical, intent(in), optional :: reverse, exclusive
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_scan_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = c_scan_options(r%common, or_zero(op), flag(reverse), flag(exclusive))
    call r%plan_with(c_scan, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_reduce(plan, in, out, dim, op, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..), out(..)
    integer, intent(in), optional :: dim, op
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    call r%take_pair(in, out, dim, device)
    options = c_options(r%common, or_zero(op))
    call r%plan_with(c_reduce, c_loc(options), plan, stat, errmsg)
  end subroutine

  ! h(i) = a(i)*h(i - 1) + b(i), from h(0) = initial. Without h, b is overwritten.
  subroutine bplg_plan_recurrence(plan, a, b, h, initial, dim, reverse, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: a(..), b(..)
    type(*), intent(in), optional, target :: h(..), initial(..)
    integer, intent(in), optional :: dim
    logical, intent(in), optional :: reverse
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    call r%take(1, 'a', a)
    call r%take(2, 'b', b)
    call r%take_output(4, 'h', h, input=2)
    call r%take(3, 'initial', initial)
    call r%along(r%slots(4)%c%rank, dim, device)
    call lay_along(r, 1, 'a')
    call lay_along(r, 2, 'b')
    if (present(initial)) then
      if (r%slots(3)%c%rank > 0 .and. r%slots(3)%c%rank < r%slots(4)%c%rank - 1) then
        call r%refuse('initial must be a scalar, or have the rank of h, or one less')
      end if
    end if
    options = c_options(r%common, flag(reverse))
    if (r%ok()) r%code = c_recurrence(r%handle, r%at(1), r%at(2), r%at(3), r%at(4), c_loc(options))
    call r%finish(plan, stat, errmsg)
  end subroutine

  ! The library would match an input of lower rank with the last dimensions, as NumPy does. Here one of rank 1
  ! lies along the recurrence, as a solver's diagonal does.
  subroutine lay_along(r, slot, name)
    type(request), intent(inout) :: r
    integer, intent(in) :: slot
    character(*), intent(in) :: name
    associate (array => r%slots(slot), rank => r%slots(4)%c%rank)
      if (.not. r%ok() .or. array%c%rank == 0 .or. array%c%rank >= rank) return
      if (array%c%rank > 1) call r%refuse(name//' must be a scalar, or have rank 1 or that of h')
      array%shape(2:rank) = 1
      array%strides(2:rank) = 0
      array%shape(:rank) = cshift(array%shape(:rank), -r%axes(1))
      array%strides(:rank) = cshift(array%strides(:rank), -r%axes(1))
      array%c%rank = rank
    end associate
  end subroutine

  subroutine bplg_plan_convolve(plan, a, b, out, dims, mode, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: a(..), b(..), out(..)
    integer, intent(in), optional :: dims(..), mode
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    call r%take(1, 'a', a)
    call r%take(2, 'b', b)
    call r%take(3, 'out', out)
    call convolve_along(r, dims, device)
    options = c_options(r%common, or_zero(mode))
    if (r%ok()) r%code = c_convolve(r%handle, r%at(1), r%at(2), r%at(3), c_loc(options))
    call r%finish(plan, stat, errmsg)
  end subroutine

  ! It reads the filter b now, and keeps it.
  subroutine bplg_plan_convolve_with(plan, a, b, out, dims, mode, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: a(..), b(..), out(..)
    integer, intent(in), optional :: dims(..), mode
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    call r%take(1, 'a', a)
    call r%keep(2, 'b', b)
    call r%take(3, 'out', out)
    call convolve_along(r, dims, device)
    options = c_options(r%common, or_zero(mode))
    if (r%ok()) r%code = c_convolve_with(r%handle, r%at(1), r%at(2), r%at(3), c_loc(options))
    call r%finish(plan, stat, errmsg)
  end subroutine

  function bplg_convolved_shape(a, b, dims, mode, stat, errmsg) result(extents)
    type(*), intent(in), target :: a(..), b(..)
    integer, intent(in), optional :: dims(..), mode
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), allocatable :: extents(:)
    type(request), target :: r
    type(c_options), target :: options
    call r%keep(1, 'a', a)
    call r%keep(2, 'b', b)
    call convolve_along(r, dims)
    options = c_options(r%common, or_zero(mode))
    allocate (extents(maxval(r%slots(:2)%c%rank)), source=0_c_int64_t)
    if (r%ok()) r%code = c_convolved_shape(r%at(1), r%at(2), c_loc(options), extents)
    call r%report(stat, errmsg)
  end function

  ! Any other rank would be matched with the last dimensions, which is not what Fortran's order suggests.
  subroutine convolve_along(r, dims, device)
    type(request), intent(inout), target :: r
    integer, intent(in), optional :: dims(..)
    type(bplg_device), intent(in), optional :: device
    integer :: ranks(2)
    ranks = r%slots(:2)%c%rank
    call r%along(maxval(ranks), dims, device)
    if (all(minval(ranks) /= [0, size(r%axes), maxval(ranks)])) then
      call r%refuse('a and b must have one rank, or one of them a dimension for each of dims')
    end if
  end subroutine
end module
