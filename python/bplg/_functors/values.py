"""Traced values. Arithmetic on one records a graph of operations, with all conversions made explicit.

Operations have NumPy's names. The leaves of a graph are these:

    argument   `detail` is an Argument
    position   `detail` is its name, such as "index"
    literal    a number that is written in the function, and is compiled in
    number     any other, which is a member of the operator; `detail` says which
    scalar     the one entry of the table `detail`
"""

import cmath
import itertools
import re
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np

from .._arguments import COMPLEX_OF, REAL_OF
from .._kind import Array
from .bytecode import is_written
from .calls import LackingAttributeError, refuse
from .dtypes import BOOLEAN, COMPLEX, INDEX, INTEGER, REAL, SPELLINGS, Widths, category, promoted, seen_as

Operand: TypeAlias = Any  # a Value, or a number of Python, NumPy, PyTorch or JAX

_OWN_PACKAGES = ("bplg._functors", "bplg._operators")
_TENSOR_OPERATORS = re.compile("_*(add|sub|mul|div|pow|and|or|xor|eq|ne|lt|le|gt|ge)_*")
_COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
_ON_INTEGERS = ("floor_divide", "remainder", "left_shift", "right_shift")
_ON_BITS = ("bitwise_and", "bitwise_or", "bitwise_xor")


class Argument(NamedTuple):
    text: str  # in C++
    place: int = 0  # of the function's argument
    field: int = 0  # within that


class Trace:
    """What the functions of one operator are given from outside, while they are traced."""

    def __init__(self, widths: Widths, index_type: str) -> None:
        self.widths = widths
        self.index_type = index_type  # what holds an INDEX
        self.numbers: list[Array] = []  # as NumPy's scalars
        self.tables: list[Array] = []
        self.table_types: list[str] = []
        self.scope = object()  # a value is of use only within the function that made it
        self._given_tables: list[object] = []

    def held_in(self, dtype: str) -> str:
        """The type of a field that holds such a value. A condition is 0 or 1."""
        return "int32" if dtype == "bool" else self.index_type if dtype == INDEX else dtype

    def number(self, value: complex, dtype: str, *, is_literal: bool = False) -> "Value":
        held = self.held_in(dtype)
        if category(dtype) == INTEGER and not np.iinfo(held).min <= value.real <= np.iinfo(held).max:
            refuse(f"{value} does not fit {held}; widen the other operand with bplg.ops.convert")
        with np.errstate(over="ignore"):
            scalar = np.dtype(held).type(value)
        if is_literal and category(dtype) in (INTEGER, REAL) and cmath.isfinite(scalar):
            return Value("literal", (), dtype, scalar.item())
        self.numbers.append(scalar)
        return unpacked(Value("number", (), dtype, (len(self.numbers) - 1, scalar.item())))

    def table(self, given: object) -> int:
        for place, known in enumerate(self._given_tables):
            if known is given:
                return place
        if isinstance(given, Value):
            refuse("at.load takes an array and an index, as in at.load(weights, at.index)")
        array: Array = given if hasattr(given, "dtype") and hasattr(given, "shape") else np.asarray(given)
        self.table_types.append(seen_as(type_of(array)))
        self.tables.append(array)
        self._given_tables.append(given)
        return len(self.tables) - 1


class _Current(threading.local):
    trace: Trace | None = None


current = _Current()


def active_trace() -> Trace:
    return current.trace or refuse("a traced value is used after its operator's function has returned")


def type_of(array: Array) -> str:
    return str(getattr(array.dtype, "name", array.dtype)).rpartition(".")[2]


def _binary(op: str, *, on_left: bool = False) -> Callable[["Value", Operand], "Value"]:
    def method(self: "Value", other: Operand) -> "Value":
        written = type(other) in (int, float) and is_written(sys._getframe(1), other, on_left=on_left)
        return binary(op, *((other, self) if on_left else (self, other)), has_literal=written)

    return method


class Value:
    """One number of each line, while an operator's function is traced."""

    __slots__ = ("op", "args", "type", "detail", "serial", "scope", "varies")
    _serials = itertools.count()

    def __init__(self, op: str, args: Sequence["Value"], dtype: str, detail: Any = None) -> None:  # noqa: ANN401
        self.op, self.args, self.type, self.detail = op, tuple(args), dtype, detail
        self.serial = next(self._serials)
        self.scope = active_trace().scope
        # It comes of the data, so on a CPU it is certain to be a pack.
        self.varies: bool = op in ("argument", "sample") or any(each.varies for each in args)

    __add__, __radd__ = _binary("add"), _binary("add", on_left=True)
    __sub__, __rsub__ = _binary("subtract"), _binary("subtract", on_left=True)
    __mul__, __rmul__ = _binary("multiply"), _binary("multiply", on_left=True)
    __truediv__, __rtruediv__ = _binary("divide"), _binary("divide", on_left=True)
    __floordiv__, __rfloordiv__ = _binary("floor_divide"), _binary("floor_divide", on_left=True)
    __mod__, __rmod__ = _binary("remainder"), _binary("remainder", on_left=True)
    __pow__, __rpow__ = _binary("power"), _binary("power", on_left=True)
    __lshift__, __rlshift__ = _binary("left_shift"), _binary("left_shift", on_left=True)
    __rshift__, __rrshift__ = _binary("right_shift"), _binary("right_shift", on_left=True)
    __and__, __rand__ = _binary("bitwise_and"), _binary("bitwise_and", on_left=True)
    __or__, __ror__ = _binary("bitwise_or"), _binary("bitwise_or", on_left=True)
    __xor__, __rxor__ = _binary("bitwise_xor"), _binary("bitwise_xor", on_left=True)
    __lt__, __le__ = _binary("less"), _binary("less_equal")
    __gt__, __ge__ = _binary("greater"), _binary("greater_equal")
    __eq__: Any = _binary("equal")
    __ne__: Any = _binary("not_equal")

    def __hash__(self) -> int:
        if sys._getframe(1).f_globals.get("__package__") not in _OWN_PACKAGES:
            refuse(
                "a traced value cannot be looked up in a set or a dictionary; write bplg.ops.select on "
                "comparisons, or at.load(table, i)"
            )
        return self.serial

    def __neg__(self) -> "Value":
        return Value("negative", alike("-", [self], INTEGER, COMPLEX), self.type)

    def __pos__(self) -> "Value":
        return self

    def __invert__(self) -> "Value":
        return Value("invert", alike("~", [self], BOOLEAN, INTEGER), self.type)

    def __abs__(self) -> "Value":
        if self.type.startswith(("uint", "bool")):
            return self
        if category(self.type) == INTEGER:
            return select(self < 0, -self, self)
        return Value("abs", alike("abs", [self]), REAL_OF[self.type])

    @property
    def dtype(self) -> Array:
        return np.dtype(active_trace().index_type if self.type == INDEX else self.type)

    @property
    def real(self) -> "Value":
        return self._part("real") if category(self.type) == COMPLEX else self

    @property
    def imag(self) -> "Value":
        return self._part("imag") if category(self.type) == COMPLEX else converted(0, self.type)

    def _part(self, op: str) -> "Value":
        return Value(op, alike(op, [self]), REAL_OF[self.type])

    def conj(self) -> "Value":
        return Value("conj", alike("conj", [self]), self.type) if category(self.type) == COMPLEX else self

    conjugate = conj

    def astype(self, dtype: Array) -> "Value":
        return cast(self, dtype)

    def __bool__(self) -> NoReturn:
        refuse(
            "`if`, `while`, `and`, `or` and `not` cannot test a traced value, which stands for many; write "
            "bplg.ops.select(condition, yes, no), and &, | and ~ on conditions. For min and max write "
            "bplg.ops.min and bplg.ops.max"
        )

    def __index__(self) -> NoReturn:
        refuse(
            "a traced value is no number of Python's; write bplg.ops.sin for math.sin, "
            "bplg.ops.convert(x, dtype) for int(x) or float(x), and at.load(table, i) for table[i]. A "
            "loop needs a fixed count"
        )

    __float__ = __int__ = __complex__ = __round__ = __trunc__ = __index__

    def __array__(self, *_: object, **__: object) -> NoReturn:
        refuse(
            "a traced value cannot be part of an array, or index one; write at.load(table, i), or use a tuple"
        )

    def __len__(self) -> NoReturn:  # which PyTorch asks of an index
        self.__array__()

    @classmethod
    def __torch_function__(
        cls, function: Array, _: object, operands: Array = (), *__: object, **___: object
    ) -> object:
        if _TENSOR_OPERATORS.fullmatch(function.__name__):
            return NotImplemented  # Python then asks the traced value
        refuse("PyTorch does not take a traced value; write bplg.ops.exp and the like, or at.load(table, i)")

    def __iter__(self) -> NoReturn:
        refuse("this is one value, not a tuple; pass several arrays, or return a tuple from enter")

    def __getitem__(self, _: object) -> NoReturn:
        self.__iter__()

    def __getattr__(self, name: str) -> NoReturn:
        refuse(
            f"a traced value is one number, and has no {name}; write it with arithmetic and bplg.ops",
            LackingAttributeError,
        )

    def __array_ufunc__(self, ufunc: Array, method: str, *operands: Operand, **options: object) -> object:
        from .functions import numpy_function

        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        return numpy_function(name, operands, options)

    def __array_function__(self, function: Array, _: object, operands: Array, options: Array) -> object:
        from .functions import numpy_function

        return numpy_function(function.__name__, operands, options)

    def __repr__(self) -> str:
        return f"<a traced {'integer' if self.type == INDEX else self.type}>"


def unpacked(field: Value) -> Value:
    """A condition is held as an integer."""
    if field.type != "bool":
        return field
    return Value(field.op, field.args, "int32", field.detail) != 0  # type: ignore[no-any-return]


def _kind_of_number(x: Operand) -> tuple[int, str | None]:
    """Its category, and its type unless it takes that of the other operands."""
    if isinstance(x, Value):
        if x.scope is not active_trace().scope:
            refuse("a traced value of another function is used here; pass it on in the state")
        return category(x.type), x.type
    if isinstance(x, (np.int32, np.uint32, np.uint64)):
        return INTEGER, x.dtype.name
    for python_type, found in (bool, BOOLEAN), (int, INTEGER), (float, REAL), (complex, COMPLEX):
        if isinstance(x, python_type):
            return found, None
    if getattr(x, "shape", None) == () and hasattr(x, "dtype"):
        return category(seen_as(type_of(x))), None
    if hasattr(x, "shape") or isinstance(x, (list, tuple)):
        refuse(
            "a traced value is one number, so it cannot meet an array or a tuple; pass the array to the "
            "call, as in map(f, array), or read it by at.load(array, i)"
        )
    if hasattr(x, "load"):
        refuse(
            "this argument is the position, `at`, as the call has no array for it; pass one, or use at.index"
        )
    refuse(f"an operator computes with numbers, not with {x!r}")


def common_type(operands: Iterable[Operand], least: int = BOOLEAN, start: str = "bool") -> str:
    """The type in which they meet a value of the type `start`, raised to the category `least`."""
    dtype = start
    for wanted, own in map(_kind_of_number, operands):
        least, dtype = max(least, wanted), promoted(dtype, own or dtype)
    if category(dtype) >= least:
        return dtype
    real = REAL_OF.get(dtype, active_trace().widths.real)
    return {INTEGER: INDEX, REAL: real, COMPLEX: COMPLEX_OF[real]}[least]


def converted(x: Operand, dtype: str, *, is_literal: bool = False) -> Value:
    """To any type, as static_cast does. The one exception is from complex to real."""
    trace = active_trace()
    found, _ = _kind_of_number(x)
    if found == COMPLEX and category(dtype) != COMPLEX:
        refuse("a complex value cannot become real; take its .real, or its abs")
    if isinstance(x, (int, float, complex, np.generic, np.ndarray)):
        value = np.asarray(x, object).item()
        return trace.number(bool(value) if dtype == "bool" else value, dtype, is_literal=is_literal)
    if not isinstance(x, Value):
        table = trace.table(x)
        x = unpacked(Value("scalar", (), trace.table_types[table], table))
    assert isinstance(x, Value)
    if x.type == dtype:
        return x
    if dtype == "bool":
        return binary("not_equal", x, 0, has_literal=True)
    if category(dtype) == COMPLEX and found != COMPLEX:
        real = REAL_OF[dtype]
        return Value("complex", (converted(x, real), trace.number(0, real, is_literal=True)), dtype)
    return Value("convert", (x,), dtype)


def as_result(x: Operand) -> Value:
    """In the type of the array that would hold it."""
    trace, dtype = active_trace(), common_type([x])
    return converted(
        x, dtype if dtype != INDEX else trace.widths.integer if trace.index_type == "int64" else "int32"
    )


def cast(x: Operand, dtype: Array) -> Value:
    name = str(dtype)[6:] if str(dtype).startswith("torch.") else np.dtype(dtype).name
    if name not in SPELLINGS:
        refuse(f"a traced value cannot be {name}; choose from {', '.join(SPELLINGS)}")
    return converted(x, name)


def alike(
    what: str,
    operands: Sequence[Operand],
    least: int = BOOLEAN,
    most: int = COMPLEX,
    *,
    raises_to: int = BOOLEAN,
) -> list[Value]:
    """In their common type, whose category is raised to `raises_to`, and must be from `least` to `most`."""
    dtype = _checked_type(what, common_type(operands, raises_to), least, most)
    return [converted(x, dtype) for x in operands]


def _checked_type(what: str, dtype: str, least: int, most: int) -> str:
    if category(dtype) < least:
        refuse(f"{what} does not take conditions; combine them by &, | and ~, or use bplg.ops.convert")
    if category(dtype) > most:
        advice = (
            "use .real, .imag or abs"
            if most == REAL
            else "convert it, or write x - m * bplg.ops.floor(x / m)"
        )
        refuse(f"{what} does not take {dtype}; {advice}")
    return dtype


def select(condition: Operand, yes: Operand, no: Operand) -> Value:
    test = converted(condition, "bool")
    a, b = alike("select", [yes, no])
    return (test & a) | (~test & b) if a.type == "bool" else Value("select", (test, a, b), a.type)


def binary(op: str, a: Operand, b: Operand, *, has_literal: bool = False) -> Value:
    if op == "power":
        from .functions import power

        return power(a, b, is_literal=has_literal)
    dtype = common_type((a, b), REAL if op == "divide" else BOOLEAN)
    if op in _COMPARISONS:
        return _comparison(op, a, b, dtype, has_literal)
    if op == "multiply" and dtype == "bool":
        op = "bitwise_and"
    _checked_type(
        op,
        dtype,
        BOOLEAN if op in _ON_BITS else INTEGER,
        INTEGER if op in _ON_INTEGERS + _ON_BITS else COMPLEX,
    )
    # A real factor or term stays real, which saves half of the arithmetic.
    types = [dtype if _kind_of_number(x)[0] == COMPLEX else REAL_OF.get(dtype, dtype) for x in (a, b)]
    return Value(op, [converted(x, own, is_literal=has_literal) for x, own in zip((a, b), types)], dtype)


def _comparison(op: str, a: Operand, b: Operand, dtype: str, has_literal: bool) -> Value:
    if category(dtype) == COMPLEX and op in ("equal", "not_equal"):
        a, b = alike(op, [a, b])
        same: Value = (a.real == b.real) & (a.imag == b.imag)
        return same if op == "equal" else ~same
    dtype = _checked_type(op, "int32" if dtype == "bool" else dtype, INTEGER, REAL)
    return Value(op, [converted(x, dtype, is_literal=has_literal) for x in (a, b)], "bool")


def graph_of(results: Iterable[Value]) -> list[Value]:
    """All that they are computed from, and themselves, in the order of their making."""
    found, pending = set(), list(results)
    while pending:
        if (value := pending.pop()) not in found:
            found.add(value)
            pending += value.args
    return sorted(found, key=lambda value: value.serial)
