"""What a call asks for: its options, axes and shapes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, SupportsFloat

import numpy as np

from .._arguments import Integers, integers, one_axis, several_axes, with_lengths
from .._errors import ArgumentError
from .._functors.members import Members
from .._functors.networks import (
    Gather,
    Window,
)
from .._kind import Shape

BORDERS = ("reflect", "constant", "nearest", "mirror", "wrap")


class VolumeOptions(NamedTuple):
    border: str = "reflect"
    constant: float = 0.0
    extents: Shape = ()  # of the footprint
    mask: tuple[bool, ...] = ()
    lengths: Shape | None = None  # of a Gather's output


class Request(NamedTuple):
    """A call, without its arrays. Those are the inputs, and then the extra arrays of the maps."""

    types: Sequence[str]
    shapes: Sequence[Shape]
    inputs: int
    axis: Any
    integer: str  # the library's widest types
    real: str
    volume: VolumeOptions | None = None
    reverse: bool = False


def joint_shape(shapes: Sequence[Shape], inputs: int, axes: Sequence[int]) -> Shape:
    """Of arrays of one rank. Along `axes`, only the inputs count."""
    try:
        batch = np.broadcast_shapes(
            *shapes[:inputs], *(with_lengths(x, axes, [1] * len(axes)) for x in shapes[inputs:])
        )
    except ValueError:
        raise ArgumentError(f"arrays of the shapes {', '.join(map(str, shapes))} do not broadcast") from None
    return tuple(batch)


def with_one_rank(shapes: Sequence[Shape]) -> list[Shape]:
    rank = max(map(len, shapes))
    return [(1,) * (rank - len(shape)) + tuple(shape) for shape in shapes]


def axes_of(axis: Any, rank: int, count: int) -> list[int]:  # noqa: ANN401
    """`count` is the rank of a volume, or 0. For a volume, −1 stands for the last axes."""
    if hasattr(axis, "__index__"):
        axis = range(-count, 0) if count > 1 and axis == -1 else [one_axis(rank, axis)]
    axes = several_axes(rank, axis)
    if not axes or (count and len(axes) != count):
        raise ArgumentError(f"the operator works along {count or 'one or more'} axes, but axis is {axis}")
    return axes


def volume_layout(
    op: Members, shapes: Sequence[Shape], axis: object, options: VolumeOptions
) -> tuple[list[int], Shape, Shape]:
    """The axes, and the shapes of the inputs and of the result."""
    network = op.network
    folds = isinstance(network, Window) and not network.extents
    if folds != bool(options.extents):
        raise TypeError("footprint= is for a Window without extents, which needs it")
    if (options.lengths is not None and not isinstance(network, Gather)) or (
        options[:2] != VolumeOptions()[:2] and not isinstance(network, Window)
    ):
        raise TypeError("shape= is for a Gather, and border= and constant= are for a Window")
    shapes = with_one_rank(shapes)
    axes = axes_of(axis, len(shapes[0]), len(options.extents) or network.rank)
    shape = joint_shape(shapes, len(shapes), axes)
    if options.lengths is not None and (len(options.lengths) != len(axes) or min(options.lengths) < 0):
        raise ArgumentError(
            f"shape must be a length for each of the Gather's {len(axes)} axes, but is {options.lengths}"
        )
    return axes, shape, shape if options.lengths is None else with_lengths(shape, axes, options.lengths)


def volume_options(
    border: str, constant: SupportsFloat, footprint: object, shape: Integers | None
) -> VolumeOptions | None:
    if border == "reflect" and constant == 0 and footprint is None and shape is None:
        return None
    if border not in BORDERS:
        raise ArgumentError(f"border must be one of {', '.join(BORDERS)}, but is {border!r}")
    extents: tuple[int, ...] = ()
    mask: tuple[bool, ...] = ()
    if footprint is not None:
        kept = np.asarray(footprint)
        if isinstance(footprint, tuple) or kept.ndim == 0:
            extents = tuple(integers(footprint, "a footprint's extents"))
        else:
            extents, mask = kept.shape, tuple(map(bool, kept.flat))
        if (
            not 1 <= len(extents) <= 3
            or min(extents) < 1
            or math.prod(extents) > 2**29
            or (mask and not any(mask))
        ):
            raise ArgumentError(
                f"a footprint needs 1 to 3 axes and at least one element, but has the shape {extents}"
            )
    return VolumeOptions(
        border, float(constant), extents, mask, None if shape is None else tuple(integers(shape, "shape"))
    )
