"""The library's exceptions. Running out of memory, on the host or a GPU, raises Python's own MemoryError."""

import numpy as np


class Error(RuntimeError):
    """The base class of bplg's own exceptions.

    An argument of the wrong type raises Python's `TypeError` instead, and running out of memory, on the host
    or a GPU, raises `MemoryError`.
    """


class ArgumentError(Error, ValueError):
    """Raised for a shape, axis, value or option that the call cannot take. It is also a `ValueError`."""


class PolicyError(Error):
    """Raised for a tuning file that cannot be read, or that has a setting with which the call cannot run."""


class DeviceError(Error):
    """Raised when a GPU, its driver or a compiler, such as NVIDIA's NVRTC, is missing or fails."""


class CompileError(Error):
    """Raised when a compiler, such as NVIDIA's NVRTC, rejects a kernel."""


class IllConditionedWarning(RuntimeWarning):
    """Warns that a banded solver met a matrix that is singular, or too near it to trust the solution.

    The solution has a small residual, but may be far from the true one.
    """


class AxisError(getattr(np, "exceptions", np).AxisError, ArgumentError):  # type: ignore[misc]
    """An axis that the array lacks. NumPy and SciPy raise a ValueError or an IndexError, and this is both."""


class IntegersError(ArgumentError, TypeError):
    """Axes or lengths that are not integers: a ValueError in SciPy, and a TypeError in NumPy."""


class RepeatedAxisError(ArgumentError):
    """An axis that is named twice, which only the functions that NumPy has can take."""

    axes: list[int]


class NotOfferedError(TypeError):
    """An array that SciPy can transform and bplg cannot. As SciPy's back end, bplg declines it."""


class RoundingError(ArgumentError, NotOfferedError):
    """An integer that the floating-point type of the work does not hold."""
