! The one kind of section that the compiler copies for a call. The result must come back.
program components
  use checks
  implicit none

  type cell
    integer :: label = 7, count = 1
  end type
  type(cell) :: cells(3)
  type(bplg_plan) :: plan

  call bplg_plan_scan(plan, cells%count)
  call plan%execute(cells%count)
  call plan%destroy()
  call expect(all(cells%count == [1, 2, 3]) .and. all(cells%label == 7), 'a section of components')
end program
