! Reads wisdom from the file that is its argument, says whether that knows a plan, and writes the file anew.
program wisdom
  implicit none
  include 'fftw3.f'

  character(1000) :: name
  complex(8) :: x(48)
  integer(8) :: plan
  integer :: unit, succeeded

  call get_command_argument(1, name)
  open (newunit=unit, file=name, access='stream')
  call dfftw_import_wisdom(succeeded, read_char, unit)
  close (unit)

  call dfftw_plan_dft_1d(plan, size(x), x, x, FFTW_FORWARD, FFTW_MEASURE + FFTW_WISDOM_ONLY)
  print *, 'known', plan /= 0
  call dfftw_destroy_plan(plan)
  call dfftw_plan_dft_1d(plan, size(x), x, x, FFTW_FORWARD, FFTW_MEASURE)
  call dfftw_destroy_plan(plan)

  open (newunit=unit, file=name, access='stream', status='replace')
  call dfftw_export_wisdom(write_char, unit)
  close (unit)

contains

  subroutine read_char(code, from)
    integer, intent(out) :: code
    integer, intent(in) :: from
    character :: letter
    integer :: status

    read (from, iostat=status) letter
    code = -1
    if (status == 0) code = ichar(letter)
  end subroutine

  subroutine write_char(letter, to)
    character, intent(in) :: letter
    integer, intent(in) :: to

    write (to) letter
  end subroutine

end program
