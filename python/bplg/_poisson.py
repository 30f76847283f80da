"""Poisson's equation in a box."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._arguments import Integers, adopt_numbers, floating_type, several_axes
from ._errors import ArgumentError
from ._kinds import Array, kind_of


def _each_axis(name: str, given: Any, count: int, is_one: bool) -> Sequence[Any]:  # noqa: ANN401
    if is_one:
        return [given] * count
    if len(given) != count:
        raise ArgumentError(f"{name} has {len(given)} entries, but needs one for each of the {count} axes")
    return list(given)


def _has_length(given: object) -> bool:
    return hasattr(given, "__len__") and getattr(given, "ndim", 1) > 0 and not isinstance(given, str)


def _ends(boundary: Any) -> tuple[str, str]:  # noqa: ANN401
    ends = tuple(boundary) if _has_length(boundary) else (boundary, boundary)
    if len(ends) != 2 or not all(isinstance(end, str) for end in ends):
        raise ArgumentError(
            'a boundary is "periodic", "dirichlet", "neumann" or a pair of the last two, '
            f"but one is {boundary!r}"
        )
    return ends[0], ends[1]


def _cells(spacing: Any) -> tuple[float, list[float]]:  # noqa: ANN401
    """The spacing of a uniform axis, or the widths of a stretched one."""
    kind = kind_of((spacing,))
    values = kind.host_copy(adopt_numbers(kind, spacing))
    if values.ndim > 1 or values.size == 0 or np.iscomplexobj(values):
        raise ArgumentError(
            "a spacing is a real number or a list of the cells' widths, "
            f"but one is {values.dtype} of shape {values.shape}"
        )
    return (float(values), []) if values.ndim == 0 else (1.0, values.astype(float).tolist())


def solve_poisson(
    f: Array,
    spacing: Any,  # noqa: ANN401
    boundary: str | Sequence[str | Sequence[str]],
    *,
    shift: float = 0,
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
    kind = kind_of((f, out))
    f = adopt_numbers(kind, f)
    chosen = list(range(f.ndim)) if axes is None else several_axes(f.ndim, axes)
    count = len(chosen)
    # A single axis needs no list round its widths, or round its pair.
    spacings, boundaries = (
        _each_axis(name, given, count, not _has_length(given) or (count == 1 and len(given) != 1))
        for name, given in (("spacing", spacing), ("boundary", boundary))
    )
    grids = _each_axis("grid", grid, count, not _has_length(grid))
    box = [
        (uniform, *_ends(ends), str(points), widths)
        for (uniform, widths), ends, points in zip(map(_cells, spacings), boundaries, grids)
    ]
    if np.iscomplexobj(shift):
        raise TypeError(f"shift must be a real number, but is {shift!r}")

    name = floating_type(kind, kind.type_of(f))
    f = kind.cast(f, name)
    u = kind.output(out, tuple(f.shape), name)
    _core.solve_poisson(kind.export(f), kind.export(u), chosen, kind.context(device), box, float(shift))
    return kind.finish(u)
