"""NumPy's layouts, out=, overwrite_x, threads, the GIL and the plan cache."""

import json
import multiprocessing
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
from support import assert_close, noise, peak_bytes, run_python

import bplg

LAYOUTS = {
    "rows": lambda x: x,
    "columns": np.asfortranarray,
    "reversed": lambda x: x[::-1, ::-1],
    "stepped": lambda x: x[::2, 1::3],
    "broadcast": lambda x: np.broadcast_to(x[0], x.shape),
    "windows": lambda x: np.lib.stride_tricks.sliding_window_view(x[0], 64),
    "real part": lambda x: x.real,
    "read-only": lambda x: np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_goes_in_without_a_copy_and_is_left_unchanged(layout):
    x = LAYOUTS[layout](noise((128, 192), complex))
    before = x.copy()
    out = np.empty(x.shape, complex)
    assert peak_bytes(lambda: bplg.fft.fft2(x, out=out)) < x.nbytes / 8
    assert_close(out, scipy.fft.fft2(before))
    assert np.array_equal(x, before)


def test_arrays_that_no_view_can_describe_are_copied():
    x = noise(16, np.complex64)
    unaligned = np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1)
    records = np.zeros(16, [("value", x.dtype), ("flag", np.int32)])
    records["value"] = x
    for awkward in (unaligned, records["value"], x.astype(">c8"), np.ma.array(x), memoryview(x)):
        assert_close(bplg.fft.fft(awkward), scipy.fft.fft(x))


@pytest.mark.parametrize("name", ["fft", "ihfft", "irfftn", "dst"])
def test_out_is_returned_and_nothing_around_it_is_written(name):
    x = noise((4, 6))
    expected = getattr(scipy.fft, name)(x)
    frame = np.full((6, 2 * expected.shape[1] + 2), 7, expected.dtype)
    out = frame[1:-1, -2:0:-2]
    assert getattr(bplg.fft, name)(x, out=out) is out
    assert_close(out, expected)
    out[...] = 7
    assert (frame == 7).all()


def test_a_wrong_out_is_refused_before_anything_is_written():
    memory = noise(9, complex)
    before = memory.copy()
    frozen = np.zeros(8, complex)
    frozen.flags.writeable = False
    for out, error, words in (
        (np.zeros(7, complex), ValueError, r"shape \(8,\)"),
        (np.zeros(7, np.complex64), ValueError, r"shape \(8,\)"),
        (np.zeros(8), TypeError, "complex128"),
        ([0j] * 8, TypeError, "list"),
        (frozen, ValueError, "read-only"),
        (np.broadcast_to(memory[1:], 8), bplg.ArgumentError, "read-only"),
        (np.lib.stride_tricks.as_strided(np.zeros(1, complex), (8,), (0,)), ValueError, "overlap|share"),
    ):
        with pytest.raises(error, match=words):
            bplg.fft.fft(memory[:8], out=out)
    assert np.array_equal(memory, before)


@pytest.mark.parametrize("name", ["fft", "ifftn", "dct", "idstn", "dht"])
def test_overwrite_x_works_in_the_inputs_memory(name):
    x = noise((6, 10), complex if "fft" in name else float)[:, ::-1]
    expected = getattr(bplg.fft, name)(x)
    assert not np.shares_memory(expected, x)
    result = getattr(bplg.fft, name)(x, overwrite_x=True)
    assert np.shares_memory(result, x)
    assert_close(result, expected)


def test_overwrite_x_spares_memory_that_cannot_take_the_result():
    x = noise((4, 8), complex)
    overlapping = np.lib.stride_tricks.as_strided(x, (4, 8), (16, 16))
    for given, n in ((LAYOUTS["read-only"](x), 8), (overlapping, 8), (x, 12), (x.real, 8)):
        before = given.copy()
        assert_close(bplg.fft.fft(given, n, overwrite_x=True), scipy.fft.fft(before, n))
        assert np.array_equal(given, before)


@pytest.mark.parametrize(
    ("call", "variable", "threads"),
    [
        ("bplg.fft.fft(x)", "", 1),
        ("bplg.fft.fft(x)", "3", 3),
        ("bplg.fft.fft(x, workers=3)", "2", 3),
        ("with bplg.fft.set_workers(3): bplg.wht(x)", "", 3),
        (
            "with scipy.fft.set_backend(bplg.fft, only=True), scipy.fft.set_workers(3): scipy.fft.fft(x)",
            "",
            3,
        ),
    ],
)
def test_workers_are_threads_that_really_start(call, variable, threads):
    modules = "os, numpy, bplg" + (", scipy.fft" if "scipy" in call else "")
    count = "len(os.listdir('/proc/self/task'))"
    code = f"import {modules}\nx = numpy.ones((512, 4096))\nn = {count}\n{call}\nprint({count} - n + 1)"
    assert int(run_python("-c", code, BPLG_THREADS=variable)) == threads


def test_set_workers_nests_and_belongs_to_one_thread():
    with bplg.fft.set_workers(4):
        with bplg.fft.set_workers(-1):
            assert bplg.fft.get_workers() == os.cpu_count()
        assert bplg.fft.get_workers() == 4
        with ThreadPoolExecutor() as pool:
            assert pool.submit(bplg.fft.get_workers).result() == 1
    assert bplg.fft.get_workers() == 1


@pytest.mark.parametrize("call", [bplg.fft.fft, bplg.sort, lambda x: bplg.convolve(x, x)])
def test_the_gil_is_released_during_work(call):
    x = noise(1 << 14)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that the other thread runs only if this one lets go
    try:
        other.start()
        go.set()
        deadline = time.monotonic() + 10
        while not ran.is_set() and time.monotonic() < deadline:
            call(x)
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_threads_and_forked_children_share_plans_safely():
    inputs = [np.eye(1, 4096)[0] * t for t in range(32)]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        results = pool.map(bplg.fft.fft, inputs)
    with ThreadPoolExecutor(8) as threads:
        results += threads.map(bplg.fft.fft, inputs)
    for t, result in enumerate(results):
        assert np.allclose(result, t % 32, rtol=0, atol=1e-13)


def test_plans_are_cached_under_a_limit():
    bplg.clear_caches()
    assert bplg.cache_bytes() == 0
    bplg.fft.fft(np.ones(1000))
    held = bplg.cache_bytes()
    bplg.fft.fft(np.zeros(1000))
    assert bplg.cache_bytes() == held > 0
    limit = bplg.cache_limit()
    bplg.set_cache_limit(3 * held)
    try:
        for n in range(1000, 1050):
            bplg.fft.fft(np.ones(n))
            assert bplg.cache_bytes() <= 3 * held
    finally:
        bplg.set_cache_limit(limit)
    with pytest.raises(bplg.ArgumentError, match="from 0"):
        bplg.set_cache_limit(-1)


def test_the_disk_cache_can_be_cleared(gpu, tmp_path):
    code = (
        "import bplg, pathlib, sys\nbplg.scan([1, 2], device='cuda')\n"
        "kept = lambda: any(path.is_file() for path in pathlib.Path(sys.argv[1]).rglob('*'))\n"
        "print(kept(), bplg.clear_disk_cache(), kept())"
    )
    assert run_python("-c", code, tmp_path, BPLG_CACHE_DIR=str(tmp_path / "cache")) == "True None False\n"


def test_a_tuning_file_applies_from_use_config_on(tmp_path):
    entry = {"operator": "fft", "type": "complex128", "length": 64, "policy": {"radices": [4, 4]}}
    entries = [entry | {"target": target} for target in ("sse2", "neon")]
    (tmp_path / "mine.json").write_text(json.dumps({"version": 1, "entries": entries}))
    x = np.ones(64, complex)
    assert bplg.fft.fft(x)[0] == 64
    bplg.use_config(tmp_path / "mine.json")
    try:
        with pytest.raises(bplg.PolicyError, match="absent"):
            bplg.use_config(tmp_path / os.fsdecode(b"absent\xff.json"))
        with pytest.raises(bplg.PolicyError, match=r"mine\.json.*multiply to 16"):
            bplg.fft.fft(x)
    finally:
        bplg.use_config(None)
    assert bplg.fft.fft(x)[0] == 64


def test_a_gpu_has_a_name(gpu):
    assert bplg.gpu_name() == bplg.gpu_name(0) != ""
    assert bplg.why_no_gpu() == ""
    with pytest.raises(bplg.DeviceError, match="no device"):
        bplg.gpu_name(bplg.gpu_count())


def test_device_errors_name_the_cause():
    with pytest.raises(ValueError, match='"cpu", "cuda", "cuda:N", "opencl" or "opencl:N"'):
        bplg.fft.fft([1, 2], device="gpu")
    with pytest.raises(ValueError, match=r"leave device= out.*gpu_count"):
        bplg.fft.fft([1, 2], device="auto")
    with pytest.raises(bplg.DeviceError):
        bplg.fft.fft([1, 2], device="cuda:99")


def test_without_a_driver_the_cpu_works_and_the_gpu_says_why_not():
    code = (
        "import bplg\nprint(bplg.gpu_count(), bplg.fft.dht([1, 2, 3, 4]), bplg.why_no_gpu())\n"
        "bplg.fft.fft([1], device='cuda')"
    )
    output = run_python("-c", code, status=1, BPLG_CUDA_DRIVER="/nowhere/libcuda.so")
    assert output.startswith("0 [10. -4. -2.  0.]")
    assert f"DeviceError: {output.splitlines()[0].partition('] ')[2]}\n" in output


def test_an_exhausted_gpu_raises_memory_error(simulator, monkeypatch):
    monkeypatch.setenv("BPLG_SIM_MEMORY", "4096")
    with pytest.raises(MemoryError, match="bytes"):
        bplg.fft.fft(np.ones((4096, 16), np.complex64), device="cuda")
