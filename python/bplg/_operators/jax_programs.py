"""A program as a primitive of JAX. XLA does not split it among devices, except under shard_map."""

import functools
import json
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir
from jax.sharding import NamedSharding, PartitionSpec

from .._jax import TARGET, Jax, needs_xla
from .._jax_sharding import split_as, varying_alike
from .._kind import Array, Standard
from .._runtime import load_nvrtc_wheels
from .call import execute
from .gradients import batched, is_differentiable, with_only
from .program import Program

_primitive = Primitive("bplg_operator")
_primitive.multiple_results = True


def _whole(sharding: Any, rank: int) -> object:  # noqa: ANN401
    return NamedSharding(sharding.mesh, PartitionSpec(*[None] * rank))


def run_program(program: Program, *arrays: Array) -> Sequence[Array]:
    gathered = [split_as(x, _whole(jax.typeof(x).sharding, x.ndim)) for x in arrays]
    return _primitive.bind(*varying_alike(gathered), program=program)


@_primitive.def_abstract_eval
def _types(*inputs: Any, program: Program) -> list[object]:  # noqa: ANN401
    leader = next((x for x in inputs if not x.sharding.mesh.empty), inputs[0])
    sharding = _whole(leader.sharding, len(program.shape))
    return [
        leader.update(shape=program.shape, dtype=jnp.dtype(name), weak_type=False, sharding=sharding)
        for name in program.dtypes
    ]


@functools.partial(jax.jit, static_argnums=0)
def _compiled(program: Program, *arrays: Array) -> Sequence[Array]:
    return _primitive.bind(*arrays, program=program)


@_primitive.def_impl
def _eager(*arrays: Array, program: Program) -> Sequence[Array]:
    if needs_xla(arrays):
        with jax.disable_jit(False):
            return _compiled(program, *arrays)
    kind = Standard(jnp, arrays[0])
    results = [kind.output(None, program.shape, name) for name in program.dtypes]
    execute(program, kind, arrays, results, kind.context_for(program))
    return list(map(kind.finish, results))


def _lower(context: Any, *values: object, program: Program) -> object:  # noqa: ANN401
    if "cuda" in context.module_context.platforms:
        load_nvrtc_wheels()
    description = json.dumps(["butterfly", program.axes, program.threads, [program.description]])

    def call(*arrays: Array) -> Sequence[Array]:
        if 0 in program.shape:
            return [jnp.zeros(program.shape, name) for name in program.dtypes]
        return jax.ffi.ffi_call(TARGET, list(context.avals_out))(*arrays, description=description)

    return mlir.lower_fun(call)(context, *values)


@jax.numpy_dtype_promotion("standard")
def _jvp(arrays: Sequence[Array], tangents: Sequence[Array], *, program: Program) -> object:
    results = _primitive.bind(*arrays, program=program)
    places = [place for place, each in enumerate(tangents) if type(each) is not ad.Zero]
    function = with_only(places, Jax(), program, arrays)
    found = iter(jax.jvp(function, *([each[place] for place in places] for each in (arrays, tangents)))[1])
    return results, [
        next(found) if is_differentiable(name) else ad.Zero(jax.typeof(y).to_tangent_aval())
        for y, name in zip(results, program.dtypes)
    ]


def _batch(arrays: Sequence[Array], places: Sequence[int | None], *, program: Program) -> object:
    return batched(Jax(), program, arrays, places, jax.lax.map), [0] * len(program.dtypes)


for _platform in "cpu", "cuda":
    mlir.register_lowering(_primitive, _lower, platform=_platform)
ad.primitive_jvps[_primitive] = _jvp
batching.primitive_batchers[_primitive] = _batch
