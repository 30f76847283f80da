"""No function drops a mask, or rounds an integer, on the way from its arguments to the library."""

import collections
import functools

import numpy as np
import pytest
import scipy.fft

import bplg

TRANSFORMS = [name for name in bplg.fft.__all__ if name.rstrip("2n").endswith(("fft", "dct", "dst", "dht"))]
ONES = np.ones((2, 4))

# Each takes an array of shape (2, 4), and makes floats of integers.
FLOATING = {name: getattr(bplg.fft, name) for name in TRANSFORMS} | {
    "wht": bplg.wht,
    "signal": lambda x, **out: bplg.convolve(x, ONES, "same", **out),
    "filter": lambda x, **out: bplg.convolve(ONES * 1j, x, **out),
    "lower": lambda x, **out: bplg.solve_tridiagonal(x, 2.0**70, 1, ONES, **out),
    "diagonal": lambda x, **out: bplg.solve_tridiagonal(0, x, 0, ONES, return_status=True, **out)[0],
    "upper": lambda x, **out: bplg.solve_tridiagonal(1j, 2.0**70, x, ONES, **out),
    "rhs": lambda x, **out: bplg.solve_tridiagonal(1, 4, 1, x, **out),
}
ALL = FLOATING | {
    "ntt": functools.partial(bplg.ntt, modulus=17),
    "intt": functools.partial(bplg.intt, modulus=17),
    "scan": bplg.scan,
    "sort": bplg.sort,
}


class Variable:
    """As a file's variable, which becomes a masked array when it is read."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


@pytest.mark.parametrize("name", ALL)
def test_masked_elements_are_refused_wherever_they_are(name):
    x = np.ma.masked_equal([[3, -999, 1, 2], [4, 5, 6, 7]], -999)
    mixed = [x[0], x[1].astype(np.uint64)]
    nested = tuple(list(row) for row in x)
    for given in (x, list(x), mixed, collections.deque(x), nested, Variable(x), list(map(Variable, x))):
        with pytest.raises(bplg.ArgumentError, match=r"masked.*fill"):
            ALL[name](given)
    expected = ALL[name](x.filled(1))
    with pytest.raises(bplg.ArgumentError, match="masked"):
        ALL[name](x.filled(1), out=np.ma.array(expected, mask=True))
    assert np.array_equal(ALL[name](np.ma.array(x.filled(1), mask=False)), expected)


def test_a_masked_number_is_refused():
    for masked in (np.ma.masked, np.ma.array(2.0, mask=True)):
        with pytest.raises(bplg.ArgumentError, match="masked"):
            bplg.solve_tridiagonal(1, 4, 1, [1, 2], shift=masked)
        with pytest.raises(bplg.ArgumentError, match="masked"):
            bplg.convolve(masked, 2)


def test_a_shift_moves_the_mask_too():
    x = np.ma.masked_equal([3, -999, 1], -999)
    assert bplg.fft.fftshift(x).tolist() == [1, 3, None]
    assert bplg.fft.ifftshift(x).tolist() == [None, 1, 3]
    with pytest.raises(bplg.ArgumentError, match="masked"):
        bplg.fft.fftshift([x, x])


def test_as_scipys_back_end_it_refuses_a_mask_and_declines_what_it_would_round():
    with scipy.fft.set_backend(bplg.fft), pytest.raises(bplg.ArgumentError, match="masked"):
        scipy.fft.fft(np.ma.masked_equal([3, -999], -999))
    with scipy.fft.set_backend(bplg.fft, only=True), pytest.raises(NotImplementedError):
        scipy.fft.fft([2**53 + 1, 2**53])


@pytest.mark.parametrize("name", FLOATING)
def test_integers_become_floats_only_if_none_is_rounded(name):
    exact = np.array([[2**53 + 2, 2**53, -(2**62), 1], [1, 2, 3, -(2**63)]])
    assert np.array_equal(FLOATING[name](exact), FLOATING[name](exact.astype(float)))
    rows = [[2**53 + 1, 2**53, 1, 1], [1, 2, 3, 4]]
    for given in (rows, np.array(rows, ">i8"), np.uint64(rows), -np.int64(rows), [rows[0], [0.5] * 4]):
        with pytest.raises(bplg.ArgumentError, match=r"float64 would round.*convert"):
            FLOATING[name](given)


def test_exactly_the_integers_that_a_float_holds_pass():
    random = np.random.default_rng(15)
    values = [int(random.integers(2**53, 2**55)) >> int(random.integers(3)) for _ in range(60)]
    values = [value << int(random.integers(14)) for value in values] + [2**63 - 1, 2**64 - 1, 2**63]
    for value in values + [-value for value in values]:
        calls = [
            lambda v=value: bplg.fft.dht([v])[0],
            lambda v=value: bplg.fft.dht([[v], [-1]])[0, 0],
            lambda v=value: bplg.fft.dht(np.array([v], object))[0],
            lambda v=value: bplg.solve_tridiagonal(0, 0, 0, [float(v)], shift=v)[0] * float(v),
        ]
        for call in calls:
            if float(value) == value:
                assert call() == pytest.approx(value, rel=2e-15)
            else:
                with pytest.raises(bplg.ArgumentError, match="would round"):
                    call()


def test_the_solvers_numbers_must_fit_its_precision():
    rhs = np.float32([2**24])
    assert bplg.solve_tridiagonal(0, 2**24, False, rhs).tolist() == [1]
    assert bplg.solve_tridiagonal(0, 2.0**24 + 1, 0, rhs).tolist() == [1]
    for number in (2**24 + 1, np.int32(2**24 + 1), np.array(2**24 + 1), 2**200, 10**400):
        with pytest.raises(bplg.ArgumentError, match="float32 would round"):
            bplg.solve_tridiagonal(0, number, 0, rhs)


def test_a_list_of_integers_stays_exact_or_is_refused():
    assert bplg.sort([2**63 + 1, 2**63, 1]).tolist() == [1, 2**63, 2**63 + 1]
    assert bplg.sort(range(2**63 + 1, 2**63 - 2, -1)).tolist() == [2**63 - 1, 2**63, 2**63 + 1]
    assert bplg.scan([2**63, 1]).tolist() == [2**63, 2**63 + 1]
    assert bplg.sort([1e300, np.inf, 2**60, -1]).tolist() == [-1, 2**60, 1e300, np.inf]
    for function in (bplg.sort, bplg.scan, bplg.fft.fftshift):
        for values in ([2**63 + 1, -1], [np.int64(2**53 + 1), 0.5], [2**53 + 1, np.nan]):
            with pytest.raises(bplg.ArgumentError, match="would round"):
                function(values)
