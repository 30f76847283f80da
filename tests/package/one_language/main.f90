! A user's program in Fortran. It fails on a wrong answer.
program main
  use bplg
  implicit none
  type(bplg_plan) :: plan
  integer :: x(3) = [3, 1, 2]
  call bplg_plan_scan(plan, x)
  call plan%execute(x)
  call plan%destroy()
  if (any(x /= [3, 4, 6])) error stop 'wrong'
end program
