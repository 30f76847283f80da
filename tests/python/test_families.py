"""convolve, wht, ntt, intt, scan and sort, beside SciPy, NumPy and Python's own integers."""

import numpy as np
import pytest
import scipy.linalg
import scipy.signal
from support import assert_close, noise

import bplg

PRIME = 998244353  # whose least primitive root is 3
GOLDILOCKS = 2**64 - 2**32 + 1  # 7


def exact_ntt(x, prime, generator):
    root = pow(generator, (prime - 1) // len(x), prime)
    return [sum(int(v) * pow(root, j * k, prime) for j, v in enumerate(x)) % prime for k in range(len(x))]


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(("first", "second"), ["dd", "ff", "fD", "Ff", "fd", "ll"])
def test_convolve_matches_scipy_in_values_and_type(mode, first, second):
    for a_shape, b_shape, axes in (
        (40, 7, None),
        (7, 40, None),
        ((12, 9), (3, 4), None),
        ((5, 30), (1, 4), 1),
        ((30, 5), (4, 5), [0]),
    ):
        a, b = noise(a_shape, first), noise(b_shape, second, seed=1)
        wide = np.result_type(a, b, 1.0)  # SciPy would transform each in its own precision
        expected = scipy.signal.fftconvolve(a.astype(wide), b.astype(wide), mode, axes)
        assert_close(bplg.convolve(a, b, mode, axes), expected)


def test_convolve_wraps_and_shares_one_filter_among_rows(device):
    rows = np.array([[1, 2, 3, 4], [0, 0, 0, 1]], np.float32)
    out = np.empty_like(rows)
    assert bplg.convolve(rows, np.float32([1, 10]), "circular", -1, device=device, out=out) is out
    assert_close(out, np.float32([[41, 12, 23, 34], [10, 0, 0, 1]]))


def test_convolve_matches_scipy_on_random_shapes_with_axes_of_length_one():
    random = np.random.default_rng(15)
    for _ in range(300):
        shapes = np.sort(random.integers(2, 9, (2, random.integers(1, 4))), 0)
        shapes[random.random(shapes.shape) < 0.4] = 1
        a, b = (noise(shape, random.choice([float, complex]), shape) for shape in random.permutation(shapes))
        mode = random.choice(["full", "same", "valid"])
        assert_close(bplg.convolve(a, b, mode), scipy.signal.fftconvolve(a, b, mode))


def test_convolve_only_multiplies_along_an_axis_of_length_one(device):
    y = bplg.convolve([[1e20, 2e20], [1, 2], [3, 4]], [[1, 1]], device=device)
    assert_close(y[1:], np.float64([[1, 3, 2], [3, 7, 4]]))
    assert bplg.convolve([1e20, 1, np.inf], [3], device=device).tolist() == [3e20, 3, np.inf]


def test_a_kernel_with_an_axis_for_each_convolved_one_lies_along_them():
    image, kernel = noise((12, 10, 3)), noise((3, 3), seed=1)
    for axes in ((0, 1), (1, 0), (0, -1), (1, 2)):
        placed = np.expand_dims(kernel, 3 - sum(axis % 3 for axis in axes))
        expected = scipy.signal.convolve(image, placed, "same", "direct")
        assert_close(bplg.convolve(image, kernel, "same", axes), expected)


@pytest.mark.parametrize("mode", ["full", "same", "valid", "circular"])
def test_convolve_takes_scalars_and_empty_input(mode, device):
    product = bplg.convolve(3.0, 2.0, mode, device=device)
    assert (type(product), product) == (np.float64, 6)
    out = np.empty((), complex)
    assert bplg.convolve(3j, 2, mode, out=out) is out
    assert out == 6j
    for a, b in (([], [1, 2]), ([1, 2], []), ([], [])):
        assert_close(bplg.convolve(a, b, mode, device=device), np.empty(0))
    assert bplg.convolve(np.ones((4, 0)), [1, 2], mode, -1).shape == (4, 0)


def test_wht_is_the_hadamard_matrix_times_the_scale(device):
    x = noise((3, 16), np.float32)
    expected = x @ scipy.linalg.hadamard(16, np.float32) / 4
    assert_close(bplg.wht(x, scale=0.25, device=device), expected)


def test_wht_of_a_models_width_is_paleys_matrix_beside_sylvesters(device):
    squares = {root * root % 13 for root in range(1, 13)}
    conference = np.ones((14, 14))
    conference[1:, 1:] = [[1 if (a - b) % 13 in squares else -1 for b in range(13)] for a in range(13)]
    np.fill_diagonal(conference, 0)
    paley = np.kron(conference, [[1, 1], [1, -1]]) + np.kron(np.eye(14), [[1, -1], [-1, -1]])
    x = noise((3, 14336), np.float32)
    expected = paley @ x.reshape(3, 28, 512).astype(np.float64) @ scipy.linalg.hadamard(512)
    assert_close(bplg.wht(x, device=device), expected.reshape(x.shape).astype(np.float32))


def test_wht_pads_promotes_and_takes_several_axes():
    assert bplg.wht([1, 2, 3], 4).tolist() == [6, 2, 0, -4]
    assert bplg.wht([[1, 2], [3, 4]], axis=(0, 1)).tolist() == [[10, -2], [-4, 0]]
    halves = bplg.wht(np.float16([1, 2]))
    assert (halves.dtype, halves.tolist()) == (np.float16, [3, -1])


def test_ntt_is_exact_and_intt_undoes_it(device):
    x = np.random.default_rng(0).integers(0, PRIME, 16, np.uint32)
    spectrum = bplg.ntt(x, PRIME, device=device)
    assert (spectrum.dtype, spectrum.tolist()) == (np.uint32, exact_ntt(x, PRIME, 3))
    assert np.array_equal(bplg.intt(spectrum, PRIME), x)


def test_ntt_takes_a_list_of_integers_of_any_size():
    for values in ([2**63 + 5, 1], [2**70, -1], [np.uint64(2**63 + 1), -1]):
        assert bplg.ntt(values, GOLDILOCKS).tolist() == exact_ntt(values, GOLDILOCKS, 7)


def test_ntt_widens_pads_reduces_and_takes_a_generator():
    assert bplg.ntt([1, 2, 3], GOLDILOCKS, 6).tolist() == exact_ntt([1, 2, 3, 0, 0, 0], GOLDILOCKS, 7)
    assert bplg.ntt(np.int8([-1, 2, 3, 4]), PRIME).tolist() == exact_ntt([-1, 2, 3, 4], PRIME, 3)
    assert bplg.ntt(np.int32([-1, 2]), 3221225473).tolist() == [1, 3221225470]
    assert bplg.ntt([1, 2, 3, 4], 17, generator=5).tolist() == exact_ntt([1, 2, 3, 4], 17, 5)


@pytest.mark.parametrize("dtype", "?bBhiIlLefdD")
def test_scan_is_cumsum(dtype):
    x = (noise((5, 37), int) % 5).astype(dtype)
    assert np.array_equal(bplg.scan(x), np.cumsum(x, -1))
    assert np.array_equal(bplg.scan(x, (0, 1)), np.cumsum(np.cumsum(x, 0), 1))
    assert bplg.scan(x).dtype == np.cumsum(x).dtype


@pytest.mark.parametrize("dtype", "bBhHiI")
def test_sums_of_integers_widen(device, dtype):
    limits = np.iinfo(dtype)
    x = np.random.default_rng(0).integers(limits.min, limits.max, (3, 20), dtype, endpoint=True)
    x[0] = limits.max
    assert bplg.scan(x, device=device).tolist() == np.cumsum(x.astype(object), -1).tolist()


@pytest.mark.parametrize("dtype", "?bBhHiIlLdD")
def test_dtype_or_out_gives_the_type_of_the_sums(dtype):
    x = np.random.default_rng(0).integers(-(2**31), 2**31, (3, 20), np.int32)
    x[:, :2] = 0
    expected = np.cumsum(x, -1, dtype)
    out = np.empty(x.shape, dtype)
    assert bplg.scan(x, dtype=dtype, out=out) is out
    results = [out, bplg.scan(x, dtype=dtype), bplg.scan(x, dtype=expected.dtype.type)]
    if dtype != "?":
        results.append(bplg.scan(x, out=np.empty_like(out)))
    for result in results:
        assert (result.dtype, result.tolist()) == (expected.dtype, expected.tolist())


def test_scan_in_place_keeps_the_type():
    x = np.int32([2**30] * 3)
    assert bplg.scan(x, out=x).tolist() == [2**30, -(2**31), -(2**30)]


@pytest.mark.parametrize("dtype", "?bBhiIlLefd")
def test_sort_is_numpys_and_keeps_the_type(dtype):
    x = noise((37, 5), dtype)
    if dtype in "efd":
        x[3] = np.nan
    result = bplg.sort(x, 0)
    assert result.dtype == x.dtype
    assert np.array_equal(result, np.sort(x, 0), equal_nan=True)
    assert bplg.sort(x, 0, out=x) is x
    assert np.array_equal(x, result, equal_nan=True)


def test_scan_and_sort_run_on_the_gpu(gpu):
    x = noise((3, 20), np.int32)
    assert np.array_equal(bplg.scan(x, device=gpu), np.cumsum(x, -1))
    assert np.array_equal(bplg.sort(x, device=gpu), np.sort(x))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: bplg.convolve([1], [1], "wrap"), ValueError, "mode"),
        (lambda: bplg.convolve([[1]], [1]), ValueError, "which axes"),
        (lambda: bplg.convolve([1], [2], axes=()), ValueError, "at least 1 axis"),
        (lambda: bplg.convolve(np.ones((4, 4)), [1, 2], axes=(0, 1)), ValueError, "ambiguous"),
        (lambda: bplg.convolve(np.ones((4, 3, 3)), np.ones((3, 3)), axes=0), ValueError, "ambiguous"),
        (lambda: bplg.convolve(np.ones((2, 4)), np.ones((3, 4)), axes=1), ValueError, "broadcast"),
        (lambda: bplg.wht([1, 2, 3]), ValueError, "power of two"),
        (lambda: bplg.ntt([1.0, 2.0], 17), TypeError, "integers"),
        (lambda: bplg.ntt([1, 2], 15), ValueError, "prime"),
        (lambda: bplg.ntt([1, 2], -17), ValueError, "modulus"),
        (lambda: bplg.ntt([1, 2, 3], 17), ValueError, "divide"),
        (lambda: bplg.ntt([1, -2], GOLDILOCKS), ValueError, "negative"),
        (lambda: bplg.scan([1, 2], 1), ValueError, "dimension"),
        (lambda: bplg.scan([0.5], out=np.empty(1, int)), TypeError, "int64 cannot hold"),
        (lambda: bplg.scan([1j], dtype=float), TypeError, "float64 cannot hold"),
        (lambda: bplg.scan([1], dtype=object), TypeError, "cannot be object"),
        (lambda: bplg.scan([1], dtype="f4", out=np.empty(1)), TypeError, "out must hold float32"),
        (lambda: bplg.scan([1], out=[0]), TypeError, "out must be an array"),
        (lambda: bplg.sort([1j]), TypeError, "no order"),
        (lambda: bplg.sort(np.array(["2020", "2019"], "M8[Y]")), TypeError, "datetime64"),
        (lambda: bplg.sort([2**70 + 1, 2**70]), TypeError, "64 bits"),
        (lambda: bplg.scan(["1", "2"]), TypeError, "numbers"),
        (lambda: bplg.ntt([2**70, 0.5], 17), TypeError, "object"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(call, error, words):
    with pytest.raises(error, match=words) as raised:
        call()
    assert "\n" not in str(raised.value)
