! Device memory and streams, as OpenACC and CUDA Fortran hand them over, on the simulator.
program device
  use, intrinsic :: iso_c_binding
  use checks
  implicit none

  interface
    integer(c_int) function allocate_on_device(address, bytes) bind(c, name='cudaMalloc')
      import
      type(c_ptr) :: address
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function copy(to, from, bytes, direction) bind(c, name='cudaMemcpy')
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: direction
    end function
    integer(c_int) function create_stream(stream) bind(c, name='cudaStreamCreate')
      import
      integer(c_intptr_t) :: stream
    end function
    integer(c_int) function begin_capture(stream, mode) bind(c, name='cudaStreamBeginCapture')
      import
      integer(c_intptr_t), value :: stream
      integer(c_int), value :: mode
    end function
    integer(c_int) function end_capture(stream, graph) bind(c, name='cudaStreamEndCapture')
      import
      integer(c_intptr_t), value :: stream
      type(c_ptr) :: graph
    end function
    integer(c_int) function instantiate(executable, graph, flags) bind(c, name='cudaGraphInstantiate')
      import
      type(c_ptr) :: executable
      type(c_ptr), value :: graph
      integer(c_long_long), value :: flags
    end function
    integer(c_int) function launch(executable, stream) bind(c, name='cudaGraphLaunch')
      import
      type(c_ptr), value :: executable
      integer(c_intptr_t), value :: stream
    end function
  end interface

  integer, parameter :: to_device = 1, to_host = 2
  integer, target :: host(8, 3)
  integer :: expected(8, 3), i
  integer, pointer :: on_device(:, :)  ! as an array is inside host_data: the host must not read it
  type(c_ptr) :: address, graph, executable
  integer(c_intptr_t) :: stream
  type(bplg_plan) :: plan

  call expect(bplg_device_count(bplg_cuda) > 0, 'there is a device')
  host = reshape([(i, i=1, size(host))], shape(host))
  expected = host

  call bplg_plan_scan(plan, host, device=bplg_device(bplg_cuda))
  call expect(index(plan%explain(), 'device: cuda:0') == 1, 'the plan is for the device')
  call run_once(plan, host)
  call scan_expected()
  call expect(all(host == expected), 'a host array is copied there and back')

  call expect(allocate_on_device(address, c_sizeof(host)) == 0, 'cudaMalloc')
  call expect(copy(address, c_loc(host), c_sizeof(host), to_device) == 0, 'cudaMemcpy')
  call c_f_pointer(address, on_device, shape(host))
  call bplg_plan_scan(plan, bplg_on_device(on_device))
  call plan%execute(on_device)
  call scan_expected()
  call expect_on_device('an array that is declared to be on the device')
  call plan%execute(host, stat=code, errmsg=message)
  call refused('GPU memory, but is not')
  call plan%destroy()

  ! Work in any other stream would run once, at once, and not with each launch of the graph.
  call bplg_plan_scan(plan, bplg_array(c_null_ptr, bplg_int32, shape(host), bplg_device(bplg_cuda)))
  call expect(create_stream(stream) == 0, 'cudaStreamCreate')
  call expect(begin_capture(stream, 0) == 0, 'cudaStreamBeginCapture')
  call plan%execute(bplg_array(address, bplg_int32, shape(host), bplg_device(bplg_cuda)), stream=stream)
  call expect(end_capture(stream, graph) == 0, 'cudaStreamEndCapture')
  call expect(instantiate(executable, graph, 0_c_long_long) == 0, 'cudaGraphInstantiate')
  do i = 1, 2
    call expect(launch(executable, stream) == 0, 'cudaGraphLaunch')
    call scan_expected()
  end do
  call expect_on_device('an address, in a stream')
  call plan%destroy()

  call bplg_plan_scan(plan, bplg_on_device(host, bplg_device(bplg_cuda, 999)), stat=code, errmsg=message)
  call refused('999', bplg_error_device)

contains

  subroutine scan_expected()
    integer :: row
    do row = 2, size(expected, 1)
      expected(row, :) = expected(row, :) + expected(row - 1, :)
    end do
  end subroutine

  subroutine expect_on_device(what)
    character(*), intent(in) :: what
    call expect(copy(c_loc(host), address, c_sizeof(host), to_host) == 0, 'cudaMemcpy')
    call expect(all(host == expected), what)
  end subroutine
end program
