"""Small calls of every function that has a gradient, for the tests and for the GPU report."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import bplg

Shape = tuple[int, ...]


class Input(NamedTuple):
    shape: Shape
    is_complex: bool = False
    mean: float = 0  # its real part lies within a half of this


class Case(NamedTuple):
    name: str
    function: Callable[..., Any]
    inputs: list[Input]

    def arrays(self, seed: int = 0) -> list[Any]:
        """In double precision."""
        uniform = functools.partial(np.random.default_rng(seed).uniform, -0.5, 0.5)
        return [
            np.asarray(mean + uniform(shape) + (1j * uniform(shape) if is_complex else 0))
            for shape, is_complex, mean in self.inputs
        ]


def case(name: str, *inputs: Input, **options: object) -> Case:
    function = getattr(bplg.fft, name, None) or getattr(bplg, name)
    shapes = [f"{'c' if x.is_complex else 'r'}{'x'.join(map(str, x.shape))}" for x in inputs]
    label = "-".join([name, *shapes, *(f"{key}={value}" for key, value in options.items())])
    return Case(label.replace(" ", ""), functools.partial(function, **options), list(inputs))


def real(*shape: int, mean: float = 0) -> Input:
    return Input(shape, False, mean)


def imaginary(*shape: int, mean: float = 0) -> Input:
    return Input(shape, True, mean)


def shifted(name: str, *inputs: Input, **options: object) -> Case:
    """A solve, whose last input is the shift."""
    plain = case(name, *inputs, **options)
    return plain._replace(function=lambda *arrays: plain.function(*arrays[:-1], shift=arrays[-1]))


def started(*inputs: Input, **options: object) -> Case:
    plain = case("recurrence", *inputs, **options)
    return plain._replace(function=lambda a, b, initial: plain.function(a, b, initial=initial))


def learned_box(f: Input, cells: Shape, boundary: object, shift: bool, **options: object) -> Case:
    """Poisson's equation with two spacings as inputs, and perhaps the shift."""
    inputs = [f, real(*cells, mean=1), real(mean=1), *[real(mean=-1)] * shift]
    plain = case("solve_poisson", *inputs, boundary=boundary, **options)
    return plain._replace(function=lambda f, a, b, shift=0: plain.function(f, [a, b], shift=shift))


# One of each rule, and of each of its branches that users meet most.
SAMPLE = [
    case("fft", imaginary(2, 5), n=6, norm="ortho"),
    case("rfftn", real(3, 5), s=(2, 6)),
    case("irfft", imaginary(2, 3), n=5, norm="forward"),
    case("dct", real(4, 2), axis=0),
    case("idst", real(2, 5), n=4),
    case("dht", real(2, 5)),
    case("wht", real(2, 3), n=4, scale=0.5),
    case("convolve", real(2, 2, 5), real(2, 4), mode="causal", axes=-1),
    case("convolve", imaginary(3), real(4), mode="circular"),
    case("scan", real(2, 4), reverse=True, exclusive=True),
    case("reduce", real(3, 2), axis=0),
    started(real(4), imaginary(2, 4), real(2)),
    shifted("solve_tridiagonal", real(3), real(2, 4, mean=3), real(2, 4), real(2, 4), real(2)),
    case(
        "solve_pentadiagonal", real(5), real(), imaginary(5, mean=4), real(5), real(5), real(5), periodic=True
    ),
    case("solve_poisson", real(3, 3), spacing=[[1, 2, 4], 0.5], boundary="neumann", grid=["cell", "vertex"]),
    learned_box(real(3, 2), (3,), [("neumann", "dirichlet"), "periodic"], True),
]

ENDS = ["periodic", *itertools.product(("dirichlet", "neumann"), repeat=2)]


def transforms() -> Iterator[Case]:
    for norm, n in itertools.product((None, "ortho", "forward"), (None, 1, 2, 3, 6)):
        for name in "fft", "ifft", "irfft", "hfft":
            yield case(name, imaginary(4), n=n, norm=norm)
        for name in "rfft", "ihfft", "dht", "idht":
            yield case(name, real(5), n=n, norm=norm)
    for s in (None, (2, 5), (4, 4)):
        for name in "fftn", "ifftn", "irfftn", "hfftn", "dctn", "idstn":
            yield case(name, imaginary(3, 2, 3), s=s, axes=(2, 0))
        for name in "fftn", "irfftn", "rfftn", "ihfftn", "dhtn", "idhtn":
            yield case(name, real(3, 2, 3), s=s, axes=(2, 0))
    yield case("dhtn", real(3, 4), separable=True)
    yield case("wht", imaginary(3, 11), n=(2, 12), axis=(0, 1))
    yield Case("wht-scale", lambda x, scale: bplg.wht(x, scale=scale), [real(2, 4), real()])
    yield case("fftshift", real(3, 4))
    for name, type, norm, orthogonalize, n in itertools.product(
        ("dct", "idct", "dst", "idst"), (1, 2, 3, 4), (None, "ortho", "forward"), (False, True), (1, 2, 5)
    ):
        if n > 1 or type > 1 or name.endswith("st"):
            yield case(name, real(3), type=type, n=n, norm=norm, orthogonalize=orthogonalize)


def convolutions() -> Iterator[Case]:
    for mode in "full", "same", "valid", "circular", "causal":
        for n, m in (5, 2), (3, 6), (4, 4), (1, 4), (3, 1):
            yield case("convolve", real(n), real(m), mode=mode)
        yield case("convolve", imaginary(2, 1, 4), imaginary(2, 3), mode=mode, axes=-1)
        yield case("convolve", real(4, 3, 2), imaginary(3, 2), mode=mode, axes=(0, 1))
    yield case("convolve", real(), imaginary())


def scans() -> Iterator[Case]:
    for reverse, exclusive in itertools.product((False, True), repeat=2):
        yield case("scan", imaginary(3, 2), axis=(0, 1), reverse=reverse, exclusive=exclusive)
    yield case("reduce", imaginary(3))
    for reverse in False, True:
        yield started(imaginary(3, 2), real(3, 1), imaginary(), axis=0, reverse=reverse)
        yield started(real(), real(2, 3), real(2, 1), reverse=reverse)
        yield started(real(2, 3), real(), real(1), reverse=reverse)
        yield case("recurrence", real(2, 1), real(2, 1), initial=2, reverse=reverse)


def solves() -> Iterator[Case]:
    for n, periodic, short in itertools.product((1, 2, 3, 5), (False, True), (0, 1)):
        if not (periodic and short):
            near, far = imaginary(n - short, 2), real(max(n - 2 * short, 0))
            middle, rhs, options = real(n, 1, mean=5), real(n, 2), {"axis": 0, "periodic": periodic}
            yield shifted("solve_tridiagonal", near, middle, real(), rhs, imaginary(1, 2), **options)
            yield shifted("solve_pentadiagonal", far, near, middle, real(1, 2), far, rhs, real(), **options)
    for method in "qr", "thomas", "pcr":
        yield case("solve_tridiagonal", real(4), real(4, mean=3), real(3), imaginary(2, 4), method=method)
    yield case("solve_tridiagonal", real(3, mean=2), real(4), real(3, mean=2), real(4))  # which needs pivots
    yield Case("factors", bplg.factor_tridiagonal([1, 2], np.full(3, 5.0), -1j).solve, [real(2, 3)])
    for ends, grid in itertools.product(ENDS, ("cell", "vertex")):
        cells = 3 if grid == "cell" or ends == "periodic" else 2 + ends.count("dirichlet")
        widths = [[1.0, 3.0, 2.0, 0.5][:cells], 0.7]
        yield case("solve_poisson", imaginary(3, 3), spacing=widths, boundary=[ends] * 2, grid=grid)
        yield case("solve_poisson", real(2, 3), spacing=0.5, boundary=[ends], grid=grid, axes=1, shift=0.3)
        yield learned_box(real(3, 3), (cells,), [ends] * 2, False, grid=grid)
        yield learned_box(imaginary(3, 3), (), [ends] * 2, grid == "cell", grid=grid)


def every_case() -> list[Case]:
    return [*SAMPLE, *transforms(), *convolutions(), *scans(), *solves()]
