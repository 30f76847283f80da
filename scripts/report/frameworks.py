"""Checks bplg on the GPU with the arrays of a Python library, or times its calls beside that library's FFT.

Usage: frameworks.py numpy|cupy|torch|jax fft|view|solve|operator|graph
   or: frameworks.py LIBRARY times RUN.json
"""

import contextlib
import gc
import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, Optional

import numpy as np

import bplg

Array = Any
Work = Callable[[], Any]

TIMED_SHAPES = ((1, 64), (16, 1024), (256, 1024), (1, 65536))  # bench_gpu has these too, and so their model


@dataclass
class Framework:
    upload: Callable[[Array], Array]
    download: Callable[[Array], Array]
    fft: Callable[[Array], Array]
    wait: Callable[[Array], object]  # for this result, and all that was queued before it
    columns: slice = field(default_factory=lambda: slice(None, None, -1))  # its most awkward view
    own_stream: Callable[[], contextlib.AbstractContextManager[Any]] = contextlib.nullcontext  # non-blocking
    allocated_bytes: Optional[Callable[[], int]] = None  # if results come from its allocator
    capture: Optional[Callable[[Work], tuple[Any, Work]]] = None  # gives the work's results, and its replay
    assign: Optional[Callable[[Array, Array], object]] = None  # from the host, keeping the array's address
    options: dict[str, Any] = field(default_factory=dict)  # for each call of bplg


def of_numpy(numpy: ModuleType) -> Framework:
    return Framework(numpy.asarray, numpy.asarray, numpy.fft.fft, lambda _: None, options={"device": "cuda"})


def of_cupy(cupy: ModuleType) -> Framework:
    def capture(work: Work) -> tuple[Any, Work]:
        stream = cupy.cuda.get_current_stream()
        stream.begin_capture()
        results = work()
        return results, stream.end_capture().launch

    return Framework(
        upload=cupy.asarray,
        download=cupy.asnumpy,
        fft=cupy.fft.fft,
        wait=lambda _: cupy.cuda.runtime.deviceSynchronize(),
        own_stream=lambda: cupy.cuda.Stream(non_blocking=True),
        allocated_bytes=cupy.get_default_memory_pool().used_bytes,
        capture=capture,
        assign=lambda x, host: x.set(host),
    )


def of_torch(torch: ModuleType) -> Framework:
    def capture(work: Work) -> tuple[Any, Work]:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            results = work()
        return results, graph.replay

    return Framework(
        upload=lambda host: torch.from_numpy(host).cuda(),
        download=lambda x: x.cpu().numpy(),
        fft=torch.fft.fft,
        wait=lambda _: torch.cuda.synchronize(),
        columns=slice(1, None, 2),  # a tensor has no negative strides
        own_stream=lambda: torch.cuda.stream(torch.cuda.Stream()),
        allocated_bytes=torch.cuda.memory_allocated,
        capture=capture,
        assign=lambda x, host: x.copy_(torch.from_numpy(host)),
    )


def of_jax(jax: ModuleType) -> Framework:
    gpu = jax.devices("gpu")[0]  # left to itself, JAX would fall back on the CPU
    return Framework(
        lambda host: jax.device_put(host, gpu), np.asarray, jax.numpy.fft.fft, jax.block_until_ready
    )


def require(holds: object, fault: str) -> None:
    if not holds:
        sys.exit(f"error: {fault}")


def signal(shape: tuple[int, int], seed: int = 0) -> Array:
    return (
        np.random.default_rng(seed).standard_normal((shape[0], 2 * shape[1]), np.float32).view(np.complex64)
    )


def systems(seed: int = 0) -> list[Array]:
    """The three diagonals and the right-hand sides, of 300 rows. The first system needs pivots."""
    lower, diagonal, upper, rhs = np.random.default_rng(seed).uniform(-1, 1, (4, 33, 300)).astype(np.float32)
    diagonal += 4
    diagonal[0], upper[0, ::2], lower[0, 1::2] = 0, 3, 3
    lower[:, 0] = upper[:, -1] = 0
    return [lower, diagonal, upper, rhs]


def require_like(result: Array, given: Array) -> None:
    require(type(result) is type(given), f"the result is a {type(result).__name__}")
    require(result.__dlpack_device__() == given.__dlpack_device__(), "the result is on another device")


def require_spectrum(result: Array, host: Array) -> None:
    expected = np.fft.fft(host.astype(np.complex128))
    error = np.linalg.norm(result - expected) / np.linalg.norm(expected)
    require(error < 1e-6, f"the FFT of shape {host.shape} has a relative error of {error:.1e}")


def require_solution(result: Array, hosts: list[Array]) -> None:
    lower, diagonal, upper, rhs, x = (array.astype(np.float64) for array in (*hosts, result))
    residual = lower * np.roll(x, 1, -1) + diagonal * x + upper * np.roll(x, -1, -1) - rhs
    scale = (abs(lower) + abs(diagonal) + abs(upper)).max(-1) * abs(x).max(-1) + abs(rhs).max(-1)
    error = (abs(residual).max(-1) / scale).max() / np.finfo(np.float32).eps
    require(error <= 16, f"a solution has a backward error of {error:.3g} epsilon")


def transformed(framework: Framework, host: Array) -> Array:
    """Checks the FFT of these rows, and returns them as the framework's."""
    x = framework.upload(host)
    gc.collect()  # or earlier arrays might be freed during the call
    before = framework.allocated_bytes() if framework.allocated_bytes else 0
    y = bplg.fft.fft(x, **framework.options)
    require_like(y, x)
    if framework.allocated_bytes:
        require(framework.allocated_bytes() - before >= host.nbytes, "the result is not from its allocator")
    require_spectrum(framework.download(y), host)
    return x


def check_fft(framework: Framework) -> None:
    for shape in ((16, 1024), (1, 65536)):  # one launch; several, with a workspace
        transformed(framework, signal(shape))


def check_view(framework: Framework) -> None:
    host = signal((16, 128))
    y = bplg.fft.fft(framework.upload(host)[:, framework.columns], **framework.options)
    require_spectrum(framework.download(y), host[:, framework.columns])


def check_solve(framework: Framework) -> None:
    hosts = systems()
    arrays = [framework.upload(host) for host in hosts]
    x = bplg.solve_tridiagonal(*arrays, **framework.options)
    require_like(x, arrays[0])
    require_solution(framework.download(x), hosts)


def check_operator(framework: Framework) -> None:
    """A pipeline that is written in Python, with a table on the device that is replaced between two calls."""
    host = signal((16, 1024))
    x = framework.upload(host)
    steps = bplg.pipeline().map(lambda z, at: z * at.load(table, at.index)).fft()
    for seed in (1, 2):
        gains = signal((1, 1024), seed)
        table = framework.upload(gains)
        y = steps(x, **framework.options)
        require_like(y, x)
        require_spectrum(framework.download(y), host * gains)


def check_graph(framework: Framework) -> None:
    """The inputs change between capture and replay, so work outside the graph gives a wrong answer."""
    if framework.capture is None or framework.assign is None:
        sys.exit("error: this library cannot capture a graph")
    arrays = [framework.upload(host) for host in (signal((16, 1024)), *systems())]

    def work() -> tuple[Array, Array, Array]:
        return bplg.fft.fft(arrays[0]), *bplg.solve_tridiagonal(*arrays[1:], return_status=True)

    framework.wait(work())  # plans are made before a capture
    (spectrum, x, status), replay = framework.capture(work)
    for seed in (1, 2):
        hosts = [signal((16, 1024), seed), *systems(seed)]
        for array, host in zip(arrays, hosts):
            framework.assign(array, host)
        replay()
        require_spectrum(framework.download(spectrum), hosts[0])
        require_solution(framework.download(x), hosts[1:])
        require(not framework.download(status).any(), "a sound system is flagged")


def seconds_a_call(framework: Framework, function: Callable[[Array], Array], x: Array) -> float:
    """The median of 15 samples, each of calls that are queued together. Python's share is included."""
    calls, samples = 20, []
    framework.wait(function(x))  # this call plans
    for _ in range(15):
        start = time.perf_counter()
        for _ in range(calls):
            y = function(x)
        framework.wait(y)
        samples.append((time.perf_counter() - start) / calls)
    return statistics.median(samples)


def timed_cases(framework: Framework, name: str) -> list[dict[str, Any]]:
    cases = []
    for rows, length in TIMED_SHAPES:
        x = transformed(framework, signal((rows, length)))
        for library, function in (("bplg", bplg.fft.fft), (name, framework.fft)):
            seconds = seconds_a_call(framework, function, x)
            cases.append({"name": f"fft-small/complex64/{rows}x{length}/{library}", "seconds": seconds})
    return cases


FRAMEWORKS = {"numpy": of_numpy, "cupy": of_cupy, "torch": of_torch, "jax": of_jax}
CHECKS = {
    "fft": check_fft,
    "view": check_view,
    "solve": check_solve,
    "operator": check_operator,
    "graph": check_graph,
}


def main(name: str = "", check: str = "", *files: str) -> None:
    if name not in FRAMEWORKS or check not in (*CHECKS, "times") or len(files) != (check == "times"):
        sys.exit(__doc__)
    module = importlib.import_module(name)
    framework = FRAMEWORKS[name](module)
    with framework.own_stream():
        if check == "times":
            machine = f"{bplg.gpu_name()}, Python {sys.version.split()[0]}, {name} {module.__version__}"
            Path(files[0]).write_text(json.dumps({"machine": machine, "cases": timed_cases(framework, name)}))
        else:
            CHECKS[check](framework)


if __name__ == "__main__":
    main(*sys.argv[1:])
