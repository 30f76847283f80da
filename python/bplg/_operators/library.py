"""The arrays that the plain definitions of the networks work on. Here they are NumPy's."""

from typing import Any

import numpy as np

from .._functors.calls import Nested, each_leaf
from .._kind import NUMPY, Array, Shape
from .._kinds import kind_of


def is_foreign(x: object) -> bool:
    """Whether it is an array of a library other than NumPy."""
    return not isinstance(x, (np.ndarray, np.generic)) and hasattr(x, "shape")


def on_host(x: Array) -> Array:
    """A table or a number of another library, as NumPy's."""
    if not is_foreign(x):
        return x
    plain = x.detach() if hasattr(x, "detach") else x
    kind = kind_of((plain,))
    return x if kind is NUMPY else kind.host_copy(plain)


class Numbers(np.ndarray[Any, Any]):
    """As with a traced value, `a += b` makes a new one, and leaves alone whatever else holds the old."""

    __array_priority__ = 2000  # above a tensor's

    def __iadd__(self, _: object) -> Array:  # type: ignore[misc]
        return NotImplemented

    __isub__ = __imul__ = __itruediv__ = __ifloordiv__ = __imod__ = __ipow__ = __iadd__
    __ilshift__ = __irshift__ = __iand__ = __ior__ = __ixor__ = __iadd__

    def __array_ufunc__(self, ufunc: Array, method: str, *operands: Array, **options: Array) -> Array:
        plain = [x.view(np.ndarray) if isinstance(x, Numbers) else on_host(x) for x in operands]
        own = [x.dtype for x in operands if type(x) is not _Positions and _holds_integers(x)]
        if own:
            plain = [y.astype(own[0]) if type(x) is _Positions else y for x, y in zip(operands, plain)]
        if "out" in options:
            options["out"] = tuple(x.view(np.ndarray) for x in options["out"])
        result = getattr(ufunc, method)(*plain, **options)
        if isinstance(result, tuple):
            return result
        stays_weak = not own and _holds_integers(result) and _Positions in map(type, operands)
        return np.asarray(result).view(_Positions if stays_weak else Numbers)


class _Positions(Numbers):
    """Integers that take the type of any others that they meet."""


def _holds_integers(x: object) -> bool:
    return isinstance(x, (np.ndarray, np.generic)) and x.dtype.kind in "iu"


def positions(values: object, dtype: str = "int64") -> Array:
    return np.asarray(values, dtype).view(_Positions)


class Library:
    """NumPy, in double precision."""

    xp: Any = np

    def adopt(self, x: object) -> Array:
        array = np.asarray(on_host(x))
        wide = {"f": np.float64, "c": np.complex128}.get(array.dtype.kind, array.dtype)
        name = np.int32 if array.dtype.kind in "iu" and array.itemsize < 4 else wide
        return array.astype(name, copy=False).view(Numbers)

    def moved(self, x: Array, source: int, destination: int) -> Array:
        return np.moveaxis(x, source, destination)

    def full(self, value: complex, like: Array) -> Array:
        return np.array(value, like.dtype if value in (0, 1) else np.result_type(like, value))

    def spread(self, nested: Nested, shape: Shape) -> Nested:
        return each_leaf(lambda x: self.adopt(self.xp.broadcast_to(self.adopt(x), shape)), nested)

    def taken(self, x: Array, index: Array, fill: complex = 0) -> Array:
        """x[..., index], or `fill` where that lies outside."""
        index = self.adopt(index)
        inside = (index >= 0) & (index < x.shape[-1])
        found = x[..., self.xp.where(inside, index, self.xp.zeros_like(index))]
        return self.adopt(self.xp.where(inside, found, self.full(fill, found)))

    def load(self, table: Array, index: Array) -> Array:
        return self.taken(self.adopt(table).reshape(-1), index)
