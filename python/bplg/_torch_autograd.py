"""Operations as PyTorch's custom operators, and the autograd.Function that differentiates and batches them.

The operators alone serve torch.compile and torch.export. They have no forward mode, and their gradients fail
under torch.func, so every call that may be differentiated goes through the Function.
"""

import dataclasses
import inspect
import json
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import torch
from torch.autograd import forward_ad

from . import _core
from ._gradients import gradients_of, has_gradient, rule_of, tangent_of
from ._kind import Array, Shape
from ._operation import INPUTS, SOLVERS, Operation
from ._operators.program import Program
from ._runtime import Kept, device_number, threads_for
from ._torch import Torch
from ._torch_state import are_recorded, have_memory, may_read
from ._traced import Placed, Traced

_Context: TypeAlias = Any


class TracedTorch(Traced, Torch):
    gradients_are_conjugated = True

    def __init__(self, xp: object, example: Array) -> None:
        self.xp, self.example = xp, example

    def apply(self, operation: Operation, *arrays: Array) -> Sequence[Array]:
        if have_memory(torch, arrays) and not are_recorded(torch, arrays):
            return _execute(operation, arrays)
        if torch.is_grad_enabled() and any(x.requires_grad for x in arrays):
            rule_of(operation)  # which refuses now what would fail in the backward pass
        return _Differentiable.apply(operation, *arrays)

    def run_program(self, program: Program, *arrays: Array) -> Sequence[Array]:
        from ._operators.torch_programs import run_program

        return run_program(program, *arrays)

    def placed(self, operation: Placed, device: object, workers: int | None) -> Placed:
        device = device.device if type(device) is Kept else device
        if device is None and workers is None:
            return operation
        threads = 0 if workers is None else threads_for(workers)
        return dataclasses.replace(
            operation, threads=threads, device=None if device is None else device_number(device)
        )

    def shows(self, x: Array) -> bool:
        return may_read(torch, [x])

    def output(self, out: Array, shape: Shape, name: str) -> Array:
        return super(Torch, self).output(out, shape, name)

    def conjugate(self, x: Array) -> Array:
        return x.conj().resolve_conj()

    def full(self, shape: Shape, value: complex, name: str) -> Array:
        return torch.full(shape, value, dtype=getattr(torch, name), device=self.example.device)

    def broadcast(self, x: Array, like: Array) -> Array:
        return x.expand(like.shape)

    def arange(self, count: int, name: str) -> Array:
        return torch.arange(count, dtype=getattr(torch, name), device=self.example.device)

    def pad(self, x: Array, axis: int, before: int, after: int, value: float = 0) -> Array:
        return torch.nn.functional.pad(x, [0, 0] * (-1 - axis) + [before, after], value=value)


def _execute(operation: Operation, arrays: Sequence[Array]) -> tuple[Array, ...]:
    kind = Torch(torch, arrays[0])
    arrays = [kind.adopt(x) for x in arrays]
    results = tuple(kind.output(None, *each) for each in operation.results([x.shape for x in arrays]))
    context = kind.context_for(operation)
    axes = operation.axes_among(arrays[0].ndim)
    getattr(_core, operation.name)(axes, context, *map(kind.export, (*arrays, *results)), *operation.settings)
    if operation.failure_is_nan:
        x, status = results
        failed = status > 1
        if not x.is_cpu or failed.any():
            x.masked_fill_(failed, torch.nan)
    return results


def _run(operation: Operation, arrays: Sequence[Array]) -> tuple[Array, ...]:
    if have_memory(torch, arrays):
        return _execute(operation, arrays)
    o = operation
    description = json.dumps([o.axes, o.dtype, o.settings, o.threads, o.device, o.failure_is_nan])
    results = getattr(torch.ops.bplg, o.name)(*arrays, o.lengths, description)
    return tuple(results) if o.name in SOLVERS else (results,)


class _Unsaved(NamedTuple):
    """An array of which a rule needs no values."""

    shape: Shape
    dtype: object


def _save(
    ctx: _Context, operation: Operation, arrays: Sequence[Array], result: Array, wanted: Sequence[bool]
) -> None:
    """Saves only what the rule reads, so that the rest may be freed or overwritten."""
    both = (*arrays, result)
    ctx.operation = operation
    ctx.unsaved = [_Unsaved(x.shape, x.dtype) for x in both]
    ctx.places = rule_of(operation).reads(wanted) if has_gradient(operation) else ()
    ctx.save_for_backward(*(both[place] for place in ctx.places))
    ctx.set_materialize_grads(False)


def _backward(ctx: _Context, gradient: Array, wanted: Sequence[bool]) -> Sequence[Array]:
    if gradient is None:
        return [None] * len(wanted)
    saved = dict(zip(ctx.places, ctx.saved_tensors))
    *arrays, result = (saved.get(place, x) for place, x in enumerate(ctx.unsaved))
    return gradients_of(TracedTorch(torch, gradient), ctx.operation, arrays, result, gradient, wanted)


def _batch_first(arrays: Sequence[Array], places: Sequence[int | None]) -> list[Array]:
    return [x[None] if place is None else x.movedim(place, 0) for x, place in zip(arrays, places)]


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(operation: Operation, *arrays: Array) -> tuple[Array, ...]:
        return _run(operation, arrays)

    @staticmethod
    def setup_context(ctx: _Context, inputs: Sequence[Any], output: Sequence[Array]) -> None:
        _save(ctx, inputs[0], inputs[1:], output[0], ctx.needs_input_grad[1:])
        ctx.save_for_forward(*inputs[1:], output[0])

    @staticmethod
    def backward(ctx: _Context, gradient: Array, *_: Array) -> tuple[Array, ...]:
        return None, *_backward(ctx, gradient, ctx.needs_input_grad[1:])

    @staticmethod
    def jvp(ctx: _Context, _: None, *tangents: Array) -> tuple[Array, ...]:
        kind = TracedTorch(torch, next(each for each in tangents if each is not None))
        # PyTorch switches forward mode off here, so that an outer jvp would take this tangent for a constant.
        with forward_ad._set_fwd_grad_enabled(True):
            *arrays, result = (forward_ad.unpack_dual(x, level=0).primal for x in ctx.saved_tensors)
            tangent = tangent_of(kind, ctx.operation, arrays, result, tangents).contiguous()
        return (tangent, None) if ctx.operation.name in SOLVERS else (tangent,)

    @staticmethod
    def vmap(_: object, places: Sequence[int | None], operation: Operation, *arrays: Array) -> object:
        results = TracedTorch(torch, arrays[0]).apply(operation, *_batch_first(arrays, places[1:]))
        return tuple(results), (0,) * len(results)


# Or Function.apply would work it out in every call, which takes as long as a small transform.
vars(_Differentiable.forward)["__signature__"] = inspect.signature(_Differentiable.forward)


def _define_operator(name: str) -> None:
    """As torch.ops.bplg.NAME(*tensors, lengths, description)."""

    def parse(arguments: Sequence[Any]) -> tuple[Operation, Sequence[Array]]:
        *arrays, lengths, description = arguments
        axes, dtype, settings, *rest = json.loads(description)
        return Operation(name, tuple(axes), tuple(lengths), dtype, tuple(settings), *rest), arrays

    def returned(results: Sequence[Any]) -> object:
        return tuple(results) if name in SOLVERS else results[0]

    def run(*arguments: object) -> object:
        # PyTorch would let the tangents vanish. Within the Function, forward mode is off.
        if forward_ad._current_level >= 0 and torch._C._is_fwd_grad_enabled():
            raise RuntimeError(
                f"bplg's {name} has no forward mode in a graph that is already compiled or exported; "
                "compile a function that calls torch.func.jvp, or leave this part uncompiled"
            )
        return returned(_execute(*parse(arguments)))

    def fake(*arguments: object) -> object:
        operation, arrays = parse(arguments)
        layouts = operation.results([x.shape for x in arrays])
        return returned([arrays[0].new_empty(shape, dtype=getattr(torch, dtype)) for shape, dtype in layouts])

    def save(ctx: _Context, inputs: Sequence[Any], output: Array) -> None:
        _save(
            ctx,
            *parse(inputs),
            output[0] if name in SOLVERS else output,
            ctx.needs_input_grad[: INPUTS[name]],
        )

    def backward(ctx: _Context, gradient: Array, *_: Array) -> object:
        return *_backward(ctx, gradient, ctx.needs_input_grad[: INPUTS[name]]), None, None

    def batch(_: object, places: Sequence[int | None], *arguments: Array) -> object:
        return operator(*_batch_first(arguments[:-2], places), *arguments[-2:]), returned([0, 0])

    tensors = "".join(f"Tensor x{i}, " for i in range(INPUTS[name]))
    schema = f"({tensors}SymInt[] lengths, str description) -> ({'Tensor, ' * (name in SOLVERS)}Tensor)"
    operator = torch.library.custom_op(f"bplg::{name}", run, mutates_args=(), schema=schema)
    operator.register_fake(fake)
    operator.register_autograd(backward, setup_context=save)
    operator.register_vmap(batch)


for _name in INPUTS:
    _define_operator(_name)
