"""The program of some steps on lines.

Each step gets the types and the length that the one before gives.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._arguments import COMPLEX_OF, REAL_OF, with_lengths
from .._errors import ArgumentError
from .._functors.calls import leaves_of
from .._functors.dtypes import COMPLEX, bytes_of, category, spelling_of, value_type
from .._functors.functor import Functor
from .._functors.members import Members
from .._functors.networks import (
    Butterfly,
    Map,
    Mirror,
    Route,
    padded_length,
)
from .._functors.positions import check_loads, domains_of
from .._kind import Shape
from . import steps as own
from .program import Builder, Prepared, TracedStep, cpu_program, held
from .request import axes_of, joint_shape, with_one_rank
from .steps import Apply, Step, Transform


class _Line:
    """The steps along one axis. `types` and `length` are those after the steps so far."""

    def __init__(
        self, builder: Builder, inputs: int, extras: Sequence[Shape], shape: Shape, axis: int
    ) -> None:
        self._builder = builder
        self.types, self.length = builder.types[:inputs], shape[axis]
        self._extras = list(zip(builder.types[inputs:], (each[axis] for each in extras)))
        self._lines = math.prod(with_lengths(shape, [axis], [1]))
        self._steps: list[dict[str, Any]] = []
        self._functors: dict[int, tuple[Functor, str]] = {}  # by the place of a step
        self._padded, self._fill = self.length, b""

    def described(self, steps: Sequence[Apply | Transform]) -> dict[str, Any]:
        for place, step in enumerate(steps):
            later = steps[place + 1 :]
            if isinstance(step, Transform):
                self._add_transform(step)
            elif place == 0 and step.length and later and isinstance(later[0], Transform):
                self._builder.stages.append(step)
                self._padded = self.length = step.length  # the load pads and truncates for nothing
            else:
                self._add_user_step(step, is_last=not later)
        self._name_fusions()
        return {"steps": self._steps, "padded": self._padded, "fill": list(self._fill), "length": self.length}

    def _add_transform(self, step: Transform) -> None:
        if len(self.types) != 1:
            raise TypeError(
                f"{step.name} takes one value, but gets {len(self.types)}; join them in a map before it"
            )
        (given,) = self.types
        if category(given) == COMPLEX and step.name not in ("fft", "irfft"):
            raise TypeError(f"{step.name} takes real values, but gets {given}; put a map before it")
        real = REAL_OF.get(given, self._builder.widths.real)
        wanted = COMPLEX_OF[real] if step.name == "irfft" or category(given) == COMPLEX else real
        if wanted != given:
            self._add_user_step(own.conversion(wanted), is_last=False)
        self._builder.stages.append(step)
        settings = {name: getattr(step, name) for name in ("inverse", "norm", "type", "length", "scale")}
        self._steps.append({"transform": step.name, "input": wanted, **settings})
        self._builder.result = COMPLEX_OF[real] if step.name in ("fft", "rfft") else real
        self.types = [self._builder.result]
        self.length = step.length or (self.length // 2 + 1 if step.name == "rfft" else self.length)

    def _add_user_step(self, step: Apply, *, is_last: bool) -> None:
        op, length, builder = step.op, self.length, self._builder
        if isinstance(op.network, Butterfly):
            self._pad_for(op, op.network.radices)
        is_padded = self.length != length
        functor, places = self._add(step, length)
        # The engine may take several radices in any order, which a derivative would have to know.
        is_layer = isinstance(op.network, Butterfly) and bool(places) and len(op.network.radices) == 1
        if not (step.only_moves or is_layer or isinstance(op.network, Map)):
            builder.lacks_gradient = builder.lacks_gradient or op.name
        builder.stages.append(
            step if step.only_moves else TracedStep(op.network, op.identity, functor, places, step.extras)
        )
        if is_padded and not is_last:
            self._add(own.resize(length), self.length)
        self.length = length if is_padded else self.length

    def _pad_for(self, op: Members, radices: Sequence[int]) -> None:
        length, padded = self.length, padded_length(self.length, radices)
        if padded == length:
            return
        if op.identity is None:
            raise ArgumentError(
                f"{op.name} cannot take length {length}, which is not a product of its radices "
                f"({', '.join(map(str, radices))}); use length {padded}, or give it an identity to pad with"
            )
        values = own.padding_values(op, self.types)
        if self._steps:
            self._add(own.padding(length, padded, values), length)
        else:
            self._padded, self._fill = padded, bytes_of(held(self.types), values)
        self.length = padded

    def _add(self, step: Apply, elements: int) -> tuple[Functor, list[int]]:
        """The first `elements` of the line are data."""
        op, network, length = step.op, step.op.network, self.length
        beside, self._extras = self._extras[: step.extras], self._extras[step.extras :]
        for _, own_length in beside:
            if own_length not in (1, length):
                raise ArgumentError(
                    f"an array of {op.name} has length {own_length}, but the lines there have {length}"
                )
        beside_types = [name for name, _ in beside]
        functor, tables, described = self._builder.describe(op, [*self.types, *beside_types])
        self.length = step.length or (1 if network.kind == "tree" and op.split is None else length)
        if isinstance(network, (Route, Mirror)):
            wiring = op.wiring_for(length)
            self.length, elements = wiring.length, wiring.nodes
            reads, writes = (
                [(port.direction, port.width, offset) for port, offset in zip(*each)]
                for each in ((network.reads, wiring.reads), (network.writes, wiring.writes))
            )
            described["route"] = {
                "nodes": wiring.nodes,
                "wraps": wiring.wraps,
                "reads": reads,
                "writes": writes,
            }
        for member, results in functor.graphs.items() if tables else ():
            check_loads(results, domains_of(network, member, length, elements, self._lines), tables, 64)

        arguments = ", ".join(
            ["Op", spelling_of(held(self.types)), *(spelling_of([x]) for x in held(beside_types))]
        )
        header, loops = (
            ("tree_loops", "tree = cpu::tree_") if network.kind == "tree" else ("kernels", "lines = cpu::")
        )
        statement = f"loops.{loops}kernels_for<{arguments}>();"
        described.update(
            input=value_type(held(self.types)),
            beside=[value_type([name]) for name in held(beside_types)],
            length=self.length,
            program=cpu_program(functor, header, statement),
        )
        self._functors[len(self._steps)] = functor, statement
        self._steps.append(described)
        self.types = leaves_of(functor.result)
        return functor, described["tables"]

    def _name_fusions(self) -> None:
        """On a CPU, a Map may run inside the first or the last stage of a Merge(Interleaved) next to it."""
        for place, step in enumerate(self._steps):
            if step.get("kind") != "map" or len(step["beside"]) > 1 or step["name"] == "resize":
                continue
            values = [step["input"], *step["beside"], step["output"]]
            if any(len(each["members"]) > 1 for each in values):
                continue
            types = [each["spelling"] for each in values[:-1]]
            named = f"Neighbour<{', '.join(['Op', types[0], 'Pairing::none', *types[1:]])}>"
            if place > 0 and (merge := _merge_of(self._steps[place - 1])):
                order = f"Neighbour<cpu::NoNeighbour, {merge.takes}>, {merge.spelling}, {named}"
            elif place + 1 < len(self._steps) and (merge := _merge_of(self._steps[place + 1])):
                order = f"{named}, {merge.spelling}, Neighbour<cpu::NoNeighbour, {merge.gives}>"
            else:
                continue
            functor, statement = self._functors[place]
            fusion = f"loops.fusion = &immortal<cpu::FusedStagesOf<{order}>>();"
            step["program"] = cpu_program(functor, "fused_kernels", statement, fusion, neighbour=merge.source)


class _Merge(NamedTuple):
    spelling: str
    source: str
    takes: str
    gives: str


def _merge_of(step: dict[str, Any]) -> _Merge | None:
    if step.get("transform") == "fft" and category(step["input"]) == COMPLEX:
        value = spelling_of([step["input"]])
        return _Merge(
            f"Fourier<{spelling_of([REAL_OF[step['input']]])}>",
            "#include <bplg/algorithms/fft/fourier.hpp>\n",
            value,
            value,
        )
    if step.get("kind") == "merge" and step["interleaved"]:
        return _Merge(step["spelling"], step["source"], step["input"]["spelling"], step["output"]["spelling"])
    return None


def prepare_lines(given: Sequence[Step], builder: Builder) -> Prepared:
    request = builder.request
    if request.volume is not None:
        raise TypeError("border, constant, footprint and shape are for a Window or a Gather")
    shapes = with_one_rank(request.shapes)
    axes = axes_of(request.axis, len(shapes[0]), 0)
    steps, inputs = own.with_scans(given), request.inputs
    shape = joint_shape(shapes, inputs, axes)
    if len(axes) > 1 and len(shapes) > inputs:
        raise ArgumentError("a pipeline whose maps have arrays takes one axis; call it once for each")
    if all(extra[axes[0]] in (1, shape[axes[0]]) for extra in shapes[inputs:]):
        steps, inputs = own.with_maps_in_tree(steps, inputs)
    lines = []
    for axis in axes:
        builder.stages = []
        line = _Line(builder, inputs, shapes[inputs:], with_lengths(shape, [axis], [shape[axis] or 1]), axis)
        lines.append(line.described(steps))
        if shape[axis] == 0 and not all(map(_keeps_length, steps)):
            raise ArgumentError(f"the lines along axis {axis} are empty, but must have at least 1 element")
        if len(axes) > 1 and (line.types != builder.types or line.length != (shape[axis] or 1)):
            raise ArgumentError(
                f"along several axes, the results must have the inputs' lengths and types, {builder.types}, "
                f"not {line.types}; convert the inputs, or call once for each axis"
            )
        shape = with_lengths(shape, [axis], [shape[axis] and line.length])
    return builder.prepared({"lines": lines, "reversed": request.reverse}, axes, shape, inputs)


def _keeps_length(step: Apply | Transform) -> bool:
    if isinstance(step, Transform):
        return False
    return not step.length and not step.op.wiring and (step.op.network.kind != "tree" or bool(step.op.split))
