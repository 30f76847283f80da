"""Checks bplg.image on the GPU against the CPU, and times it beside NPP, CuPy's ndimage and a copy.

Usage: gpu_images.py RUN.json. NPP's rows are left out where its libraries are not installed.
"""

import ctypes
import functools
import importlib
import json
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Optional

import numpy as np

import bplg
from bplg import image

cp = importlib.import_module("cupy")
ndimage = importlib.import_module("cupyx.scipy.ndimage")

Array = Any
Work = Callable[[], Array]
# A family, its input, bplg's function of an input and `out`, and the peers' calls.
Contest = tuple[str, Array, Callable[..., Array], dict[str, Optional[Work]]]

SIDE = 8192  # so that no image stays in L2, and Python's share of a call is hidden
REPLICATE = 2  # the only border that NPP has for all of these


class Pair(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        *(
            (name, ctypes.c_int)
            for name in ("device", "multiprocessors", "resident_threads", "block_threads")
        ),
        ("shared_bytes", ctypes.c_size_t),
        *((name, ctypes.c_int) for name in ("major", "minor", "flags")),
        ("reserved", ctypes.c_void_p),
    )


@functools.cache
def npp_library(part: str) -> Optional[ctypes.CDLL]:
    try:
        return ctypes.CDLL(f"libnpp{part}.so.{cp.cuda.runtime.runtimeGetVersion() // 1000}")
    except OSError:
        return None


def npp(part: str, name: str, result: Array, *arguments: object) -> Optional[Work]:
    """A call that gives `result`. An array among the arguments stands for its address."""
    function = getattr(npp_library(part), f"nppi{name}_Ctx", None)
    if function is None:
        return None
    gpu = cp.cuda.runtime.getDeviceProperties(0)
    facts = "multiProcessorCount maxThreadsPerMultiProcessor maxThreadsPerBlock sharedMemPerBlock major minor"
    context = StreamContext(None, 0, *(gpu[fact] for fact in facts.split()))
    values = [ctypes.c_void_p(each.data.ptr) if isinstance(each, cp.ndarray) else each for each in arguments]

    def call(_kept: object = arguments) -> Array:
        if status := function(*values, context):
            raise RuntimeError(f"nppi{name} gave the status {status}")
        return result

    return call


def photograph(side: int, dtype: str) -> Array:
    """Smooth, with noise."""
    wave = np.sin(np.arange(side, dtype=np.float32) / 40)
    return cp.asarray(
        (
            120
            + 100 * np.outer(wave, wave)
            + np.random.default_rng(0).integers(0, 16, (side, side), np.uint8)
        ).astype(dtype)
    )


def windows(x: Array) -> Iterator[Contest]:
    y, size, kind = cp.empty_like(x), Pair(SIDE, SIDE), "8u" if x.dtype == np.uint8 else "32f"

    def contest(family: str, name: str, argument: Array, theirs: Optional[Work]) -> Contest:
        on_device = cp.asarray(argument) if isinstance(argument, np.ndarray) else argument
        cupy = functools.partial(getattr(ndimage, name), x, on_device, output=y, mode="nearest")
        return (
            family,
            x,
            lambda z, out: getattr(image, name)(z, argument, mode="nearest", out=out),
            {"npp": theirs, "cupy": cupy},
        )

    def bordered(part: str, name: str, *own: object) -> Optional[Work]:
        return npp(
            part,
            f"{name}_{kind}_C1R",
            y,
            x,
            x.strides[0],
            size,
            Pair(0, 0),
            y,
            y.strides[0],
            size,
            *own,
            REPLICATE,
        )

    for side in (3, 5, 9):
        weights = np.random.default_rng(side).random((side, side), np.float32)
        weights /= weights.sum()
        name = "FilterBorder32f" if kind == "8u" else "FilterBorder"
        yield contest(
            f"convolve{side}",
            "convolve",
            weights,
            bordered("if", name, cp.asarray(weights), Pair(side, side), Pair(side // 2, side // 2)),
        )
    for sigma in (1, 4):
        bell = np.exp(-0.5 * (np.arange(-4 * sigma, 4 * sigma + 1, dtype=np.float32) / sigma) ** 2)
        yield contest(
            f"gaussian{sigma}",
            "gaussian_filter",
            sigma,
            bordered("if", "FilterGaussAdvancedBorder", len(bell), cp.asarray(bell / bell.sum())),
        )
    yield contest("box9", "uniform_filter", 9, bordered("if", "FilterBoxBorder", Pair(9, 9), Pair(4, 4)))
    for side in (3, 9, 101):
        box = (cp.ones((side, side), np.uint8), Pair(side, side), Pair(side // 2, side // 2))
        # NPP's time grows with the area.
        yield contest(
            f"erode{side}", "grey_erosion", side, bordered("im", "ErodeBorder", *box) if side < 100 else None
        )
    for side in (3, 5, 7):
        needed = ctypes.c_uint()
        measure = npp(
            "if",
            f"FilterMedianBorderGetBufferSize_{kind}_C1R",
            None,
            size,
            Pair(side, side),
            ctypes.byref(needed),
            REPLICATE,
        )
        if measure:
            measure()
        own = (Pair(side, side), Pair(side // 2, side // 2), cp.empty(needed.value + 1, np.uint8))
        counts = side < 7 or x.itemsize == 1  # else NPP's buffer is larger than the 32 bits that it reports
        theirs = bordered("if", "FilterMedianBorder", *own) if counts else None
        yield contest(f"median{side}", "median_filter", side, theirs)


def others() -> Iterator[Contest]:
    x, size, table = photograph(SIDE, "uint8"), Pair(SIDE, SIDE), np.arange(256, dtype=np.uint8)[::-1].copy()
    y, palette, mean, room = cp.empty_like(x), cp.asarray(table), cp.empty(()), cp.empty(2**28, np.uint8)
    theirs = npp("icc", "LUTPalette_8u_C1R", y, x, SIDE, y, SIDE, size, palette, 8)
    yield (
        "lookup",
        x,
        lambda z, out: image.lookup(z, table, out=out),
        {"npp": theirs, "cupy": lambda: palette[x]},
    )
    yield "adjust", x, lambda z, out: image.adjust(z, (30, 200), out=out), {}
    yield (
        "mean",
        x,
        image.mean,
        {"npp": npp("ist", "Mean_8u_C1R", mean, x, SIDE, size, room, mean), "cupy": x.mean},
    )
    yield "edges", x, lambda z, out: image.edges(z, 0.02, out=out), {}

    side = SIDE // 4
    grey = photograph(side, "uint8")
    mask, far = (grey > 60).view(np.uint8), cp.empty((side, side), np.float32)
    theirs = npp(
        "if",
        "DistanceTransformPBA_8u32f_C1R",
        far,
        mask,
        side,
        0,
        0,
        None,
        0,
        None,
        0,
        None,
        0,
        far,
        4 * side,
        Pair(side, side),
        room,
    )
    yield (
        "distance",
        mask,
        image.distance_transform_edt,
        {"npp": theirs, "cupy": lambda: ndimage.distance_transform_edt(mask)},
    )
    yield "maxima", grey, image.regional_maxima, {}
    yield "dither", grey, image.dither, {}
    yield "radon", photograph(512, "float32"), image.radon, {}
    yield "iradon", photograph(512, "float32"), image.iradon, {}


def seconds_of(work: Work) -> float:
    """The median of five samples, of calls that are queued together."""

    def sample(calls: int) -> float:
        start, end = cp.cuda.Event(), cp.cuda.Event()
        work()
        start.record()
        for _ in range(calls):
            work()
        end.record()
        end.synchronize()
        return float(cp.cuda.get_elapsed_time(start, end)) / 1e3 / calls

    calls = int(min(max(0.005 / sample(1), 1), 20))
    return statistics.median(sample(calls) for _ in range(5 if calls > 1 else 1))


def outcome(work: Work, expected: Array, is_ours: bool) -> dict[str, object]:
    """A peer may truncate after each pass. One that fails, or computes something else, gets no time."""
    limit = (1 if is_ours else 3) if expected.dtype == np.uint8 else 1e-4 * float(expected.max())
    try:
        error = float(abs(work().astype(np.float32) - expected).max())
    except RuntimeError as failure:
        print(failure, flush=True)  # a fault also fails every later call
        return {"failure" if is_ours else "remark": str(failure)}
    if not error <= limit:
        return {"failure" if is_ours else "remark": f"the result is off by {error:.1e}"}
    return {"seconds": seconds_of(work)}


def main(path: str) -> None:
    cases = []
    for family, x, ours, peers in (
        *windows(photograph(SIDE, "uint8")),
        *windows(photograph(SIDE, "float32")),
        *others(),
    ):
        with bplg.fft.set_workers(-1):
            expected = cp.asarray(ours(x.get(), out=None))
        calls = {"bplg": functools.partial(ours, x, out=cp.empty_like(expected)), **peers}
        results = {
            library: outcome(work, expected, library == "bplg") for library, work in calls.items() if work
        }
        results["image_copy"] = {"seconds": seconds_of(functools.partial(cp.copyto, cp.empty_like(x), x))}
        problem = f"gpu-image-{family}/{x.dtype}/{len(x)}x{len(x)}"
        print(problem, results, flush=True)
        cases += [{"name": f"{problem}/{library}", **result} for library, result in results.items()]
    peers_used = f"CuPy {cp.__version__}, {'with' if npp_library('if') else 'without'} NPP"
    Path(path).write_text(json.dumps({"machine": f"{bplg.gpu_name()}, {peers_used}", "cases": cases}))
    if failures := [case["name"] for case in cases if "failure" in case]:
        sys.exit(f"error: wrong results in {', '.join(map(str, failures))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
