"""Host arrays sent to an OpenCL device, and PyOpenCL's own. The oracles are NumPy and SciPy."""

import os

import numpy as np
import pytest
import scipy.fft

import bplg

if os.environ.get("BPLG_TEST_OPENCL") != "1":
    pytest.skip("BPLG_TEST_OPENCL=1 runs these, on opencl:0", allow_module_level=True)

import pyopencl as cl
import pyopencl.array as cla

# Intel's runtime logs every build, and PyOpenCL warns of any log.
pytestmark = pytest.mark.filterwarnings("ignore::pyopencl.CompilerWarning")

X = np.random.default_rng(5).uniform(-1, 1, (6, 16)).astype(np.float32)


def close(actual, expected):
    assert isinstance(actual, cla.Array)
    np.testing.assert_allclose(actual.get(), expected, atol=1e-5)


@pytest.fixture(scope="module")
def context():
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    return cl.Context([next(d for d in devices if d.name.strip() == bplg.opencl_name())])


@pytest.fixture(scope="module")
def queue(context):
    return cl.CommandQueue(context)


def test_host_arrays_go_there_and_back():
    assert bplg.opencl_count() > 0
    assert bplg.why_no_opencl() == ""
    np.testing.assert_allclose(bplg.fft.rfft(X, device="opencl"), np.fft.rfft(X), atol=1e-5)
    assert "device: opencl:0" in bplg.plan(bplg.fft.rfft, X, device="opencl:0").explain()
    with pytest.raises(bplg.DeviceError, match="no opencl:99"):
        bplg.fft.rfft(X, device="opencl:99")


def test_a_view_with_an_offset_and_gaps_is_read_and_written_where_it_lies(queue):
    x, y = cla.to_device(queue, X), cla.zeros(queue, X.shape, np.float32)
    bplg.fft.dct(x[1:4, ::-2], out=y[2:5, 1::2])
    expected = np.zeros_like(X)
    expected[2:5, 1::2] = scipy.fft.dct(X[1:4, ::-2])
    close(y, expected)


def test_an_operator_written_in_python_reads_a_table_and_gives_a_condition(queue):
    x, table = cla.to_device(queue, X), cla.to_device(queue, X[0])
    y, positive = bplg.pipeline().map(lambda v, at: (v * at.load(table, 15 - at.index), v > 0))(x)
    close(y, X * X[0, ::-1])
    np.testing.assert_array_equal(positive.get(), X > 0, strict=True)
    close(bplg.reduce(x, 0, op=bplg.ops.max), X.max(0))


def test_what_needs_a_conversion_or_a_conjugate_gets_it_on_the_device(queue):
    counts = (X * 1000).astype(np.int16)
    x = cla.to_device(queue, X)
    close(bplg.scan(cla.to_device(queue, counts)[:, ::2]), np.cumsum(counts[:, ::2], -1))
    out = cla.zeros(queue, X.shape, np.int16)
    close(bplg.sort(cla.to_device(queue, counts), out=out), np.sort(counts))
    close(bplg.scan(cla.to_device(queue, counts > 0), op="max"), np.maximum.accumulate(counts > 0, -1))
    close(bplg.fft.ihfft(x), np.fft.ihfft(X))
    close(bplg.fft.hfft(bplg.fft.ihfft(x)), X)
    close(bplg.fft.fftshift(x[1:]), np.fft.fftshift(X[1:]))
    with pytest.raises(bplg.ArgumentError, match="would round"):
        bplg.fft.rfft(cla.to_device(queue, np.array([2**53 + 1, 0])))


def test_a_solve_takes_host_coefficients_and_reports_a_singular_system(queue):
    x = bplg.solve_tridiagonal(np.float32(1), np.full(16, 4, np.float32), 1, cla.to_device(queue, X))
    close(x, np.linalg.solve(4 * np.eye(16) + np.eye(16, k=1) + np.eye(16, k=-1), X.T).T)
    with pytest.raises(np.linalg.LinAlgError, match=r"system \[0\]"):
        bplg.solve_tridiagonal(np.float32(0), np.zeros(16, np.float32), 0, cla.to_device(queue, X))


def test_events_order_the_work_of_other_queues(queue):
    other = cl.CommandQueue(queue.context)
    x = cla.to_device(other, X) * 2
    y = bplg.fft.rfft(x.with_queue(queue))
    assert y.queue == queue
    assert y.events
    close(y.with_queue(other), np.fft.rfft(2 * X))


def test_a_call_waits_for_no_upload(queue):
    x = cla.to_device(queue, X)
    bplg.fft.dct(x, out=x)
    gate = cl.UserEvent(queue.context)
    if queue.device.platform.name != "Oclgrind":  # which runs a queue only within a flush
        cl.enqueue_barrier(queue, wait_for=[gate])
    x.set(X, async_=True)
    (upload,) = (event for event in x.events if isinstance(event, cl.NannyEvent))
    bplg.fft.dct(x, out=x)
    kept = upload in x.events  # dropping it would wait for the gate
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert kept
    close(x, scipy.fft.dct(X))


def test_a_plan_keeps_to_its_queue_and_empty_arrays_pass(queue):
    x = cla.to_device(queue, X)
    plan = bplg.plan(bplg.fft.rfft, x)
    close(plan(x), np.fft.rfft(X))
    with pytest.raises(bplg.ArgumentError, match="queue 0x"):
        plan(x.with_queue(cl.CommandQueue(queue.context)))
    assert bplg.fft.rfft(cla.empty(queue, (0, 16), np.float32)).shape == (0, 9)


def test_bad_arrays_are_refused_by_name(queue):
    x = cla.to_device(queue, X)
    other_context = cl.Context([queue.device])
    elsewhere = cla.to_device(cl.CommandQueue(other_context), X)
    frozen = cl.Buffer(queue.context, cl.mem_flags.READ_ONLY, X.nbytes)
    for call, words in (
        (lambda: bplg.fft.dct(x.with_queue(None)), "no queue"),
        (lambda: bplg.fft.dct(x, out=elsewhere), "different devices"),
        (lambda: bplg.fft.dct(x, device="cpu"), "the data is on opencl:0"),
        (lambda: bplg.fft.dct(x, out=cla.Array(queue, X.shape, X.dtype, data=frozen)), "read-only"),
    ):
        with pytest.raises(bplg.ArgumentError, match=words):
            call()
