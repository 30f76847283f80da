"""What the whole process shares: its GPUs, its tuning file and its caches."""

import operator
import os
from typing import SupportsIndex

from . import _core
from ._errors import ArgumentError


def gpu_count() -> int:
    """The GPUs that `device="cuda:N"` can name: 0 without a driver, or without the GPU back end."""
    return _core.gpu_count()


def gpu_name(index: SupportsIndex = 0) -> str:
    """Raises DeviceError if there is no such GPU."""
    return _core.gpu_name(operator.index(index))


def why_no_gpu() -> str:
    """The cause and the fix if `gpu_count()` is 0, else an empty string."""
    return _core.why_no_gpu()


def use_config(path: str | os.PathLike[str] | None) -> None:
    """Reads a tuning file now, for all later calls. None goes back to BPLG_CONFIG.

    A file that cannot be read raises PolicyError, and changes nothing.
    """
    _core.use_config(b"" if path is None else os.fsencode(path))


def cache_bytes() -> int:
    """The memory that cached plans hold now, with their tables."""
    return _core.cache_bytes()


def cache_limit() -> int:
    """The most bytes that they may hold."""
    return _core.cache_limit()


def set_cache_limit(limit: SupportsIndex) -> None:
    """Sets that limit, in bytes. 0 turns the caches in memory off.

    Until it is set, the latest plan that is larger than the limit is kept too.
    """
    limit = operator.index(limit)
    if not 0 <= limit < 2**64:
        raise ArgumentError(f"the cache limit must be from 0 to 2**64 - 1 bytes, but is {limit}")
    _core.set_cache_limit(limit)


def clear_caches() -> None:
    """Empties the caches in memory, unloads kernels, and returns the GPU memory that bplg kept for reuse.

    Unloading may break a CUDA graph capture in any thread.
    """
    _core.clear_caches()


def clear_disk_cache() -> None:
    """Removes the compiled kernels that are kept on disk."""
    _core.clear_disk_cache()
