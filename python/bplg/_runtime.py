"""Where work runs: the threads, the device, and the compiler that a GPU needs."""

import contextlib
import ctypes
import functools
import importlib.util
import operator
import os
import re
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from . import _core
from ._errors import ArgumentError

# As devices' numbers. CUDA's count up from 0, and OpenCL's down from here.
CPU = -1
OPENCL = -2
_MOST_THREADS = 1024  # the library's limit


class _Workers(threading.local):
    count = 0  # not chosen, so the library reads BPLG_THREADS


chosen_workers = _Workers()


def threads_for(workers: int) -> int:
    workers = operator.index(workers)
    if workers > 0:
        return min(workers, _MOST_THREADS)
    cores = os.cpu_count() or 1
    if workers == 0:
        raise ArgumentError("workers must not be zero; 1 is one thread, and -1 one for each core")
    if workers < -cores:
        raise ArgumentError(
            f"workers value out of range: with {cores} cores the least is {-cores}, not {workers}"
        )
    return min(cores + 1 + workers, _MOST_THREADS)


@contextlib.contextmanager
def set_workers(workers: int) -> Iterator[None]:
    """Sets the number of CPU threads for the bplg calls in a `with` block.

    It applies to all of bplg's algorithms, not only the transforms, and to the calling thread alone. -1 is
    one thread for each core, -2 one fewer, and so on. A call's own `workers` argument takes precedence.
    Raises `bplg.ArgumentError` for 0.
    """
    before = chosen_workers.count
    chosen_workers.count = threads_for(workers)
    try:
        yield
    finally:
        chosen_workers.count = before


def get_workers() -> int:
    """Returns the number of CPU threads that a call uses by default.

    That is the number from `set_workers`, or else from the environment variable `BPLG_THREADS`, or else 1.
    """
    return chosen_workers.count or int(os.environ.get("BPLG_THREADS") or 1)


class Kept(NamedTuple):
    """What a Plan passes as `device`: the caller's own choice, and the plans to run."""

    device: object
    plans: _core.KeptPlans


def device_number(device: object) -> int:
    """Takes a name, or an object that prints as one, such as a `torch.device`."""
    name = str(device)
    if name == "cpu":
        return CPU
    if name == "auto":
        raise ArgumentError(
            'there is no device "auto"; leave device= out to work where the data lives, '
            'or pass "cuda" if bplg.gpu_count() else "cpu"'
        )
    match = re.fullmatch(r"(cuda|opencl)(?::([0-9]{1,4}))?", name)
    if match is None:
        raise ArgumentError(
            f'the device must be "cpu", "cuda", "cuda:N", "opencl" or "opencl:N", but is {device!r}'
        )
    if match[1] == "opencl":
        prepare_opencl()
        return OPENCL - int(match[2] or 0)
    load_nvrtc_wheels()
    return int(match[2] or 0)


def device_name(number: int) -> str:
    return "cpu" if number == CPU else f"cuda:{number}" if number > CPU else f"opencl:{OPENCL - number}"


def prepare_opencl() -> None:
    _offer_zig()
    if pyopencl := sys.modules.get("pyopencl._cl"):
        _share_loader(pyopencl.__file__)


@functools.cache
def _share_loader(module: str) -> None:
    """PyOpenCL's wheels have a loader of their own. The library takes the one that the whole process sees."""
    ctypes.CDLL(module, ctypes.RTLD_GLOBAL)


@functools.cache
def _offer_zig() -> None:
    """The extra `opencl` installs Zig, which has Clang inside."""
    if (package := importlib.util.find_spec("ziglang")) and package.origin:
        _core.offer_clang(os.fsencode(Path(package.origin).with_name("zig")))


@functools.cache
def load_nvrtc_wheels() -> None:
    """NVIDIA's wheels lie off the loader's path. Once loaded, their NVRTC is found there by its name."""
    for name in ("nvidia/cu13/lib/libnvrtc.so.13", "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"):
        paths = (Path(folder, name).absolute() for folder in sys.path)
        if path := next(filter(os.path.isfile, paths), None):
            # A broken wheel must not stand in the way of a sound toolkit. With neither, the library says so.
            with contextlib.suppress(OSError):
                ctypes.CDLL(str(path))
