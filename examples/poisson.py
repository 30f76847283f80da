"""Solves Poisson's equation, laplace(u) = f, in a box with walls.

The box is one unit high and its cells are cubes; the axes are z, y, x. Nothing flows through the four side
walls, and u is 0 on the floor and the lid.
"""

import common
import numpy as np
from common import Floats

import bplg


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

    u = bplg.solve_poisson(f, 1 / len(f), ["dirichlet", "neumann", "neumann"], device=arguments.device)

    print(
        f"largest residual: {np.abs(laplacian(u) - f).max():.2e}, for a source of up to {np.abs(f).max():.3g}"
    )
    if exact is not None:
        print(f"largest error against the continuous solution: {np.abs(u - exact).max():.3e}")
    middle = np.s_[::-1, f.shape[1] // 2]
    common.write_results(arguments, u, {"source, in the middle z-x plane": f[middle], "solution": u[middle]})


if __name__ == "__main__":
    common.run(main)
