"""Several operators and transforms that run as one."""

import math
import operator
from collections.abc import Sequence
from typing import SupportsFloat, SupportsIndex

from .._arguments import Integers
from .._errors import ArgumentError
from .._functors.calls import Member, Nested
from .._functors.networks import Map, Wiring
from .._kind import Array
from .._kinds import is_traced
from . import steps
from .cache import Cache
from .call import butterfly
from .operator import Operator
from .steps import Apply, Scan, Step, Transform


def _length(what: str, given: SupportsIndex) -> int:
    if not 1 <= (length := operator.index(given)) < 2**40:
        raise ArgumentError(f"{what} needs a length from 1 to 2**40, but gets {length}")
    return length


def _norm(norm: str | None) -> str:
    if norm not in (None, "backward", "ortho", "forward"):
        raise ArgumentError(f'norm must be "backward", "ortho" or "forward", but is {norm!r}')
    return norm or "backward"


class Pipeline:
    """What happens to each line of an array between its load and its store. `bplg.pipeline()` starts one.

    Each method returns a longer copy. On a GPU the whole is one kernel if a line fits a thread block, and on
    a CPU a line stays in cache from step to step. The transforms are defined as the functions of the same
    names.
    """

    def __init__(self) -> None:
        """The same as `bplg.pipeline`."""
        self._steps: tuple[Step, ...] = ()
        self._arrays: tuple[Array, ...] = ()
        self._cache = Cache()

    def __call__(
        self, *arrays: Array, axis: Integers = -1, device: object = None, out: Array = None
    ) -> Nested:
        """The same as `bplg.butterfly(pipeline, *arrays)`."""
        return butterfly(self, *arrays, axis=axis, device=device, out=out)

    def map(self, function: Member | Operator, *arrays: Array) -> "Pipeline":
        """Applies `function(x, …[, at])`, or an `Operator` on a `Map`, to each element.

        After the line's own values it gets one from each of `arrays`. Those broadcast to the shape at this
        step, as in NumPy. They are not copied: each call reads them where they lie.
        """
        op = function if isinstance(function, Operator) else Operator(Map(), function)
        if not isinstance(op._members.network, Map):
            raise TypeError(f"map takes a function or an operator on a Map; give {op!r} to then")
        return self._with(Apply(op._members, len(arrays)), arrays)

    def then(self, op: Operator) -> "Pipeline":
        """Applies an operator of any network on lines."""
        if not isinstance(op, Operator) or op._members.network.rank:
            raise TypeError(f"then takes an Operator, but no Window, Gather or Serial, and so not {op!r}")
        return self._with(Apply(op._members))

    def scan(self, function: Member | None = None) -> "Pipeline":
        """An inclusive scan: of sums, or by an associative `function(earlier, later)`."""
        if function is not None and not callable(function):
            raise TypeError(f"a pipeline's scan takes a function of two values, not {function!r}")
        return self._with(Scan(function))

    def resize(self, n: SupportsIndex) -> "Pipeline":
        """Pads with zeros at the end, or truncates."""
        return self._with(steps.resize(_length("resize", n)))

    def slice(self, first: SupportsIndex, count: SupportsIndex) -> "Pipeline":
        """y[i] = x[first + i] for i < count, and zero past either end of x."""
        wiring = Wiring(_length("slice", count), operator.index(count), [operator.index(first)], [0])
        return self._with(steps.move("slice", 1, lambda _: wiring))

    def roll(self, shift: SupportsIndex) -> "Pipeline":
        """y[(i + shift) mod n] = x[i], as `numpy.roll`."""
        by = operator.index(shift)
        return self._with(steps.move("roll", 1, lambda n: Wiring(n, n, [-(by % n)], [0], wraps=True)))

    def reverse(self) -> "Pipeline":
        """y[i] = x[n − 1 − i]."""
        return self._with(steps.move("reverse", -1, lambda n: Wiring(n, n, [n - 1], [0])))

    def fft(self, norm: str | None = None) -> "Pipeline":
        """The Fourier transform of real or complex values."""
        return self._with(Transform("fft", False, _norm(norm)))

    def ifft(self, norm: str | None = None) -> "Pipeline":
        """Its inverse."""
        return self._with(Transform("fft", True, _norm(norm)))

    def rfft(self, norm: str | None = None) -> "Pipeline":
        """From n real values to n // 2 + 1 bins."""
        return self._with(Transform("rfft", False, _norm(norm)))

    def irfft(self, n: SupportsIndex, norm: str | None = None) -> "Pipeline":
        """Pads or truncates to n // 2 + 1 bins, and gives n real values."""
        return self._with(Transform("irfft", True, _norm(norm), length=_length("irfft", n)))

    def dht(self, norm: str | None = None) -> "Pipeline":
        """The Hartley transform of real values."""
        return self._with(Transform("dht", False, _norm(norm)))

    def idht(self, norm: str | None = None) -> "Pipeline":
        """Its inverse."""
        return self._with(Transform("dht", True, _norm(norm)))

    def dct(self, type: int = 2, norm: str | None = None) -> "Pipeline":
        """A cosine transform of real values."""
        return self._trigonometric("dct", False, type, norm)

    def idct(self, type: int = 2, norm: str | None = None) -> "Pipeline":
        """Its inverse."""
        return self._trigonometric("dct", True, type, norm)

    def dst(self, type: int = 2, norm: str | None = None) -> "Pipeline":
        """A sine transform of real values."""
        return self._trigonometric("dst", False, type, norm)

    def idst(self, type: int = 2, norm: str | None = None) -> "Pipeline":
        """Its inverse."""
        return self._trigonometric("dst", True, type, norm)

    def wht(self, scale: SupportsFloat = 1.0) -> "Pipeline":
        """The Walsh–Hadamard transform of real values."""
        if is_traced(scale) or not math.isfinite(scale):
            raise ArgumentError(f"scale must be a plain, finite number, but is {scale}; or multiply in a map")
        return self._with(Transform("wht", scale=float(scale)))

    def __deepcopy__(self, _: object) -> "Pipeline":
        return self

    def __repr__(self) -> str:
        names = [x.op.name if isinstance(x, Apply) else getattr(x, "name", "scan") for x in self._steps]
        return f"<bplg.Pipeline: {', '.join(names) or 'empty'}>"

    def _trigonometric(self, name: str, inverse: bool, type: int, norm: str | None) -> "Pipeline":
        if type not in (1, 2, 3, 4):
            raise ArgumentError(f"the type must be 1, 2, 3 or 4, but is {type!r}")
        return self._with(Transform(name, inverse, _norm(norm), int(type)))

    def _with(self, step: Step, arrays: Sequence[Array] = ()) -> "Pipeline":
        longer = Pipeline()
        longer._steps, longer._arrays = (*self._steps, step), (*self._arrays, *arrays)
        return longer

    def _reading(self, *arrays: Array) -> "Pipeline":
        """The same steps with other arrays for their maps. What has been traced still serves."""
        other = Pipeline()
        other._steps, other._arrays, other._cache = self._steps, arrays, self._cache
        return other


def pipeline() -> Pipeline:
    """Returns the empty `Pipeline`, to which you add steps.

    ```python
    import numpy as np
    import bplg

    window = np.hanning(512).astype(np.float32)
    power = bplg.pipeline().map(lambda v, w: v * w, window).rfft().map(bplg.ops.norm)
    spectra = power(np.ones((100, 512), np.float32))
    ```
    """
    return Pipeline()
