"""solve_pentadiagonal: known answers, and the solvers' contract as seeded properties."""

import numpy as np
import pytest
from hard_systems import assert_none, assert_statuses_are_true, batch, errors, times, within
from scipy import linalg, sparse
from support import FULL, assert_close, noise

import bplg


def well_conditioned(n, random):
    def uniform():
        return random.uniform(-1, 1, n)

    yield "dominant", uniform(), uniform(), 8, uniform(), uniform()
    yield "Lele's filter", 0.17, 0.65, 1, 0.65, 0.17
    yield "smoother", 10, -40, 61, -40, 10
    yield "convection", 1, -8, 3, 8, -1
    # Pairs of rows that must be exchanged, weakly coupled.
    pairs, second = np.arange(n) < n - n % 2, np.arange(n) % 2 == 1
    lower, upper = np.where(second, 8, uniform()), np.where(pairs & ~second, 8, uniform())
    yield "exchanges", uniform(), lower, 8.0 * ~pairs, upper, uniform()


def hard(n, random):
    yield from well_conditioned(n, random)
    yield "random", *random.uniform(-1, 1, (5, n))
    yield "sparse", *random.uniform(-1, 1, (5, n)) * random.integers(0, 2, (5, n))
    yield "small integers", *random.integers(-2, 3, (5, n))
    yield "entries of any size", *random.uniform(-1, 1, (5, n)) * 2.0 ** random.integers(-15, 15, (5, n))
    for diagonal in 0, 1e-8:
        yield f"diagonal {diagonal}", *random.uniform(-1, 1, (2, n)), diagonal, *random.uniform(-1, 1, (2, n))
    yield "beam", 1, -4, 6, -4, 1
    yield "Helmholtz", 1, -16, random.uniform(0, 30), -16, 1
    yield "doubling", -1, -1, 1, 0, 0


def singular(n, random, periodic):
    """Exactly so in any precision: the diagonal is chosen for a null vector, on the right or the left."""
    shapes = {
        "drift": np.outer([-1, -2, 0, -3, -2], np.ones(n)),
        "Markov": -random.integers(1, 10, (5, n)),
        "indefinite": random.integers(1, 10, (5, n)) * random.choice([-1, 1], (5, n)),
        "filter": np.outer([1, 4, 0, 4, 1], np.ones(n)),
    }
    for name, sides in shapes.items():
        diagonals = within(sides, n, periodic)
        null = {"indefinite": random.choice([-2, -1, 1, 2], n), "filter": (-1) ** np.arange(n)}.get(
            name, np.ones(n)
        )
        diagonals[2] = 0
        diagonals[2] = -times(diagonals, null) / null
        yield name, *diagonals
        yield f"{name}, transposed", *(np.roll(diagonals[4 - k], 2 - k) for k in range(5))


def problems(device, lengths):
    if device != "cpu":
        lengths, dtypes = ((5, 65), "fD") if FULL else ((19,), "f")
    else:
        dtypes = "fdFD"
    for n in lengths:
        for dtype in dtypes:
            for span in (0, 20) * (5 if FULL and device == "cpu" else 1):
                yield n, dtype, span


def solve(system, **options):
    return bplg.solve_pentadiagonal(*system, return_status=True, **options)


def dense(diagonals, n):
    return times(diagonals, np.eye(n)).T


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("method", ["auto", "qr"])
def test_it_agrees_with_a_dense_solve_at_every_short_length(method, periodic):
    random = np.random.default_rng(0)
    for n in (*range(1, 20), 63, 64, 65, 66, 67, 129, 300):
        for count in 1, 9:
            sides = random.uniform(-1, 1, (5, n)) + np.array([0, 0, 8, 0, 0])[:, None]
            rhs = noise((count, n))
            expected = np.linalg.solve(dense(within(sides, n, periodic), n), rhs.T).T
            assert_close(bplg.solve_pentadiagonal(*sides, rhs, periodic=periodic, method=method), expected)
            if not periodic:
                short = sides[0, 2:], sides[1, 1:], sides[2], sides[3, :-1], sides[4, :-2]
                assert_close(bplg.solve_pentadiagonal(*short, rhs, method=method), expected)


@pytest.mark.parametrize("periodic", [False, True])
def test_statuses_are_true_and_most_hard_systems_are_solved(device, periodic):
    random = np.random.default_rng(1)
    for n, dtype, span in problems(device, (5, 6, 16, 65, 300)):
        names, system = batch(hard(n, random), n, random, dtype, periodic=periodic, span=span)
        x, status = solve(system, device=device, periodic=periodic)
        assert_statuses_are_true(names, system, x, status, n, dtype, span)
        assert (errors(system, x)[0] <= 32).mean() > 0.7
        easy = np.isin(names, [name for name, *_ in well_conditioned(n, random)])
        assert_none(names, easy & (status != 0), n, dtype, span)


@pytest.mark.parametrize("periodic", [False, True])
def test_a_singular_matrix_never_gets_status_0(device, periodic):
    random = np.random.default_rng(2)
    for n, dtype, span in problems(device, (5, 6, 16, 65, 300, 2000)):
        names, system = batch(
            singular(n, random, periodic), n, random, dtype, periodic=periodic, span=span, exact=True
        )
        system[5, ::3] = times(system[:5, ::3], noise(n, dtype))
        assert_none(names, solve(system, device=device, periodic=periodic)[1] == 0, n, dtype, span)
        if device == "cpu":  # one system at a time is cut into pieces
            alone = [solve(one, periodic=periodic)[1] for one in np.swapaxes(system[:, ::3], 0, 1)]
            assert_none(names[::3], np.array(alone) == 0, n, dtype, span)


@pytest.mark.parametrize("dtype", "fd")
@pytest.mark.parametrize("n, rate", [(2000, 10), (2000, 40), (20000, 100)])
def test_a_weak_drift_does_not_hide_that_a_matrix_is_singular(n, rate, dtype):
    random = np.random.default_rng(3)
    systems = []
    for turn in 0, n // 2, n:
        for _ in range(8):
            sides = -random.integers(0, 3, (5, n))
            sides[1] -= rate + (np.arange(n) >= turn)
            sides[3] -= rate + (np.arange(n) < turn)
            diagonals = within(sides, n, False)
            diagonals[2] -= diagonals.sum(0)
            for each in diagonals, [np.roll(diagonals[4 - k], 2 - k) for k in range(5)]:
                systems.append([*each, times(each, random.integers(-3, 4, n))])
    systems = np.array(systems, dtype)
    assert solve(np.swapaxes(systems, 0, 1))[1].all()
    assert all(solve(one)[1] for one in systems)


def test_a_zero_pivot_is_exchanged():
    x = bplg.solve_pentadiagonal([2, 1], [1, 1, 1], [0, 3, 4, 5], [1, 1, 1], [2, 1], [8, 14, 20, 25])
    assert_close(x, np.array([1.0, 2, 3, 4]))


def test_a_filter_that_removes_the_shortest_wave_cannot_be_inverted():
    for rhs in np.ones(6), np.arange(6.0), np.zeros(6):
        assert solve((0, 0.5, 1, 0.5, 0, rhs), periodic=True)[1] in (1, 2)


@pytest.mark.parametrize("count", [1, 16])
def test_a_stiff_smoother_keeps_a_straight_line(count):
    n = 2000
    second = sparse.diags_array([1.0, -2, 1], offsets=[0, 1, 2], shape=(n - 2, n))
    matrix = sparse.eye_array(n) + 1e8 * second.T @ second
    line = np.tile(np.linspace(0, 1, n), (count, 1))
    diagonals = [matrix.diagonal(k) for k in range(-2, 3)]
    bands = [np.pad(each, (max(2 - k, 0), max(k - 2, 0))) for k, each in enumerate(diagonals[::-1])]
    lapack = abs(linalg.solve_banded((2, 2), bands, line[0]) - line).max()
    assert abs(bplg.solve_pentadiagonal(*diagonals, line) - line).max() <= max(10 * lapack, 2e-8)


def test_it_takes_an_axis_a_shift_and_real_coefficients_in_place():
    rhs, shift = noise((9, 4), np.complex64), np.arange(4, dtype=np.float32)
    expected = [
        np.linalg.solve(dense(within([1, 2, 9 + s, 3, 1], 9, False), 9), b) for s, b in zip(shift, rhs.T)
    ]
    assert bplg.solve_pentadiagonal(1, 2, 9, 3, 1, rhs, axis=0, shift=shift, out=rhs) is rhs
    assert_close(rhs, np.transpose(expected).astype(np.complex64))


@pytest.mark.parametrize(
    ("system", "options", "error", "words"),
    [
        (
            (np.ones(5), 1, 9, 1, 1),
            {},
            ValueError,
            "lower2 has length 5, but a system of 6 rows needs 6 or 4",
        ),
        ((1, 1, 9, np.ones(4), 1), {}, ValueError, "upper has length 4, but a system of 6 rows needs 6 or 5"),
        (
            (1, 1, 9, 1, np.ones(4)),
            {"periodic": True},
            ValueError,
            "upper2 .* periodic system of 6 rows needs 6$",
        ),
        ((1, 1, 9, 1, 1), {"method": "pcr"}, ValueError, "no method pcr; use auto or qr"),
        ((0, 0, 0, 0, 0), {}, np.linalg.LinAlgError, "singular"),
        ((1, 1, np.nan, 1, 1), {}, np.linalg.LinAlgError, "not finite"),
    ],
)
def test_bad_input_gets_an_error_that_names_the_cause(system, options, error, words):
    with pytest.raises(error, match=words):
        bplg.solve_pentadiagonal(*system, np.ones(6), **options)
