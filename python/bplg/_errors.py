"""The library's exceptions. Running out of memory, on the host or a GPU, raises Python's own MemoryError."""


class Error(RuntimeError):
    """The base of the others."""


class ArgumentError(Error, ValueError):
    """A shape, axis or option that the call cannot take."""


class PolicyError(Error):
    """A tuning file that cannot be read, or a policy in it that cannot run."""


class DeviceError(Error):
    """A missing or failing driver, compiler or GPU."""


class CompileError(Error):
    """NVRTC rejected a kernel."""


class IllConditionedWarning(RuntimeWarning):
    """A system was solved with a small residual, but is singular or too near it to trust the solution."""


class NotOfferedError(TypeError):
    """An array that SciPy can transform and bplg cannot. As SciPy's back end, bplg declines it."""


class RoundingError(ArgumentError, NotOfferedError):
    """An integer that the floating-point type of the work does not hold."""
