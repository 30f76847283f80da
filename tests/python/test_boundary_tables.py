"""Each row of the manual's tables of boundary conditions, read from the page, gives the right solution."""

import re

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from support import ROOT

import bplg

PAGE = (ROOT / "docs/how-to/adi-and-splines.md").read_text()


def rows_under(heading):
    section = PAGE.split(f"### {heading}\n")[1].split("\n## ")[0]
    pattern = r"^\| (?!.*`diagonal)(.*?) \| `(.*?)` \| `(.*?)` \| `(.*?)` \|(?: `(.*)` \|)?"
    return re.findall(pattern, section, re.M)


DIFFUSION, SPLINES = rows_under("Boundary conditions"), rows_under("End conditions")


def test_the_tables_are_found():
    assert (len(DIFFUSION), len(SPLINES)) == (7, 4)


@pytest.mark.parametrize("row", DIFFUSION, ids=lambda row: row[0])
def test_a_step_of_diffusion_keeps_a_straight_line(row):
    condition, *formulas, ghost = row
    n, h, r, a, b = 9, 0.3, 1.7, 0.8, 1.9
    gap = h * (0.5 if "half a cell" in condition else 1 if "one cell" in condition else 0)
    line = np.polynomial.Polynomial([2, 5])
    x = np.arange(n) * h
    lower, diagonal, upper, rhs = np.full(n, -r), np.full(n, 1 + 2 * r), np.full(n, -r), line(x)
    if condition.startswith("Dirichlet") and gap == 0:
        rhs[[0, -1]] = 99  # the condition replaces these
    for end, inward, boundary, q in ((0, upper, -gap, -5), (-1, lower, x[-1] + gap, 5)):
        g = line(boundary)
        names = {"r": r, "h": h, "a": a, "b": b, "g": g, "q": q, "c": a * g + b * q, "rhs": [rhs[end]]}
        diagonal[end], inward[end], added = (eval(formula, names) for formula in formulas)
        rhs[end] += added
        if not (condition.startswith("Dirichlet") and gap == 0):
            u, beyond = (line(x), -h) if end == 0 else (line(x[::-1]), x[-1] + h)
            assert eval(ghost, names | {"u": u}) == pytest.approx(line(beyond), rel=1e-13)
    np.testing.assert_allclose(bplg.solve_tridiagonal(lower, diagonal, upper, rhs), line(x), rtol=1e-13)


@pytest.mark.parametrize("row", SPLINES, ids=lambda row: row[0])
def test_a_spline_has_the_slopes_of_scipys(row):
    condition, *formulas, _ = row
    generator = np.random.default_rng(0)
    knots, values = np.cumsum(generator.uniform(0.5, 1.5, 9)), generator.standard_normal(9)
    h = np.diff(knots)
    d = np.diff(values) / h
    before, d_before = np.roll(h, 1), np.roll(d, 1)
    interior = [h, 2 * (before + h), before, 3 * (h * d_before + before * d)]
    lower, diagonal, upper, rhs = (np.append(part, 0) for part in interior)
    for end, inner, inward, m in ((0, 1, upper, 0.7), (-1, -2, lower, -0.7)):
        names = {"h0": h[end], "h1": h[inner], "d0": d[end], "d1": d[inner], "s": 0.4, "m": m}
        diagonal[end], inward[end], rhs[end] = (eval(formula, names) for formula in formulas)

    kinds = {"Nat": "natural", "Cla": [(1, 0.4)] * 2, "The": [(2, 0.7)] * 2, "Not": "not-a-knot"}
    expected = CubicSpline(knots, values, bc_type=kinds[condition[:3]])(knots, 1)
    np.testing.assert_allclose(bplg.solve_tridiagonal(lower, diagonal, upper, rhs), expected, rtol=1e-12)
