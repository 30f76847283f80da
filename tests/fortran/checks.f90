! What the test programs share. The first check that fails stops the program.
module checks
  use bplg
  implicit none

  integer, parameter :: dp = kind(1d0)
  real(dp), parameter :: pi = acos(-1d0)

  ! For the stat and errmsg of the call that `refused` judges.
  integer :: code
  character(400) :: message

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop 'wrong: '//what
  end subroutine

  ! Of the differences from an oracle whose values are from 1 to 100, and which has rounding errors of its
  ! own.
  subroutine expect_small(errors, what)
    real(dp), intent(in) :: errors(:, :)
    character(*), intent(in) :: what
    call expect(size(errors) > 0 .and. all(abs(errors) < 1d-12), what)
  end subroutine

  subroutine refused(words, expected)
    character(*), intent(in) :: words
    integer, intent(in), optional :: expected
    integer :: wanted
    wanted = bplg_error_argument
    if (present(expected)) wanted = expected
    call expect(code == wanted .and. index(message, words) > 0, '"'//words//'" in: '//trim(message))
    message = ''
  end subroutine

  ! From -1 to 1, and the same on every run.
  function noise(rows, columns) result(values)
    integer, intent(in) :: rows, columns
    real(dp) :: values(rows, columns)
    integer, save :: drawn = 0
    integer :: i
    values = reshape([(sin(real(drawn + i, dp)**2), i=1, rows*columns)], [rows, columns])
    drawn = drawn + rows*columns
  end function

  subroutine run_once(plan, a1, a2, a3, a4)
    type(bplg_plan), intent(inout) :: plan
    type(*), target :: a1(..)
    type(*), optional, target :: a2(..), a3(..), a4(..)
    call plan%execute(a1, a2, a3, a4)
    call plan%destroy()
  end subroutine
end module
