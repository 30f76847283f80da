"""The exchange with CuPy, PyTorch and JAX, on the simulator's memory, through stand-ins for the three."""

import contextlib
import functools
import gc
import json
import sys
import weakref

import dlpack
import numpy as np
import pytest
import scipy.fft
import stand_ins
from stand_ins import simulator_count
from support import assert_close, noise

import bplg

ALL = pytest.mark.parametrize("xp", ["cupy", "torch", "jax"], indirect=True)
WITH_STREAMS = pytest.mark.parametrize("xp", ["cupy", "torch"], indirect=True)
X = noise((16, 16), np.complex64)  # one shape, so that few kernels are compiled


@pytest.fixture
def cuda(simulator):
    gpu = stand_ins.Gpu(simulator)
    yield gpu
    gpu.close()
    for export in gpu.exports:
        assert export.deletions == export.used, (
            "a consumer calls the deleter once, and only if it took the tensor"
        )


@pytest.fixture
def xp(request, cuda, monkeypatch):
    name = getattr(request, "param", "cupy")
    module = getattr(stand_ins, name)(cuda)
    monkeypatch.setitem(sys.modules, module.__name__, module)
    return module


@pytest.fixture
def touched(tmp_path, monkeypatch):
    """Gives the addresses of the allocations that kernels have used so far."""
    report = tmp_path / "launches"
    monkeypatch.setenv("BPLG_SIM_REPORT", str(report))
    return lambda: {
        allocation["address"]
        for line in report.read_text().splitlines()
        for allocation in json.loads(line)["allocations"]
    }


@ALL
def test_kernels_use_the_arrays_own_memory_and_the_result_is_of_its_kind(xp, cuda, touched):
    x = xp.array(X)
    y = bplg.fft.fft(x)
    assert type(y) is type(x)
    assert_close(y.to_host(), scipy.fft.fft(X))
    assert {x.address, y.address} <= touched()
    assert all(export.used for export in cuda.exports)
    assert np.array_equal(x.to_host(), X)


@WITH_STREAMS
def test_work_is_queued_in_the_current_stream_and_nothing_waits(xp, cuda, simulator):
    x = xp.array(X)
    bplg.fft.fft(x).to_host()
    launched = simulator_count(simulator, "launch_count")
    y = bplg.fft.fft(bplg.fft.fft(x))
    assert simulator_count(simulator, "launch_count") == launched
    assert cuda.streams_made_to_wait == []
    cuda.wait()
    assert simulator_count(simulator, "launch_count") == launched + 2
    assert_close(y.to_host(), scipy.fft.fft(scipy.fft.fft(X)))


@WITH_STREAMS
def test_the_default_stream_needs_no_event_either(xp, cuda, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(cuda, "stream", 0)
        assert_close(bplg.fft.fft(xp.array(X)).to_host(), scipy.fft.fft(X))
    assert cuda.streams_made_to_wait == []


@pytest.mark.parametrize("xp", ["jax"], indirect=True)
def test_a_library_that_hides_its_stream_makes_ours_wait_for_the_input(xp, cuda):
    bplg.fft.fft(xp.array(X))  # planning might wait, and so hide a race
    assert_close(bplg.fft.fft(xp.array(2 * X)).to_host(), scipy.fft.fft(2 * X))
    assert set(cuda.streams_made_to_wait) == {1}


@WITH_STREAMS
def test_result_and_workspace_come_from_the_librarys_allocator(xp, cuda, touched):
    bins = noise((256, 129), np.complex64)
    y = bplg.fft.irfft2(xp.array(bins))  # two passes, the first of which may not change the input
    assert_close(y.to_host(), scipy.fft.irfft2(bins))
    _, result, workspace = (address for address, _ in cuda.allocations)
    assert result == y.address
    assert workspace in touched()


@ALL
def test_a_call_lets_go_of_its_input_without_a_garbage_collection(xp):
    x = xp.array(X)
    watched = weakref.ref(x)
    gc.disable()
    try:
        bplg.fft.fft(x)
        del x
        assert watched() is None
    finally:
        gc.enable()


@WITH_STREAMS
def test_a_call_can_be_captured_in_a_graph(xp, cuda):
    x, out = xp.array(X), xp.array(X)
    bplg.fft.fft(x, out=out)
    with cuda.captured() as launch:
        bplg.fft.fft(x, out=out)
    bplg.clear_caches()  # the graph still needs its plan
    x.fill(2 * X)
    launch()
    assert_close(out.to_host(), scipy.fft.fft(2 * X))


@WITH_STREAMS
def test_inputs_results_and_workspace_may_be_memory_that_the_graph_allocates(xp, cuda):
    bins = noise((256, 129), np.complex64)
    x = xp.array(bins)
    with cuda.captured() as launch:
        y = bplg.fft.irfft2(bplg.fft.fft(x, axis=0))
    launch()
    assert_close(y.to_host(), scipy.fft.irfft2(scipy.fft.fft(bins, axis=0)))


@pytest.mark.parametrize("xp", ["jax"], indirect=True)
def test_an_immutable_array_is_never_written_and_our_result_is_freed_by_its_deleter(xp, cuda, simulator):
    x = xp.array(X)
    bplg.fft.fft(x, overwrite_x=True)
    assert np.array_equal(x.to_host(), X)
    with pytest.raises(TypeError, match="out="):
        bplg.fft.fft(x, out=x)
    live = []
    for _ in range(6):
        bplg.fft.fft(x)
        cuda.imports.pop().release()
        live.append(simulator_count(simulator, "live_allocations"))
    assert live[-1] <= live[1]


@pytest.mark.parametrize(
    "attributes",
    [
        {"major": 0},
        {"flags": dlpack.READ_ONLY},
        {"device_type": dlpack.CUDA_MANAGED},
        {"strides": (8, 128)},
    ],
    ids=str,
)
def test_reads_each_form_that_a_producer_may_give(xp, attributes):
    x = xp.array(X).changed(**attributes)
    assert_close(bplg.fft.fft(x).to_host(), scipy.fft.fft(x.to_host()))


@pytest.mark.parametrize("xp", ["cupy", "jax"], indirect=True)  # PyTorch has no negative strides
@pytest.mark.parametrize("slices", [np.s_[::-1], np.s_[:, ::-1], np.s_[::-2, ::-3]], ids=str)
@pytest.mark.parametrize("dtype", [np.float32, np.complex64, np.complex128])
def test_a_reversed_view_is_read_where_it_lies(xp, touched, slices, dtype):
    values = noise((4, 6), dtype)
    x = xp.array(values)[slices]
    assert_close(bplg.fft.fft(x).to_host(), scipy.fft.fft(values[slices]))
    assert x.address in touched()


def test_a_reversed_view_is_written_where_it_lies(xp):
    values = noise((4, 6), np.complex64)
    out = xp.array(values)
    bplg.fft.fft(xp.array(values), out=out[:, ::-1])
    assert_close(out.to_host()[:, ::-1], scipy.fft.fft(values))


def test_a_stride_that_cupy_would_round_is_refused(xp):
    pairs = xp.array(X).changed(shape=(16, 2), strides=(20, 8))  # of floats[:, :4].view(complex64)
    with pytest.raises(ValueError, match="20 bytes"):
        bplg.fft.fft(pairs)


@ALL
def test_promotes_and_conjugates_with_the_librarys_own_functions(xp):
    assert_close(bplg.fft.hfft(xp.array(X)).to_host(), scipy.fft.hfft(X))
    halves = X.real.astype(np.float16)
    assert_close(bplg.fft.ihfft(xp.array(halves)).to_host(), scipy.fft.ihfft(halves))
    assert bplg.fft.rfft(xp.array(np.ones((0, 16), np.float32))).shape == (0, 9)
    widest = np.complex64 if xp.__name__ == "jax" else np.complex128
    assert bplg.fft.fft(xp.array(np.ones((0, 16), np.int32))).element == widest


@ALL
def test_integers_on_a_gpu_are_never_rounded(xp):
    dtype, exact = (np.int32, 2**24) if xp.__name__ == "jax" else (np.int64, 2**53)
    assert bplg.wht(xp.array(dtype([exact + 2, exact]))).to_host()[1] == 2
    for value in (exact + 1, -exact - 1, np.iinfo(dtype).max):
        with pytest.raises(bplg.ArgumentError, match="would round"):
            bplg.wht(xp.array(dtype([value, exact])))


@WITH_STREAMS
def test_sums_of_integers_on_a_gpu_widen(xp):
    x = xp.array(np.int32([2**30] * 3))
    assert bplg.scan(x).to_host().tolist() == [2**30, 2**31, 3 * 2**30]
    assert bplg.scan(x, dtype=x.dtype).to_host().tolist() == [2**30, -(2**31), -(2**30)]


@pytest.mark.parametrize("xp", ["jax"], indirect=True)
def test_without_64_bit_types_integers_wrap_only_on_request(xp):
    assert bplg.scan(xp.array(np.int32([2**30, 2**30 - 1, -5]))).to_host()[1] == 2**31 - 1
    x = xp.array(np.int32([2**30] * 3))
    assert bplg.scan(x, dtype=xp.int32).to_host().tolist() == [2**30, -(2**31), -(2**30)]
    with pytest.raises(bplg.ArgumentError, match="overflow int32"):
        bplg.scan(x)
    with pytest.raises(bplg.ArgumentError, match="would wrap"):
        bplg.convolve(x, [2**32 + 1])


@ALL
def test_host_operands_join_the_device_array(xp):
    rows = xp.array(np.float32([[1, 2, 3, 4], [0, 0, 0, 1]]))
    result = bplg.convolve(rows, np.float32([1, 10]), "circular", -1)
    assert_close(result.to_host(), np.float32([[41, 12, 23, 34], [10, 0, 0, 1]]))


@ALL
def test_a_solve_keeps_its_statuses_on_the_device_or_raises_for_them(xp):
    diagonal, rhs = xp.array(np.float32([[2, 3], [1, 1]])), xp.array(np.float32([[4, 7], [1, 2]]))
    x, status = bplg.solve_tridiagonal(1, diagonal, 1, rhs, return_status=True)
    assert status.to_host().tolist() == [0, 2]
    assert_close(x.to_host()[0], np.float32([1, 2]))
    with pytest.raises(np.linalg.LinAlgError, match=r"system \[1\] is singular"):
        bplg.solve_tridiagonal(1, diagonal, 1, rhs)


@WITH_STREAMS
def test_overwrite_x_allocates_nothing_but_spares_a_read_only_array(xp, cuda):
    x = xp.array(X)
    assert bplg.fft.fft(x, overwrite_x=True) is x
    assert len(cuda.allocations) == 1
    assert_close(x.to_host(), scipy.fft.fft(X))
    frozen = xp.array(X).changed(flags=dlpack.READ_ONLY)
    bplg.fft.fft(frozen, overwrite_x=True)
    assert np.array_equal(frozen.to_host(), X)


@pytest.mark.parametrize("xp", ["torch"], indirect=True)
def test_a_lazy_conjugate_is_resolved_and_autograd_learns_of_a_write(xp):
    out = xp.array(X)
    bplg.fft.fft(xp.array(X).changed(lazily_conjugated=True), out=out)
    assert_close(out.to_host(), scipy.fft.fft(X.conj()))
    assert out.version == 1
    with pytest.raises(ValueError, match="conjugated"):
        bplg.fft.fft(xp.array(X), out=out.changed(lazily_conjugated=True))


@WITH_STREAMS
@pytest.mark.parametrize("own_stream", [True, False])
def test_an_fft_makes_at_most_6_driver_calls_and_a_solve_12(xp, cuda, simulator, monkeypatch, own_stream):
    def driver_calls(call):
        call()  # plans
        before, allocated = simulator_count(simulator, "call_count"), len(cuda.allocations)
        call()
        return simulator_count(simulator, "call_count") - before - (len(cuda.allocations) - allocated)

    with monkeypatch.context() as patch:
        if not own_stream:
            patch.setattr(cuda, "stream", 0)
        x = xp.array(X)
        lower, diagonal, upper, rhs, out = (xp.array(X.real + shift) for shift in (0, 9, 0, 0, 0))
        assert driver_calls(lambda: bplg.fft.fft(x)) <= 6
        solve = functools.partial(bplg.solve_tridiagonal, lower, diagonal, upper, rhs, return_status=True)
        assert driver_calls(solve) <= 12
        assert driver_calls(lambda: solve(shift=rhs[:, :1], out=out)) <= 12


@WITH_STREAMS
@pytest.mark.parametrize("capturing", [False, True])
def test_host_memory_that_claims_to_be_on_the_gpu_is_refused_by_a_cached_plan(xp, cuda, capturing):
    x, host = xp.array(X), X.copy()
    bplg.fft.fft(x)
    impostor = x.changed(address=host.ctypes.data)
    with cuda.captured() if capturing else contextlib.nullcontext() as launch:
        with pytest.raises(ValueError, match="the input is viewed as GPU memory, but is not"):
            bplg.fft.fft(impostor)
        with pytest.raises(ValueError, match="the output is viewed as GPU memory, but is not"):
            bplg.fft.fft(x, out=impostor)
    if capturing:
        launch()


def test_what_cannot_be_exchanged_is_refused_by_name(xp, cuda, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", stand_ins.torch(cuda))
    x = xp.array(X)
    tracer = type("Tracer", (), {"__dlpack__": None, "__array_namespace__": lambda self: sys})()
    for call, error, words in (
        (lambda: bplg.fft.fft(x.changed(major=2)), ValueError, "version 2"),
        (lambda: bplg.fft.fft(x.changed(device_type=dlpack.ROCM)), TypeError, "device type 10"),
        (lambda: bplg.fft.fft(x, out=xp.array(X).changed(flags=dlpack.READ_ONLY)), ValueError, "read-only"),
        (lambda: bplg.fft.fft(x, out=X.copy()), TypeError, "array of cupy"),
        (lambda: bplg.fft.fft(x, device="cpu"), ValueError, "data is on cuda:0"),
        (lambda: bplg.convolve(x, sys.modules["torch"].array(X)), TypeError, "one library"),
        (lambda: bplg.convolve(x, x.changed(device_type=dlpack.CPU)), ValueError, "different devices"),
        (lambda: bplg.fft.fft(stand_ins.DeviceArray.of(cuda, X)), TypeError, "from_dlpack"),
        (lambda: bplg.fft.fft(tracer), TypeError, "outside jit"),
    ):
        with pytest.raises(error, match=words):
            call()


@ALL
def test_a_plan_runs_on_the_librarys_arrays_and_making_it_runs_nothing(xp, cuda, simulator):
    bins = noise((256, 129), np.complex64)  # which needs a workspace
    example = xp.array(0 * bins)
    watched, launched = weakref.ref(example), simulator_count(simulator, "launch_count")
    plan = bplg.plan(bplg.fft.irfft2, example)
    del example
    cuda.call("cuCtxSynchronize")
    assert watched() is None and simulator_count(simulator, "launch_count") == launched
    bplg.clear_caches()
    x = xp.array(bins)
    y = plan(x)
    assert type(y) is type(x) and bplg.cache_bytes() == 0
    assert_close(y.to_host(), scipy.fft.irfft2(bins))
    with pytest.raises(bplg.ArgumentError, match=r"made for .* on cuda:0\), but is given .* on cpu"):
        plan(bins)


@ALL
def test_a_plan_holds_all_that_a_solve_or_a_checked_scan_of_integers_needs(xp):
    integers, rhs = xp.array(np.int32([1, 2, 3])), xp.array(np.float32([4, 8, 8]))
    scan, solve = bplg.plan(bplg.scan, integers), bplg.plan(bplg.solve_tridiagonal, 0, 1, 0, rhs)
    bplg.clear_caches()
    assert scan(integers).to_host().tolist() == [1, 3, 6]
    assert_close(solve(1, 2, 1, rhs).to_host(), np.float32([1, 2, 3]))
    assert bplg.cache_bytes() == 0


@WITH_STREAMS
def test_a_plans_first_call_can_be_captured_and_the_graph_outlives_the_plan(xp, cuda):
    bins = noise((256, 129), np.complex64)
    x = xp.array(bins)
    plan = bplg.plan(bplg.fft.irfft2, x)
    with cuda.captured() as launch:
        y = plan(x)
    assert cuda.allocations[-2][0] == y.address  # and the last is the workspace
    del plan
    bplg.clear_caches()
    launch()
    assert_close(y.to_host(), scipy.fft.irfft2(bins))
