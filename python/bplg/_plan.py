"""Kept plans. One goes through its function's own code, and reaches the library as the `device` argument."""

import contextlib
import copy
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from . import _core
from ._arguments import is_dtype
from ._errors import ArgumentError
from ._kind import NUMPY, Array
from ._kinds import kind_of
from ._runtime import OPENCL, Kept, device_name
from ._tracing import is_compiling
from ._transform import is_out


class Plan:
    """One function with fixed options, planned for arrays of fixed shapes and types on one device.

    Make one with `bplg.plan`, and call it with the function's arrays. It never changes, so any number of
    threads may call it at once. It owns its tables and GPU kernels: `clear_caches` and `set_cache_limit` do
    not affect it. It cannot be pickled, so make one in each process.
    """

    def __init__(
        self, function: Callable[..., Any], /, *example_arguments: object, **options: object
    ) -> None:
        """The same as `bplg.plan`."""
        signature = _signature_of(function)
        given = signature.bind(*example_arguments, **options).arguments
        # The annotations tell the arrays, which each call brings, from the options. So no option may be Any.
        arrays = [each for each in signature.parameters.values() if each.annotation is Array]
        self._function = function
        self._arrays = {each.name for each in arrays}
        self._positional = [each.name for each in arrays if each.kind is not each.KEYWORD_ONLY]
        self._leading: list[str] = []  # what the function takes only by position
        if "overwrite_x" in signature.parameters:  # a transform, which may be called as NumPy's is
            self._positional = ["a" if "a" in given else "x"]
            if is_out(given.get("overwrite_x")) and given.get("out") is None:
                given["out"] = given.pop("overwrite_x")
        if "arrays" in given:  # butterfly's, which are any number
            each_array = {f"array {i + 1}": x for i, x in enumerate(given.pop("arrays"))}
            given = {**each_array, **given}
            self._positional, self._leading = list(each_array), ["op", *each_array]
            self._arrays = {*each_array, "out"}

        examples = {name: x for name, x in given.items() if name in self._arrays and not _is_constant(x)}
        self._required = examples.keys() - {"out"}
        self._fixed = {name: _snapshot(value) for name, value in given.items() if name not in examples}
        self._kept = _core.KeptPlans()
        self._device = self._fixed.get("device")
        self._fixed["device"] = Kept(self._device, self._kept)
        with contextlib.suppress(_core.Planned):
            arguments = self._fixed | {name: _detached(x) for name, x in examples.items()}
            function(*[arguments.pop(name) for name in self._leading], **arguments)
        self._kept.close()
        self._examples = self._describe(given)

    def __call__(self, *arrays: Array, **named_arrays: Array) -> Any:  # noqa: ANN401
        """Returns what the function returns for these arrays, with the plan's options.

        Pass the function's array arguments, in its order or by name, and `out` if you want to. An argument
        whose example was a number, such as a solver's coefficient, takes any number, and keeps the example's
        value if you leave it out.

        Raises `ArgumentError` if an array's shape or device differs from its example's, or if its type would
        make the function compute in another type. An array that differs only in its memory layout, or in 16
        bits for 32, gives the right result, but not by this plan: that call is an ordinary one, which uses
        the plan cache.
        """
        given = dict(zip(self._positional, arrays), **named_arrays)
        names = set(given)
        if len(names) < len(arrays) + len(named_arrays) or not self._required <= names <= self._arrays:
            raise self._bad_call(len(arrays), named_arrays)
        if is_compiling():  # which takes the function's call into its graph, and no kept plans
            given["device"] = self._device
        try:
            named = self._fixed | given
            return self._function(*[named.pop(name) for name in self._leading], **named)
        except _core.Mismatch:
            actual = self._describe(self._fixed | given)
            raise ArgumentError(
                f"the plan was made for {self._examples}, but is given {actual}; "
                "pass arrays like the examples, or make another plan"
            ) from None

    def explain(self) -> str:
        """Describes how the plan runs: its device, its workspace and tables, and each pass over memory.

        The text is for people to read, and its form may change.
        """
        return self._kept.explain()

    def __repr__(self) -> str:
        return f"<bplg.Plan of {self._examples}>"

    def _describe(self, given: dict[str, object]) -> str:
        arrays = ((name, x) for name, x in given.items() if name in self._arrays and x is not None)
        return f"{self._function.__name__}({', '.join(f'{name}: {_describe(x)}' for name, x in arrays)})"

    def _bad_call(self, count: int, named: dict[str, object]) -> TypeError:
        if options := named.keys() - self._arrays:
            return TypeError(f"a plan takes only arrays, not {min(options)}=; give options to bplg.plan")
        if count > len(self._positional):
            return TypeError(
                f"the plan takes only {', '.join(self._positional)} by position, but is given {count} "
                "arguments; give options to bplg.plan"
            )
        if repeated := named.keys() & self._positional[:count]:
            return TypeError(f"{min(repeated)} is given twice")
        missing = sorted(self._required - {*self._positional[:count], *named})
        return TypeError(
            f"the plan keeps no example array, so it needs {' and '.join(missing)} in every call"
        )


def plan(function: Callable[..., Any], /, *example_arguments: object, **options: object) -> Plan:
    """Plans a call of `function` once, and returns a `Plan` to call with new data as often as you like.

    Every function keeps its recent plans in a cache, so a plan does not make repeated calls faster. Use one
    to see how a call will run, to pay for planning and for compiling GPU kernels at a time of your choice,
    or to be sure that the cache never drops it.

    - `function`: a function of `bplg.fft` or `bplg.image`, or `solve_tridiagonal`, `solve_pentadiagonal`,
      `solve_poisson`, `convolve`, `wht`, `ntt`, `intt`, `scan`, `reduce`, `recurrence`, `sort`,
      `butterfly`, `stft` or `istft`.
    - `example_arguments`, `options`: the arguments of a call of `function`. The arrays, `out` among them,
      give their shapes, types, memory layouts and device; they are neither written nor kept. All other
      arguments are fixed in the plan.

    Raises what `function` would raise for bad arguments, and `TypeError` for any other function.

    ```python
    import numpy as np
    import bplg

    transform = bplg.plan(bplg.fft.rfft, np.empty((64, 1000)), norm="ortho")
    spectrum = transform(np.ones((64, 1000)))
    print(transform.explain())
    ```
    """
    return Plan(function, *example_arguments, **options)


def _signature_of(function: Callable[..., Any]) -> inspect.Signature:
    if (
        inspect.isfunction(function)
        and function.__module__.startswith("bplg.")
        and "." not in function.__qualname__
    ):
        signature = inspect.signature(function)
        if "out" in signature.parameters:
            return signature
    raise TypeError(
        f"a plan is made for one of bplg's algorithms that takes out=, such as bplg.fft.fft, not for "
        f"{function!r}"
    )


def _is_constant(value: object) -> bool:
    return value is None or isinstance(value, (int, float, complex, np.generic)) or is_dtype(value)


def _detached(x: Array) -> Array:
    return x.detach() if getattr(x, "requires_grad", False) else x


def _snapshot(option: object) -> object:
    """The caller may go on to change a list of axes, and an iterator can be read only once."""
    for each in option if isinstance(option, (list, tuple)) else [option]:
        kind_of((each,))  # which refuses a tensor whose gradient the copy would take
    return tuple(option) if isinstance(option, Iterator) else copy.deepcopy(option)


def _describe(x: Array) -> str:
    if _is_constant(x):
        return "a complex number" if np.iscomplexobj(x) else "a number"
    if isinstance(x, (list, tuple)) and any(getattr(each, "ndim", 0) for each in x):
        return f"[{', '.join(map(_describe, x))}]"
    kind = kind_of((_detached(x),))
    array = np.asarray(x) if kind is NUMPY else x
    place = device_name(kind.device)
    if kind.device <= OPENCL:
        place += f" (queue {x.queue.int_ptr:#x})"
    return f"{kind.type_of(array)} of shape {tuple(array.shape)} on {place}"
