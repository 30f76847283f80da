"""Helpers around the transforms: the order and the frequencies of bins, and fast lengths."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.fft import fftfreq as _fftfreq  # bound now, since a program may put ours in numpy.fft
from numpy.fft import rfftfreq as _rfftfreq

from . import _core
from ._arguments import Integers, integers, one_axis
from ._errors import ArgumentError
from ._host import as_array
from ._kind import NUMPY, Array
from ._kinds import traceable_kind_of
from ._tracing import is_compiling, traceable

_LONGEST = 2**57  # the most elements that a view may have


@traceable
def _roll_by_half(x: Array, axes: Integers | None, direction: int) -> Array:
    kind = traceable_kind_of((x,))
    if kind is NUMPY and not isinstance(x, np.ma.MaskedArray):  # whose mask moves with it
        x = as_array(x)
    chosen = tuple(range(x.ndim) if axes is None else (one_axis(x.ndim, a) for a in integers(axes, "axes")))
    if not chosen:
        return x.copy() if kind is NUMPY else x
    shifts = tuple(direction * (x.shape[axis] // 2) for axis in chosen)
    # PyTorch calls the axes `dims`, and the array API standard takes them only by name.
    if kind.xp.__name__ == "torch":
        return kind.xp.roll(x, shifts, chosen)
    return kind.xp.roll(x, shifts, axis=chosen)


def fftshift(x: Array, axes: Integers | None = None) -> Array:
    """Reorders a spectrum so that its frequencies ascend, with zero in the middle.

    Returns `x` rolled by n // 2 along each of `axes`, by default all, where n is that axis's length.
    """
    return _roll_by_half(x, axes, 1)


def ifftshift(x: Array, axes: Integers | None = None) -> Array:
    """Undoes `fftshift`, so that the zero frequency comes first again. The two differ only at odd lengths."""
    return _roll_by_half(x, axes, -1)


def _in_namespace(frequencies: Array, xp: Any, device: object) -> Array:  # noqa: ANN401
    if xp is None or xp is np:
        if device not in (None, "cpu"):
            raise ArgumentError("device= needs xp=, the array library that has that device")
        return frequencies
    return xp.asarray(frequencies) if device is None else xp.asarray(frequencies, device=device)


def fftfreq(n: int, d: float = 1.0, device: object = None, *, xp: object = None) -> Array:
    """Returns the frequency of each value that `fft` gives: zero, the positive ones, then the negative.

    - `n`: the number of samples.
    - `d`: the distance between samples. If it is in seconds, the frequencies are in hertz.
    - `device`: a device of `xp`, for the result. NumPy has only `"cpu"`.
    - `xp`: the array library of the result, such as the module `cupy`. The default is NumPy.
    """
    return _in_namespace(_fftfreq(n, d), xp, device)


def rfftfreq(n: int, d: float = 1.0, device: object = None, *, xp: object = None) -> Array:
    """Returns the frequency of each value that `rfft` gives. The arguments are as in `fftfreq`."""
    return _in_namespace(_rfftfreq(n, d), xp, device)


def _checked_target(target: SupportsIndex) -> int:
    length = operator.index(target)
    if not 0 <= length <= _LONGEST:
        raise ArgumentError(f"the target must be from 0 to 2**57, but is {length}")
    return length


def next_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """Returns the smallest length, no less than `target`, that bplg transforms fast.

    Such a length has no prime factor over 7. With `real=True`, which is for `rfft` and `irfft`, it is also
    even, or 1. It may differ from SciPy's answer. Pass it as `n` to pad a signal to it.
    """
    if is_compiling():
        from . import _torch_compile

        return int(_torch_compile.next_fast_len(_checked_target(target), bool(real)))
    return _core.next_fast_len(_checked_target(target), bool(real))


def prev_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """Returns the largest length, no more than `target`, that is fast in the sense of `next_fast_len`."""
    target = _checked_target(target)
    # next_fast_len never falls, so bisect for the last length that it keeps within the target.
    low, high = 0, target
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if next_fast_len(middle, real) <= target else (low, middle - 1)
    return low
