"""The short-time Fourier transform and its inverse, with the conventions of scipy.signal.ShortTimeFFT.

Slice p is the transform of the m samples from p · hop − m // 2 on, times the conjugate of the window.
"""

import functools
import operator
from typing import Literal, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np

from ._arguments import COMPLEX_OF, REAL_OF, adopt_numbers, floating_type, is_complex, one_axis, written_type
from ._errors import ArgumentError
from ._frames import (
    Taper,
    frames_of,
    framing_kind,
    in_precision,
    on_device,
    one_of,
    overlap_added,
    read,
    samples,
    sampling_rate,
    windowed,
    with_fft,
)
from ._functors.values import Operand
from ._kind import Array
from ._operators.pipeline import Pipeline
from ._tracing import traceable

FftMode: TypeAlias = Literal["onesided", "onesided2X", "twosided", "centered"]
Scaling: TypeAlias = Literal["magnitude", "psd"]


def _rotated(value: Operand, phase: Operand) -> Operand:
    return phase * value


@functools.lru_cache(maxsize=32)
def _analysis(length: int, mfft: int, mode: str) -> Pipeline:
    """It reads the window and the phases."""
    steps = with_fft(Pipeline().map(windowed, None), length, mfft, onesided="onesided" in mode)
    steps = steps.map(_rotated, None)
    return steps.roll(mfft // 2) if mode == "centered" else steps


@functools.lru_cache(maxsize=32)
def _synthesis(length: int, mfft: int, mode: str, padded: int) -> Pipeline:
    """It reads the phases and the dual window, and pads each frame to `padded`."""
    steps = (Pipeline().roll(-(mfft // 2)) if mode == "centered" else Pipeline()).map(_rotated, None)
    steps = steps.irfft(mfft) if "onesided" in mode else steps.ifft()
    steps = (steps if mfft == length else steps.resize(length)).map(windowed, None)
    return steps if padded == length else steps.resize(padded)


@functools.lru_cache(maxsize=32)
def _phases(mfft: int, bins: int, shift: int, gain: float, name: str) -> Array:
    """What rolling a frame left by `shift` does to its spectrum, for less than the roll would cost.

    `gain` is for the bins that stand for a negative frequency too.
    """
    turns = np.arange(bins) * shift % mfft / mfft
    phases = np.exp(2j * np.pi * (turns - np.rint(turns)))
    phases[1 : (mfft + 1) // 2] *= gain
    return phases.astype(name)


class _Slicing:
    """The options that both directions share, checked."""

    def __init__(
        self, win: Array, hop: SupportsIndex, fs: SupportsFloat, fft_mode: str, mfft: SupportsIndex | None,
        scale_to: str | None, phase_shift: SupportsIndex | None,
    ) -> None:  # fmt: skip
        one_of("fft_mode", fft_mode, ("onesided", "onesided2X", "twosided", "centered"))
        one_of("scale_to", scale_to, (None, "magnitude", "psd"))
        self.window = window = Taper("win", win)
        self.hop, self.length, self.middle = operator.index(hop), window.length, window.length // 2
        self.mfft = self.length if mfft is None else operator.index(mfft)
        self.onesided = "onesided" in fft_mode
        if self.hop < 1:
            raise ArgumentError(f"hop must be at least 1, but is {hop}")
        if self.mfft < self.length:
            raise ArgumentError(f"mfft must be at least the window's length, {self.length}, but is {mfft}")
        if fft_mode == "onesided2X" and scale_to is None:
            raise ArgumentError('fft_mode="onesided2X" needs scale_to="magnitude" or "psd"')
        if phase_shift is not None and abs(operator.index(phase_shift)) >= self.mfft:
            raise ArgumentError(f"phase_shift must lie strictly within ±{self.mfft}, but is {phase_shift}")
        self.refuse_complex("win", window.is_complex)

        rate = sampling_rate(fs)
        self.norm = None if scale_to is None else window.norm(scale_to == "psd", rate)
        self.bins = self.mfft // 2 + 1 if self.onesided else self.mfft
        self.shift = 0 if phase_shift is None else (operator.index(phase_shift) + self.middle) % self.length
        self.gain = 1.0 if fft_mode != "onesided2X" else 2.0 if scale_to == "magnitude" else 2.0**0.5

        self.reach = self.length - self.middle  # of a slice past its centre; also the shortest signal
        self.leading_zeros = read((window.kind.xp.cumsum(~window.is_zero, 0) == 0).sum())
        # SciPy drops the slices before 0 for zeros at the window's end only if there are this many.
        ends_early = read(window.is_zero[max(self.reach - self.hop, 0) :].all())
        self.p_min = 0 if ends_early else -((self.reach - 1) // self.hop)

    def refuse_complex(self, what: str, is_so: bool) -> None:
        if is_so and self.onesided:
            raise ArgumentError(f'{what} is complex, so fft_mode must be "twosided" or "centered"')

    def p_max(self, n: int) -> int:
        """The first slice that is centred past n, and whose window is zero on all n samples."""
        return max(n // self.hop, (n - 1 + self.middle - (self.leading_zeros or 0)) // self.hop) + 1

    def start(self, p: int) -> int:
        return p * self.hop - self.middle

    def canonical_dual(self) -> Array:
        """The window over the sum of the squares of all its shifts by whole hops."""
        window, hop, parts = self.window, self.hop, -(-self.length // self.hop)
        if hop > self.length:
            raise ArgumentError(f"the STFT is not invertible: hop={hop} exceeds the window's {self.length}")
        cover = samples(window.kind, window.energies(), 0, parts * hop).reshape(parts, hop).sum(0)
        if read(cover.min() <= window.resolution * cover.max()):
            raise ArgumentError(
                f"the STFT is not invertible: with hop={hop}, the window is zero on some samples in every "
                "slice; use a smaller hop"
            )
        return window.values / window.kind.xp.tile(cover, (parts,))[: self.length]


@traceable
def stft(
    x: Array,
    win: Array,
    hop: SupportsIndex,
    fs: SupportsFloat = 1.0,
    *,
    fft_mode: FftMode = "onesided",
    mfft: SupportsIndex | None = None,
    scale_to: Scaling | None = None,
    phase_shift: SupportsIndex | None = 0,
    p0: SupportsIndex | None = None,
    p1: SupportsIndex | None = None,
    k_offset: SupportsIndex = 0,
    padding: Literal["zeros", "edge", "even", "odd"] = "zeros",
    axis: SupportsIndex = -1,
    device: object = None,
    out: Array = None,
) -> Array:
    """Computes the short-time Fourier transform, as `scipy.signal.ShortTimeFFT(win, hop, fs).stft(x)` does.

    Slice p is the spectrum of the samples round `x[p * hop]`, times the window's conjugate.

    - `x`: the signal, an array of NumPy, CuPy, PyTorch or JAX, at least half as long as the window.
    - `win`: the window, a 1-D array. It is read on the host, so a NumPy array spares a wait for a GPU.
    - `hop`: the number of samples from one slice to the next.
    - `fs`: the sampling rate, which only `scale_to="psd"` uses.
    - `fft_mode`: the bins of `rfft` for `"onesided"`, of `fft` for `"twosided"`, and of `fftshift` for
      `"centered"`. `"onesided2X"` adds each negative frequency's share to the positive one, and needs
      `scale_to`. A complex signal or window needs both sides.
    - `mfft`: the length to which each slice is padded with zeros, by default the window's.
    - `scale_to`: `"magnitude"` scales the window so that |S| is an amplitude, and `"psd"` so that |S|² is a
      power spectral density.
    - `phase_shift`: the sample at which phases are zero, counted from the window's middle. `None` is the
      window's first sample.
    - `p0`, `p1`: the range of slices. The default is all that touch the signal, so `p0` may be negative.
    - `k_offset`: the sample on which slice 0 is centred.
    - `padding`: what lies past the signal's ends: `"zeros"`, the `"edge"` value, or an `"even"` or `"odd"`
      reflection.
    - `axis`: the axis of time in `x`.
    - `device`, `out`: as in `bplg.fft.fft`.

    Returns a complex array in the precision of `x`, with the frequencies on `axis` and the slices on a new
    last axis. In memory, the bins of a slice are adjacent.

    Zeros at the ends of the window can shorten the default range. So a window whose values are hidden, by
    `jit` or `vmap`, needs `p1`, and is assumed not to be zero throughout its second half.
    """
    kind = framing_kind("stft", (x, win, out))
    slicing = _Slicing(win, hop, fs, fft_mode, mfft, scale_to, phase_shift)
    one_of("padding", padding, ("zeros", "edge", "even", "odd"))
    x = adopt_numbers(kind, x)
    slicing.refuse_complex("x", is_complex(kind, x))
    axis = one_axis(x.ndim, axis)
    if (n := x.shape[axis]) < slicing.reach:
        raise ArgumentError(f"x has {n} samples, but needs at least half the window's, {slicing.reach}")
    p_min, p_max = slicing.p_min, slicing.p_max(n)
    if p1 is None and slicing.leading_zeros is None:
        raise TypeError(
            "the number of slices depends on the window's values, which jit or vmap hides; "
            f"pass a NumPy window, or p1, which is at most {p_max}"
        )
    first, last = p_min if p0 is None else operator.index(p0), p_max if p1 is None else operator.index(p1)
    if not p_min <= first < last <= p_max:
        raise ArgumentError(f"the slices need {p_min} <= p0 < p1 <= {p_max}, but p0={first} and p1={last}")

    name = floating_type(kind, kind.type_of(x))
    if out is not None:
        shape = (*x.shape[:axis], slicing.bins, *x.shape[axis + 1 :], last - first)
        kind.output(out, shape, written_type(kind, out, COMPLEX_OF[name]))
    window = slicing.window.values.conj()
    window = in_precision(kind, window if scale_to is None else window / slicing.norm, REAL_OF[name])
    phases = _phases(slicing.mfft, slicing.bins, slicing.shift, slicing.gain, COMPLEX_OF[name])
    # SciPy pads as for one slice more, which decides how much of the signal is there to be mirrored.
    start = slicing.start(first) + operator.index(k_offset)
    stop = start + (last - first - (padding == "zeros")) * slicing.hop + slicing.length
    with on_device(kind):
        x = samples(kind, kind.moved(kind.cast(x, name), axis, -1), start, stop, padding)
        frames = frames_of(kind, x, last - first, slicing.length, slicing.hop)
        steps = _analysis(slicing.length, slicing.mfft, fft_mode)._reading(window, phases)
        spectra = steps(frames, device=device, out=None if out is None else kind.moved(out, axis, -1))
        return kind.moved(spectra, -1, axis) if out is None else out


@traceable
def istft(
    S: Array,  # noqa: N803
    win: Array,
    hop: SupportsIndex,
    fs: SupportsFloat = 1.0,
    *,
    fft_mode: FftMode = "onesided",
    mfft: SupportsIndex | None = None,
    dual_win: Array = None,
    scale_to: Scaling | None = None,
    phase_shift: SupportsIndex | None = 0,
    k0: SupportsIndex = 0,
    k1: SupportsIndex | None = None,
    f_axis: SupportsIndex = -2,
    t_axis: SupportsIndex = -1,
    device: object = None,
    out: Array = None,
) -> Array:
    """Computes the inverse of `stft`, as `scipy.signal.ShortTimeFFT(win, hop, fs).istft(S)` does.

    Each slice is transformed back and multiplied by the dual window, and the overlapping results are added.

    - `S`: the slices, from the default `p0` of `stft` on.
    - `win`, `hop`, `fs`, `fft_mode`, `mfft`, `scale_to`, `phase_shift`: those that `stft` was given.
    - `dual_win`: the dual of `win`, before any scaling. The default is the canonical one, which gives the
      signal whose slices are nearest to `S` in least squares.
    - `k0`, `k1`: the range of samples, at least half a window long. By default it runs to the end of the last
      slice, so pass the signal's length as `k1` to get just the signal.
    - `f_axis`, `t_axis`: the axes of the frequencies and of the slices.
    - `device`, `out`: as in `bplg.fft.fft`.

    Returns the signal in the precision of `S`, real for a one-sided `fft_mode` and otherwise complex. Time is
    on the axis with the number of `f_axis`, or of `t_axis` if `f_axis` is the last. For a negative `k0` every
    slice counts, while SciPy 1.17 skips some or takes them from the other end.

    Raises `ArgumentError` if there is no `dual_win` and the shifted windows leave gaps. Where `jit` or `vmap`
    hides the window's values, the gaps are NaN instead.
    """
    kind = framing_kind("istft", (S, win, dual_win, out))
    slicing = _Slicing(win, hop, fs, fft_mode, mfft, scale_to, phase_shift)
    spectra, length, hop, p_min = adopt_numbers(kind, S), slicing.length, slicing.hop, slicing.p_min
    f_axis, t_axis = one_axis(spectra.ndim, f_axis), one_axis(spectra.ndim, t_axis)
    if f_axis == t_axis:
        raise ArgumentError(f"f_axis and t_axis must differ, but both are axis {f_axis}")
    bins, count = spectra.shape[f_axis], spectra.shape[t_axis]
    if bins != slicing.bins:
        raise ArgumentError(
            f'S has {bins} bins on f_axis, but mfft={slicing.mfft} and "{fft_mode}" give {slicing.bins}'
        )
    if count < (fewest := slicing.p_max(slicing.reach) - p_min):
        raise ArgumentError(f"S has {count} slices on t_axis, but even the shortest signal has {fewest}")
    k_min, k_max = slicing.start(p_min), slicing.start(p_min + count - 1) + length
    start, stop = operator.index(k0), k_max if k1 is None else operator.index(k1)
    if not k_min <= start <= stop - slicing.reach or stop > k_max:
        raise ArgumentError(
            f"the samples need {k_min} <= k0 and k0 + {slicing.reach} <= k1 <= {k_max}, "
            f"but k0={start} and k1={stop}"
        )
    if dual_win is None:
        dual = slicing.canonical_dual()
    else:
        given = Taper("dual_win", dual_win)
        slicing.refuse_complex("dual_win", given.is_complex)
        if given.length != length:
            raise ArgumentError(f"dual_win has {given.length} values, but win has {length}")
        dual = given.values

    name = COMPLEX_OF[floating_type(kind, kind.type_of(spectra))]
    phases = _phases(slicing.mfft, bins, -slicing.shift, 1 / slicing.gain, name)
    first = p_min + max(start, 0) // hop
    last = max(slicing.p_max(stop), first + 1)
    with on_device(kind):
        dual = in_precision(kind, dual, REAL_OF[name])
        dual = dual if scale_to is None else dual * in_precision(kind, slicing.norm, REAL_OF[name])
        spectra = kind.moved(spectra, (t_axis, f_axis), (-2, -1))[..., first - p_min : last - p_min, :]
        steps = _synthesis(length, slicing.mfft, fft_mode, -(-length // hop) * hop)._reading(phases, dual)
        x = overlap_added(kind, steps(kind.cast(spectra, name), device=device), hop)
        x = samples(kind, x, start - slicing.start(first), stop - slicing.start(first))
        x = kind.moved(x, -1, f_axis if f_axis < x.ndim else t_axis)
        if out is None:
            return x
        kind.assign(kind.output(out, tuple(x.shape), written_type(kind, out, kind.type_of(x))), x)
        return out
