"""A program as a function that PyTorch can differentiate and batch."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import torch
from torch.autograd import forward_ad

from .._kind import Array
from .._torch import Torch
from .._torch_autograd import TracedTorch
from .._torch_state import are_recorded, have_memory
from .call import execute
from .gradients import batched, is_differentiable, refuse_gradient, with_only
from .program import Program

_Context: TypeAlias = Any


def run_program(program: Program, *arrays: Array) -> Sequence[Array]:
    if have_memory(torch, arrays) and not are_recorded(torch, arrays):
        return _Differentiable.forward(program, *arrays)
    if torch.is_grad_enabled() and any(x.requires_grad for x in arrays):
        refuse_gradient(program)  # now, and not in the backward pass
    return _Differentiable.apply(program, *arrays)


def _pull_back(
    program: Program, arrays: Sequence[Array], places: Sequence[int]
) -> tuple[Any, Callable[..., Any]]:
    function = with_only(places, TracedTorch(torch, arrays[0]), program, arrays)
    return torch.func.vjp(function, *(arrays[place] for place in places))


def _loop(function: Callable[..., Sequence[Array]], arrays: Sequence[Array]) -> list[Array]:
    return [torch.stack(each) for each in zip(*map(function, zip(*arrays)))]


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(program: Program, *arrays: Array) -> tuple[Array, ...]:
        if not have_memory(torch, arrays, despite_watchers=True):
            raise TypeError(
                "an operator written in Python needs tensors with values, so it cannot be exported"
            )
        kind = Torch(torch, arrays[0])
        results = tuple(kind.output(None, program.shape, name) for name in program.dtypes)
        execute(program, kind, list(map(kind.adopt, arrays)), results, kind.context_for(program))
        return results

    @staticmethod
    def setup_context(ctx: _Context, inputs: Sequence[Any], output: Sequence[Array]) -> None:
        ctx.program = inputs[0]
        ctx.save_for_backward(*inputs[1:])
        ctx.save_for_forward(*inputs[1:])
        ctx.mark_non_differentiable(
            *(y for y, name in zip(output, ctx.program.dtypes) if not is_differentiable(name))
        )

    @staticmethod
    def backward(ctx: _Context, *gradients: Array) -> tuple[Array, ...]:
        places = [place for place, wanted in enumerate(ctx.needs_input_grad[1:]) if wanted]
        _, pull = _pull_back(ctx.program, arrays := ctx.saved_tensors, places)
        given = tuple(g for g, name in zip(gradients, ctx.program.dtypes) if is_differentiable(name))
        found = dict(zip(places, pull(given)))
        return None, *map(found.get, range(len(arrays)))

    @staticmethod
    def jvp(ctx: _Context, _: None, *tangents: Array) -> tuple[Array, ...]:
        # Forward mode cannot be nested here, so this transposes the backward pass, which is linear.
        with forward_ad._set_fwd_grad_enabled(True):
            arrays = [forward_ad.unpack_dual(x, level=0).primal for x in ctx.saved_tensors]
            places = [
                i for i, x in enumerate(arrays) if tangents[i] is not None and is_differentiable(str(x.dtype))
            ]
            results, pull = _pull_back(ctx.program, arrays, places)
            _, push = torch.func.vjp(pull, tuple(map(torch.zeros_like, results)))
            found = iter(push(tuple(tangents[place] for place in places))[0])
            return tuple(
                next(found).contiguous() if is_differentiable(name) else None for name in ctx.program.dtypes
            )

    @staticmethod
    def vmap(_: object, places: Sequence[int | None], program: Program, *arrays: Array) -> object:
        results = batched(TracedTorch(torch, arrays[0]), program, arrays, places[1:], _loop)
        return tuple(results), (0,) * len(results)
