"""solve_tridiagonal, beside dense matrices and known answers."""

import numpy as np
import pytest
from support import assert_close, noise

import bplg

SINGULAR = ([1], [1, 1], [1], [1, 2])


def assert_solves(lower, diagonal, upper, rhs, x):
    """The library's bound on the residual of periodic systems, whose rows lie along the last axis."""
    wide = x.astype(np.clongdouble)
    residual = lower * np.roll(wide, 1, -1) + diagonal * wide + upper * np.roll(wide, -1, -1) - rhs
    norm = np.max(np.abs(lower) + np.abs(diagonal) + np.abs(upper))
    assert np.abs(residual).max() <= 16 * np.finfo(x.dtype).eps * (norm * np.abs(x).max() + np.abs(rhs).max())


@pytest.mark.parametrize(
    ("system", "options", "answer"),
    [
        (([1], [2, 3], [1], [4, 7]), {}, [1, 2]),
        (([], [2], [], [6]), {}, [3]),
        (([1, 1, 1], [0, 0, 0, 0], [1, 1, 1], [2, 4, 6, 3]), {}, [1, 2, 3, 4]),
        (([np.nan, 1, 1], [2, 2, 2], [1, 1, np.nan], [4, 8, 8]), {}, [1, 2, 3]),
        ((1, 4, 2, [11, 15, 16]), {"periodic": True}, [1, 2, 3]),
        ((1, np.array(1), 1, [4, 8, 8]), {"shift": np.float32(1)}, [1, 2, 3]),
    ],
)
def test_small_systems_have_their_known_answers(system, options, answer):
    assert_close(bplg.solve_tridiagonal(*system, **options), np.array(answer, float))


@pytest.mark.parametrize("method", ["auto", "qr", "thomas", "cr", "pcr", "wang_mou", "ladner_fischer"])
def test_each_method_solves_a_batch(method):
    lower, upper, rhs = (noise((5, 33), seed=seed) for seed in range(3))
    lower[:, 0] = upper[:, -1] = 0
    assert_solves(lower, 9, upper, rhs, bplg.solve_tridiagonal(lower, 9, upper, rhs, method=method))


def test_one_dimensional_diagonals_lie_along_the_axis_and_a_shift_across_it(device):
    diagonal, shift = np.arange(4, 10, dtype=np.float32), np.abs(noise((6, 6), np.float32))
    rhs = noise((6, 6, 6), np.float32)
    x = bplg.solve_tridiagonal(-1, diagonal, 2, rhs, axis=0, periodic=True, shift=shift, device=device)
    assert_solves(-1, diagonal + shift[..., None], 2, np.moveaxis(rhs, 0, -1), np.moveaxis(x, 0, -1))


@pytest.mark.parametrize(
    ("lower", "diagonal", "right", "result"),
    [(1.0, "f", "f", "f"), (1, "d", "f", "d"), (1, "f", "F", "F"), (1, "F", "d", "D"), (1j, "f", "f", "F")]
    + [(np.ones(8, "F"), "f", "e", "F"), (1, "b", "f", "d"), (1, ">f4", "e", "f")],
)
def test_arrays_set_the_precision_and_numbers_do_not(lower, diagonal, right, result):
    diagonal, rhs = np.full(8, 5, diagonal), noise((2, 8), right)
    x = bplg.solve_tridiagonal(lower, diagonal, 2, rhs, periodic=True)
    assert x.dtype == result
    assert_solves(lower, diagonal.astype(complex), 2, rhs, x)


def test_solves_in_place_and_takes_an_empty_batch():
    rhs = np.array([4.0, 8, 8])
    assert bplg.solve_tridiagonal(1, 2, 1, rhs, out=rhs) is rhs
    assert_close(rhs, np.array([1.0, 2, 3]))
    assert bplg.solve_tridiagonal(1, 2, 1, np.ones((0, 5))).shape == (0, 5)


def test_a_failed_system_raises_and_is_named():
    with pytest.raises(np.linalg.LinAlgError, match="the system is singular"):
        bplg.solve_tridiagonal(*SINGULAR)
    with pytest.raises(np.linalg.LinAlgError, match="too hard for thomas"):
        bplg.solve_tridiagonal(1, 1e-8, 1, np.linspace(1, 2, 4), method="thomas")
    rhs = np.ones((2, 3, 4))
    rhs[1, 2, 0] = np.inf
    with pytest.raises(np.linalg.LinAlgError, match=r"system \[1, 2\] .* not finite"):
        bplg.solve_tridiagonal(1, 4, 1, rhs)


def test_an_ill_conditioned_system_warns_at_the_callers_line():
    with pytest.warns(bplg.IllConditionedWarning) as caught:
        x = bplg.solve_tridiagonal(-1, [1, 2, 1], -1, [1, 0, -1])
    assert caught[0].filename == __file__
    assert_close(np.diff(x), np.array([-1.0, -1]))


def test_return_status_neither_raises_nor_warns():
    diagonal = [[2, 3], [1, 1], [1, 1], [2, np.nan]]
    rhs = [[4, 7], [2, 2], [1, 2], [1, 1]]
    x, status = bplg.solve_tridiagonal(1, diagonal, 1, rhs, return_status=True)
    assert (status.dtype, status.tolist()) == (np.int32, [0, 1, 2, 3])
    assert_close(x[0], np.array([1.0, 2]))
    assert bplg.solve_tridiagonal(*SINGULAR, return_status=True)[1].shape == ()


@pytest.mark.parametrize(
    ("system", "options", "error", "words"),
    [
        ((1, [1, 2, 3], 1, [1, 2]), {}, ValueError, "diagonal"),
        ((1, 4, 1, [1, 2]), {"method": "lu"}, ValueError, "thomas"),
        ((1, 4, 1, [1, 2]), {"axis": 1}, IndexError, "axis 1"),
        ((1, 4, 1, np.ones((3, 2))), {"shift": [1, 2]}, ValueError, "shift"),
        ((1, 4, 1, np.ones(2, np.longdouble)), {}, TypeError, "long double"),
        ((None, 4, 1, [1, 2]), {}, TypeError, "numbers"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(system, options, error, words):
    with pytest.raises(error, match=words) as raised:
        bplg.solve_tridiagonal(*system, **options)
    assert "\n" not in str(raised.value)
