"""Batches of tridiagonal systems, and what becomes of their statuses."""

import math
import warnings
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
from ._errors import IllConditionedWarning
from ._host import exact_float
from ._kinds import Array, Kind, Shape, kind_of

_TROUBLES = {
    1: "is singular or nearly so: its solution has a small residual, but may be far from any other",
    2: "is singular, and no solution was found",
    3: "has an input or a solution that is not finite",
}


def _number_or_array(kind: Kind, value: Array) -> Array:
    """A number stands for an array full of it, and does not widen the result."""
    if not isinstance(value, (int, float, complex)):
        value = adopt_numbers(kind, value)
        if value.ndim > 0:
            return value
        if is_integral(kind.type_of(value)):
            return int(value)
        return complex(value) if is_complex(kind, value) else float(value)
    return value if isinstance(value, int) else complex(value) if isinstance(value, complex) else float(value)


def _report(kind: Kind, status: Array, batch: Shape) -> None:
    worst = int(kind.xp.max(status)) if math.prod(batch) else 0
    if worst == 0:
        return
    position = np.unravel_index(int(kind.xp.argmax(kind.xp.reshape(status, (-1,)))), batch)
    system = f"system {[int(index) for index in position]}" if batch else "the system"
    message = f"{system} {_TROUBLES[worst]}; return_status=True gives the status of each"
    if worst > 1:
        raise np.linalg.LinAlgError(message)
    warnings.warn(message, IllConditionedWarning, stacklevel=3)


def solve_tridiagonal(
    lower: Array,
    diagonal: Array,
    upper: Array,
    rhs: Array,
    *,
    axis: SupportsIndex = -1,
    periodic: bool = False,
    shift: Array = None,
    method: Literal["auto", "qr", "thomas", "cr", "pcr", "wang_mou"] = "auto",
    return_status: bool = False,
    device: object = None,
    out: Array = None,
) -> Array:
    """Solves lower[i] x[i - 1] + (diagonal[i] + shift) x[i] + upper[i] x[i + 1] = rhs[i] along `axis`.

    A diagonal is a number, a 1-D array that lies along the axis, or an array of the right-hand side's rank
    that broadcasts to it. `lower` and `upper` have n entries, of which lower[0] and upper[-1] are the corners
    of a periodic system and otherwise unread, or n - 1. `shift` has one value a system.

    A singular system, or one that is not finite, raises numpy.linalg.LinAlgError, and an ill-conditioned one
    warns. With `return_status` neither happens and nothing waits for the GPU: the result is (x, status), with
    0 for a sound system, 1 for an ill-conditioned, 2 for a singular and 3 for one that is not finite.
    """
    given = (lower, diagonal, upper, 0.0 if shift is None else shift)
    kind = kind_of((rhs, *given, out))
    rhs = adopt_numbers(kind, rhs)
    axis = one_axis(rhs.ndim, axis)
    matrix = [_number_or_array(kind, value) for value in given]
    arrays = [value for value in matrix if not isinstance(value, (int, float, complex))]

    real = common_precision(kind, [rhs, *arrays])
    matrix = [exact_float(value, real) if isinstance(value, int) else value for value in matrix]
    complex_matrix = complex in map(type, matrix) or any(is_complex(kind, array) for array in arrays)
    matrix_type = COMPLEX_OF[real] if complex_matrix else real
    result_type = COMPLEX_OF[real] if is_complex(kind, rhs) else matrix_type
    rhs = kind.cast(rhs, result_type)
    matrix = [
        v if isinstance(v, (float, complex)) else kind.export(kind.cast(v, matrix_type)) for v in matrix
    ]

    shape = tuple(rhs.shape)
    x = kind.output(out, shape, result_type)
    status = kind.output(None, with_lengths(shape, [axis], [1]), "int32")
    exported = kind.export(rhs), kind.export(x), kind.export(status)
    _core.solve_tridiagonal(*matrix, *exported, axis, kind.context(device), bool(periodic), str(method))
    x, status = kind.finish(x), kind.finish(status)

    batch = shape[:axis] + shape[axis + 1 :]
    if return_status:
        return x, kind.xp.reshape(status, batch)
    _report(kind, status, batch)
    return x
