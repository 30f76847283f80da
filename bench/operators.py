#!/usr/bin/env python3
"""Times operators written in Python beside their twins in C++, their first calls, and welch and stft.

Both sides write into arrays that they are given. On the simulator it also prints each one's modelled time.
"""

import ctypes
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.signal
from from_python import Case, finish, parse_options, shown, take_turns
from python_cases import Array, Calls, Shape
from runs import OURS

import bplg
from bplg import Halves, Merge, Operator, ops

Call = Callable[..., Any]  # it takes device= and out=

BUILD = Path(bplg.__file__).parents[2]
RECORDING = Path(__file__).resolve().parents[2] / "shared" / "data" / "ecg.npy"
NAMES = ("hadamard", "layer", "leaky_sum", "scan", "laplacian", "power_spectrum", "filter")
LIMIT = 1e-5


def layer_of(weights: Array) -> Operator:
    def node(a: Any, b: Any, at: Any) -> object:  # noqa: ANN401
        nodes = at.length // 2
        first = at.stage * 4 * nodes + at.group * at.span + at.index
        upper = a * at.load(weights, first) + b * at.load(weights, first + nodes)
        return upper, a * at.load(weights, first + 2 * nodes) + b * at.load(weights, first + 3 * nodes)

    return Operator(Merge(Halves), node)


def leaky_sum() -> Operator:
    return Operator(
        bplg.Tree(causal=True),
        lambda left, right: (right[0] * left[0], right[0] * left[1] + right[1]),
        root=lambda _: 0.0,
        split=lambda before, left, _: (before, left[0] * before + left[1]),
        leave=lambda element, before: element[0] * before + element[1],
    )


def problem(name: str, shape: Shape) -> tuple[Call, Array, Array]:
    """The call, its input, and its other array."""
    generator, n = np.random.default_rng(0), shape[-1]
    x = generator.standard_normal(shape, np.float32).astype(np.complex64 if name == "filter" else np.float32)
    other = generator.random(2 * n * (n.bit_length() - 1) if name == "layer" else n, np.float32)
    if name == "scan":
        return (
            partial(bplg.scan, x, op=lambda earlier, later: ops.select(later < 0, earlier, later)),
            x,
            other,
        )
    if name == "leaky_sum":
        return partial(bplg.butterfly, leaky_sum(), other, x), x, other
    programs: dict[str, Any] = {
        "hadamard": Operator(Merge(Halves), lambda a, b: (a + b, a - b)),
        "layer": layer_of(other),
        "laplacian": Operator(
            bplg.Window(3, 3), lambda x: x(-1, 0) + x(1, 0) + x(0, -1) + x(0, 1) - 4 * x(0, 0)
        ),
        "power_spectrum": bplg.pipeline().map(lambda v, w: v * w, other).rfft().map(ops.norm),
        "filter": bplg.pipeline().fft().map(lambda v, w: v * w, other).ifft(),
    }
    return partial(bplg.butterfly, programs[name], x), x, other


def twins(name: str, shape: Shape, device: str) -> Calls:
    call, x, other = problem(name, shape)
    y: Array = call(device=device)
    pointers = [ctypes.c_void_p(each.ctypes.data) for each in (x, other, y)]
    sizes = [ctypes.c_longlong(each) for each in (*shape, other.size)]
    run_twin = ctypes.CDLL(str(BUILD / "lib" / "libbench_twins.so")).run_twin

    def in_cpp() -> Array:
        run_twin(name.encode(), *pointers, *sizes, ctypes.c_bool(device == "cuda"))
        return y

    return {OURS: partial(call, device=device, out=y), "c++": in_cpp}


def spectra(lengths: list[int]) -> Iterator[tuple[str, Shape, Calls]]:
    path = Path(os.environ.get("BPLG_TEST_DATA", RECORDING.parent), RECORDING.name)
    if not path.exists():
        print(f"{path} is missing, so welch and stft are left out; set BPLG_TEST_DATA")
        return
    x = np.load(path)
    for n in lengths:
        welches: dict[str, Any] = {OURS: bplg.welch, "scipy": scipy.signal.welch}
        yield (
            "welch",
            (x.size, n),
            {name: partial(lambda f, n: f(x, 360, nperseg=n)[1], f, n) for name, f in welches.items()},
        )
        window = scipy.signal.get_window("hann", n)
        calls: Calls = {
            OURS: partial(bplg.stft, x, window, n // 2),
            "scipy": partial(scipy.signal.ShortTimeFFT(window, n // 2, 1).stft, x),
            "legacy": partial(scipy.signal.stft, x, nperseg=n),  # whose phases and scale differ
        }
        yield "stft", (x.size, n), calls


def contest(calls: Calls, seconds: float) -> dict[str, Case]:
    """With no seconds, nothing is timed."""
    results = []
    for call in list(calls.values())[:2]:
        call().fill(np.nan)  # the twins share an output
        results.append(call().copy())
    if not (error := np.linalg.norm(results[0] - results[1]) / np.linalg.norm(results[1])) <= LIMIT:
        return {OURS: {"failure": f"wrong result: the error is {error:.1e}"}}
    times = take_turns(calls, seconds) if seconds else {}
    return {library: {"seconds": times[library]} if times else {} for library in calls}


def first_calls(name: str) -> Iterator[tuple[str, float]]:
    """Medians of five, each in a process of its own. The first has an empty cache."""
    command, samples = [sys.executable, "-B", __file__, "--child", name], []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as cache:
            variables = os.environ | {"BPLG_CACHE_DIR": cache}
            samples.append([float(subprocess.check_output(command, env=variables)) for _ in range(2)])
    return zip(("first", "cached"), map(float, np.median(samples, axis=0)))


def print_modelled_times(shape: Shape) -> None:
    seconds = ctypes.CDLL(os.environ["BPLG_CUDA_DRIVER"]).bplg_sim_modelled_seconds
    seconds.restype = ctypes.c_double
    for name in NAMES:
        figures = []
        for library, call in twins(name, shape, "cuda").items():
            before = seconds(True)
            call()
            figures.append(f"{library}: {(seconds(True) - before) * 1e9:.1f} ns")
        print(f"{name}, modelled as part of a batch that fills the GPU", *figures, sep="  ")


def main() -> int:
    if sys.argv[1:2] == ["--child"]:
        call, start = problem(sys.argv[2], (4, 1024))[0], time.perf_counter()
        call()
        print(time.perf_counter() - start)
        return 0
    arguments = parse_options(__doc__, 1)
    seconds, shape = (0, (4, 64)) if arguments.check else (arguments.seconds, (1024, 1024))
    cases: list[Case] = []

    def report(family: str, shape: Shape, measure: Callable[[], dict[str, Case]]) -> None:
        label = f"operator-{family}/float32/{'x'.join(map(str, shape))}"
        cases.extend(shown(label, measure()) if arguments.filter.search(label) else [])

    for name in NAMES:
        report(name, shape, partial(lambda name: contest(twins(name, shape, "cpu"), seconds), name))
    for name in NAMES if seconds and arguments.filter.search("operator-first") else ():
        for kind, delay in first_calls(name):
            cases += shown(f"operator-{kind}_{name}/float32/4x1024", {OURS: {"seconds": delay}})
        delay = take_turns({OURS: problem(name, (1, 16))[0]}, seconds)[OURS]
        cases += shown(f"operator-small_{name}/float32/1x16", {OURS: {"seconds": delay}})
    for name, lengths, calls in spectra([256] if arguments.check else [256, 1024]):
        report(name, lengths, partial(contest, calls, seconds))
    if "libbplg_simulator" in os.environ.get("BPLG_CUDA_DRIVER", "") and seconds:
        print_modelled_times((64, 1024))
    compiler = subprocess.check_output(
        [os.environ.get("BPLG_CXX") or "c++", "--version"], text=True
    ).partition("\n")[0]
    machine = f"Python {platform.python_version()}, SciPy {scipy.__version__} and {compiler}"
    return finish(arguments, cases, machine, "operator-layer/float32/1024x1024")


if __name__ == "__main__":
    sys.exit(main())
