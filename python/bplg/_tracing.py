"""Keeps torch.compile from reading bplg's Python, of which it would have to guard every line."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

FUNCTIONS: dict[str, Callable[..., Any]] = {}


def is_compiling() -> bool:
    return "torch._dynamo" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()


def traceable(function: _Function) -> _Function:
    """torch.compile puts a call of it whole into its graph, and then records the operations that it makes.

    Its arguments must be tensors, numbers, strings, types, devices, None, or tuples and lists of those.
    """
    name = function.__name__
    FUNCTIONS[name] = function

    def call(*arguments: object, **keywords: object) -> object:
        if is_compiling():
            from ._torch_compile import compiled_call

            return compiled_call(name, arguments, keywords)
        return function(*arguments, **keywords)

    call.__code__ = call.__code__.replace(co_name=name)  # compilations are counted for each code object
    return cast(_Function, functools.wraps(function)(call))
