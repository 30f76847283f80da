"""The exchange with CuPy, PyTorch and JAX, on the simulator's memory, through stand-ins for the three."""

import json
import sys
from ctypes import byref, c_void_p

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
    assert set(cuda.streams_asked) == {cuda.stream}
    cuda.wait()
    assert simulator_count(simulator, "launch_count") == launched + 2
    assert_close(y.to_host(), scipy.fft.fft(scipy.fft.fft(X)))


@WITH_STREAMS
def test_the_default_stream_is_spelt_one(xp, cuda, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(cuda, "stream", 0)
        assert_close(bplg.fft.fft(xp.array(X)).to_host(), scipy.fft.fft(X))
    assert set(cuda.streams_asked) == {1}


@WITH_STREAMS
def test_result_and_workspace_come_from_the_librarys_allocator(xp, cuda, touched):
    bins = noise((256, 129), np.complex64)
    y = bplg.fft.irfft2(xp.array(bins))  # two passes, the first of which may not change the input
    assert_close(y.to_host(), scipy.fft.irfft2(bins))
    _, result, workspace = (address for address, _ in cuda.allocations)
    assert result == y.address
    assert workspace in touched()


@WITH_STREAMS
def test_a_call_can_be_captured_in_a_graph(xp, cuda):
    x, out = xp.array(X), xp.array(X)
    bplg.fft.fft(x, out=out)
    stream, graph, runnable = c_void_p(cuda.stream), c_void_p(), c_void_p()
    cuda.call("cuStreamBeginCapture_v2", stream, 0)
    bplg.fft.fft(x, out=out)
    cuda.call("cuStreamEndCapture", stream, byref(graph))
    cuda.call("cuGraphInstantiateWithFlags", byref(runnable), graph, c_void_p(0))
    x.fill(2 * X)
    cuda.call("cuGraphLaunch", runnable, stream)
    assert_close(out.to_host(), scipy.fft.fft(2 * X))
    cuda.call("cuGraphExecDestroy", runnable)
    cuda.call("cuGraphDestroy", graph)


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
        {"strides": (1, 16)},
        {"strides": (-16, 1), "offset": 240},
    ],
    ids=str,
)
def test_reads_each_form_that_a_producer_may_give(xp, attributes):
    x = xp.array(X).changed(**attributes)
    assert_close(bplg.fft.fft(x).to_host(), scipy.fft.fft(x.to_host()))


@ALL
def test_promotes_and_conjugates_with_the_librarys_own_functions(xp):
    assert_close(bplg.fft.hfft(xp.array(X)).to_host(), scipy.fft.hfft(X))
    halves = X.real.astype(np.float16)
    assert_close(bplg.fft.ihfft(xp.array(halves)).to_host(), scipy.fft.ihfft(halves))
    assert bplg.fft.rfft(xp.array(np.ones((0, 16), np.float32))).shape == (0, 9)
    widest = np.complex64 if xp.__name__ == "jax.numpy" else np.complex128
    assert bplg.fft.fft(xp.array(np.ones((0, 16), np.int32))).element == widest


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
def test_a_tensor_that_requires_gradients_raises_in_any_position(xp):
    plain = xp.array(X)
    tracked = plain.changed(requires_grad=True)
    for call in (
        lambda: bplg.fft.fft(tracked),
        lambda: bplg.fft.fft(plain, out=tracked),
        lambda: bplg.convolve(plain, tracked),
        lambda: bplg.scan(tracked),
        lambda: bplg.solve_tridiagonal(1, 4, 1, plain, shift=tracked),
    ):
        with pytest.raises(TypeError, match="requires gradients"):
            call()
    with scipy.fft.set_backend(bplg.fft), pytest.raises(TypeError, match="requires gradients"):
        scipy.fft.fft(tracked)
    with pytest.raises(TypeError, match="tangent"):
        bplg.fft.fft(plain.changed(tangent=plain))


@pytest.mark.parametrize("xp", ["torch"], indirect=True)
def test_a_lazy_conjugate_is_resolved_and_autograd_learns_of_a_write(xp):
    out = xp.array(X)
    bplg.fft.fft(xp.array(X).changed(lazily_conjugated=True), out=out)
    assert_close(out.to_host(), scipy.fft.fft(X.conj()))
    assert out.version == 1
    with pytest.raises(ValueError, match="conjugated"):
        bplg.fft.fft(xp.array(X), out=out.changed(lazily_conjugated=True))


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
