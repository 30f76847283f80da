"""The calls that some functions have been traced for, while what they read is unchanged."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from .._functors.bytecode import Captures

if TYPE_CHECKING:
    from .program import Prepared

_MOST = 64


class Cache:
    def __init__(self) -> None:
        self._calls: dict[Hashable, tuple[Captures, Prepared, list[object]]] = {}

    def find(self, key: Hashable) -> "Prepared | None":
        found = self._calls.get(key)
        if found is None:
            return None
        captures, prepared, layouts = found
        if captures.hold() and (not layouts or layouts == _layouts(prepared)):
            return prepared
        self._calls = {}  # so that no old table stays alive
        return None

    def keep(self, key: Hashable, captures: Captures, prepared: "Prepared") -> None:
        if len(self._calls) >= _MOST:
            self._calls = {}
        if captures.cover(prepared.tables):
            self._calls[key] = captures, prepared, _layouts(prepared)

    def __reduce__(self) -> tuple[type["Cache"], tuple[()]]:
        return Cache, ()


def _layouts(prepared: "Prepared") -> list[object]:
    """A module's .double() changes its tensors in place."""
    return [(table.shape, table.dtype) for table in prepared.tables]
