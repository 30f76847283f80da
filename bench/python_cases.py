"""The calls that from_python.py times: bplg's, beside the fastest ways that NumPy and SciPy offer.

A function here takes an array of noise, and gives each library's call on it. What a user would prepare once,
such as a factorisation, is prepared here and is not timed. bplg prepares nothing but its cached plan.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.fft
import scipy.signal
from numpy.typing import NDArray
from scipy.linalg import get_lapack_funcs, solve_banded

import bplg

Array = NDArray[Any]
Calls = dict[str, Callable[[], Array]]  # by library
Shape = tuple[int, ...]

TAPS = 129


def transform(name: str, x: Array) -> Calls:
    if name.startswith("fft"):
        x = x + 1j * x[..., ::-1]
    modules = {"bplg": bplg.fft, "scipy.fft": scipy.fft, "numpy.fft": np.fft}
    return {
        key: partial(getattr(module, name), x) for key, module in modules.items() if hasattr(module, name)
    }


def first_calls(x: Array) -> Calls:
    """An FFT at each of the 100 lengths up to that of `x`. SciPy keeps far fewer plans, so all are new."""
    x = x + 1j * x[::-1]

    def each_length(fft: Callable[[Array], Array]) -> Array:
        return np.concatenate([fft(x[cut:]) for cut in range(100)])

    def afresh() -> Array:
        bplg.clear_caches()
        return each_length(bplg.fft.fft)

    return {"bplg": afresh, "scipy.fft": lambda: each_length(scipy.fft.fft)}


def convolve(x: Array) -> Calls:
    taps = np.hanning(TAPS).astype(np.float32).astype(x.dtype)
    row = taps.reshape((1,) * (x.ndim - 1) + (TAPS,))
    calls: Calls = {
        "bplg": lambda: bplg.convolve(x, row, axes=-1),
        "fftconvolve": lambda: scipy.signal.fftconvolve(x, row, axes=-1),
        "oaconvolve": lambda: scipy.signal.oaconvolve(x, row, axes=-1),
    }
    if x.ndim == 1:
        calls["numpy.convolve"] = lambda: np.convolve(x, taps)
    return calls


def solve(rhs: Array, needs_pivots: bool = False) -> Calls:
    """Each row of `rhs` has its own matrix."""
    lower, diagonal, upper = np.random.default_rng(1).random((3, *rhs.shape), np.float32).astype(rhs.dtype)
    if needs_pivots:
        # Rows pair up around a small diagonal, which keeps the condition number small.
        diagonal *= 2**-20
        upper[..., 0::2] += 3
        lower[..., 1::2] += 3
    else:
        diagonal += 3
    lower[..., 0] = upper[..., -1] = 0
    # SciPy loops over a batch in Python. It is faster on one long system, in which those zeros part the rest.
    below, middle, above, b = (array.ravel() for array in (lower, diagonal, upper, rhs))
    bands = np.stack([np.roll(above, 1), middle, np.roll(below, -1)])
    gtsv = get_lapack_funcs("gtsv", (rhs,))
    return {
        "bplg": lambda: bplg.solve_tridiagonal(lower, diagonal, upper, rhs),
        "solve_banded": lambda: solve_banded((1, 1), bands, b, check_finite=False).reshape(rhs.shape),
        "lapack.gtsv": lambda: gtsv(below[1:], middle, above[:-1], b)[3].reshape(rhs.shape),
    }


def solve_shared(rhs: Array, axis: int) -> Calls:
    """One matrix for each line along `axis`. As in ADI and splines, it is symmetric and positive definite."""
    n = rhs.shape[axis]
    diagonal, beside = np.full(n, 4, rhs.dtype), np.full(n - 1, -1, rhs.dtype)
    bands = np.stack([np.roll(np.pad(beside, (0, 1)), 1), diagonal, np.pad(beside, (0, 1))])
    pttrf, pttrs = get_lapack_funcs(("pttrf", "pttrs"), (rhs,))
    pivots, multipliers, _ = pttrf(diagonal, beside)
    columns = np.moveaxis(rhs, axis, 0)

    def loop() -> Array:
        x = np.array(columns, order="C")
        for i in range(1, n):
            x[i] -= multipliers[i - 1] * x[i - 1]
        x /= pivots[:, None]
        for i in range(n - 2, -1, -1):
            x[i] -= multipliers[i] * x[i + 1]
        return np.moveaxis(x, 0, axis)

    return {
        "bplg": lambda: bplg.solve_tridiagonal(beside, diagonal, beside, rhs, axis=axis),
        "solve_banded": lambda: np.moveaxis(
            solve_banded((1, 1), bands, columns, check_finite=False), 0, axis
        ),
        "lapack.pttrs": lambda: np.moveaxis(pttrs(pivots, multipliers, columns)[0], 0, axis),
        "NumPy loop": loop,
    }


def scan(x: Array) -> Calls:
    return {"bplg": lambda: bplg.scan(x), "numpy.cumsum": lambda: np.cumsum(x, axis=-1)}


def total(x: Array) -> Calls:
    return {"bplg": lambda: bplg.reduce(x), "numpy.sum": lambda: np.sum(x, axis=-1)}


def greatest(x: Array) -> Calls:
    return {"bplg": lambda: bplg.reduce(x, op="max"), "numpy.max": lambda: np.max(x, axis=-1)}


def recurrence(x: Array) -> Calls:
    decay = 0.875
    numerator, denominator = np.array([1], x.dtype), np.array([1, -decay], x.dtype)
    return {
        "bplg": lambda: bplg.recurrence(decay, x),
        "lfilter": lambda: scipy.signal.lfilter(numerator, denominator, x),
    }


def sort(x: Array) -> Calls:
    return {"bplg": lambda: bplg.sort(x), "numpy.sort": lambda: np.sort(x)}


SQUARE, LONG = (1024, 1024), (2**20,)

# By family. Each runs on each of its shapes, in both precisions.
CASES: dict[str, tuple[Callable[[Array], Calls], list[Shape]]] = {
    "fft": (partial(transform, "fft"), [SQUARE, LONG]),
    "rfft": (partial(transform, "rfft"), [SQUARE]),
    "dct": (partial(transform, "dct"), [SQUARE]),
    "fft2": (partial(transform, "fft2"), [SQUARE]),
    "fft-small": (partial(transform, "fft"), [(16,), (1024,)]),
    "rfft-small": (partial(transform, "rfft"), [(64,)]),
    "dct-small": (partial(transform, "dct"), [(16,)]),
    "fft2-small": (partial(transform, "fft2"), [(8, 8)]),
    "fft_first": (first_calls, [(750,)]),
    "convolve": (convolve, [(256, 4096), LONG]),
    "solve": (solve, [(4096, 256), LONG]),
    "solve-small": (solve, [(64,)]),
    "solve_pivots": (partial(solve, needs_pivots=True), [LONG]),
    "solve_shared": (partial(solve_shared, axis=1), [(4096, 256)]),
    "solve_shared_columns": (partial(solve_shared, axis=0), [(256, 4096)]),
    "scan": (scan, [SQUARE, LONG]),
    "scan-small": (scan, [(64,)]),
    "recurrence": (recurrence, [SQUARE, LONG]),
    "sum": (total, [SQUARE]),
    "max": (greatest, [SQUARE]),
    "sort": (sort, [(2048, 512), (2048, 513), SQUARE, LONG]),
}
