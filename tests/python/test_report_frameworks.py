"""The GPU report's checks of a Python library pass a sound exchange, and each fails a faulty one."""

import dataclasses
import runpy
import sys
from ctypes import byref, c_ulonglong, c_void_p

import numpy as np
import pytest
import stand_ins
from support import ROOT

SCRIPT = runpy.run_path(ROOT / "scripts" / "report" / "frameworks.py")
CHECKS = SCRIPT["CHECKS"]


@pytest.fixture
def cupy(simulator, monkeypatch):
    """The stand-in, whose graphs are the simulator's."""
    gpu = stand_ins.Gpu(simulator)
    module, stream = stand_ins.cupy(gpu), c_void_p(gpu.stream)
    monkeypatch.setitem(sys.modules, "cupy", module)

    def capture(work):
        graph, instance = c_void_p(), c_void_p()
        gpu.call("cuStreamBeginCapture_v2", stream, 2)  # relaxed, as CuPy's is
        results = work()
        gpu.call("cuStreamEndCapture", stream, byref(graph))
        gpu.call("cuGraphInstantiateWithFlags", byref(instance), graph, c_ulonglong(0))
        return results, lambda: gpu.call("cuGraphLaunch", instance, stream)

    yield SCRIPT["Framework"](
        upload=module.asarray,
        download=module.asnumpy,
        fft=None,
        wait=lambda _: gpu.wait(),
        allocated_bytes=lambda: sum(size for _, size in gpu.allocations),
        capture=capture,
        assign=lambda x, host: x.fill(host),
    )
    gpu.close()


@pytest.mark.parametrize(
    ("check", "fault", "words"),
    [
        ("fft", {"download": lambda x: x.to_host().conj()}, "relative error"),
        ("fft", {"allocated_bytes": lambda: 0}, "allocator"),
        ("solve", {"download": lambda x: x.to_host() * np.float32(1.0001)}, "backward error"),
        ("solve", {"download": lambda x: x.to_host() * np.nan}, "backward error of nan"),
        ("operator", {"download": lambda x: x.to_host().conj()}, "relative error"),
        ("graph", {"capture": lambda work: (work(), lambda: None)}, "relative error"),
    ],
)
def test_a_check_tells_a_sound_library_from_a_faulty_one(cupy, check, fault, words):
    CHECKS[check](cupy)
    with pytest.raises(SystemExit, match=words):
        CHECKS[check](dataclasses.replace(cupy, **fault))


def test_a_reversed_view_that_is_read_forwards_fails(gpu):
    numpy = SCRIPT["of_numpy"](np)
    CHECKS["view"](numpy)
    with pytest.raises(SystemExit, match="relative error"):
        CHECKS["view"](dataclasses.replace(numpy, upload=lambda host: host[:, ::-1]))


def test_calls_are_timed_beside_the_librarys_own_under_the_names_of_the_benchmarks():
    on_the_host = dataclasses.replace(SCRIPT["of_numpy"](np), options={}, fft=lambda x: x)
    seconds = {case["name"]: case["seconds"] for case in SCRIPT["timed_cases"](on_the_host, "idle")}
    assert len(seconds) == 8
    assert 0 < seconds["fft-small/complex64/256x1024/idle"] < seconds["fft-small/complex64/256x1024/bplg"]
