"""Operators and pipelines that are written in Python give what their formulas do, on every device."""

import os

import numpy as np
import pytest
from operator_cases import CASES, hadamard, layer_of, through_layer
from support import FULL, noise

import bplg
from bplg import ops

DEVICES = ["cpu", "cuda", *(["opencl"] if os.environ.get("BPLG_TEST_OPENCL") == "1" else [])]
RUNS = [
    (case, device)
    for case in CASES
    for device in DEVICES
    if FULL or device in case.quick or device == "opencl"
]


def assert_matches(actual, expected):
    if isinstance(expected, tuple):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected):
            assert_matches(*pair)
    elif expected.dtype.kind in "biu":
        assert (actual.dtype.kind == "b") == (expected.dtype.kind == "b") and actual.dtype.kind in "biu"
        np.testing.assert_array_equal(actual, expected, strict=False)
        assert actual.shape == expected.shape
    else:
        assert (actual.shape, actual.dtype.kind) == (expected.shape, expected.dtype.kind)
        assert np.linalg.norm(actual - expected) <= 16 * np.finfo(actual.dtype).eps * np.linalg.norm(expected)


def widened(arrays):
    return [x.astype(np.result_type(x, np.float64)) if x.dtype.kind in "fc" else x for x in arrays]


def on(device, request):
    return request.getfixturevalue("gpu") if device == "cuda" else device


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_reference_gives_the_formula(case):
    for shape in case.shapes:
        arrays = case.arrays(shape)
        assert_matches(
            bplg.reference.butterfly(case.op, *arrays, **case.options), case.formula(*widened(arrays))
        )


@pytest.mark.parametrize(("case", "where"), RUNS, ids=lambda each: getattr(each, "name", each))
def test_the_compiled_operator_gives_the_formula(case, where, request):
    for shape in case.shapes if where == "cpu" or (FULL and where == "cuda") else case.shapes[:1]:
        arrays = case.arrays(shape)
        actual = bplg.butterfly(case.op, *arrays, device=on(where, request), **case.options)
        assert_matches(actual, case.formula(*widened(arrays)))


def test_any_layout_and_any_batch_give_the_reference():
    generator = np.random.default_rng(0)
    for _ in range(60):
        shape = list(generator.integers(1, 12, generator.integers(1, 4)))
        axis = generator.integers(len(shape))
        shape[axis] = 2 ** generator.integers(0, 10)
        x = noise([2 * n for n in shape], np.float32)[
            tuple(slice(None, None, generator.choice([2, -2])) for _ in shape)
        ]
        x = x.copy(generator.choice(["C", "F"])) if generator.integers(3) else x
        expected = bplg.reference.butterfly(hadamard, x, axis=axis)
        with bplg.fft.set_workers(generator.integers(1, 3)):
            assert_matches(bplg.butterfly(hadamard, x, axis=axis), expected)
        assert bplg.butterfly(hadamard, x, axis=axis, out=x) is x
        assert_matches(x, expected)


def test_sixteen_bit_floats_are_computed_in_float32():
    x = noise((3, 64), np.float16)
    wide = bplg.butterfly(hadamard, x)
    np.testing.assert_array_equal(wide, bplg.butterfly(hadamard, x.astype(np.float32)), strict=True)
    np.testing.assert_array_equal(
        bplg.butterfly(hadamard, x, out=np.empty_like(x)), wide.astype(np.float16), strict=True
    )


def test_empty_arrays_give_empty_results():
    assert bplg.butterfly(hadamard, np.ones((0, 8))).shape == (0, 8)
    assert bplg.scan(np.ones((3, 0)), op=ops.max).shape == (3, 0)
    assert bplg.pipeline().rfft()(np.ones((0, 8))).shape == (0, 5)
    with pytest.raises(bplg.ArgumentError, match="are empty"):
        bplg.reduce(np.ones((3, 0)), op=ops.max)


def test_a_table_may_change_in_place_and_lie_in_any_layout(device):
    x, weights = noise((3, 16), np.float32), noise((8, 4, 4), np.float32, 1).T
    for table in weights, weights.copy():
        layer = layer_of(table)
        for _ in range(2):
            table *= -0.5
            assert_matches(bplg.butterfly(layer, x, device=device), through_layer(x, table))


def test_a_table_cannot_be_the_output():
    x = noise(64, np.float32)
    before = x.copy()
    backwards = bplg.Operator(bplg.Map, lambda v, at: at.load(x, at.length - 1 - at.index))
    with pytest.raises(bplg.ArgumentError, match="overlaps"):
        bplg.butterfly(backwards, x, out=x)
    np.testing.assert_array_equal(x, before)


def test_a_volume_saturates_into_out_and_runs_in_place():
    (case,) = (case for case in CASES if case.name == "laplacian")
    x = case.arrays((20, 40))[0] * 9
    expected = np.clip(case.formula(x), 0, 255)
    assert bplg.butterfly(case.op, x, out=x, **case.options) is x
    np.testing.assert_array_equal(x, expected)


def compose(earlier, later):
    """Of the maps h → a h + b, which do not commute."""
    return earlier[0] * later[0], earlier[1] * later[0] + later[1]


def affine_maps(shape):
    a, b = (noise(shape, np.uint64, seed) * 2 + 1 for seed in (0, 1))
    h = b.copy()
    for i in range(1, shape[-1]):
        h[:, i] += a[:, i] * h[:, i - 1]
    return (a, b), (np.cumprod(a, -1), h)


def test_scan_takes_a_function_of_tuples(device):
    for shape in [(3, 50), (1, 1), (2, 5000)] if device == "cpu" or FULL else [(3, 50)]:
        x, expected = affine_maps(shape)
        assert_matches(bplg.scan(x, op=compose, device=device), expected)
    flipped = [tuple(each[:, ::-1].T for each in both) for both in (x, expected)]
    if device == "cpu" or FULL:
        assert_matches(bplg.scan(flipped[0], 0, op=compose, reverse=True, device=device), flipped[1])


def test_an_exclusive_scan_starts_from_its_identity():
    x, (a, h) = affine_maps((3, 50))
    expected = np.insert(a[:, :-1], 0, 1, -1), np.insert(h[:, :-1], 0, 0, -1)
    assert_matches(bplg.scan(x, op=compose, exclusive=True, identity=(1, 0)), expected)


def test_reduce_takes_a_function_and_drops_the_axis():
    x, scanned = affine_maps((3, 50))
    expected = tuple(each[:, -1] for each in scanned)
    assert_matches(bplg.reduce(x, op=compose), expected)
    out = np.empty(3, np.uint64), np.empty(3, np.uint64)
    assert bplg.reduce((x[0].T, x[1].T), 0, op=compose, out=out) is out
    assert_matches(out, expected)
    assert bplg.reduce((x[0][0], x[1][0]), op=compose) == (expected[0][0], expected[1][0])


@pytest.mark.skipif(not FULL, reason="it compiles one more operator")
def test_a_scan_of_flags_and_values_restarts_at_each_flag(device):
    flags, x = noise(300) > 1, noise(300, np.int8)
    seen, sums = bplg.scan(
        (flags, x), op=lambda a, b: (a[0] | b[0], ops.select(b[0], b[1], a[1] + b[1])), device=device
    )
    assert_matches(seen, np.logical_or.accumulate(flags))
    assert_matches(sums, np.concatenate([part.cumsum() for part in np.split(x, np.flatnonzero(flags))]))


def test_a_pipeline_is_one_kernel(gpu):
    (case,) = (case for case in CASES if case.name == "power spectrum")
    (x,) = case.arrays((3, 64))
    plan = bplg.plan(bplg.butterfly, case.op, x, device=gpu)
    assert "passes: 1\n" in plan.explain()
    assert_matches(plan(x), case.formula(x.astype(float)))
    with pytest.raises(bplg.ArgumentError, match="the plan was made for"):
        plan(x[:2])
