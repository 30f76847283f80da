"""Calls the user's functions, on traced values or on arrays, and says at their own lines what is wrong."""

import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Any, NoReturn, TypeAlias

Member: TypeAlias = Callable[..., Any]
# A value, or a tuple of these to any depth. Lists count as tuples, and named tuples keep their names.
Nested: TypeAlias = Any


class TracingError(TypeError):
    """An operator's function does what cannot be compiled."""


class LackingAttributeError(TracingError, AttributeError):
    """Libraries that ask what a traced value has expect an AttributeError."""


def is_library(module: object, *others: str) -> bool:
    return isinstance(module, str) and module.partition(".")[0] in ("bplg", "numpy", *others)


def is_users(frame: FrameType) -> bool:
    return not is_library(frame.f_globals.get("__name__"), "torch", "jax")


def refuse(message: str, error: type[TracingError] = TracingError) -> NoReturn:
    """From within a call that the user's function has made."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and not is_users(frame):
        frame = frame.f_back
    place = "" if frame is None else f"{frame.f_code.co_filename}, line {frame.f_lineno}: "
    raise error(place + message)


def refuse_at(function: Member, message: str, *, at_end: bool = True) -> NoReturn:
    """For a function that is not running. The traceback gets a frame at its last line, or its first."""
    code = getattr(function, "__code__", None)
    if code is None or is_library(function.__module__):
        raise TracingError(message)
    line = max(number or 0 for _, _, number in code.co_lines()) if at_end else code.co_firstlineno
    raising = compile("\n" * (line - 1) + "raise error", code.co_filename, "exec")
    error = TracingError(f"{code.co_filename}, line {line}: {message}")
    exec(raising.replace(co_name=code.co_name), {"error": error})
    raise error


def invoke(function: Member, usage: str, arguments: Sequence[object], **optional: object) -> Nested:
    """The one optional argument, such as `at`, is passed if the function has a place for it."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # as for a ufunc
        return function(*arguments)
    options: list[tuple[Sequence[object], dict[str, object]]] = [(arguments, {})]
    if optional:
        options.insert(0 if optional.keys() <= signature.parameters.keys() else 1, (arguments, optional))
        options.append(((*arguments, *optional.values()), {}))
    for positional, named in options:
        try:
            signature.bind(*positional, **named)
        except TypeError:
            continue
        return function(*positional, **named)
    refuse_at(function, f"the function takes {signature}, but is called as {usage}", at_end=False)


def is_tuple(x: object) -> bool:
    return isinstance(x, (tuple, list))


def leaves_of(nested: Nested) -> list[Any]:
    return [leaf for each in nested for leaf in leaves_of(each)] if is_tuple(nested) else [nested]


def rebuilt(like: Nested, leaves: Sequence[Any]) -> Nested:
    """`like`, with these in place of its own leaves."""

    def build(part: Nested, rest: Iterator[Any]) -> Nested:
        if not is_tuple(part):
            return next(rest)
        return getattr(part, "_make", tuple)([build(each, rest) for each in part])

    return build(like, iter(leaves))


def each_leaf(function: Callable[..., Any], first: Nested, *others: Nested) -> Nested:
    return rebuilt(first, list(map(function, leaves_of(first), *map(leaves_of, others))))


def one_or_tuple(values: Sequence[Any]) -> Nested:
    """What several arrays are to a function that takes one state."""
    return values[0] if len(values) == 1 else tuple(values)


def form_of(nested: Nested) -> str:
    if not is_tuple(nested):
        return "None" if nested is None else "x"
    return f"({', '.join(map(form_of, nested))}{',' * (len(nested) == 1)})"


def checked(function: Member, what: str, result: Nested, like: Nested = None) -> Nested:
    """Its result, if that has the form of `like`, or by default any form."""
    leaves = leaves_of(result)
    if like is None and (not leaves or any(leaf is None for leaf in leaves)):
        refuse_at(function, f"{what} must return a value or a tuple of values, but returns {form_of(result)}")
    if like is not None and form_of(result) != form_of(like):
        count = f"{len(like)} results" if is_tuple(like) else "1 result"
        refuse_at(
            function,
            f"{what} must return {count}, as in `return {form_of(like)}`, but returns {form_of(result)}",
        )
    return result
