"""Butterfly algorithms for GPUs and CPUs, on the arrays of NumPy, CuPy, PyTorch and JAX.

Work runs where the data lives; `device="cuda"` sends host data to a GPU and back. `bplg.fft` has the
transforms of scipy.fft.
"""

from . import fft
from ._core import cache_bytes, cache_limit, clear_caches, gpu_count, set_cache_limit
from ._core import version as __version__
from ._errors import ArgumentError, CompileError, DeviceError, Error, IllConditionedWarning, PolicyError
from ._families import convolve, intt, ntt, scan, sort, wht
from ._tridiagonal import solve_tridiagonal

__all__ = [
    "fft", "solve_tridiagonal", "convolve", "wht", "ntt", "intt", "scan", "sort",
    "gpu_count", "cache_bytes", "cache_limit", "set_cache_limit", "clear_caches",
    "Error", "ArgumentError", "CompileError", "DeviceError", "PolicyError", "IllConditionedWarning",
    "__version__",
]  # fmt: skip
