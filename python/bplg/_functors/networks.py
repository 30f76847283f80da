"""The networks, which say which elements meet. They have C++'s names."""

import enum
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .._errors import ArgumentError

MOST_RADIX = 32


class Order(enum.Enum):
    """Which inputs make up a sub-problem of a `Merge` or a `Split`."""

    Halves = enum.auto()
    Interleaved = enum.auto()


class Active(enum.Enum):
    """Which elements the stages of a `Stencil` update."""

    Everywhere = enum.auto()
    Thinning = enum.auto()
    Filling = enum.auto()


Halves = Order.Halves
"""The parts of a problem are its first half and its second, as in a scan or a sort."""
Interleaved = Order.Interleaved
"""The parts of a problem are its even elements and its odd ones, as in an FFT."""
Everywhere = Active.Everywhere
"""Each stage of a `Stencil` updates every element, as in parallel cyclic reduction."""
Thinning = Active.Thinning
"""Each stage updates every second element of those that the one before did, as in cyclic reduction."""
Filling = Active.Filling
"""The distances shrink, and each stage updates the elements between those that are done."""


def _whole(what: str, value: int, least: int, most: int) -> int:
    """These reach the C++ source, so each must be an int and nothing else."""
    number = int(operator.index(value))
    if not least <= number <= most:
        raise ArgumentError(f"{what} must be from {least} to {most}, but is {number}")
    return number


@dataclass(frozen=True)
class Network:
    def _set(self, **fields: object) -> None:
        vars(self).update(fields)

    @property
    def kind(self) -> str:
        return type(self).__name__.lower()

    @property
    def rank(self) -> int:
        """The axes of its volume, or 0 for a network on lines."""
        return 0


@dataclass(frozen=True)
class Butterfly(Network):
    order: Order
    radices: Sequence[int] = (2,)

    def __post_init__(self) -> None:
        if not isinstance(self.order, Order):
            raise TypeError(f"the order must be bplg.Halves or bplg.Interleaved, but is {self.order!r}")
        self._set(radices=tuple(sorted({_whole("a radix", each, 2, MOST_RADIX) for each in self.radices})))
        if not self.radices:
            raise ArgumentError("a network needs at least one radix")


class Merge(Butterfly):
    """Joins finished sub-results of length 1, 2, 4, …, as an FFT does.

    `order` is `Halves` or `Interleaved`. The node is `node(a, b[, at]) -> (a, b)`. With other `radices` it
    takes and returns that many states, as `node(*x, at)` can.
    """


class Split(Butterfly):
    """A `Merge` run backwards, with the same arguments and the same node."""


@dataclass(frozen=True)
class Stencil(Network):
    """Each element reads its two neighbours at distance 1, 2, 4, ….

    `active` is `Everywhere`, `Thinning` or `Filling`. The node is `node(left, self, right[, at]) -> state`.
    Past either end it reads the state `identity`, by default zeros.
    """

    active: Active = Everywhere

    def __post_init__(self) -> None:
        if not isinstance(self.active, Active):
            raise TypeError(f"a Stencil takes bplg.Everywhere, Thinning or Filling, not {self.active!r}")


@dataclass(frozen=True)
class Mirror(Network):
    """Element k meets element (n − k) mod n. The node is `node(a, b[, at]) -> (a, b)`."""

    @property
    def reads(self) -> Sequence["Port"]:
        return Port(1), Port(-1)

    writes = reads


@dataclass(frozen=True)
class Map(Network):
    """Each element is handled on its own. The node is `node(x, …[, at])`, with a value from each array."""


@dataclass(frozen=True)
class Port:
    """Through it, node k of a `Route` touches `width` elements from offset + `direction` · `width` · k."""

    direction: int = 1
    width: int = 1

    def __post_init__(self) -> None:
        if self.direction not in (1, -1):
            raise ArgumentError(f"a port's direction must be 1 or -1, but is {self.direction!r}")
        vars(self).update(direction=int(self.direction), width=_whole("a port's width", self.width, 1, 32))


class Wiring(NamedTuple):
    """What a `Route` operator's `wiring(n)` returns for a line of n elements.

    It has the output's `length`, the number of `nodes`, and an offset for each port that `reads` and that
    `writes`. A read past an end gives zero, or if it `wraps`, element i mod n.
    """

    length: int
    nodes: int
    reads: Sequence[int]
    writes: Sequence[int]
    wraps: bool = False


@dataclass(frozen=True)
class Route(Network):
    """One stage that moves elements as it computes, through lists of `Port`s.

    The node takes a value for each element that it `reads`, and returns one for each that it `writes`. The
    operator needs a `wiring`.
    """

    reads: Sequence[Port]
    writes: Sequence[Port]

    def __post_init__(self) -> None:
        self._set(reads=tuple(self.reads), writes=tuple(self.writes))
        if not (self.reads and self.writes and {Port} == set(map(type, (*self.reads, *self.writes)))):
            raise TypeError("a Route takes two lists of bplg.Port: those that read, and those that write")


@dataclass(frozen=True)
class Tree(Network):
    """Blelloch's up-sweep and down-sweep, in O(N) work at any length.

    The node is `node(left, right[, cut]) -> summary`. Say `causal=True` if a range's context depends on
    nothing after its first element: a CPU then reads a long line once.
    """

    causal: bool = False


@dataclass(frozen=True, init=False)
class Window(Network):
    """Each output reads its neighbours, along one to three axes.

    With `extents`, the node is `node(x[, at])`, and `x(dy, dx)` is the value at those offsets from the
    centre. Without, it is `node(state, x, tap[, at]) -> state`, a fold over the call's `footprint`.
    """

    extents: tuple[int, ...]

    def __init__(self, *extents: int) -> None:
        _whole("the number of a Window's axes", len(extents), 0, 3)
        self._set(extents=tuple(_whole("an extent", each, 1, 255) for each in extents))

    @property
    def rank(self) -> int:
        return len(self.extents) or -1  # the footprint's


@dataclass(frozen=True)
class Gather(Network):
    """Each output folds over elements of the input, at coordinates that it computes along `axes` axes.

    The node is `node(state, x, step[, at]) -> state`. `x(row, column)` is zero outside the input, and
    interpolates linearly between its elements.
    """

    axes: int

    def __post_init__(self) -> None:
        self._set(axes=_whole("the number of a Gather's axes", self.axes, 1, 3))

    @property
    def rank(self) -> int:
        return self.axes


@dataclass(frozen=True)
class Serial(Network):
    """A recurrence that runs in order along each line, or with `reverse` from its end.

    The node is `node(state, x[, at]) -> state`. With a `skew` it is `node(left, above, x) -> state`, on two
    axes: `above(d)` is the state of element i + d of the line before, for d from −skew to skew − 1.
    """

    skew: int = 0
    reverse: bool = False

    def __post_init__(self) -> None:
        self._set(skew=_whole("a skew", self.skew, 0, 8), reverse=bool(self.reverse))
        if self.skew and self.reverse:
            raise ArgumentError("a Serial with a skew runs forwards; flip the array instead")

    @property
    def rank(self) -> int:
        return 2 if self.skew else 1


def width_of(ports: Sequence[Port]) -> int:
    return sum(port.width for port in ports)


def radices_for(length: int, radices: Sequence[int]) -> list[int] | None:
    """Those of the stages from the shortest span up, or None if the length is no product of them."""
    if length == 1:
        return []
    for i, radix in enumerate(radices):
        if length % radix == 0 and (rest := radices_for(length // radix, radices[i:])) is not None:
            return [radix, *rest]
    return None


def padded_length(length: int, radices: Sequence[int]) -> int:
    """The least product of the radices that is at least `length`."""
    products = {1}
    for radix in radices:
        for product in list(products):
            while product < length:
                products.add(product := product * radix)
    return min(product for product in products if product >= length)


def prime_factors(n: int) -> int:
    """How many it has, if all are radices. `at.stage` counts those."""
    count = 0
    for prime in range(2, MOST_RADIX + 1):
        while n % prime == 0:
            n, count = n // prime, count + 1
    return count


def stencil_stages(active: Active, length: int) -> list[tuple[int, range]]:
    """The distance of each stage, and the elements that it updates."""
    spans = [1 << bit for bit in range(length.bit_length())]
    if active is Everywhere:
        return [(s, range(length)) for s in spans if s < length]
    if active is Thinning:
        return [(s, range(2 * s - 1, length, 2 * s)) for s in spans if 2 * s <= length]
    return [(s, range(s - 1, length, 2 * s)) for s in reversed(spans)]
