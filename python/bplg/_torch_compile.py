"""What torch.compile meets in place of a traceable function. It is imported while that traces."""

from collections.abc import Iterable
from types import FunctionType
from typing import Any

import torch
from torch.autograd import forward_ad

from . import _core
from ._kind import Array
from ._tracing import FUNCTIONS

_RUN_PIPELINES = ("butterfly", "stft", "istft", "welch")  # which need tensors with values


def _call(name: str, /, *arguments: object, **keywords: object) -> object:
    return FUNCTIONS[name](*arguments, **keywords)


_outside_graph = torch.compiler.disable(_call)


def _fixed(value: Any, kinds: dict[type, type]) -> Any:  # noqa: ANN401
    """A symbolic number as its present value, for which the graph is then compiled."""
    if isinstance(value, (tuple, list)):
        items = [_fixed(each, kinds) for each in value]
        return items if isinstance(value, list) else tuple(items)
    return kinds[type(value)](value) if type(value) in kinds else value


def _tensors(values: Iterable[object]) -> list[Array]:
    tensors = []
    for value in values:
        if isinstance(value, (tuple, list)):
            tensors += _tensors(value)
        elif isinstance(value, torch.Tensor):
            tensors.append(value)
    return tensors


@torch.compiler.allow_in_graph
def _in_graph(name: str, /, *arguments: object, **keywords: object) -> object:
    # A graph enters a dual level without telling the Python module, which is where bplg looks for one.
    level = forward_ad._current_level
    if not torch._C._are_functorch_transforms_active():
        for x in _tensors([*arguments, *keywords.values()]):
            if forward_ad.unpack_dual(x, level=0).tangent is not None:
                forward_ad._current_level = 0
    kinds: dict[type, type] = {torch.SymFloat: float, torch.SymBool: bool}
    if name != "transformed":  # whose integers are lengths, or else are fixed as they are read
        kinds[torch.SymInt] = int
    try:
        return _call(
            name, *_fixed(arguments, kinds), **{key: _fixed(x, kinds) for key, x in keywords.items()}
        )
    finally:
        forward_ad._current_level = level


@torch.compiler.assume_constant_result
def next_fast_len(target: int, real: bool) -> int:
    return _core.next_fast_len(target, real)


def compiled_call(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
    # In the graph, NumPy's arrays would become tensors. Nor can it hold a user's function.
    fits_graph = _tensors([*arguments, *keywords.values()]) and name not in _RUN_PIPELINES
    call = _in_graph if fits_graph and not isinstance(keywords.get("op"), FunctionType) else _outside_graph
    return call(name, *arguments, **keywords)
