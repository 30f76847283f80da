"""A call of the library as data, which PyTorch and JAX can record, batch and compile."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

from ._errors import ArgumentError

# The number of inputs of each function of _core that an Operation may name.
INPUTS = {
    **dict.fromkeys(["fft", "ifft", "rfft", "irfft", "dht", "idht", "dct", "idct", "dst", "idst"], 1),
    **dict.fromkeys(["wht", "ntt", "intt", "scan", "reduce", "sort", "solve_poisson"], 1),
    "convolve": 2,
    "recurrence": 3,
    "solve_tridiagonal": 5,
    "solve_pentadiagonal": 7,
}
SOLVERS = ("solve_tridiagonal", "solve_pentadiagonal")  # which have a second result, the statuses


@dataclasses.dataclass(frozen=True, slots=True)
class Operation:
    """Its inputs and results have one rank, and the inputs broadcast along all axes but `axes`.

    Axes count from the end. So a new first axis makes a batch of calls, and so does any part of another axis.
    """

    name: str
    axes: tuple[int, ...]
    lengths: tuple[int, ...]  # of the result along `axes`, which torch.compile may keep symbolic
    dtype: str  # of the result
    settings: tuple[Any, ...]  # as the function of _core takes them
    threads: int = 0
    device: int | None = None  # if not the arrays' own
    failure_is_nan: bool = False  # a system of status 2 or 3 gets NaN

    def but(self, **changes: Any) -> "Operation":  # noqa: ANN401
        return dataclasses.replace(self, **changes)

    def axes_among(self, rank: int) -> list[int]:
        return [rank + axis for axis in self.axes]

    def for_xla(self, rank: int) -> str:
        """As binding/xla.hpp reads it."""
        try:
            return json.dumps(
                [self.name, self.axes_among(rank), self.threads, self.settings], allow_nan=False
            )
        except ValueError:
            raise ArgumentError(
                f"the options of {self.name} must be finite, but are {self.settings}"
            ) from None

    def results(self, shapes: Sequence[Sequence[int]]) -> list[tuple[tuple[int, ...], str]]:
        """The shape and the type of each, for inputs of these shapes."""
        shape = [next((n for n in lengths if n != 1), 1) for lengths in zip(*shapes)]
        for axis, length in zip(self.axes, self.lengths):
            shape[axis] = length
        results = [(tuple(shape), self.dtype)]
        if self.name in SOLVERS:
            shape[self.axes[0]] = 1
            results.append((tuple(shape), "int32"))
        return results
