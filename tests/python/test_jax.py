"""Gradients, vmap, jit and sharding in the real JAX, on four devices that are all the CPU."""

import functools
import re

import numpy as np
import pytest
from support import FULL, gradient_cases, imported, noise

import bplg

jax = imported("jax")
check_grads = imported("jax.test_util").check_grads
jnp, AxisType, P = jax.numpy, jax.sharding.AxisType, jax.sharding.PartitionSpec
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 4)


@pytest.fixture(autouse=True)
def doubles():
    with jax.enable_x64():
        yield


def same(actual, expected):
    for a, b in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-11, atol=1e-12, strict=True)


def gradients_of(function, count):
    return jax.value_and_grad(lambda *inputs: (abs(function(*inputs)) ** 3).sum(), tuple(range(count)))


@gradient_cases()
def test_values_are_numpys_and_derivatives_those_of_finite_differences(case):
    inputs, function = [jnp.asarray(x) for x in case.arrays()], jax.jit(case.function)
    same(function(*inputs), case.function(*case.arrays()))
    check_grads(function, inputs, order=2 if FULL or case.name.startswith("solve_tri") else 1, eps=1e-6)


@gradient_cases(every=False)
def test_vmap_makes_no_more_calls_and_none_to_python(case):
    first, second = case.arrays(0), case.arrays(1)
    gradients, inputs = (
        gradients_of(case.function, len(first)),
        [np.stack([first[0], second[0]], -1), *first[1:]],
    )
    batched = jax.jit(jax.vmap(gradients, (-1, *[None] * (len(first) - 1))))
    alone, together = jax.jit(gradients).lower(*first), batched.lower(*inputs)
    calls = [re.findall(r"custom_call @(\w+)|while", each.as_text()) for each in (alone, together)]
    assert calls[0] == calls[1]
    assert set(calls[0]) == {"bplg"}
    if FULL or len(first) > 1:
        same(jax.tree.map(lambda x: x[1], batched(*inputs)), alone.compile()(second[0], *first[1:]))


LAYERS = {
    "convolve": lambda x, k: bplg.convolve(x, k, "causal", -1),
    "solve": lambda x, k: bplg.solve_tridiagonal(1, 9 + k[None], k[None], x),
    "recurrence": lambda x, k: bplg.reduce(bplg.recurrence(k, x)),
    "rfft": lambda x, k: jnp.moveaxis(bplg.fft.rfft(jnp.moveaxis(x * k, 2, 0), axis=0), 0, 2),
}


@pytest.mark.parametrize("name", LAYERS)
def test_sharding_along_the_batch_gathers_nothing(name):
    x, k = noise((4, 2, 8)), noise((2, 8), seed=1) / 2
    step = jax.jit(gradients_of(LAYERS[name], 2))
    expected = step(x, k)

    def collectives(function, *specs):
        inputs = [jax.device_put(each, spec) for each, spec in zip((x, k), specs)]
        executable = function.lower(*inputs).compile()
        same(executable(*inputs), expected)
        return set(re.findall("all-gather|all-to-all|collective-permute", executable.as_text()))

    with jax.set_mesh(jax.make_mesh((2, 2), ("a", "b"), (AxisType.Explicit,) * 2)):
        assert not collectives(step, P("a", "b"), P("b"))
        assert collectives(step, P(None, None, "a"), P(None, "a"))  # a line that is split must be gathered
    with jax.set_mesh(jax.make_mesh((2, 2), ("a", "b"), (AxisType.Auto,) * 2)):
        assert not collectives(step, P("a", "b"), P("b"))
        assert collectives(step, P(None, None, "a"), P())
        by_hand = jax.shard_map(LAYERS[name], in_specs=(P("a"), P()), out_specs=P("a"))
        assert not collectives(jax.jit(gradients_of(by_hand, 2)), P("a"), P())


def test_a_batch_may_be_split_unevenly():
    x = noise((8, 4))
    with jax.set_mesh(jax.make_mesh((4,), ("a",), (AxisType.Auto,))):
        same(
            jax.jit(lambda x: bplg.fft.dct(x[:7]).sum())(jax.device_put(x, P("a"))), bplg.fft.dct(x[:7]).sum()
        )


@pytest.mark.parametrize(
    ("n", "expected"), [(4, [0.25, 0.5j, -0.25]), (5, [0.2, 0.1236 + 0.3804j, -0.3236 + 0.2351j])]
)
def test_the_gradient_of_irfft_is_the_conjugate_of_pytorchs(n, expected):
    gradient = jax.grad(lambda z: bplg.fft.irfft(z, n)[1])(jnp.asarray(noise(3, complex)))
    assert gradient.tolist() == pytest.approx(expected, abs=1e-4)


def test_a_shared_matrix_sums_the_gradients_of_its_systems():
    def total(matrix):
        return bplg.solve_tridiagonal(*matrix, np.array([[1.0, 0], [2, 1]])).sum()

    same(jax.jit(jax.grad(total))([1.0, jnp.array([2.0, 2]), 3.0]), [3.0, np.array([-3.0, -1]), 1.0])


def test_under_jit_a_failed_system_gives_nan_or_its_status():
    solve = functools.partial(bplg.solve_tridiagonal, 1, jnp.array([[2.0, 3], [1, 1]]), 1)
    rhs = jnp.array([[4.0, 7], [1, 2]])
    same(jax.jit(solve)(rhs), np.array([[1, 2], [np.nan, np.nan]]))
    same(jax.jit(jax.grad(lambda b: solve(b)[:, 0].sum()))(rhs), np.array([[0.6, -0.2], [np.nan, np.nan]]))
    assert jax.jit(lambda b: solve(b, return_status=True)[1])(rhs).tolist() == [0, 2]


def test_a_function_without_a_gradient_can_be_compiled_and_raises_only_for_one():
    x = jnp.array([3.0, 1, 2])
    same(jax.jit(jax.grad(lambda x: x @ bplg.sort(jax.lax.stop_gradient(x))))(x), np.array([1.0, 2, 3]))
    assert jax.jit(lambda x: bplg.ntt(x, 5))(jnp.array([1, 2])).tolist() == [3, 4]
    with pytest.raises(TypeError, match="sort has no gradient"):
        jax.grad(lambda x: bplg.sort(x)[0])(x)


def test_without_64_bit_types_halves_keep_their_type_through_a_gradient():
    with jax.enable_x64(False):
        gradient = jax.jit(jax.grad(lambda x: bplg.convolve(x, x, "causal").sum()))(jnp.ones(4, "bfloat16"))
        assert (gradient.dtype, gradient.tolist()) == ("bfloat16", [8, 6, 4, 2])
        with pytest.raises(bplg.ArgumentError, match="overflow int32"):
            bplg.scan(jnp.full(3, 2**30))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (bplg.wht, bplg.ArgumentError, "pad to 8"),
        (lambda x: bplg.solve_tridiagonal(x[:3], 4, 1, x), bplg.ArgumentError, "lower has length 3"),
        (lambda x: bplg.solve_poisson(x, np.nan, "neumann"), bplg.ArgumentError, "finite"),
        (lambda x: bplg.fft.dct(x, device="cuda"), bplg.ArgumentError, "leave device= out"),
        (lambda x: bplg.fft.dct(x, out=x), TypeError, "out= takes"),
        (lambda x: bplg.image.median_filter(x, 3), TypeError, "outside jit"),
    ],
)
def test_a_bad_call_is_refused_while_it_is_traced(call, error, words):
    with pytest.raises(error, match=words):
        jax.eval_shape(call, jnp.ones(7))


def test_only_a_traced_or_sharded_call_is_compiled(caplog):
    x = jnp.asarray(noise((4, 8)))
    expected = bplg.scan(np.asarray(x))
    same(jax.jit(lambda: bplg.scan(x) + 0)(), expected)
    with jax.set_mesh(jax.make_mesh((4,), ("a",))):
        same(bplg.scan(jax.device_put(x, P("a"))), expected)
    bplg.solve_poisson(x, 1, "dirichlet")
    with jax.log_compiles():
        bplg.solve_poisson(x, 1, "dirichlet", shift=-1)
    assert not caplog.records


def test_a_number_widens_no_result_under_jit_and_strict_promotion_has_gradients():
    x = jnp.ones(4, "bfloat16")
    with jax.numpy_dtype_promotion("strict"):
        assert jax.jit(bplg.recurrence)(0.5, x).dtype == x.dtype
        gradient = jax.jit(jax.grad(lambda x: bplg.fft.rfft(bplg.recurrence(0.5, x))[0].real))(x)
    assert gradient.tolist() == [1.875, 1.75, 1.5, 1]


def test_an_exported_call_takes_any_batch():
    x, unchecked = noise((3, 8)), [jax.export.DisabledSafetyCheck.custom_call("bplg")]
    example = jax.ShapeDtypeStruct(jax.export.symbolic_shape("rows, 8"), x.dtype)
    exported = jax.export.export(jax.jit(bplg.fft.dct), disabled_checks=unchecked)(example)
    same(exported.call(x), bplg.fft.dct(x))


def test_numpys_arguments_work_alone_and_under_jit():
    def ours(x):
        return bplg.fft.irfftn(a=bplg.fft.fftn(x, (5, None), (0, 0)), s=(None, None))

    def theirs(x):
        return jnp.fft.irfftn(jnp.fft.fft(jnp.fft.fft(x, axis=0), 5, 0))

    x = jnp.asarray(noise((3, 6)))
    same(ours(x), theirs(x))
    same(*(jax.jit(gradients_of(function, 1))(x) for function in (ours, theirs)))


def test_a_plan_runs_alone_and_under_jit():
    x = jnp.asarray(noise((2, 8)))
    plan = bplg.plan(bplg.fft.dct, x)
    same([plan(x), jax.jit(plan)(x)], [bplg.fft.dct(np.asarray(x))] * 2)
