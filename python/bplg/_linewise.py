"""What the functions of one array that keep its type share."""

from collections.abc import Callable

from ._errors import ArgumentError
from ._kinds import Array, Kind, Shape

NARROW_INTEGERS = ("bool", "int8", "int16", "uint8", "uint16")  # which only the image toolbox reads
HALVES = ("float16", "bfloat16")

# Takes x and `out`, which may be None, and gives the result.
Call = Callable[[Array, Array], Array]


def at_least_one(axes: list[int]) -> list[int]:
    if not axes:
        raise ArgumentError("at least 1 axis must be given, and the array must have one")
    return axes


def call_of(
    run: Callable[..., None], kind: Kind, axes: list[int], shape: Shape, device: object, *options: object
) -> Call:
    """A function of the library, with all its arguments but the arrays. Its result has `shape`."""

    def call(x: Array, out: Array) -> Array:
        out = kind.output(out, shape, kind.type_of(x))
        run(kind.export(x), kind.export(out), at_least_one(axes), kind.context(device), *options)
        return kind.finish(out)

    return call


def call_in(name: str, call: Call, kind: Kind, x: Array, out: Array, *, in_place: bool = True) -> Array:
    """Converts `x` to the type `name`, which the result has too. Narrow integers go through int32."""
    copied = kind.type_of(x) != name
    if copied:
        x = kind.convert(x, name)
    if name not in NARROW_INTEGERS:
        return call(x, x if in_place and copied and kind.mutable and out is None else out)
    wide = call(kind.convert(x, "int32"), None)
    if out is None:
        return kind.convert(wide, name)
    kind.assign(kind.output(out, tuple(wide.shape), name), wide)
    return out
