"""What a function's bytecode tells: which numbers are written in it, and what it reads from outside.

A wrong guess about a number costs only speed. What cannot be watched makes every call trace again.
"""

import bisect
import dis
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import NamedTuple

import numpy as np

from .calls import Member, is_library

_MISSING = object()
_IMMUTABLE = (type(None), bool, int, float, complex, str, bytes, range, np.number, np.bool_, np.dtype)


class _PlainTuple(NamedTuple):
    field: int


@functools.lru_cache(maxsize=1024)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]


def is_written(frame: FrameType, number: object, *, on_left: bool) -> bool:
    """Whether that operand of the operation that the frame is executing is the number itself, as in x / 2."""
    instructions = _instructions(frame.f_code)
    place = bisect.bisect_right(instructions, frame.f_lasti, key=lambda each: each.offset) - 2
    depth = 0 if on_left else 1
    while depth < 1 and place > 0:  # passes over the right operand
        depth += dis.stack_effect(instructions[place].opcode, instructions[place].arg)
        place -= 1
    found = instructions[place]
    return depth == 1 and found.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and found.argval is number


def _names_read(code: CodeType) -> Iterator[tuple[bool, list[str], bool]]:
    """For each chain such as a.b.c: whether a is a global, the names, and whether it is at.load's table."""
    instructions = _instructions(code)
    for place, each in enumerate(instructions):
        if each.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"):
            attributes = itertools.takewhile(
                lambda later: later.opname in ("LOAD_ATTR", "LOAD_METHOD"), instructions[place + 1 :]
            )
            names = [each.argval, *(later.argval for later in attributes)]
            yield each.opname != "LOAD_DEREF", names, instructions[place - 1].argval == "load"


def _codes_in(code: CodeType) -> list[CodeType]:
    """It, and those of the functions that it defines."""
    return [
        code,
        *(each for inner in code.co_consts if isinstance(inner, CodeType) for each in _codes_in(inner)),
    ]


def _reaches_further(code: CodeType) -> bool:
    """Whether it may read a variable that it does not name."""
    imports = any(each.opname == "IMPORT_NAME" for each in _instructions(code))
    return imports or not {"globals", "eval", "exec", "__import__"}.isdisjoint(code.co_names)


def _holds_nothing(kind: type) -> bool:
    """Whether a class has no attributes or methods of the user's. A plain named tuple has none."""
    if kind.__module__ == "builtins" or is_library(kind.__module__):
        return True
    own = vars(kind).keys() - {*getattr(kind, "_fields", ()), *vars(_PlainTuple), "__firstlineno__"}
    return kind.__bases__ == (tuple,) and not own


class Captures:
    """The globals, closure variables and attributes that some functions read, as they are now."""

    def __init__(self, functions: Iterable[Member]) -> None:
        self._reads: dict[object, tuple[Callable[[], object], object]] = {}
        self._tables: set[int] = set()
        seen: set[int] = set()
        self._watchable = all(self._watch(function, seen) for function in functions)

    def cover(self, tables: Sequence[object]) -> bool:
        """Whether a trace that read these tables stays true for as long as they `hold`."""
        return self._watchable and self._tables == set(map(id, tables))

    def hold(self) -> bool:
        try:
            for read, value in self._reads.values():
                if read() is not value:
                    return False
        except (AttributeError, ValueError):  # it has been deleted
            return False
        return True

    def _watch(self, value: object, seen: set[int]) -> bool:
        if isinstance(value, (*_IMMUTABLE, np.ufunc, type(np.where))) and not isinstance(value, FunctionType):
            return True
        if isinstance(value, type):
            return _holds_nothing(value)
        if isinstance(value, tuple):
            return _holds_nothing(type(value)) and all(self._watch(each, seen) for each in value)
        if not isinstance(value, FunctionType):
            return isinstance(value, BuiltinFunctionType) and isinstance(value.__self__, ModuleType)
        if id(value) in seen or is_library(value.__module__):
            return True
        if vars(value) or any(map(_reaches_further, _codes_in(value.__code__))):
            return False
        seen.add(id(value))
        defaults = (value.__defaults__, *(value.__kwdefaults__ or {}).values())
        chains = (chain for code in _codes_in(value.__code__) for chain in _names_read(code))
        return self._watch(defaults, seen) and all(self._watch_chain(value, *each, seen) for each in chains)

    def _watch_chain(
        self, function: FunctionType, is_global: bool, names: list[str], is_table: bool, seen: set[int]
    ) -> bool:
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
        if not is_global and names[0] not in cells:
            return True  # a local variable that an inner function reads
        try:
            if is_global:
                scope = function.__globals__
                value = self._note(scope, names[0], functools.partial(scope.get, names[0], _MISSING))
                if value is _MISSING:
                    return True  # a built-in
            else:
                value = self._attribute(cells[names[0]], "cell_contents")
            for name in names[1:]:
                if isinstance(value, _IMMUTABLE):
                    return True
                value = self._attribute(value, name)
        except (AttributeError, ValueError):  # it is not set yet
            return False
        if is_table and hasattr(value, "shape"):
            self._tables.add(id(value))
            return True
        return self._watch(value, seen)

    def _attribute(self, owner: object, name: str) -> object:
        return self._note(owner, name, functools.partial(getattr, owner, name))

    def _note(self, owner: object, name: str, read: Callable[[], object]) -> object:
        return self._reads.setdefault((id(owner), name), (read, read()))[1]
