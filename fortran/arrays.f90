! Arrays as the C interface takes them. Shapes and strides keep Fortran's order, so that messages show them as
! they were written: the library follows strides, and has no order of its own to prefer.
module bplg_arrays
  use, intrinsic :: iso_c_binding
  use bplg_constants
  use bplg_errors
  implicit none
  private
  public :: bplg_device, bplg_array, bplg_on_device, bplg_device_count
  public :: c_array, most_dimensions, describe, check_array, same_layout, layout_text, contiguous_bytes

  integer, parameter :: most_dimensions = 15

  ! These four are descriptor.cpp's. A problem takes the place of the type.
  integer(c_int64_t), parameter :: mark = int(z'62706c675f617272', c_int64_t)
  integer, parameter :: unknown_type = -1, uneven_stride = -2, assumed_size = -3
  integer, parameter :: bad_rank = -4

  character(*), parameter :: type_names(bplg_float16:bplg_uint16) = [character(10) :: &
    'float16', 'bfloat16', 'float32', 'float64', 'complex64', 'complex128', 'int32', 'int64', &
    'uint32', 'uint64', 'complex32', 'bcomplex32', 'bool', 'uint8', 'int16', 'uint16']
  integer, parameter :: type_bytes(bplg_float16:bplg_uint16) = &
    [2, 2, 4, 8, 8, 16, 4, 8, 4, 8, 4, 4, 1, 1, 2, 2]

  type, bind(c) :: bplg_device
    integer(c_int) :: kind = bplg_cpu
    integer(c_int) :: index = 0
    type(c_ptr) :: queue = c_null_ptr
  end type

  type, bind(c) :: c_array
    type(c_ptr) :: data
    integer(c_int) :: type, rank
    type(c_ptr) :: shape, strides
    integer(c_int) :: device_kind, device_index
    type(c_ptr) :: queue
  end type

  ! It has no default values, since each run would then pay to clear nine of them.
  type, bind(c) :: bplg_array
    type(c_array) :: c
    integer(c_int64_t) :: shape(most_dimensions), strides(most_dimensions)
    integer(c_int64_t) :: mark
  end type

  interface bplg_array
    module procedure array_at, array_at_of_integers
  end interface

  interface
    ! Of a Fortran array or a bplg_array. The result's c points into the result.
    subroutine describe(array, described) bind(c, name='bplg_fortran_describe')
      import
      type(*), target :: array(..)
      type(bplg_array), intent(out), target :: described
    end subroutine

    integer(c_int) function c_device_count(kind, count) bind(c, name='bplg_device_count')
      import
      integer(c_int), value :: kind
      integer(c_int), intent(inout) :: count
    end function
  end interface

contains

  integer function bplg_device_count(kind) result(count)
    integer, intent(in) :: kind
    type(outcome) :: result
    count = 0
    result%code = c_device_count(kind, count)
    call result%report()
  end function

  ! An array whose address is a device's, as inside OpenACC's host_data. By default it is CUDA's first.
  type(bplg_array) function bplg_on_device(array, device) result(described)
    type(*), target :: array(..)
    type(bplg_device), intent(in), optional :: device
    call describe(array, described)
    call place(described, bplg_device(bplg_cuda))
    if (present(device)) call place(described, device)
  end function

  ! Strides count elements, and are by default those of a contiguous Fortran array.
  type(bplg_array) function array_at(address, type, shape, device, strides) result(described)
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: type
    integer(c_int64_t), intent(in) :: shape(:)
    type(bplg_device), intent(in), optional :: device
    integer(c_int64_t), intent(in), optional :: strides(:)
    integer :: i
    described%c = c_array(address, type, size(shape), c_null_ptr, c_null_ptr, bplg_cpu, 0, c_null_ptr)
    described%mark = mark
    if (present(device)) call place(described, device)
    if (type < bplg_float16 .or. type > bplg_uint16) described%c%type = unknown_type
    if (size(shape) > most_dimensions) described%c%type = bad_rank
    if (present(strides)) then
      if (size(strides) /= size(shape)) described%c%type = bad_rank
    end if
    if (described%c%type < 0) return
    do i = 1, size(shape)
      described%shape(i) = shape(i)
      described%strides(i) = product(shape(:i - 1))
      if (present(strides)) described%strides(i) = strides(i)
    end do
  end function

  type(bplg_array) function array_at_of_integers(address, type, shape, device, strides) result(described)
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: type
    integer(c_int), intent(in) :: shape(:)
    type(bplg_device), intent(in), optional :: device
    integer(c_int), intent(in), optional :: strides(:)
    if (present(strides)) then
      described = array_at(address, type, int(shape, c_int64_t), device, int(strides, c_int64_t))
    else
      described = array_at(address, type, int(shape, c_int64_t), device)
    end if
  end function

  subroutine place(described, device)
    type(bplg_array), intent(inout) :: described
    type(bplg_device), intent(in) :: device
    described%c%device_kind = device%kind
    described%c%device_index = device%index
    described%c%queue = device%queue
  end subroutine

  subroutine check_array(described, name, result)
    type(bplg_array), intent(in) :: described
    character(*), intent(in) :: name
    class(outcome), intent(inout) :: result
    select case (described%c%type)
    case (unknown_type)
      call result%refuse(name//' must be real or complex in single or double precision, or of 32-bit or '// &
                         '64-bit integers, or a bplg_array of a known type')
    case (uneven_stride)
      call result%refuse('the elements of '//name//' are not a whole number of elements apart; copy it')
    case (assumed_size)
      call result%refuse(name//' is an assumed-size array, or its last bounds are like 3:1, which looks '// &
                         'the same; pass a section such as 1:n, where n is at least 0')
    case (bad_rank)
      call result%refuse(name//' may have at most 15 dimensions, and needs a stride for each or for none')
    end select
  end subroutine

  ! A Fortran array names no device, so it is taken to be where the plan expects it. The run asks the driver.
  pure logical function same_layout(given, planned) result(same)
    type(bplg_array), intent(in) :: given, planned
    integer :: i
    same = given%c%type == planned%c%type .and. given%c%rank == planned%c%rank .and. &
           (given%c%device_kind == bplg_cpu .or. given%c%device_kind == planned%c%device_kind)
    do i = 1, planned%c%rank
      if (.not. same) return
      same = given%shape(i) == planned%shape(i)
      if (given%strides(i) /= planned%strides(i) .and. planned%shape(i) /= 1) then
        same = same .and. any(planned%shape(:planned%c%rank) == 0)
      end if
    end do
  end function

  pure character(800) function layout_text(described) result(words)
    type(bplg_array), intent(in) :: described
    associate (rank => described%c%rank, name => type_names(described%c%type))
      words = 'a scalar of '//name
      if (rank > 0) words = trim(name)//' of shape '//trim(text(described%shape(:rank)))//' and strides '// &
                            text(described%strides(:rank))
    end associate
    if (described%c%device_kind == bplg_cuda) words = trim(words)//' on a CUDA device'
    if (described%c%device_kind == bplg_opencl) words = trim(words)//' on an OpenCL device'
  end function

  ! Negative if it has gaps or runs backwards.
  pure integer(c_int64_t) function contiguous_bytes(described) result(bytes)
    type(bplg_array), intent(in) :: described
    integer(c_int64_t) :: count
    integer :: i
    bytes = -1
    count = 1
    do i = 1, described%c%rank
      if (described%shape(i) > 1 .and. count > 0 .and. described%strides(i) /= count) return
      count = count*described%shape(i)
    end do
    bytes = count*type_bytes(described%c%type)
  end function
end module
