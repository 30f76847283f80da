"""What the functions of `bplg.image` share: their arrays, SciPy's arguments, and the call itself."""

import pickle
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arguments import Integers, adopt_numbers, integers, is_complex, is_dtype, several_axes
from ._errors import ArgumentError
from ._kind import NUMPY, Array, Kind, Shape
from ._kinds import kind_of

Numbers: TypeAlias = float | Iterable[float]
Modes: TypeAlias = str | Iterable[str]
Settings: TypeAlias = dict[str, object]

_MODES = ("reflect", "constant", "nearest", "mirror", "wrap")  # as bplg::Border
_SYNONYMS = {"grid-mirror": "reflect", "grid-constant": "constant", "grid-wrap": "wrap"}
_READ_AS = {"int8": "int16"}  # which the library lacks


def choice(what: str, given: object, names: Sequence[object]) -> int:
    if not isinstance(given, (str, type(None))) or given not in names:
        raise ArgumentError(f"the {what} must be one of {', '.join(map(repr, names))}, but is {given!r}")
    return names.index(given)


def on_host(name: str, values: object) -> Array:
    """Real numbers that a plan keeps, as an array of NumPy's."""
    kind = kind_of((values,))
    array = adopt_numbers(kind, values)
    if is_complex(kind, array):
        raise TypeError(f"{name} must be real, but holds {kind.type_of(array)}")
    return array if kind is NUMPY else kind.host_copy(array)


def numbers(name: str, values: object) -> list[float]:
    array = on_host(
        name, list(values) if isinstance(values, Iterable) and not hasattr(values, "shape") else values
    )
    if array.ndim > 1 or array.size == 0:
        raise ArgumentError(f"{name} must be a number or a list of them, but has shape {array.shape}")
    return [float(value) for value in array.ravel()]


def small_integers(name: str, values: object) -> list[int]:
    result = integers(values, name)
    if not all(abs(value) < 2**31 for value in result):
        raise ArgumentError(f"{name} must be under 2**31, but is {values!r}")
    return result


def borders(mode: Modes, cval: float, origin: Integers | None = None) -> Settings:
    modes = list(mode) if isinstance(mode, Iterable) and not isinstance(mode, str) else [mode]
    return {
        "mode": [choice("mode", _SYNONYMS.get(str(each), each), _MODES) for each in modes],
        "cval": float(cval),
        "origin": [] if origin is None else small_integers("origin", origin),
    }


def element(size: Integers | None, footprint: object, structure: object = None) -> Settings:
    """As in SciPy, a footprint or a structure overrides a size."""
    heights = None if structure is None else on_host("the structure", structure)
    if footprint is not None:
        mask = on_host("the footprint", footprint) != 0
    elif heights is not None:
        mask = np.ones(heights.shape, bool)
    elif size is not None:
        return {"shape": small_integers("size", size), "mask": [], "structure": []}
    else:
        raise ArgumentError("a size or a footprint must be given")
    if not mask.any():
        raise ArgumentError(f"the footprint of shape {mask.shape} is empty; it needs at least one element")
    if heights is not None and heights.shape != mask.shape:
        raise ArgumentError(f"the structure has shape {heights.shape}, but the footprint has {mask.shape}")
    flat = [] if heights is None else heights.astype(float).ravel().tolist()
    return {"shape": list(mask.shape), "mask": mask.ravel().tolist(), "structure": flat}


def type_named(dtype: Any) -> str:  # noqa: ANN401
    try:
        return str(np.dtype(dtype).name)
    except TypeError:
        return str(dtype).rpartition(".")[2]


class ImageCall:
    """One call: its library, its images and its result. `output` is SciPy's: a type or an array."""

    def __init__(self, images: Sequence[Array], device: object, out: Array, output: Array = None) -> None:
        self.asked = type_named(output) if is_dtype(output) else None
        if output is not None and self.asked is None:
            if out is not None:
                raise TypeError("the output array is given twice, as output and as out")
            out = output
        self.kind: Kind = kind_of((*images, out))
        self.device, self.out = device, out
        if self.asked is None and out is not None and self.kind.owns(out):
            self.asked = self.kind.type_of(out)
        adopted = [adopt_numbers(self.kind, x) for x in images]
        self.types = [self.kind.type_of(x) for x in adopted]
        if complex_types := [name for name in (*self.types, self.asked or "") if "complex" in name]:
            raise TypeError(f"images must be real, not {complex_types[0]}; filter each part on its own")
        self.images = [
            self.kind.convert(x, _READ_AS[name]) if name in _READ_AS else x
            for x, name in zip(adopted, self.types)
        ]
        self.shape: Shape = tuple(adopted[0].shape)

    def axes(self, axes: Integers | None) -> list[int]:
        """None are passed for the function's default."""
        chosen = [] if axes is None else several_axes(len(self.shape), axes)
        if axes is not None and not chosen:
            raise ArgumentError("at least 1 axis must be given")
        return chosen

    def run(
        self,
        name: str,
        axes: Integers | None,
        settings: Settings,
        dtype: str | None = None,
        shape: Shape | None = None,
        also: Sequence[Array] = (),
    ) -> Array:
        """Unless the caller says otherwise, the result has the type `dtype`, or else the first image's."""
        kind, result = self.kind, self.asked or dtype or self.types[0]
        shape = self.shape if shape is None else shape
        if result not in _READ_AS:
            y = kind.output(self.out, shape, result)
        elif self.out is None:
            y = kind.output(None, shape, _READ_AS[result])
        else:
            y = kind.output(None, tuple(kind.output(self.out, shape, result).shape), _READ_AS[result])
        inputs, outputs = [kind.export(x) for x in self.images], [kind.export(x) for x in (y, *also)]
        _core.image(
            name,
            inputs,
            outputs,
            self.axes(axes),
            kind.context(self.device),
            pickle.dumps(settings),
            settings,
        )
        y = kind.finish(y)
        if result not in _READ_AS:
            return y[()] if not shape and kind is NUMPY and self.out is None else y
        y = kind.convert(kind.xp.clip(y, -128, 127), result)
        if self.out is None:
            return y
        kind.assign(self.out, y)
        return self.out
