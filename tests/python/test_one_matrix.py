"""One matrix with many right-hand sides: within a call, and kept by factor_tridiagonal."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hard_systems import (
    assert_none,
    assert_statuses_are_true,
    batch,
    errors,
    hard,
    singular,
    well_conditioned,
)
from support import assert_close, noise

import bplg

COUNT = 70  # more than a panel of any processor, and no multiple of one


def right_hand_sides(matrix, dtype, random):
    """Noise, impulses, those of sparse solutions, zeros, and any of them near either end of the range."""
    n = matrix.shape[-1]
    limits = np.finfo(dtype)
    rhs = random.uniform(-1, 1, (COUNT, n)) * abs(matrix).max(0)
    rhs[1::4] *= random.random((len(rhs[1::4]), n)) < 2 / n
    sparse = (random.random((len(rhs[2::4]), n)) < 3 / n) * 1.0
    rhs = rhs.astype(dtype)
    rhs[2::4] = matrix[0] * np.roll(sparse, 1, 1) + matrix[1] * sparse + matrix[2] * np.roll(sparse, -1, 1)
    with np.errstate(over="ignore", invalid="ignore"):
        rhs[-12:] *= 2.0 ** np.linspace(limits.minexp - 10, limits.maxexp - 2, 12)[:, None]
    rhs[3] = 0
    return rhs


def matrices(family, n, random, dtype, **options):
    names, system = batch(family, n, random, dtype, **options)
    return zip(names[::3], np.swapaxes(system[:3, ::3], 0, 1))


def solve_all(matrix, rhs, *, kept, axis, in_place, periodic, device="cpu"):
    given = np.array(np.moveaxis(rhs, -1, axis), order="C")
    options = {"return_status": True, "out": given if in_place else None, "device": device}
    if kept:
        x, status = bplg.factor_tridiagonal(*matrix, periodic=periodic).solve(given, axis, **options)
    else:
        x, status = bplg.solve_tridiagonal(*matrix, given, axis=axis, periodic=periodic, **options)
    return np.moveaxis(x, axis, -1), status


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("dtype", "fdFD")
def test_every_right_hand_side_of_any_matrix_keeps_the_contract(dtype, periodic):
    random = np.random.default_rng(1)
    for n, span in (1, 0), (2, 0), (3, 20), (7, 0), (65, 0), (65, 10), (300, 0):
        if periodic and n < 3:
            continue
        for name, matrix in matrices(hard(n, random), n, random, dtype, periodic=periodic, span=span):
            rhs = right_hand_sides(matrix, dtype, random)
            kept, axis, in_place = random.integers(2, size=3)
            x, status = solve_all(matrix, rhs, kept=kept, axis=axis, in_place=in_place, periodic=periodic)
            names = np.full(COUNT, name)
            assert_statuses_are_true(names, (*matrix, rhs), x, status, n, span, kept, axis, in_place)
            alone = [*np.repeat(matrix[:, None], COUNT, 1), rhs]
            unshared = bplg.solve_tridiagonal(*alone, periodic=periodic, return_status=True)[1]
            assert_none(names, (unshared == 0) & ~(errors(alone, x)[0] <= 32), n, span)


@pytest.mark.parametrize("periodic", [False, True])
def test_kept_factors_solve_a_regular_matrix_and_know_a_singular_one(device, periodic):
    random = np.random.default_rng(2)
    for n in (16,) if device != "cpu" else (3, 16, 300):
        options = {
            "kept": True,
            "axis": periodic * 1,
            "in_place": periodic,
            "periodic": periodic,
            "device": device,
        }
        rhs = noise((COUNT, n), np.float32)
        for name, matrix in matrices(well_conditioned(n, random), n, random, "f", periodic=periodic):
            x, status = solve_all(matrix, rhs, **options)
            assert not status.any(), name
            assert errors((*matrix, rhs), x)[0].max() <= 32, name
        for name, matrix in matrices(
            singular(n, random, periodic), n, random, "f", periodic=periodic, exact=True
        ):
            consistent = matrix[0] * np.roll(rhs, 1, 1) + matrix[1] * rhs + matrix[2] * np.roll(rhs, -1, 1)
            assert solve_all(matrix, consistent, **options)[1].all(), name


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("shape", [(3, 40, 200), (3, 200, 40, 1), (3, 2, 5000)])
@pytest.mark.parametrize("dtype, diagonal", [("f", 2.5), ("d", 2.5), ("D", 2.5), ("D", 2.5 + 1j)])
def test_a_right_hand_side_that_fails_changes_no_bit_of_the_others(shape, periodic, dtype, diagonal):
    axis = 2 if len(shape) == 4 else 1
    rhs = noise(shape, dtype)
    expected = bplg.solve_tridiagonal(-1, diagonal, -1, rhs, axis=axis, periodic=periodic)
    lines, expected = np.moveaxis(rhs, axis, -1), np.moveaxis(expected, axis, -1)
    spoilt = np.random.default_rng(3).random(lines.shape[:-1]) < 0.01
    lines[spoilt, 1] = np.nan
    status = bplg.solve_tridiagonal(
        -1, diagonal, -1, rhs, axis=axis, periodic=periodic, out=rhs, return_status=True
    )[1]
    np.testing.assert_array_equal(status, 3 * spoilt)
    np.testing.assert_array_equal(lines[~spoilt], expected[~spoilt])
    assert np.isnan(lines[spoilt]).all()


@pytest.mark.parametrize("dtype", "dD")
def test_each_plane_may_have_a_matrix_of_its_own_in_a_halo(dtype):
    diagonal, shift = 4 + noise((3, 9, 1)) / 4, np.arange(3.0)[:, None]
    rhs = noise((5, 11, 52), dtype)[1:-1, 1:-1, -2:0:-1]
    expected = bplg.solve_tridiagonal(1, diagonal + np.zeros(50), 2, rhs, axis=1, shift=shift)
    assert_close(bplg.solve_tridiagonal(1, diagonal, 2, rhs, axis=1, shift=shift), expected)
    assert_close(bplg.factor_tridiagonal(1, diagonal, 2, shift=shift).solve(rhs, 1), expected)


def test_a_call_factors_only_a_matrix_that_many_share():
    def passes(diagonal, rhs):
        return bplg.plan(bplg.solve_tridiagonal, -1, diagonal, -1, rhs).explain()

    assert "substitution" in passes(np.full(8, 4.0), np.ones((64, 8)))
    assert "substitution" not in passes(np.full(8, 4.0), np.ones((2, 8)))
    assert "substitution" not in passes(np.full((64, 8), 4.0), np.ones((64, 8)))


def test_factors_own_their_matrix_and_take_any_type_axis_and_thread():
    diagonal = np.array([2, 3, 4], np.float32)
    factors = bplg.factor_tridiagonal([1, 1], diagonal, 1.0)
    diagonal[:] = np.nan
    x, rhs = np.array([1.0, 2, 3]), np.array([4.0, 10, 14])
    assert_close(factors.solve(rhs), x)
    assert_close(factors.solve(1j * rhs), 1j * x)
    assert_close(pickle.loads(pickle.dumps(factors)).solve(rhs), x)
    with ThreadPoolExecutor(4) as pool:
        for k, result in enumerate(
            pool.map(lambda k: factors.solve(np.outer(rhs, np.ones(k)), 0), range(40))
        ):
            assert_close(result, np.outer(x, np.ones(k)))
    assert bplg.factor_tridiagonal(1, np.full(3, 4, "f"), 1).solve(rhs.astype("f")).dtype == np.float32


def test_factors_report_as_a_call_does():
    with pytest.raises(bplg.ArgumentError, match="upper has length 2, but a system of 4 rows needs 4 or 3"):
        bplg.factor_tridiagonal(1, np.ones(4), np.ones(2))
    with pytest.raises(bplg.ArgumentError, match="periodic system of 4 rows needs 4"):
        bplg.factor_tridiagonal(np.ones(3), np.ones(4), 1, periodic=True)
    factors = bplg.factor_tridiagonal(-1, [1, 2, 1], -1)
    with pytest.raises(bplg.ArgumentError, match="diagonal has length 3"):
        factors.solve(np.ones(5))
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        factors.solve([1, 1, 1])
    with pytest.warns(bplg.IllConditionedWarning) as caught:
        factors.solve([1, 0, -1])
    assert caught[0].filename == __file__
