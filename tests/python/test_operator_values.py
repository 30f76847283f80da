"""Arithmetic on traced values means what it does in NumPy. One Map has many results, to spare compiles."""

import itertools
import warnings

import numpy as np
import pytest
from support import FULL, noise
from test_operators import DEVICES, on

import bplg
from bplg import ops


def on_integers(a, b):
    return (
        a + b, a - b, a * b, -a, abs(a), a // b, a % b, a << b, a >> b, ~a ^ b, a // 3, a % 3, a << 5, a >> 2,
        7 // a, a**3, np.sign(a), np.clip(a, 2, b), (a < b) ^ (a == 0), a + b > a,
    )  # fmt: skip


def on_reals(x, y):
    return (
        x / y, x**-2, np.minimum(x, y), np.maximum(x, y), ops.min(x, y), np.sign(x), np.rint(x), ops.round(x),
        np.ceil(x), np.trunc(x), np.hypot(x, y), np.isnan(x), np.isinf(x), np.isfinite(x), np.where(x, y, 2),
        np.logical_or(x, ~(y < 1)), abs(x) ** 0.5, np.arctan2(x, y), ops.norm(x), np.tanh(x),
    )  # fmt: skip


def smooth(x, y):
    size = abs(x) + 1
    return (
        np.exp(x), np.exp2(x), np.log(size), np.log2(size), np.log10(size), np.sin(x), np.cos(x), np.tan(x),
        np.arctan(x), np.sqrt(size), size**y, 2**x, ops.fma(x, y, 1), np.round(x, 1), np.square(x),
        ops.convert(x * 9, np.int32), ops.mul_high(ops.convert(size * 1e8, "uint32"), 4_000_000_000),
    )  # fmt: skip


def on_complex(z, x):
    return (
        z * z.conj(), z / (z + 2j), x / z, z / x, 1j + x, x - z, abs(z * 1e30), np.angle(z), np.exp(z),
        np.log(z), z**3, z**x, z == x, ops.select(x > 0, z, 1), ops.complex(x, 2), np.imag(x),
        ops.is_finite(z), ops.norm(z), np.exp(ops.complex(x + 100, 0)).imag,
    )  # fmt: skip


def pairs(values, dtype):
    return np.array(list(itertools.product(values, values)), dtype).T


def edges_of(dtype):
    limits = np.iinfo(dtype)
    return pairs(
        [x for x in (0, 1, -1, 2, -7, 7, 31, 32, 63, 64, limits.min, limits.max) if x >= limits.min], dtype
    )


SPECIAL = [0, 1, -1, 0.5, -1.5, 2.5, 0.49999997, 3e30, -1e-3, np.inf, -np.inf, np.nan]
FUNCTIONS = [
    (on_integers, edges_of(np.int32), "cpu"),
    (on_reals, pairs(SPECIAL, np.float32), "cpu"),
    (on_complex, [noise(50, np.complex64), noise(50, np.float32, 1)], "cuda"),
    (smooth, noise((2, 50)), "cuda"),
    *((on_integers, edges_of(dtype), "") for dtype in (np.int64, np.uint32, np.uint64)),
]


@pytest.mark.parametrize(
    ("function", "arrays", "where"),
    [(*each[:2], where) for each in FUNCTIONS for where in DEVICES if FULL or where == each[2]],
)
def test_functions_give_numpys_values_and_types(function, arrays, where, request):
    actual = bplg.butterfly(bplg.Operator(bplg.Map, function), *arrays, device=on(where, request))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = function(*arrays)
    assert len(actual) == len(expected)
    for place, (found, wanted) in enumerate(zip(actual, expected)):
        assert found.dtype == wanted.dtype, place
        tolerance = 16 * np.finfo(wanted.dtype).eps if wanted.dtype.kind in "fc" else 0
        if tolerance:
            np.testing.assert_allclose(found, wanted, rtol=tolerance, err_msg=f"result {place}")
        else:
            np.testing.assert_array_equal(found, wanted, err_msg=f"result {place}")


TABLE = np.arange(3)


def test_results_have_the_types_that_they_would_between_unfused_steps():
    x, counts = np.ones((0, 3), np.float32), np.ones(3, np.int32)
    assert bplg.pipeline().map(np.add, 2.0)(x).dtype == np.float32
    assert (
        bplg.pipeline().map(lambda v: ops.select(v > 0, 1, 0)).scan().map(np.multiply, counts)(x).dtype
        == np.int64
    )
    assert bplg.pipeline().map(lambda n: np.round(n, -1))(counts[:0]).dtype == np.int32


def exact_results(x, n, at):
    n += at.index  # the reference must not change its argument
    seed = at.index * 6364136223846793005 + 1442695040888963407
    return (
        seed % 10, seed // 7, n, n ^ at.index, ~(at.span == 1), 8 // at.stage, np.round(n % 1000, -2),
        np.floor(np.log2(x)), np.floor(np.log10(x)),
    )  # fmt: skip


@pytest.mark.parametrize("where", DEVICES if FULL else ["cpu"])
def test_positions_wrap_and_logarithms_are_exact_at_powers(where, request):
    op, index = bplg.Operator(bplg.Map, exact_results), np.arange(6)
    x, n = np.array([8, 64, 1000, 2**29, 1e15, 1]), np.arange(6, dtype=np.uint64) * 77 - 3
    seeds = [(i * 6364136223846793005 + 1442695040888963407 + 2**63) % 2**64 - 2**63 for i in range(6)]
    total = n + index.astype(np.uint64)
    expected = (
        [s % 10 for s in seeds], [s // 7 for s in seeds], total, total ^ index.astype(np.uint64), [False] * 6,
        [0] * 6, [600, 100, 200, 200, 300, 400], [3, 6, 9, 29, 49, 0], [0, 1, 3, 8, 15, 0],
    )  # fmt: skip
    for results in bplg.reference.butterfly(op, x, n), bplg.butterfly(op, x, n, device=on(where, request)):
        for found, wanted in zip(results, expected):
            np.testing.assert_array_equal(found, wanted)


@pytest.mark.skipif(not FULL, reason="it compiles two more operators for each device")
@pytest.mark.parametrize("where", DEVICES)
@pytest.mark.parametrize(("dtype", "digits"), [(np.float32, 10), (np.float64, 22)])
def test_logarithms_are_exact_at_every_power(dtype, digits, where, request):
    twos = np.arange(np.finfo(dtype).minexp, np.finfo(dtype).maxexp)
    tens = twos % (2 * digits + 1) - digits
    powers = np.ldexp(1.0, twos).astype(dtype), np.array([float(f"1e{n}") for n in tens], dtype)
    op = bplg.Operator(bplg.Map, lambda a, b: (np.log2(a), np.log10(b)))
    np.testing.assert_array_equal(bplg.butterfly(op, *powers, device=on(where, request)), [twos, tens])


def random_function(seed):
    """It mixes data, positions, numbers and types in every way. All values are exact."""

    def combined(generator, at, a, b, c):
        number = [2, -3.0, 1j, True][generator.integers(4)]
        small = ops.convert(a.real, generator.choice(["int32", "int64"])) % 5
        return [
            lambda: a + b,
            lambda: number - a,
            lambda: small * b,
            lambda: ops.select(c.real < b.imag, a, b),
            lambda: ops.select(c == 2, number, a),
            lambda: ops.max(a.real, b.real),
            lambda: (at.index << 1) // 3,
            lambda: at.load(TABLE, small - 1),
            lambda: ops.convert(a.imag, "float64"),
        ][generator.integers(9)]()

    def function(x, n, z, at):
        generator = np.random.default_rng(seed)
        pool = [x, n, z, at.index, at.problem, ops.convert(at.length, "int32"), ops.convert(at.span, complex)]
        for _ in range(40):
            pool.append(combined(generator, at, *(pool[i] for i in generator.integers(len(pool), size=3))))
        return pool[-12:]

    return function


@pytest.mark.parametrize(("seed", "where"), [*itertools.product(range(8), DEVICES)] if FULL else [(0, "cpu")])
def test_random_expressions_agree_with_the_reference(seed, where, request):
    op = bplg.Operator(bplg.Map, random_function(seed))
    for shape in (9, 3), (2, 37):
        x, n = np.round(noise(shape, np.float32) * 3), noise(shape, np.int32, 1)
        arrays = x, n, (x + 1j * n).astype(np.complex64)
        actual = bplg.butterfly(op, *arrays, device=on(where, request))
        np.testing.assert_array_equal(np.stack(actual), np.stack(bplg.reference.butterfly(op, *arrays)))
