"""An operator as the tracer takes it: a network and its members."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import ArgumentError
from .calls import Member, Nested, form_of, is_tuple, leaves_of, rebuilt
from .networks import Network, Wiring


@dataclass(frozen=True, eq=False)
class Members:
    network: Network
    node: Member
    name: str
    enter: Member | None = None
    leave: Member | None = None
    identity: Nested = None
    start: Member | None = None
    root: Member | None = None
    split: Member | None = None
    wiring: Callable[[int], Wiring] | None = None
    count: int | None = None

    def functions(self) -> list[Member]:
        every = self.node, self.enter, self.leave, self.start, self.root, self.split, self.wiring
        return [each for each in every if each is not None]

    def wiring_for(self, length: int) -> Wiring:
        if self.wiring is None:  # of a Mirror
            return Wiring(length, length // 2 + 1, (0, length), (0, length), wraps=True)
        network: Any = self.network
        given = self.wiring(length)
        try:
            size, nodes, reads, writes, wraps = Wiring(*given)
            offsets = [tuple(map(operator.index, each)) for each in (reads, writes)]
            wiring = Wiring(operator.index(size), operator.index(nodes), offsets[0], offsets[1], bool(wraps))
        except TypeError:
            raise TypeError(f"wiring must return a bplg.Wiring of integers, but returns {given!r}") from None
        if [len(network.reads), len(network.writes)] != list(map(len, offsets)) or min(wiring[:2]) < 1:
            raise ArgumentError(
                f"{self.name} needs a length and nodes of at least 1, and an offset for each port, but "
                f"has {wiring}"
            )
        if max(map(abs, (*wiring[:2], *offsets[0], *offsets[1]))) >= 2**62:
            raise ArgumentError(f"the numbers of {wiring} must be under 2**62")
        return wiring


def identity_like(identity: Nested, like: Nested) -> Nested:
    """One number stands for every field."""
    if not is_tuple(identity):
        return rebuilt(like, [0 if identity is None else identity] * len(leaves_of(like)))
    if form_of(identity) != form_of(like):
        raise TypeError(f"the identity must be a number or have the form {form_of(like)}, but is {identity}")
    return identity


def as_identity(given: Nested) -> Nested:
    for x in leaves_of(given):
        if not isinstance(x, (int, float, complex, np.number, np.bool_)):
            raise TypeError(f"an identity is a number or a tuple of numbers, not a {type(x).__name__}")
    return rebuilt(given, leaves_of(given))
