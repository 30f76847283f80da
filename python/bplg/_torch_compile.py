"""What torch.compile meets in place of a traceable function. It is imported while that traces."""

from typing import Any

import torch

from ._tracing import FUNCTIONS


def _call(name: str, /, *arguments: object, **keywords: object) -> object:
    return FUNCTIONS[name](*arguments, **keywords)


_outside_graph = torch.compiler.disable(_call)


@torch.compiler.allow_in_graph
def _in_graph(name: str, /, *arguments: object, **keywords: object) -> object:
    return FUNCTIONS[name](*arguments, **keywords)


def _has_tensor(value: object) -> bool:
    return (
        any(map(_has_tensor, value)) if isinstance(value, (tuple, list)) else isinstance(value, torch.Tensor)
    )


def compiled_call(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
    # In the graph, NumPy's arrays would become tensors.
    call = _in_graph if _has_tensor([*arguments, *keywords.values()]) else _outside_graph
    return call(name, *arguments, **keywords)
