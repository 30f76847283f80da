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


def test_wht_is_the_hadamard_matrix_times_the_scale(device):
    x = noise((3, 16), np.float32)
    expected = x @ scipy.linalg.hadamard(16, np.float32) / 4
    assert_close(bplg.wht(x, scale=0.25, device=device), expected)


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
    for values in ([2**63 + 5, 1], [2**70, -1]):
        total, difference = sum(values) % GOLDILOCKS, (values[0] - values[1]) % GOLDILOCKS
        assert bplg.ntt(values, GOLDILOCKS).tolist() == [total, difference]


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
    assert bplg.scan(x).dtype == (np.int64 if dtype in "?bBh" else dtype)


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
        (lambda: bplg.convolve(1, 2), ValueError, "at least 1 axis"),
        (lambda: bplg.convolve(np.ones((2, 4)), np.ones((3, 4)), axes=1), ValueError, "broadcast"),
        (lambda: bplg.wht([1, 2, 3]), ValueError, "power of two"),
        (lambda: bplg.ntt([1.0, 2.0], 17), TypeError, "integers"),
        (lambda: bplg.ntt([1, 2], 15), ValueError, "prime"),
        (lambda: bplg.ntt([1, 2], -17), ValueError, "modulus"),
        (lambda: bplg.ntt([1, 2, 3], 17), ValueError, "divide"),
        (lambda: bplg.ntt([1, -2], GOLDILOCKS), ValueError, "negative"),
        (lambda: bplg.scan([1, 2], 1), ValueError, "dimension"),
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
