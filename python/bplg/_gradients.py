"""The derivatives of operations, for PyTorch and JAX alike."""

from collections.abc import Sequence

from ._arguments import is_complex
from ._kind import Array
from ._operation import Operation
from ._rules import Convolution, Fourier, Recurrence, Reduction, Rule, Scan, Symmetric, Trigonometric
from ._solver_rules import Banded, Poisson
from ._traced import Traced

_RULES: dict[str, type[Rule]] = {
    **dict.fromkeys(["fft", "ifft", "rfft", "irfft"], Fourier),
    **dict.fromkeys(["dct", "idct", "dst", "idst"], Trigonometric),
    **dict.fromkeys(["dht", "idht", "wht"], Symmetric),
    **dict.fromkeys(["solve_tridiagonal", "solve_pentadiagonal"], Banded),
    "convolve": Convolution,
    "scan": Scan,
    "reduce": Reduction,
    "recurrence": Recurrence,
    "solve_poisson": Poisson,
}


def has_gradient(operation: Operation) -> bool:
    return operation.name in _RULES and (
        operation.name not in ("scan", "reduce") or operation.settings[0] == "sum"
    )


def rule_of(operation: Operation) -> type[Rule]:
    if not has_gradient(operation):
        what = operation.name + (f' with op="{operation.settings[0]}"' if operation.name in _RULES else "")
        raise TypeError(
            f"{what} has no gradient, but one is being recorded; "
            "pass tensor.detach() in PyTorch, or jax.lax.stop_gradient(x) in JAX"
        )
    return _RULES[operation.name]


def tangent_of(
    kind: Traced, operation: Operation, arrays: Sequence[Array], result: Array, tangents: Sequence[Array]
) -> Array:
    """Forward mode. A tangent that is None stands for zeros."""
    rule = rule_of(operation)(kind, operation, arrays, result)
    return kind.broadcast(
        kind.full((), 0, operation.dtype) if 0 in result.shape else rule.tangent(tangents), result
    )


def gradients_of(
    kind: Traced,
    operation: Operation,
    arrays: Sequence[Array],
    result: Array,
    gradient: Array,
    wanted: Sequence[bool],
) -> list[Array]:
    """Reverse mode: for each array that is wanted a gradient of its shape and type, and None for the rest."""
    rule = rule_of(operation)(kind, operation, arrays, result)

    def gradient_for(place: int, x: Array) -> Array:
        name = kind.type_of(x)
        if 0 in x.shape or 0 in gradient.shape:
            return kind.full(x.shape, 0, name)
        found = rule.gradient(place, gradient)
        if is_complex(kind, found) and not is_complex(kind, x):
            found = kind.xp.real(found)
        if shared := tuple(axis for axis, n in enumerate(x.shape) if n == 1 and found.shape[axis] != 1):
            found = kind.xp.sum(found, axis=shared, keepdims=True)
        return found if kind.type_of(found) == name else kind.convert(found, name)

    return [gradient_for(place, x) if wanted[place] else None for place, x in enumerate(arrays)]
