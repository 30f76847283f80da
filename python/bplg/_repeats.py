"""A transform of a CPU tensor that is called as one was before skips the reading of its arguments.

That reading takes twice as long as a small FFT of PyTorch's own.
"""

import functools
import sys
from collections.abc import Callable, Hashable

from ._kind import Array
from ._runtime import CPU, chosen_workers
from ._torch_state import are_recorded, have_memory

_MOST = 1024
_PLAIN = {int, type(None)}

REPEATS: dict[Hashable, Callable[[Array], Array]] = {}


def _is_constant(value: object) -> bool:
    return type(value) in _PLAIN or (type(value) is tuple and _PLAIN.issuperset(map(type, value)))


def key_of(x: Array, lengths: object, axes: object, options: Hashable) -> Hashable:
    """None unless the tensor can be read as it is, and the arguments mean what they always will."""
    torch = sys.modules.get("torch")
    if (
        torch is not None
        and type(x) is torch.Tensor
        and x.is_cpu
        and not (x.is_conj() or x.is_neg())
        and (lengths is None or _is_constant(lengths))
        and (type(axes) is int or _is_constant(axes))
        and have_memory(torch, (x,))
        and not are_recorded(torch, (x,))
    ):
        return x.shape, x.dtype, lengths, axes, options
    return None


def remember(
    key: Hashable, run: Callable[..., None], axes: list[int], settings: tuple[object, ...], y: Array
) -> None:
    """`run` is the function of _core that gave `y`."""
    torch = sys.modules["torch"]
    empty = functools.partial(torch.empty, *y.shape, dtype=y.dtype, device=y.device)
    export = torch.utils.dlpack.to_dlpack

    def repeat(x: Array) -> Array:
        result = empty()
        run(axes, (chosen_workers.count, CPU, 0, None, None), export(x), export(result), *settings)
        return result

    if len(REPEATS) >= _MOST:
        REPEATS.clear()
    REPEATS[key] = repeat
