"""How each operation but the solvers is differentiated.

A rule calls only operations and the framework's own functions, so it can be differentiated in turn. JAX asks
for the gradients of just those inputs that `tangent` passes tangents for, and then gives no result and no
values of those inputs.
"""

from collections.abc import Sequence
from typing import Any

from ._arguments import COMPLEX_OF, CONVOLUTION_MODES, REAL_OF, floating_type
from ._kind import Array
from ._operation import Operation
from ._traced import Traced


class Rule:
    """It serves one pass over one call. As it stands it is for a linear function of one array."""

    def __init__(self, kind: Traced, operation: Operation, arrays: Sequence[Array], result: Array) -> None:
        self.kind, self.xp, self.operation = kind, kind.xp, operation
        self.arrays, self.result = arrays, result

    @staticmethod
    def reads(wanted: Sequence[bool]) -> Sequence[int]:
        """The places of the inputs whose values those derivatives need. The result's place is the next."""
        return ()

    def run(self, *arrays: Array, **changes: Any) -> Array:  # noqa: ANN401
        """The operation on other arrays."""
        return self.kind.apply(self.operation.but(**changes) if changes else self.operation, *arrays)[0]

    def tangent(self, tangents: Sequence[Array]) -> Array:
        """It need only broadcast to the result's shape."""
        return self.run(*tangents)

    def gradient(self, place: int, g: Array) -> Array:
        """For one input, before it is summed over the axes that broadcast, made real, or converted."""
        raise NotImplementedError

    def unpadded(self, gradient: Array) -> Array:
        """A transform first pads or truncates its input, so its gradient last does the reverse."""
        return self.kind.resized(gradient, self.operation.axes, self.arrays[0].shape)


class Symmetric(Rule):
    """A transform whose matrix is real and symmetric."""

    def gradient(self, place: int, g: Array) -> Array:
        return self.unpadded(self.run(g))


class Fourier(Rule):
    """The matrix is symmetric, and its conjugate is that of the other direction, which 2 − norm scales alike.

    The inverse of a real transform counts each bin twice, but for the first and that of n / 2.
    """

    def gradient(self, place: int, g: Array) -> Array:
        kind, operation = self.kind, self.operation
        back = (2 - operation.settings[0],)
        *lengths, length = operation.lengths
        if operation.name == "rfft":
            odd = operation.settings[1]
            bins = self._weighted(g, 0.5, odd)
            lengths.append(2 * (length - 1) + odd)
            real = REAL_OF[operation.dtype]
            found = self.run(bins, name="irfft", lengths=tuple(lengths), dtype=real, settings=back)
        elif operation.name == "irfft":
            odd = bool(length % 2)
            lengths.append(length // 2 + 1)
            spectral = COMPLEX_OF[operation.dtype]
            bins = self.run(g, name="rfft", lengths=tuple(lengths), dtype=spectral, settings=(*back, odd))
            found = self._weighted(bins, 2, odd)
        elif kind.gradients_are_conjugated:
            found = self.run(g, name="ifft" if operation.name == "fft" else "fft", settings=back)
        else:
            found = self.run(g)
        return self.unpadded(found)

    def _weighted(self, bins: Array, factor: float, odd: bool) -> Array:
        """Multiplies those that count twice. A transpose is the adjoint with the bins conjugated."""
        kind, axis, last = self.kind, self.operation.axes[-1], int(not odd)
        twice = kind.full((bins.shape[axis] - 1 - last,), factor, REAL_OF[kind.type_of(bins)])
        bins = bins if kind.gradients_are_conjugated else kind.conjugate(bins)
        return bins * kind.with_rank(kind.pad(twice, -1, 1, last, 1), bins.ndim, [bins.ndim + axis])


class Trigonometric(Rule):
    def gradient(self, place: int, g: Array) -> Array:
        *settings, transposed = self.operation.settings
        return self.unpadded(self.run(g, settings=(*settings, not transposed)))


class Convolution(Rule):
    """Either input's gradient is the correlation of the result's with the other input."""

    padded: Array = None

    @staticmethod
    def reads(wanted: Sequence[bool]) -> Sequence[int]:
        return [1 - place for place in (0, 1) if wanted[place]]

    def tangent(self, tangents: Sequence[Array]) -> Array:
        (a, b), (da, db) = self.arrays, tangents
        if da is None or db is None:
            return self.run(a, db) if da is None else self.run(da, b)
        return self.run(da, b) + self.run(a, db)

    def gradient(self, place: int, g: Array) -> Array:
        kind, axes = self.kind, self.operation.axes
        own, other = self.arrays[place], self.arrays[1 - place]
        if kind.type_of(other).endswith("complex32"):  # which PyTorch cannot flip
            other = kind.convert(other, "complex64")
        backwards = self.xp.flip(kind.dual(other), axes)
        # Terms are summed over a batch before they are rounded.
        wide = floating_type(kind, self.operation.dtype)
        if CONVOLUTION_MODES[self.operation.settings[0]] == "circular":
            late = self.run(g, backwards, dtype=wide)
            return kind.resized(self.xp.roll(late, [1 - other.shape[i] for i in axes], axes), axes, own.shape)
        if self.padded is None:
            self.padded = self._as_full(g)
        lengths = tuple(own.shape[axis] for axis in axes)
        valid = (CONVOLUTION_MODES.index("valid"),)
        return self.run(self.padded, backwards, lengths=lengths, dtype=wide, settings=valid)

    def _as_full(self, g: Array) -> Array:
        """With zeros for the part that the mode leaves out."""
        mode = CONVOLUTION_MODES[self.operation.settings[0]]
        for axis in self.operation.axes if mode != "full" else ():
            n, m = (x.shape[axis] for x in self.arrays)
            first = (m - 1) // 2 if mode == "same" else min(n, m) - 1 if mode == "valid" else 0
            g = self.kind.pad(g, axis, first, n + m - 1 - first - g.shape[axis])
        return g


class Scan(Rule):
    def gradient(self, place: int, g: Array) -> Array:
        op, reverse, exclusive = self.operation.settings
        return self.run(g, settings=(op, not reverse, exclusive))


class Reduction(Rule):
    def gradient(self, place: int, g: Array) -> Array:
        return self.kind.broadcast(g, self.arrays[0])


class Recurrence(Rule):
    """Of h[i] = a[i] h[i − 1] + b[i], the gradient of b is the recurrence λ[i] = a[i + 1] λ[i + 1] + g[i]."""

    adjoint: Array = None

    @staticmethod
    def reads(wanted: Sequence[bool]) -> Sequence[int]:
        return (0, 2, 3) if wanted[0] else (0,)

    def tangent(self, tangents: Sequence[Array]) -> Array:
        da, db, initial = tangents
        if da is not None:
            db = da * self._previous() if db is None else db + da * self._previous()
        return self.run(self.arrays[0], *(self._zero() if x is None else x for x in (db, initial)))

    def gradient(self, place: int, g: Array) -> Array:
        kind, (axis,), (reverse,) = self.kind, self.operation.axes, self.operation.settings
        a = kind.dual(self.arrays[0])
        if self.adjoint is None:
            following = a
            if a.shape[axis] != 1:
                rest = kind.part(a, axis, None, -1) if reverse else kind.part(a, axis, 1, None)
                following = kind.pad(rest, axis, int(reverse), int(not reverse))
            wide = floating_type(kind, self.operation.dtype)
            self.adjoint = self.run(following, g, self._zero(), dtype=wide, settings=(not reverse,))
        if place == 0:
            return self.adjoint * kind.dual(self._previous())
        if place == 1:
            return self.adjoint
        start = (-1, None) if reverse else (0, 1)
        return kind.part(self.adjoint, axis, *start) * kind.part(a, axis, *start)

    def _zero(self) -> Array:
        return self.kind.full((1,) * len(self.arrays[0].shape), 0, self.operation.dtype)

    def _previous(self) -> Array:
        """What each a[i] multiplies."""
        kind, (axis,), (reverse,) = self.kind, self.operation.axes, self.operation.settings
        h = self.result
        initial = kind.broadcast(self.arrays[2], kind.part(h, axis, 0, 1))
        parts = [kind.part(h, axis, 1, None), initial] if reverse else [initial, kind.part(h, axis, None, -1)]
        return self.xp.concatenate(parts, axis)
