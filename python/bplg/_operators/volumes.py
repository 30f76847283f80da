"""The program of a Window, a Gather or a Serial."""

import math
import struct

from .._functors.dtypes import spelling_of, value_type
from .._functors.members import Members
from .._functors.positions import Domain, check_loads
from .program import Builder, Prepared, cpu_program, held
from .request import VolumeOptions, volume_layout


def prepare_volume(op: Members, builder: Builder) -> Prepared:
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
    taken = spelling_of(reads := held(step.get("reads", builder.types)))
    (constant,) = struct.unpack("Q", struct.pack("d", options.constant))
    step.update(
        input=value_type(reads),
        program=cpu_program(
            functor, "volume_loops", f"loops.volume = cpu::volume_kernels_for<Op, {taken}>();"
        ),
        volume=dict(
            options._asdict(), constant=constant, extents=extents, folds=bool(options.extents), count=count
        ),
    )
    builder.lacks_gradient = op.name
    return builder.prepared({"lines": [{"steps": [step]}]}, axes, shape, request.inputs)
