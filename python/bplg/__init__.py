"""Transforms, banded and Poisson solvers, convolution, scans and sorting, on the CPU, CUDA or OpenCL.

The functions take the arrays of NumPy, CuPy, PyTorch, JAX and PyOpenCL, and return arrays of the same
library. Work runs where the data lives; `device="cuda"` or `"opencl"` sends host data to a GPU and back.
`Operator` and `pipeline` compile Python functions of your own for the same devices.
PyTorch and JAX can differentiate, batch and compile them.
`bplg.fft` stands in for `scipy.fft` and `numpy.fft`, and `bplg.image` has the filters of `scipy.ndimage` and
more.
"""

from . import fft, image, ops, reference
from ._banded import TridiagonalFactors, factor_tridiagonal, solve_pentadiagonal, solve_tridiagonal
from ._convolve import convolve
from ._core import version as __version__
from ._errors import ArgumentError, CompileError, DeviceError, Error, IllConditionedWarning, PolicyError
from ._families import intt, ntt, sort, wht
from ._functors.networks import (
    Everywhere,
    Filling,
    Gather,
    Halves,
    Interleaved,
    Map,
    Merge,
    Mirror,
    Port,
    Route,
    Serial,
    Split,
    Stencil,
    Thinning,
    Tree,
    Window,
    Wiring,
)
from ._operators.call import butterfly
from ._operators.operator import Operator
from ._operators.pipeline import Pipeline, pipeline
from ._plan import Plan, plan
from ._poisson import solve_poisson
from ._process import (
    cache_bytes,
    cache_limit,
    clear_caches,
    clear_disk_cache,
    gpu_count,
    gpu_name,
    opencl_count,
    opencl_name,
    set_cache_limit,
    use_config,
    why_no_gpu,
    why_no_opencl,
)
from ._scans import recurrence, reduce, scan
from ._short_time import istft, stft
from ._welch import welch

__all__ = [
    "fft", "image", "solve_tridiagonal", "factor_tridiagonal", "TridiagonalFactors", "solve_pentadiagonal",
    "solve_poisson", "convolve", "wht", "ntt", "intt", "scan", "reduce", "recurrence", "sort",
    "stft", "istft", "welch",
    "Operator", "butterfly", "pipeline", "Pipeline", "ops", "reference",
    "Merge", "Split", "Stencil", "Mirror", "Map", "Route", "Port", "Wiring", "Tree", "Window", "Gather",
    "Serial", "Halves", "Interleaved", "Everywhere", "Thinning", "Filling",
    "plan", "Plan", "gpu_count", "gpu_name", "why_no_gpu",
    "opencl_count", "opencl_name", "why_no_opencl", "use_config",
    "cache_bytes", "cache_limit", "set_cache_limit", "clear_caches", "clear_disk_cache",
    "Error", "ArgumentError", "CompileError", "DeviceError", "PolicyError", "IllConditionedWarning",
    "__version__",
]  # fmt: skip
