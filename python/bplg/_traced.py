"""The kind of array whose calls a framework must see, to differentiate, batch or compile them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from ._arguments import is_complex
from ._errors import ArgumentError
from ._kind import Array, Kind, Shape
from ._operation import Operation

if TYPE_CHECKING:
    from ._operators.program import Program

Placed = TypeVar("Placed", Operation, "Program")


class Traced(Kind):
    """A call becomes an Operation. Besides, it has what the rules of differentiation need beyond `xp`."""

    gradients_are_conjugated: bool  # as PyTorch's are, which takes a map's adjoint and not its transpose

    def apply(self, operation: Operation, *arrays: Array) -> Sequence[Array]:
        raise NotImplementedError

    def run_program(self, program: "Program", *arrays: Array) -> Sequence[Array]:
        """As `apply`, for operators that are written in Python."""
        raise NotImplementedError

    def placed(self, operation: Placed, device: object, workers: int | None) -> Placed:
        """With the threads and the device that the call asks for."""
        raise NotImplementedError

    def full(self, shape: Shape, value: complex, name: str) -> Array:
        raise NotImplementedError

    def broadcast(self, x: Array, like: Array) -> Array:
        raise NotImplementedError

    def arange(self, count: int, name: str) -> Array:
        raise NotImplementedError

    def pad(self, x: Array, axis: int, before: int, after: int, value: float = 0) -> Array:
        """`axis` counts from the end."""
        raise NotImplementedError

    def call(
        self,
        name: str,
        arrays: Sequence[Array],
        axes: Sequence[int],
        shape: Shape,
        dtype: str,
        settings: tuple[Any, ...],
        device: object,
        workers: int | None = None,
        *,
        failure_is_nan: bool = False,
    ) -> Sequence[Array]:
        """The results of a function of _core, of which the first has `shape` and `dtype`."""
        from_end = tuple(axis - len(shape) for axis in axes)
        lengths = tuple(shape[axis] for axis in axes)
        operation = Operation(name, from_end, lengths, dtype, settings, failure_is_nan=failure_is_nan)
        return self.apply(self.placed(operation, device, workers), *arrays)

    def deliver(self, y: Array, out: Array, name: str | None = None) -> Array:
        """`y`, or `out` with its values. The type of `out` must be `name`, by default that of `y`."""
        if out is None:
            return y
        self.assign(self.output(out, tuple(y.shape), name or self.type_of(y)), y)
        return out

    def with_rank(self, x: Array, rank: int, axes: Sequence[int]) -> Array:
        """Gives `x` axes of length 1, so that its own become `axes` of `rank`."""
        return x if x.ndim == rank else x[tuple(slice(None) if i in axes else None for i in range(rank))]

    def per_line(self, what: str, x: Array, shape: Shape, axis: int, ranks: Sequence[int]) -> Array:
        """One value for each line of `shape`, with the rank of that. `x` may have one of `ranks`."""
        line = (*shape[:axis], 1, *shape[axis + 1 :])
        if x.ndim in ranks:
            others = [i for i in range(len(shape)) if i != axis]
            aligned = self.with_rank(x, len(shape), others[len(others) - x.ndim :])
            if all(n == 1 or n == wanted for n, wanted in zip(aligned.shape, line)):
                return aligned
        raise ArgumentError(
            f"{what} has shape {tuple(x.shape)}, but needs a value for each line of {shape} on axis {axis}"
        )

    def part(self, x: Array, axis: int, start: int | None, stop: int | None) -> Array:
        """A slice. `axis` counts from the end."""
        return x[(..., slice(start, stop), *[slice(None)] * (-1 - axis))]

    def resized(self, x: Array, axes: Sequence[int], shape: Shape) -> Array:
        """Truncated or padded with zeros, to the lengths of `shape` along `axes`."""
        for axis in axes:
            lack = shape[axis] - x.shape[axis]
            if lack != 0:
                x = self.pad(x, axis, 0, lack) if lack > 0 else self.part(x, axis, 0, shape[axis])
        return x

    def dual(self, x: Array) -> Array:
        """A factor of a product, as it enters the other factor's gradient."""
        return self.conjugate(x) if self.gradients_are_conjugated and is_complex(self, x) else x
