! Each transform against the product with its matrix. The two dimensions differ in length.
program transforms
  use, intrinsic :: iso_fortran_env, only: int64
  use checks
  implicit none

  integer, parameter :: m = 6, n = 5
  type(bplg_plan) :: plan
  real(dp) :: x(m, n), y(m, n)

  x = noise(m, n)
  call complex_to_complex()
  call real_and_complex()
  call cosine_and_sine()
  call a_kind_for_each_dimension()
  call hartley()
  call walsh_and_number_theoretic()
  call expect(bplg_next_fast_len(101) == 105, 'next_fast_len')
  call expect(bplg_next_fast_len(101, real=.true.) == 108, 'next_fast_len of reals')

contains

  ! It is symmetric.
  function fourier(length) result(matrix)
    integer, intent(in) :: length
    complex(dp) :: matrix(length, length)
    integer :: j, k
    do concurrent(j=0:length - 1, k=0:length - 1)
      matrix(k + 1, j + 1) = exp(cmplx(0, -2*pi*j*k/length, dp))
    end do
  end function

  function matrix_of(kind, length) result(matrix)
    integer, intent(in) :: kind, length
    real(dp) :: matrix(0:length - 1, 0:length - 1), angle
    integer :: j, k
    do k = 0, length - 1
      do j = 0, length - 1
        angle = 2*pi*j*k/length
        select case (kind)
        case (bplg_r2hc); matrix(k, j) = merge(cos(angle), sin(angle), 2*k <= length)
        case (bplg_hc2r)
          matrix(k, j) = merge(1, 2, mod(2*j, length) == 0)*merge(cos(angle), sin(angle), 2*j <= length)
        case (bplg_dht); matrix(k, j) = cos(angle) + sin(angle)
        case (bplg_dct1); matrix(k, j) = merge(1, 2, mod(j, length - 1) == 0)*cos(pi*j*k/(length - 1))
        case (bplg_dct2); matrix(k, j) = 2*cos(pi*(j + 0.5d0)*k/length)
        case (bplg_dct3); matrix(k, j) = merge(1, 2, j == 0)*cos(pi*j*(k + 0.5d0)/length)
        case (bplg_dct4); matrix(k, j) = 2*cos(pi*(j + 0.5d0)*(k + 0.5d0)/length)
        case (bplg_dst1); matrix(k, j) = 2*sin(pi*(j + 1)*(k + 1)/(length + 1))
        case (bplg_dst2); matrix(k, j) = 2*sin(pi*(j + 0.5d0)*(k + 1)/length)
        case (bplg_dst3); matrix(k, j) = merge(1, 2, j == length - 1)*sin(pi*(j + 1)*(k + 0.5d0)/length)
        case default; matrix(k, j) = 2*sin(pi*(j + 0.5d0)*(k + 0.5d0)/length)
        end select
      end do
    end do
  end function

  subroutine complex_to_complex()
    complex(dp) :: z(m, n), w(m, n)
    real(dp) :: re(m, n), im(m, n), out_im(m, n)
    z = cmplx(x, noise(m, n), dp)
    call bplg_plan_fft(plan, z, w)
    call run_once(plan, z, w)
    call expect_small(abs(w - matmul(fourier(m), z)), 'fft is along the first dimension by default')
    call bplg_plan_fft(plan, z, w, dims=2, norm=bplg_ortho)
    call run_once(plan, z, w)
    call expect_small(abs(w - matmul(z, fourier(n))/sqrt(1d0*n)), 'fft along the second')
    w = z
    call bplg_plan_ifft(plan, w, dims=[1, 2], norm=bplg_forward)
    call run_once(plan, w)
    call expect_small(abs(w - matmul(conjg(fourier(m)), matmul(z, conjg(fourier(n))))), 'ifft in place')

    re = real(z)
    im = aimag(z)
    call bplg_plan_fft_split(plan, re, im, y, out_im, dims=2, norm=bplg_forward)
    call run_once(plan, re, im, y, out_im)
    call expect_small(abs(cmplx(y, out_im, dp) - matmul(z, fourier(n))/n), 'fft_split')
    call bplg_plan_ifft_split(plan, re, im, dims=2, norm=bplg_ortho)
    call run_once(plan, re, im)
    call expect_small(abs(cmplx(re, im, dp) - matmul(z, conjg(fourier(n)))/sqrt(1d0*n)), &
                      'ifft_split in place')
  end subroutine

  subroutine real_and_complex()
    complex(dp) :: whole(m, n), half(m/2 + 1, n), other_half(m, 3), padded(8, 4), bins(5, 4)
    real(dp) :: re(5, 4), im(5, 4), longer(8, 4), back(8, 4)
    whole = matmul(fourier(m), matmul(x, fourier(n)))
    call bplg_plan_rfft(plan, x, half, dims=[1, 2])
    call run_once(plan, x, half)
    call expect_small(abs(half - whole(:m/2 + 1, :)), 'rfft halves the first of dims')
    call bplg_plan_rfft(plan, x, other_half, dims=[2, 1], norm=bplg_forward)
    call run_once(plan, x, other_half)
    call expect_small(abs(other_half - whole(:, :3)/(m*n)), 'rfft with the second dimension first')
    call bplg_plan_irfft(plan, other_half, y, dims=[2, 1], norm=bplg_forward)
    call run_once(plan, other_half, y)
    call expect_small(y - x, 'irfft')

    padded = 0
    padded(:m, :) = x(:, :4)
    longer = real(padded)
    padded = matmul(fourier(8), matmul(padded, fourier(4)))
    call bplg_plan_rfft(plan, x, bins, dims=[1, 2], lengths=[8, 4])
    call run_once(plan, x, bins)
    call expect_small(abs(bins - padded(:5, :)), 'rfft with lengths')
    call bplg_plan_rfft_split(plan, x, re, im, dims=[1, 2], norm=bplg_forward, lengths=[8, 4])
    call run_once(plan, x, re, im)
    call expect_small(abs(cmplx(re, im, dp) - padded(:5, :)/32), 'rfft_split')
    call bplg_plan_irfft_split(plan, re, im, back, dims=[1, 2], norm=bplg_forward)
    call run_once(plan, re, im, back)
    call expect_small(back - longer, 'irfft_split')
  end subroutine

  subroutine cosine_and_sine()
    real(dp) :: expected(m, n)
    call bplg_plan_dct(plan, x, y)
    call run_once(plan, x, y)
    expected = matmul(matrix_of(bplg_dct2, m), x)
    call expect_small(y - expected, 'dct is of type 2 by default')
    call bplg_plan_dct(plan, x, y, orthogonalize=.true.)
    call run_once(plan, x, y)
    call expect_small(y(:1, :) - expected(:1, :)/sqrt(2d0), 'dct, orthogonalized')
    call bplg_plan_dct(plan, x, y, norm=bplg_ortho, orthogonalize=.false.)
    call run_once(plan, x, y)
    call expect_small(y - expected/sqrt(2d0*m), 'dct, not orthogonalized')
    call bplg_plan_dct(plan, x, y, dims=2, type=4)
    call run_once(plan, x, y)
    call expect_small(y - matmul(x, matrix_of(bplg_dct4, n)), 'dct of type 4')

    call bplg_plan_idct(plan, x, y, dims=2, type=3, norm=bplg_ortho, orthogonalize=.false.)
    call run_once(plan, x, y)
    call expect_small(y - matmul(x, transpose(matrix_of(bplg_dct2, n)))/sqrt(2d0*n), 'idct')
    call bplg_plan_dst(plan, x, y, dims=2, type=3, norm=bplg_ortho, orthogonalize=.false.)
    call run_once(plan, x, y)
    call expect_small(y - matmul(x, transpose(matrix_of(bplg_dst3, n)))/sqrt(2d0*n), 'dst')
    call bplg_plan_idst(plan, y, dims=2, type=3, norm=bplg_ortho, orthogonalize=.false.)
    call run_once(plan, y)
    call expect_small(y - x, 'idst')
  end subroutine

  subroutine a_kind_for_each_dimension()
    integer :: kind
    do kind = bplg_r2hc, bplg_dst4
      call bplg_plan_r2r(plan, x, y, [kind, bplg_dct2])
      call run_once(plan, x, y)
      call expect_small(y - matmul(matrix_of(kind, m), matmul(x, transpose(matrix_of(bplg_dct2, n)))), 'r2r')
    end do
    call bplg_plan_r2r(plan, x, y, [bplg_r2hc], dims=2, norm=bplg_forward)
    call run_once(plan, x, y)
    call expect_small(y - matmul(x, transpose(matrix_of(bplg_r2hc, n)))/n, 'r2r along the second')
    call bplg_plan_ir2r(plan, x, y, [bplg_r2hc, bplg_dst2], dims=[2, 1], norm=bplg_forward)
    call run_once(plan, x, y)
    call expect_small(y - matmul(matrix_of(bplg_dst3, m), matmul(x, transpose(matrix_of(bplg_hc2r, n)))), &
                      'ir2r')
  end subroutine

  subroutine hartley()
    complex(dp) :: whole(m, n)
    whole = matmul(fourier(m), matmul(x, fourier(n)))
    call bplg_plan_dht(plan, x, y, dims=[1, 2])
    call run_once(plan, x, y)
    call expect_small(y - (real(whole) - aimag(whole)), 'dht')
    call bplg_plan_dht(plan, x, y, dims=[1, 2], norm=bplg_forward, separable=.true.)
    call run_once(plan, x, y)
    call expect_small(y - matmul(matrix_of(bplg_dht, m), matmul(x, matrix_of(bplg_dht, n)))/(m*n), &
                      'separable dht')
    call bplg_plan_idht(plan, y, dims=[1, 2], norm=bplg_forward, separable=.true.)
    call run_once(plan, y)
    call expect_small(y - x, 'idht')
  end subroutine

  ! Modulo 17, the least primitive root is 3. It gives 13 as the fourth root of unity, and 6 gives 4.
  subroutine walsh_and_number_theoretic()
    integer :: k(2, 4), out(2, 4), powers(0:3, 0:3), i, j
    real(dp) :: hadamard(0:3, 0:3)
    do concurrent(i=0:3, j=0:3)
      hadamard(i, j) = (-1)**popcnt(iand(i, j))
      powers(i, j) = mod(4**(i*j), 17)
    end do
    call bplg_plan_wht(plan, x(:, :4), y(:, :4), dims=2, scale=0.5d0)
    call run_once(plan, x(:, :4), y(:, :4))
    call expect_small(y(:, :4) - matmul(x(:, :4), hadamard)/2, 'wht')

    k = reshape([3, 1, 4, 1, 5, 9, 2, 6], [2, 4])
    call bplg_plan_ntt(plan, k, out, 17_int64, dims=2, generator=6_int64)
    call run_once(plan, k, out)
    call expect(all(out == mod(matmul(k, powers), 17)), 'ntt')
    call bplg_plan_intt(plan, out, modulus=17_int64, dims=2, generator=6_int64)
    call run_once(plan, out)
    call expect(all(out == k), 'intt')
    call bplg_plan_ntt(plan, k, out, 17_int64, dims=2)
    call run_once(plan, k, out)
    call expect(all(out == mod(matmul(k, powers**3), 17)), 'ntt with the least root')
  end subroutine
end program
