"""Welch's estimate of a power spectrum: the average of the periodograms of overlapping segments."""

import functools
import warnings
from collections.abc import Callable
from typing import Literal, SupportsFloat, SupportsIndex, SupportsInt

import numpy as np

from . import ops
from ._arguments import REAL_OF, adopt_numbers, floating_type, is_complex, one_axis
from ._errors import ArgumentError
from ._frames import (
    Taper,
    frames_of,
    framing_kind,
    in_precision,
    on_device,
    one_of,
    sampling_rate,
    windowed,
    with_fft,
)
from ._functors.values import Operand
from ._kind import Array, Kind
from ._linewise import NARROW_INTEGERS
from ._operators.pipeline import Pipeline
from ._scans import reduce
from ._tracing import traceable


def _less_mean(value: Operand, mean: Operand, window: Operand) -> Operand:
    return (value - mean) * window


def _less_line(value: Operand, mean: Operand, slope: Operand, time: Operand, window: Operand) -> Operand:
    return (value - mean - slope * time) * window


@functools.lru_cache(maxsize=32)
def _periodogram(trend_arrays: int, length: int, nfft: int, onesided: bool) -> Pipeline:
    """It reads the arrays of `_trend`, and the window."""
    function = {0: windowed, 1: _less_mean, 3: _less_line}[trend_arrays]
    steps = Pipeline().map(function, *[None] * (trend_arrays + 1))  # type: ignore[arg-type]
    return with_fft(steps, length, nfft, onesided=onesided).map(ops.norm)


def _trend(kind: Kind, frames: Array, detrend: object, real: str) -> list[Array]:
    """Each frame's mean, and for a line also its slope by least squares and the times from its middle."""
    if detrend not in ("constant", "linear"):
        return []
    mean, length = frames.mean(-1)[..., None], frames.shape[-1]
    if detrend == "constant" or length == 1:
        return [mean]
    time = in_precision(kind, np.arange(length) - (length - 1) / 2, real)
    # Not a matrix product, which a GPU may round to 10 bits.
    return [mean, (frames * time).sum(-1)[..., None] * (12 / (length**3 - length)), time]


def _named_window(name: object, length: int) -> Array:
    if name in ("hann", "hann_periodic"):
        return np.sin(np.pi / length * np.arange(length)) ** 2 if length > 1 else np.ones(1)
    try:
        from scipy.signal import get_window
    except ImportError:
        raise ArgumentError(f"the window {name!r} needs SciPy; install it, or pass an array") from None
    try:
        return get_window(name, length)
    except ValueError as error:
        raise ArgumentError(f"SciPy cannot make the window {name!r}: {error}") from None


def _taper(window: object, length: int | None, n: int) -> Taper:
    if isinstance(window, (str, tuple)):
        length = 256 if length is None else length
        if length < 1:
            raise ArgumentError(f"nperseg must be at least 1, but is {length}")
        if length > n:
            warnings.warn(
                f"nperseg={length} is greater than the signal's length, so {n} is used", stacklevel=4
            )
        return Taper("window", _named_window(window, min(length, n)))
    taper = Taper("window", window)
    if length not in (None, taper.length):
        raise ArgumentError(f"nperseg is {length}, but the window has {taper.length} values")
    if taper.length > n:
        raise ArgumentError(f"the window has {taper.length} values, but the signal only {n}")
    return taper


def _median(kind: Kind, powers: Array) -> Array:
    """Over the segments, divided by the expected median of that many exponential variables of mean 1."""
    count = powers.shape[-2]
    ordered = kind.xp.sort(powers, -2)
    ordered = ordered.values if kind.xp.__name__ == "torch" else ordered
    low, high, greatest = (ordered[..., i, :] for i in ((count - 1) // 2, count // 2, count - 1))
    odd = count - 1 + count % 2
    bias = float(np.sum(1 / np.arange(odd // 2 + 1, odd + 1)))
    return kind.xp.where(kind.xp.isnan(greatest), greatest, (low + high) / (2 * bias))


@traceable
def welch(
    x: Array,
    fs: SupportsFloat = 1.0,
    window: Array = "hann_periodic",
    nperseg: SupportsInt | None = None,
    noverlap: SupportsInt | None = None,
    nfft: SupportsInt | None = None,
    detrend: Literal["constant", "linear", False] | Callable[[Array], Array] | None = "constant",
    return_onesided: bool = True,
    scaling: Literal["density", "spectrum"] = "density",
    axis: SupportsIndex = -1,
    average: Literal["mean", "median"] = "mean",
    *,
    device: object = None,
) -> tuple[Array, Array]:
    """Estimates a power spectrum by averaging those of overlapping segments, as `scipy.signal.welch` does.

    - `x`: the signal, a real or complex array of NumPy, CuPy, PyTorch or JAX.
    - `fs`: the sampling rate.
    - `window`: an array, or a name or a tuple for `scipy.signal.get_window`. Hann's needs no SciPy.
    - `nperseg`: the length of a segment, by default the window's, or 256 for a name. A named window is
      shortened to the signal's length, with a warning.
    - `noverlap`: the samples that neighbouring segments share, by default `nperseg // 2`.
    - `nfft`: the length to which each segment is padded with zeros, by default `nperseg`.
    - `detrend`: what to subtract from each segment: its mean for `"constant"`, its least-squares line for
      `"linear"`, or nothing for `False`. A function gets all segments at once, along the last axis.
    - `return_onesided`: whether to add each negative frequency's power to the positive one. A complex signal
      always gets both sides.
    - `scaling`: `"density"` gives the power per unit of frequency, and `"spectrum"` the power of a tone.
    - `axis`: the axis of time in `x`.
    - `average`: `"mean"`, or `"median"`, which resists bursts and is corrected for its bias.
    - `device`: as in `bplg.fft.fft`. Trends and the average are computed where the data lives.

    Returns `(f, Pxx)`, as arrays of the library of `x`: the frequencies, and the real spectrum along `axis`.
    That has the precision of `x`, which as in SciPy is single for integers of up to 16 bits.
    """
    kind = framing_kind("welch", (x, None if isinstance(window, (str, tuple)) else window))
    one_of("scaling", scaling, ("density", "spectrum"))
    one_of("average", average, ("mean", "median"))
    if not callable(detrend):
        one_of("detrend", detrend, ("constant", "linear", False, None))
    x, rate = adopt_numbers(kind, x), sampling_rate(fs)
    axis = one_axis(x.ndim, axis)
    name = "float32" if kind.type_of(x) in NARROW_INTEGERS else floating_type(kind, kind.type_of(x))
    real, n = REAL_OF[name], x.shape[axis]
    if 0 in x.shape:
        return kind.adopt(np.empty(x.shape)), kind.adopt(np.empty(x.shape, real))

    taper = _taper(window, None if nperseg is None else int(nperseg), n)
    length = taper.length
    padded = length if nfft is None else int(nfft)
    hop = length - (length // 2 if noverlap is None else int(noverlap))
    onesided = bool(return_onesided) and not is_complex(kind, x)
    if padded < length:
        raise ArgumentError(f"nfft must be at least nperseg, {length}, but is {nfft}")
    if hop < 1:
        raise ArgumentError(f"noverlap must be less than nperseg, {length}, but is {noverlap}")
    if onesided and taper.is_complex:
        raise ArgumentError("the window is complex, so return_onesided must be False")

    count = (n - length) // hop + 1
    frequencies = (np.fft.rfftfreq if onesided else np.fft.fftfreq)(padded, 1 / rate)
    gains = np.full(len(frequencies), 1 / count if average == "mean" else 1.0)
    gains[1 : (padded + 1) // 2] *= 2 if onesided else 1
    weights = in_precision(kind, taper.values.conj() / taper.norm(scaling == "density", rate), real)
    with on_device(kind):
        frames = frames_of(kind, kind.moved(kind.cast(x, name), axis, -1), count, length, hop)
        if callable(detrend):
            detrended = adopt_numbers(kind, detrend(frames * 1))  # a copy, which it may overwrite
            if detrended.shape != frames.shape:
                raise ArgumentError(
                    f"detrend must keep the shape {tuple(frames.shape)}, but gives {tuple(detrended.shape)}"
                )
            frames = in_precision(kind, detrended, real)
        trend = _trend(kind, frames, detrend, real)
        steps = _periodogram(len(trend), length, padded, onesided)._reading(*trend, weights)
        powers = steps(frames, device=device)
        # NumPy would add the segments one by one, with an error that grows with their number.
        combined = reduce(powers, -2) if average == "mean" else _median(kind, powers)
        return kind.adopt(frequencies), kind.moved(combined * in_precision(kind, gains, real), -1, axis)
