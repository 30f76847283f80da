! The type bplg_plan, and what every planner does to make one.
module bplg_plans
  use, intrinsic :: iso_c_binding
  use bplg_constants
  use bplg_errors
  use bplg_arrays
  implicit none
  private
  public :: bplg_plan, request, c_list, c_common, c_planner, c_planner_3, c_planner_4, or_zero, flag, is_zero

  integer, parameter :: most_arrays = 9, name_length = 8

  ! Copies share one plan, so destroy only one of them.
  type :: bplg_plan
    private
    type(c_ptr) :: handle = c_null_ptr
    type(bplg_array), allocatable :: layouts(:)  ! of the arrays that execute takes
    character(name_length) :: names(most_arrays) = ''
    integer :: count = 0                         ! of the addresses that C takes,
    integer :: source(most_arrays) = 0           ! and which of those arrays each comes from
  contains
    procedure :: execute, destroy, exists, workspace_bytes, explain
  end type

  type, bind(c) :: c_list
    type(c_ptr) :: values = c_null_ptr
    integer(c_int) :: count = 0
  end type

  ! The start of each struct of options. It needs no padding at its end, so it may be nested.
  type, bind(c) :: c_common
    type(c_list) :: axes
    type(bplg_device) :: device
  end type

  type, bind(c) :: c_run
    integer(c_intptr_t) :: stream = 0
    type(c_ptr) :: workspace = c_null_ptr
    integer(c_size_t) :: workspace_bytes = 0
    integer(c_int) :: threads = 0
  end type

  ! A planner's arguments on their way to C. It points into itself, so declare it a target. An array's slot is
  ! its place among the arrays of the C planner.
  type, extends(outcome) :: request
    type(bplg_array) :: slots(most_arrays)
    logical :: filled(most_arrays) = .false.
    integer :: source(most_arrays) = 0
    integer(c_int), allocatable :: axes(:)  ! in reverse, so that the first dimension listed is C's last axis
    type(c_common) :: common
    type(c_ptr) :: handle = c_null_ptr
    type(bplg_plan) :: plan
  contains
    procedure :: take, take_output, take_pair, keep, along, at, plan_with, finish
  end type

  abstract interface
    integer(c_int) function c_planner(plan, in, out, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(c_ptr), value :: in, out, options
    end function

    integer(c_int) function c_planner_3(plan, first, second, third, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(c_ptr), value :: first, second, third, options
    end function

    integer(c_int) function c_planner_4(plan, first, second, third, fourth, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(c_ptr), value :: first, second, third, fourth, options
    end function
  end interface

  interface
    integer(c_int) function c_execute(plan, addresses, count, run) bind(c, name='bplg_execute_many')
      import
      type(c_ptr), value :: plan
      type(c_ptr), intent(in) :: addresses(*)
      integer(c_int), value :: count
      type(c_run), intent(in) :: run
    end function

    integer(c_int) function c_destroy(plan) bind(c, name='bplg_destroy')
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function c_workspace_bytes(plan, bytes) bind(c, name='bplg_workspace_bytes')
      import
      type(c_ptr), value :: plan
      integer(c_size_t), intent(inout) :: bytes
    end function

    integer(c_int) function c_explain(plan, text, size, length) bind(c, name='bplg_explain')
      import
      type(c_ptr), value :: plan
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_size_t), value :: size
      integer(c_size_t), intent(inout) :: length
    end function
  end interface

contains

  pure integer(c_int) function or_zero(option)
    integer, intent(in), optional :: option
    or_zero = 0
    if (present(option)) or_zero = option
  end function

  pure integer(c_int) function flag(option)
    logical, intent(in), optional :: option
    flag = 0
    if (present(option)) flag = merge(1, 0, option)
  end function

  ! C would take it for a wish for the default.
  elemental logical function is_zero(option)
    real(c_double), intent(in) :: option
    is_zero = abs(option) <= 0
  end function

  ! ---- Making a plan

  ! An array whose values the plan keeps, so that execute does not take it.
  subroutine keep(self, slot, name, array)
    class(request), intent(inout), target :: self
    integer, intent(in) :: slot
    character(*), intent(in) :: name
    type(*), optional, target :: array(..)
    if (.not. present(array)) return
    call describe(array, self%slots(slot))
    call check_array(self%slots(slot), name, self)
    self%filled(slot) = .true.
  end subroutine

  ! The next array that execute takes, if it is present.
  subroutine take(self, slot, name, array)
    class(request), intent(inout), target :: self
    integer, intent(in) :: slot
    character(*), intent(in) :: name
    type(*), optional, target :: array(..)
    if (.not. present(array)) return
    call self%keep(slot, name, array)
    if (.not. allocated(self%plan%layouts)) allocate (self%plan%layouts(0))
    self%plan%layouts = [self%plan%layouts, self%slots(slot)]
    self%source(slot) = size(self%plan%layouts)
    self%plan%names(self%source(slot)) = name
  end subroutine

  ! The same, but without it the array in the slot `input` is overwritten.
  subroutine take_output(self, slot, name, array, input)
    class(request), intent(inout), target :: self
    integer, intent(in) :: slot, input
    character(*), intent(in) :: name
    type(*), optional, target :: array(..)
    call self%take(slot, name, array)
    if (present(array)) return
    self%slots(slot) = self%slots(input)
    self%source(slot) = self%source(input)
    self%filled(slot) = .true.
  end subroutine

  ! Sets the common options. Without dims it takes the first `count` dimensions, by default one.
  subroutine along(self, rank, dims, device, count)
    class(request), intent(inout), target :: self
    integer(c_int), value :: rank
    integer, intent(in), optional :: dims(..), count
    type(bplg_device), intent(in), optional :: device
    integer, allocatable :: listed(:)
    integer :: i
    allocate (listed, source=[(i, i=1, max(or_zero(count), 1))])
    if (present(dims)) then
      select rank (dims)
      rank (0)
        listed = [dims]
      rank (1)
        listed = dims
      rank default
        listed = listed(:0)
      end select
    end if
    if (size(listed) == 0) call self%refuse('dims must be one dimension, or a list of at least one')
    do i = 1, size(listed)
      if (listed(i) >= 1 .and. listed(i) <= rank) cycle
      call self%refuse('dimension '//trim(text(int(listed(i), c_int64_t)))// &
                       ' is out of range for an array of rank '//trim(text(int(rank, c_int64_t))))
    end do
    self%axes = listed(size(listed):1:-1) - 1
    if (self%ok()) self%common%axes = c_list(c_loc(self%axes), size(self%axes))
    if (present(device)) self%common%device = device
  end subroutine

  ! The arrays and the common options of a function of one input and one output.
  subroutine take_pair(self, in, out, dims, device, count)
    class(request), intent(inout), target :: self
    type(*), target :: in(..)
    type(*), optional, target :: out(..)
    integer, intent(in), optional :: dims(..), count
    type(bplg_device), intent(in), optional :: device
    call self%take(1, 'in', in)
    call self%take_output(2, 'out', out, input=1)
    call self%along(self%slots(1)%c%rank, dims, device, count)
  end subroutine

  ! Null if the slot is empty.
  type(c_ptr) function at(self, slot)
    class(request), intent(in), target :: self
    integer, intent(in) :: slot
    at = c_null_ptr
    if (self%filled(slot)) at = c_loc(self%slots(slot))
  end function

  ! Finishes with a C planner that takes the first two slots.
  subroutine plan_with(self, planner, options, plan, stat, errmsg)
    class(request), intent(inout), target :: self
    procedure(c_planner) :: planner
    type(c_ptr), intent(in) :: options
    type(bplg_plan), intent(out) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (self%ok()) self%code = planner(self%handle, self%at(1), self%at(2), options)
    call self%finish(plan, stat, errmsg)
  end subroutine

  subroutine finish(self, plan, stat, errmsg)
    class(request), intent(inout) :: self
    type(bplg_plan), intent(out) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%report(stat, errmsg)
    if (.not. self%ok()) return
    plan = self%plan
    plan%handle = self%handle
    plan%count = count(self%source > 0)
    plan%source(:plan%count) = pack(self%source, self%source > 0)
  end subroutine

  ! ---- Using one

  ! It takes the arrays that the planner took, in the order of the planner's arguments, but for those whose
  ! values the plan keeps. They have no intent, so that an input may be a constant.
  subroutine execute(self, a1, a2, a3, a4, a5, a6, a7, a8, a9, stream, workspace, threads, stat, errmsg)
    class(bplg_plan), intent(in) :: self
    type(*), target :: a1(..)
    type(*), optional, target :: a2(..), a3(..), a4(..), a5(..), a6(..), a7(..), a8(..), a9(..), workspace(..)
    integer(c_intptr_t), intent(in), optional :: stream
    integer, intent(in), optional :: threads
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(bplg_array), target :: given(most_arrays)
    type(c_ptr) :: addresses(most_arrays)
    type(c_run) :: run
    type(outcome) :: result
    integer :: count, i

    count = 0
    call add(a1)
    if (present(a2)) call add(a2)
    if (present(a3)) call add(a3)
    if (present(a4)) call add(a4)
    if (present(a5)) call add(a5)
    if (present(a6)) call add(a6)
    if (present(a7)) call add(a7)
    if (present(a8)) call add(a8)
    if (present(a9)) call add(a9)
    if (self%exists()) call check_layouts(self, given(:count), result)
    if (present(stream)) run%stream = stream
    if (present(threads)) run%threads = threads
    if (present(workspace)) call lend(workspace, run, result)
    if (result%ok()) then
      do i = 1, self%count
        addresses(i) = given(self%source(i))%c%data
      end do
      result%code = c_execute(self%handle, addresses, self%count, run)
    end if
    call result%report(stat, errmsg)

  contains

    subroutine add(array)
      type(*), target :: array(..)
      count = count + 1
      call describe(array, given(count))
    end subroutine
  end subroutine

  subroutine check_layouts(plan, given, result)
    class(bplg_plan), intent(in) :: plan
    type(bplg_array), intent(in) :: given(:)
    type(outcome), intent(inout) :: result
    character(most_arrays*(name_length + 2)) :: list
    integer :: i
    if (size(given) /= size(plan%layouts)) then
      write (list, '(*(a, :, ", "))') (trim(plan%names(i)), i=1, size(plan%layouts))
      call result%refuse('the plan takes the arrays ('//trim(list)//'), but got '// &
                         trim(text(size(given, kind=c_int64_t))))
      return
    end if
    do i = 1, size(given)
      if (same_layout(given(i), plan%layouts(i))) cycle
      call check_array(given(i), trim(plan%names(i)), result)
      if (.not. result%ok()) return
      call result%refuse(trim(plan%names(i))//' is '//trim(layout_text(given(i)))// &
                         ', but the plan was made for '//trim(layout_text(plan%layouts(i)))// &
                         '; pass that, or make another plan')
    end do
  end subroutine

  subroutine lend(workspace, run, result)
    type(*), target :: workspace(..)
    type(c_run), intent(inout) :: run
    type(outcome), intent(inout) :: result
    type(bplg_array), target :: described
    call describe(workspace, described)
    call check_array(described, 'the workspace', result)
    if (.not. result%ok()) return
    run%workspace = described%c%data
    run%workspace_bytes = contiguous_bytes(described)
    if (run%workspace_bytes < 0) call result%refuse('the workspace must be contiguous')
  end subroutine

  ! As with deallocate, it is an error if there is nothing to destroy.
  subroutine destroy(self, stat, errmsg)
    class(bplg_plan), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    result%code = c_destroy(self%handle)
    self%handle = c_null_ptr
    self%count = 0
    if (allocated(self%layouts)) deallocate (self%layouts)
    call result%report(stat, errmsg)
  end subroutine

  ! Whether this variable has been planned, and not destroyed since.
  pure logical function exists(self)
    class(bplg_plan), intent(in) :: self
    exists = allocated(self%layouts)
  end function

  integer(c_size_t) function workspace_bytes(self, stat, errmsg) result(bytes)
    class(bplg_plan), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    bytes = 0
    result%code = c_workspace_bytes(self%handle, bytes)
    call result%report(stat, errmsg)
  end function

  function explain(self, stat, errmsg) result(words)
    class(bplg_plan), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: words
    type(outcome) :: result
    integer(c_size_t) :: length
    length = 0
    words = ''
    result%code = c_explain(self%handle, words, 0_c_size_t, length)
    words = repeat(' ', length + 1)
    if (result%ok()) result%code = c_explain(self%handle, words, length + 1, length)
    words = words(:length)
    call result%report(stat, errmsg)
  end function
end module
