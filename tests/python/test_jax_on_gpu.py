"""The handler of XLA's custom calls on a GPU: on the simulator, with xla_runtime.cpp in XLA's place."""

import ctypes

import numpy as np
import pytest
import scipy.fft
import stand_ins
from conftest import BUILD
from support import assert_close, noise

from bplg import _core


class Runtime(ctypes.Structure):
    _fields_ = [
        ("stream", ctypes.c_void_p),
        ("workspace", ctypes.c_void_p),
        ("workspace_bytes", ctypes.c_size_t),
        ("log", ctypes.c_char * 512),
    ]


def test_a_call_runs_in_xlas_stream_and_memory_and_reports_its_errors(simulator, request):
    if not (library := BUILD / "tests" / "python" / "libxla_runtime.so").exists():
        pytest.skip("this needs a build that had jaxlib's headers")
    call_handler = ctypes.CDLL(str(library)).call_handler
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    handler = pointer_in(("PyCapsule_GetPointer", ctypes.pythonapi))(_core.xla_on_cuda, None)

    gpu = stand_ins.Gpu(simulator)
    request.addfinalizer(gpu.close)
    host = noise(2**16, np.complex64)  # which needs a workspace
    x, y = stand_ins.DeviceArray.of(gpu, host), stand_ins.DeviceArray.of(gpu, 0 * host)

    def log_of(description, room):
        runtime = Runtime(gpu.stream, gpu.allocate(room), room)
        arrays = map(ctypes.c_void_p, (x.address, y.address))
        call_handler(
            ctypes.c_void_p(handler), ctypes.byref(runtime), description, *arrays, ctypes.c_long(x.size)
        )
        return runtime.log.decode().strip()

    assert log_of(b'["fft", [0], 0, [0]]', 2 * host.nbytes) == "device stream allocate free"
    assert_close(y.to_host(), scipy.fft.fft(host))
    assert "destroy XLA cannot allocate a workspace" in log_of(b'["fft", [0], 0, [0]]', 8)
    assert "axis 3" in log_of(b'["fft", [3], 0, [0]]', 8)
