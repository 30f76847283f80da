! The solvers, by their residuals.
program solvers
  use checks
  implicit none

  integer, parameter :: m = 6, n = 5
  type(bplg_plan) :: plan
  real(dp) :: rhs(m, n), x(m, n), lower(m, n), upper(m, n), shifts(m, 1)

  rhs = noise(m, n)
  lower = noise(m, n)
  upper = noise(m, n)
  shifts = noise(m, 1)
  call tridiagonal()
  call pentadiagonal()
  call names_each_method()
  call reports_a_singular_system()
  call poisson()

contains

  subroutine tridiagonal()
    integer :: status(m)
    call bplg_plan_solve_tridiagonal(plan, lower, 4, upper, rhs, x)
    call plan%execute(lower, 5, upper, rhs, x)
    call plan%destroy()
    call expect_small(lower*eoshift(x, -1) + 5*x + upper*eoshift(x, 1) - rhs, 'a number may change')

    x = rhs
    status = -1
    call bplg_plan_solve_tridiagonal(plan, -1.0, 4d0, upper(1, :), x, shift=shifts, status=status, dim=2, &
                                     periodic=.true.)
    call plan%execute(-1.0, 4d0, upper(1, :), x, shifts, status)
    call plan%destroy()
    call expect(all(status == bplg_solved), 'statuses')
    call expect_small(-cshift(x, -1, 2) + (4 + spread(shifts(:, 1), 2, n))*x + &
                      spread(upper(1, :), 1, m)*cshift(x, 1, 2) - rhs, 'a periodic solve in place')

    status = -1
    call bplg_plan_solve_tridiagonal_with(plan, lower, 4, upper, rhs, x, shifts, status, dim=2, &
                                          periodic=.true.)
    call run_once(plan, rhs, x, status)
    call expect(all(status == bplg_solved), 'statuses with a kept matrix')
    call expect_small(lower*cshift(x, -1, 2) + (4 + spread(shifts(:, 1), 2, n))*x + &
                      upper*cshift(x, 1, 2) - rhs, 'a kept matrix')
  end subroutine

  subroutine pentadiagonal()
    integer :: status(m)
    status = -1
    call bplg_plan_solve_pentadiagonal(plan, 0.5, lower, 6, upper, -1, rhs, x, shifts, status, dim=2, &
                                       periodic=.true.)
    call plan%execute(0.5, lower, 6, upper, -1, rhs, x, shifts, status)
    call plan%destroy()
    call expect(all(status == bplg_solved), 'statuses of five diagonals')
    call expect_small(cshift(x, -2, 2)/2 + lower*cshift(x, -1, 2) + (6 + spread(shifts(:, 1), 2, n))*x + &
                      upper*cshift(x, 1, 2) - cshift(x, 2, 2) - rhs, 'five diagonals')
    call bplg_plan_solve_pentadiagonal(plan, 1, 1, 6, 1, 1, x, method=bplg_cr, stat=code, errmsg=message)
    call refused('cr')
  end subroutine

  ! A zero on the diagonal defeats all that do not pivot, and the message names the method.
  subroutine names_each_method()
    character(*), parameter :: names(*) = &
      [character(14) :: 'thomas', 'cr', 'pcr', 'wang_mou', 'ladner_fischer']
    integer, parameter :: methods(*) = [bplg_thomas, bplg_cr, bplg_pcr, bplg_wang_mou, bplg_ladner_fischer]
    integer :: i
    do i = 1, size(methods)
      call bplg_plan_solve_tridiagonal(plan, 0, 0, 0, rhs, x, method=methods(i))
      call plan%execute(0, 0, 0, rhs, x, stat=code, errmsg=message)
      call refused('too hard for '//trim(names(i))//',', bplg_error_singular)
      call plan%destroy()
    end do
    call bplg_plan_solve_tridiagonal_with(plan, 1, 0, 1, rhs, x, method=bplg_qr)
    call run_once(plan, rhs, x)
    call expect_small(eoshift(x, -1) + eoshift(x, 1) - rhs, 'qr pivots')
    call bplg_plan_solve_tridiagonal_with(plan, 0, 0, 0, rhs, x, method=bplg_thomas)
    call plan%execute(rhs, x, stat=code, errmsg=message)
    call refused('too hard for thomas', bplg_error_singular)
    call plan%destroy()
  end subroutine

  subroutine reports_a_singular_system()
    real(dp) :: diagonal(3, 2, 12), cube(3, 2, 12)
    integer :: status(3, 12)
    diagonal = 1
    diagonal(2, :, 10) = 0
    cube = 1
    call bplg_plan_solve_tridiagonal(plan, 0, diagonal, 0, cube, dim=2)
    call plan%execute(0, diagonal, 0, cube, stat=code, errmsg=message)
    call refused('system (2, 10) is singular', bplg_error_singular)
    call plan%destroy()
    cube = 1
    call bplg_plan_solve_tridiagonal_with(plan, 0, diagonal(2, :, :), 0, cube(2, :, :))
    call plan%execute(cube(2, :, :), stat=code, errmsg=message)
    call refused('system 10 is singular', bplg_error_singular)
    call plan%destroy()
    cube = 1
    call bplg_plan_solve_tridiagonal_with(plan, 0, diagonal, 0, cube, status=status, dim=2)
    call run_once(plan, cube, status)
    call expect(status(2, 10) == bplg_singular .and. count(status /= bplg_solved) == 1, 'a singular status')
  end subroutine

  subroutine poisson()
    real(dp) :: u(0:m + 1, 0:n + 1), widths(0:n + 1), flux(m, 0:n)
    integer :: j
    u = 0

    ! Dimension 1 has Dirichlet's condition below and Neumann's above, on vertices. Dimension 2 is periodic.
    call bplg_plan_solve_poisson(plan, rhs, u(1:m, 1:n), [0.5d0, 2d0], low=[bplg_dirichlet, bplg_periodic], &
                                 high=[bplg_neumann, bplg_periodic], grid=[bplg_vertex, bplg_cell], &
                                 shift=-3d0)
    call run_once(plan, rhs, u(1:m, 1:n))
    u(m + 1, :) = u(m - 1, :)
    x = u(1:m, 1:n)
    call expect_small((u(:m - 1, 1:n) - 2*x + u(2:, 1:n))/0.25d0 + &
                      (cshift(x, -1, 2) - 2*x + cshift(x, 1, 2))/4 - 3*x - rhs, 'Helmholtz''s equation')

    ! Only dimension 2, whose cells are stretched, between Dirichlet's conditions.
    widths = [1d0, 1d0, 2d0, 0.5d0, 1.5d0, 3d0, 3d0]
    u(1:m, 1:n) = rhs
    call bplg_plan_solve_poisson(plan, u(1:m, 1:n), spacing=[1d0], low=[bplg_dirichlet], dims=2, &
                                 widths=widths(1:n), stretched=2)
    call run_once(plan, u(1:m, 1:n))
    u(:, 0) = -u(:, 1)
    u(:, n + 1) = -u(:, n)
    do j = 0, n
      flux(:, j) = 2*(u(1:m, j + 1) - u(1:m, j))/(widths(j) + widths(j + 1))
    end do
    call expect_small((flux(:, 1:) - flux(:, :n - 1))/spread(widths(1:n), 1, m) - rhs, 'stretched cells')

    call bplg_plan_solve_poisson(plan, x, spacing=[1d0, 1d0], low=[bplg_neumann, bplg_periodic], &
                                 high=[bplg_neumann, bplg_neumann], stat=code, errmsg=message)
    call refused('dimension 2 is periodic at one end only')
    call bplg_plan_solve_poisson(plan, x, spacing=[1d0, 1d0], low=[bplg_neumann], stat=code, errmsg=message)
    call refused('low needs as many values')
    call bplg_plan_solve_poisson(plan, x, spacing=[1d0], low=[0], dims=[1, 2], stat=code, errmsg=message)
    call refused('spacing needs a value for each')
    call bplg_plan_solve_poisson(plan, x, spacing=[0d0], low=[0], stat=code, errmsg=message)
    call refused('spacing cannot be 0')
    call bplg_plan_solve_poisson(plan, x, spacing=[1d0], low=[0], widths=widths, stat=code, errmsg=message)
    call refused('give both widths and stretched')
    call bplg_plan_solve_poisson(plan, x, spacing=[1d0], low=[0], widths=widths, stretched=2, stat=code, &
                                 errmsg=message)
    call refused('stretched must be one of dims')
  end subroutine
end program
