"""Kept plans. What a plan gives is compared with its function, which other files compare with an oracle."""

import gc
import inspect
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
from stand_ins import simulator_count
from support import assert_close, noise

import bplg

SHAPE = (4, 16)
TRANSFORMS = [
    name for name in bplg.fft.__all__ if "out" in inspect.signature(getattr(bplg.fft, name)).parameters
]

# A function, the types of its arrays or the numbers in their place, and its options.
OTHERS = [
    (bplg.fft.dct, [np.complex64], {"type": 3, "n": 8, "norm": "ortho"}),
    (bplg.fft.rfftn, [np.int16], {"s": [2, 8], "workers": 2}),
    (bplg.convolve, [np.float32, np.float32], {"mode": "same", "axes": -1}),
    (bplg.wht, [np.float32], {"scale": 0.5}),
    (bplg.ntt, [np.int32], {"modulus": 17}),
    (bplg.intt, [np.int32], {"modulus": 17, "generator": 5}),
    (bplg.scan, [np.int32], {"reverse": True}),
    (bplg.scan, [np.int8], {"op": np.maximum, "exclusive": True}),
    (bplg.reduce, [np.float32], {"axis": 0, "op": "min"}),
    (bplg.recurrence, [0.5, np.float32], {"initial": 2.0}),
    (bplg.sort, [np.int16], {}),
    (bplg.solve_tridiagonal, [1, 9, np.float32, np.float32], {"periodic": True, "shift": 0.5}),
    (bplg.solve_pentadiagonal, [1, -1, 19, np.float32, 2, np.float32], {"periodic": True}),
    (bplg.solve_poisson, [np.float32], {"spacing": 0.5, "boundary": ["neumann", "periodic"]}),
]
CASES = [(getattr(bplg.fft, name), [np.float32], {}) for name in TRANSFORMS] + OTHERS


def each_of(cases):
    return pytest.mark.parametrize(
        "function, types, options", cases, ids=[case[0].__name__ for case in cases]
    )


def arguments(types, seed):
    return [noise(SHAPE, each, seed + i) if isinstance(each, type) else each for i, each in enumerate(types)]


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def test_the_cases_cover_every_algorithm():
    functions = {value for value in map(vars(bplg).get, bplg.__all__) if inspect.isfunction(value)}
    algorithms = {function for function in functions if "device" in inspect.signature(function).parameters}
    algorithms -= {bplg.butterfly, bplg.stft, bplg.istft, bplg.welch}  # whose own tests make their plans
    assert len(TRANSFORMS) == 30 and algorithms <= {case[0] for case in CASES}


def check_against_function(function, types, options):
    plan = bplg.plan(function, *arguments(types, 0), **options)
    given = arguments(types, 10)
    expected = function(*given, **options)
    out = np.zeros_like(expected)
    bplg.clear_caches()
    assert_same(plan(*given), expected)
    assert plan(*given, out=out) is out
    assert_same(out, expected)
    assert bplg.cache_bytes() == 0, "an ordinary call would have cached a plan"
    return plan


@each_of(CASES)
def test_a_plan_gives_what_its_function_gives_and_needs_no_cache(function, types, options):
    assert check_against_function(function, types, options).explain().startswith("device: cpu\npasses: ")


@each_of(OTHERS)
def test_a_plan_sends_host_arrays_to_the_gpu_that_it_was_made_for(function, types, options, gpu):
    plan = check_against_function(function, types, options | {"device": gpu})
    assert plan.explain().startswith("device: cuda:0\n")


@each_of(CASES)
def test_planning_neither_writes_nor_keeps_the_examples(function, types, options):
    given = arguments(types, 0)
    out = np.full_like(function(*given, **options), 7)
    gc.disable()
    try:
        plan = bplg.plan(function, *given, **options, out=out)
        assert all(map(np.array_equal, given, arguments(types, 0))) and np.all(out == 7)
        watched = [weakref.ref(x) for x in (*given, out) if isinstance(x, np.ndarray)]
        del given, out
        assert plan.explain() and not any(reference() is not None for reference in watched)
    finally:
        gc.enable()


def test_a_plan_outlives_a_cache_limit_of_0_and_a_change_of_tuning_file(gpu, simulator):
    x = noise((3, 21), np.complex64)  # a length of its own, since other tests' graphs keep their kernels
    limit = bplg.cache_limit()
    bplg.set_cache_limit(0)
    try:
        plan = bplg.plan(bplg.fft.fft, x, device=gpu)
        bplg.use_config(None)
        bplg.clear_caches()
        modules = simulator_count(simulator, "live_modules")
        assert_close(plan(x), scipy.fft.fft(x))
        assert simulator_count(simulator, "live_modules") == modules
        del plan
        bplg.clear_caches()
        assert simulator_count(simulator, "live_modules") < modules
    finally:
        bplg.set_cache_limit(limit)


def test_overwrite_x_spares_the_example_and_overwrites_the_argument():
    x = noise(SHAPE, np.complex128)
    plan = bplg.plan(bplg.fft.fft, x, overwrite_x=True)
    assert_same(x, noise(SHAPE, np.complex128))
    assert plan(x) is x
    assert_close(x, scipy.fft.fft(noise(SHAPE, np.complex128)))


def test_numbers_may_change_between_calls_and_default_to_the_examples():
    rhs = np.array([4.0, 8, 8])
    solve = bplg.plan(bplg.solve_tridiagonal, 1, 0, 1, np.zeros(3), shift=2)
    smooth = bplg.plan(bplg.recurrence, 0.5, rhs, initial=2)
    bplg.clear_caches()
    assert_close(solve(rhs=rhs), np.array([1.0, 2, 3]))
    assert_close(solve(0, 1, 0, rhs, shift=3), rhs / 4)
    assert smooth(b=rhs).tolist() == [5, 10.5, 13.25]
    assert smooth(2, rhs, initial=0).tolist() == [4, 16, 40]
    assert bplg.cache_bytes() == 0


def test_a_planned_solve_reports_on_the_calls_systems_and_not_on_the_example():
    rhs = np.array([1.0, 2])
    solve = bplg.plan(bplg.solve_tridiagonal, 1, 1, 1, np.full(2, np.nan))
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        solve(1, 1, 1, rhs)
    with pytest.warns(bplg.IllConditionedWarning) as caught:
        solve(1, 1, 1, np.ones(2))
    assert caught[0].filename == __file__
    assert bplg.plan(bplg.solve_tridiagonal, 1, 1, 1, rhs, return_status=True)(rhs=rhs)[1] == 2


def test_options_are_read_when_the_plan_is_made():
    x, axes = noise(SHAPE), [0]
    plans = [bplg.plan(bplg.fft.fftn, x, axes=axes), bplg.plan(bplg.fft.fftn, x, None, iter([0]))]
    axes[0] = 1
    for plan in plans:
        assert_close(plan(x), scipy.fft.fft(x, axis=0))


def test_another_memory_layout_gives_the_right_result_and_leaves_the_plan_as_it_was():
    x = noise(SHAPE, np.complex128)
    plan = bplg.plan(bplg.fft.fft, x)
    explanation = plan.explain()
    for other in (np.asfortranarray(x), x[::-1, ::-1], np.broadcast_to(x[0], SHAPE), x.tolist()):
        assert_close(plan(other), scipy.fft.fft(other))
    assert_close(plan(x, out=np.empty(SHAPE, x.dtype, "F")), scipy.fft.fft(x))
    assert plan.explain() == explanation


def test_a_convolution_that_was_planned_in_blocks_may_still_be_called_in_place():
    signal, taps = noise(20_000), noise(5)
    expected = np.convolve(signal, taps, "same")
    assert_close(bplg.plan(bplg.convolve, signal, taps, "same")(signal, taps, out=signal), expected)


@pytest.mark.parametrize(
    "other, words",
    [
        (np.ones((4, 8)), r"float64 of shape \(4, 8\)"),
        (np.ones((1, *SHAPE)), r"float64 of shape \(1, 4, 16\)"),
        (np.ones(SHAPE, np.float32), "float32 of shape"),
        (np.ones(SHAPE, complex), "complex128 of shape"),
    ],
)
def test_another_shape_or_type_is_refused_before_anything_is_written(other, words):
    plan = bplg.plan(bplg.fft.fft, np.ones(SHAPE))
    out = np.zeros_like(bplg.fft.fft(other))
    made_for = r"made for fft\(x: float64 of shape \(4, 16\) on cpu\), but is given fft\(x: "
    with pytest.raises(bplg.ArgumentError, match=made_for + words):
        plan(other, out=out)
    assert not out.any()


def test_a_type_that_the_function_converts_to_the_planned_one_is_taken():
    x = noise(SHAPE, np.int32)
    assert_close(bplg.plan(bplg.fft.rfft, np.empty(SHAPE))(x), scipy.fft.rfft(x))


def test_pairs_of_reals_do_not_pass_for_the_complex_numbers_of_a_cosine_transform():
    with pytest.raises(bplg.ArgumentError, match="made for"):
        bplg.plan(bplg.fft.dct, np.ones(8, np.complex64))(np.ones((8, 2), np.float32))


def test_an_array_cannot_take_the_place_of_a_number_nor_a_number_that_of_an_array():
    ones = np.ones(4)
    solve = bplg.plan(bplg.solve_tridiagonal, 1, 4 * ones, 1, ones)
    with pytest.raises(bplg.ArgumentError, match=r"made for .*lower: a number.*given .*lower: float64"):
        solve(ones, 4 * ones, 1, ones)
    with pytest.raises(bplg.ArgumentError, match="diagonal: a number"):
        solve(1, 4, 1, ones)


@pytest.mark.parametrize(
    "positional, named, words",
    [
        (2, [], "needs initial in every call"),
        (3, ["initial"], "only a, b by position"),
        (2, ["initial", "b"], "b is given twice"),
        (2, ["initial", "axis"], "not axis="),
        (2, ["initial", "device"], "not device="),
    ],
)
def test_a_call_takes_each_array_once_and_no_options(positional, named, words):
    x = np.ones(4)
    plan = bplg.plan(bplg.recurrence, x, x, initial=np.array(1.0))
    with pytest.raises(TypeError, match=words):
        plan(*[x] * positional, **dict.fromkeys(named, x))


@pytest.mark.parametrize("function", [np.fft.fft, scipy.fft.fft, bplg.fft.fftshift, "fft", lambda x, out: x])
def test_only_an_algorithm_can_be_planned(function):
    with pytest.raises(TypeError, match="one of bplg's algorithms"):
        bplg.plan(function, np.ones(4))


def test_bad_arguments_are_refused_when_the_plan_is_made():
    with pytest.raises(bplg.ArgumentError, match="power of two"):
        bplg.plan(bplg.wht, np.ones(3))
    with pytest.raises(TypeError, match="colour"):
        bplg.plan(bplg.wht, np.ones(4), colour=1)


def test_threads_share_a_plan():
    inputs = [noise((64, 65), np.complex128, seed) for seed in range(32)]
    plan = bplg.plan(bplg.fft.irfft2, inputs[0])
    assert "workspace: 0 " not in plan.explain()
    with ThreadPoolExecutor(4) as pool:
        for x, y in zip(inputs, pool.map(plan, inputs)):
            assert_close(y, scipy.fft.irfft2(x))


def test_an_option_is_never_taken_for_an_array_and_then_ignored():
    f = np.ones(4)
    poisson = bplg.plan(bplg.solve_poisson, f, [[1, 1, 1, 1]], "dirichlet")
    assert poisson(f).tolist() == pytest.approx([-1, -2, -2, -1])
    for plan, option in (poisson, "spacing"), (poisson, "shift"), (bplg.plan(bplg.wht, f), "scale"):
        with pytest.raises(TypeError, match=f"not {option}="):
            plan(f, **{option: 2.0})
