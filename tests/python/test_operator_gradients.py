"""Maps, pipelines and butterfly layers under PyTorch and JAX, against finite differences."""

import numpy as np
import pytest
from operator_cases import hadamard, layer_of, through_layer
from support import FULL, imported, noise

import bplg
from bplg import Map, Operator, ops, pipeline

torch, jax = imported("torch"), imported("jax")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


@pytest.fixture(autouse=True)
def double_precision():
    with jax.enable_x64():
        yield


def power(x, window):
    return pipeline().map(lambda v, w: v * w, window).rfft().map(ops.norm)(x)


def layer(x, weights):
    return bplg.butterfly(layer_of(weights), x)


def many_functions(x, gain):
    def function(v, at):
        z = ops.complex(v, gain) * np.exp(1j * at.index) / (2 + v * v)
        first = (
            ops.select(v > 0, np.tanh(v) ** 2, abs(z))
            + np.maximum(v, gain) * at.problem
            + np.sqrt(abs(v)) ** ops.exp(gain)
            + gain * np.log10(abs(v))
        )
        return first, z.conj(), v < gain

    first, z, flag = bplg.butterfly(Operator(Map, function), x)
    return first + z.real * z.imag + flag * x


def moved(x, gains):
    steps = (
        pipeline()
        .resize(12)
        .roll(5)
        .dct(norm="ortho")
        .slice(-1, 8)
        .reverse()
        .wht()
        .fft()
        .map(np.multiply, gains)
    )
    return steps.irfft(7).idst(4)(x.T, axis=0)


def padded_split(x, weights):
    def node(a, b, at):
        w = at.load(weights, (at.stage + 3 * at.index + at.group) % 5)
        return (a[0] + w * b[0], a[1]), (a[0] * b[1], b[0] - w)

    def enter(v, at):
        return v, at.load(weights, at.index)

    return bplg.butterfly(Operator(bplg.Split(bplg.Interleaved), node, enter=enter, leave=sum, identity=1), x)


FUNCTIONS = [(power, (3, 8), (8,)), (layer, (3, 8), (3, 4, 4))]
if FULL:
    FUNCTIONS += [(many_functions, (2, 5), ()), (moved, (3, 9), (8, 1)), (padded_split, (2, 6), (6,))]
each_function = pytest.mark.parametrize(("function", "shapes"), [(f, shapes) for f, *shapes in FUNCTIONS])


def arrays_of(shapes):
    return [np.asarray(noise(shape, seed=seed)) for seed, shape in enumerate(shapes)]


@each_function
def test_pytorch_differentiates_in_both_modes_and_twice(function, shapes):
    inputs = [torch.tensor(x, requires_grad=True) for x in arrays_of(shapes)]
    assert torch.autograd.gradcheck(function, inputs, check_forward_ad=True, fast_mode=not FULL)
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


@each_function
def test_jax_differentiates_in_both_modes_under_jit(function, shapes):
    from jax.test_util import check_grads

    inputs = [jax.numpy.asarray(x) for x in arrays_of(shapes)]
    check_grads(jax.jit(function), inputs, order=2 if FULL else 1)
    np.testing.assert_array_equal(jax.jit(function)(*inputs), function(*arrays_of(shapes)))


@each_function
@pytest.mark.parametrize("mapped", [(0, None), (None, 0), (0, 0)])
def test_vmap_gives_what_a_loop_does(function, shapes, mapped):
    arrays = [x if axis is None else np.stack([x, x + 1]) for x, axis in zip(arrays_of(shapes), mapped)]
    examples = [
        [x if axis is None else np.asarray(x[i]) for x, axis in zip(arrays, mapped)] for i in range(2)
    ]
    expected = [function(*example) for example in examples]
    np.testing.assert_allclose(
        torch.vmap(function, mapped)(*map(torch.tensor, arrays)), expected, 1e-12, 1e-13
    )
    np.testing.assert_allclose(
        jax.vmap(function, mapped)(*map(jax.numpy.asarray, arrays)), expected, 1e-12, 1e-13
    )


@each_function
def test_gradients_for_each_example_agree_between_the_frameworks(function, shapes):
    x, other = arrays_of(shapes)
    arrays = np.stack([x, x + 1]), other

    def loss(x, other):
        return (function(x, other) ** 2).sum()

    in_torch = torch.vmap(torch.func.grad(loss, (0, 1)), (0, None))(*map(torch.tensor, arrays))
    in_jax = jax.vmap(jax.grad(loss, (0, 1)), (0, None))(*map(jax.numpy.asarray, arrays))
    for first, second in zip(in_torch, in_jax):
        np.testing.assert_allclose(first, second, 1e-10, 1e-11)


def test_a_module_trains_its_table_though_the_data_is_numpys():
    x, target = noise((32, 8)), noise((3, 4, 4), seed=1)
    weights = torch.nn.Parameter(torch.tensor(target + 0.1))
    op, optimiser = (
        layer_of(weights),
        torch.optim.LBFGS([weights], max_iter=50, line_search_fn="strong_wolfe"),
    )

    def loss():
        optimiser.zero_grad()
        found = (bplg.butterfly(op, x) - torch.tensor(through_layer(x, target))).square().mean()
        found.backward()
        return found

    assert optimiser.step(loss).item() > 1000 * loss().item()


def test_any_other_operator_refuses_a_gradient_but_runs_without_one():
    x = noise((2, 8), np.float32)
    for call in (
        lambda x: bplg.butterfly(hadamard, x),
        lambda x: bplg.scan(x, op=ops.max),
        lambda x: pipeline().rfft().scan()(x),
        lambda x: bplg.butterfly(
            Operator(bplg.Merge(bplg.Halves, (2, 4)), lambda *v, at: [at.load(x, 0) * each for each in v]), x
        ),
        lambda x: bplg.butterfly(Operator(bplg.Window(3), lambda w: w(1)), x),
    ):
        with pytest.raises(TypeError, match="has no gradient"):
            call(torch.tensor(x, requires_grad=True))
        with pytest.raises(TypeError, match="has no gradient"):
            jax.jit(lambda x, call=call: jax.jvp(call, [x], [x])).trace(x)
    expected = bplg.butterfly(hadamard, x)
    np.testing.assert_array_equal(jax.jit(lambda x: bplg.butterfly(hadamard, x))(x), expected)
    np.testing.assert_array_equal(
        torch.vmap(lambda x: bplg.butterfly(hadamard, x))(torch.tensor(x)), expected
    )


@pytest.mark.skipif(not FULL, reason="it compiles two more operators")
def test_a_gradient_has_the_kernels_integers_and_signs():
    def function(x):
        return pipeline().map(
            lambda v, at: v * (at.index * at.index / at.length + 8 // at.index) + np.sign(v)
        )(x)

    x = np.zeros(70000, np.float32)
    expected = [i * i / x.size + (i and 8 // i) for i in range(x.size)]
    with jax.enable_x64(False):
        np.testing.assert_allclose(jax.grad(lambda x: function(x).sum())(x), expected, 1e-6)
    np.testing.assert_allclose(torch.func.grad(lambda x: function(x).sum())(torch.tensor(x)), expected, 1e-6)


def test_the_reference_reads_the_frameworks_tables_and_numbers():
    x, weights = arrays_of([(3, 8), (3, 4, 4)])
    for table in torch.tensor(weights, requires_grad=True), jax.numpy.asarray(weights):
        np.testing.assert_allclose(
            bplg.reference.butterfly(layer_of(table), x), through_layer(x, weights), 1e-12
        )
        gain = table[0, 0, 0]
        scaled = Operator(Map, lambda v, gain=gain: v * gain + ops.max(gain, 9))
        np.testing.assert_allclose(bplg.reference.butterfly(scaled, x), x * weights[0, 0, 0] + 9)


def test_pytorchs_own_function_on_a_traced_value_says_what_to_write():
    table = torch.ones(8)
    for function in lambda v: torch.exp(v), lambda v: torch.nn.ReLU()(v), lambda v, at: table[at.index]:
        with pytest.raises(TypeError, match=r"gradients.py, line \d+: .*at\.load"):
            Operator(Map, function).source(np.float32)


def test_a_tensor_with_no_axes_may_stand_on_either_side_of_a_traced_value():
    for gain in torch.tensor(2.0), jax.numpy.float32(2):
        op = Operator(Map, lambda v, gain=gain: (gain * v, v - gain, gain / v, gain < v))
        assert "bplg::Table<float> table0;" in op.source()


def test_jax_without_its_wide_types_gets_narrow_ones():
    with jax.enable_x64(False):
        x = jax.numpy.ones((0, 4), "int32")
        assert [y.dtype for y in pipeline().map(lambda v, at: (v / 2, at.index))(x)] == ["float32", "int32"]
        with pytest.raises(TypeError, match="switch on the 64-bit types"):
            pipeline().map(lambda v: ops.convert(v, "float64"))(x)


@pytest.mark.skipif(not FULL, reason="torch.compile takes seconds to start")
@pytest.mark.filterwarnings("ignore:The .grad attribute")  # PyTorch's own, at any graph break
def test_torch_compile_runs_an_operator_between_its_graphs():
    def function(x, window):
        return bplg.scan(power(x + 1, window).detach(), op=ops.max).sum() * power(x, window).sum()

    inputs = [torch.tensor(x, requires_grad=True) for x in arrays_of([(3, 8), (8,)])]
    compiled = torch.compile(function, backend="aot_eager")
    torch.testing.assert_close(*(torch.autograd.grad(each(*inputs), inputs) for each in (compiled, function)))
