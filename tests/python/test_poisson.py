"""solve_poisson, beside the stencil on ghost points and beside known solutions."""

import itertools

import numpy as np
import pytest
from support import assert_close, noise

import bplg

D, N = "dirichlet", "neumann"
BOUNDARIES = ["periodic", (D, D), (N, N), (D, N), (N, D)]
KINDS = list(itertools.product(BOUNDARIES, ["cell", "vertex"]))


def points_of(widths, boundary, grid):
    faces = np.r_[0, np.cumsum(widths)]
    if grid == "cell":
        return (faces[1:] + faces[:-1]) / 2
    return (
        faces[:-1]
        if boundary == "periodic"
        else faces[(boundary[0] == D) * 1 : len(faces) - (boundary[1] == D)]
    )


def second_difference(widths, boundary, grid):
    """As a matrix, and the volume round each point."""
    x, length = points_of(widths, boundary, grid), sum(widths)
    u = np.eye(len(x))
    if boundary == "periodic":
        ghosts = (x[-1] - length, u[-1]), (x[0] + length, u[0])
    else:
        ghosts = []
        for end, wall, near, width in (boundary[0], 0, 0, widths[0]), (boundary[1], length, -1, -widths[-1]):
            if grid == "cell":
                ghosts.append((wall - width / 2, u[near] * (1 if end == N else -1)))
            elif end == D:
                ghosts.append((wall, 0 * u[0]))
            else:
                ghosts.append((wall - width, u[3 * near + 1] if len(x) > 1 else 0 * u[0]))
    gaps = np.diff(np.r_[ghosts[0][0], x, ghosts[1][0]])
    volumes = np.array(widths) if grid == "cell" else (gaps[1:] + gaps[:-1]) / 2
    fluxes = np.diff(np.vstack([ghosts[0][1], u, ghosts[1][1]]), axis=0) / gaps[:, None]
    matrix = np.diff(fluxes, axis=0) / volumes[:, None]
    if grid == "vertex" and boundary != "periodic":
        volumes[0] /= 1 + (boundary[0] == N)
        volumes[-1] /= 1 + (boundary[1] == N)
    return matrix, volumes


def along(matrix, u, axis):
    return np.moveaxis(np.tensordot(matrix, u, (1, axis)), 0, axis)


def check_box(random, kinds, cells, stretched, shift, dtype, device="cpu"):
    # Their sums are exact, so the stencil is.
    spacing = [
        random.integers(70, 300, n if axis == stretched else None) / 1024 for axis, n in enumerate(cells)
    ]
    axes = [second_difference(np.full(n, h), *kind) for n, h, kind in zip(cells, spacing, kinds)]
    f = noise([len(volumes) for _, volumes in axes], dtype, random.integers(99)) + 1
    boundary, grid = zip(*kinds)
    u = bplg.solve_poisson(f, spacing, boundary, shift=shift, grid=grid, device=device)
    assert (u.dtype, u.shape) == (f.dtype, f.shape)

    def mean(values):
        for _, volumes in axes:
            values = np.tensordot(volumes / volumes.sum(), values, 1)
        return values

    eps, context = np.finfo(dtype).eps, (kinds, cells, stretched, shift, dtype)
    if shift == 0 and not any(D in ends for ends in boundary):
        f = f - mean(f)
        assert abs(mean(u)) <= 8 * eps * abs(u).max(), context
    residual = sum(along(matrix, u, axis) for axis, (matrix, _) in enumerate(axes)) + shift * u - f
    norm = sum(abs(matrix).sum(1).max() for matrix, _ in axes) + abs(shift)
    assert abs(residual).max() <= 16 * eps * (norm * abs(u).max() + abs(f).max() + 1), context


@pytest.mark.parametrize("shift", [0, -3.5, 40.3])
def test_it_inverts_the_stencil_for_every_boundary_grid_and_stretched_axis(shift):
    random = np.random.default_rng(1)
    for kind, n, stretched in itertools.product(KINDS, (1, 2, 3, 8, 300), (None, 0)):
        if (kind, n) != (((D, D), "vertex"), 1):  # which has no points
            check_box(random, [kind], [n], stretched, shift, "d")
    for kinds in itertools.product(KINDS, repeat=2):
        check_box(
            random,
            kinds,
            random.integers(2, 40, 2),
            random.choice([None, 0, 1]),
            shift,
            "fd"[random.integers(2)],
        )
    for _ in range(60):
        kinds = [KINDS[k] for k in random.integers(6 if random.random() < 0.5 else 10, size=3)]
        check_box(
            random,
            kinds,
            random.integers(2, 20, 3),
            random.choice([None, 0, 1, 2]),
            shift,
            "fdFD"[random.integers(4)],
        )


def test_it_inverts_the_stencil_on_a_gpu(gpu):
    kinds = [((N, N), "cell"), ("periodic", "cell"), ((N, N), "cell")]
    check_box(np.random.default_rng(2), kinds, (12, 8, 8), 0, 0, "f", gpu)


@pytest.mark.parametrize("stretched", [False, True])
@pytest.mark.parametrize(("boundary", "grid"), KINDS)
def test_it_converges_at_second_order(boundary, grid, stretched):
    waves = {"periodic": (2, 0.3), (D, D): (3, 0.5), (N, N): (3, 0), (D, N): (2.5, 0.5), (N, D): (2.5, 0)}
    k, phase = np.pi * np.array(waves[boundary])

    def error(n):
        faces = np.linspace(0, 1, n + 1)
        widths = np.diff(faces + stretched * np.sin(2 * np.pi * faces) / 12)
        x, y = points_of(widths, boundary, grid), points_of(np.full(n, 1 / n), boundary, grid)
        exact = np.outer(np.cos(k * x - phase), np.cos(k * y - phase))
        u = bplg.solve_poisson(
            -2 * k**2 * exact, [widths if stretched else 1 / n, 1 / n], [boundary] * 2, grid=grid
        )
        return abs(u - exact).max()

    assert error(64) / error(128) == pytest.approx(4, rel=0.03)


@pytest.mark.parametrize("dtype", "fd")
def test_a_projection_drives_the_divergence_to_rounding(dtype):
    """A staggered channel: periodic in x and y, with walls across a stretched z. The pressure has a halo."""
    n, h = 32, 0.2
    widths = np.diff(np.tanh(np.linspace(-2.5, 2.5, n + 1)))
    w, v, u = noise((3, n, n, n), dtype).astype(float)  # on each cell's high faces
    w[-1] = 0

    def divergence():
        sideways = (u - np.roll(u, 1, 2) + v - np.roll(v, 1, 1)) / h
        return sideways + np.diff(w, axis=0, prepend=0) / widths[:, None, None]

    before = abs(divergence()).max()
    grid = np.full((n + 2,) * 3, np.nan, dtype)
    p = grid[1:-1, 1:-1, 1:-1]
    p[...] = divergence()
    assert bplg.solve_poisson(p, [widths, h, h], ["neumann", "periodic", "periodic"], out=p) is p
    assert np.isnan(grid).sum() == grid.size - p.size
    u -= (np.roll(p, -1, 2) - p) / h
    v -= (np.roll(p, -1, 1) - p) / h
    w[:-1] -= np.diff(p, axis=0) / ((widths[1:] + widths[:-1]) / 2)[:, None, None]
    assert abs(divergence()).max() <= 8 * np.finfo(dtype).eps * (before + abs(p).max() / widths.min() ** 2)


@pytest.mark.parametrize(("shape", "shift"), [((1_000_000,), 0), ((4096, 64), 0), ((512, 32), -1e-12)])
def test_single_precision_keeps_the_longest_wave_of_a_fine_grid(shape, shift):
    n = shape[0]
    wave = np.cos(np.pi * (np.arange(n) + 0.5) / n).reshape((n,) + (1,) * (len(shape) - 1)) + np.zeros(shape)
    eigenvalue = -4 * np.sin(np.pi / (2 * n)) ** 2
    u = bplg.solve_poisson((wave + (shift != 0)).astype("f"), 1, "neumann", shift=shift)
    exact = wave / (eigenvalue + shift) + (shift and 1 / shift)
    assert abs(u - exact).max() <= 2e-5 * abs(exact).max()


def test_other_axes_are_a_batch_and_one_axis_needs_no_lists():
    f, widths = noise((5, 3, 6)), np.linspace(1, 2, 6)
    u = bplg.solve_poisson(f, [widths, 2], ["neumann", "periodic"], axes=(2, 0))
    for k in range(3):
        assert_close(u[:, k], bplg.solve_poisson(f[:, k], [2, widths], ["periodic", "neumann"]))
    assert_close(bplg.solve_poisson(f[0, 0], widths, (D, N)), bplg.solve_poisson(f[0, 0], [widths], [(D, N)]))
    assert_close(bplg.solve_poisson([2, 2, 2], 1, D, grid="vertex"), np.array([-3.0, -4, -3]))
    assert bplg.solve_poisson(np.ones((0, 4)), 1, D, axes=1).shape == (0, 4)


@pytest.mark.parametrize(
    ("spacing", "boundary", "options", "words"),
    [
        (1, "robin", {}, '"robin" is unknown; use periodic, dirichlet or neumann'),
        (1, [D, (N, "periodic")], {}, "axis 1 is periodic at one end only"),
        (1, [D, D, D], {}, "boundary has 3 entries, but needs one for each of the 2 axes"),
        (1, [D, (D, N, N)], {}, "a pair of the last two"),
        ([np.ones(4), np.ones(6)], D, {}, "axes 0 and 1 both have widths, but only one may be stretched"),
        ([np.ones(4), 1], D, {"grid": "vertex"}, "axis 0 has 4 widths, .* its 4 vertices need 5"),
        ([1, 0], D, {}, "axis 1 must have a positive, finite width"),
        ([[1, 1, np.nan, 1], 1], D, {}, "axis 0 must have a positive, finite width"),
        ([[], 1], D, {}, "a list of the cells' widths"),
        (1e200, D, {}, "choose other units"),
        (1, D, {"grid": "edge"}, '"edge" is unknown; use cell or vertex'),
        (1, D, {"shift": np.inf}, "shift must be finite"),
        (1, "periodic", {"shift": 3}, "the shift is an eigenvalue"),
        (1, D, {"axes": ()}, "at least 1 axis"),
    ],
)
def test_bad_input_gets_an_error_that_says_what_was_expected(spacing, boundary, options, words):
    with pytest.raises(bplg.ArgumentError, match=words):
        bplg.solve_poisson(np.ones((4, 6)), spacing, boundary, **options)
