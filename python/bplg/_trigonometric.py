"""The cosine and sine transforms, with the signatures of scipy.fft, and the Hartley transform."""

from typing import SupportsIndex

from ._arguments import Integers
from ._kinds import Array
from ._transform import DCT, DHT, DST, IDCT, IDHT, IDST, along_axes, along_axis, trigonometric

# A parameter a line would make each of these a page long.
# fmt: off


def dct(
    x: Array, type: int = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
    norm: str | None = None, overwrite_x: bool = False, workers: int | None = None,
    orthogonalize: bool | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """The cosine transform of type 1 to 4. Real and imaginary parts are transformed apart."""
    options = trigonometric(type, norm, orthogonalize)
    return along_axis(DCT, options, x, n, axis, norm, overwrite_x, workers, device, out)


def dctn(
    x: Array, type: int = 2, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
    device: object = None, out: Array = None,
) -> Array:
    """`dct` over several axes, by default all."""
    options = trigonometric(type, norm, orthogonalize)
    return along_axes(DCT, options, x, s, axes, norm, overwrite_x, workers, device, out)


def idct(
    x: Array, type: int = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
    norm: str | None = None, overwrite_x: bool = False, workers: int | None = None,
    orthogonalize: bool | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """The inverse of `dct` of the same type."""
    options = trigonometric(type, norm, orthogonalize)
    return along_axis(IDCT, options, x, n, axis, norm, overwrite_x, workers, device, out)


def idctn(
    x: Array, type: int = 2, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
    device: object = None, out: Array = None,
) -> Array:
    """`idct` over several axes, by default all."""
    options = trigonometric(type, norm, orthogonalize)
    return along_axes(IDCT, options, x, s, axes, norm, overwrite_x, workers, device, out)


def dst(
    x: Array, type: int = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
    norm: str | None = None, overwrite_x: bool = False, workers: int | None = None,
    orthogonalize: bool | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """The sine transform of type 1 to 4. Real and imaginary parts are transformed apart."""
    options = trigonometric(type, norm, orthogonalize)
    return along_axis(DST, options, x, n, axis, norm, overwrite_x, workers, device, out)


def dstn(
    x: Array, type: int = 2, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
    device: object = None, out: Array = None,
) -> Array:
    """`dst` over several axes, by default all."""
    options = trigonometric(type, norm, orthogonalize)
    return along_axes(DST, options, x, s, axes, norm, overwrite_x, workers, device, out)


def idst(
    x: Array, type: int = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
    norm: str | None = None, overwrite_x: bool = False, workers: int | None = None,
    orthogonalize: bool | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """The inverse of `dst` of the same type."""
    options = trigonometric(type, norm, orthogonalize)
    return along_axis(IDST, options, x, n, axis, norm, overwrite_x, workers, device, out)


def idstn(
    x: Array, type: int = 2, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
    device: object = None, out: Array = None,
) -> Array:
    """`idst` over several axes, by default all."""
    options = trigonometric(type, norm, orthogonalize)
    return along_axes(IDST, options, x, s, axes, norm, overwrite_x, workers, device, out)


def dht(
    x: Array, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """The Hartley transform of real data: Re - Im of its FFT, with the FFT's norms."""
    return along_axis(DHT, (False,), x, n, axis, norm, overwrite_x, workers, device, out)


def dhtn(
    x: Array, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, separable: bool = False, device: object = None,
    out: Array = None,
) -> Array:
    """Re - Im of `fftn`; or, if `separable`, `dht` along each of the axes in turn."""
    return along_axes(DHT, (bool(separable),), x, s, axes, norm, overwrite_x, workers, device, out)


def idht(
    x: Array, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, device: object = None, out: Array = None,
) -> Array:
    """The inverse of `dht`."""
    return along_axis(IDHT, (False,), x, n, axis, norm, overwrite_x, workers, device, out)


def idhtn(
    x: Array, s: Integers | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, separable: bool = False, device: object = None,
    out: Array = None,
) -> Array:
    """The inverse of `dhtn`."""
    return along_axes(IDHT, (bool(separable),), x, s, axes, norm, overwrite_x, workers, device, out)
