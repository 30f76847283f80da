"""Lets heat spread through an insulated plate, by the alternating-direction implicit (ADI) method.

The plate's longer side is one unit, and its diffusivity 1. Each step of Peaceman and Rachford's scheme solves
a tridiagonal system for every row and then for every column. It is of second order, and stable at any step.
"""

import common
import numpy as np
from common import Floats

import bplg


def second_difference(u: Floats, axis: int) -> Floats:
    """With no flux through the edges."""
    return np.diff(u, 2, axis, prepend=u.take([0], axis), append=u.take([-1], axis))


def diffuse(u: Floats, duration: float, steps: int, device: str) -> Floats:
    rate = duration / steps / 2 * max(u.shape) ** 2
    diagonals = [np.full(n, 1 + 2 * rate) for n in u.shape]
    for diagonal in diagonals:
        diagonal[0] -= rate
        diagonal[-1] -= rate
    for _ in range(steps):
        for implicit, explicit in ((1, 0), (0, 1)):
            rhs = u + rate * second_difference(u, explicit)
            u = bplg.solve_tridiagonal(-rate, diagonals[implicit], -rate, rhs, axis=implicit, device=device)
    return u


def hot_spots(time: float, n: int = 192) -> Floats:
    """The exact temperature of three Gaussian spots, whose mirror images insulate the edges."""
    centres = (np.arange(n) + 0.5) / n
    variance = 0.04**2 + 2 * time
    reach = int(4 * variance**0.5) + 2

    def profile(position: float) -> Floats:
        images = [2 * k + sign * position for k in range(-reach, reach + 1) for sign in (1, -1)]
        bells = np.exp(-(np.subtract.outer(centres, images) ** 2) / (2 * variance))
        return np.asarray(bells.sum(1) * 0.04 / variance**0.5)

    spots = ((0.3, 0.3, 100), (0.4, 0.62, 70), (0.88, 0.8, 90))
    return np.asarray(np.sum([peak * np.outer(profile(y), profile(x)) for y, x, peak in spots], 0))


def main() -> None:
    parser = common.options(__doc__, "the starting temperature, a 2-D .npy array", "heat.png")
    parser.add_argument("--time", type=common.positive, default=0.006, help="how long heat spreads (0.006)")
    parser.add_argument("--steps", type=common.positive, default=60, help="how many steps that takes (60)")
    arguments = parser.parse_args()

    frames = [common.read_array(arguments.file, (2,)) if arguments.file else hot_spots(0)]
    for _ in range(3):
        frames.append(
            diffuse(frames[-1], arguments.time / 3, int(np.ceil(arguments.steps / 3)), arguments.device)
        )

    print(f"mean temperature: {frames[0].mean():.12g} at the start, {frames[-1].mean():.12g} at the end")
    if not arguments.file:
        error = np.abs(frames[-1] - hot_spots(arguments.time)).max()
        print(f"largest error against the exact solution: {error:.3e}")
    panels = {f"t = {i * arguments.time / 3:.3g}": frame for i, frame in enumerate(frames)}
    common.write_results(arguments, frames[-1], panels, frames[0].min(), frames[1].max())


if __name__ == "__main__":
    common.run(main)
