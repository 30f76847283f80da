"""The Radon transform and its inverse, as scikit-image has them."""

import math
import operator
from typing import Literal

import numpy as np

from . import _core
from ._arguments import Integers, floating_type, with_lengths
from ._errors import ArgumentError
from ._image_call import ImageCall, Numbers, Settings, choice, numbers
from ._kind import Array

_FILTERS = ("ramp", "shepp-logan", "cosine", "hamming", "hann", None)  # as bplg::image::RadonFilter
_INTERPOLATIONS = ("linear", "nearest", "cubic")


def _two_axes(call: ImageCall, axes: Integers | None) -> list[int]:
    chosen = call.axes(axes) or list(range(len(call.shape)))[-2:]
    if len(chosen) != 2:
        raise ArgumentError(f"an image has 2 axes, but got {len(chosen)} of the shape {call.shape}")
    return chosen


def _projection(call: ImageCall, theta: list[float], circle: bool, preserve_range: bool) -> Settings:
    is_scaled = "int" in call.types[0] and not preserve_range
    return {
        "theta": theta,
        "circle": bool(circle),
        "scale": 1 / np.iinfo(call.types[0]).max if is_scaled else 1.0,
    }


# fmt: off
def radon(
    image: Array, theta: Numbers | None = None, circle: bool = True, *, preserve_range: bool = False,
    axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Sums an image along parallel rays, as `skimage.transform.radon` does.

    - `theta`: the angles in degrees, by default 0 to 179.
    - `circle`: whether the image is zero outside its inscribed circle, which is not checked. If not, there
      are enough bins for its diagonal.
    - `preserve_range`: whether integers keep their values. If not, they are divided by their type's greatest.
    - `axes`: the image's two axes, by default the last.
    - `device`, `out`: as in `correlate`.

    Returns floats, with the bins along the first of those axes and the angles along the second. The centre of
    rotation is element n // 2.
    """
    call = ImageCall([image], device, out)
    chosen = _two_axes(call, axes)
    angles = numbers("theta", range(180) if theta is None else theta)
    bins = _core.radon_bins(call.shape[chosen[0]], call.shape[chosen[1]], bool(circle))
    return call.run(
        "radon", chosen, _projection(call, angles, circle, preserve_range),
        floating_type(call.kind, call.types[0]), with_lengths(call.shape, chosen, (bins, len(angles))),
    )


def iradon(
    radon_image: Array, theta: Numbers | None = None, output_size: int | None = None,
    filter_name: Literal["ramp", "shepp-logan", "cosine", "hamming", "hann"] | None = "ramp",
    interpolation: Literal["linear", "nearest", "cubic"] = "linear", circle: bool = True,
    preserve_range: bool = True, *, axes: Integers | None = None, device: object = None, out: Array = None,
) -> Array:
    """Reconstructs an image by filtered back-projection, as `skimage.transform.iradon` does.

    - `theta`: the angles in degrees, by default spread evenly over 180.
    - `output_size`: the side of the square result. By default it is the one that `radon` would have taken.
    - `filter_name`: what tapers the ramp filter, or None for no filter at all.
    - `interpolation`: how a projection is read between its bins.
    - `circle`: whether the result is zero outside its inscribed circle.

    The other arguments are as in `radon`.
    """
    call = ImageCall([radon_image], device, out)
    chosen = _two_axes(call, axes)
    bins = call.shape[chosen[0]]
    usual = bins if circle else math.isqrt(bins * bins // 2)
    side = usual if output_size is None else operator.index(output_size)
    if side < 0:
        raise ArgumentError(f"output_size cannot be negative, but is {side}")
    settings = _projection(call, [] if theta is None else numbers("theta", theta), circle, preserve_range) | {
        "filter": choice("filter", filter_name, _FILTERS),
        "interpolation": choice("interpolation", interpolation, _INTERPOLATIONS),
    }
    shape = with_lengths(call.shape, chosen, (side, side))
    return call.run("iradon", chosen, settings, floating_type(call.kind, call.types[0]), shape)
# fmt: on
