"""Runs an operator's own Python functions on NumPy's arrays, to check what the compiled ones give."""

from typing import SupportsFloat

import numpy as np

from ._arguments import Integers, adopt_numbers
from ._errors import ArgumentError
from ._functors.calls import Nested, each_leaf
from ._kind import NUMPY, Array
from ._operators.call import steps_of
from ._operators.definitions import run_steps
from ._operators.library import Library, on_host
from ._operators.operator import Operator
from ._operators.pipeline import Pipeline
from ._operators.request import VolumeOptions, axes_of, volume_layout, volume_options
from ._operators.steps import Apply, with_scans
from ._operators.volume_definitions import run_volume

__all__ = ["butterfly"]


@np.errstate(all="ignore")  # a select computes what it then drops
def butterfly(
    op: Operator | Pipeline,
    *arrays: Array,
    axis: Integers = -1,
    border: str = "reflect",
    constant: SupportsFloat = 0,
    footprint: object = None,
    shape: Integers | None = None,
) -> Nested:
    """Gives what `bplg.butterfly` should, by the plain definition of each network. It compiles nothing.

    The functions get whole arrays, one stage at a time, so you can print them or stop in a debugger. Floats
    are widened to float64, and so are the results. A pipeline's transforms are bplg's own, in that precision.
    """
    steps, extras = steps_of(op)
    if not arrays or not steps:
        raise ArgumentError("at least one array and one step are needed")
    library = Library()
    given = [library.adopt(adopt_numbers(NUMPY, on_host(x))) for x in (*arrays, *extras)]
    rank = max(x.ndim for x in given)
    given = [x[(None,) * (rank - x.ndim)] for x in given]
    if isinstance(steps[0], Apply) and steps[0].op.network.rank:
        options = volume_options(border, constant, footprint, shape) or VolumeOptions()
        axes, joint, result_shape = volume_layout(steps[0].op, [x.shape for x in given], axis, options)
        order = [*(i for i in range(rank) if i not in axes), *axes]
        values = [library.spread(x, joint).transpose(order) for x in given]
        result = run_volume(steps[0].op, values, tuple(result_shape[i] for i in order), len(axes), options)
        result = each_leaf(lambda y: y.transpose(np.argsort(order)), result)
    else:
        result = run_steps(library, with_scans(steps), given, len(arrays), axes_of(axis, rank, 0))
    return each_leaf(np.array, result)
