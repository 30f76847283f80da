"""How an operation is split among JAX's devices: along its batch, and never along its lines."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import jax
from jax.experimental.custom_partitioning import custom_partitioning
from jax.sharding import NamedSharding, PartitionSpec

from ._kind import Array, Shape
from ._operation import Operation

_Call: TypeAlias = Callable[..., Sequence[Array]]


def varying_alike(arrays: Sequence[Array]) -> Sequence[Array]:
    """Under shard_map, an input that all devices share must be marked, so that they sum its gradients."""
    varying = [jax.typeof(x).manual_axis_type.varying for x in arrays]
    lacks = [tuple(frozenset().union(*varying) - own) for own in varying]
    return [jax.lax.pcast(x, lack, to="varying") if lack else x for x, lack in zip(arrays, lacks)]


def split_like(sharding: Any, names: Sequence[object], operation: Operation, shape: Shape) -> Any:  # noqa: ANN401
    """`names` are the mesh axes of each axis. No line is split, and neither is an axis that broadcasts."""
    lines = operation.axes_among(len(shape))
    spec = [None if i in lines or shape[i] == 1 else name for i, name in enumerate(names)]
    return NamedSharding(sharding.mesh, PartitionSpec(*spec))


def split_as(x: Array, sharding: Any) -> Array:  # noqa: ANN401
    """It acts only on an explicit mesh, where a derivative must be split as its array is."""
    return x if jax.typeof(x).sharding.spec == sharding.spec else jax.sharding.reshard(x, sharding)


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


def partitioned(
    custom_call: Callable[..., _Call], operation: Operation, inputs: Sequence[Any], results: Sequence[Any]
) -> _Call:
    """`custom_call(operation, results)` gives the call for one device, with results of those types."""

    def on_one_device(*arrays: Array) -> Sequence[Array]:
        parts = [jax.ShapeDtypeStruct(*each) for each in operation.results([x.shape for x in arrays])]
        return custom_call(operation, parts)(*arrays)

    def partition(mesh: object, _: object, proposed: Sequence[Any]) -> object:
        chosen = proposed[0].sharding
        names = [*chosen.spec, *[None] * (results[0].ndim - len(chosen.spec))]
        of_results, of_inputs = (
            [split_like(chosen, names, operation, x.shape) for x in xs] for xs in (results, inputs)
        )
        return mesh, on_one_device, of_results, tuple(of_inputs)

    call = custom_partitioning(custom_call(operation, results))
    call.def_partition(
        partition, **_sharding_rule(operation, [x.shape for x in inputs], [x.shape for x in results])
    )
    return call
