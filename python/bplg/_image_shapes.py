"""The functions of `bplg.image` that find shapes: edges, maxima and distances; and dithering."""

from typing import Any, Literal

from ._arguments import Integers
from ._errors import ArgumentError
from ._image_call import ImageCall, Numbers, Settings, choice, element, numbers, small_integers
from ._kind import Array

_DIRECTIONS = ("both", "horizontal", "vertical")  # as bplg::image::Direction


def _with_own_range(image: Array, device: object, out: Array) -> ImageCall:
    call = ImageCall([image], device, out)
    if call.types[0] == "int8":
        raise TypeError("an image of int8 has no black and white here; convert it with adjust first")
    return call


# fmt: off
def edges(
    image: Array, threshold: float | None = None,
    direction: Literal["both", "horizontal", "vertical"] = "both", thinning: bool = True, *,
    axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Marks where Sobel's gradient passes a threshold, as `edge` does in Octave. The result is bool.

    - `threshold`: the least gradient, for an image that runs from 0 to 1 or over all that its integer type
      holds. By default it is twice the root mean square of each image's gradient, where that is finite.
    - `direction`: which edges to find.
    - `thinning`: whether to keep only where the gradient peaks along an axis. Of two equal neighbours across
      a sharp step it keeps the second, where Octave keeps neither.
    - `axes`: the image's two axes, by default the last.
    - `device`, `out`: as in `correlate`.
    """
    return _with_own_range(image, device, out).run("edges", axes, {
        "threshold": None if threshold is None else float(threshold),
        "direction": choice("direction", direction, _DIRECTIONS),
        "thinning": bool(thinning),
    }, "bool")


def regional_maxima(
    image: Array, footprint: object = None, connectivity: int | None = None, indices: bool = False,
    allow_borders: bool = True, *, axes: Integers | None = None, device: object = None, out: Array = None,
) -> Any:  # noqa: ANN401
    """Marks each plateau that has no greater neighbour, as `skimage.morphology.local_maxima` does.

    - `footprint`: the neighbours: a symmetric array with an extent of 3 on each axis.
    - `connectivity`: in place of that, along how many axes at once a neighbour may lie. By default, all.
    - `indices`: whether to return the library's `nonzero` of the result, and not the array of bool.
    - `allow_borders`: whether a maximum may touch the border.
    - `axes`, `device`, `out`: as in `correlate`.

    A constant image has no maxima, and a NaN is none.
    """
    if connectivity is not None and connectivity < 1:
        raise ArgumentError(f"the connectivity must be at least 1, but is {connectivity}")
    neighbours: Settings = {"shape": [], "mask": []} if footprint is None else element(None, footprint)
    call = ImageCall([image], device, out)
    found = call.run("regional_maxima", axes, neighbours | {
        "connectivity": small_integers("connectivity", connectivity or 0)[0],
        "allow_borders": bool(allow_borders),
    }, "bool")
    return call.kind.xp.nonzero(found) if indices else found


def distance_transform_edt(
    input: Array, sampling: Numbers | None = None, return_distances: bool = True,
    return_indices: bool = False, distances: Array = None, indices: Array = None, *,
    axes: Integers | None = None, device: object = None, out: Array = None,
) -> Any:  # noqa: ANN401
    """Computes the exact Euclidean distance to the nearest zero, along any number of axes.

    - `sampling`: the spacing, for all axes or for each.
    - `return_distances`, `return_indices`: which to return. With both, the result is a pair.
    - `distances`, `indices`: arrays to write those to. Unlike in SciPy they are returned too.
    - `axes`, `device`, `out`: as in `correlate`. `out` is the same as `distances`.

    The distances are doubles, and infinite if there is no zero. The indices are int32, with one more axis,
    first, for the coordinates of a nearest zero along each of `axes`, or −1.
    """
    if not return_distances and not return_indices:
        raise ArgumentError("at least one of return_distances and return_indices must be true")
    if (indices is not None and not return_indices) or (distances is not None and not return_distances):
        raise ArgumentError("an array for the distances or the indices needs its return_ argument to be true")
    call = ImageCall([input], device, out, distances)
    settings: Settings = {"sampling": [] if sampling is None else numbers("sampling", sampling)}
    if not return_indices:
        return call.run("distance_transform_edt", axes, settings, call.kind.widest_float)
    nearest = call.kind.output(indices, (len(call.axes(axes) or call.shape), *call.shape), "int32")
    result = call.run("distance_transform_edt", axes, settings, call.kind.widest_float, also=[nearest])
    return (result, call.kind.finish(nearest)) if return_distances else call.kind.finish(nearest)
# fmt: on


def dither(image: Array, *, axes: Integers | None = None, device: object = None, out: Array = None) -> Array:
    """Rounds an image to bool by Floyd and Steinberg's error diffusion.

    Black and white are 0 and 1 for floats, and the ends of an integer type. On every device the result has
    the bits of the serial loop, computed in float32, or in float64 for that type and for integers of 32 bits
    or more. A NaN is black, and passes no error on. `axes`, `device` and `out` are as in `edges`.
    """
    return _with_own_range(image, device, out).run("dither", axes, {}, "bool")
