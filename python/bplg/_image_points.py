"""The functions of `bplg.image` that read no neighbours."""

from collections.abc import Sequence

import numpy as np

from ._arguments import Integers, is_integral
from ._errors import ArgumentError
from ._image_call import ImageCall, Numbers, numbers, on_host
from ._kind import Array


def lookup(image: Array, table: object, *, device: object = None, out: Array = None) -> Array:
    """Returns `table[image]`, in the table's type.

    - `image`: an array of bool, uint8, int16 or uint16. A negative value counts from the table's end.
    - `table`: an entry for each value of that type: 2, 256 or 65,536.
    - `device`, `out`: as in `bplg.fft.fft`.
    """
    call = ImageCall([image], device, out)
    entries = on_host("the table", table)
    if call.types[0] == "int8":
        raise TypeError(
            "lookup takes bool, uint8, int16 or uint16, but the image holds int8; view it as uint8"
        )
    if call.asked not in (None, entries.dtype.name):
        raise TypeError(f"out must hold {entries.dtype.name}, as the table does, but holds {call.asked}")
    readable = entries.astype(np.int16) if entries.dtype == np.int8 else entries
    return call.run("lookup", None, {"table": readable}, entries.dtype.name)


def _range(name: str, given: Numbers | None, dtype: str) -> list[float] | None:
    if given is None:
        return [-128.0, 127.0] if dtype == "int8" else None
    if len(ends := numbers(name, given)) != 2:
        raise ArgumentError(f"{name} must be a pair of numbers, but is {given!r}")
    return ends


# fmt: off
def adjust(
    image: Array, in_range: Numbers | None = None, out_range: Numbers | None = None, gamma: float = 1.0, *,
    output: Array = None, device: object = None, out: Array = None,
) -> Array:
    """Maps one range of values to another, along the curve t ** gamma.

    - `in_range`: the low and the high value, in the image's own units. Values outside are clipped.
    - `out_range`: what those become. It may fall, for a negative.
    - `gamma`: under 1 brightens, and over 1 darkens.
    - `output`, `device`, `out`: as in `correlate`.

    A range is by default 0 to 1 for floats, and all that an integer type holds. So
    `adjust(x, output=np.uint8)` converts an image to 8 bits.
    """
    call = ImageCall([image], device, out, output)
    return call.run("adjust", None, {
        "in_range": _range("in_range", in_range, call.types[0]),
        "out_range": _range("out_range", out_range, call.asked or call.types[0]),
        "gamma": float(gamma),
    })


def linear_combination(
    weights: Numbers, images: Array, offset: float = 0.0, *, output: Array = None, device: object = None,
    out: Array = None,
) -> Array:
    """Computes Σ weights[k] · images[k] + offset, and rounds once.

    `images` is a list of up to 22 arrays, which broadcast and may differ in type. The result has by default
    the type of the first. `output`, `device` and `out` are as in `correlate`.
    """
    if not isinstance(images, Sequence) or not images:
        raise TypeError("images must be a list or a tuple of at least one array")
    call = ImageCall(images, device, out, output)
    try:
        shape = np.broadcast_shapes(*(tuple(x.shape) for x in call.images))
    except ValueError:
        raise ArgumentError(f"the shapes {[tuple(x.shape) for x in call.images]} do not broadcast") from None
    settings = {"weights": numbers("weights", weights), "offset": float(offset)}
    return call.run("linear_combination", None, settings, shape=shape)
# fmt: on


def mean(image: Array, *, axes: Integers | None = None, device: object = None, out: Array = None) -> Array:
    """Computes the mean over `axes`, by default all. That of integers is a double, as in `numpy.mean`."""
    call = ImageCall([image], device, out)
    chosen = call.axes(axes) or range(len(call.shape))
    shape = tuple(length for axis, length in enumerate(call.shape) if axis not in chosen)
    return call.run("mean", axes, {}, call.kind.widest_float if is_integral(call.types[0]) else None, shape)
