"""Operators of every network, each with a formula for its result that shares nothing with the package."""

from collections import namedtuple
from dataclasses import dataclass, field

import numpy as np
import scipy.fft
import scipy.linalg
import scipy.ndimage
import scipy.signal
import scipy.special
from support import noise

import bplg
from bplg import Halves, Interleaved, Merge, Operator, Port, Split, ops, pipeline


@dataclass
class Case:
    name: str
    op: object
    types: list
    shapes: list  # the first is for every run, and the others for a full one
    formula: object
    quick: str = ""  # the device that a quick run takes it to
    options: dict = field(default_factory=dict)

    def arrays(self, shape):
        return [
            noise(shape, np.float64, seed) > 0.5 if dtype is bool else noise(shape, dtype, seed)
            for seed, dtype in enumerate(self.types)
        ]


F, D, C, Z = np.float32, np.float64, np.complex64, np.complex128
POWERS = [(3, 16), (1,), (2,), (19, 64), (2, 3, 4), (2, 2048)]
ANY = [(3, 21), (1,), (2,), (19, 100), (2, 3, 5), (3001,)]
IMAGES = [(2, 9, 11), (1, 1), (37, 70)]
hadamard = Operator(Merge(Halves), lambda a, b: (a + b, a - b))


def fourier(*x, at):
    radix = len(x)
    turned = [each * np.exp(-2j * np.pi * q * at.index / (radix * at.span)) for q, each in enumerate(x)]
    return [
        sum(each * np.exp(-2j * np.pi * q * k / radix) for q, each in enumerate(turned)) for k in range(radix)
    ]


def in_frequency(a, b, at):
    return a + b, (a - b) * np.exp(-1j * np.pi * at.index / at.span)


Totals = namedtuple("Totals", "x peak sum")


def join_totals(a, b):
    peak = ops.max(a.peak, b.peak)
    total = a.sum * ops.exp(a.peak - peak) + b.sum * ops.exp(b.peak - peak)
    return (a.x, peak, total), (b.x, peak, total)


softmax = Operator(
    Merge(Halves),
    join_totals,
    enter=lambda x: Totals(x, x, 1),
    leave=lambda s: ops.exp(s.x - s.peak) / s.sum,
    identity=-1e30,
)


def layer_of(weights):
    def node(a, b, at):
        nodes = at.length // 2
        first = at.stage * 4 * nodes + at.group * at.span + at.index
        w = [at.load(weights, first + i * nodes) for i in range(4)]
        return w[0] * a + w[1] * b, w[2] * a + w[3] * b

    return Operator(Merge(Halves), node)


def through_layer(x, weights):
    x = np.array(x, np.result_type(x, D))
    for stage, w in enumerate(weights):
        for node in range(x.shape[-1] // 2):
            i = (node >> stage << stage + 1) + node % 2**stage
            pair = [i, i + 2**stage]
            x[..., pair] = x[..., pair] @ w[:, node].reshape(2, 2).T
    return x


WEIGHTS = noise((4, 4, 8), F, 5)
TABLE = noise(4096, F, 6)


def reduce_rows(left, row, right):
    """Parallel cyclic reduction. A row is (lower, diagonal, upper, rhs)."""
    p, q = -row[0] / left[1], -row[2] / right[1]
    return p * left[0], row[1] + p * left[2] + q * right[0], q * right[2], row[3] + p * left[3] + q * right[3]


def enter_row(b, at):
    return ops.select(at.index == 0, 0.0, -1.0), 4.0, ops.select(at.index == at.length - 1, 0.0, -1.0), b


def solved(b):
    n = b.shape[-1]
    return b @ np.linalg.inv(4 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1))


def fenwick(x):
    sums = np.concatenate([np.zeros_like(x[..., :1]), np.cumsum(x, -1, x.dtype)], -1)
    ends = np.arange(1, x.shape[-1] + 1)
    return sums[..., ends] - sums[..., ends & (ends - 1)]


def haar(x):
    return np.concatenate([x[..., ::2] + x[..., 1::2], x[..., ::2] - x[..., 1::2]], -1)


cumulative = Operator(
    bplg.Tree,
    lambda left, right: left + right,
    enter=lambda x: x * x,
    root=lambda total: (0, total),
    split=lambda context, left, right: (context, (context[0] + left, context[1])),
    leave=lambda x, context: (context[0] + x) / context[1],
)


def join_moments(left, right, cut):
    share, step = cut.right / (cut.left + cut.right), right[0] - left[0]
    return left[0] + step * share, left[1] + right[1] + step * step * share * cut.left


def diffuse(left, above, x):
    left += x
    return left + above(0) - above(-1)


def enlarged(x):
    rows, columns = np.indices((7, 12)) * 0.75 - 1
    planes = x.reshape(-1, *x.shape[-2:]).astype(D)
    each = [scipy.ndimage.map_coordinates(p, [rows, columns], order=1, mode="grid-constant") for p in planes]
    return np.reshape(each, (*x.shape[:-2], 7, 12))


def on_planes(function, kernel, **options):
    return lambda x: function(
        x.astype(np.result_type(x, np.int32)),
        np.reshape(kernel, (1,) * (x.ndim - 2) + np.shape(kernel)),
        **options,
    )


CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]])
HANN = np.hanning(64).astype(F)
GAINS = noise((3, 64), C, 7)
LINES = [(3, 64)]

CASES = [
    Case(
        "dither",
        Operator(bplg.Window(2), lambda x, at: (at.index(0) * 1103515245 + 12345) % 256 + x(-1)),
        [np.int32],
        ANY,
        lambda x: (np.arange(x.shape[-1]) * 1103515245 + 12345) % 256 + np.insert(x[..., :-1], 0, 3, -1),
        options={"border": "constant", "constant": 2.7},
    ),
    Case("hadamard", hadamard, [F], POWERS, lambda x: x @ scipy.linalg.hadamard(x.shape[-1]), "cpu cuda"),
    Case(
        "hadamard on two axes",
        hadamard,
        [np.int64],
        [(4, 8)],
        options={"axis": (1, 0)},
        formula=lambda x: scipy.linalg.hadamard(4) @ x @ scipy.linalg.hadamard(8),
    ),
    Case(
        "fft of reals, in radices 2 and 3",
        Operator(Merge(Interleaved, (2, 3)), fourier),
        [D],
        [(3, 12), (2,), (9, 27), (2, 384)],
        np.fft.fft,
        "cuda",
    ),
    Case(
        "fft by splitting, down columns",
        Operator(Split(Interleaved), in_frequency),
        [Z],
        [(16, 3), (256, 9)],
        lambda x: np.fft.fft(x, axis=0),
        options={"axis": 0},
    ),
    Case(
        "bitonic merge",
        Operator(
            Split(Halves),
            lambda a, b: (ops.min(a, b), ops.max(a, b)),
            enter=lambda x, at: abs(at.index - at.length // 3) + x * 0,
        ),
        [np.int32],
        POWERS,
        lambda x: np.sort(abs(np.arange(x.shape[-1]) - x.shape[-1] // 3) + x * 0),
        "cuda",
    ),
    Case("softmax", softmax, [F], ANY, lambda x: scipy.special.softmax(x, -1), "cuda"),
    Case(
        "index of the greatest",
        Operator(
            Merge(Halves),
            lambda a, b: (ops.select(b[0] > a[0], b, a),) * 2,
            enter=lambda x, at: (x + at.load(TABLE, at.index), at.index),
            leave=lambda s: s[1],
            identity=-np.inf,
        ),
        [F],
        ANY,
        lambda x: (
            np.argmax(x + TABLE[: x.shape[-1]].astype(x.dtype), -1, keepdims=True) + np.zeros(x.shape, int)
        ),
    ),
    Case(
        "layer",
        layer_of(WEIGHTS),
        [F],
        [(3, 16), (16,), (33, 16)],
        lambda x: through_layer(x, WEIGHTS),
        "cuda",
    ),
    Case(
        "cyclic reduction",
        Operator(
            bplg.Stencil(), reduce_rows, enter=enter_row, leave=lambda r: r[3] / r[1], identity=(0, 1, 0, 0)
        ),
        [D],
        ANY[:-1],
        solved,
        "cpu",
    ),
    Case("fenwick", Operator(bplg.Stencil(bplg.Thinning), lambda a, b, c: a + b), [np.uint32], ANY, fenwick),
    Case(
        "filling",
        Operator(bplg.Stencil(bplg.Filling), lambda a, b, c, at: at.span + b * 0),
        [np.int64],
        ANY,
        lambda x: x * 0 + ((np.arange(x.shape[-1]) + 1) & -(np.arange(x.shape[-1]) + 1)),
    ),
    Case(
        "mirror",
        Operator(bplg.Mirror, lambda a, b: (a + b.conj(), b + a.conj())),
        [C],
        ANY,
        lambda z: z + np.roll(z[..., ::-1], 1, -1).conj(),
        "cuda",
    ),
    Case(
        "haar",
        Operator(
            bplg.Route([Port(1, 2)], [Port(), Port()]),
            lambda a, b: (a + b, a - b),
            wiring=lambda n: bplg.Wiring(n, n // 2, [0], [0, n // 2]),
        ),
        [F],
        [(3, 22), (2,), (9, 1000)],
        haar,
        "cpu",
    ),
    Case(
        "zip into pairs",
        Operator(
            bplg.Route([Port(-1)], [Port()]),
            lambda x: (ops.complex(*x), x[0] > x[1]),
            wiring=lambda n: bplg.Wiring(n, n, [n - 1], [0]),
        ),
        [F, F],
        ANY,
        lambda a, b: ((a + 1j * b)[..., ::-1], (a > b)[..., ::-1]),
    ),
    Case(
        "positions",
        Operator(bplg.Map, lambda x, flag, at: ops.select(flag, x, at.index + at.length * at.problem)),
        [np.uint8, bool],
        ANY,
        lambda x, flag: np.where(flag, x, np.arange(x.size).reshape(x.shape)),
    ),
    Case(
        "lookup",
        Operator(bplg.Map, lambda i, at: at.load(TABLE[:5], i - 2)),
        [np.int32],
        ANY,
        lambda i: np.where((i >= 2) & (i < 7), TABLE[np.clip(i - 2, 0, 4)], 0),
    ),
    Case(
        "distribution",
        cumulative,
        [F],
        [*ANY, (70001,)],
        lambda x: np.cumsum(x * x, -1, np.longdouble).astype(D) / np.sum(x * x, -1, keepdims=True),
        "cpu",
    ),
    Case(
        "variance",
        Operator(bplg.Tree, join_moments, start=lambda x: (x, 0), root=lambda s, length: s[1] / length),
        [D],
        ANY,
        lambda x: np.var(x, -1, keepdims=True),
        "cuda",
    ),
    Case(
        "laplacian",
        Operator(bplg.Window(3, 3), lambda x: x(-1, 0) + x(1, 0) + x(0, -1) + x(0, 1) - 4 * x(0, 0)),
        [np.uint8],
        IMAGES,
        on_planes(scipy.ndimage.correlate, CROSS - 5 * np.pad([[1]], 1), mode="mirror"),
        "cpu",
        {"border": "mirror"},
    ),
    Case(
        "even window of two arrays",
        Operator(bplg.Window(2), lambda x, at: x[0][0] * x(0)[1] + at.index(0)),
        [F, np.int16],
        ANY,
        lambda a, b: np.concatenate([a[..., :1] * 0 + 3, a[..., :-1]], -1) * b + np.arange(a.shape[-1]),
        options={"border": "constant", "constant": 3},
    ),
    Case(
        "weighted taps",
        Operator(bplg.Window(), lambda s, x, tap, at: s + x * at.load(TABLE, tap)),
        [F],
        IMAGES,
        on_planes(
            scipy.ndimage.correlate, TABLE[[0, 0, 0, 1, 2, 3, 0, 4, 0]].reshape(3, 3) * CROSS, mode="wrap"
        ),
        "cuda",
        {"footprint": CROSS, "border": "wrap"},
    ),
    Case(
        "brighter neighbours",
        Operator(
            bplg.Window(),
            lambda s, x, tap: (s[0], s[1] + (x > s[0])),
            start=lambda centre: (centre, 0),
            leave=lambda s: s[1],
        ),
        [D],
        ANY,
        lambda x: scipy.ndimage.generic_filter(
            x, lambda w: (w > w[2]).sum(), (1,) * (x.ndim - 1) + (5,)
        ).astype(int),
        options={"footprint": 5},
    ),
    Case(
        "enlarge",
        Operator(bplg.Gather(2), lambda s, x, step, at: x(at.index(0) * 0.75 - 1, at.index(1) * 0.75 - 1)),
        [np.uint16],
        IMAGES,
        enlarged,
        "cuda",
        {"shape": (7, 12)},
    ),
    Case(
        "sums of threes",
        Operator(bplg.Gather(1), lambda s, x, step, at: s + x(3 * at.index(0) + step), count=3),
        [F],
        [(5, 21)],
        lambda x: x.reshape(5, 7, 3).sum(-1),
        options={"shape": 7},
    ),
    Case(
        "smoothing from the end",
        Operator(bplg.Serial(reverse=True), lambda s, x: 0.75 * s + x),
        [F],
        ANY,
        lambda x: scipy.signal.lfilter([1], [1, -0.75], x[..., ::-1])[..., ::-1],
        "cpu",
    ),
    Case(
        "runs",
        Operator(
            bplg.Serial(),
            lambda s, x, at: (x, ops.select(x == s[0], s[1], at.index(0))),
            start=lambda first: (first, 0),
            leave=lambda s: s[1],
        ),
        [bool],
        ANY,
        lambda x: np.maximum.accumulate((x != np.roll(x, 1, -1)) * np.arange(x.shape[-1]), -1),
    ),
    Case(
        "summed area",
        Operator(bplg.Serial(1), diffuse),
        [np.uint8],
        IMAGES,
        lambda x: x.astype(int).cumsum(-1).cumsum(-2),
        "cuda",
    ),
    Case(
        "power spectrum",
        pipeline().map(lambda v, w: v * w, HANN).rfft().map(ops.norm),
        [F],
        LINES,
        lambda x: abs(np.fft.rfft(x * HANN)) ** 2,
        "cpu cuda",
    ),
    Case(
        "filter",
        pipeline().map(lambda z: z * 2).fft("ortho").map(np.multiply, GAINS).ifft("ortho"),
        [C],
        LINES,
        lambda z: np.fft.ifft(np.fft.fft(z * 2) * GAINS),
    ),
    Case(
        "one function at two types",
        pipeline().map(np.multiply, HANN[:48]).fft().map(np.multiply, GAINS[0, :48]),
        [C],
        [(1, 48), (9, 48)],
        lambda z: np.fft.fft(z * HANN[:48]) * GAINS[0, :48],
        "cpu",
    ),
    Case(
        "maps round an operator's fft",
        pipeline().map(np.conj).then(Operator(Merge(Interleaved), fourier)).map(np.conj),
        [C],
        [(3, 256)],
        lambda z: np.fft.ifft(z, norm="forward"),
    ),
    Case(
        "moves",
        pipeline().roll(-3).reverse().slice(-2, 30).resize(33),
        [np.int32],
        [(3, 21), (9, 100)],
        lambda x: np.pad(np.pad(np.roll(x, -3, -1)[:, ::-1], [(0, 0), (2, 30)])[:, :30], [(0, 0), (0, 3)]),
    ),
    Case(
        "transforms",
        pipeline().resize(24).dct(3, "ortho").idst(1).dht("forward").wht(0.5).rfft().irfft(9),
        [D],
        [(3, 21), (2, 30)],
        lambda x: np.fft.irfft(
            np.fft.rfft(
                bplg.wht(
                    bplg.fft.dht(scipy.fft.idst(scipy.fft.dct(x, 3, 24, norm="ortho"), 1), norm="forward"),
                    scale=0.5,
                )
            ),
            9,
        ),
        "cpu",
    ),
    Case("transform of integers", pipeline().rfft(), [np.int16], ANY[:2], np.fft.rfft),
    Case(
        "padding between steps",
        pipeline().dct().then(softmax).scan().idct(),
        [D],
        [(3, 21), (2, 32)],
        lambda x: scipy.fft.idct(scipy.special.softmax(scipy.fft.dct(x), -1).cumsum(-1)),
    ),
    Case(
        "maps round a scan",
        pipeline().map(np.multiply, HANN).scan(ops.max).map(lambda v, w, at: v - w * at.index, HANN),
        [F],
        LINES,
        lambda x: np.maximum.accumulate(x * HANN, -1) - HANN * np.arange(64),
        "cuda",
    ),
]
