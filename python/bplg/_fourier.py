"""The complex, real and Hermitian FFTs, with the signatures of scipy.fft."""

from typing import SupportsIndex

from ._arguments import Integers
from ._kinds import Array
from ._transform import FFT, HFFT, IFFT, IHFFT, IRFFT, RFFT, along_axes, along_axis, refuse_plan

# A parameter a line would make each of these a page long.
# fmt: off


def fft(
    x: Array, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """The discrete Fourier transform, padded with zeros or truncated to `n` points."""
    return along_axis(FFT, refuse_plan(plan), x, n, axis, norm, overwrite_x, workers, device, out)


def fft2(
    x: Array, s: Integers | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`fftn`, by default over the last two axes."""
    return along_axes(FFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def fftn(
    x: Array, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`fft` over several axes, by default all."""
    return along_axes(FFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def ifft(
    x: Array, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """The inverse of `fft`."""
    return along_axis(IFFT, refuse_plan(plan), x, n, axis, norm, overwrite_x, workers, device, out)


def ifft2(
    x: Array, s: Integers | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`ifftn`, by default over the last two axes."""
    return along_axes(IFFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def ifftn(
    x: Array, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`ifft` over several axes, by default all."""
    return along_axes(IFFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def rfft(
    x: Array, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """Bins 0 to n // 2 of the FFT of real data."""
    return along_axis(RFFT, refuse_plan(plan), x, n, axis, norm, overwrite_x, workers, device, out)


def rfft2(
    x: Array, s: Integers | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`rfftn`, by default over the last two axes."""
    return along_axes(RFFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def rfftn(
    x: Array, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`rfft` over several axes, by default all; the last of them is the halved one."""
    return along_axes(RFFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def irfft(
    x: Array, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """The inverse of `rfft`: `n` real points, by default 2 (m - 1) from m bins."""
    return along_axis(IRFFT, refuse_plan(plan), x, n, axis, norm, overwrite_x, workers, device, out)


def irfft2(
    x: Array, s: Integers | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`irfftn`, by default over the last two axes."""
    return along_axes(IRFFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def irfftn(
    x: Array, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`irfft` over several axes, by default all; the last of them is the halved one."""
    return along_axes(IRFFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def hfft(
    x: Array, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """The FFT, which is real, of Hermitian data given by its first half: `n` points, by default 2 (m - 1)."""
    return along_axis(HFFT, refuse_plan(plan), x, n, axis, norm, overwrite_x, workers, device, out)


def hfft2(
    x: Array, s: Integers | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`hfftn`, by default over the last two axes."""
    return along_axes(HFFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def hfftn(
    x: Array, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`hfft` over several axes, by default all; the last of them is the halved one."""
    return along_axes(HFFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def ihfft(
    x: Array, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """The inverse of `hfft`."""
    return along_axis(IHFFT, refuse_plan(plan), x, n, axis, norm, overwrite_x, workers, device, out)


def ihfft2(
    x: Array, s: Integers | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`ihfftn`, by default over the last two axes."""
    return along_axes(IHFFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)


def ihfftn(
    x: Array, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None,
) -> Array:
    """`ihfft` over several axes, by default all; the last of them is the halved one."""
    return along_axes(IHFFT, refuse_plan(plan), x, s, axes, norm, overwrite_x, workers, device, out)
