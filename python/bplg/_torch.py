"""PyTorch's tensors, where nothing records or traces the call. This imports no PyTorch."""

from typing import Any

import numpy as np

from ._errors import ArgumentError
from ._kind import NUMPY, Array, Foreign, Shape, device_of
from ._runtime import CPU, load_nvrtc_wheels

_NAMES: dict[object, str] = {}  # of the types so far


class Torch(Foreign):
    widest_unsigned = "int64"  # as in torch.cumsum, since little of PyTorch takes uint64

    def __init__(self, xp: object, example: Array) -> None:
        self.xp, self.example = xp, example
        if not example.is_cpu:
            self.device = example.get_device() if example.is_cuda else device_of(example)
            self.stream = self.xp.cuda.current_stream(self.device).cuda_stream
            self.fresh = set()
            load_nvrtc_wheels()

    def owns(self, x: object) -> bool:
        return isinstance(x, self.xp.Tensor)

    def holds(self, x: Array) -> bool:
        return bool(x.device == self.example.device)

    def adopt(self, x: Any) -> Array:  # noqa: ANN401
        if not isinstance(x, self.xp.Tensor):
            # PyTorch refuses negative strides.
            return self.xp.tensor(NUMPY.adopt(x).copy(), device=self.example.device)
        # Some views note a change of sign in a flag, which DLPack cannot carry.
        return x.resolve_conj().resolve_neg() if x.is_conj() or x.is_neg() else x

    def type_of(self, x: Array) -> str:
        return _NAMES.get(x.dtype) or _NAMES.setdefault(x.dtype, str(x.dtype).rpartition(".")[2])

    def autocasts(self) -> bool:
        return not self.example.is_meta and self.xp.is_autocast_enabled(self.example.device.type)

    def convert(self, x: Array, name: str) -> Array:
        return x.to(getattr(self.xp, name))

    def host_copy(self, x: Array) -> Array:
        return np.array((x.float() if self.type_of(x) == "bfloat16" else x).detach().cpu().numpy())

    def empty(self, shape: Shape, name: str) -> Array:
        # Lengths one by one are parsed a third faster than a tuple of them.
        return self.example.new_empty(*(shape or [()]), dtype=getattr(self.xp, name))

    def output(self, out: Array, shape: Shape, name: str) -> Array:
        if out is None:
            return self.empty(shape, name) if self.device == CPU else super().output(None, shape, name)
        super().output(out, shape, name)
        if out.is_conj() or out.is_neg():
            raise ArgumentError("out is a lazily conjugated or negated view; pass a plain tensor")
        # Autograd may have saved this tensor for a backward pass, and must learn that it changes.
        self.xp.autograd.graph.increment_version(out)
        return out

    def export(self, x: Array) -> object:
        # Work goes to PyTorch's current stream, so there is nothing to order, as __dlpack__ would.
        capsule = self.xp.utils.dlpack.to_dlpack(x)
        return (capsule,) if self.device != CPU and id(x) in self.fresh else capsule

    def moved(self, x: Array, source: object, destination: object) -> Array:
        return x.movedim(source, destination)  # vmap refuses it under NumPy's name

    def conjugate(self, x: Array) -> Array:
        return x.conj_physical()

    def conjugate_in_place(self, x: Array) -> Array:
        return x.conj_physical_()
