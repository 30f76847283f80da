"""The types of traced values: how they meet, and how C++ spells and lays them out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._arguments import COMPLEX_OF, REAL_OF

# Of positions, and of Python's integers. It takes the type of any other number that it meets.
INDEX = "index"

SPELLINGS = {
    "bool": "bool",
    "int32": "int",
    "int64": "long",
    "uint32": "unsigned int",
    "uint64": "unsigned long",
    "float32": "float",
    "float64": "double",
    "complex64": "bplg::Complex<float>",
    "complex128": "bplg::Complex<double>",
}
_WIDENED = {
    **dict.fromkeys(["int8", "int16", "uint8", "uint16"], "int32"),
    **dict.fromkeys(["float16", "bfloat16"], "float32"),
    **dict.fromkeys(["complex32", "bcomplex32"], "complex64"),
}

BOOLEAN, INTEGER, REAL, COMPLEX = range(4)


class Widths(NamedTuple):
    """The types that a call gives to floats that come of no array, and to results of the type INDEX."""

    real: str
    integer: str


def seen_as(name: str) -> str:
    """What an operator sees of an array of that type."""
    seen = _WIDENED.get(name, name)
    if seen not in SPELLINGS:
        raise TypeError(f"an operator cannot take {name}; convert the array to float32 or float64")
    return seen


def category(name: str) -> int:
    return (
        BOOLEAN if name == "bool" else COMPLEX if "complex" in name else REAL if "float" in name else INTEGER
    )


def promoted(a: str, b: str) -> str:
    """As in NumPy, except that an integer takes the type of any float that it meets."""
    low, high = sorted((a, b), key=lambda name: (category(name), name != INDEX))
    if category(low) >= REAL:
        real = max(REAL_OF[low], REAL_OF[high])
        return COMPLEX_OF[real] if category(high) == COMPLEX else real
    if category(high) == INTEGER and low not in ("bool", INDEX):
        return np.promote_types(low, high).name
    return high


def alignment_of(name: str) -> int:
    return np.dtype(REAL_OF.get(name, name)).itemsize


def _layout(names: Sequence[str]) -> tuple[int, int]:
    """The size and the alignment of a bplg::Tuple, which is its first member and a Tuple of the rest."""
    size, alignment = np.dtype(names[0]).itemsize, alignment_of(names[0])
    if len(names) == 1:
        return size, alignment
    rest, rest_alignment = _layout(names[1:])
    alignment = max(alignment, rest_alignment)
    size += -size % rest_alignment + rest
    return size + -size % alignment, alignment


def size_of(names: Sequence[str]) -> int:
    return _layout(names)[0]


def spelling_of(names: Sequence[str]) -> str:
    members = ", ".join(SPELLINGS[name] for name in names)
    return members if len(names) == 1 else f"bplg::Tuple<{members}>"


def value_type(names: Sequence[str]) -> dict[str, object]:
    """As the library's ValueType."""
    return {"spelling": spelling_of(names), "bytes": size_of(names), "members": list(names)}


def bytes_of(names: Sequence[str], values: Sequence[complex]) -> bytes:
    first = np.array(values[0], names[0]).tobytes()
    if len(names) > 1:
        first += bytes(-len(first) % _layout(names[1:])[1]) + bytes_of(names[1:], values[1:])
    return first.ljust(size_of(names), b"\0")
