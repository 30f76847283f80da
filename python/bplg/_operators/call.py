"""Runs an operator or a pipeline on the arrays of any library."""

import operator
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, SupportsFloat, TypeAlias, cast

from .. import _core
from .._arguments import COMPLEX_OF, Integers, adopt_numbers, integers, written_type
from .._errors import ArgumentError
from .._functors.bytecode import Captures
from .._functors.calls import Member, Nested, leaves_of, rebuilt
from .._functors.dtypes import seen_as
from .._kind import NUMPY, Array, Kind
from .._kinds import traceable_kind_of
from .._traced import Traced
from .._tracing import traceable
from .cache import Cache
from .chain import prepare_lines
from .operator import Operator
from .program import Builder, Prepared, Program, widths_of
from .request import Request, volume_options
from .steps import Apply, Step, functions_of
from .volumes import prepare_volume

if TYPE_CHECKING:
    from .pipeline import Pipeline

# A function gives steps, and the user's functions within those. It is called only if they must be traced.
Source: TypeAlias = "Operator | Pipeline | Callable[[], tuple[Sequence[Step], Sequence[Member]]]"


_WEAK = {float, complex}
_layout_of = operator.attrgetter("shape", "dtype")


def steps_of(op: "Operator | Pipeline") -> tuple[Sequence[Step], Sequence[Array]]:
    """With the extra arrays of the maps."""
    if isinstance(op, Operator):
        return [Apply(op._members)], ()
    if hasattr(op, "_steps"):
        return op._steps, op._arrays
    raise TypeError(f"the first argument must be a bplg.Operator or a bplg.pipeline(), not {op!r}")


def execute(
    program: Program, kind: Kind, arrays: Sequence[Array], outs: Sequence[Array], context: object
) -> None:
    if 0 not in program.shape:
        _core.butterfly(
            program.axes, context, [*map(kind.export, arrays)], [*map(kind.export, outs)], program.description
        )


def _outs(out: Nested, prepared: Prepared) -> list[Array]:
    count = len(prepared.program.dtypes)
    outs = [None] * count if out is None else leaves_of(out)
    if len(outs) != count or (out is not None and any(each is None for each in outs)):
        raise TypeError(f"the operator gives {count} results, so out needs that many arrays")
    return outs


def _converted(prepared: Prepared, kind: Kind, arrays: Sequence[Array]) -> list[Array]:
    """All that a call reads, in the types that the library takes for them."""
    given = (
        [*arrays, *[adopt_numbers(kind, table) for table in prepared.tables]]
        if prepared.tables
        else list(arrays)
    )
    for place, name in prepared.conversions:
        given[place] = kind.convert(given[place], name)
    return given


def _run_directly(prepared: Prepared, kind: Kind, arrays: Sequence[Array], device: object) -> list[Array]:
    program = prepared.program
    outs = [kind.output(None, program.shape, name) for name in program.dtypes]
    execute(program, kind, arrays, outs, kind.context(device))
    results = [*map(kind.finish, outs)]
    for place in prepared.conditions:
        results[place] = kind.convert(results[place], "bool")
    return results


def _run_into(
    prepared: Prepared, kind: Kind, arrays: Sequence[Array], outs: Sequence[Array], device: object
) -> None:
    program, targets = prepared.program, []
    for out, name in zip(outs, leaves_of(prepared.result)):
        saturates = program.on_volumes and kind.owns(out)
        checked = kind.output(
            out, program.shape, kind.type_of(out) if saturates else written_type(kind, out, name)
        )
        targets.append(
            kind.output(None, program.shape, "int32") if name == "bool" and not saturates else checked
        )
    execute(program, kind, arrays, targets, kind.context(device))
    for out, target in zip(outs, targets):
        written = kind.finish(target)
        if target is not out:
            kind.assign(out, written)


def _run_traced(
    prepared: Prepared, kind: Traced, arrays: Sequence[Array], out: Nested, device: object
) -> list[Array]:
    program = kind.placed(prepared.program, device, None)
    rank = len(program.shape)
    aligned = [kind.with_rank(x, rank, range(rank - x.ndim, rank)) for x in arrays]
    given = [*aligned, *(adopt_numbers(kind, table) for table in prepared.tables)]
    given = [
        x if kind.type_of(x) == name else kind.convert(x, name) for x, name in zip(given, prepared.reads)
    ]
    results = []
    for y, each, name in zip(
        kind.run_program(program, *given), _outs(out, prepared), leaves_of(prepared.result)
    ):
        y = kind.convert(y, name) if name == "bool" else y
        results.append(kind.deliver(y, each, written_type(kind, each, name)))
    return results


def _traceable(source: Source) -> tuple[Sequence[Step], Sequence[Member]]:
    if isinstance(source, FunctionType):
        return cast("tuple[Sequence[Step], Sequence[Member]]", source())
    steps, _ = steps_of(cast("Operator | Pipeline", source))
    return steps, functions_of(steps)


def prepare(steps: Sequence[Step], request: Request) -> Prepared:
    if not steps:
        raise ArgumentError("the pipeline has no steps")
    if isinstance(steps[0], Apply) and steps[0].op.network.rank:
        return prepare_volume(steps[0].op, Builder(request))
    return prepare_lines(steps, Builder(request))


def _find(
    source: Source, cache: Cache, kind: Kind, arrays: Sequence[Array], options: tuple[Nested, ...]
) -> Prepared:
    key = (options, kind.widest_float, *map(_layout_of, arrays))
    prepared = cache.find(key)
    if prepared is None:
        steps, functions = _traceable(source)
        captures = Captures(functions)
        inputs, axis, volume, reverse = options[:4]
        types, shapes = [kind.type_of(x) for x in arrays], [tuple(x.shape) for x in arrays]
        prepared = prepare(
            steps,
            Request(types, shapes, inputs, axis, kind.widest_integer, kind.widest_float, volume, reverse),
        )
        if kind.widest_float == "float32" and (
            wide := {*prepared.program.dtypes} & {"float64", "complex128", "int64", "uint64"}
        ):
            raise TypeError(
                f"a result is {min(wide)}; switch on the 64-bit types of {kind.xp.__name__}, or convert it"
            )
        cache.keep(key, captures, prepared)
    return prepared


def _adopted(kind: Kind, given: Sequence[Array]) -> list[Array]:
    """As in NumPy, a float of Python's does not widen the arrays."""
    arrays = [adopt_numbers(kind, x) for x in given]
    if not _WEAK.isdisjoint(map(type, given)):
        types = [seen_as(kind.type_of(array)) for x, array in zip(given, arrays) if type(x) not in _WEAK]
        real = widths_of(types, kind.widest_integer, kind.widest_float).real
        names = {float: real, complex: COMPLEX_OF[real]}
        arrays = [
            kind.convert(array, names[type(x)]) if type(x) in _WEAK else array
            for x, array in zip(given, arrays)
        ]
    return arrays


def run(
    source: Source,
    cache: Cache,
    given: Sequence[Array],
    options: tuple[Nested, ...],
    device: object,
    out: Nested,
) -> Nested:
    """`options` are a Request's inputs, axis, volume and reverse, and whatever else the steps depend on."""
    if not options[0]:
        raise TypeError("an operator needs at least one array")
    everything = given if out is None else (*given, *leaves_of(out))
    kind = traceable_kind_of(everything)
    arrays = _adopted(kind, given)
    prepared = _find(source, cache, kind, arrays, options)
    if prepared.tables:  # which may be the only arrays of a library, or the only ones that it differentiates
        before, kind = kind, traceable_kind_of((*everything, *prepared.tables))
        if before is NUMPY and kind is not NUMPY:
            arrays = _adopted(kind, given)
            prepared = _find(source, cache, kind, arrays, options)
    if isinstance(kind, Traced):
        results = _run_traced(prepared, kind, arrays, out, device)
    elif out is None:
        results = _run_directly(prepared, kind, _converted(prepared, kind, arrays), device)
    else:
        _run_into(prepared, kind, _converted(prepared, kind, arrays), _outs(out, prepared), device)
        return out
    return results[0] if type(prepared.result) is str else rebuilt(prepared.result, results)


def as_key(axis: Integers) -> object:
    return (
        axis
        if type(axis) is int
        else axis.__index__()
        if hasattr(axis, "__index__")
        else tuple(integers(axis, "axis"))
    )


@traceable
def butterfly(
    op: "Operator | Pipeline",
    *arrays: Array,
    axis: Integers = -1,
    border: str = "reflect",
    constant: SupportsFloat = 0,
    footprint: object = None,
    shape: Integers | None = None,
    device: object = None,
    out: Array = None,
) -> Nested:
    """Runs an `Operator` or a `Pipeline` on every line of some arrays, and returns its result or results.

    The first call for some types compiles the operator, which takes seconds; the disk cache keeps that.

    - `arrays`: they broadcast against each other, and the operator gets one value from each.
    - `axis`: the axis of the lines, or a tuple of axes to take in turn. For a `Window`, a `Gather` or a
      `Serial` it is the axes of the volume, by default the last ones.
    - `border`, `constant`: what a `Window` reads past an end, by the names of `scipy.ndimage`.
    - `footprint`: of a `Window()`. It is a tuple of extents, or an array that is true at the taps.
    - `shape`: the lengths of a `Gather`'s output along its axes, by default those of the input.
    - `device`, `out`: as in `bplg.fft.fft`. For several results, `out` is a tuple. That of a `Window`, a
      `Gather` or a `Serial` may have any real type, to which the results are rounded and saturated.

    Raises `TypeError`, at the line of your function, for what cannot be traced. Raises `ArgumentError` for a
    length that the network cannot take, or a read outside a table, and `DeviceError` if the CPU has no C++
    compiler.
    """
    extras = () if type(op) is Operator else steps_of(op)[1]
    options = len(arrays), as_key(axis), volume_options(border, constant, footprint, shape), False
    return run(op, op._cache, (*arrays, *extras), options, device, out)
