"""Overlapping frames of a signal and their window, for stft, istft and welch. Time is the last axis."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any, SupportsFloat

import numpy as np

from ._arguments import COMPLEX_OF, adopt_numbers, floating_type, is_complex
from ._errors import ArgumentError
from ._functors.values import Operand
from ._kind import NUMPY, Array, CuPy, Kind
from ._kinds import is_traced, traceable_kind_of
from ._operators.pipeline import Pipeline


def windowed(value: Operand, window: Operand) -> Operand:
    """All three functions share it, so it is compiled once."""
    return value * window


def with_fft(steps: Pipeline, length: int, padded: int, *, onesided: bool) -> Pipeline:
    steps = steps if padded == length else steps.resize(padded)
    return steps.rfft() if onesided else steps.fft()


def framing_kind(function: str, arrays: Sequence[Array]) -> Kind:
    kind = traceable_kind_of(arrays)
    if kind.xp.__name__ not in ("numpy", "cupy", "torch", "jax.numpy"):
        raise TypeError(
            f"{function} takes arrays of NumPy, CuPy, PyTorch and JAX, not those of {kind.xp.__name__}; "
            "pass a NumPy array, with device= for a GPU"
        )
    return kind


def on_device(kind: Kind) -> contextlib.AbstractContextManager[Any]:
    """CuPy computes on its current device, wherever the arrays are."""
    return kind.example.device if isinstance(kind, CuPy) else contextlib.nullcontext()


def in_precision(kind: Kind, x: Array, real: str) -> Array:
    """As an array of that kind. A host array is rounded before it is sent."""
    own = kind if kind.owns(x) else NUMPY
    name = COMPLEX_OF[real] if is_complex(own, x) else real
    return kind.adopt(x if own.type_of(x) == name else own.convert(x, name))


def one_of(what: str, given: object, choices: Sequence[object]) -> None:
    if not isinstance(given, (str, bool, type(None))) or given not in choices:
        raise ArgumentError(f"{what} must be one of {', '.join(map(repr, choices))}, but is {given!r}")


def sampling_rate(fs: SupportsFloat) -> float:
    if is_traced(fs) or not (math.isfinite(fs) and float(fs) > 0):
        raise ArgumentError(f"fs must be a plain, finite number above 0, but is {fs}")
    return float(fs)


def read(scalar: Array) -> int | None:
    """None under jit or vmap. An integer has no derivative, so it can be read under grad."""
    try:
        return int(scalar)
    except (TypeError, RuntimeError):  # JAX's refusal, and PyTorch's
        return None


class Taper:
    """A window's values in the widest precision: on the host, unless a framework traces them."""

    def __init__(self, what: str, given: Array) -> None:
        if isinstance(given, str):
            raise TypeError(f"{what} must be an array, not a name; scipy.signal.get_window makes one")
        kind = traceable_kind_of((given,))
        values = adopt_numbers(kind, given)
        if values.ndim != 1 or values.shape[0] == 0:
            raise ArgumentError(f"{what} must be 1-D and not empty, but has the shape {tuple(values.shape)}")
        if kind is not NUMPY and kind.shows(values):
            kind, values = NUMPY, NUMPY.adopt(kind.host_copy(values))
        if read(kind.xp.isfinite(values).all()) == 0:
            raise ArgumentError(f"{what} holds a NaN or an infinity")
        name = floating_type(kind, kind.type_of(values))
        self.kind, self.length, self.is_complex = kind, int(values.shape[0]), is_complex(kind, values)
        self.resolution = float(np.finfo(name).resolution)
        self.is_zero = abs(kind.convert(values, name)) ** 2 == 0  # SciPy counts an underflow too
        self.values = in_precision(kind, values, kind.widest_float)

    def energies(self) -> Array:
        return (self.values * self.values.conj()).real

    def norm(self, is_density: bool, fs: float) -> Array:
        """A window divided by this gives a power spectral density, or else the amplitudes of tones."""
        norm = (self.energies().sum() * fs) ** 0.5 if is_density else abs(self.values.sum())
        if read(norm == 0):
            raise ArgumentError("the window sums to zero, so its spectra cannot be scaled")
        return norm


def _repeated(kind: Kind, sample: Array, count: int) -> Array:
    return kind.xp.broadcast_to(sample, (*sample.shape[:-1], count))


def _mirrored(kind: Kind, x: Array, before: int, after: int, *, odd: bool) -> Array:
    xp, span = kind.xp, x.shape[-1] - 1
    while before or after:
        # Whole spans, so that the new end is again a centre of symmetry.
        most = (x.shape[-1] - 1) // span * span
        left, right = min(before, most), min(after, most)
        head, tail = xp.flip(x[..., 1 : 1 + left], (-1,)), xp.flip(x[..., -1 - right : -1], (-1,))
        if odd:
            head, tail = 2 * x[..., :1] - head, 2 * x[..., -1:] - tail
        x, before, after = xp.concatenate([head, x, tail], -1), before - left, after - right
    return x


def samples(kind: Kind, x: Array, start: int, stop: int, padding: str = "zeros") -> Array:
    """x[start:stop], where the indices may lie past either end. As in SciPy, only that part is mirrored."""
    inside = x[..., max(start, 0) : max(stop, 0)]
    before = max(min(stop, 0) - start, 0)
    after = stop - start - before - inside.shape[-1]
    if before == after == 0:
        return inside
    if padding == "zeros":
        first = last = kind.xp.zeros_like(x[..., :1])
    elif inside.shape[-1] == 0:
        raise ArgumentError(f'the slices lie wholly outside the signal, where "{padding}" cannot pad it')
    elif padding == "edge" or inside.shape[-1] == 1:
        first, last = inside[..., :1], inside[..., -1:]
    else:
        return _mirrored(kind, inside, before, after, odd=padding == "odd")
    return kind.xp.concatenate([_repeated(kind, first, before), inside, _repeated(kind, last, after)], -1)


def frames_of(kind: Kind, x: Array, count: int, length: int, hop: int) -> Array:
    """frames[..., p, i] = x[..., p · hop + i]. It is a view, except in JAX. `x` must be long enough."""
    xp = kind.xp
    hop = hop if count > 1 else 1  # a huge one would overflow as a stride
    if xp.__name__ == "torch":
        return x.unfold(-1, length, hop)[..., :count, :]
    if xp.__name__ == "jax.numpy":
        return x[..., hop * xp.arange(count)[:, None] + xp.arange(length)[None, :]]
    *batch, step = x.strides
    return xp.lib.stride_tricks.as_strided(x, (*x.shape[:-1], count, length), (*batch, hop * step, step))


def overlap_added(kind: Kind, frames: Array, hop: int) -> Array:
    """x[..., p · hop + i] = Σ frames[..., p, i], for frames of a whole number of hops."""
    *batch, count, length = frames.shape
    parts = length // hop
    # Row j has part j of every frame. Read back with rows that are one hop shorter, it moves j hops on.
    rows = kind.moved(frames.reshape(*batch, count, parts, hop), -2, -3)
    rows = samples(kind, rows.reshape(*batch, parts, count * hop), 0, (count + parts) * hop)
    total = (count + parts - 1) * hop
    skewed = rows.reshape(*batch, parts * (total + hop))[..., : parts * total]
    return skewed.reshape(*batch, parts, total).sum(-2)
