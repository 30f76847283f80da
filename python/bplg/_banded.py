"""Batches of tridiagonal and pentadiagonal systems, and what becomes of their statuses."""

import math
import warnings
from collections.abc import Sequence
from typing import Literal, SupportsIndex

import numpy as np

from . import _core
from ._arguments import (
    COMPLEX_OF,
    adopt_numbers,
    common_precision,
    is_complex,
    is_integral,
    one_axis,
    with_lengths,
)
from ._errors import ArgumentError, IllConditionedWarning
from ._host import exact_float
from ._kind import NUMPY, Array, Kind, Shape
from ._kinds import kind_of, traceable_kind_of
from ._runtime import Kept
from ._traced import Traced
from ._tracing import is_compiling, traceable

_TROUBLES = {
    1: "is singular or nearly so: its solution has a small residual, but may be far from any other",
    2: "is singular, and no solution was found",
    3: "has an input or a solution that is not finite",
}


def _number_or_array(kind: Kind, value: Array) -> Array:
    """A number stands for an array full of it, and does not widen the result."""
    if not isinstance(value, (int, float, complex)):
        value = adopt_numbers(kind, value)
        if value.ndim > 0 or isinstance(kind, Traced):
            return value
        number = kind.scalar(value)
        if is_integral(kind.type_of(value)):
            return int(number)
        return complex(number) if is_complex(kind, value) else float(number)
    return value if isinstance(value, int) else complex(value) if isinstance(value, complex) else float(value)


def _report(kind: Kind, status: Array, batch: Shape, method: str, device: object) -> None:
    worst = int(kind.xp.max(status)) if math.prod(batch) else 0
    if worst == 0:
        return
    position = np.unravel_index(int(kind.xp.argmax(kind.xp.reshape(status, (-1,)))), batch)
    system = f"system {[int(index) for index in position]}" if batch else "the system"
    trouble = _TROUBLES[worst]
    if worst == 2 and method not in ("auto", "qr"):
        trouble = f"is singular or too hard for {method}, which does not pivot; try the method auto"
    message = f"{system} {trouble}; return_status=True gives the status of each"
    if worst > 1:
        raise np.linalg.LinAlgError(message)
    warnings.warn(message, IllConditionedWarning, stacklevel=6 if type(device) is Kept else 5)


def _traced_matrix(kind: Traced, matrix: Sequence[Array], name: str, shape: Shape, axis: int) -> list[Array]:
    """As arrays of the right-hand side's rank."""
    rank = len(shape)
    *diagonals, shift = (
        kind.full((), v, name) if isinstance(v, (float, complex)) else kind.cast(v, name) for v in matrix
    )
    aligned = [kind.with_rank(x, rank, [axis] * x.ndim) if x.ndim < 2 else x for x in diagonals]
    for x in aligned:
        if x.ndim != rank or any(i != axis and n != 1 and n != shape[i] for i, n in enumerate(x.shape)):
            raise ArgumentError(
                f"a diagonal has shape {tuple(x.shape)}, but must be 1-D, or have as many axes as rhs and "
                f"broadcast to its shape {shape}"
            )
    return [*aligned, kind.per_line("shift", shift, shape, axis, (0, rank - 1, rank))]


@traceable
def _solve(
    given: Sequence[Array],
    rhs: Array,
    *,
    axis: SupportsIndex,
    periodic: bool,
    method: str,
    return_status: bool,
    device: object,
    out: Array,
    factors: _core.Factors | None = None,
) -> Array:
    """`given` are the diagonals and the shift. With `factors` they are on the host, and stay there."""
    kind = traceable_kind_of((rhs, *given, out))
    home = kind if factors is None or isinstance(kind, Traced) else NUMPY
    rhs = adopt_numbers(kind, rhs)
    axis = one_axis(rhs.ndim, axis)
    matrix = [_number_or_array(home, value) for value in given]
    arrays = [value for value in matrix if not isinstance(value, (int, float, complex))]

    real = min(common_precision(kind, [rhs, *(x for x in arrays if x.ndim > 0)]), kind.widest_float)
    matrix = [exact_float(value, real) if isinstance(value, int) else value for value in matrix]
    complex_matrix = complex in map(type, matrix) or any(is_complex(home, array) for array in arrays)
    matrix_type = COMPLEX_OF[real] if complex_matrix else real
    result_type = COMPLEX_OF[real] if is_complex(kind, rhs) else matrix_type
    rhs = kind.cast(rhs, result_type)
    shape = tuple(rhs.shape)
    name = "solve_tridiagonal" if len(given) == 4 else "solve_pentadiagonal"
    settings = bool(periodic), str(method)

    if isinstance(kind, Traced):
        inputs = [*_traced_matrix(kind, matrix, matrix_type, shape, axis), rhs]
        x, status = kind.call(
            name, inputs, [axis], shape, result_type, settings, device, failure_is_nan=not return_status
        )
        x = kind.deliver(x, out)
    else:
        matrix = [
            v if isinstance(v, (float, complex)) else home.export(home.cast(v, matrix_type)) for v in matrix
        ]
        x = kind.output(out, shape, result_type)
        status = kind.output(None, with_lengths(shape, [axis], [1]), "int32")
        arguments = (
            [axis],
            kind.context(device),
            *matrix,
            kind.export(rhs),
            kind.export(x),
            kind.export(status),
        )
        if factors is None:
            getattr(_core, name)(*arguments, *settings)
        else:
            _core.solve_factored(*arguments, bool(periodic), factors)
        x, status = kind.finish(x), kind.finish(status)

    batch = shape[:axis] + shape[axis + 1 :]
    if return_status:
        return x, kind.xp.reshape(status, batch)
    if kind.shows(status):
        _report(kind, status, batch, method, device)
    return x


def solve_tridiagonal(
    lower: Array,
    diagonal: Array,
    upper: Array,
    rhs: Array,
    *,
    axis: SupportsIndex = -1,
    periodic: bool = False,
    shift: Array = None,
    method: Literal["auto", "qr", "thomas", "cr", "pcr", "wang_mou", "ladner_fischer"] = "auto",
    return_status: bool = False,
    device: object = None,
    out: Array = None,
) -> Array:
    """Solves tridiagonal systems of linear equations along one axis. The other axes are a batch.

    Row i of a system of n rows is
    `lower[i] * x[i-1] + (diagonal[i] + shift) * x[i] + upper[i] * x[i+1] = rhs[i]`.

    - `lower`, `diagonal`, `upper`: each is a number, a 1-D array that all systems share, or an array with as
      many dimensions as `rhs` that broadcasts to it. `lower` and `upper` have n or n − 1 entries along the
      axis. With n − 1, `lower` starts at row 1. With n, `lower[0]` and `upper[-1]` are ignored unless the
      system is periodic.
    - `rhs`: the right-hand sides, real or complex. A matrix that many share is factored once in each call.
    - `axis`: the axis of `rhs` along which each system lies.
    - `periodic`: if true, x[−1] means x[n − 1] and x[n] means x[0]. `lower[0]` and `upper[-1]` are then the
      matrix's corners, so those arrays need n entries.
    - `shift`: a value to add to the diagonal. It is a number, or an array with one value for each system.
    - `method`: `"auto"` uses fast elimination, checks the result, and solves again by a stable method where
      the check fails. `"qr"` always uses Givens rotations. `"thomas"`, `"cr"` (cyclic reduction), `"pcr"`
      (parallel cyclic reduction), `"wang_mou"` and `"ladner_fischer"` do not pivot, and are for diagonally
      dominant systems.
    - `return_status`: if true, a system that fails is reported in a status array, and nothing is raised or
      warned. A call on CuPy's or PyTorch's arrays then does not wait for the GPU.
    - `device`, `out`: as in `bplg.fft.fft`. `out` may be `rhs`.

    Returns x, in the shape of `rhs`. It has the widest precision among the arrays; a number does not widen
    it. With `return_status` it returns `(x, status)`, where `status` is an int32 array of the shape of `rhs`
    without the axis:

    - 0: the system is solved.
    - 1: x has a small residual, but may be far from the true solution. Usually the matrix is nearly singular.
    - 2: no solution was found, because the matrix is singular or needs pivoting that `method` does not do.
    - 3: the input or the solution is not finite.

    Without `return_status`, status 1 warns with `IllConditionedWarning`, and status 2 or 3 raises
    `numpy.linalg.LinAlgError`. Under `jit`, `vmap` or `torch.compile` nothing can be raised, so a system of
    status 2 or 3 gives NaN. Shapes that do not fit together raise `ArgumentError`.
    """
    matrix = lower, diagonal, upper, 0.0 if shift is None else shift
    return _solve(
        matrix,
        rhs,
        axis=axis,
        periodic=periodic,
        method=method,
        return_status=return_status,
        device=device,
        out=out,
    )


def solve_pentadiagonal(
    lower2: Array,
    lower: Array,
    diagonal: Array,
    upper: Array,
    upper2: Array,
    rhs: Array,
    *,
    axis: SupportsIndex = -1,
    periodic: bool = False,
    shift: Array = None,
    method: Literal["auto", "qr"] = "auto",
    return_status: bool = False,
    device: object = None,
    out: Array = None,
) -> Array:
    """Solves pentadiagonal systems of linear equations along one axis. The other axes are a batch.

    Row i is that of `solve_tridiagonal`, with the further terms `lower2[i] * x[i-2]` and
    `upper2[i] * x[i+2]`. Those two diagonals have n or n − 2 entries along the axis. With n − 2, `lower2`
    starts at row 2. With n, the entries outside the matrix wrap round if the system is periodic, and are
    otherwise ignored.

    The other arguments, the result, the statuses and the errors are those of `solve_tridiagonal`.
    """
    matrix = lower2, lower, diagonal, upper, upper2, 0.0 if shift is None else shift
    return _solve(
        matrix,
        rhs,
        axis=axis,
        periodic=periodic,
        method=method,
        return_status=return_status,
        device=device,
        out=out,
    )


class TridiagonalFactors:
    """A tridiagonal matrix with its factors. Make one with `bplg.factor_tridiagonal`.

    It has its own copy of the matrix. The first `solve` for each type, layout and device of right-hand sides
    puts the factors there, and the last eight of those are kept. Any number of threads may use it at once.
    """

    def __init__(
        self, lower: Array, diagonal: Array, upper: Array, *, periodic: bool = False, shift: Array = None
    ) -> None:
        """The same as `bplg.factor_tridiagonal`."""
        given = lower, diagonal, upper, 0.0 if shift is None else shift
        kind = kind_of(given)
        matrix = [_number_or_array(kind, value) for value in given]
        self._matrix = [v if isinstance(v, (int, float, complex)) else kind.host_copy(v) for v in matrix]
        self._periodic = bool(periodic)
        self._factors = _core.Factors()
        _check_lengths(self._matrix[:3], self._periodic)

    def solve(
        self,
        rhs: Array,
        axis: SupportsIndex = -1,
        *,
        return_status: bool = False,
        device: object = None,
        out: Array = None,
    ) -> Array:
        """Returns what `solve_tridiagonal` returns for this matrix, with the same warnings and errors.

        `rhs` may belong to any array library, whichever the matrix came from.
        """
        return _solve(
            self._matrix,
            rhs,
            axis=axis,
            periodic=self._periodic,
            method="auto",
            return_status=return_status,
            device=device,
            out=out,
            factors=None if is_compiling() else self._factors,
        )

    def __getstate__(self) -> dict[str, object]:
        return {"_matrix": self._matrix, "_periodic": self._periodic}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _factors=_core.Factors())


def _check_lengths(diagonals: Sequence[Array], periodic: bool) -> None:
    """Only 1-D diagonals tell their axis before there is a right-hand side."""
    lower, n, upper = (len(each) if np.ndim(each) == 1 else 1 for each in diagonals)
    for name, length in ("lower", lower), ("upper", upper):
        if n != 1 and length not in (1, n, n if periodic else n - 1):
            needed = (
                f"a periodic system of {n} rows needs {n}"
                if periodic
                else f"a system of {n} rows needs {n} or {n - 1}"
            )
            raise ArgumentError(f"{name} has length {length}, but {needed}")


def factor_tridiagonal(
    lower: Array, diagonal: Array, upper: Array, *, periodic: bool = False, shift: Array = None
) -> TridiagonalFactors:
    """Keeps a tridiagonal matrix and its factors, to solve with again and again.

    The arguments are those of `solve_tridiagonal`. Arrays are copied, so later changes to them have no
    effect. A singular matrix is not refused here: each `solve` gives it a status.

    ```python
    import numpy as np
    import bplg

    step = bplg.factor_tridiagonal(-0.5, np.full(128, 2.0), -0.5)
    heat = np.ones((128, 128))
    for axis in 0, 1, 0, 1:
        step.solve(heat, axis, out=heat)
    ```
    """
    return TridiagonalFactors(lower, diagonal, upper, periodic=periodic, shift=shift)
