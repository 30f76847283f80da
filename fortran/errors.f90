! How a failure reaches the caller: through stat and errmsg, or else by stopping the program.
module bplg_errors
  use, intrinsic :: iso_c_binding
  use bplg_constants
  implicit none
  private
  public :: outcome, text

  ! The first failure of a call. Later steps look at ok before they rely on earlier ones.
  type :: outcome
    integer(c_int) :: code = bplg_ok
    character(:), allocatable :: message  ! unless the C interface has it
  contains
    procedure, non_overridable :: ok, refuse, report
  end type

  interface text
    module procedure text_of_number, text_of_list
  end interface

  interface
    type(c_ptr) function c_last_error() bind(c, name='bplg_last_error')
      import
    end function

    integer(c_size_t) function strlen(string) bind(c)
      import
      type(c_ptr), value :: string
    end function
  end interface

contains

  pure logical function ok(self)
    class(outcome), intent(in) :: self
    ok = self%code == bplg_ok
  end function

  subroutine refuse(self, message)
    class(outcome), intent(inout) :: self
    character(*), intent(in) :: message
    if (.not. self%ok()) return
    self%code = bplg_error_argument
    self%message = message
  end subroutine

  ! As for allocate, errmsg changes only on a failure.
  subroutine report(self, stat, errmsg)
    class(outcome), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = self%code
    if (self%ok()) return
    if (.not. allocated(self%message)) call translate_last_error(self%message)
    if (present(errmsg)) errmsg = self%message
    if (.not. present(stat)) error stop 'bplg: '//self%message
  end subroutine

  ! Shapes reach the library in Fortran's order, so only two words, and the indices after them, differ.
  subroutine translate_last_error(message)
    character(:), allocatable, intent(out) :: message
    character(kind=c_char), pointer :: letters(:)
    character(:), allocatable :: rest
    call c_f_pointer(c_last_error(), letters, [strlen(c_last_error())])
    rest = transfer(letters, repeat(' ', size(letters)))
    message = ''
    do while (len(rest) > 0)
      if (replaced('an axis', 'a dimension')) cycle
      if (replaced('axis', 'dimension')) then
        call count_from_one(' ')
      else if (replaced('axes', 'dimensions')) then
        call count_from_one(' ', ' and ')
      else if (replaced('system', 'system')) then
        call count_from_one(' ')
        call count_from_one(' (', ', ')
      else
        message = message//rest(1:1)
        rest = rest(2:)
      end if
    end do

  contains

    logical function replaced(old, new)
      character(*), intent(in) :: old, new
      replaced = index(rest(:min(len(old), len(rest))), old) == 1
      if (.not. replaced) return
      message = message//new
      rest = rest(len(old) + 1:)
    end function

    ! Of a number that follows the opening, and of each one after it that follows the separator.
    recursive subroutine count_from_one(opening, separator)
      character(*), intent(in) :: opening
      character(*), intent(in), optional :: separator
      integer(c_int64_t) :: number
      integer :: last, i
      if (index(rest, opening) /= 1) return
      last = len(opening) + verify(rest(len(opening) + 1:)//' ', '0123456789') - 1
      if (last == len(opening)) return
      number = 0
      do i = len(opening) + 1, last
        number = 10*number + index('123456789', rest(i:i))
      end do
      message = message//opening//trim(text(number + 1))
      rest = rest(last + 1:)
      if (present(separator)) call count_from_one(separator, separator)
    end subroutine
  end subroutine

  ! Results of a fixed length, since gfortran keeps a deferred one in static memory, which threads share.
  pure character(20) function text_of_number(number) result(text)
    integer(c_int64_t), intent(in) :: number
    write (text, '(i0)') number
  end function

  pure character(340) function text_of_list(numbers) result(text)
    integer(c_int64_t), intent(in) :: numbers(:)
    write (text, '("(", *(i0, :, ", "))') numbers
    text = trim(text)//')'
  end function
end module
