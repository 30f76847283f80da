! Calls each planner and executor of FFTW's legacy Fortran interface, and prints what comes out. It is linked
! with FFTW and with libbplg_fftw, and test_programs.py compares the two.
#ifdef SINGLE
#define FFTW(name) sfftw_/**/name
#define KIND 4
#else
#define FFTW(name) dfftw_/**/name
#define KIND 8
#endif

program legacy
  implicit none
  include 'fftw3.f'

  integer, parameter :: room = 400, flags = FFTW_ESTIMATE
  integer, parameter :: n(3) = [6, 3, 4], wide(2) = [9, 4], wider(2) = [11, 5]
  integer, parameter :: kinds(3) = [FFTW_R2HC, FFTW_REDFT10, FFTW_RODFT11]
  integer, parameter :: is(2) = [1, 7], os(2) = [4, 1], loop_n(1) = 2, loop_is(1) = 30, loop_os(1) = 40
  real(KIND) :: a(room), b(room), c(room), d(room)
  integer(8) :: plan
  integer :: status

  call FFTW(init_threads)(status)
  print *, 'init_threads', status
  call FFTW(plan_with_nthreads)(2)
  call FFTW(planner_nthreads)(status)
  print *, 'planner_nthreads', status
  call FFTW(plan_with_nthreads)(1)
  call FFTW(set_timelimit)(1d0)

  call FFTW(plan_dft)(plan, 3, n, a, b, FFTW_FORWARD, flags); call run('dft')
  call FFTW(plan_dft_1d)(plan, 7, a, b, FFTW_BACKWARD, flags); call run('dft_1d')
  call FFTW(plan_dft_2d)(plan, 6, 3, a, b, FFTW_FORWARD, flags); call run('dft_2d')
  call FFTW(plan_dft_3d)(plan, 6, 3, 4, a, b, FFTW_BACKWARD, flags); call run('dft_3d')
  call FFTW(plan_dft_r2c)(plan, 3, n, a, b, flags); call run('r2c')
  call FFTW(plan_dft_r2c_1d)(plan, 7, a, b, flags); call run('r2c_1d')
  call FFTW(plan_dft_r2c_2d)(plan, 6, 3, b, b, flags); call run('r2c_2d')
  call FFTW(plan_dft_r2c_3d)(plan, 6, 3, 4, a, b, flags); call run('r2c_3d')
  call FFTW(plan_dft_c2r)(plan, 3, n, a, b, flags); call run('c2r')
  call FFTW(plan_dft_c2r_1d)(plan, 7, a, b, flags); call run('c2r_1d')
  call FFTW(plan_dft_c2r_2d)(plan, 6, 3, a, b, flags); call run('c2r_2d')
  call FFTW(plan_dft_c2r_3d)(plan, 6, 3, 4, a, b, flags); call run('c2r_3d')
  call FFTW(plan_r2r)(plan, 3, n, a, b, kinds, flags); call run('r2r')
  call FFTW(plan_r2r_1d)(plan, 7, a, b, FFTW_HC2R, flags); call run('r2r_1d')
  call FFTW(plan_r2r_2d)(plan, 6, 3, a, b, FFTW_REDFT01, FFTW_DHT, flags); call run('r2r_2d')
  call FFTW(plan_r2r_3d)(plan, 6, 3, 4, a, b, FFTW_REDFT00, FFTW_RODFT00, FFTW_RODFT10, flags); call run('r2r_3d')

  call FFTW(plan_many_dft)(plan, 2, n, 2, a, wide, 2, 1, b, wider, 1, 60, FFTW_BACKWARD, flags)
  call fill(); call FFTW(execute_dft)(plan, c, d); call show('many_dft')
  call FFTW(plan_many_dft_r2c)(plan, 2, n, 2, a, wide, 2, 1, b, wider, 1, 60, flags)
  call fill(); call FFTW(execute_dft_r2c)(plan, c, d); call show('many_r2c')
  call FFTW(plan_many_dft_c2r)(plan, 2, n, 2, a, wide, 2, 1, b, wider, 1, 60, flags)
  call fill(); call FFTW(execute_dft_c2r)(plan, c, d); call show('many_c2r')
  call FFTW(plan_many_r2r)(plan, 2, n, 2, a, wide, 2, 1, b, wider, 1, 60, kinds, flags)
  call fill(); call FFTW(execute_r2r)(plan, c, d); call show('many_r2r')

#define DIMS 2, n, is, os, 1, loop_n, loop_is, loop_os
  call FFTW(plan_guru_dft)(plan, DIMS, a, b, FFTW_BACKWARD, flags); call run('guru_dft')
  call FFTW(plan_guru_dft_r2c)(plan, DIMS, a, b, flags); call run('guru_r2c')
  call FFTW(plan_guru_dft_c2r)(plan, DIMS, a, b, flags); call run('guru_c2r')
  call FFTW(plan_guru_r2r)(plan, DIMS, a, b, kinds, flags); call run('guru_r2r')
  call FFTW(plan_guru_split_dft)(plan, DIMS, a, a(201), b, b(201), flags)
  call fill(); call FFTW(execute)(plan); call FFTW(execute_split_dft)(plan, c, c(201), d, d(201))
  call show('split_dft')
  call FFTW(plan_guru_split_dft_r2c)(plan, DIMS, a, b, b(201), flags)
  call fill(); call FFTW(execute)(plan); call FFTW(execute_split_dft_r2c)(plan, c, d, d(201))
  call show('split_r2c')
  call FFTW(plan_guru_split_dft_c2r)(plan, DIMS, a, a(201), b, flags)
  call fill(); call FFTW(execute)(plan); call FFTW(execute_split_dft_c2r)(plan, c, c(201), d)
  call show('split_c2r')

  call FFTW(forget_wisdom)()
  call FFTW(cleanup_threads)()
  call FFTW(cleanup)()

contains

  subroutine fill()
    integer :: i

    a = [(real(mod(i*i*7, 101), KIND)/64, i=1, room)]
    b = a(room:1:-1)
    c = 1 - a
    d = 0
  end subroutine

  subroutine run(name)
    character(len=*), intent(in) :: name

    call fill()
    call FFTW(execute)(plan)
    call show(name)
  end subroutine

  subroutine show(name)
    character(len=*), intent(in) :: name

    print '(a, *(1x, es24.16))', name, b, d
    call FFTW(destroy_plan)(plan)
  end subroutine

end program
