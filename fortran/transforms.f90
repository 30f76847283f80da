! The planners of the transforms that keep their type. Leaving out the output means in place.
module bplg_transforms
  use, intrinsic :: iso_c_binding
  use bplg_constants
  use bplg_errors
  use bplg_arrays
  use bplg_plans
  implicit none
  private
  public :: bplg_plan_dct, bplg_plan_idct, bplg_plan_dst, bplg_plan_idst, bplg_plan_dht, bplg_plan_idht, &
            bplg_plan_r2r, bplg_plan_ir2r, bplg_plan_wht, bplg_plan_ntt, bplg_plan_intt

  type, bind(c) :: c_dct_options
    type(c_common) :: common
    integer(c_int) :: norm, type, orthogonalize
  end type

  type, bind(c) :: c_dht_options
    type(c_common) :: common
    integer(c_int) :: norm, separable
  end type

  type, bind(c) :: c_r2r_options
    type(c_common) :: common
    integer(c_int) :: norm
    type(c_list) :: kinds
  end type

  type, bind(c) :: c_wht_options
    type(c_common) :: common
    real(c_double) :: scale
  end type

  type, bind(c) :: c_ntt_options
    type(c_common) :: common
    integer(c_int64_t) :: modulus, generator
  end type

  procedure(c_planner), bind(c, name='bplg_plan_dct') :: c_dct
  procedure(c_planner), bind(c, name='bplg_plan_idct') :: c_idct
  procedure(c_planner), bind(c, name='bplg_plan_dst') :: c_dst
  procedure(c_planner), bind(c, name='bplg_plan_idst') :: c_idst
  procedure(c_planner), bind(c, name='bplg_plan_dht') :: c_dht
  procedure(c_planner), bind(c, name='bplg_plan_idht') :: c_idht
  procedure(c_planner), bind(c, name='bplg_plan_r2r') :: c_r2r
  procedure(c_planner), bind(c, name='bplg_plan_ir2r') :: c_ir2r
  procedure(c_planner), bind(c, name='bplg_plan_wht') :: c_wht
  procedure(c_planner), bind(c, name='bplg_plan_ntt') :: c_ntt
  procedure(c_planner), bind(c, name='bplg_plan_intt') :: c_intt

contains

  subroutine bplg_plan_dct(plan, in, out, dims, type, norm, orthogonalize, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dims(..), type, norm
    logical, intent(in), optional :: orthogonalize
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_dct_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = dct_options(r, type, norm, orthogonalize)
    call r%plan_with(c_dct, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_idct(plan, in, out, dims, type, norm, orthogonalize, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dims(..), type, norm
    logical, intent(in), optional :: orthogonalize
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_dct_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = dct_options(r, type, norm, orthogonalize)
    call r%plan_with(c_idct, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_dst(plan, in, out, dims, type, norm, orthogonalize, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dims(..), type, norm
    logical, intent(in), optional :: orthogonalize
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_dct_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = dct_options(r, type, norm, orthogonalize)
    call r%plan_with(c_dst, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_idst(plan, in, out, dims, type, norm, orthogonalize, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dims(..), type, norm
    logical, intent(in), optional :: orthogonalize
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_dct_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = dct_options(r, type, norm, orthogonalize)
    call r%plan_with(c_idst, c_loc(options), plan, stat, errmsg)
  end subroutine

  type(c_dct_options) function dct_options(r, type, norm, orthogonalize) result(options)
    type(request), intent(inout) :: r
    integer, intent(in), optional :: type, norm
    logical, intent(in), optional :: orthogonalize
    options = c_dct_options(r%common, or_zero(norm), or_zero(type), 0)
    if (present(orthogonalize)) options%orthogonalize = merge(1, -1, orthogonalize)
    if (present(type) .and. options%type == 0) call r%refuse('type must be from 1 to 4, but is 0')
  end function

  subroutine bplg_plan_dht(plan, in, out, dims, norm, separable, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dims(..), norm
    logical, intent(in), optional :: separable
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_dht_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = c_dht_options(r%common, or_zero(norm), flag(separable))
    call r%plan_with(c_dht, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_idht(plan, in, out, dims, norm, separable, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dims(..), norm
    logical, intent(in), optional :: separable
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_dht_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = c_dht_options(r%common, or_zero(norm), flag(separable))
    call r%plan_with(c_idht, c_loc(options), plan, stat, errmsg)
  end subroutine

  ! By default dims are the first, as many as there are kinds.
  subroutine bplg_plan_r2r(plan, in, out, kinds, dims, norm, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in) :: kinds(:)
    integer, intent(in), optional :: dims(..), norm
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_r2r_options), target :: options
    integer(c_int), target :: reversed(size(kinds))
    call r%take_pair(in, out, dims, device, count=size(kinds))
    reversed = kinds(size(kinds):1:-1)
    options = c_r2r_options(r%common, or_zero(norm), c_list())
    if (size(kinds) > 0) options%kinds = c_list(c_loc(reversed), size(kinds))
    call r%plan_with(c_r2r, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_ir2r(plan, in, out, kinds, dims, norm, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in) :: kinds(:)
    integer, intent(in), optional :: dims(..), norm
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_r2r_options), target :: options
    integer(c_int), target :: reversed(size(kinds))
    call r%take_pair(in, out, dims, device, count=size(kinds))
    reversed = kinds(size(kinds):1:-1)
    options = c_r2r_options(r%common, or_zero(norm), c_list())
    if (size(kinds) > 0) options%kinds = c_list(c_loc(reversed), size(kinds))
    call r%plan_with(c_ir2r, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_wht(plan, in, out, dims, scale, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer, intent(in), optional :: dims(..)
    real(c_double), intent(in), optional :: scale
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_wht_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = c_wht_options(r%common, 1)
    if (present(scale)) options%scale = scale
    if (is_zero(options%scale)) call r%refuse('scale cannot be 0')
    call r%plan_with(c_wht, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_ntt(plan, in, out, modulus, dims, generator, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer(c_int64_t), intent(in) :: modulus
    integer, intent(in), optional :: dims(..)
    integer(c_int64_t), intent(in), optional :: generator
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_ntt_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = c_ntt_options(r%common, modulus, 0)
    if (present(generator)) options%generator = generator
    call r%plan_with(c_ntt, c_loc(options), plan, stat, errmsg)
  end subroutine

  subroutine bplg_plan_intt(plan, in, out, modulus, dims, generator, device, stat, errmsg)
    type(bplg_plan), intent(out) :: plan
    type(*), intent(in), target :: in(..)
    type(*), intent(in), optional, target :: out(..)
    integer(c_int64_t), intent(in) :: modulus
    integer, intent(in), optional :: dims(..)
    integer(c_int64_t), intent(in), optional :: generator
    type(bplg_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(request), target :: r
    type(c_ntt_options), target :: options
    call r%take_pair(in, out, dims, device)
    options = c_ntt_options(r%common, modulus, 0)
    if (present(generator)) options%generator = generator
    call r%plan_with(c_intt, c_loc(options), plan, stat, errmsg)
  end subroutine
end module
