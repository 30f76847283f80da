"""How the solvers are differentiated. If A x = b, then dx = A⁻¹ (db − dA x), and b's gradient is A⁻ᵀ g."""

from collections.abc import Sequence

from ._arguments import REAL_OF
from ._box import Side, volumes
from ._kind import Array
from ._rules import Rule


class Banded(Rule):
    """The inputs are the diagonals, the shift and the right-hand side.

    A diagonal that lies k from the main one has n entries, or just the n − |k| inside the matrix, or one.
    """

    adjoint: Array = None

    @staticmethod
    def reads(wanted: Sequence[bool]) -> Sequence[int]:
        return [*range(len(wanted) - 1), *[len(wanted)] * any(wanted[:-1])]

    def tangent(self, tangents: Sequence[Array]) -> Array:
        *changes, total = tangents
        for change, k in zip(changes, self._offsets()):
            if change is not None:
                term = self._to_rows(self._inside(change, k) * self._neighbours(self.result, k), k)
                total = -term if total is None else total - term
        return self._solve(self.arrays[:-1], total)

    def gradient(self, place: int, g: Array) -> Array:
        if self.adjoint is None:
            *diagonals, shift, _ = self.arrays
            transposed = [self._transposed(x, k) for x, k in zip(diagonals, self._offsets())][::-1]
            self.adjoint = self._solve([self.kind.dual(x) for x in (*transposed, shift)], g)
        if place == len(self.arrays) - 1:
            return self.adjoint
        k, (axis,) = self._offsets()[place], self.operation.axes
        found = -self._inside(self.adjoint, k, every_row=True) * self.kind.dual(
            self._neighbours(self.result, k)
        )
        return self._to_rows(found, k) if self.arrays[place].shape[axis] == g.shape[axis] else found

    def _offsets(self) -> list[int]:
        """Of each diagonal, and of the shift."""
        reach = (len(self.arrays) - 2) // 2
        return [*range(-reach, reach + 1), 0]

    def _solve(self, matrix: Sequence[Array], rhs: Array) -> Array:
        return self.run(*matrix, rhs, settings=(self.operation.settings[0], "auto"), failure_is_nan=True)

    def _wraps(self, k: int) -> bool:
        """Whether every row has an entry on this diagonal."""
        return k == 0 or self.operation.settings[0]

    def _inside(self, x: Array, k: int, every_row: bool = False) -> Array:
        """The rows that have an entry on this diagonal. One entry that stands for all stays as it is."""
        (axis,), (n,) = self.operation.axes, self.operation.lengths
        if self._wraps(k) or x.shape[axis] != n or (n == 1 and not every_row):
            return x
        return self.kind.part(x, axis, None, -k) if k > 0 else self.kind.part(x, axis, -k, None)

    def _to_rows(self, x: Array, k: int) -> Array:
        """The reverse of `_inside`, with zeros."""
        (axis,), (n,) = self.operation.axes, self.operation.lengths
        lack = n - x.shape[axis]
        return x if self._wraps(k) else self.kind.pad(x, axis, *((0, lack) if k > 0 else (lack, 0)))

    def _neighbours(self, x: Array, k: int) -> Array:
        """x[i + k], for each of those rows."""
        if k != 0 and self._wraps(k):
            return self.xp.roll(x, -k, self.operation.axes[0])
        return self._inside(x, -k, every_row=True)

    def _transposed(self, diagonal: Array, k: int) -> Array:
        """The same entries, as diagonal −k of the transpose."""
        return self._neighbours(diagonal, -k) if self._wraps(k) else self._inside(diagonal, k)


class Poisson(Rule):
    """Times V, the volume round each point, the operator is symmetric. So S has the transpose V S V⁻¹."""

    def gradient(self, place: int, g: Array) -> Array:
        kind, operation = self.kind, self.operation
        weights = None
        for axis, (_, low, high, grid, widths) in zip(operation.axes, operation.settings[0]):
            side, real = Side(low, high, grid), REAL_OF[operation.dtype]
            if widths or (grid == "vertex" and "neumann" in (low, high)):
                cells = (
                    kind.adopt(list(widths)) if widths else kind.full((side.cells(g.shape[axis]),), 1, real)
                )
                along = volumes(self.xp, side, kind.convert(cells / self.xp.max(cells), real))
                along = kind.with_rank(along, g.ndim, [g.ndim + axis])
                weights = along if weights is None else weights * along
        return self.run(g) if weights is None else weights * self.run(g / weights)
