"""The cosine and sine transforms, with the signatures of scipy.fft, and the Hartley transform."""

from typing import SupportsIndex

from ._arguments import Integers, Lengths
from ._kind import Array
from ._transform import transformed, trigonometric

# A parameter a line would make each of these a page long.
# fmt: off


def dct(
    x: Array, type: int = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
    norm: str | None = None, overwrite_x: bool = False, workers: int | None = None,
    orthogonalize: bool | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """Computes the discrete cosine transform along one axis, as `scipy.fft.dct` does.

    The default, type 2, is y[k] = 2 Σ x[j] cos(πk (2j + 1) / 2n).

    - `type`: 1, 2, 3 or 4. Type 1 needs at least two points.
    - `norm`: as in `fft`, with 2n in place of n, or 2 (n − 1) for type 1.
    - `orthogonalize`: whether to weight the end terms so that, with `norm="ortho"`, the transform's matrix is
      orthogonal. By default that is done only with `norm="ortho"`.

    The other arguments are as in `fft`. Real input gives a real result. The real and imaginary parts of
    complex input are transformed separately.
    """
    options = trigonometric(type, norm, orthogonalize)
    return transformed("dct", options, x, n, axis, norm, overwrite_x, workers, device, out)


def dctn(
    x: Array, type: int = 2, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
    device: object = None, out: Array = None,
) -> Array:
    """Computes `dct` along each of several axes, by default all. `s` and `axes` are as in `fftn`."""
    options = trigonometric(type, norm, orthogonalize)
    return transformed("dctn", options, x, s, axes, norm, overwrite_x, workers, device, out)


def idct(
    x: Array, type: int = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
    norm: str | None = None, overwrite_x: bool = False, workers: int | None = None,
    orthogonalize: bool | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """Computes the inverse of `dct` with the same `type`, `norm` and `orthogonalize`."""
    options = trigonometric(type, norm, orthogonalize)
    return transformed("idct", options, x, n, axis, norm, overwrite_x, workers, device, out)


def idctn(
    x: Array, type: int = 2, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
    device: object = None, out: Array = None,
) -> Array:
    """Computes the inverse of `dctn` with the same `type`, `norm` and `orthogonalize`."""
    options = trigonometric(type, norm, orthogonalize)
    return transformed("idctn", options, x, s, axes, norm, overwrite_x, workers, device, out)


def dst(
    x: Array, type: int = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
    norm: str | None = None, overwrite_x: bool = False, workers: int | None = None,
    orthogonalize: bool | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """Computes the discrete sine transform along one axis, as `scipy.fft.dst` does.

    The default, type 2, is y[k] = 2 Σ x[j] sin(π (k + 1)(2j + 1) / 2n). The arguments and the result are as
    in `dct`, except that type 1 takes any length, and its `norm` has 2 (n + 1) in place of n.
    """
    options = trigonometric(type, norm, orthogonalize)
    return transformed("dst", options, x, n, axis, norm, overwrite_x, workers, device, out)


def dstn(
    x: Array, type: int = 2, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
    device: object = None, out: Array = None,
) -> Array:
    """Computes `dst` along each of several axes, by default all. `s` and `axes` are as in `fftn`."""
    options = trigonometric(type, norm, orthogonalize)
    return transformed("dstn", options, x, s, axes, norm, overwrite_x, workers, device, out)


def idst(
    x: Array, type: int = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
    norm: str | None = None, overwrite_x: bool = False, workers: int | None = None,
    orthogonalize: bool | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """Computes the inverse of `dst` with the same `type`, `norm` and `orthogonalize`."""
    options = trigonometric(type, norm, orthogonalize)
    return transformed("idst", options, x, n, axis, norm, overwrite_x, workers, device, out)


def idstn(
    x: Array, type: int = 2, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
    device: object = None, out: Array = None,
) -> Array:
    """Computes the inverse of `dstn` with the same `type`, `norm` and `orthogonalize`."""
    options = trigonometric(type, norm, orthogonalize)
    return transformed("idstn", options, x, s, axes, norm, overwrite_x, workers, device, out)


def dht(
    x: Array, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """Computes the discrete Hartley transform of real data along one axis.

    The result is real: y[k] = Σ x[j] (cos(2π jk / n) + sin(2π jk / n)), which is the real part of `fft` minus
    its imaginary part. The arguments are as in `fft`. Raises `TypeError` for complex input.
    """
    return transformed("dht", (False,), x, n, axis, norm, overwrite_x, workers, device, out)


def dhtn(
    x: Array, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, separable: bool = False, device: object = None,
    out: Array = None,
) -> Array:
    """Computes the discrete Hartley transform of real data over several axes.

    By default the result is the real part of `fftn` minus its imaginary part. With `separable=True` it is
    `dht` along each of the axes in turn, which is a different transform. The other arguments are as in
    `fftn`.
    """
    return transformed("dhtn", (bool(separable),), x, s, axes, norm, overwrite_x, workers, device, out)


def idht(
    x: Array, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """Computes the inverse of `dht`. With the default `norm`, that is `dht` divided by n."""
    return transformed("idht", (False,), x, n, axis, norm, overwrite_x, workers, device, out)


def idhtn(
    x: Array, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, separable: bool = False, device: object = None,
    out: Array = None,
) -> Array:
    """Computes the inverse of `dhtn` with the same `norm` and `separable`."""
    return transformed("idhtn", (bool(separable),), x, s, axes, norm, overwrite_x, workers, device, out)
