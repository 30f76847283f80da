"""The solvers' contract as seeded properties. LAPACK and rational arithmetic are the oracles."""

import numpy as np
import pytest
from hard_systems import (
    assert_none,
    assert_statuses_are_true,
    batch,
    errors,
    exact_solution,
    hard,
    lapack_error,
    singular,
    well_conditioned,
)
from support import FULL

import bplg

UNPIVOTED = ["thomas", "cr", "pcr", "wang_mou", "ladner_fischer"]


def solve(system, **options):
    return bplg.solve_tridiagonal(*system, return_status=True, **options)


def problems(device, dtypes="fdFD", lengths=(1, 2, 3, 5, 16, 65, 300)):
    """Yields n, a type and a span of scales. On a GPU each length and type is two kernels."""
    if device != "cpu":
        lengths, dtypes = ((1, 3, 16, 65), dtypes) if FULL else ((16,), dtypes[:1])
    for n in lengths:
        for dtype in dtypes:
            spans = [0, 20] + [200] * (np.finfo(dtype).bits == 64)
            for span in spans * (10 if FULL and device == "cpu" else 1):
                yield n, dtype, span


@pytest.mark.parametrize("method", ["auto", "qr"])
def test_it_is_accurate_wherever_lapack_is(device, method):
    random = np.random.default_rng(1)
    for n, dtype, span in problems(device):
        names, system = batch(hard(n, random), n, random, dtype, span=span)
        x, status = solve(system, device=device, method=method)
        assert_statuses_are_true(names, system, x, status, n, dtype, span)
        lapack = np.array([lapack_error(one) for one in np.swapaxes(system, 0, 1)])
        assert (lapack <= 4).mean() > 0.3
        assert_none(names, (lapack <= 4) & ~(errors(system, x)[0] <= 32), n, dtype, span)


def test_the_status_of_a_hard_periodic_system_is_true(device):
    random = np.random.default_rng(2)
    for n, dtype, span in problems(device, lengths=(3, 5, 16, 65, 300)):
        names, system = batch(hard(n, random), n, random, dtype, periodic=True, span=span)
        x, status = solve(system, device=device, periodic=True)
        assert_statuses_are_true(names, system, x, status, n, dtype, span)
        assert (errors(system, x)[0] <= 32).mean() > 0.75


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("method", ["auto", "qr"])
def test_a_well_conditioned_system_is_solved_in_any_units(device, method, periodic):
    random = np.random.default_rng(3)
    for n, dtype, span in problems(device, lengths=(3, 5, 16, 65, 300)):
        names, system = batch(
            well_conditioned(n, random), n, random, dtype, periodic=periodic, span=min(span, 20)
        )
        x, status = solve(system, device=device, method=method, periodic=periodic)
        assert_none(names, status != 0, n, dtype, span)
        assert_statuses_are_true(names, system, x, status, n, dtype, span)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("method", ["auto", "qr", *UNPIVOTED])
def test_a_singular_matrix_never_gets_status_0(device, method, periodic):
    if device != "cpu" and not FULL and method not in ("auto", "pcr"):
        pytest.skip("BPLG_TEST_FULL=1 runs it")
    random = np.random.default_rng(4)
    for n, dtype, span in problems(device, lengths=(2, 3, 5, 16, 65, 300, 2000)):
        names, system = batch(
            singular(n, random, periodic), n, random, dtype, periodic=periodic, span=span, exact=True
        )
        assert_none(
            names, solve(system, device=device, method=method, periodic=periodic)[1] == 0, n, dtype, span
        )


@pytest.mark.parametrize("periodic", [False, True])
def test_small_systems_agree_with_rational_arithmetic(periodic):
    random = np.random.default_rng(5)
    unsolvable = solved = 0
    for n in range(3 if periodic else 1, 8):
        matrices = [("", *random.integers(-3, 4, (3, n))) for _ in range(80)]
        _, system = batch(matrices, n, random, float, periodic=periodic, span=30)
        for one, x, status in zip(np.swapaxes(system, 0, 1), *solve(system, periodic=periodic)):
            exact = exact_solution(one)
            unsolvable += exact is None
            columns = [exact_solution([*one[:3], unit]) for unit in np.eye(n)]
            assert status in ((1, 2) if any(column is None for column in columns) else (0,)), one
            if status == 0:
                # The error is at most |A⁻¹| ω (|A||x| + |b|).
                terms = abs(one[:3] * [np.roll(x, 1), x, np.roll(x, -1)]).sum(0) + abs(one[3])
                assert (abs(x - exact) <= 33 * 2.0**-52 * (terms @ np.abs(columns)) + 1e-280).all(), one
                solved += 1
    assert min(unsolvable, solved) > 50


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("method", UNPIVOTED)
def test_an_unpivoted_method_gives_a_true_status(device, method, periodic):
    if device != "cpu" and not FULL and (periodic or method not in ("thomas", "pcr")):
        pytest.skip("BPLG_TEST_FULL=1 runs it")
    random = np.random.default_rng(6)
    for n, dtype, span in problems(device, lengths=(3, 5, 16, 65, 300)):
        names, system = batch(hard(n, random), n, random, dtype, periodic=periodic, span=span)
        x, status = solve(system, device=device, method=method, periodic=periodic)
        assert_none(names, (status <= 1) & ~(errors(system, x)[0] <= 1024), n, dtype, span)
        assert not x[status == 2].any()
        if span == 0:
            assert_none(names, np.isin(names, ["diagonal 64", "(-1, 4, -1)"]) & (status != 0), n, dtype)


@pytest.mark.parametrize("method", ["auto", *UNPIVOTED])
def test_a_tiny_matrix_is_solved(method):
    one, rhs = np.float32(2.0**-120), np.ones(16, np.float32)
    x = bplg.solve_tridiagonal(-one, 4 * one, -one, one * rhs, method=method)
    np.testing.assert_allclose(x, bplg.solve_tridiagonal(-1, 4, -1, rhs), rtol=1e-6)


def test_unknowns_may_be_in_different_units(device):
    lower, diagonal, upper, rhs = np.outer([-1, 4, -1, 1], np.ones(16)).astype(np.float32)
    diagonal[0] *= 2.0**33
    lower[1] *= 2.0**33
    x = bplg.solve_tridiagonal(lower, diagonal, upper, rhs, device=device)
    assert x[1] == pytest.approx(0.464102, rel=2e-6)
    np.testing.assert_allclose(
        bplg.solve_tridiagonal([1], [2, 2e-20], [1e-20], [3, 3]), [1, 1e20], rtol=1e-15
    )


@pytest.mark.parametrize("method", ["auto", "qr"])
def test_a_growing_solution_is_kept_and_flagged_once_it_hides_the_right_hand_side(method):
    for n, expected in (40, 0), (64, 1), (1000, 1), (1100, 3):
        x, status = solve((-2, 1, 0, np.ones(n)), method=method)
        assert status == expected
        if expected < 3:
            np.testing.assert_allclose(x, 2.0 ** np.arange(1, n + 1) - 1, rtol=1e-13)


def with_first_pivots(pivots, n):
    """For each pivot, the system (1, 3, 1) with ones on the right."""
    system = np.ones((4, len(pivots), n)) * np.reshape([1, 3, 1, 1], (4, 1, 1))
    system[1, :, 0] = pivots
    system[0, :, 0] = system[2, :, -1] = 0
    return system


def test_one_large_row_hides_no_error_in_the_others():
    system = with_first_pivots([3e-7] * 8, 64)
    exact = exact_solution(system[:, 0])
    system[..., -1] *= 2.0**20
    assert abs(bplg.solve_tridiagonal(*system) - exact).max() <= 1e-15 * abs(exact).max()


@pytest.mark.parametrize("dtype", "dD")
def test_a_tiny_pivot_costs_no_digits(dtype):
    system = with_first_pivots(np.r_[np.linspace(3e-7, 6e-7, 40), np.geomspace(1e-30, 1e-7, 20)], 16)
    exact = np.array([exact_solution(one) for one in np.swapaxes(system, 0, 1)])
    x = bplg.solve_tridiagonal(*system * (1 if dtype == "d" else 1j))
    assert (abs(x - exact).max(-1) <= 1e-15 * abs(exact).max(-1)).all()


def test_scaling_one_row_changes_no_bit_of_the_solution():
    system = with_first_pivots(np.linspace(3e-7, 6e-7, 40), 64)
    unscaled = bplg.solve_tridiagonal(*system)
    system[..., -1] *= 2.0**20
    x = bplg.solve_tridiagonal(*system)
    np.testing.assert_array_equal(x, unscaled)
    assert errors(system, x)[0].max() <= 4


@pytest.mark.parametrize("n", [200, 30_000])
def test_thomas_is_accurate_where_the_solution_dies_away(n):
    distance = np.arange(n) - np.arange(0, 200, 7)[:, None] - (n - 200) // 2
    for dtype, rhs in ("d", np.exp(-(distance**2) / 20)), ("f", 1e6 * (distance == 0)):
        for periodic in (False, True) if dtype == "f" else (False,):
            assert not solve((1, 5, 1, rhs.astype(dtype)), method="thomas", periodic=periodic)[1].any()


@pytest.mark.parametrize("method", ["auto", "qr", *UNPIVOTED])
def test_a_long_complex_system_is_as_sound_as_a_real_one(method):
    z = 1 + 1j
    for dtype in "FD":
        rhs = np.random.default_rng(7).normal(size=(8, 1024)).astype(dtype)
        for system in (-50 * z, 1 + 100 * z, -50 * z, rhs), (-z, 2.05 * z, -z, rhs):
            assert not solve(system, method=method)[1].any()
        if method not in UNPIVOTED:
            assert not solve((z, -1.5 * z, z, rhs), method=method)[1].any()


@pytest.mark.parametrize("method", ["auto", "qr", "thomas", "pcr"])
def test_a_nan_in_one_part_of_a_complex_number_is_found(device, method):
    if device != "cpu" and method != "auto":
        pytest.skip("the check is the same on either device")
    rhs = np.array([[1, complex(1, np.nan), 1], [1, complex(np.nan, 1), 1], [0, complex(0, np.nan), 0]])
    assert solve((-1, 4, -1, rhs), device=device, method=method)[1].tolist() == [3, 3, 3]


@pytest.mark.parametrize("matrix", [(-1, 1, 0), (-1, 0, 1), (1, 0, 1)])
def test_a_long_recurrence_is_accurate_where_it_crosses_zero(matrix):
    n = 30_000
    rhs = np.sin(np.linspace(0, np.arange(10, 26), n, axis=1)).astype(np.float32)
    x, status = solve((*matrix, rhs))
    lower, diagonal, upper = np.outer(matrix, np.ones(n))
    lower[0] = upper[-1] = 0
    assert (status <= 1).all()
    assert (errors((lower, diagonal, upper, rhs), x)[0] <= 32).all()


@pytest.mark.parametrize("dtype", "fd")
@pytest.mark.parametrize("matrix", [(1, 4, 1), (-0.3, 1.6, -0.3), (0.25, 1, 0.25)])
def test_a_periodic_solution_may_be_zero_outside_a_box(matrix, dtype):
    for n, width in (128, 1), (128, 9), (1024, 3):
        box = ((np.arange(n) - np.arange(n)[:, None]) % n < width).astype(dtype)
        rhs = matrix[0] * np.roll(box, 1, 1) + matrix[1] * box + matrix[2] * np.roll(box, -1, 1)
        x, status = solve((*matrix, rhs), periodic=True)
        assert not status.any()
        assert abs(x - box).max() <= 16 * np.finfo(dtype).eps


@pytest.mark.parametrize("method", ["auto", *UNPIVOTED])
def test_a_solution_just_above_the_least_normal_number_is_right(method):
    x = bplg.solve_tridiagonal(-1, 4, -1, np.full(8, 2.0**-121, np.float32), method=method)
    np.testing.assert_allclose(x * 2.0**121, bplg.solve_tridiagonal(-1, 4, -1, np.ones(8)), rtol=1e-5)
