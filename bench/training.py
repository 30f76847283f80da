#!/usr/bin/env python3
"""Times a forward and a backward pass beside the same in PyTorch or JAX alone, on one core.

Every input gets a gradient, from a dense one for the result. The results are compared before they are timed.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import jax
import numpy as np
import torch
from from_python import Case, finish, parse_options, shown, take_turns
from python_cases import Calls, Shape
from runs import OURS

import bplg

Tensor = Any
Contest = tuple[str, Shape, Calls]  # a family, its shape, and calls that each give a list of arrays

LIMIT = 1e-4
CONVOLUTIONS = [(8, 64, 1024), (8, 64, 4096), (4, 32, 16384), (2, 16, 65536), (1, 1, 1024), (1, 1, 65536)]


def noise(*shapes: Shape) -> list[Tensor]:
    generator = np.random.default_rng(0)
    return [generator.standard_normal(shape, np.float32) for shape in shapes]


def in_torch(functions: dict[str, Callable[..., Tensor]], *shapes: Shape) -> Calls:
    gradient, *inputs = (torch.tensor(x, requires_grad=True) for x in noise(shapes[0], *shapes))
    gradient = gradient.detach()

    def step(function: Callable[..., Tensor]) -> Tensor:
        y = function(*inputs)
        return [y.detach(), *torch.autograd.grad(y, inputs, gradient)]

    return {library: partial(step, function) for library, function in functions.items()}


def causal_by_fft(x: Tensor, filters: Tensor) -> Tensor:
    n = x.shape[-1]
    return torch.fft.irfft(torch.fft.rfft(x, 2 * n) * torch.fft.rfft(filters, 2 * n), 2 * n)[..., :n]


def dct_by_fft(n: int) -> Callable[[Tensor], Tensor]:
    """Makhoul's method. The twiddles are made once."""
    twiddles = 2 * torch.exp(-0.5j * torch.pi / n * torch.arange(n))
    return lambda x: (torch.fft.fft(torch.cat([x[..., ::2], x[..., 1::2].flip(-1)], -1)) * twiddles).real


def tridiagonal(shape: Shape) -> Calls:
    lower, diagonal, upper, rhs, gradient = noise(*[shape] * 5)
    lower[..., 0] = upper[..., -1] = 0
    inputs = jax.device_put([lower, 1 + abs(diagonal) + abs(lower) + abs(upper), upper, rhs, gradient])

    def by_lax(lower: Tensor, diagonal: Tensor, upper: Tensor, rhs: Tensor) -> Tensor:
        return jax.lax.linalg.tridiagonal_solve(lower, diagonal, upper, rhs[..., None])[..., 0]

    def step(function: Callable[..., Tensor], *arrays: Tensor) -> Tensor:
        x, pull_back = jax.vjp(function, *arrays[:-1])
        return [x, *pull_back(arrays[-1])]

    def finished(compiled: Callable[..., Tensor]) -> Tensor:
        return jax.block_until_ready(compiled(*inputs))

    functions = {OURS: bplg.solve_tridiagonal, "jax.lax": by_lax}
    return {name: partial(finished, jax.jit(partial(step, each))) for name, each in functions.items()}


def contests(longest: int) -> Iterator[Contest]:
    def cut(shapes: Sequence[Shape]) -> list[Shape]:
        return sorted(
            {tuple(min(n, longest) for n in shape) for shape in shapes}, key=lambda shape: shape[::-1]
        )

    ours = partial(bplg.convolve, mode="causal", axes=-1)
    for shape in cut(CONVOLUTIONS):
        yield "causal", shape, in_torch({OURS: ours, "torch.fft": causal_by_fft}, shape, shape[1:])
    for shape in cut([(4096, 64), (1024, 1024), (16, 65536)]):
        yield "dct", shape, in_torch({OURS: bplg.fft.dct, "torch.fft": dct_by_fft(shape[-1])}, shape)
    for shape in cut([(4096, 64), (1024, 256), (1024, 1024)]):
        yield "solve", shape, tridiagonal(shape)
    for name in "fft", "rfft":
        x = torch.randn(64, dtype=torch.complex64 if name == "fft" else torch.float32)
        calls = {OURS: getattr(bplg.fft, name), "torch.fft": getattr(torch.fft, name)}
        yield f"small_{name}", (64,), {library: partial(call, x) for library, call in calls.items()}


def fault_of(calls: Calls) -> str:
    ours, theirs = (np.concatenate([np.ravel(x) for x in call()]) for call in calls.values())
    error = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
    return "" if error <= LIMIT else f"wrong result: the error is {error:.1e}"


def main() -> int:
    arguments = parse_options(__doc__, 1)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # from which XLA takes its number of threads
    torch.set_num_threads(1)
    jax.config.update("jax_platforms", "cpu")

    cases: list[Case] = []
    for family, shape, calls in contests(16 if arguments.check else sys.maxsize):
        problem = f"training-{family}/float32/{'x'.join(map(str, shape))}"
        if not arguments.filter.search(problem):
            continue
        results: dict[str, Case] = {library: {} for library in calls}
        if fault := fault_of(calls):
            results[OURS] = {"failure": fault}
        elif not arguments.check:
            results = {library: {"seconds": t} for library, t in take_turns(calls, arguments.seconds).items()}
        cases += shown(problem, results)
    machine = f"PyTorch {torch.__version__.partition('+')[0]} and JAX {jax.__version__}"
    return finish(arguments, cases, machine, "training-dct/float32/1024x1024")


if __name__ == "__main__":
    sys.exit(main())
