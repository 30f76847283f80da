"""Operations as a primitive of JAX, which XLA runs through its foreign function interface."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.dispatch import prim_requires_devices_during_lowering
from jax.experimental.custom_partitioning import custom_partitioning
from jax.extend.core import Primitive, get_opaque_trace_state
from jax.interpreters import ad, batching, mlir
from jax.sharding import NamedSharding, PartitionSpec

from . import _core
from ._errors import ArgumentError
from ._gradients import gradients_of, tangent_of
from ._kind import Array, Shape, Standard
from ._operation import Operation
from ._runtime import Kept, chosen_workers, load_nvrtc_wheels, threads_for
from ._traced import Traced

_TARGET = "bplg"
jax.ffi.register_ffi_target(_TARGET, _core.xla_on_cpu, platform="cpu")
jax.ffi.register_ffi_target(_TARGET, _core.xla_on_cuda, platform="CUDA")

_primitive = Primitive("bplg")
_primitive.multiple_results = True


with jax.ensure_compile_time_eval():
    _NOT_TRACING = get_opaque_trace_state()


def needs_xla(arrays: Sequence[Array]) -> bool:
    """If not, bplg works on their memory, and spares XLA a compilation for each shape and option."""
    return get_opaque_trace_state() != _NOT_TRACING or any(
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
        whole = [_split_as(x, _split_like(s, s.spec, operation, x.shape)) for x, s in zip(arrays, splits)]
        return _primitive.bind(*_varying_alike(whole), operation=operation)

    def placed(self, operation: Operation, device: object, workers: int | None) -> Operation:
        if (device.device if type(device) is Kept else device) is not None:
            raise ArgumentError("for traced or sharded arrays, JAX chooses the device; leave device= out")
        return operation.but(threads=chosen_workers.count if workers is None else threads_for(workers))

    def shows(self, x: Array) -> bool:
        return not isinstance(x, jax.core.Tracer)

    def full(self, shape: Shape, value: complex, name: str) -> Array:
        return jnp.full(shape, value, name)

    def broadcast(self, x: Array, like: Array) -> Array:
        wanted = like if isinstance(like, jax.core.ShapedArray) else jax.typeof(like)
        return _split_as(jnp.broadcast_to(x, like.shape), wanted.sharding)

    def arange(self, count: int, name: str) -> Array:
        return jnp.arange(count, dtype=name)

    def pad(self, x: Array, axis: int, before: int, after: int, value: float = 0) -> Array:
        widths = [(0, 0, 0)] * x.ndim
        widths[axis] = before, after, 0
        return jax.lax.pad(x, np.array(value, x.dtype), widths)


def _varying_alike(arrays: Sequence[Array]) -> Sequence[Array]:
    """Under shard_map, an input that all devices share must be marked, so that they sum its gradients."""
    varying = [jax.typeof(x).manual_axis_type.varying for x in arrays]
    lacks = [tuple(frozenset().union(*varying) - own) for own in varying]
    return [jax.lax.pcast(x, lack, to="varying") if lack else x for x, lack in zip(arrays, lacks)]


@functools.lru_cache(maxsize=1024)
def _checked_results(operation: Operation, inputs: tuple[tuple[Shape, str], ...]) -> list[tuple[Shape, str]]:
    results = operation.results([shape for shape, _ in inputs])
    if all(isinstance(n, int) for shape, _ in inputs for n in shape):  # or they are symbolic, for jax.export
        _core.check(operation.for_xla(len(inputs[0][0])), [*inputs, *results])
    return results


def _split_like(sharding: Any, names: Sequence[object], operation: Operation, shape: Shape) -> Any:  # noqa: ANN401
    """`names` are the mesh axes of each axis. No line is split, and neither is an axis that broadcasts."""
    lines = operation.axes_among(len(shape))
    spec = [None if i in lines or shape[i] == 1 else name for i, name in enumerate(names)]
    return NamedSharding(sharding.mesh, PartitionSpec(*spec))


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
            sharding=_split_like(leader.sharding, names, operation, shape),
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
    return lambda *arrays: jax.ffi.ffi_call(_TARGET, results)(*arrays, description=description)


def _sharding_rule(operation: Operation, inputs: Sequence[Shape], results: Sequence[Shape]) -> dict[str, Any]:
    """For Shardy, in the notation of einsum. Arrays share the factors of the batch, and no others."""
    batch, lines = results[0], operation.axes_among(len(results[0]))
    factors = [
        [f"whole{array}_{i}" if i in lines or n != batch[i] else f"batch{i}" for i, n in enumerate(shape)]
        for array, shape in enumerate((*inputs, *results))
    ]
    texts = [" ".join(each) for each in factors]
    return {
        "sharding_rule": f"{', '.join(texts[: len(inputs)])} -> {', '.join(texts[len(inputs) :])}",
        "need_replication_factors": tuple(f for each in factors for f in each if f.startswith("whole")),
    }


def _partitioned(
    operation: Operation, inputs: Sequence[Any], results: Sequence[Any]
) -> Callable[..., Sequence[Array]]:
    def on_one_device(*arrays: Array) -> Sequence[Array]:
        parts = [jax.ShapeDtypeStruct(*each) for each in operation.results([x.shape for x in arrays])]
        return _custom_call(operation, parts)(*arrays)

    def partition(mesh: object, _: object, proposed: Sequence[Any]) -> object:
        chosen = proposed[0].sharding
        names = [*chosen.spec, *[None] * (results[0].ndim - len(chosen.spec))]
        of_results, of_inputs = (
            [_split_like(chosen, names, operation, x.shape) for x in xs] for xs in (results, inputs)
        )
        return mesh, on_one_device, of_results, tuple(of_inputs)

    call = custom_partitioning(_custom_call(operation, results))
    call.def_partition(
        partition, **_sharding_rule(operation, [x.shape for x in inputs], [x.shape for x in results])
    )
    return call


def _lower(context: Any, *values: object, operation: Operation) -> object:  # noqa: ANN401
    if "cuda" in context.module_context.platforms:
        load_nvrtc_wheels()
    if getattr(context.module_context.axis_context, "num_devices", 1) == 1:  # or within shard_map
        call = _custom_call(operation, list(context.avals_out))
    else:
        call = _partitioned(operation, context.avals_in, list(context.avals_out))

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
    return [None if each is None else _split_as(each, x.sharding) for each, x in zip(gradients, arrays)]


def _split_as(x: Array, sharding: Any) -> Array:  # noqa: ANN401
    """It acts only on an explicit mesh, where a derivative must be split as its array is."""
    return x if jax.typeof(x).sharding.spec == sharding.spec else jax.sharding.reshard(x, sharding)


def _batch(arrays: Sequence[Array], places: Sequence[int | None], *, operation: Operation) -> object:
    first = [x[None] if place is None else jnp.moveaxis(x, place, 0) for x, place in zip(arrays, places)]
    results = _primitive.bind(*first, operation=operation)
    return results, [0] * len(results)


for _platform in "cpu", "cuda":
    mlir.register_lowering(_primitive, _lower, platform=_platform)
prim_requires_devices_during_lowering.add(_primitive)  # as custom_partitioning does, which _lower calls
ad.primitive_jvps[_primitive] = _jvp
ad.primitive_transposes[_primitive] = _transpose
batching.primitive_batchers[_primitive] = _batch
