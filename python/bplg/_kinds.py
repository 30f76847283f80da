"""Finds the kind of a call's arrays. No library but NumPy is imported: if its array is here, it is loaded."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._kind import NUMPY, Array, CuPy, Kind, Standard, device_of
from ._pyopencl import PyOpenCL
from ._runtime import CPU
from ._torch import Torch
from ._torch_state import are_recorded, have_memory

_KINDS = {"torch": Torch, "cupy": CuPy, "pyopencl.array": PyOpenCL}  # by the name of the library's namespace
_ARRAYS = ("torch", "Tensor"), ("cupy", "ndarray"), ("pyopencl.array", "Array")


def _namespace_of(x: Array) -> Any:  # noqa: ANN401
    for name, class_name in _ARRAYS:
        module = sys.modules.get(name)
        if module is not None and isinstance(x, getattr(module, class_name)):
            return module
    if isinstance(x, (np.ndarray, np.generic)) or not hasattr(x, "__dlpack__"):
        return np
    if hasattr(x, "__array_namespace__"):
        return x.__array_namespace__()
    if hasattr(x, "__array__") and device_of(x) == CPU:
        return np
    raise TypeError(
        f"cannot make a result like a {type(x).__name__}; convert it with a library's from_dlpack"
    )


def _library_of(arrays: Sequence[Array]) -> tuple[Any, list[Array]]:
    """The one library, other than NumPy, that any of these belongs to, or None; and those that do."""
    library, own = None, []
    for x in arrays:
        if x is None or type(x) is np.ndarray or (xp := _namespace_of(x)) is np:
            continue
        if library is not None and xp is not library:
            raise TypeError(
                f"a {type(x).__name__} is mixed with arrays of {library.__name__}; use one library"
            )
        library = xp
        own.append(x)
    return library, own


def _direct(xp: Any, own: Sequence[Array]) -> Kind:  # noqa: ANN401
    return _KINDS.get(xp.__name__, Standard)(xp, own[0]).with_all(own)


def kind_of(arrays: Sequence[Array]) -> Kind:
    """For a call that works on their memory, unseen by any framework."""
    xp, own = _library_of(arrays)
    if xp is None:
        return NUMPY
    if xp.__name__ == "torch" and not have_memory(xp, own, despite_watchers=True):
        raise TypeError("this needs a tensor's values, so call it outside vmap, grad and other transforms")
    if xp.__name__ == "torch" and are_recorded(xp, own):
        raise TypeError("this has no gradient, but one is being recorded; pass tensor.detach()")
    return _direct(xp, own)


def traceable_kind_of(arrays: Sequence[Array]) -> Kind:
    """For a call that can be an Operation. The kind is Traced if the framework must see the call."""
    for x in arrays:
        if x is not None and type(x) is not np.ndarray:
            break
    else:
        return NUMPY  # the commonest case, found soonest
    xp, own = _library_of(arrays)
    if xp is None:
        return NUMPY
    if xp.__name__ == "torch":
        if have_memory(xp, own) and not are_recorded(xp, own):
            return Torch(xp, own[0]).with_all(own)
        from ._torch_autograd import TracedTorch

        return TracedTorch(xp, own[0]).with_all(own)
    if xp.__name__ == "jax.numpy" and sys.modules["jax"].__version_info__ >= (0, 10):
        from ._jax import Jax, needs_xla

        if needs_xla(own):
            return Jax()
    return _direct(xp, own)


def is_traced(option: object) -> bool:
    """Whether a number is an array that Python cannot read, or not without losing a derivative."""
    return not isinstance(option, (int, float)) and not traceable_kind_of((option,)).shows(option)
