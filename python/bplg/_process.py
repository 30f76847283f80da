"""What the whole process shares: its GPUs, its tuning file and its caches."""

import operator
import os
from typing import SupportsIndex

from . import _core
from ._errors import ArgumentError
from ._runtime import prepare_opencl


def gpu_count() -> int:
    """Returns the number of CUDA GPUs that `device="cuda:N"` can name.

    It is 0 if there is no driver, or if bplg was built without the CUDA Toolkit; `why_no_gpu` says which.
    """
    return _core.gpu_count()


def gpu_name(index: SupportsIndex = 0) -> str:
    """Returns the model name of the GPU with this index. Raises `DeviceError` if there is no such GPU."""
    return _core.gpu_name(operator.index(index))


def why_no_gpu() -> str:
    """Returns a message that says why `gpu_count()` is 0 and what to do, or `""` if there is a GPU."""
    return _core.why_no_gpu()


def opencl_count() -> int:
    """Returns the number of devices that `device="opencl:N"` can name. GPUs come first."""
    prepare_opencl()
    return _core.opencl_count()


def opencl_name(index: SupportsIndex = 0) -> str:
    """Returns the name of the OpenCL device with this index. Raises `DeviceError` if there is none."""
    prepare_opencl()
    return _core.opencl_name(operator.index(index))


def why_no_opencl() -> str:
    """Returns a message that says why `opencl_count()` is 0 and what to do, or `""` if there is a device."""
    prepare_opencl()
    return _core.why_no_opencl()


def use_config(path: str | os.PathLike[str] | None) -> None:
    """Reads a tuning file, such as the command `bplg tune` writes, and uses it for all later planning.

    `None` goes back to the file that the environment variable `BPLG_CONFIG` names, if any. A `Plan` that
    already exists does not change.

    Raises `PolicyError` if the file cannot be read, and then changes nothing.
    """
    _core.use_config(b"" if path is None else os.fsencode(path))


def cache_bytes() -> int:
    """Returns the bytes of memory that the plan cache holds now, on the host and on GPUs together.

    Every function caches the plan for its arguments' types, shapes, strides and options, so only the first
    such call pays for planning. A `Plan` is not in the cache, and is not counted.
    """
    return _core.cache_bytes()


def cache_limit() -> int:
    """Returns the most bytes that the plan cache may hold before it drops the least recently used plans."""
    return _core.cache_limit()


def set_cache_limit(limit: SupportsIndex) -> None:
    """Sets the most bytes that the plan cache may hold. 0 turns it off, so that every call plans again.

    The default is 256 MiB. Until you set a limit, the most recent plan that is larger than that is kept too.
    Raises `ArgumentError` for a negative limit.
    """
    limit = operator.index(limit)
    if not 0 <= limit < 2**64:
        raise ArgumentError(f"the cache limit must be from 0 to 2**64 - 1 bytes, but is {limit}")
    _core.set_cache_limit(limit)


def clear_caches() -> None:
    """Empties the plan cache, unloads unused GPU kernels, and frees the GPU memory that bplg kept for reuse.

    Do not call it while any thread captures a CUDA graph, since unloading may break the capture.
    """
    _core.clear_caches()


def clear_disk_cache() -> None:
    """Deletes the compiled GPU kernels that bplg keeps on disk. They are compiled again when needed."""
    _core.clear_disk_cache()
