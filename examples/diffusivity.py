"""Recovers the diffusivities of a rod of four materials from noisy temperatures, in JAX.

Each implicit step of the heat equation is a tridiagonal solve, and the gradient goes back through them all.
"""

import jax
import jax.numpy as jnp
from jax.scipy.optimize import minimize

import bplg

CELLS, STEPS, TIME_STEP = 128, 40, 5e-5
TRUTH = 0.5, 2.0, 1.0, 0.25


def temperatures(diffusivities: jax.Array) -> jax.Array:
    """After each step, from a wavy start. The ends are insulated."""
    cells = jnp.repeat(diffusivities, CELLS // len(diffusivities))
    faces = TIME_STEP * CELLS**2 * 2 / (1 / cells[1:] + 1 / cells[:-1])
    diagonal = 1 + jnp.pad(faces, (1, 0)) + jnp.pad(faces, (0, 1))

    def step(u: jax.Array, _: None) -> tuple[jax.Array, jax.Array]:
        u = bplg.solve_tridiagonal(-faces, diagonal, -faces, u)
        return u, u

    return jax.lax.scan(step, jnp.cos(jnp.linspace(0, 8 * jnp.pi, CELLS)), length=STEPS)[1]


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    noise = 0.01 * jax.random.normal(jax.random.key(0), (STEPS, CELLS))
    measured = temperatures(jnp.array(TRUTH)) + noise

    def misfit(logarithms: jax.Array) -> jax.Array:
        return jnp.mean((temperatures(jnp.exp(logarithms)) - measured) ** 2)

    fit = minimize(misfit, jnp.zeros(len(TRUTH)), method="BFGS", options={"gtol": 1e-8})
    print("true diffusivities:", *(f"{value:.3f}" for value in TRUTH))
    print("recovered:         ", *(f"{value:.3f}" for value in jnp.exp(fit.x)))


if __name__ == "__main__":
    main()
