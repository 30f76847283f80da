"""The Operator: a network, and the Python functions that are its arithmetic."""

import operator
from collections.abc import Callable, Sequence

from .._errors import ArgumentError
from .._functors.calls import Member, Nested
from .._functors.members import Members, as_identity
from .._functors.networks import Map, Mirror, Network, Serial, Stencil, Tree, Window, Wiring
from .._kind import Array
from .cache import Cache

# Besides the node.
_MEMBERS = {
    "merge": ("enter", "leave", "identity"),
    "split": ("enter", "leave", "identity"),
    "stencil": ("enter", "leave", "identity"),
    "mirror": (),
    "map": (),
    "route": ("wiring",),
    "tree": ("enter", "start", "root", "split", "leave"),
    "window": ("start", "leave", "identity"),
    "gather": ("start", "leave", "identity", "count"),
    "serial": ("start", "leave", "identity"),
}


def _taken_by(network: Network) -> Sequence[str]:
    if isinstance(network, Window) and network.extents:
        return ()
    return ("leave", "identity") if isinstance(network, Serial) and network.skew else _MEMBERS[network.kind]


class Operator:
    """An algorithm: a network, which says which elements meet, and functions, which say what they compute.

    `bplg.butterfly` runs it. The functions are traced, printed as C++, and compiled for the device. They may
    use arithmetic, `bplg.ops` and NumPy's elementwise functions, and must not branch on their arguments. Each
    may take the position `at` as a last argument. A **state** is a value or a tuple of values.

    - `network`: a `Merge`, `Split`, `Stencil`, `Mirror`, `Map`, `Route`, `Tree`, `Window`, `Gather` or
      `Serial`.
    - `node`: the arithmetic of one meeting. Each network says what it takes and returns.
    - `enter(x, …)`: makes an element's state from one value of each array. By default the state is those
      values.
    - `leave(state)`: makes the result, or a tuple of results. In a `Tree` it is `leave(element, context)`.
    - `identity`: an input that a `Merge` or a `Split` is padded with, so that it takes any length; the state
      past a `Stencil`'s ends; or the first state of a fold.
    - `name`: for tuning files and `explain`.
    - `start`: in a `Tree`, `start(element)` is the summary of one element. In a `Window()` or a `Serial()` it
      makes the first state from the centre or the first element, and in a `Gather` from nothing.
    - `root(summary[, length])`, `split(context, left, right[, cut])`: a `Tree`'s context of the whole line,
      and those of the two parts of a range, given their summaries. Without `split` it is a reduction to
      `root`.
    - `wiring(n)`: a `Route`'s `Wiring` for a line of n elements.
    - `count`: the steps of a `Gather`'s fold, by default 1.

    Numbers that the functions read from outside, and arrays that they read by `at.load(array, i)`, are
    run-time parameters. Each call sees their present values, and changing them compiles nothing.

    ```python
    import numpy as np
    import bplg

    hadamard = bplg.Operator(bplg.Merge(bplg.Halves), lambda a, b: (a + b, a - b))
    y = bplg.butterfly(hadamard, np.ones((3, 8), np.float32))
    ```
    """

    def __init__(
        self,
        network: Network | type[Network],
        node: Member,
        *,
        enter: Member | None = None,
        leave: Member | None = None,
        identity: Nested = None,
        name: str | None = None,
        start: Member | None = None,
        root: Member | None = None,
        split: Member | None = None,
        wiring: Callable[[int], Wiring] | None = None,
        count: int | None = None,
    ) -> None:
        """Checks which members the network takes. The functions are first called when the types are known."""
        if isinstance(network, type) and network in (Map, Mirror, Tree, Stencil, Window, Serial):
            network = network()
        if not isinstance(network, Network) or network.kind not in _MEMBERS:
            raise TypeError(
                f"the network must be one such as bplg.Merge(bplg.Halves) or bplg.Map, not {network!r}"
            )
        functions = dict(enter=enter, leave=leave, start=start, root=root, split=split, wiring=wiring)
        taken = _taken_by(network)
        for member, given in dict(functions, identity=identity, count=count).items():
            if given is not None and member not in taken:
                raise TypeError(
                    f"this {type(network).__name__} takes no {member}, only {', '.join(['a node', *taken])}"
                )
        for member, given in dict(functions, node=node).items():
            if not callable(given) and (given is not None or member == "node"):
                raise TypeError(f"{member} must be a function, not {given!r}")
        if "wiring" in taken and wiring is None:
            raise TypeError("a Route needs wiring=, a function from a line's length to its bplg.Wiring")
        if isinstance(network, Tree) and (split is None) != (leave is None):
            raise TypeError("a Tree needs both split and leave, or as a reduction neither")
        if start is not None and identity is not None:
            raise TypeError("a fold begins with start or with identity; give one of them")
        if count is not None and not 0 <= (count := operator.index(count)) < 2**31:
            raise ArgumentError(f"count must be from 0 to 2**31 - 1, but is {count}")
        if name is not None and not (isinstance(name, str) and name and name.isprintable()):
            raise TypeError(f"a name is one line of text, not {name!r}")
        # The brackets keep a function called fft from getting the FFT's tuning.
        name = name or f"<{str(getattr(node, '__name__', 'operator')).strip('<>')}>"
        identity = None if identity is None else as_identity(identity)
        self._members = Members(
            network, node, name, enter, leave, identity, start, root, split, wiring, count
        )
        self._cache = Cache()

    def source(self, *dtypes: Array) -> str:
        """Returns the C++ header that is compiled for arrays of these types, by default for one of float32.

        Its members `table0`, … and `p0`, … are the arrays and the numbers that the functions are given.
        """
        from .program import source_of

        return source_of(self._members, dtypes)

    def __deepcopy__(self, _: object) -> "Operator":
        return self

    def __repr__(self) -> str:
        return f"<bplg.Operator {self._members.name} on a {type(self._members.network).__name__}>"
