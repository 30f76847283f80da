"""PyOpenCL's arrays. Work goes into the queue of a call's first one, after the events of all."""

import functools
import math
import sys
from typing import Any

import numpy as np

from . import _core
from ._errors import ArgumentError, DeviceError, NotOfferedError
from ._kind import NUMPY, Array, Kind, Shape
from ._runtime import OPENCL, prepare_opencl

_SCALARS = {
    "bool": "uchar", "int8": "char", "int16": "short", "int32": "int", "int64": "long",
    "uint8": "uchar", "uint16": "ushort", "uint32": "uint", "uint64": "ulong",
    "float16": "half", "float32": "float", "float64": "double", "complex64": "float", "complex128": "double",
}  # fmt: skip


@functools.lru_cache(maxsize=64)
def _copy_program(context: object, given: str, wanted: str, rank: int, conjugates: bool) -> object:
    """PyOpenCL's own conversions refuse arrays with gaps, and float16."""
    source, target = _SCALARS[given], _SCALARS[wanted]
    real = "vload_half(0, x)" if source == "half" else "x[0]"
    imaginary = "-" * conjugates + "x[1]" if given.startswith("complex") else "0"
    store = f"vstore_half(({'double' if source == 'double' else 'float'}){real}, 0, y);"
    if target != "half":
        store = f"y[0] = ({real} != 0) | ({imaginary} != 0);" if wanted == "bool" else f"y[0] = {real};"
    if wanted.startswith("complex"):
        store += f"y[1] = {imaginary};"
    text = f"""
        {"#pragma OPENCL EXTENSION cl_khr_fp64 : enable" if "double" in (source, target) else ""}
        typedef struct {{ long length, from, to; }} Axis;
        typedef struct {{ Axis axes[{rank + 1}]; }} Layout;  // the last has the offsets
        kernel void copy(global const char* from, global char* to, Layout layout) {{
          long rest = get_global_id(0);
          for (int i = {rank} - 1; i >= 0; rest /= layout.axes[i--].length) {{
            from += rest % layout.axes[i].length * layout.axes[i].from;
            to += rest % layout.axes[i].length * layout.axes[i].to;
          }}
          global const {source}* x = (global const {source}*)(from + layout.axes[{rank}].from);
          global {target}* y = (global {target}*)(to + layout.axes[{rank}].to);
          {store}
        }}"""
    return sys.modules["pyopencl"].Program(context, text).build()


class PyOpenCL(Kind):
    """An instance serves one call. It is its own `xp`, since PyOpenCL has few of NumPy's functions."""

    __name__ = "pyopencl.array"

    def __init__(self, xp: object, example: Array) -> None:
        if example.queue is None:
            raise ArgumentError("the array has no queue; pass x.with_queue(queue)")
        self.xp = self
        self.arrays: Any = xp
        self.cl: Any = sys.modules["pyopencl"]
        self.queue = example.queue
        prepare_opencl()
        self.device = OPENCL - _core.opencl_index(self.queue.int_ptr)
        self.widest_float = "float64" if self.queue.device.double_fp_config else "float32"

    def owns(self, x: object) -> bool:
        return isinstance(x, self.arrays.Array)

    def holds(self, x: Array) -> bool:
        return bool(x.context == self.queue.context)

    def adopt(self, x: Any) -> Array:  # noqa: ANN401
        if not self.owns(x):
            return self.arrays.to_device(self.queue, np.array(NUMPY.adopt(x), order="C"))
        if not x.dtype.isnative or x.dtype.name not in _SCALARS:
            raise NotOfferedError(f"an array on an OpenCL device cannot hold {x.dtype}")
        return x

    def empty(self, shape: Shape, name: str) -> Array:
        return self.arrays.empty(self.queue, shape, name)

    def _buffer(self, x: Array) -> Any:  # noqa: ANN401
        """Orders the queue after whatever writes `x`."""
        if x.size > 0 and not isinstance(x.base_data, self.cl.MemoryObjectHolder):
            raise NotOfferedError("an array in shared virtual memory is not taken; allocate it in a buffer")
        if any(stride % x.dtype.itemsize for stride in x.strides) or x.offset % x.dtype.alignment:
            raise ArgumentError(f"the array's strides or offset are no whole {x.dtype} elements; pass a copy")
        if x.events:
            self.cl.enqueue_barrier(self.queue, wait_for=x.events)
        return x.base_data

    def export(self, x: Array) -> object:
        buffer = self._buffer(x)
        writable = x.size == 0 or not buffer.flags & self.cl.mem_flags.READ_ONLY
        strides = [stride // x.dtype.itemsize for stride in x.strides]
        handle = buffer.int_ptr if x.size > 0 else 0
        return buffer, self.queue.int_ptr, handle, x.offset, self.type_of(x), x.shape, strides, writable

    def finish(self, written: Array) -> Array:
        # Not by add_event, which waits for the oldest of a dozen. The marker follows all the others, but
        # dropping one that guards host memory would wait for it.
        guards = [
            e for e in written.events if isinstance(e, self.cl.NannyEvent) and e.command_execution_status > 0
        ]
        written.events[:] = [*guards, self.cl.enqueue_marker(self.queue)]
        self.queue.flush()  # so that another queue may wait for the marker
        return written

    def assign(self, to: Array, x: Array, *, conjugates: bool = False) -> None:
        if x.size == 0:
            return
        if (
            "double" in (_SCALARS[self.type_of(x)], _SCALARS[self.type_of(to)])
            and self.widest_float != "float64"
        ):
            raise DeviceError(f"{self.queue.device.name} has no double precision; use single precision")
        program = _copy_program(self.queue.context, self.type_of(x), self.type_of(to), x.ndim, conjugates)
        layout = np.array([*zip(x.shape, x.strides, to.strides), (0, x.offset, to.offset)], np.int64)
        kernel = self.cl.Kernel(program, "copy")
        kernel.set_args(self._buffer(x), self._buffer(to), layout.tobytes())
        self.cl.enqueue_nd_range_kernel(self.queue, kernel, (math.prod(x.shape),), None)
        self.finish(to)

    def convert(self, x: Array, name: str, *, conjugates: bool = False) -> Array:
        result = self.empty(x.shape, name)
        self.assign(result, x, conjugates=conjugates)
        return result

    def conjugate(self, x: Array) -> Array:
        return self.convert(x, self.type_of(x), conjugates=True)

    def conjugate_in_place(self, x: Array) -> Array:
        self.assign(x, x, conjugates=True)
        return x

    def host_copy(self, x: Array) -> Array:
        return (x if x.flags.forc else self.convert(x, self.type_of(x))).get(self.queue)

    scalar = host_copy

    def _same_numbers(self, integers: Array, floats: Array, digits: int) -> bool:
        return NUMPY._same_numbers(self.host_copy(integers), self.host_copy(floats), digits)

    def reshape(self, x: Array, shape: Shape) -> Array:
        return x.reshape(shape)

    def max(self, x: Array) -> object:
        return self.host_copy(x).max()

    def min(self, x: Array) -> object:
        return self.host_copy(x).min()

    def argmax(self, x: Array) -> object:
        return self.host_copy(x).argmax()

    def clip(self, x: Array, least: int, most: int) -> Array:
        return self.adopt(self.host_copy(x).clip(least, most))

    def roll(self, x: Array, shifts: Shape, axis: Shape) -> Array:
        for shift, each in zip(shifts, axis):
            rolled, before, n = self.empty(x.shape, self.type_of(x)), (slice(None),) * each, x.shape[each]
            cut = shift % max(n, 1)
            self.assign(rolled[(*before, slice(cut, n))], x[(*before, slice(0, n - cut))])
            self.assign(rolled[(*before, slice(0, cut))], x[(*before, slice(n - cut, n))])
            x = self.finish(rolled)
        return x
