"""Gradients, vmap and compilation in the real PyTorch."""

import gc
import weakref

import numpy as np
import pytest
import stand_ins
from support import FULL, gradient_cases, imported, noise

import bplg

torch = imported("torch")
torch.set_num_threads(1)
func, forward_ad = torch.func, torch.autograd.forward_ad
same = torch.testing.assert_close

# PyTorch's own code calls what it has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")


def tensors(case, seed=0):
    # An empty array of NumPy's may have strides of 0, which gradcheck refuses.
    return [torch.tensor(x.ravel()).view(x.shape).requires_grad_() for x in case.arrays(seed)]


def loss_of(function):
    return lambda *inputs: (function(*inputs).abs() ** 3).sum()


def compiled(function, backend="aot_eager", **options):
    torch.compiler.reset()
    return torch.compile(function, fullgraph=True, backend=backend, **options)


def leaf(values):
    return torch.tensor(
        values, dtype=torch.complex128 if np.iscomplexobj(values) else torch.float64
    ).requires_grad_()


class Calls(torch.utils._python_dispatch.TorchDispatchMode):
    """Notes the calls of bplg's operators."""

    def __init__(self):
        super().__init__()
        self.made = []

    def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
        if operator.namespace == "bplg":
            self.made.append((operator, arguments))
        return operator(*arguments, **keywords or {})


@gradient_cases()
def test_values_are_numpys_and_derivatives_those_of_finite_differences(case):
    inputs = tensors(case)
    same(case.function(*inputs), torch.tensor(case.function(*case.arrays())), rtol=1e-12, atol=1e-13)
    assert torch.autograd.gradcheck(case.function, inputs, check_forward_ad=True, check_batched_grad=True)
    assert torch.autograd.gradgradcheck(case.function, inputs, check_fwd_over_rev=True, fast_mode=True)


@gradient_cases(every=False)
@pytest.mark.filterwarnings(
    "ignore:The .grad attribute of a Tensor that is not a leaf"
)  # which opcheck reads
def test_the_operators_of_both_passes_pass_opcheck(case):
    inputs = tensors(case)
    with Calls() as calls:
        torch.autograd.grad(loss_of(case.function)(*inputs), inputs)
    checks = ["test_schema", "test_autograd_registration", "test_faketensor"]
    for operator, arguments in calls.made:
        fresh = [x.detach().clone().requires_grad_() if torch.is_tensor(x) else x for x in arguments]
        torch.library.opcheck(operator, fresh, test_utils=checks + ["test_aot_dispatch_dynamic"] * FULL)
    assert calls.made


@gradient_cases(every=False)
def test_vmap_over_any_input_is_a_loop_but_makes_no_more_calls(case):
    first, second = ([x.detach() for x in tensors(case, seed)] for seed in (0, 1))
    places = tuple(range(len(first)))
    gradients = func.grad(loss_of(case.function), places)
    with Calls() as alone:
        gradients(*first)
    for place in places:
        inputs = [*first[:place], torch.stack([first[place], second[place]], -1), *first[place + 1 :]]
        with Calls() as together:
            batch = func.vmap(gradients, tuple(-1 if i == place else None for i in places))(*inputs)
        assert len(together.made) == len(alone.made)
        same([each[1] for each in batch], gradients(*first[:place], second[place], *first[place + 1 :]))


@gradient_cases(every=False)
def test_second_derivatives_agree_in_every_order_of_the_modes(case):
    inputs = [x.detach() for x in tensors(case)]

    def along_a_curve(t):
        return loss_of(case.function)(*(x * t + t * t / 10 for x in inputs))

    t = torch.tensor(1.0, dtype=torch.float64)
    expected = func.jacrev(func.jacrev(along_a_curve))(t)
    for outer, inner in (func.jacfwd, func.jacfwd), (func.jacrev, func.jacfwd), (func.jacfwd, func.jacrev):
        same(outer(inner(along_a_curve))(t), expected)


@gradient_cases(every=False)
@pytest.mark.parametrize(
    ("backend", "dynamic"),
    [("aot_eager", False), ("aot_eager", True), ("inductor", False)][: 3 if FULL else 1],
)
@pytest.mark.filterwarnings("ignore:Torchinductor does not support code generation for complex")
def test_a_whole_graph_compiles_with_its_gradients(case, backend, dynamic):
    inputs, loss = tensors(case), loss_of(case.function)
    same(
        torch.autograd.grad(compiled(loss, backend, dynamic=dynamic)(*inputs), inputs),
        torch.autograd.grad(loss(*inputs), inputs),
    )


def layer(x):
    return bplg.convolve(bplg.fft.irfft(bplg.fft.rfft(x, 2 * x.shape[-1])), x[0].detach().cos(), "causal", -1)


def test_lengths_and_batches_stay_symbolic():
    graphs = []
    function = compiled(layer, lambda graph, _: graphs.append(graph) or graph, dynamic=True)
    for shape in (3, 8), (5, 12), (7, 30):
        x = torch.tensor(noise(shape))
        same(function(x), layer(x))
    assert len(graphs) == 1


def test_transforms_compile_and_a_tangent_is_never_dropped():
    x, v = (torch.tensor(noise((3, 8), seed=seed)) for seed in (0, 1))
    expected = func.jvp(layer, (x,), (v,))[1]

    def by_duals(function, x):
        with forward_ad.dual_level():
            return forward_ad.unpack_dual(function(forward_ad.make_dual(x, v))).tangent

    same(compiled(lambda x: func.jvp(layer, (x,), (v,))[1])(x), expected)
    same(compiled(func.vmap(func.grad(loss_of(layer))))(x[None])[0], func.grad(loss_of(layer))(x))
    for backend in "eager", "aot_eager":
        same(compiled(lambda x: by_duals(layer, x), backend)(x), expected)

    module = type("Layer", (torch.nn.Module,), {"forward": lambda _, x: layer(x)})()
    exported, warm = torch.export.export(module, (x,)).module(), compiled(layer)
    same((warm(x), func.vmap(exported)(x[None])[0]), (layer(x), layer(x)))
    for attempt in lambda: by_duals(warm, x), lambda: func.jvp(exported, (x,), (v,)):
        with pytest.raises(RuntimeError, match="no forward mode|dual tensor"):
            attempt()


def test_numpys_arguments_compile_and_have_gradients():
    def ours(x):
        return bplg.fft.irfftn(a=bplg.fft.fftn(x, (5, None), (0, 0)), s=(None, None))

    x = leaf(noise((3, 6)))
    expected = torch.fft.irfftn(torch.fft.fft(torch.fft.fft(x, dim=0), 5, 0))
    for y in ours(x), compiled(ours)(x):
        same(y, expected)
        same(*(torch.autograd.grad(each.square().sum(), x, retain_graph=True) for each in (y, expected)))
    out = torch.empty_like(expected)
    for _ in range(2):  # the second call skips the reading of its arguments
        same(ours(x.detach()), expected)
    assert bplg.fft.irfftn(torch.fft.rfftn(expected.detach()), (None, 10), None, None, out) is out
    same(out, expected)


def test_plans_factors_and_helpers_compile_and_have_gradients():
    x = leaf(noise((2, 6)))
    plan, factors = bplg.plan(bplg.fft.dct, x), bplg.factor_tridiagonal(1, np.full(6, 4.0), 2)

    def kept(x):
        return bplg.fft.dst(factors.solve(plan(x)), n=bplg.fft.next_fast_len(2 * x.shape[-1] + 1))

    expected = bplg.fft.dst(bplg.solve_tridiagonal(1, 4, 2, bplg.fft.dct(x)), n=14)
    for y in kept(x), compiled(kept)(x):
        same(y, expected)
        same(*(torch.autograd.grad(each.sum(), x, retain_graph=True) for each in (y, expected)))


@pytest.mark.parametrize(
    ("n", "expected"), [(4, [0.25, -0.5j, -0.25]), (5, [0.2, 0.1236 - 0.3804j, -0.3236 - 0.2351j])]
)
def test_the_gradient_of_irfft_counts_inner_bins_twice(n, expected):
    z = leaf(noise(3, complex))
    bplg.fft.irfft(z, n)[1].backward()
    assert z.grad.tolist() == pytest.approx(expected, abs=1e-4)


def test_a_shared_matrix_sums_the_gradients_of_its_systems():
    matrix = leaf(1), leaf([2, 2]), leaf(3)
    bplg.solve_tridiagonal(*matrix, torch.tensor([[1.0, 0], [2, 1]])).sum().backward()
    same([x.grad for x in matrix], [leaf(3), leaf([-3, -1]), leaf(1)])


def test_entries_outside_the_matrix_get_a_gradient_of_zero_even_if_they_are_nan():
    lower, upper = leaf([np.nan, 1, 1]), leaf([1, 1, np.nan])
    bplg.solve_tridiagonal(lower, 4, upper, leaf([1, 2, 3])).sum().backward()
    assert lower.grad[0] == upper.grad[-1] == 0
    assert (lower.grad[1:] < 0).all()


def test_a_failed_system_raises_where_it_can_and_else_gives_nan():
    diagonal, rhs = leaf([[2, 3], [1, 1]]), leaf([[4, 7], [1, 2]])

    def solve(diagonal, rhs, **options):
        return bplg.solve_tridiagonal(1, diagonal, 1, rhs, **options)

    with pytest.raises(np.linalg.LinAlgError, match=r"system \[1\]"):
        solve(diagonal, rhs)
    for function in func.vmap(solve), compiled(solve):
        x = function(diagonal, rhs)
        same(x, leaf([[1, 2], [np.nan, np.nan]]), equal_nan=True)
        (gradient,) = torch.autograd.grad(x[:, 0].sum(), rhs)
        assert gradient.isnan().tolist() == [[False, False], [True, True]]
    x, status = solve(diagonal, rhs, return_status=True)
    assert status.tolist() == [0, 2]
    same(torch.autograd.grad(x[status == 0].sum(), rhs)[0], leaf([[0.4, 0.2], [0, 0]]))


@pytest.mark.parametrize(
    "call",
    [bplg.sort, lambda x: bplg.scan(x, op="max"), lambda x: bplg.image.median_filter(x, 1)],
    ids=["sort", "scan", "image"],
)
def test_a_function_without_a_gradient_raises_only_if_one_is_recorded(call):
    x = torch.nn.Parameter(torch.tensor([1.0, 2, 3]))
    for context in torch.no_grad, torch.inference_mode:
        with context():
            same(call(x), x)
    for attempt in call, func.grad(lambda x: call(x).sum()), func.jacfwd(call):
        with pytest.raises(TypeError, match="no gradient|outside vmap, grad"):
            attempt(x)


def test_sort_can_be_batched_compiled_and_detached():
    x = torch.tensor([[3.0, 1], [2, 4]])
    same(func.vmap(bplg.sort, 1, 1)(x), x.sort(0).values)
    same(compiled(bplg.sort)(x), x.sort().values)
    for derivative in func.jacrev, func.jacfwd:
        same(derivative(lambda x: (x * bplg.sort(x.detach())).sum())(x), x.sort().values)


def test_out_takes_part_in_the_graph_and_a_linear_function_saves_nothing():
    x = leaf([1, 2])
    given, out = x * 1, torch.empty(2, dtype=torch.float64)
    assert bplg.wht(given, out=out) is out
    given.zero_()
    out[1].backward()
    assert (out.tolist(), x.grad.tolist()) == ([3, -1], [1, -1])


@pytest.mark.parametrize(
    "call",
    [
        lambda x: bplg.solve_tridiagonal(1, 4, 1, x),
        lambda x: bplg.recurrence(0.5, x),
        lambda x: bplg.convolve(x, [1, 2], "causal", out=x),
    ],
    ids=["solve", "recurrence", "convolve"],
)
def test_what_no_wanted_gradient_needs_may_be_overwritten(call):
    assert torch.autograd.gradcheck(lambda x: call(x * 1).mul_(2), leaf([1, 2, 3]))


def test_an_option_or_a_list_never_loses_a_derivative():
    x, s = torch.tensor([1.0, 2]), torch.tensor(3.0)
    for derivative in func.jacrev, func.jacfwd:
        same(derivative(lambda s: bplg.wht(x, scale=s))(s), torch.tensor([3.0, -1]))
    with pytest.raises(TypeError, match="no gradient"):
        bplg.plan(bplg.wht, x, scale=leaf(2))
    with forward_ad.dual_level(), pytest.raises(TypeError, match="torch.stack"):
        bplg.convolve(x, [forward_ad.make_dual(s, s), 1])


def test_a_long_stretched_axis_keeps_its_accuracy_when_its_widths_are_learned():
    f, widths = (
        torch.tensor(noise(16384, np.float32)),
        1 + torch.tensor(noise(16384, np.float32, 1)).sin() / 2,
    )
    expected = bplg.solve_poisson(f.double(), widths, "neumann")
    u = bplg.solve_poisson(f, widths.requires_grad_(), "neumann")
    assert u.dtype == f.dtype
    assert (u - expected).norm() < 1e-6 * expected.norm()


def test_a_mode_that_only_watches_changes_nothing():
    with Calls():
        assert bplg.image.median_filter(torch.ones(3), 1).tolist() == [1, 1, 1]
        with pytest.raises(np.linalg.LinAlgError):
            bplg.solve_tridiagonal(1, 1, 1, torch.tensor([1.0, 2]))


def test_a_graph_holds_no_array_that_it_does_not_need_and_forms_no_cycle():
    gc.disable()
    try:
        hidden = leaf([1, 2]) * 1
        y = bplg.convolve(bplg.fft.dct(hidden), leaf([1, 2]))
        watched = weakref.ref(hidden), weakref.ref(y)
        del hidden
        assert watched[0]() is None
        del y
        assert watched[1]() is None
    finally:
        gc.enable()


def test_under_autocast_results_and_gradients_have_sound_types():
    x, weights, filters = (
        torch.tensor(noise(shape, np.float32), requires_grad=True) for shape in [(64, 8), (8, 8), 8]
    )

    def step():
        hidden = x @ weights
        results = bplg.convolve(hidden, filters, "causal", -1), bplg.fft.dct(hidden), bplg.scan(hidden)
        return results, torch.autograd.grad(sum(y.square().mean() for y in results), (weights, filters))

    with torch.autocast("cpu", torch.bfloat16):
        rough = step()
    same(rough, step(), rtol=0.05, atol=1)  # which compares the types too


def test_a_16_bit_filter_has_its_gradient_summed_before_it_is_rounded():
    x = torch.tensor([[256.0] * 256 + [1], [-256.0] * 256 + [0]], dtype=torch.float16)
    filters = torch.ones(2, dtype=torch.float16, requires_grad=True)
    bplg.convolve(x, filters, "causal", -1).backward(torch.ones_like(x))
    same(filters.grad, torch.tensor([1, 0], dtype=torch.float16), rtol=0, atol=0.05)


def test_empty_batches_and_meta_tensors_have_gradients():
    for x in torch.ones(0, 4), torch.ones(3, 4, device="meta"):
        x.requires_grad_()
        y = bplg.solve_tridiagonal(1, 4, 1, bplg.recurrence(x, bplg.fft.dct(x)))
        assert torch.autograd.grad(y.sum(), x)[0].shape == x.shape


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: bplg.convolve(x, x[:2], axes=-1), "do not broadcast"),
        (lambda x: bplg.convolve(x[None], x, axes=0), "ambiguous"),
        (lambda x: bplg.solve_tridiagonal(1, x, 1, x[:1]), r"diagonal has shape \(3, 4\)"),
        (lambda x: bplg.solve_tridiagonal(x[0, :2], 4, 1, x), "lower has length 2"),
        (lambda x: bplg.solve_tridiagonal(1, 4, 1, x, shift=x[0]), r"shift has shape \(4,\)"),
        (lambda x: bplg.recurrence(x, x, initial=x), r"initial has shape \(3, 4\)"),
        (lambda x: bplg.solve_poisson(x, [x[0], 1], "neumann"), "4 widths"),
    ],
)
def test_bad_shapes_are_refused_as_without_gradients(call, words):
    with pytest.raises(bplg.ArgumentError, match=words):
        call(leaf(np.ones((3, 4))))


def test_both_passes_run_on_the_gpu_that_is_named(gpu, simulator):
    x, filters = (torch.tensor(noise(shape, np.float32), requires_grad=True) for shape in [(2, 64), 64])

    def gradients(device):
        y = bplg.convolve(bplg.fft.dct(x, device=device), filters, "causal", -1, device=device)
        return torch.autograd.grad(y[1, -1], (x, filters))

    before = stand_ins.simulator_count(simulator, "launch_count")
    same(gradients(gpu), gradients(None), rtol=1e-5, atol=1e-4)
    assert stand_ins.simulator_count(simulator, "launch_count") - before >= 5
