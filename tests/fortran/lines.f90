! Sorting, scans and convolution, against plain loops.
program lines
  use checks
  implicit none

  integer, parameter :: m = 6, n = 5
  type(bplg_plan) :: plan
  real(dp) :: x(m, n), y(m, n), expected(m, n)

  x = noise(m, n)
  call sorts()
  call scans_and_reduces()
  call recurs()
  call convolves()

contains

  subroutine sorts()
    integer :: k(2, 3), sorted(2, 3)
    k = reshape([5, 2, -1, 8, 3, 0], [2, 3])
    call bplg_plan_sort(plan, k, sorted)
    call run_once(plan, k, sorted)
    call expect(all([sorted] == [2, 5, -1, 8, 0, 3]), 'sort')
    call bplg_plan_sort(plan, k, dim=2)
    call run_once(plan, k)
    call expect(all([k] == [-1, 0, 3, 2, 5, 8]), 'sort in place along the second dimension')
  end subroutine

  subroutine scans_and_reduces()
    integer :: i
    call bplg_plan_scan(plan, x, y, reverse=.true.)
    call run_once(plan, x, y)
    expected = transpose(reshape([(sum(x(i:, :), 1), i=1, m)], [n, m]))
    call expect_small(y - expected, 'a scan in reverse')
    call bplg_plan_scan(plan, x, y, dims=2, op=bplg_prod, exclusive=.true.)
    call run_once(plan, x, y)
    call expect_small(y - reshape([(product(x(:, :i - 1), 2), i=1, n)], [m, n]), 'an exclusive product')
    call bplg_plan_reduce(plan, x, y(1, :), op=bplg_min)
    call run_once(plan, x, y(1, :))
    call expect(all(abs(y(1, :) - minval(x, 1)) <= 0), 'the least of each column')
    call bplg_plan_reduce(plan, x, y(:, 1), dim=2, op=bplg_max)
    call run_once(plan, x, y(:, 1))
    call expect(all(abs(y(:, 1) - maxval(x, 2)) <= 0), 'the greatest of each row')
  end subroutine

  ! The arrays are square, so that a line of coefficients would also fit the wrong dimension.
  subroutine recurs()
    real(dp) :: a(n, 2), b(n, n), h(n, n), wanted(0:n + 1, 0:n + 1), cube(2, 2, 2)
    integer :: i
    a = noise(n, 2)
    b = noise(n, n)
    wanted = 0
    do i = 1, n
      wanted(i, 1:n) = a(i, 1)*wanted(i - 1, 1:n) + b(i, :)
    end do
    call bplg_plan_recurrence(plan, a(:, 1), b, h)
    call run_once(plan, a(:, 1), b, h)
    call expect_small(h - wanted(1:n, 1:n), 'a line of coefficients lies along the recurrence')

    wanted(1:n, n + 1) = a(:, 2)
    do i = n, 1, -1
      wanted(1:n, i) = a(i, 1)*wanted(1:n, i + 1) + b(:, i)
    end do
    call bplg_plan_recurrence(plan, a(:, 1), b, initial=a(:, 2), dim=2, reverse=.true.)
    call run_once(plan, a(:, 1), b, a(:, 2))
    call expect_small(b - wanted(1:n, 1:n), 'a recurrence in place, backwards from initial values')

    cube = 0
    call bplg_plan_recurrence(plan, cube(:, :, 1), cube, stat=code, errmsg=message)
    call refused('a must be a scalar, or have rank 1 or that of h')
    call bplg_plan_recurrence(plan, 0.5d0, cube, initial=cube(:, 1, 1), stat=code, errmsg=message)
    call refused('initial must be')
    call bplg_plan_convolve(plan, cube, cube(:, :, 1), cube, stat=code, errmsg=message)
    call refused('a and b must have one rank')
  end subroutine

  subroutine convolves()
    real(dp) :: filter(3), down(m + 2, n), across(m, n + 2), full(m + 2, n)
    integer :: i
    filter = [1d0, -2d0, 0.5d0]
    down = 0
    across = 0
    do i = 1, 3
      down(i:i + m - 1, :) = down(i:i + m - 1, :) + filter(i)*x
      across(:, i:i + n - 1) = across(:, i:i + n - 1) + filter(i)*x
    end do
    call expect(all(bplg_convolved_shape(x, filter) == [m + 2, n]), 'convolved_shape')
    call expect(all(bplg_convolved_shape(x, filter, dims=2, mode=bplg_valid) == [m, n - 2]), 'a valid shape')
    call bplg_plan_convolve(plan, x, filter, full)
    call run_once(plan, x, filter, full)
    call expect_small(full - down, 'convolve')
    call bplg_plan_convolve(plan, x, filter, y, dims=2, mode=bplg_causal)
    call run_once(plan, x, filter, y)
    call expect_small(y - across(:, :n), 'a causal convolution')
    call bplg_plan_convolve_with(plan, x, filter, y, dims=2, mode=bplg_same)
    filter = 0
    call run_once(plan, x, y)
    call expect_small(y - across(:, 2:n + 1), 'convolve_with keeps its filter')
    call bplg_plan_convolve_with(plan, x, [0d0, 1d0], y, mode=bplg_circular)
    call run_once(plan, x, y)
    call expect_small(y - cshift(x, -1), 'a circular convolution')
  end subroutine
end program
