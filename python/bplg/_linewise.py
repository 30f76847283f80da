"""What the functions of one array that keep its type share."""

from collections.abc import Callable

from . import _core
from ._arguments import with_lengths
from ._errors import ArgumentError
from ._kind import Array, Kind, Shape
from ._traced import Traced

NARROW_INTEGERS = ("bool", "int8", "int16", "uint8", "uint16")  # which only the image toolbox reads
HALVES = ("float16", "bfloat16")

# Takes x and `out`, which may be None, and gives the result.
Call = Callable[[Array, Array], Array]


def at_least_one(axes: list[int]) -> list[int]:
    if not axes:
        raise ArgumentError("at least 1 axis must be given, and the array must have one")
    return axes


def call_of(name: str, kind: Kind, axes: list[int], shape: Shape, device: object, *settings: object) -> Call:
    """A function of _core, with all its arguments but the arrays. Its result has `shape`."""

    def call(x: Array, out: Array) -> Array:
        if isinstance(kind, Traced):
            # An operation keeps the axis that reduce drops.
            kept = shape if len(shape) == x.ndim else with_lengths(x.shape, axes, [1])
            (y,) = kind.call(name, [x], at_least_one(axes), kept, kind.type_of(x), settings, device)
            return kind.deliver(y if kept is shape else kind.xp.squeeze(y, axes[0]), out)
        out = kind.output(out, shape, kind.type_of(x))
        getattr(_core, name)(
            at_least_one(axes), kind.context(device), kind.export(x), kind.export(out), *settings
        )
        return kind.finish(out)

    return call


def call_in(name: str, call: Call, kind: Kind, x: Array, out: Array, *, in_place: bool = True) -> Array:
    """Converts `x` to the type `name`, which the result has too. Narrow integers go through int32."""
    copied = kind.type_of(x) != name
    if copied:
        x = kind.convert(x, name)
    if name not in NARROW_INTEGERS:
        overwrites = in_place and copied and out is None and kind.mutable and not isinstance(kind, Traced)
        return call(x, x if overwrites else out)
    wide = call(kind.convert(x, "int32"), None)
    if out is None:
        return kind.convert(wide, name)
    kind.assign(kind.output(out, tuple(wide.shape), name), wide)
    return out
