"""What torch.compile meets in place of a traceable function. It is imported while that traces."""

from typing import Any

import torch
from torch.autograd import forward_ad

from . import _core
from ._tracing import FUNCTIONS


def _call(name: str, /, *arguments: object, **keywords: object) -> object:
    return FUNCTIONS[name](*arguments, **keywords)


_outside_graph = torch.compiler.disable(_call)


def _fixed(value: Any) -> Any:  # noqa: ANN401
    """A symbolic number as its present value, for which the graph is then compiled."""
    if isinstance(value, (tuple, list)):
        return [_fixed(each) for each in value] if isinstance(value, list) else tuple(map(_fixed, value))
    kinds = {torch.SymFloat: float, torch.SymInt: int, torch.SymBool: bool}
    return kinds[type(value)](value) if type(value) in kinds else value


@torch.compiler.allow_in_graph
def _in_graph(name: str, /, *arguments: object, **keywords: object) -> object:
    # A graph enters a dual level without telling the Python module, which is where bplg looks for one.
    level = forward_ad._current_level
    if level < 0 and not torch._C._are_functorch_transforms_active() and any(map(_is_dual, [*arguments, *keywords.values()])):
        forward_ad._current_level = 0
    try:
        return _call(name, *_fixed(arguments), **{key: _fixed(value) for key, value in keywords.items()})
    finally:
        forward_ad._current_level = level


@torch.compiler.assume_constant_result
def next_fast_len(target: int, real: bool) -> int:
    return _core.next_fast_len(target, real)


def _is_dual(value):
    return any(map(_is_dual, value)) if isinstance(value, (tuple, list)) else isinstance(value, torch.Tensor) and forward_ad.unpack_dual(value, level=0).tangent is not None


def _has_tensor(value: object) -> bool:
    return (
        any(map(_has_tensor, value)) if isinstance(value, (tuple, list)) else isinstance(value, torch.Tensor)
    )


def compiled_call(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
    # In the graph, NumPy's arrays would become tensors.
    call = _in_graph if _has_tensor([*arguments, *keywords.values()]) else _outside_graph
    return call(name, *arguments, **keywords)
