"""The DLPack protocol, written out from its specification: the C structures, a producer and a consumer."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p

import numpy as np

CPU, CUDA, CUDA_HOST, ROCM, CUDA_MANAGED = 1, 2, 3, 10, 13
READ_ONLY = 1
CODES = {"i": 0, "u": 1, "f": 2, "c": 5}
Deleter = ctypes.CFUNCTYPE(None, c_void_p)


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    ]


class Legacy(ctypes.Structure):
    _fields_ = [("tensor", Tensor), ("context", c_void_p), ("deleter", Deleter)]


class Versioned(ctypes.Structure):
    _fields_ = [
        ("major", c_uint32),
        ("minor", c_uint32),
        ("context", c_void_p),
        ("deleter", Deleter),
        ("flags", c_uint64),
        ("tensor", Tensor),
    ]


def _python_api(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_new_capsule = _python_api("PyCapsule_New", ctypes.py_object, c_void_p, c_char_p, c_void_p)
_pointer_of = _python_api("PyCapsule_GetPointer", c_void_p, ctypes.py_object, c_char_p)
_rename = _python_api("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, c_char_p)
name_of = _python_api("PyCapsule_GetName", c_char_p, ctypes.py_object)
# A capsule keeps a pointer to its name.
LEGACY, VERSIONED, USED_LEGACY = b"dltensor", b"dltensor_versioned", b"used_dltensor"


class Export:
    """One capsule, and a record of what the consumer did with it. Strides of None mean row-major."""

    def __init__(self, address, offset, device, dtype, shape, strides, major=1, flags=0):
        self.deletions = 0
        self.shape = (c_int64 * len(shape))(*shape)
        self.strides = strides and (c_int64 * len(shape))(*strides)
        self.deleter = Deleter(self._delete)
        element = CODES[dtype.kind], 8 * dtype.itemsize, 1
        tensor = Tensor(address, *device, len(shape), *element, self.shape, self.strides or None, offset)
        if major == 0:
            self.managed = Legacy(tensor, None, self.deleter)
        else:
            self.managed = Versioned(major, 0, None, self.deleter, flags, tensor)
        self.capsule = _new_capsule(ctypes.addressof(self.managed), VERSIONED if major else LEGACY, None)

    def _delete(self, _):
        self.deletions += 1

    @property
    def used(self):
        return name_of(self.capsule).startswith(b"used_")


class Import:
    """Owns a producer's tensor until `release`. Like JAX it names no version, and gets the legacy form."""

    def __init__(self, producer, stream):
        capsule = producer.__dlpack__(stream=stream)
        self.managed = Legacy.from_address(_pointer_of(capsule, LEGACY))
        _rename(capsule, USED_LEGACY)
        tensor = self.managed.tensor
        assert tensor.lanes == 1
        assert (tensor.device_type, tensor.device_id) == tuple(producer.__dlpack_device__())
        assert tensor.data % 256 == 0
        self.address = tensor.data + tensor.byte_offset
        self.shape = tuple(tensor.shape[: tensor.ndim])
        self.strides = tuple(tensor.strides[: tensor.ndim])
        kind = next(kind for kind, code in CODES.items() if code == tensor.code)
        self.dtype = np.dtype(f"{kind}{tensor.bits // 8}")

    def release(self):
        self.managed.deleter(ctypes.addressof(self.managed))
