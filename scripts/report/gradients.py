"""Checks bplg's derivatives on the arrays of PyTorch or JAX. Each check is for a GPU, unless cpu is named.

Usage: gradients.py torch|jax PART [cpu], where PART is such as 2/4; or gradients.py torch compile|graph [cpu]
"""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from gradient_cases import SAMPLE, Case

import bplg

Array = Any


def same(actual: Array, expected: Array) -> None:
    np.testing.assert_allclose(actual, expected, rtol=1e-10, atol=1e-11)


def check_torch(cases: Sequence[Case], device: str) -> None:
    import torch

    for case in cases:
        print(case.name, flush=True)
        inputs = [torch.tensor(x, device=device, requires_grad=True) for x in case.arrays()]
        same(case.function(*inputs).numpy(force=True), case.function(*case.arrays()))
        torch.autograd.gradcheck(case.function, inputs, check_forward_ad=True)
        torch.autograd.gradgradcheck(case.function, inputs, fast_mode=True)


def check_jax(cases: Sequence[Case], device: str) -> None:
    import jax
    from jax.test_util import check_grads

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_platforms", device)  # left to itself, JAX would fall back on the CPU
    for case in cases:
        print(case.name, flush=True)
        inputs, function = jax.device_put(case.arrays()), jax.jit(case.function)
        same(function(*inputs), case.function(*case.arrays()))
        check_grads(function, inputs, order=1, eps=1e-6)


def loss(x: Array, filters: Array) -> Array:
    """The convolution is long enough to need a workspace."""
    hidden = bplg.convolve(x, filters, "causal", -1)
    return bplg.solve_tridiagonal(1, 4 + filters**2, 1, hidden, return_status=True)[0].square().mean()


def check_step(how: str, device: str) -> None:
    """The inputs change after the step is compiled or captured, so work outside its graph is found."""
    import torch

    shapes = (3, 5000), (5000,)
    inputs = [torch.zeros(shape, dtype=torch.float64, device=device, requires_grad=True) for shape in shapes]
    function = torch.compile(loss, fullgraph=True) if how == "compile" else loss
    if how == "graph":
        function = torch.cuda.make_graphed_callables(loss, tuple(inputs))
    for seed in 1, 2:
        hosts = [
            torch.tensor(np.random.default_rng(seed).uniform(-1, 1, x), requires_grad=True) for x in shapes
        ]
        inputs = [x.detach().to(device).requires_grad_() for x in hosts]
        found, expected = (
            torch.autograd.grad(function(*inputs), inputs),
            torch.autograd.grad(loss(*hosts), hosts),
        )
        for actual, wanted in zip(found, expected):
            same(actual.numpy(force=True), wanted.numpy())


def main(library: str = "", check: str = "", device: str = "cuda") -> None:
    part, _, parts = check.partition("/")
    if library == "torch" and check in ("compile", "graph"):
        check_step(check, device)
    elif library in ("torch", "jax") and part.isdigit() and parts.isdigit() and 0 < int(part) <= int(parts):
        (check_torch if library == "torch" else check_jax)(SAMPLE[int(part) - 1 :: int(parts)], device)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
