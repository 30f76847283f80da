"""Tridiagonal systems that are hard to solve, and the oracles.

A system is (lower, diagonal, upper, rhs), all of n entries. The corners are zero unless it is periodic.
"""

from fractions import Fraction

import numpy as np
from scipy import linalg


def with_spectrum(values, random):
    n = len(values)
    q = np.linalg.qr(random.normal(size=(n, n)))[0]
    matrix = linalg.hessenberg((q * values * random.choice([-1, 1], n)) @ q.T)
    side = np.diag(matrix, -1)
    return np.r_[0, side], np.diag(matrix), np.r_[side, 0]


def diffusion(conductances):
    return -conductances[:-1], conductances[:-1] + conductances[1:], -conductances[1:]


def well_conditioned(n, random):
    def uniform():
        return random.uniform(-1, 1, n)

    yield "diagonal 64", uniform(), 64, uniform()
    yield "(-1, 4, -1)", -1, 4, -1
    yield "(-1, 4, 1)", -1, 4, 1
    yield "convection", -11, 2.5, 9
    # Pairs of rows that must be exchanged, weakly coupled.
    pairs = np.arange(n) < n - n % 2
    second = np.arange(n) % 2 == 1
    yield "exchanges", np.where(second, 4, uniform()), 4.0 * ~pairs, np.where(pairs & ~second, 4, uniform())


def hard(n, random):
    def uniform():
        return random.uniform(-1, 1, n)

    def wild():
        return uniform() * 2.0 ** random.integers(-15, 15, n)

    yield from well_conditioned(n, random)
    yield "Poisson", -1, 2, -1
    yield "Helmholtz", -1, random.uniform(-2, 2), -1
    yield "random", uniform(), uniform(), uniform()
    yield "one tiny entry", uniform() * np.where(np.arange(n) == n // 2, 1e-50, 1), uniform(), uniform()
    yield "sparse", uniform() * random.integers(0, 2, n), uniform(), uniform() * random.integers(0, 2, n)
    yield "diagonal 1e-8", uniform(), 1e-8, uniform()
    yield "diagonal 0", uniform(), 0, uniform()
    yield "(1, 1e-8, 1)", 1, 1e-8, 1
    yield "lower tiny", uniform() * 1e-50, uniform(), uniform()
    yield "entries of any size", wild(), wild(), wild()
    yield "small integers", *random.integers(-2, 3, (3, n))
    yield "doubling", -2, 1, 0
    yield "growing", -random.uniform(1, 1.1), 1, random.uniform(-0.1, 0.1)
    yield "discontinuous", *diffusion(10 ** random.uniform(-3, 3, n + 1))
    yield "graded", *diffusion(np.geomspace(1, 1e10, n + 1))
    drift = (n + 1) / 2 - np.arange(1, n + 1)
    lower, upper = np.minimum(drift, 0) - 1e-4 * (n + 1) ** 2, -np.maximum(drift, 0) - 1e-4 * (n + 1) ** 2
    yield "Dorr", lower, -lower - upper, upper
    t = np.linspace(0, 1, n)
    for values in np.where(t == 0, 1, 1e-15), np.where(t == 1, 1e-15, 1), 1e-15**t, 1 - t + t * 1e-15:
        if 2 < n <= 100:
            yield "condition 1e15", *with_spectrum(values, random)


def singular(n, random, periodic):
    """Exactly so in any precision, with or without the corners."""

    def sides(lower, upper):
        lower, upper = np.full(n, lower, float), np.full(n, upper, float)
        lower[0] *= periodic
        upper[-1] *= periodic
        return lower, upper

    def whole():
        return random.integers(1, 10, n)

    conductances = whole()
    rates = {
        "Neumann": (conductances, np.roll(conductances, -1)),
        "Markov": (whole(), whole()),
        "drift": (2, 3),
    }
    for name, (down, up) in rates.items():
        lower, upper = sides(-down, -up)
        yield name, lower, -lower - upper, upper
        yield f"{name}, transposed", np.roll(upper, 1), -lower - upper, np.roll(lower, -1)
    lower, upper = sides(whole() * random.choice([-1, 1], n), whole() * random.choice([-1, 1], n))
    null = random.choice([-2, -1, 1, 2], n)
    yield "indefinite", lower, -(lower * np.roll(null, 1) + upper * np.roll(null, -1)) / null, upper


def phases(random, shape, exact):
    if exact:
        return random.choice([1, 1j, 1 + 1j, 1j - 1], shape)
    return np.exp(2j * np.pi * random.random(shape))


def within(sides, n, periodic):
    """Whole diagonals, with zeros for the corners unless it is periodic."""
    columns = np.arange(n) + np.arange(len(sides))[:, None] - len(sides) // 2
    return np.array([np.full(n, side, float) for side in sides]) * (periodic | (columns >= 0) & (columns < n))


def batch(matrices, n, random, dtype, *, periodic=False, span=0, exact=False):
    """Names, and the arrays. Each matrix comes with ones, an impulse and noise on the right.

    Rows and columns are scaled by powers of two up to 2^±span, and if complex turned by any angle.
    """
    names, systems = [], []
    for name, *sides in matrices:
        for rhs in np.ones(n), np.eye(1, n, random.integers(n))[0], random.uniform(-1, 1, n):
            diagonals = within(sides, n, periodic)
            rows, columns = 2.0 ** random.integers(-span, span + 1, (2, n))
            if np.dtype(dtype).kind == "c":
                rows, columns = [rows, columns] * phases(random, (2, n), exact)
            names.append(name)
            scaled = [each * np.roll(columns, len(sides) // 2 - k) for k, each in enumerate(diagonals)]
            systems.append([part * rows for part in (*scaled, rhs)])
    return np.array(names), np.ascontiguousarray(np.swapaxes(systems, 0, 1), dtype)


def times(diagonals, x):
    return sum(diagonal * np.roll(x, len(diagonals) // 2 - k, -1) for k, diagonal in enumerate(diagonals))


def errors(system, x):
    """The componentwise and the normwise backward error along the last axis, in units of ε. Of any band."""
    limits = np.finfo(x.dtype)
    *diagonals, rhs, x = (np.asarray(part, np.clongdouble) for part in (*system, x))
    with np.errstate(invalid="ignore"):
        residual = abs(times(diagonals, x) - rhs)
        sizes = [abs(diagonal) for diagonal in diagonals]
        terms = times(sizes, np.maximum(abs(x), limits.tiny / limits.eps)) + abs(rhs)
        norms = sum(sizes).max(-1) * np.maximum(abs(x).max(-1), limits.tiny) + abs(rhs).max(-1)
        componentwise = np.where(residual == 0, 0, residual / terms).max(-1)
        return componentwise / limits.eps, np.where(norms == 0, 0, residual.max(-1) / norms) / limits.eps


def assert_none(names, failed, *context):
    assert not failed.any(), (names[failed].tolist(), *context)


def assert_statuses_are_true(names, system, x, status, *context):
    componentwise, normwise = errors(system, x)
    assert_none(names, (status == 0) & ~(componentwise <= 32), *context)
    assert_none(names, (status <= 1) & ~(normwise <= 16), *context)
    assert not x[status == 2].any()
    assert np.isnan(x[status == 3]).all()


def lapack_error(system):
    """The componentwise error of gtsv, with one step of refinement or without, whichever is less."""
    lower, diagonal, upper, rhs = system
    gtsv = linalg.get_lapack_funcs("gtsv", [diagonal, rhs])

    def solve(b):
        if len(b) == 1:
            return b / diagonal
        *_, x, info = gtsv(lower[1:], diagonal, upper[:-1], b)
        return x if info == 0 else x * np.nan

    with np.errstate(all="ignore"):
        x = solve(rhs)
        refined = x + solve(rhs - lower * np.roll(x, 1) - diagonal * x - upper * np.roll(x, -1))
    return np.fmin(errors(system, x)[0], errors(system, refined)[0])


def exact_solution(system):
    """In rational numbers, of a real system. A free unknown is zero. None if there is no solution."""
    n = len(system[0])
    rows = []
    for i, (lower, diagonal, upper, rhs) in enumerate(np.transpose(system).tolist()):
        rows.append([Fraction()] * n + [Fraction(rhs)])
        for column, entry in (i - 1, lower), (i, diagonal), (i + 1, upper):
            rows[-1][column % n] += Fraction(entry)
    pivots = {}
    for k in range(n):
        if pivot := next((row for row in rows if row[k]), None):
            rows.remove(pivot)
            pivots[k] = pivot
            rows = [
                [a - row[k] / pivot[k] * b for a, b in zip(row, pivot)] if row[k] else row for row in rows
            ]
    if any(row[n] for row in rows):
        return None
    x = [Fraction()] * n
    for k, row in reversed(pivots.items()):
        x[k] = (row[n] - sum(a * b for a, b in zip(row, x) if a)) / row[k]
    return np.array(x, float)
