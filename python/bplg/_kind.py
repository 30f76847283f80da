"""The kinds of array that may be passed, behind one interface: how each library converts, exports, allocates.

Element types go by NumPy's names.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._errors import ArgumentError, NotOfferedError
from ._host import as_array, extremes, refuse_mask, refuse_rounding, would_round
from ._runtime import CPU, Kept, chosen_workers, device_number, load_nvrtc_wheels, threads_for

Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]
Context: TypeAlias = tuple[int, int, int, _core.KeptPlans | None, Callable[[int], object] | None]

_TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"
_DTYPES = {name: np.dtype(name) for name in _TYPES.split()}
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}  # `dtype.name` costs as much as a small transform

_BITS = {
    "int32": 31,
    "uint32": 32,
    "int64": 63,
    "uint64": 64,
}  # besides the sign; narrower types fit any float
_MANTISSAS = {
    "float32": ("float32", 24),
    "complex64": ("float32", 24),
    "float64": ("float64", 53),
    "complex128": ("float64", 53),
}

_DLPACK_HOST = (1, 3)  # kDLCPU, kDLCUDAHost
_DLPACK_CUDA = (2, 13)  # kDLCUDA, kDLCUDAManaged
_DLPACK_LEGACY_STREAM = 1  # the protocol forbids 0, as ambiguous
_DLPACK_NO_ORDERING = -1


class Kind:
    """NumPy's arrays, and whatever NumPy can convert."""

    xp: Any = np  # the library's namespace
    device = CPU
    stream = 0
    mutable = True
    widest_float = "float64"
    widest_integer = "int64"
    widest_unsigned = "uint64"

    def with_all(self, arrays: Sequence[Array]) -> "Kind":
        """Itself, if they are all on the device of the first."""
        if len(arrays) > 1 and not all(map(self.holds, arrays[1:])):
            raise ArgumentError("the arrays are on different devices; move them to one")
        return self

    def shows(self, x: Array) -> bool:
        """Whether Python may read its values, and so lose no derivative."""
        return True

    def autocasts(self) -> bool:
        return False

    def adopt(self, x: object) -> Array:
        """An array of this kind that a view can describe; a copy only if `x` is not one."""
        array = as_array(x)
        if array.ndim > _core.max_rank - 1:  # a complex array may be viewed with one axis more
            raise NotOfferedError(
                f"an array may have at most {_core.max_rank - 1} axes, but this has {array.ndim}"
            )
        if array.dtype not in _NAMES:
            if array.dtype.char in "gG":
                raise NotOfferedError(
                    "long double is not offered; convert the array to float64 or complex128"
                )
            native = array.astype(array.dtype.newbyteorder("=") if array.dtype.kind in "iufc" else np.float64)
            if array.dtype.kind == "O":
                refuse_rounding(array, native)
            return native
        flags = array.flags
        if flags.aligned and (flags.forc or not any(stride % array.itemsize for stride in array.strides)):
            return array
        return array.copy()

    def owns(self, x: object) -> bool:
        return isinstance(x, np.ndarray)

    def holds(self, x: Array) -> bool:
        """Whether an array that it owns is where the call's others are."""
        return device_of(x) == self.device

    def type_of(self, x: Array) -> str:
        return _NAMES.get(x.dtype) or str(x.dtype)

    def cast(self, x: Array, name: str) -> Array:
        """`convert`, but it refuses to round an integer that it can read. To find out, it waits for a GPU."""
        given = self.type_of(x)
        if given == name:
            return x
        real, digits = _MANTISSAS.get(name, (name, 64))
        if _BITS.get(given, 0) <= digits or 0 in x.shape or not self.shows(x):
            return self.convert(x, name)
        floats = self.convert(x, real)
        if not self._same_numbers(x, floats, digits):
            raise would_round(real)
        return floats if real == name else self.convert(floats, name)

    def _same_numbers(self, integers: Array, floats: Array, digits: int) -> bool:
        least, most = self._extremes(floats)
        if max(-least, most) < 2**digits:
            return True
        name = self.type_of(integers)
        # The greatest integers round up to a power of two that their own type does not hold.
        return most < 2 ** _BITS[name] and not self.xp.any(self.convert(floats, name) != integers)

    def _extremes(self, x: Array) -> tuple[float, float]:
        return extremes(x)

    def convert(self, x: Array, name: str) -> Array:
        """A copy in another type, which may round or wrap."""
        return x.astype(name)

    def assign(self, to: Array, x: Array) -> None:
        """Converts as `convert` does."""
        to[...] = x

    def host_copy(self, x: Array) -> Array:
        """As a new array of NumPy's. It waits for a GPU."""
        return np.array(x)

    def scalar(self, x: Array) -> Array:
        """What `int`, `float` and `complex` take, of an array with no axes."""
        return x

    def empty(self, shape: Shape, name: str) -> Array:
        """Memory to export and write. Only `finish` makes it an array of this kind."""
        return np.empty(shape, _DTYPES[name])

    def export(self, x: Array) -> object:
        return x

    def finish(self, written: Array) -> Array:
        return written

    def conjugate(self, x: Array) -> Array:
        return self.xp.conj(x)

    def conjugate_in_place(self, x: Array) -> Array:
        return self.xp.conj(x, out=x)

    def moved(self, x: Array, source: object, destination: object) -> Array:
        return self.xp.moveaxis(x, source, destination)

    def can_overwrite(self, x: Array) -> bool:
        return self.mutable and _core.can_overwrite(self.export(x))

    def context(self, device: object, workers: int | None = None) -> Context:
        threads = chosen_workers.count if workers is None else threads_for(workers)
        if device is None:
            return threads, self.device, self.stream, None, None
        device, plans = device if type(device) is Kept else (device, None)
        return threads, self.device if device is None else device_number(device), self.stream, plans, None

    def context_for(self, call: Any) -> Context:  # noqa: ANN401
        """For a traced call, which names its own `threads` and `device`, or 0 and None."""
        threads, device, *rest = self.context(None)
        return call.threads or threads, device if call.device is None else call.device, *rest  # type: ignore[return-value]

    def output(self, out: Array, shape: Shape, name: str) -> Array:
        """Checks the caller's `out`, or allocates one."""
        if out is None:
            return self.empty(shape, name)
        if not self.mutable:
            raise TypeError(
                f"out= takes arrays of NumPy, CuPy, PyTorch and PyOpenCL, not those of {self.xp.__name__}"
            )
        if not self.owns(out):
            raise TypeError(f"out must be an array of {self.xp.__name__}, but is a {type(out).__name__}")
        refuse_mask(out)
        if self.type_of(out) != name:
            raise TypeError(f"out must hold {name}, but holds {self.type_of(out)}")
        if tuple(out.shape) != shape:
            raise ArgumentError(f"out must have the shape {shape}, but has {tuple(out.shape)}")
        return out


class Foreign(Kind):
    """Arrays that pass through DLPack. An instance serves one call: it notes the device and the stream."""

    # Work goes to the library's current stream, so there is nothing to order.
    consumer_stream = _DLPACK_NO_ORDERING

    def __init__(self, xp: object, example: Array) -> None:
        self.xp = xp
        self.example = example
        self.device = device_of(example)
        self.fresh: set[int] = set()  # the ids of what this call has allocated, whose place needs no check
        if self.device != CPU:
            load_nvrtc_wheels()

    def owns(self, x: Any) -> bool:  # noqa: ANN401
        return hasattr(x, "__array_namespace__") and x.__array_namespace__() is self.xp

    def adopt(self, x: object) -> Array:
        return x if self.owns(x) else self._upload(NUMPY.adopt(x))

    def _upload(self, x: Array) -> Array:
        return self.xp.asarray(x, device=self.example.device)

    def type_of(self, x: Array) -> str:
        return str(x.dtype).rpartition(".")[2]

    def _extremes(self, x: Array) -> tuple[float, float]:
        return float(self.xp.min(x)), float(self.xp.max(x))

    def output(self, out: Array, shape: Shape, name: str) -> Array:
        array = super().output(out, shape, name)
        if out is None:
            self.fresh.add(id(array))
        return array

    def export(self, x: Array) -> object:
        stream = None if self.device == CPU else self.consumer_stream
        try:
            capsule = x.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # a producer from before DLPack 1.0
            capsule = x.__dlpack__(stream=stream)
        return (capsule,) if id(x) in self.fresh else capsule

    def context(self, device: object, workers: int | None = None) -> Context:
        # Kept in an attribute, the method would form a cycle that holds the input until a collection.
        allocator = self._workspace if self.mutable and self.device != CPU else None
        return (*super().context(device, workers)[:4], allocator)

    def _workspace(self, size: int) -> object:
        # The library's pool reuses this only in the order of the stream, so it may be let go once queued.
        return self.export(self.output(None, ((size + 3) // 4,), "int32"))


class CuPy(Foreign):
    def __init__(self, xp: object, example: Array) -> None:
        super().__init__(xp, example)
        with example.device:
            self.stream = self.xp.cuda.get_current_stream().ptr

    def owns(self, x: object) -> bool:
        return isinstance(x, self.xp.ndarray)

    def _upload(self, x: Array) -> Array:
        with self.example.device:
            return self.xp.asarray(x)

    def cast(self, x: Array, name: str) -> Array:
        with self.example.device:
            return super().cast(x, name)

    def convert(self, x: Array, name: str) -> Array:
        with self.example.device:
            return x.astype(name)

    def host_copy(self, x: Array) -> Array:
        with self.example.device:
            return self.xp.asnumpy(x)

    def empty(self, shape: Shape, name: str) -> Array:
        with self.example.device:
            return self.xp.empty(shape, name)

    def export(self, x: Array) -> object:
        # DLPack counts strides in elements, and CuPy would drop the remainder.
        for length, stride in zip(x.shape, x.strides):
            if stride % x.itemsize and length > 1:
                raise ArgumentError(
                    f"a stride of {stride} bytes is no whole number of {x.dtype} elements; pass a copy"
                )
        with self.example.device:
            return super().export(x)

    def conjugate(self, x: Array) -> Array:
        with self.example.device:
            return self.xp.conj(x)

    def conjugate_in_place(self, x: Array) -> Array:
        with self.example.device:
            return self.xp.conj(x, out=x)


class Standard(Foreign):
    """A library of the array API standard, which shows neither streams nor an allocator."""

    mutable = False
    consumer_stream = _DLPACK_LEGACY_STREAM  # which the library then makes wait for the array

    def __init__(self, xp: object, example: Array) -> None:
        super().__init__(xp, example)
        self.note_widest_types()

    def note_widest_types(self) -> None:
        # JAX has no 64-bit types unless they are switched on.
        if hasattr(self.xp, "__array_namespace_info__"):
            defaults = self.xp.__array_namespace_info__().default_dtypes()
            self.widest_float = str(defaults["real floating"]).rpartition(".")[2]
            self.widest_integer = str(defaults["integral"]).rpartition(".")[2]
            self.widest_unsigned = "u" + self.widest_integer

    def _upload(self, x: Array) -> Array:
        uploaded = self._from_host(x)
        name = self.type_of(uploaded)
        if x.dtype.kind in "iu" and name != x.dtype.name and not np.array_equal(x.astype(name), x):
            raise ArgumentError(
                f"{self.xp.__name__} would wrap an argument's integers to {name}; switch its 64-bit types on"
            )
        return uploaded

    def _from_host(self, x: Array) -> Array:
        return super()._upload(x)

    def convert(self, x: Array, name: str) -> Array:
        return self.xp.astype(x, getattr(self.xp, name))

    def empty(self, shape: Shape, name: str) -> Array:
        return _core.allocate(shape, name, self.device)

    def finish(self, written: Array) -> Array:
        # The library could otherwise read the result, or reuse an input's memory, while our work is queued.
        if self.device != CPU:
            _core.synchronize(self.device)
        return self.xp.from_dlpack(written)

    def conjugate_in_place(self, x: Array) -> Array:
        return self.conjugate(x)


NUMPY = Kind()


def device_of(x: Array) -> int:
    try:
        device_type, index = x.__dlpack_device__()
    except AttributeError:
        raise TypeError(
            f"a {type(x).__name__} has no values yet; call this outside jit, grad and vmap. "
            "Tracing needs JAX 0.10 or newer, and covers neither bplg.image nor making plans and factors"
        ) from None
    if device_type in _DLPACK_HOST:
        return CPU
    if device_type in _DLPACK_CUDA:
        return int(index)
    raise NotOfferedError(
        f"an array must be on the CPU or a CUDA GPU, not on DLPack device type {device_type}"
    )
