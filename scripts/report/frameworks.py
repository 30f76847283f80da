"""The GPU report's rows for CuPy and PyTorch: checks bplg on their arrays, and times it beside their FFT.

Usage: frameworks.py cupy|torch TABLE.md. The exit status is 77, after the reason, if it cannot run here.
"""

import contextlib
import importlib
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

CANNOT_RUN = 77
SHAPES = ((1, 64), (4096, 1024), (1024, 4096), (4096, 1000), (16, 1 << 18))


@dataclass
class Framework:
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]
    own_stream: Callable[[], contextlib.AbstractContextManager[Any]]  # a current stream that does not block
    wait: Callable[[], object]
    allocated_bytes: Callable[[], int]
    fft: Callable[[Any], Any]


def of_cupy(cupy: ModuleType) -> Framework:
    cupy.cuda.runtime.getDeviceCount()  # which raises if there is no GPU
    return Framework(
        upload=cupy.asarray,
        download=cupy.asnumpy,
        own_stream=lambda: cupy.cuda.Stream(non_blocking=True),
        wait=cupy.cuda.runtime.deviceSynchronize,
        allocated_bytes=cupy.get_default_memory_pool().used_bytes,
        fft=cupy.fft.fft,
    )


def of_torch(torch: ModuleType) -> Framework:
    if not torch.cuda.is_available():
        raise RuntimeError("this PyTorch finds no GPU")
    return Framework(
        upload=lambda x: torch.from_numpy(x).cuda(),
        download=lambda x: x.cpu().numpy(),
        own_stream=lambda: torch.cuda.stream(torch.cuda.Stream()),
        wait=torch.cuda.synchronize,
        allocated_bytes=torch.cuda.memory_allocated,
        fft=torch.fft.fft,
    )


def require(holds: object, fault: str) -> None:
    if not holds:
        sys.exit(f"error: {fault}")


def check(framework: Framework, shape: tuple[int, int]) -> Any:  # noqa: ANN401
    """Transforms rows of this shape in a stream of the framework's, and returns them."""
    import numpy as np

    import bplg

    host = np.random.default_rng(0).standard_normal((shape[0], 2 * shape[1]), np.float32).view(np.complex64)
    with framework.own_stream():
        x = framework.upload(host)
        before = framework.allocated_bytes()
        y = bplg.fft.fft(x)
        require(type(y) is type(x), f"the result is a {type(y).__name__}")
        require(framework.allocated_bytes() - before >= host.nbytes, "the result is not from its allocator")
        result = framework.download(y)
    expected = np.fft.fft(host.astype(np.complex128))
    error = np.linalg.norm(result - expected) / np.linalg.norm(expected)
    require(error < 1e-6, f"the FFT of shape {shape} has a relative error of {error:.1e}")
    return x


def microseconds(framework: Framework, function: Callable[[Any], Any], x: object) -> float:
    """The median cost of one call among many that are queued together, Python's share included."""
    calls, times = 50, []
    for _ in range(8):
        framework.wait()
        start = time.perf_counter()
        for _ in range(calls):
            function(x)
        framework.wait()
        times.append((time.perf_counter() - start) / calls * 1e6)
    return statistics.median(times[1:])  # the first turn plans


def main() -> int:
    if len(sys.argv) != 3 or sys.argv[1] not in ("cupy", "torch"):
        sys.exit(__doc__)
    name, table = sys.argv[1], Path(sys.argv[2])
    try:
        module = importlib.import_module(name)
        framework = {"cupy": of_cupy, "torch": of_torch}[name](module)
    except (ImportError, RuntimeError) as error:
        print(" ".join(str(error).split())[:100])
        return CANNOT_RUN
    import bplg

    rows = [f"| fft of complex64 | bplg, us | {name} {module.__version__}, us |", "|---|--:|--:|"]
    for shape in SHAPES:
        x = check(framework, shape)
        ours, theirs = (microseconds(framework, function, x) for function in (bplg.fft.fft, framework.fft))
        rows.append(f"| {shape[0]} x {shape[1]} | {ours:.1f} | {theirs:.1f} |")
    table.write_text("\n".join(rows) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
