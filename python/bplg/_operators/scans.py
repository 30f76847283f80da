"""scan and reduce, with a function of the user's."""

import weakref
from collections.abc import Sequence
from types import FunctionType
from typing import SupportsIndex

from .._arguments import Integers, adopt_numbers, one_axis
from .._functors.calls import Member, Nested, each_leaf
from .._functors.members import as_identity
from .._kinds import traceable_kind_of
from . import steps
from .cache import Cache
from .call import as_key, run
from .steps import Apply, Step

_CACHES: weakref.WeakKeyDictionary[object, dict[int, Cache]] = weakref.WeakKeyDictionary()


def _cache_of(function: Member) -> Cache:
    """A lambda in a loop is a new function each time, but the same to trace unless it holds values."""
    if not isinstance(function, FunctionType):
        return Cache()
    holds_values = function.__closure__ or function.__defaults__ or function.__kwdefaults__
    by_module = _CACHES.setdefault(function if holds_values else function.__code__, {})
    module = id(function.__globals__)  # which a cache keeps alive, if it reads anything there
    return by_module.get(module) or by_module.setdefault(module, Cache())


def arrays_of(x: Nested) -> tuple[list[Nested], Nested]:
    """And their form. Only a tuple is several arrays: a list is one."""
    if not isinstance(x, tuple):
        return [x], 0
    parts = list(map(arrays_of, x))
    return [array for arrays, _ in parts for array in arrays], getattr(x, "_make", tuple)(
        form for _, form in parts
    )


def scan_with(
    function: Member, x: Nested, axis: Integers, reverse: bool, identity: Nested, device: object, out: Nested
) -> Nested:
    """It is exclusive if it has an identity."""
    arrays, like = arrays_of(x)
    first = None if identity is None else as_identity(identity)

    def source() -> tuple[Sequence[Step], Sequence[Member]]:
        op = (
            steps.inclusive_scan(function, like)
            if first is None
            else steps.exclusive_scan(function, like, first)
        )
        return [Apply(op)], [function]

    options = len(arrays), as_key(axis), None, reverse, like, type(like), first is None or repr(first)
    return run(source, _cache_of(function), arrays, options, device, out)


def reduce_with(function: Member, x: Nested, axis: SupportsIndex, device: object, out: Nested) -> Nested:
    arrays, like = arrays_of(x)
    kind = traceable_kind_of(arrays)
    arrays = [adopt_numbers(kind, each) for each in arrays]
    place = one_axis(max(each.ndim for each in arrays), axis)
    whole = (slice(None),) * place
    kept = None if out is None else each_leaf(lambda each: each[(*whole, None)], out)
    options = len(arrays), place, None, False, like, type(like), "reduce"
    results = run(
        lambda: ([Apply(steps.reduction(function, like))], [function]),
        _cache_of(function),
        arrays,
        options,
        device,
        kept,
    )
    return each_leaf(lambda each: each[(*whole, 0)], results) if out is None else out
