"""Converts arguments on the host. It refuses where NumPy would lose a mask, a tangent or digits."""

import sys
from collections import deque
from typing import Any

import numpy as np

from ._errors import ArgumentError, RoundingError
from ._torch_state import may_read

_LISTS = (list, tuple, range, deque)
_PLAIN = {bool, int, float, complex, np.ndarray, *np.sctypeDict.values()}  # which have no mask
_INTEGERS = (int, np.integer)


def _refuse_recorded(item: object) -> None:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(item, torch.Tensor) and not may_read(torch, [item]):
        raise TypeError("a list holds a tensor that is differentiated or traced; join them by torch.stack")


def refuse_mask(x: object) -> None:
    """Looks into nested lists too. A mask that hides nothing is no loss."""
    if isinstance(x, _LISTS):
        if not _PLAIN.issuperset(map(type, x)):
            for item in x:
                _refuse_recorded(item)
                refuse_mask(item if isinstance(item, _LISTS) else np.asanyarray(item))
    elif isinstance(x, np.ndarray) and type(x) is not np.ndarray and np.any(getattr(x, "mask", False)):
        raise ArgumentError(
            "an array has masked elements, which bplg cannot skip; fill them first, as by x.filled(0)"
        )


def extremes(x: Any) -> tuple[float, float]:  # noqa: ANN401
    """The least and the greatest element. NumPy's min and max each cost as much as a small transform."""
    flat = x.ravel("K")
    return flat.item(flat.argmin()), flat.item(flat.argmax())


def would_round(name: str) -> RoundingError:
    return RoundingError(
        f"an argument holds an integer that {name} would round; if that will do, convert it to {name} first"
    )


def exact_float(integer: int, name: str) -> float:
    """The same number, if the floating-point type `name` holds it."""
    if abs(integer) <= 2**24:  # even float32 holds all of these
        return float(integer)
    if abs(integer) > int(np.finfo(name).max) or int(np.dtype(name).type(float(integer))) != integer:
        raise would_round(name)
    return float(integer)


def refuse_rounding(given: Any, floats: Any) -> None:  # noqa: ANN401
    """`floats` is what NumPy made of `given`, which may hold integers of any size among other numbers."""
    real = floats.real
    large = np.abs(real) >= 2.0 ** (np.finfo(real.dtype).nmant + 1)
    if large.any():
        for value, held in zip(np.array(given, object)[large], real[large].tolist()):
            if isinstance(value, _INTEGERS) and int(value) != held:
                raise would_round(real.dtype.name)


def as_array(x: Any) -> Any:  # noqa: ANN401
    """`numpy.asarray`, but for what that would lose."""
    if type(x) is np.ndarray:
        return x
    if not isinstance(x, _LISTS):
        array = np.asanyarray(x)  # a file's variable, say, may turn into a masked array
        refuse_mask(array)
        return np.asarray(array)
    refuse_mask(x)
    array = np.asarray(x)
    if array.dtype.char not in "dD" or array.size == 0:
        return array
    least, most = extremes(array.real)
    if least > -(2**53) and most < 2**53:
        return array
    values = np.array(x, object)
    # NumPy makes floats of integers that pass 2**63 beside others that do not.
    if all(isinstance(value, _INTEGERS) and value >= 0 for value in values.flat):
        return values.astype(np.uint64)
    refuse_rounding(values, array)
    return array
