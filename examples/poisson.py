"""Solves Poisson's equation, laplace(u) = f, in a box with walls.

The box is one unit high and its cells are cubes; the axes are z, y, x. Nothing flows through the four side
walls, and u is 0 on the floor and the lid. Cosine transforms across y and x leave one tridiagonal system
along z for each pair of wave numbers.
"""

import common
import numpy as np
from common import Floats

import bplg


def solve_poisson(f: Floats, device: str) -> Floats:
    """Exact for the seven-point stencil on cell centres."""
    nz, ny, nx = f.shape
    modes = bplg.fft.dctn(f / nz**2, axes=(1, 2), overwrite_x=True, device=device)

    # Between walls, each cosine is an eigenvector of the second difference.
    eigen_y, eigen_x = (-4 * np.sin(np.pi * np.arange(n) / (2 * n)) ** 2 for n in (ny, nx))
    # The cell beyond the floor or the lid holds minus its neighbour, which puts 0 on the face between.
    diagonal = np.full(nz, -2.0)
    diagonal[0] -= 1
    diagonal[-1] -= 1
    shift = eigen_y[:, None] + eigen_x
    bplg.solve_tridiagonal(1, diagonal, 1, modes, axis=0, shift=shift, out=modes, device=device)

    u: Floats = bplg.fft.idctn(modes, axes=(1, 2), overwrite_x=True, device=device)
    return u


def laplacian(u: Floats) -> Floats:
    padded = np.pad(u, 1, mode="edge")
    padded[[0, -1]] *= -1
    differences = [np.roll(padded, 1, axis) - 2 * padded + np.roll(padded, -1, axis) for axis in range(3)]
    return np.asarray(np.sum(differences, 0)[1:-1, 1:-1, 1:-1] * len(u) ** 2)


def known_problem(n: int) -> tuple[Floats, Floats]:
    """A source in the unit cube, and the solution of the continuous equation."""
    z, y, x = np.meshgrid(*[np.pi * (np.arange(n) + 0.5) / n] * 3, indexing="ij")
    broad = np.sin(z) * np.cos(x)
    fine = np.sin(3 * z) * np.cos(2 * y) * np.cos(4 * x) / 4
    return -(np.pi**2) * (2 * broad + 29 * fine), broad + fine


def main() -> None:
    parser = common.options(__doc__, "the source f, a 3-D .npy array", "poisson.png")
    parser.add_argument(
        "--cells", type=common.positive, default=64, help="along each edge of its own cube (64)"
    )
    arguments = parser.parse_args()
    if arguments.file:
        f, exact = common.read_array(arguments.file, (3,)), None
    else:
        f, exact = known_problem(int(np.ceil(arguments.cells)))

    u = solve_poisson(f, arguments.device)

    print(
        f"largest residual: {np.abs(laplacian(u) - f).max():.2e}, for a source of up to {np.abs(f).max():.3g}"
    )
    if exact is not None:
        print(f"largest error against the continuous solution: {np.abs(u - exact).max():.3e}")
    middle = np.s_[::-1, f.shape[1] // 2]
    common.write_results(arguments, u, {"source, in the middle z-x plane": f[middle], "solution": u[middle]})


if __name__ == "__main__":
    common.run(main)
