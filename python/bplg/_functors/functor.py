"""Traces an operator's functions for given types, and gathers the C++ struct that a user would write."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import TracebackType

from .._kind import Array
from .calls import Member, Nested, TracingError, checked, invoke, is_users, leaves_of, rebuilt, refuse_at
from .dtypes import INDEX, SPELLINGS, Widths, alignment_of, promoted
from .printer import Body
from .values import Argument, Trace, Value, as_result, common_type, converted, current, unpacked


@dataclass(frozen=True, eq=False)
class Functor:
    """An operator for one list of types. It holds none of the user's functions or arrays."""

    spelling: str
    source: str
    numbers: bytes  # its members, after the tables
    table_types: list[str]
    result: Nested  # the names of the types that it gives
    facts: dict[str, object]  # for its step
    graphs: dict[str, list[Value]]  # by the name of a member, the fields that it returns


class Record:
    """Something that functions hand to each other, such as a state. Its fields widen to hold all they get."""

    def __init__(self, draft: "Draft", name: str, first: Nested) -> None:
        self._draft, self._name = draft, name
        self.form = rebuilt(first, [0] * len(leaves_of(first)))
        self.types = draft.widened.get(name) or [common_type([x]) for x in leaves_of(first)]

    @property
    def held(self) -> list[str]:
        return [self._draft.trace.held_in(name) for name in self.types]

    def read(self, text: str, place: int = 0) -> Nested:
        """From the C++ expression `text`, which is the function's argument at that place."""
        return rebuilt(self.form, fields_of(text, self.types, place))

    def widen(self, nested: Nested) -> list[Value]:
        """Its leaves, in the types of the fields."""
        leaves = leaves_of(nested)
        wider = [common_type([x], start=name) for name, x in zip(self.types, leaves)]
        if wider != self.types:
            known = self._draft.widened.get(self._name, wider)
            self._draft.widened[self._name] = list(map(promoted, known, wider))
            self._draft.is_settled = False
        return list(map(converted, leaves, wider))

    def write(self, nested: Nested) -> list[Value]:
        return list(map(stored, self.widen(nested)))


def fields_of(text: str, types: Sequence[str], place: int = 0) -> list[Value]:
    texts = [text] if len(types) == 1 else [f"bplg::element<{i}>({text})" for i in range(len(types))]
    return [
        unpacked(Value("argument", (), types[i], Argument(each, place, i))) for i, each in enumerate(texts)
    ]


def stored(value: Value) -> Value:
    return converted(value, "int32") if value.type == "bool" else value


def _to_users_line(traceback: TracebackType | None) -> None:
    """Drops the libraries' frames from the end of it."""
    last = None
    while traceback is not None:
        last = traceback if is_users(traceback.tb_frame) else last
        traceback = traceback.tb_next
    if last is not None:
        last.tb_next = None


class Draft:
    """One tracing of an operator. It is traced again until no field of a record has to widen."""

    def __init__(self, widths: Widths, index_type: str, widened: dict[str, list[str]]) -> None:
        self.trace = Trace(widths, index_type)
        self.widened, self.is_settled = widened, True
        self.members: list[str] = []
        self.facts: dict[str, object] = {}
        self.graphs: dict[str, list[Value]] = {}
        self.result: Nested = None

    def begin_function(self) -> None:
        self.trace.scope = object()

    def call(
        self,
        function: Member,
        usage: str,
        arguments: Sequence[object],
        like: Nested = None,
        **optional: object,
    ) -> Nested:
        """`usage` shows a call, as in "node(a, b[, at])". The result must have the form of `like`, if any."""
        try:
            result = invoke(function, usage, arguments, **optional)
        except TracingError as error:
            _to_users_line(error.__traceback__)
            raise
        checked(function, usage.partition("(")[0], result, like)
        for leaf in leaves_of(result):
            if not isinstance(leaf, (Value, int, float, complex)) and getattr(leaf, "shape", None) != ():
                refuse_at(function, f"{usage} must return numbers, not a {type(leaf).__name__}")
        return result

    def give(self, nested: Nested) -> list[Value]:
        """The fields of the operator's result."""
        values = list(map(as_result, leaves_of(nested)))
        self.result = rebuilt(nested, [each.type for each in values])
        return list(map(stored, values))

    def define(
        self,
        name: str,
        head: str,
        results: Sequence[Value],
        finish: Callable[[Body], Sequence[str]] | None = None,
        lanes: str | None = None,
    ) -> None:
        """A member function, which by default returns `results`.

        `head` is its declaration, in which each single capital, with a digit or not, is a template parameter.
        A last parameter in square brackets is the At, which is left out if it is not used. Where `V` is no
        parameter, `lanes` defines it.
        """
        body = Body(self.trace, results)
        ending = [f"return {body.packed(results)};"] if finish is None else finish(body)
        lines = [*body.lines, *ending]
        uses_at = any(re.search(r"\bat\b", line) for line in lines)
        head = re.sub(r"\[(, At at)\]", r"\1" if uses_at else "", head)
        self.facts["takes_at"] = uses_at or self.facts.get("takes_at", False)
        if lanes and any("<V," in line for line in lines):
            lines.insert(0, f"using V = {lanes};")
        classes = dict.fromkeys([*([] if lanes else ["V"]), *re.findall(r"\b(?:[A-Z]\d*|At)\b", head)])
        template = f"template <{', '.join(f'class {each}' for each in classes)}>"
        self.members.append(
            "\n".join([template, f"BPLG_FN {head} const {{", *(f"  {x}" for x in lines), "}"])
        )
        self.graphs[name] = list(results)

    def parameter(self, number: int) -> str:
        """The name of a new member that holds it."""
        return f"p{converted(number, INDEX).detail[0]}"

    def spread_type(self, types: Sequence[str]) -> str:
        """In C++, with the lanes of `V`."""
        fields = ", ".join(f"bplg::numpy::Spread<V, {SPELLINGS[name]}>" for name in types)
        return fields if len(types) == 1 else f"bplg::Tuple<{fields}>"

    def finished(self, network: str) -> Functor:
        trace = self.trace
        # The widest first, so that no padding lies between them.
        numbers = sorted(enumerate(trace.numbers), key=lambda each: -alignment_of(each[1].dtype.name))
        used = "\n".join(self.members)
        numbers = [(i, x) for i, x in numbers if re.search(rf"\bp{i}\b", used)]
        table_types = [trace.held_in(name) for name in trace.table_types]
        data = [f"bplg::Table<{SPELLINGS[name]}> table{i};" for i, name in enumerate(table_types)]
        data += [f"{SPELLINGS[x.dtype.name]} p{i};" for i, x in numbers]
        members = "\n\n".join(
            filter(None, [f"using Network = bplg::{network};", "\n".join(data), *self.members])
        )
        struct = "struct Operator {\n" + re.sub(r"(?m)^(?=.)", "  ", members) + "\n};\n"

        space = "traced_" + hashlib.sha256(struct.encode()).hexdigest()[:32]
        header = "algorithms/butterfly/numpy" if "bplg::numpy" in struct else "operator"
        source = f"#pragma once\n\n#include <bplg/{header}.hpp>\n\nnamespace {space} {{\n\n{struct}\n}}\n"
        packed = b"".join(x.tobytes() for _, x in numbers)
        alignment = 8 if table_types else alignment_of(numbers[0][1].dtype.name) if numbers else 1
        packed += bytes(-len(packed) % alignment if data else 1)
        return Functor(
            f"{space}::Operator", source, packed, table_types, self.result, self.facts, self.graphs
        )


def traced(write: Callable[[Draft], str], widths: Widths, index_type: str) -> tuple[Functor, list[Array]]:
    """`write` defines the members, and returns the network in C++. Gives the functor, and its tables."""
    outer = current.trace
    widened: dict[str, list[str]] = {}
    try:
        while True:
            draft = Draft(widths, index_type, widened)
            current.trace = draft.trace
            network = write(draft)
            if draft.is_settled:
                return draft.finished(network), draft.trace.tables
    finally:
        current.trace = outer
