"""Poisson's equation where a framework traces the shift or a spacing, which a plan would have to know.

It is the library's method, put together from the public functions: a transform along each uniform axis, and
then a division for each mode, or a tridiagonal system if an axis is stretched.
"""

import functools
import math
from collections.abc import Callable, Sequence

from ._arguments import REAL_OF
from ._banded import solve_tridiagonal
from ._box import Side, distances, volumes
from ._fourier import fft, ifft
from ._kind import Array
from ._traced import Traced
from ._trigonometric import dct, dht, dst, idct, idht, idst

_Transform = Callable[..., Array]


def _basis(side: Side, is_complex: bool) -> Sequence[_Transform]:
    """To the eigenvectors of the second difference and back, as in algorithms/poisson/solve.cpp."""
    if side.low == "periodic":
        return (fft, ifft) if is_complex else (dht, idht)
    type = (2 if side.grid == "cell" else 1) + (2 if side.low != side.high else 0)
    return [
        functools.partial(f, type=type) for f in ((dst, idst) if side.low == "dirichlet" else (dct, idct))
    ]


def _damping(kind: Traced, side: Side, n: int, real: str) -> Array:
    """Minus the eigenvalues, for a spacing of 1."""
    k = kind.arange(n, real)
    if side.low == "periodic":
        turns = kind.xp.minimum(k, n - k) / n
    else:
        turns = (k + side.walls() / 2) / (2 * side.cells(n))
    return (2 * kind.xp.sin(math.pi * turns)) ** 2


def solve_by_modes(
    kind: Traced, f: Array, box: dict[int, tuple[Side, Array]], shift: Array, device: object
) -> Array:
    """`box` has, for each axis, its spacing or its cells' widths."""
    xp, real = kind.xp, REAL_OF[kind.type_of(f)]
    uniform = {axis: side for axis, (side, spacing) in box.items() if spacing.ndim == 0}
    widths = {
        axis: spacing * kind.full((side.cells(f.shape[axis]),), 1, real)
        for axis, (side, spacing) in box.items()
    }

    def along(axis: int, x: Array) -> Array:
        return kind.with_rank(x, f.ndim, [axis])

    def without_mean(x: Array) -> Array:
        mean = x
        for axis, (side, _) in box.items():
            weights = along(axis, volumes(xp, side, widths[axis]))
            mean = xp.sum(mean * weights, axis=axis, keepdims=True) / xp.sum(weights)
        return x - singular * mean

    # A singular problem gets a wall for its constant mode, which changes u only by a constant.
    closed = not any(side.walls() for side, _ in box.values())
    singular = kind.convert(shift == 0, real)
    u = without_mean(f) if closed else f
    damping = kind.full((1,) * f.ndim, 0, real)
    for axis, side in uniform.items():
        u = _basis(side, kind.type_of(f) != real)[0](u, axis=axis, device=device)
        damping = damping + along(axis, _damping(kind, side, f.shape[axis], real)) / box[axis][1] ** 2
    scale = sum(1 / xp.sum(each) ** 2 for each in widths.values())
    wall = singular * kind.convert(damping == 0, real) * scale if closed else 0

    if len(uniform) == len(box):
        u = u / (shift - damping - wall)
    for axis in box.keys() - uniform.keys():
        side, n = box[axis][0], f.shape[axis]
        gaps, volume = distances(xp, side, widths[axis]), volumes(xp, side, widths[axis])
        low, high = int(side.low == "neumann"), int(side.high == "neumann")
        links = kind.pad(1 / gaps[low : n + 1 - high], -1, low, high)
        lower, upper = along(axis, links[:-1] / volume), along(axis, links[1:] / volume)
        diagonal = -lower - upper - wall * along(axis, kind.pad(kind.full((1,), n * n, real), -1, 0, n - 1))
        periodic = side.low == "periodic"
        u = solve_tridiagonal(
            lower, diagonal, upper, u, axis=axis, periodic=periodic, shift=shift - damping, device=device
        )

    for axis, side in uniform.items():
        u = _basis(side, kind.type_of(f) != real)[1](u, axis=axis, device=device)
    return without_mean(u) if closed else u
