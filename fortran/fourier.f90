! The planners of the FFTs. Where the output is optional, leaving it out means in place.
module bplg_fourier
  use, intrinsic :: iso_c_binding
  use bplg_constants
  use bplg_errors
  use bplg_arrays
  use bplg_plans
  implicit none
  private
  public :: bplg_plan_fft, bplg_plan_ifft, bplg_plan_rfft, bplg_plan_irfft, bplg_plan_fft_split, &
            bplg_plan_ifft_split, bplg_plan_rfft_split, bplg_plan_irfft_split, bplg_next_fast_len

  ! Those of rfft. The other FFTs read no further than the norm.
  type, bind(c) :: c_options
    type(c_common) :: common
    integer(c_int) :: norm
    type(c_list) :: lengths
  end type

  procedure(c_planner), bind(c, name='bplg_plan_fft') :: c_fft
  procedure(c_planner), bind(c, name='bplg_plan_ifft') :: c_ifft
  procedure(c_planner), bind(c, name='bplg_plan_rfft') :: c_rfft
  procedure(c_planner), bind(c, name='bplg_plan_irfft') :: c_irfft
  procedure(c_planner_4), bind(c, name='bplg_plan_fft_split') :: c_fft_split
  procedure(c_planner_4), bind(c, name='bplg_plan_ifft_split') :: c_ifft_split
  procedure(c_planner_3), bind(c, name='bplg_plan_rfft_split') :: c_rfft_split
  procedure(c_planner_3), bind(c, name='bplg_plan_irfft_split') :: c_irfft_split

  interface
    integer(c_int) function c_next_fast_len(least, even, length) bind(c, name='bplg_next_fast_len')
      import
      integer(c_int64_t), value :: least
      integer(c_int), value :: even
      integer(c_int64_t), intent(inout) :: length
    end function
  end interface

contains

  subroutine bplg_plan_fft(plan, in, out, dims, norm, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dims(..), norm
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = c_options(r%common, or_zero(norm), c_list())
    call r%plan_with(c_fft, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_ifft(plan, in, out, dims, norm, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dims(..), norm
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = c_options(r%common, or_zero(norm), c_list())
    call r%plan_with(c_ifft, c_loc(options), plan, stat, errmsg)
  end subroutine

  ! The first of dims is halved.
  subroutine bplg_plan_rfft(plan, in, out, dims, norm, lengths, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..), out(..)
    integer, intent(in), optional :: dims(..), norm, lengths(:)
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    integer(c_int64_t), allocatable, target :: sizes(:)
    call r%take_pair(in, out, dims, device)
    options = c_options(r%common, or_zero(norm), reversed(lengths, sizes))
    call r%plan_with(c_rfft, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_irfft(plan, in, out, dims, norm, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..), out(..)
    integer, intent(in), optional :: dims(..), norm
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = c_options(r%common, or_zero(norm), c_list())
    call r%plan_with(c_irfft, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_fft_split(plan, in_re, in_im, out_re, out_im, dims, norm, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in_re(..), in_im(..)
    type(*), intent(in), optional, target :: out_re(..), out_im(..)
    integer, intent(in), optional :: dims(..), norm
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    call r%take(1, 'in_re', in_re)
    call r%take(2, 'in_im', in_im)
    call r%take_output(3, 'out_re', out_re, input=1)
    call r%take_output(4, 'out_im', out_im, input=2)
    call r%along(r%slots(1)%c%rank, dims, device)
    options = c_options(r%common, or_zero(norm), c_list())
    if (r%ok()) r%code = c_fft_split(r%handle, r%at(1), r%at(2), r%at(3), r%at(4), c_loc(options))
    call r%finish(plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_ifft_split(plan, in_re, in_im, out_re, out_im, dims, norm, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in_re(..), in_im(..)
    type(*), intent(in), optional, target :: out_re(..), out_im(..)
    integer, intent(in), optional :: dims(..), norm
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    call r%take(1, 'in_re', in_re)
    call r%take(2, 'in_im', in_im)
    call r%take_output(3, 'out_re', out_re, input=1)
    call r%take_output(4, 'out_im', out_im, input=2)
    call r%along(r%slots(1)%c%rank, dims, device)
    options = c_options(r%common, or_zero(norm), c_list())
    if (r%ok()) r%code = c_ifft_split(r%handle, r%at(1), r%at(2), r%at(3), r%at(4), c_loc(options))
    call r%finish(plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_rfft_split(plan, in, out_re, out_im, dims, norm, lengths, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..), out_re(..), out_im(..)
    integer, intent(in), optional :: dims(..), norm, lengths(:)
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    integer(c_int64_t), allocatable, target :: sizes(:)
    call r%take(1, 'in', in)
    call r%take(2, 'out_re', out_re)
    call r%take(3, 'out_im', out_im)
    call r%along(r%slots(1)%c%rank, dims, device)
    options = c_options(r%common, or_zero(norm), reversed(lengths, sizes))
    if (r%ok()) r%code = c_rfft_split(r%handle, r%at(1), r%at(2), r%at(3), c_loc(options))
    call r%finish(plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_irfft_split(plan, in_re, in_im, out, dims, norm, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in_re(..), in_im(..), out(..)
    integer, intent(in), optional :: dims(..), norm
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_options), target :: options
    call r%take(1, 'in_re', in_re)
    call r%take(2, 'in_im', in_im)
    call r%take(3, 'out', out)
    call r%along(r%slots(1)%c%rank, dims, device)
    options = c_options(r%common, or_zero(norm), c_list())
    if (r%ok()) r%code = c_irfft_split(r%handle, r%at(1), r%at(2), r%at(3), c_loc(options))
    call r%finish(plan, stat, errmsg)
  end subroutine

  ! In the order of a request's axes. The list points into `sizes`.
  type(c_list) function reversed(lengths, sizes)
    integer, intent(in), optional :: lengths(:)
    integer(c_int64_t), allocatable, intent(out), target :: sizes(:)
    reversed = c_list()
    if (.not. present(lengths)) return
    sizes = lengths(size(lengths):1:-1)
    if (size(sizes) > 0) reversed = c_list(c_loc(sizes), size(sizes))
  end function

  ! The least length from `least` on that has no prime factor above 7. If `real`, it is also even, or 1.
  integer function bplg_next_fast_len(least, real) result(length)
    integer, intent(in) :: least
    logical, intent(in), optional :: real
    integer(c_int64_t) :: found
    type(outcome) :: result
    found = 0
    result%code = c_next_fast_len(int(least, c_int64_t), flag(real), found)
    if (found > huge(length)) call result%refuse('the next fast length is too large for an integer')
    call result%report()
    length = int(found)
  end function
end module
