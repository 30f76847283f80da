"""Poisson's equation in a box."""

from collections.abc import Sequence
from typing import Any, SupportsFloat, TypeGuard

import numpy as np

from . import _core
from ._arguments import COMPLEX_OF, REAL_OF, Integers, adopt_numbers, floating_type, is_complex, several_axes
from ._box import Side
from ._errors import ArgumentError
from ._kind import Array
from ._kinds import is_traced, traceable_kind_of
from ._linewise import at_least_one, call_of
from ._operation import Operation
from ._poisson_modes import solve_by_modes
from ._traced import Traced
from ._tracing import traceable


def _each_axis(name: str, given: Any, count: int, is_one: bool) -> Sequence[Any]:  # noqa: ANN401
    if is_one:
        return [given] * count
    if len(given) != count:
        raise ArgumentError(f"{name} has {len(given)} entries, but needs one for each of the {count} axes")
    return list(given)


def _has_length(given: object) -> TypeGuard[Sequence[object]]:
    return hasattr(given, "__len__") and getattr(given, "ndim", 1) > 0 and not isinstance(given, str)


def _ends(boundary: Any) -> tuple[str, str]:  # noqa: ANN401
    ends = tuple(boundary) if _has_length(boundary) else (boundary, boundary)
    if len(ends) != 2 or not all(isinstance(end, str) for end in ends):
        raise ArgumentError(
            'a boundary is "periodic", "dirichlet", "neumann" or a pair of the last two, '
            f"but one is {boundary!r}"
        )
    return str(ends[0]), str(ends[1])


def _on_host(value: object) -> Array:
    """With ones in place of values that are traced, so that all else about them can be checked."""
    kind = traceable_kind_of((value,))
    array = adopt_numbers(kind, value)
    if kind.shows(array):
        return kind.host_copy(array)
    return np.ones(tuple(array.shape), complex if is_complex(kind, array) else float)


def _cells(spacing: object) -> tuple[float, tuple[float, ...]]:
    """The spacing of a uniform axis, or the widths of a stretched one."""
    values = _on_host(spacing)
    if values.ndim > 1 or values.size == 0 or np.iscomplexobj(values):
        raise ArgumentError(
            "a spacing is a real number or a list of the cells' widths, "
            f"but one is {values.dtype} of shape {values.shape}"
        )
    return (float(values), ()) if values.ndim == 0 else (1.0, tuple(values.astype(float).tolist()))


@traceable
def solve_poisson(
    f: Array,
    spacing: object,
    boundary: str | Sequence[str | Sequence[str]],
    *,
    shift: SupportsFloat = 0,
    grid: str | Sequence[str] = "cell",
    axes: Integers | None = None,
    device: object = None,
    out: Array = None,
) -> Array:
    """Solves (∇² + shift) u = f in a box, exactly for the stencil of second differences.

    `spacing`, `boundary` and `grid` each have an entry for every axis, or are one number or name for all.

    - `f`: the source, real or complex. A view without its halo will do.
    - `spacing`: the width of an axis's cells. On one axis it may be a list of the cells' widths.
    - `boundary`: `"periodic"`, or a pair of `"dirichlet"` (u = 0) and `"neumann"` (no flux), for the low end
      and the high. One name stands for both.
    - `shift`: negative for implicit diffusion or screening, and positive for waves.
    - `grid`: `"cell"` puts the points at the cells' centres. `"vertex"` puts them at the cells' ends, but for
      one on a Dirichlet boundary and for the last of a periodic axis, which `f` leaves out.
    - `axes`: those of the box, by default all. The others are a batch.
    - `device`, `out`: as in `bplg.fft.fft`. `out` may be `f`.

    Returns u, in the shape and precision of `f`. With no shift and no Dirichlet boundary, the mean of `f` is
    ignored and that of u is zero; both are weighted by the volume round each point. Raises `ArgumentError`
    for a box that does not fit `f`, or for a positive shift that makes the problem singular.

    ```python
    import numpy as np
    import bplg

    f = np.random.default_rng(0).normal(size=(32, 64, 64))
    widths = np.diff(np.tanh(np.linspace(-2, 2, 33)))
    u = bplg.solve_poisson(f, [widths, 0.1, 0.1], [("neumann", "dirichlet"), "periodic", "periodic"])
    ```
    """
    kind = traceable_kind_of((f, out))
    f = adopt_numbers(kind, f)
    chosen = list(range(f.ndim)) if axes is None else several_axes(f.ndim, axes)
    count = len(at_least_one(chosen))
    # A single axis needs no list round its widths, or round its pair.
    spacings, boundaries = (
        _each_axis(name, given, count, not _has_length(given) or (count == 1 and len(given) != 1))
        for name, given in (("spacing", spacing), ("boundary", boundary))
    )
    grids = _each_axis("grid", grid, count, not _has_length(grid))
    box = tuple(
        (uniform, *_ends(ends), str(points), widths)
        for (uniform, widths), ends, points in zip(map(_cells, spacings), boundaries, grids)
    )
    known = _on_host(shift)
    if np.iscomplexobj(known) or known.ndim > 0:
        raise TypeError(f"shift must be a real number, but is {shift!r}")

    if traced := [value for value in (shift, *spacings) if is_traced(value)]:
        kind = traceable_kind_of((f, out, *traced))
        assert isinstance(kind, Traced)
        lengths = [int(f.shape[axis]) for axis in chosen]
        alike = Operation("solve_poisson", (), (), "float64", (box, -1))
        _core.check(alike.for_xla(count), [(lengths, alike.dtype)] * 2, 1)
        f = kind.adopt(f)
        name = floating_type(kind, kind.type_of(f))
        # A stretched axis goes to solve_tridiagonal, which loses n² ε where the library's own form does not.
        real = kind.widest_float if any(widths for *_, widths in box) else REAL_OF[name]
        f = kind.cast(f, COMPLEX_OF[real] if name in COMPLEX_OF.values() else real)
        added, *spacings = (kind.convert(kind.adopt(x), real) for x in (shift, *spacings))
        sides = {axis: (Side(*each[1:4]), cells) for axis, each, cells in zip(chosen, box, spacings)}
        return kind.deliver(kind.convert(solve_by_modes(kind, f, sides, added, device), name), out)
    f = kind.cast(f, floating_type(kind, kind.type_of(f)))
    return call_of("solve_poisson", kind, chosen, tuple(f.shape), device, box, float(known))(f, out)
