"""Operations as a primitive of JAX, which XLA runs through its foreign function interface."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.dispatch import prim_requires_devices_during_lowering
from jax.extend.core import Primitive, find_top_trace
from jax.interpreters import ad, batching, mlir

from . import _core
from ._errors import ArgumentError
from ._gradients import gradients_of, tangent_of
from ._jax_sharding import partitioned, split_as, split_like, varying_alike
from ._kind import Array, Shape, Standard
from ._operation import Operation
from ._operators.program import Program
from ._runtime import Kept, chosen_workers, load_nvrtc_wheels, threads_for
from ._traced import Placed, Traced

TARGET = "bplg"
jax.ffi.register_ffi_target(TARGET, _core.xla_on_cpu, platform="cpu")
jax.ffi.register_ffi_target(TARGET, _core.xla_on_cuda, platform="CUDA")

_primitive = Primitive("bplg")
_primitive.multiple_results = True


def needs_xla(arrays: Sequence[Array]) -> bool:
    """If not, bplg works on their memory, and spares XLA a compilation for each shape and option."""
    if not all(isinstance(x, jax.Array) for x in arrays):  # grad passes on NumPy's
        return True
    return type(find_top_trace(arrays)).__name__ != "EvalTrace" or any(
        isinstance(x, jax.core.Tracer) or len(x.sharding.device_set) > 1 for x in arrays
    )


class Jax(Traced, Standard):
    gradients_are_conjugated = False

    def __init__(self) -> None:
        self.xp = jnp
        self.note_widest_types()

    def owns(self, x: object) -> bool:
        return isinstance(x, jax.Array)

    def _from_host(self, x: Array) -> Array:
        return jnp.asarray(x)

    def apply(self, operation: Operation, *arrays: Array) -> Sequence[Array]:
        # Lines that are split explicitly are gathered first, since a rule may slice them.
        splits = [jax.typeof(x).sharding for x in arrays]
        whole = [split_as(x, split_like(s, s.spec, operation, x.shape)) for x, s in zip(arrays, splits)]
        return _primitive.bind(*varying_alike(whole), operation=operation)

    def run_program(self, program: Program, *arrays: Array) -> Sequence[Array]:
        from ._operators.jax_programs import run_program

        return run_program(program, *arrays)

    def placed(self, operation: Placed, device: object, workers: int | None) -> Placed:
        if (device.device if type(device) is Kept else device) is not None:
            raise ArgumentError("for traced or sharded arrays, JAX chooses the device; leave device= out")
        return dataclasses.replace(
            operation, threads=chosen_workers.count if workers is None else threads_for(workers)
        )

    def shows(self, x: Array) -> bool:
        return not isinstance(x, jax.core.Tracer)

    def full(self, shape: Shape, value: complex, name: str) -> Array:
        return jnp.full(shape, value, name)

    def broadcast(self, x: Array, like: Array) -> Array:
        wanted = like if isinstance(like, jax.core.ShapedArray) else jax.typeof(like)
        return split_as(jnp.broadcast_to(x, like.shape), wanted.sharding)

    def arange(self, count: int, name: str) -> Array:
        return jnp.arange(count, dtype=name)

    def pad(self, x: Array, axis: int, before: int, after: int, value: float = 0) -> Array:
        widths = [(0, 0, 0)] * x.ndim
        widths[axis] = before, after, 0
        return jax.lax.pad(x, np.array(value, x.dtype), widths)


@functools.lru_cache(maxsize=1024)
def _checked_results(operation: Operation, inputs: tuple[tuple[Shape, str], ...]) -> list[tuple[Shape, str]]:
    results = operation.results([shape for shape, _ in inputs])
    if all(isinstance(n, int) for shape, _ in inputs for n in shape):  # or they are symbolic, for jax.export
        _core.check(operation.for_xla(len(inputs[0][0])), [*inputs, *results], len(inputs))
    return results


@_primitive.def_abstract_eval
def _types(*inputs: Any, operation: Operation) -> list[object]:  # noqa: ANN401
    results = _checked_results(operation, tuple((x.shape, x.dtype.name) for x in inputs))
    # Only explicit sharding shows in types. Along each axis the first input that is split decides.
    leader = next((x for x in inputs if not x.sharding.mesh.empty), inputs[0])
    names = [next(filter(None, each), None) for each in zip(*(x.sharding.spec for x in inputs))]
    return [
        leader.update(
            shape=shape,
            dtype=jnp.dtype(dtype),
            weak_type=False,
            sharding=split_like(leader.sharding, names, operation, shape),
        )
        for shape, dtype in results
    ]


@functools.partial(jax.jit, static_argnums=0)
def _compiled(operation: Operation, *arrays: Array) -> Sequence[Array]:
    return _primitive.bind(*arrays, operation=operation)


@_primitive.def_impl
def _eager(*arrays: Array, operation: Operation) -> Sequence[Array]:
    with jax.disable_jit(False):
        return _compiled(operation, *arrays)


def _custom_call(operation: Operation, results: Sequence[Any]) -> Callable[..., Sequence[Array]]:
    description = operation.for_xla(len(results[0].shape))
    return lambda *arrays: jax.ffi.ffi_call(TARGET, results)(*arrays, description=description)


def _lower(context: Any, *values: object, operation: Operation) -> object:  # noqa: ANN401
    if "cuda" in context.module_context.platforms:
        load_nvrtc_wheels()
    if getattr(context.module_context.axis_context, "num_devices", 1) == 1:  # or within shard_map
        call = _custom_call(operation, list(context.avals_out))
    else:
        call = partitioned(_custom_call, operation, context.avals_in, list(context.avals_out))

    def checked(*arrays: Array) -> Sequence[Array]:
        x, *statuses = call(*arrays)
        return [jnp.where(statuses[0] > 1, jnp.nan, x) if operation.failure_is_nan else x, *statuses]

    return mlir.lower_fun(checked)(context, *values)


@jax.numpy_dtype_promotion("standard")
def _jvp(arrays: Sequence[Array], tangents: Sequence[Array], *, operation: Operation) -> object:
    result, *statuses = _primitive.bind(*arrays, operation=operation)
    given = [None if type(each) is ad.Zero else each for each in tangents]
    tangent = tangent_of(Jax(), operation, arrays, result, given)
    return [result, *statuses], [tangent, *(ad.Zero(jax.typeof(x).to_tangent_aval()) for x in statuses)]


@jax.numpy_dtype_promotion("standard")
def _transpose(cotangents: Sequence[Array], *arrays: Array, operation: Operation) -> Sequence[Array]:
    if type(cotangents[0]) is ad.Zero:
        return [None] * len(arrays)
    wanted = [ad.is_undefined_primal(x) for x in arrays]
    arrays = tuple(x.aval if unknown else x for x, unknown in zip(arrays, wanted))
    gradients = gradients_of(Jax(), operation, arrays, None, cotangents[0], wanted)
    return [None if each is None else split_as(each, x.sharding) for each, x in zip(gradients, arrays)]


def _batch(arrays: Sequence[Array], places: Sequence[int | None], *, operation: Operation) -> object:
    first = [x[None] if place is None else jnp.moveaxis(x, place, 0) for x, place in zip(arrays, places)]
    results = _primitive.bind(*first, operation=operation)
    return results, [0] * len(results)


for _platform in "cpu", "cuda":
    mlir.register_lowering(_primitive, _lower, platform=_platform)
prim_requires_devices_during_lowering.add(_primitive)  # as custom_partitioning does, which its lowering calls
ad.primitive_jvps[_primitive] = _jvp
ad.primitive_transposes[_primitive] = _transpose
batching.primitive_batchers[_primitive] = _batch
