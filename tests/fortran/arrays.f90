! The kinds of array that the module takes, and what each mistake gives. With an argument, it makes one
! mistake that has no stat.
program arrays
  use, intrinsic :: iso_c_binding
  use checks
  implicit none

  type(bplg_plan) :: plan
  real(dp), target :: x(6, 5), y(6, 5)

  x = noise(6, 5)
  y = 0
  if (command_argument_count() > 0) call bplg_plan_dct(plan, x, dims=3)
  call sections_are_used_where_they_lie()
  call every_type_and_rank_is_taken()
  call an_address_may_stand_for_an_array()
  call another_layout_is_refused()
  call a_bad_argument_is_refused_in_fortrans_terms()
  call a_workspace_may_be_lent()
  call a_plan_dies_once()

contains

  subroutine sections_are_used_where_they_lie()
    real(dp) :: field(-1:8, 0:6, 3), before(-1:8, 0:6, 3)
    integer :: j
    field = 7
    before = field
    call bplg_plan_scan(plan, x(6:1:-2, :), field(0:6:3, 5:1:-1, 2), dims=2)
    call run_once(plan, x(6:1:-2, :), field(0:6:3, 5:1:-1, 2))
    do j = 1, 5
      before(0:6:3, 6 - j, 2) = sum(x(6:1:-2, :j), 2)
    end do
    call expect_small(reshape(field - before, [70, 3]), 'strided and reversed sections')

    do j = 1, 3, 2  ! with 2, gfortran would describe an assumed-size array
      call bplg_plan_scan(plan, x(:, 4:j), y(:, 5:1))
      call run_once(plan, x(:, 4:j), y(:, 5:1))
      call bplg_plan_scan(plan, x(4:j, :), y(5:1, :), dims=2)
      call run_once(plan, x(4:j, :), y(5:1, :))
    end do
    call expect(all(abs(y) <= 0), 'an empty section is left alone')
  end subroutine

  subroutine every_type_and_rank_is_taken()
    complex :: z(3)
    integer(c_int64_t) :: deep(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3)
    z = (1, 2)
    call bplg_plan_scan(plan, z)
    call run_once(plan, z)
    call expect(abs(z(3) - (3, 6)) <= 0, 'complex in single precision')
    deep = 2_c_int64_t**40
    call bplg_plan_scan(plan, deep, dims=15)
    call run_once(plan, deep)
    call expect(all([deep] == 2_c_int64_t**40*[1, 1, 2, 2, 3, 3]), '64-bit integers of rank 15')
  end subroutine

  subroutine an_address_may_stand_for_an_array()
    type(bplg_array) :: turned
    turned = bplg_array(c_loc(x), bplg_float64, [5, 6], strides=[6, 1])
    call bplg_plan_reduce(plan, turned, y(:, 1))
    call run_once(plan, turned, y(:, 1))
    call expect_small(y(:, :1) - reshape(sum(x, 2), [6, 1]), 'an address with strides')
    call bplg_plan_reduce(plan, bplg_array(c_null_ptr, bplg_float64, shape(x, c_int64_t)), y(1, :))
    call run_once(plan, x, y(1, :))
    call expect_small(y(:1, :) - reshape(sum(x, 1), [1, 5]), 'a plan made before its array')
    call bplg_plan_scan(plan, bplg_array(c_loc(x), 0, [5]), stat=code, errmsg=message)
    call refused('in must be real or complex')
    call bplg_plan_scan(plan, bplg_array(c_loc(x), bplg_float64, [5, 6], strides=[1]), stat=code, &
                        errmsg=message)
    call refused('needs a stride for each')
  end subroutine

  subroutine another_layout_is_refused()
    real(dp) :: dense(4, 5)
    real :: single(6, 5)
    y = 0
    dense = 0
    single = 0
    call bplg_plan_dct(plan, x(:4, :), y(:4, :))
    call plan%execute(x(:4, :), dense, stat=code, errmsg=message)
    call refused('out is float64 of shape (4, 5) and strides (1, 4), but the plan was made for '// &
                 'float64 of shape (4, 5) and strides (1, 6)')
    call plan%execute(x(:5, :), y(:4, :), stat=code, errmsg=message)
    call refused('in is float64 of shape (5, 5)')
    call plan%execute(single(:4, :), y(:4, :), stat=code, errmsg=message)
    call refused('in is float32')
    call plan%execute(x(:4, 1), y(:4, :), stat=code, errmsg=message)
    call refused('in is float64 of shape (4)')
    call plan%execute(bplg_on_device(x(:4, :)), y(:4, :), stat=code, errmsg=message)
    call refused('on a CUDA device')
    call plan%execute(.true., y(:4, :), stat=code, errmsg=message)
    call refused('in must be real or complex')
    call plan%execute(y(:4, :), stat=code, errmsg=message)
    call refused('the plan takes the arrays (in, out), but got 1')
    call plan%execute(y(2:5, :), y(:4, :), stat=code, errmsg=message)
    call refused('overlaps')
    call plan%execute(x(:4, :), y(:4, :), threads=-3, stat=code, errmsg=message)
    call refused('-3')
    call expect(all(abs(y) <= 0) .and. all(abs(dense) <= 0), 'a call that is refused writes nothing')
    message = 'kept'
    call plan%execute(x(3:, :), y(3:, :), threads=2, stat=code, errmsg=message)
    call expect(code == bplg_ok .and. message == 'kept', 'the same layout at another address')
    call plan%destroy()
  end subroutine

  subroutine a_bad_argument_is_refused_in_fortrans_terms()
    logical :: truths(3)
    integer :: listed(2)
    listed = 2
    call bplg_plan_dct(plan, x, dims=0, stat=code, errmsg=message)
    call refused('dimension 0 is out of range for an array of rank 2')
    call bplg_plan_dct(plan, x, dims=listed, stat=code, errmsg=message)
    call refused('dimension 2 is repeated; each dimension may')
    call bplg_plan_dct(plan, x, dims=listed(:0), stat=code, errmsg=message)
    call refused('dims must be')
    call bplg_plan_dct(plan, x, y(:, :4), stat=code, errmsg=message)
    call refused('input of shape (6, 5) needs an output of shape (6, 5), but got (6, 4); only the '// &
                 'transformed dimensions')
    call bplg_plan_dct(plan, x, type=0, stat=code, errmsg=message)
    call refused('type must be from 1 to 4')
    call bplg_plan_wht(plan, x(:4, :), scale=0d0, stat=code, errmsg=message)
    call refused('scale cannot be 0')
    call bplg_plan_dct(plan, x, norm=9, stat=code, errmsg=message)
    call refused('norm is 9')
    truths = .true.
    call bplg_plan_sort(plan, truths, stat=code, errmsg=message)
    call refused('in must be real or complex')
    call with_assumed_size(x)
    call expect(.not. plan%exists(), 'a planner that fails makes no plan')
  end subroutine

  subroutine with_assumed_size(old)
    real(dp) :: old(6, *)
    call bplg_plan_dct(plan, old, stat=code, errmsg=message)
    call refused('in is an assumed-size array')
  end subroutine

  subroutine a_workspace_may_be_lent()
    complex(dp) :: modes(4, 5)
    integer(c_int8_t), allocatable :: room(:)
    integer(c_size_t) :: bytes
    modes = 1
    call bplg_plan_irfft(plan, modes, y, dims=[1, 2])
    bytes = plan%workspace_bytes()
    call expect(index(plan%explain(), 'device: cpu') == 1, 'explain')
    call expect(index(plan%explain(), new_line('a'), back=.true.) == len(plan%explain()), 'its end')
    allocate (room(2*bytes), source=-1_c_int8_t)
    call plan%execute(modes, y, workspace=room(:bytes - 1), stat=code, errmsg=message)
    call refused('but the plan needs')
    call plan%execute(modes, y, workspace=room(::2), stat=code, errmsg=message)
    call refused('contiguous')
    call plan%execute(modes, y, workspace=room(:bytes))
    call expect(any(room(:bytes) /= -1) .and. all(room(bytes + 1:) == -1), 'the workspace is used')
    call expect(abs(y(1, 1) - 1) < 1d-15, 'irfft in a lent workspace')
    call plan%destroy()
  end subroutine

  subroutine a_plan_dies_once()
    type(bplg_plan) :: copy, unmade
    call unmade%execute(x, stat=code, errmsg=message)
    call refused('has not been made', bplg_error_handle)
    call expect(unmade%workspace_bytes(stat=code, errmsg=message) == 0, 'no workspace')
    call refused('has not been made', bplg_error_handle)
    call expect(len(unmade%explain(stat=code, errmsg=message)) == 0, 'no explanation')
    call refused('has not been made', bplg_error_handle)
    call bplg_plan_dct(plan, x)
    copy = plan
    call expect(plan%exists(), 'a plan exists')
    call plan%destroy()
    call expect(.not. plan%exists(), 'a destroyed plan does not exist')
    call plan%destroy(stat=code, errmsg=message)
    call refused('is null', bplg_error_handle)
    call copy%execute(x, stat=code, errmsg=message)
    call refused('has been destroyed', bplg_error_handle)
    call copy%destroy(stat=code)
  end subroutine
end program
