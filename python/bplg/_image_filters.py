"""The filters of `scipy.ndimage`. A parameter a line would bury their signatures."""

import operator
from collections.abc import Iterable
from typing import Literal, SupportsIndex

from ._arguments import Integers, one_axis
from ._errors import ArgumentError
from ._image_call import (
    ImageCall,
    Modes,
    Numbers,
    Settings,
    borders,
    choice,
    element,
    numbers,
    on_host,
    small_integers,
)
from ._kind import Array

Method = Literal["auto", "window", "separable", "fft"]
_METHODS = ("auto", "window", "separable", "fft")


def _kernel(weights: object, method: str) -> Settings:
    named: Settings = {"method": method} if choice("method", method, _METHODS) else {}
    return {"weights": on_host("weights", weights).astype(float), **named}


# fmt: off
def correlate(
    input: Array, weights: object, output: Array = None, mode: Modes = "reflect", cval: float = 0.0,
    origin: Integers = 0, *, axes: Integers | None = None, method: Method = "auto", device: object = None,
    out: Array = None,
) -> Array:
    """Computes y[i] = Σ weights[j] · x[i + j − centre], as `scipy.ndimage.correlate` does.

    - `input`: an array of bool, integers or floats.
    - `weights`: real numbers, with an axis for each of `axes`. Those that are zero read nothing.
    - `output`: the type of the result, by default that of `input`; or an array, like `out`. An integer result
      is rounded once and saturates, where SciPy truncates and wraps.
    - `mode`: what lies past an end: `"reflect"`, `"constant"`, `"nearest"`, `"mirror"` or `"wrap"`. Each axis
      may have its own.
    - `cval`: the constant.
    - `origin`: how far the centre is moved from element extent // 2, for all axes or for each.
    - `axes`: one to three axes to filter, by default all. The others are a batch or channels.
    - `method`: `"window"` sums every term. `"separable"` makes a pass along each axis, if the weights are an
      outer product. `"fft"` has an error relative to the whole image, and sums the terms where that would
      lose half of the digits or spread a NaN. `"auto"` takes the cheapest.
    - `device`, `out`: as in `bplg.fft.fft`. `out` may have any real type, and may be `input`.

    Raises `ArgumentError` for weights of the wrong rank, an unknown mode, or an origin outside the weights.
    """
    settings = _kernel(weights, method) | borders(mode, cval, origin)
    return ImageCall([input], device, out, output).run("correlate", axes, settings)


def convolve(
    input: Array, weights: object, output: Array = None, mode: Modes = "reflect", cval: float = 0.0,
    origin: Integers = 0, *, axes: Integers | None = None, method: Method = "auto", device: object = None,
    out: Array = None,
) -> Array:
    """Computes y[i] = Σ weights[j] · x[i − j + centre]. The arguments are as in `correlate`."""
    settings = _kernel(weights, method) | borders(mode, cval, origin)
    return ImageCall([input], device, out, output).run("convolve", axes, settings)


def gaussian_filter(
    input: Array, sigma: Numbers, order: Integers = 0, output: Array = None, mode: Modes = "reflect",
    cval: float = 0.0, truncate: float = 4.0, *, radius: Integers | Iterable[int | None] | None = None,
    axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Smooths with a Gaussian, or with a derivative of one, along any number of axes.

    - `sigma`: the standard deviation, for all axes or for each. An axis with 0 is left alone.
    - `order`: of the derivative, for all axes or for each.
    - `truncate`: the radius of the kernel, in standard deviations.
    - `radius`: in elements, in place of that.

    The other arguments are as in `correlate`.
    """
    given = list(radius) if isinstance(radius, Iterable) else [radius]
    if any(each is not None and operator.index(each) < 0 for each in given):
        raise ArgumentError(f"a radius cannot be negative, but is {radius!r}")
    settings = borders(mode, cval) | {
        "sigma": numbers("sigma", sigma), "order": small_integers("order", order),
        "truncate": float(truncate),
        "radius": small_integers("radius", [-1 if each is None else each for each in given]),
    }
    return ImageCall([input], device, out, output).run("gaussian_filter", axes, settings)


def uniform_filter(
    input: Array, size: Integers = 3, output: Array = None, mode: Modes = "reflect", cval: float = 0.0,
    origin: Integers = 0, *, axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Computes the mean of a box, whose `size` is given for all axes or for each.

    Its time does not grow with a large box. It keeps no running sum, so a NaN reaches only the boxes that
    hold it. The other arguments are as in `correlate`.
    """
    settings = borders(mode, cval, origin) | {"size": small_integers("size", size)}
    return ImageCall([input], device, out, output).run("uniform_filter", axes, settings)


def sobel(
    input: Array, axis: SupportsIndex = -1, output: Array = None, mode: Modes = "reflect", cval: float = 0.0,
    *, axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Computes the difference (−1, 0, 1) along `axis`, smoothed by (1, 2, 1) along the other `axes`.

    An unsigned result cannot be negative, so for such an image ask for `output=np.int16` or for floats. The
    other arguments are as in `correlate`.
    """
    call = ImageCall([input], device, out, output)
    return call.run("sobel", axes, borders(mode, cval) | {"axis": one_axis(len(call.shape), axis)})


def rank_filter(
    input: Array, rank: SupportsIndex, size: Integers | None = None, footprint: object = None,
    output: Array = None, mode: Modes = "reflect", cval: float = 0.0, origin: Integers = 0, *,
    axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Takes element `rank` of the sorted values under a footprint. A negative rank counts from the greatest.

    - `size`: the extent of a box, for all axes or for each.
    - `footprint`: in place of that, an array that is true where an element counts.

    A footprint that holds a NaN gives NaN. The other arguments are as in `correlate`.

    Raises `ArgumentError` for an empty footprint, a rank outside it, or an image of uint64.
    """
    settings = element(size, footprint) | borders(mode, cval, origin)
    settings["rank"] = small_integers("rank", [rank])[0]
    return ImageCall([input], device, out, output).run("rank_filter", axes, settings)


def median_filter(
    input: Array, size: Integers | None = None, footprint: object = None, output: Array = None,
    mode: Modes = "reflect", cval: float = 0.0, origin: Integers = 0, *, axes: Integers | None = None,
    device: object = None, out: Array = None,
) -> Array:
    """`rank_filter` with the rank n // 2, for a footprint of n elements."""
    settings = element(size, footprint) | borders(mode, cval, origin)
    return ImageCall([input], device, out, output).run("median_filter", axes, settings)


def grey_erosion(
    input: Array, size: Integers | None = None, footprint: object = None, structure: object = None,
    output: Array = None, mode: Modes = "reflect", cval: float = 0.0, origin: Integers = 0, *,
    axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Takes the least value under a footprint.

    - `size`, `footprint`: as in `rank_filter`. A box takes time that does not grow with its size.
    - `structure`: a height for each element, which is subtracted first.

    A footprint that holds a NaN gives NaN. The other arguments are as in `correlate`.
    """
    settings = element(size, footprint, structure) | borders(mode, cval, origin)
    return ImageCall([input], device, out, output).run("grey_erosion", axes, settings)


def grey_dilation(
    input: Array, size: Integers | None = None, footprint: object = None, structure: object = None,
    output: Array = None, mode: Modes = "reflect", cval: float = 0.0, origin: Integers = 0, *,
    axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Takes the greatest value under the reversed footprint, with heights added. See `grey_erosion`."""
    settings = element(size, footprint, structure) | borders(mode, cval, origin)
    return ImageCall([input], device, out, output).run("grey_dilation", axes, settings)


def grey_opening(
    input: Array, size: Integers | None = None, footprint: object = None, structure: object = None,
    output: Array = None, mode: Modes = "reflect", cval: float = 0.0, origin: Integers = 0, *,
    axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Erodes, then dilates, which removes the peaks that the footprint does not fit. See `grey_erosion`."""
    settings = element(size, footprint, structure) | borders(mode, cval, origin)
    return ImageCall([input], device, out, output).run("grey_opening", axes, settings)


def grey_closing(
    input: Array, size: Integers | None = None, footprint: object = None, structure: object = None,
    output: Array = None, mode: Modes = "reflect", cval: float = 0.0, origin: Integers = 0, *,
    axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Dilates, then erodes, which fills the pits that the footprint does not fit. See `grey_erosion`."""
    settings = element(size, footprint, structure) | borders(mode, cval, origin)
    return ImageCall([input], device, out, output).run("grey_closing", axes, settings)
# fmt: on
