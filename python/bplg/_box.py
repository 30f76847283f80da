"""The finite volumes along one axis of Poisson's box, in the arrays of any library."""

from typing import Any, NamedTuple

from ._kind import Array


class Side(NamedTuple):
    low: str
    high: str
    grid: str

    def walls(self) -> int:
        """The number of its Dirichlet ends."""
        return [self.low, self.high].count("dirichlet")

    def cells(self, points: int) -> int:
        return points if self.grid == "cell" or self.low == "periodic" else points - 1 + self.walls()


def distances(xp: Any, side: Side, widths: Array) -> Array:  # noqa: ANN401
    """From each point to the one before it, or to the boundary, and then from the last point onwards."""
    periodic = side.low == "periodic"
    if side.grid == "cell":
        before, after = (widths[-1:], widths[:1]) if periodic else (0 * widths[:1],) * 2
        return (xp.concatenate([before, widths]) + xp.concatenate([widths, after])) / 2
    if periodic:
        return xp.concatenate([widths[-1:], widths])
    before, after = (0 * widths[: int(end == "neumann")] for end in (side.low, side.high))
    return xp.concatenate([before, widths, after])


def volumes(xp: Any, side: Side, widths: Array) -> Array:  # noqa: ANN401
    if side.grid == "cell":
        return widths
    gaps = distances(xp, side, widths)
    return (gaps[:-1] + gaps[1:]) / 2
