"""From steps, types and shapes to the description that binding/traced_steps.cpp plans.

Here are all lengths worked out and checked, so a call that fails on them has compiled nothing.
"""

import inspect
import json
import math
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._arguments import COMPLEX_OF, REAL_OF, one_axis, several_axes, with_lengths
from .._errors import ArgumentError
from .._kind import Array, Shape
from . import steps as own
from .dtypes import COMPLEX, REAL, Widths, bytes_of, category, seen_as, spelling_of, value_type
from .functor import Functor, traced
from .line_members import write_line_members
from .members import Nested, leaves_of
from .networks import Butterfly, Gather, Map, Mirror, Network, Route, Stencil, Window
from .networks import padded_length, prime_factors, radices_for, stencil_stages
from .operator import Members
from .positions import Domain, check_loads
from .steps import Apply, Step, Transform
from .values import graph_of, type_of
from .volume_members import write_volume_members

BORDERS = ("reflect", "constant", "nearest", "mirror", "wrap")
_MOST_ARRAYS = 23  # of a plan
_WIDENED_ON_LOAD = ("float16", "bfloat16", "complex32")
_NARROW = ("bool", "uint8", "int16", "uint16")  # which only a network on volumes reads


class VolumeOptions(NamedTuple):
    border: str = "reflect"
    constant: float = 0.0
    extents: Shape = ()  # of the footprint
    mask: tuple[bool, ...] = ()
    lengths: Shape | None = None  # of a Gather's output


class Request(NamedTuple):
    """A call, without its arrays. Those are the inputs, and then the extra arrays of the maps."""

    types: Sequence[str]
    shapes: Sequence[Shape]
    inputs: int
    axis: Any
    integer: str  # the library's widest types
    real: str
    volume: VolumeOptions | None = None
    reverse: bool = False


class TracedStep(NamedTuple):
    """What the gradient of a user's operator needs of it."""

    network: Network
    identity: Nested
    functor: Functor
    tables: Sequence[int]  # their places among the call's
    extras: int


@dataclass(frozen=True)
class Program:
    """A call as data, with none of the user's functions or arrays. Axes count from the end."""

    description: str
    axes: tuple[int, ...]
    shape: Shape  # of each result
    dtypes: tuple[str, ...]  # in which the library writes them
    inputs: int
    tables: int
    on_volumes: bool
    reads_problem: bool = field(compare=False)
    stages: Sequence[Apply | Transform | TracedStep] = field(compare=False)
    lacks_gradient: str | None = field(compare=False)  # the name of the first step that has none
    threads: int = 0
    device: int | None = None


class Prepared(NamedTuple):
    program: Program
    result: Nested  # the types that the user gets
    tables: list[Array]
    reads: list[str]  # the type that the operators see in each array, the tables last
    conversions: list[tuple[int, str]]  # the places among those that the library cannot read as they are
    conditions: list[int]  # the places of the results that are bool


def _held(types: Sequence[str]) -> list[str]:
    return ["int32" if name == "bool" else name for name in types]


def _widths(types: Sequence[str], integer: str, real: str) -> Widths:
    return Widths(max((REAL_OF[name] for name in types if name in REAL_OF), default=real), integer)


def functor_of(
    op: Members, types: Sequence[str], widths: Widths, rank: int = 0
) -> tuple[Functor, list[Array]]:
    if op.network.rank == 0:
        return traced(lambda draft: write_line_members(draft, op, types), widths, "int64")
    return traced(lambda draft: write_volume_members(draft, op, types, rank), widths, "int32")


def source_of(op: Members, dtypes: Sequence[Array]) -> str:
    types = [seen_as(str(x)[6:] if str(x).startswith("torch.") else np.dtype(x).name) for x in dtypes]
    if not types:
        first = op.node if isinstance(op.network, Map) else op.enter
        needed = (
            ()
            if first is None or isinstance(first, np.ufunc)
            else inspect.signature(first).parameters.values()
        )
        types = ["float32"] * max(1, sum(each.default is each.empty and each.name != "at" for each in needed))
    rank = op.network.rank if op.network.rank >= 0 else 3
    return functor_of(op, types, _widths(types, "int64", "float64"), rank)[0].source


def _program(functor: Functor, header: str, *statements: str, neighbour: str = "") -> str:
    """What the C++ compiler is given for the CPU."""
    lines = [f"using Op = {functor.spelling};", "loops.type = &typeid(Op);", *statements]
    body = "".join(f"  {line}\n" for line in lines)
    fill = f"static void fill(bplg::python::CompiledLoops& loops) {{\n  using namespace bplg::detail;\n{body}}}\n"
    return f"#include <bplg/cpu/kernels/{header}.hpp>\n{neighbour}{functor.source}{fill}"


def _domains(network: Network, member: str, length: int, nodes: int, lines: int) -> Iterator[Domain]:
    """`length` is the network's. `nodes` is a Route's count of those, or else that of the elements of data."""
    usual: Domain = dict(length=length, span=1, stage=0, group=0, index=range(nodes), problem=range(lines))
    if isinstance(network, Butterfly) and member.startswith("node"):
        radix = int(member[4:])
        spans = {1}
        for each in network.radices:
            spans = {span * each**power for span in spans for power in range(length.bit_length())}
            spans = {span for span in spans if length % span == 0}
        for span in sorted(spans):
            groups, rest = divmod(length, span * radix)
            if rest == 0 and radices_for(groups, network.radices) is not None:
                stage = prime_factors(span if network.kind == "merge" else groups)
                yield {**usual, "span": span, "stage": stage, "group": range(groups), "index": range(span)}
    elif isinstance(network, Stencil) and member == "node":
        for stage, (span, updated) in enumerate(stencil_stages(network.active, length)):
            yield {**usual, "span": span, "stage": stage, "index": updated}
    else:
        yield usual


class _Builder:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.types = list(map(seen_as, request.types))
        self.widths = _widths(self.types, request.integer, request.real)
        self.tables: list[Array] = []
        self.table_types: list[str] = []
        self.stages: list[Apply | Transform | TracedStep] = []
        self.lacks_gradient: str | None = None
        self.reads_problem = False
        self.result: Nested = None

    def describe(
        self, op: Members, types: Sequence[str], rank: int = 0
    ) -> tuple[Functor, list[Array], dict[str, Any]]:
        functor, tables = functor_of(op, types, self.widths, rank)
        places = []
        for table, name in zip(tables, functor.table_types):
            if 0 in table.shape:
                raise ArgumentError(f"a table of {op.name} is empty")
            if not any(table is known for known in self.tables):
                self.tables.append(table)
                self.table_types.append(name)
            places.append(next(i for i, known in enumerate(self.tables) if known is table))
        self.result = functor.result
        positions = [
            x.detail.name for x in graph_of(leaves_of(list(functor.graphs.values()))) if x.op == "position"
        ]
        self.reads_problem |= "problem" in positions
        step = {
            **functor.facts,
            "kind": "route" if isinstance(op.network, Mirror) else op.network.kind,
            "name": op.name,
            "spelling": functor.spelling,
            "header": f"{functor.spelling.partition(':')[0]}.hpp",
            "source": functor.source,
            "numbers": list(functor.numbers),
            "tables": places,
            "output": value_type(_held(leaves_of(functor.result))),
        }
        return functor, tables, step

    def prepared(
        self, description: dict[str, Any], axes: Sequence[int], shape: Shape, inputs: int
    ) -> Prepared:
        dtypes = tuple(_held(leaves_of(self.result)))
        if len(self.types) + len(self.tables) + len(dtypes) > _MOST_ARRAYS:
            raise ArgumentError(
                f"a call takes at most {_MOST_ARRAYS} arrays, its tables and results among them"
            )
        text = json.dumps({**description, "inputs": inputs, "tables": len(self.tables)})
        from_end = tuple(axis - len(shape) for axis in axes)
        program = Program(
            text,
            from_end,
            shape,
            dtypes,
            inputs,
            len(self.tables),
            "reversed" not in description,
            self.reads_problem,
            self.stages,
            self.lacks_gradient,
        )
        reads = [*_held(self.types), *self.table_types]
        widened = _WIDENED_ON_LOAD + _NARROW * program.on_volumes
        given = [seen if name in widened else name for name, seen in zip(self.request.types, reads)]
        given += map(type_of, self.tables)
        conversions = [(place, name) for place, name in enumerate(reads) if name != given[place]]
        conditions = [place for place, name in enumerate(leaves_of(self.result)) if name == "bool"]
        return Prepared(program, self.result, self.tables, reads, conversions, conditions)


class _Line:
    """The steps along one axis. `types` and `length` are those after the steps so far."""

    def __init__(
        self, builder: _Builder, inputs: int, extras: Sequence[Shape], shape: Shape, axis: int
    ) -> None:
        self._builder = builder
        self.types, self.length = builder.types[:inputs], shape[axis]
        self._extras = list(zip(builder.types[inputs:], (each[axis] for each in extras)))
        self._lines = math.prod(with_lengths(shape, [axis], [1]))
        self._steps: list[dict[str, Any]] = []
        self._functors: dict[str, tuple[Functor, str]] = {}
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
        is_layer = isinstance(op.network, Butterfly) and bool(places)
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
            self._padded, self._fill = padded, bytes_of(_held(self.types), values)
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
            check_loads(results, _domains(network, member, length, elements, self._lines), tables, 64)

        arguments = ", ".join(
            ["Op", spelling_of(_held(self.types)), *(spelling_of([x]) for x in _held(beside_types))]
        )
        header, loops = (
            ("tree_loops", "tree = cpu::tree_") if network.kind == "tree" else ("kernels", "lines = cpu::")
        )
        statement = f"loops.{loops}kernels_for<{arguments}>();"
        described.update(
            input=value_type(_held(self.types)),
            beside=[value_type([name]) for name in _held(beside_types)],
            length=self.length,
            program=_program(functor, header, statement),
        )
        self._steps.append(described)
        self._functors[functor.spelling] = functor, statement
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
            functor, statement = self._functors[step["spelling"]]
            fusion = f"loops.fusion = &immortal<cpu::FusedStagesOf<{order}>>();"
            step["program"] = _program(functor, "fused_kernels", statement, fusion, neighbour=merge.source)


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


def joint_shape(shapes: Sequence[Shape], inputs: int, axes: Sequence[int]) -> Shape:
    """Of arrays of one rank. Along `axes`, only the inputs count."""
    try:
        batch = np.broadcast_shapes(
            *shapes[:inputs], *(with_lengths(x, axes, [1] * len(axes)) for x in shapes[inputs:])
        )
    except ValueError:
        raise ArgumentError(f"arrays of the shapes {', '.join(map(str, shapes))} do not broadcast") from None
    return tuple(batch)


def with_one_rank(shapes: Sequence[Shape]) -> list[Shape]:
    rank = max(map(len, shapes))
    return [(1,) * (rank - len(shape)) + tuple(shape) for shape in shapes]


def axes_of(axis: Any, rank: int, count: int) -> list[int]:  # noqa: ANN401
    """`count` is the rank of a volume, or 0. For a volume, −1 stands for the last axes."""
    if hasattr(axis, "__index__"):
        axis = range(-count, 0) if count > 1 and axis == -1 else [one_axis(rank, axis)]
    axes = several_axes(rank, axis)
    if not axes or (count and len(axes) != count):
        raise ArgumentError(f"the operator works along {count or 'one or more'} axes, but axis is {axis}")
    return axes


def _prepare_lines(given: Sequence[Step], builder: _Builder) -> Prepared:
    request = builder.request
    if request.volume is not None:
        raise TypeError("border, constant, footprint and shape are for a Window or a Gather")
    shapes = with_one_rank(request.shapes)
    axes = axes_of(request.axis, len(shapes[0]), 0)
    steps, inputs = own.with_maps_in_tree(own.with_scans(given), request.inputs)
    shape = joint_shape(shapes, inputs, axes)
    lines = []
    for axis in axes:
        builder.stages = []
        line = _Line(builder, inputs, shapes[inputs:], with_lengths(shape, [axis], [shape[axis] or 1]), axis)
        lines.append(line.described(steps))
        if shape[axis] == 0 and not all(map(_keeps_length, steps)):
            raise ArgumentError(f"the lines along axis {axis} are empty, but must have at least 1 element")
        if len(axes) > 1 and (line.types != builder.types or line.length != (shape[axis] or 1)):
            raise ArgumentError(
                f"along several axes, the results must have the lengths of the inputs, and the types of all the "
                f"arrays, {builder.types}, not {line.types}; convert the inputs, or call once for each axis"
            )
        shape = with_lengths(shape, [axis], [shape[axis] and line.length])
    return builder.prepared({"lines": lines, "reversed": request.reverse}, axes, shape, inputs)


def _keeps_length(step: Apply | Transform) -> bool:
    if isinstance(step, Transform):
        return False
    return not step.length and not step.op.wiring and (step.op.network.kind != "tree" or bool(step.op.split))


def volume_layout(
    op: Members, shapes: Sequence[Shape], axis: object, options: VolumeOptions
) -> tuple[list[int], Shape, Shape]:
    """The axes, and the shapes of the inputs and of the result."""
    network = op.network
    folds = isinstance(network, Window) and not network.extents
    if folds != bool(options.extents):
        raise TypeError("footprint= is for a Window without extents, which needs it")
    if (options.lengths is not None and not isinstance(network, Gather)) or (
        options[:2] != VolumeOptions()[:2] and not isinstance(network, Window)
    ):
        raise TypeError("shape= is for a Gather, and border= and constant= are for a Window")
    shapes = with_one_rank(shapes)
    axes = axes_of(axis, len(shapes[0]), len(options.extents) or network.rank)
    shape = joint_shape(shapes, len(shapes), axes)
    if options.lengths is not None and (len(options.lengths) != len(axes) or min(options.lengths) < 0):
        raise ArgumentError(
            f"shape must be a length for each of the Gather's {len(axes)} axes, but is {options.lengths}"
        )
    return axes, shape, shape if options.lengths is None else with_lengths(shape, axes, options.lengths)


def _prepare_volume(op: Members, builder: _Builder) -> Prepared:
    request = builder.request
    options = request.volume or VolumeOptions()
    axes, _, shape = volume_layout(op, request.shapes, request.axis, options)
    functor, tables, step = builder.describe(op, builder.types, len(axes))
    count = 1 if op.count is None else op.count
    extents = options.extents or getattr(op.network, "extents", ())
    taps = sum(options.mask) if options.mask else math.prod(extents)
    domain: Domain = {f"length({i})": shape[axis] for i, axis in enumerate(axes)}
    for results in functor.graphs.values():
        check_loads(results, [{**domain, "step": range(taps if extents else count)}], tables, 32)
    taken = spelling_of(reads := _held(step.get("reads", builder.types)))
    (constant,) = struct.unpack("Q", struct.pack("d", options.constant))
    step.update(
        input=value_type(reads),
        program=_program(functor, "volume_loops", f"loops.volume = cpu::volume_kernels_for<Op, {taken}>();"),
        volume=dict(
            options._asdict(), constant=constant, extents=extents, folds=bool(options.extents), count=count
        ),
    )
    builder.lacks_gradient = op.name
    return builder.prepared({"lines": [{"steps": [step]}]}, axes, shape, request.inputs)


def prepare(steps: Sequence[Step], request: Request) -> Prepared:
    if not steps:
        raise ArgumentError("the pipeline has no steps")
    if isinstance(steps[0], Apply) and steps[0].op.network.rank:
        return _prepare_volume(steps[0].op, _Builder(request))
    return _prepare_lines(steps, _Builder(request))
