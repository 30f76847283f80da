"""Small imitations of CuPy, PyTorch and JAX whose arrays live on the simulator.

Each shows only the names that its model has, and follows the DLPack of CuPy 14.2, PyTorch 2.11 or JAX 0.11.
Streams do not block, and only an event orders two of them, so the simulator reports work in a wrong stream as
a race.
"""

import contextlib
import copy
import ctypes
import math
from ctypes import byref, c_size_t, c_uint64, c_void_p
from types import ModuleType, SimpleNamespace

import dlpack
import numpy as np


class Gpu:
    """The driver, and a record of what the libraries were asked for."""

    def __init__(self, driver):
        self.driver = driver
        self.allocations, self.exports, self.imports = [], [], []
        self.streams_made_to_wait = []
        self.capturing = False
        context, stream = c_void_p(), c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuStreamCreate", byref(stream), 1)  # CU_STREAM_NON_BLOCKING
        self.stream = stream.value

    def call(self, name, *arguments):
        assert getattr(self.driver, name)(*arguments) == 0, name

    def wait(self):
        self.call("cuStreamSynchronize", c_void_p(self.stream))

    def make_wait(self, stream):
        """Orders a consumer's stream after the work in ours."""
        event = c_void_p()
        self.call("cuEventCreate", byref(event), 2)  # CU_EVENT_DISABLE_TIMING
        self.call("cuEventRecord", event, c_void_p(self.stream))
        self.call("cuStreamWaitEvent", c_void_p(stream), event, 0)
        self.call("cuEventDestroy_v2", event)
        self.streams_made_to_wait.append(stream)

    @contextlib.contextmanager
    def captured(self):
        """Captures what the block queues. Yields a function that then launches the graph, once."""
        stream, graph, runnable = c_void_p(self.stream), c_void_p(), c_void_p()

        def launch():
            self.call("cuGraphInstantiateWithFlags", byref(runnable), graph, c_void_p(0))
            self.call("cuGraphLaunch", runnable, stream)
            self.call("cuGraphExecDestroy", runnable)
            self.call("cuGraphDestroy", graph)

        self.call("cuStreamBeginCapture_v2", stream, 0)
        self.capturing = True
        try:
            yield launch
        finally:
            self.capturing = False
            self.call("cuStreamEndCapture", stream, byref(graph))

    def allocate(self, size):
        """During a capture the graph allocates, as with either library's stream-ordered allocator."""
        address = c_uint64()
        if self.capturing:
            self.call("cuMemAllocAsync", byref(address), c_size_t(max(size, 1)), c_void_p(self.stream))
        else:
            self.call("cuMemAlloc_v2", byref(address), c_size_t(max(size, 1)))
        self.allocations.append((address.value, size))
        return address.value

    def close(self):
        self.call("cuCtxSynchronize")
        for address, _ in self.allocations:
            self.call("cuMemFree_v2", c_uint64(address))
        for imported in self.imports:
            imported.release()
        self.call("cuStreamDestroy_v2", c_void_p(self.stream))


class DeviceArray:
    """A view of an allocation of `size` elements. Strides and the offset count bytes."""

    device_type = dlpack.CUDA
    major = 1
    versioned = True  # whether it gives DLPack 1 when asked
    flags = 0

    def __init__(self, gpu, shape, dtype, address=None):
        self.gpu, self.shape, self.element = gpu, tuple(shape), np.dtype(dtype)
        self.ndim, self.itemsize, self.offset = len(self.shape), self.element.itemsize, 0
        self.strides = _row_major(self.shape, self.itemsize)
        self.size = math.prod(self.shape)
        self.address = address or gpu.allocate(self.size * self.itemsize)

    @classmethod
    def of(cls, gpu, values):
        return cls(gpu, np.shape(values), np.asarray(values).dtype).fill(values)

    @property
    def dtype(self):
        return self.element

    def fill(self, values):
        host = np.ascontiguousarray(values, self.element)
        pointers = c_uint64(self.address), c_void_p(host.ctypes.data)
        self.gpu.call("cuMemcpyHtoDAsync_v2", *pointers, c_size_t(host.nbytes), c_void_p(self.gpu.stream))
        return self

    def to_host(self):
        host = np.empty(self.size, self.element)
        pointers = c_void_p(host.ctypes.data), c_uint64(self.address)
        self.gpu.call("cuMemcpyDtoHAsync_v2", *pointers, c_size_t(host.nbytes), c_void_p(self.gpu.stream))
        self.gpu.wait()
        return self._view_of(host)

    def _view_of(self, allocation):
        return np.ndarray(self.shape, self.element, allocation, self.offset, self.strides)

    def __getitem__(self, slices):
        allocation = np.empty(self.size, self.element)
        view = self._view_of(allocation)[slices]
        offset = view.ctypes.data - allocation.ctypes.data
        return self.changed(shape=view.shape, strides=view.strides, offset=offset)

    def mapped(self, function):
        return self.of(self.gpu, function(self.to_host()))

    def __ne__(self, other):
        return self.mapped(lambda host: host != other.to_host())

    def __sub__(self, other):
        return self.mapped(lambda host: host - other.to_host())

    def changed(self, **attributes):
        twin = copy.copy(self)
        vars(twin).update(attributes, ndim=len(attributes.get("shape", self.shape)))
        return twin

    def __dlpack_device__(self):
        return self.device_type, 0

    def __dlpack__(self, *, stream=None, **newer):
        if self.major == 0 and newer:
            raise TypeError("__dlpack__() got an unexpected keyword argument")
        assert stream != 0, "the specification forbids stream 0"
        if stream != -1 and self.needs_event(stream or 1):
            self.gpu.make_wait(stream or 1)
        layout = self.__dlpack_device__(), self.element, self.shape, self.exported_strides()
        major = self.major if self.versioned and newer.get("max_version", (0, 0)) >= (1, 0) else 0
        export = dlpack.Export(self.address, self.offset, *layout, major, self.flags)
        self.gpu.exports.append(export)
        return export.capsule

    def needs_event(self, stream):
        return stream != (self.gpu.stream or 1)

    def exported_strides(self):
        """In elements. DLPack lets None stand for row-major."""
        if self.strides == _row_major(self.shape, self.itemsize):
            return None
        return [stride // self.itemsize for stride in self.strides]


def _row_major(shape, itemsize):
    return tuple(math.prod(shape[axis + 1 :]) * itemsize for axis in range(len(shape)))


def _reshape(x, shape):
    shape = np.empty(x.shape).reshape(shape).shape
    return x.changed(shape=shape, strides=_row_major(shape, x.itemsize))


def _library(name, array, gpu, **members):
    module = ModuleType(name)
    vars(module).update(
        members,
        array=lambda values: array.of(gpu, values),
        max=lambda x: x.to_host().max(),
        min=lambda x: x.to_host().min(),
        abs=lambda x: x.mapped(np.abs),
        any=lambda x: x.to_host().any(),
        argmax=lambda x: x.to_host().argmax(),
        reshape=_reshape,
    )
    return module


def cupy(gpu):
    class Array(DeviceArray):
        device = contextlib.nullcontext()

        def astype(self, dtype):
            return self.mapped(lambda host: host.astype(dtype))

        def exported_strides(self):
            # CuPy divides in unsigned arithmetic, and drops any remainder.
            return [stride % 2**64 // self.itemsize for stride in self.strides]

    return _library(
        "cupy",
        Array,
        gpu,
        ndarray=Array,
        asnumpy=Array.to_host,
        asarray=lambda values: Array.of(gpu, values),
        empty=lambda shape, dtype: Array(gpu, shape, dtype),
        conj=lambda x, out=None: x.mapped(np.conj) if out is None else out.fill(x.to_host().conj()),
        cuda=SimpleNamespace(get_current_stream=lambda: SimpleNamespace(ptr=gpu.stream)),
    )


def torch(gpu):
    class Tensor(DeviceArray):
        device = "cuda:0"
        requires_grad = False
        lazily_conjugated = False
        version = 0
        is_cpu = is_meta = False
        is_cuda = True
        __torch_dispatch__ = None

        def get_device(self):
            return 0

        def new_empty(self, *shape, dtype):
            return Tensor(gpu, () if shape == ((),) else shape, dtype.removeprefix("torch."))

        def _is_zerotensor(self):
            return False

        @property
        def dtype(self):
            return f"torch.{self.element}"

        def to(self, dtype):
            return self.mapped(lambda host: host.astype(dtype.removeprefix("torch.")))

        def is_conj(self):
            return self.lazily_conjugated

        def is_neg(self):
            return False

        def resolve_conj(self):
            return self.mapped(np.conj) if self.lazily_conjugated else self

        def resolve_neg(self):
            return self

        def conj_physical(self):
            return self.mapped(np.conj)

        def conj_physical_(self):
            return self.fill(self.to_host().conj())

    def increment_version(tensor):
        tensor.version += 1

    return _library(
        "torch",
        Tensor,
        gpu,
        Tensor=Tensor,
        tensor=lambda values, *, device: Tensor.of(gpu, values),
        is_grad_enabled=lambda: True,
        utils=SimpleNamespace(
            dlpack=SimpleNamespace(to_dlpack=lambda x: x.__dlpack__(stream=-1, max_version=(1, 0)))
        ),
        compiler=SimpleNamespace(is_dynamo_compiling=bool),
        _C=SimpleNamespace(
            _are_functorch_transforms_active=bool,
            _len_torch_dispatch_stack=int,
            _is_tracing=bool,
            _has_storage=lambda x: True,
        ),
        autograd=SimpleNamespace(
            graph=SimpleNamespace(increment_version=increment_version),
            forward_ad=SimpleNamespace(_current_level=-1),
        ),
        cuda=SimpleNamespace(
            current_stream=lambda device: SimpleNamespace(cuda_stream=gpu.stream),
        ),
        **{
            name: f"torch.{name}"
            for name in ("int32", "int64", "float32", "float64", "complex64", "complex128")
        },
    )


def jax(gpu):
    class Array(DeviceArray):
        device = "cuda:0"
        versioned = False

        def __dlpack__(self, *, stream=None, **newer):
            assert stream != -1, "JAX passes the number on as a stream's handle"
            return super().__dlpack__(stream=stream, **newer)

        def __array_namespace__(self):
            return module

    def from_dlpack(producer):
        imported = dlpack.Import(producer, gpu.stream)
        gpu.imports.append(imported)
        array = Array(gpu, imported.shape, imported.dtype, imported.address)
        assert np.empty(array.shape, np.int8).strides == imported.strides or array.size == 0
        return array

    defaults = {"real floating": np.dtype("float32"), "integral": np.dtype("int32")}
    module = _library(
        "jax",  # not "jax.numpy", whose calls go to XLA unless they need the arrays' memory
        Array,
        gpu,
        from_dlpack=from_dlpack,
        asarray=lambda values, *, device: Array.of(
            gpu, values.astype(np.int32) if values.dtype == np.int64 else values
        ),
        astype=lambda x, dtype: x.mapped(lambda host: host.astype(dtype)),
        conj=lambda x: x.mapped(np.conj),
        __array_namespace_info__=lambda: SimpleNamespace(default_dtypes=lambda: defaults),
        int32=np.int32,
        float32=np.float32,
        complex64=np.complex64,
    )
    return module


def simulator_count(driver, name):
    function = getattr(driver, f"bplg_sim_{name}")
    function.restype = ctypes.c_long
    return function()
