"""scan's operations, reduce and recurrence, beside NumPy, SciPy and plain loops."""

import numpy as np
import pytest
import scipy.signal

import bplg

UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
TYPES = ["bool", "int8", "uint16", "int32", "uint64", "float16", "float32", "float64", "complex128"]


def sample(dtype, shape, seed=0):
    x = np.random.default_rng(seed).integers(-1, 3, shape)
    return (x + 1j * x[::-1] if dtype.startswith("complex") else x).astype(dtype)


@pytest.mark.parametrize("op", UFUNCS)
@pytest.mark.parametrize("dtype", TYPES)
def test_results_and_types_are_numpys(op, dtype):
    x = sample(dtype, (3, 9, 4))
    if op in ("min", "max") and dtype.startswith("complex"):
        with pytest.raises(ValueError, match="no order"):
            bplg.reduce(x, op=op)
        return
    ufunc = UFUNCS[op]
    np.testing.assert_array_equal(bplg.scan(x, 1, op=op), ufunc.accumulate(x, 1), strict=True)
    np.testing.assert_array_equal(bplg.reduce(x, 1, op=ufunc), ufunc.reduce(x, 1), strict=True)
    backwards = np.flip(ufunc.accumulate(np.flip(x, 1), 1), 1)
    np.testing.assert_array_equal(bplg.scan(x, 1, op=op, reverse=True), backwards, strict=True)
    np.testing.assert_array_equal(
        bplg.scan(x, 1, op=op, reverse=True, exclusive=True)[:, :-1], backwards[:, 1:]
    )


@pytest.mark.parametrize(
    ("dtype", "op", "identity"),
    [("int8", "min", 127), ("int8", "max", -128), ("bool", "max", False), ("uint16", "min", 65535),
     ("float16", "max", -np.inf), ("uint64", "min", 2**64 - 1), ("int8", "prod", 1), ("float64", "sum", 0)],
)  # fmt: skip
def test_an_exclusive_scan_starts_from_the_identity_of_its_type(dtype, op, identity):
    assert bplg.scan(np.ones(3, dtype), op=op, exclusive=True)[0] == identity


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_a_complex_product_starts_with_its_first_element_even_if_infinite(dtype, device):
    x = np.ones((4, 5), dtype)
    x[:, 0] = complex(np.inf, 0), complex(2, -np.inf), complex(np.inf, np.inf), complex(np.nan, 3)
    for exclusive in False, True:
        first = bplg.scan(x, op="prod", exclusive=exclusive, device=device)[:, int(exclusive)]
        np.testing.assert_array_equal([first.real, first.imag], [x[:, 0].real, x[:, 0].imag])


def test_reduce_gives_a_scalar_for_a_vector_and_the_identity_for_nothing():
    total = bplg.reduce(np.float32([1, 2]))
    assert (type(total), total) == (np.float32, 3)
    assert bplg.reduce(np.int8([-5, 2]), op="min") == -5
    assert bplg.reduce(np.empty((2, 0)), op="prod").tolist() == [1, 1]
    out = np.empty(2, "int16")
    assert bplg.reduce(np.int8([[100, 100], [1, 2]]), out=out) is out
    assert out.tolist() == [200, 3]


def test_a_recurrence_with_one_gain_is_a_filter(device):
    b = np.random.default_rng(1).standard_normal((3, 3000)).astype("float32")
    h = bplg.recurrence(0.9, b, device=device)
    assert h.dtype == "float32"
    np.testing.assert_allclose(h, scipy.signal.lfilter([1], [1, -np.float32(0.9)], b), atol=1e-5)


@pytest.mark.parametrize("reverse", [False, True])
def test_a_recurrence_broadcasts_and_starts_from_initial(reverse):
    rng = np.random.default_rng(2)
    a, b, state = rng.random((40, 1)), rng.random((2, 40, 3)), rng.random(3) * 1j
    h = bplg.recurrence(a, b, 1, initial=state, reverse=reverse)
    for i in reversed(range(40)) if reverse else range(40):
        state = a[i] * state + b[:, i]
        np.testing.assert_allclose(h[:, i], state, rtol=1e-14)


def test_a_recurrence_keeps_halves_without_rounding_a_number_to_them():
    h = bplg.recurrence(0.9999, np.zeros(10_000, "float16"), initial=1)
    assert h.dtype == "float16"
    assert h[-1] == pytest.approx(np.exp(-1), rel=2e-3)
    assert bplg.recurrence([1, 2, 3], 1).tolist() == [1.0, 3.0, 10.0]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: bplg.scan([1], op="mean"), ValueError, "sum, prod, min or max"),
        (lambda: bplg.scan([1], op=3), TypeError, "op must be"),
        (lambda: bplg.reduce([], op="max"), ValueError, "no elements"),
        (lambda: bplg.reduce([1], 1), IndexError, "axis 1"),
        (lambda: bplg.reduce([[1]], out=np.empty((1, 1), int)), ValueError, "shape"),
        (lambda: bplg.recurrence([1, 2], [1, 2, 3]), ValueError, "do not broadcast"),
        (lambda: bplg.recurrence(1, np.ones((2, 3)), initial=[1, 2, 3]), ValueError, "one value a line"),
        (lambda: bplg.recurrence(1, 2), IndexError, "0 dimensions"),
    ],
)
def test_bad_input_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()
