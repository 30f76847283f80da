"""A mistake in an operator raises at the user's own line, says what to write, and compiles nothing."""

import math
import traceback

import numpy as np
import pytest
from operator_cases import hadamard, layer_of, softmax

import bplg
from bplg import Halves, Map, Merge, Operator, Port, ops, pipeline

X = np.ones((2, 8), np.float32)


@pytest.fixture(autouse=True)
def no_compiler(monkeypatch):
    monkeypatch.setenv("BPLG_CXX", "none-is-needed")


def with_if(x):
    y = x * 2
    if y > 0:  # here
        return y
    return -y


def three_results(a, b):
    total = a + b
    return total, a - b, a  # here


def no_result(a, b):
    a, b = a + b, a - b  # here


def calls_another(x):
    return with_if(x)


MISTAKES = [
    (Map, with_if, r"bplg\.ops\.select\(condition, yes, no\)"),
    (Map, calls_another, r"bplg\.ops\.select"),
    (Map, lambda x: max(x, 0), r"bplg\.ops\.max"),  # here
    (Map, lambda x: x > 0 and x < 1, r"&, \| and ~"),  # here
    (Map, lambda x, at: x if at.index in {0, 1} else -x, "in a set or a dictionary"),  # here
    (Map, lambda x: np.arcsinh(x), "arcsinh does not take a traced value; write it with .* tanh"),  # here
    (Map, lambda x: np.cumsum(x), "cumsum does not take"),  # here
    (Map, lambda x: np.add.reduce(x), "add.reduce does not take"),  # here
    (Map, lambda x: x.sum(), "no sum"),  # here
    (Map, lambda x: np.exp(x, dtype=float), "takes no dtype="),  # here
    (Map, lambda x: math.sin(x), r"bplg\.ops\.sin for math\.sin"),  # here
    (Map, lambda x, at: X[0][at.index], r"at\.load\(table, i\)"),  # here
    (Map, lambda x: x * X[0], r"map\(f, array\)"),  # here
    (Map, lambda x: X[0] * x, r"map\(f, array\)"),  # here
    (Map, lambda x, w: x * w, "the position, `at`, as the call has no array"),  # here
    (Map, lambda x, at: at.load(X, x), "index must be an integer"),  # here
    (Map, lambda x: x % 2, "does not take float32"),  # here
    (Map, lambda x: (x > 0) + (x > 1), "does not take conditions"),  # here
    (Map, lambda x: x * 1j < 0, "does not take complex64"),  # here
    (Map, lambda x: ops.convert(x * 1j, float), "cannot become real"),  # here
    (Map, lambda x: ops.convert(x, np.int8), "cannot be int8"),  # here
    (Map, lambda x: ops.convert(x, "uint32") + -1, "-1 does not fit uint32"),  # here
    (Map, lambda x: x + "1); system(", "computes with numbers"),  # here
    (Map, lambda x: "x", "must return numbers"),  # here
    (Map, lambda x, y, z: x, r"takes \(x, y, z\), but is called as the function\(x0\[, at\]\)"),  # here
    (
        Merge(Halves),
        three_results,
        r"node must return 2 results, as in `return \(x, x\)`, but returns \(x, x, x\)",
    ),
    (Merge(Halves), no_result, "must return 2 results.* but returns None"),
    (Merge(Halves), lambda a, b: a + b, "must return 2 results.* but returns x"),  # here
    (Merge(Halves), lambda a, b: (a[0], b), "one value, not a tuple"),  # here
    (bplg.Mirror, lambda a, b: a + b, "must return 2 results"),  # here
    (bplg.Stencil, lambda a, b, c: (a, b), "must return 1 result"),  # here
    (bplg.Window(3), lambda x: x(2), r"\(-1 to 1\)"),  # here
    (bplg.Serial(1), lambda left, above, x: above(1), "from -1 to 0"),  # here
]


@pytest.mark.parametrize(("network", "node", "advice"), MISTAKES)
def test_a_mistake_raises_at_its_line_with_advice(network, node, advice):
    with pytest.raises(TypeError, match=advice) as raised:
        bplg.butterfly(Operator(network, node), X)
    last = traceback.extract_tb(raised.tb)[-1]
    assert last.filename == __file__ and last.line.endswith("# here")
    assert str(raised.value).startswith(f"{__file__}, line {last.lineno}: ")


def test_a_scans_function_is_checked_at_its_own_line():
    with pytest.raises(TypeError, match=f"{__file__}, line .*op must return 2 results"):
        bplg.scan((X, X), op=lambda a, b: a[0] + b[0])


def test_a_value_cannot_leave_its_function():
    kept = []
    op = Operator(Merge(Halves), lambda a, b: (a + kept[0], b), enter=lambda x: kept.append(x) or x)
    with pytest.raises(TypeError, match="of another function"):
        bplg.butterfly(op, X)
    with pytest.raises(TypeError, match="has returned"):
        kept[0] + 1


def test_a_read_outside_a_table_is_refused_before_it_runs():
    with pytest.raises(
        bplg.ArgumentError,
        match=r"operator_cases.py, line \d+: .* entry 47 of a table of 47 at group = 0, index = 3",
    ):
        bplg.butterfly(layer_of(np.ones(47)), X)
    for index in [
        lambda at: at.index - 1,
        lambda at: at.length * at.problem + at.index + 1,
        lambda at: 15 - (at.problem << 4),
        lambda at: at.index * 2**62,
    ]:
        with pytest.raises(bplg.ArgumentError, match="at.load reads entry"):
            bplg.butterfly(Operator(Map, lambda x, at, index=index: at.load(X, index(at))), X)
    with pytest.raises(bplg.ArgumentError, match="entry 4 of a table of 4"):
        bplg.butterfly(Operator(bplg.Window(), lambda s, x, tap, at: at.load(X[0, :4], tap)), X, footprint=5)


def test_a_function_that_runs_is_checked_though_another_never_does():
    op = Operator(bplg.Gather(1), lambda s, x, step: s, count=0, leave=lambda s, at: at.load(X, 16))
    with pytest.raises(bplg.ArgumentError, match="entry 16 of a table of 16"):
        bplg.butterfly(op, X)


def routed(wiring):
    return bplg.butterfly(Operator(bplg.Route([Port()], [Port()]), lambda x: x, wiring=wiring), X)


BAD_CALLS = [
    (lambda: Operator(Merge, np.add), TypeError, "such as bplg.Merge"),
    (lambda: Merge("Halves>; //"), TypeError, "must be bplg.Halves"),
    (lambda: Merge(Halves, [1]), bplg.ArgumentError, "from 2 to 32"),
    (lambda: bplg.Window("3"), TypeError, "integer"),
    (lambda: Port(2), bplg.ArgumentError, "1 or -1"),
    (lambda: Operator(Map, 3), TypeError, "node must be a function"),
    (lambda: Operator(Map, abs, enter=abs), TypeError, "takes no enter"),
    (lambda: Operator(Map, abs, name="two\nlines"), TypeError, "one line of text"),
    (lambda: Operator(bplg.Tree, np.add, leave=abs), TypeError, "both split and leave"),
    (lambda: Operator(Merge(Halves), np.add, identity="0"), TypeError, "an identity is a number"),
    (lambda: bplg.butterfly(abs, X), TypeError, "must be a bplg.Operator"),
    (lambda: bplg.butterfly(hadamard), TypeError, "at least one array"),
    (lambda: bplg.butterfly(hadamard, X[:, :6]), bplg.ArgumentError, "use length 8, or give it an identity"),
    (lambda: bplg.butterfly(hadamard, X, axis=2), IndexError, "out of range"),
    (lambda: bplg.butterfly(hadamard, X, border="wrap"), TypeError, "for a Window"),
    (lambda: bplg.butterfly(hadamard, X, out=np.empty((2, 8))), TypeError, "out must hold float32"),
    (lambda: bplg.butterfly(hadamard, np.ma.masked_equal(X, 1)), bplg.ArgumentError, "masked"),
    (lambda: bplg.butterfly(Operator(Map, np.add), X, X[:, :3]), bplg.ArgumentError, "do not broadcast"),
    (
        lambda: bplg.butterfly(Operator(Map, np.sin), X.astype(int), axis=(0, 1)),
        bplg.ArgumentError,
        "convert the inputs",
    ),
    (
        lambda: bplg.butterfly(Operator(Merge(Halves), divmod, identity=np.inf), [1, 2, 3]),
        bplg.ArgumentError,
        "does not hold",
    ),
    (lambda: bplg.butterfly(Operator(bplg.Window(), np.add), X), TypeError, "footprint="),
    (lambda: bplg.butterfly(Operator(bplg.Window(3, 3), abs), X, axis=0), bplg.ArgumentError, "along 2 axes"),
    (lambda: bplg.butterfly(Operator(bplg.Window(3), abs), X * 1j), TypeError, "takes real arrays"),
    (lambda: routed(lambda n: (n, n, [0, 1], [0])), bplg.ArgumentError, "an offset for each port"),
    (lambda: routed(lambda n: (n / 2, n, [0], [0])), TypeError, "Wiring of integers"),
    (lambda: pipeline()(X), bplg.ArgumentError, "no steps"),
    (
        lambda: pipeline().rfft().map(np.multiply, X)(X),
        bplg.ArgumentError,
        "has length 8, but the lines there have 5",
    ),
    (lambda: pipeline().fft().dct()(X), TypeError, "dct takes real values"),
    (lambda: pipeline().fft()(X, X), TypeError, "join them in a map"),
    (lambda: pipeline().map(hadamard), TypeError, "to then"),
    (lambda: pipeline().then(Operator(bplg.Window(3), abs)), TypeError, "no Window"),
    (lambda: pipeline().rfft("none"), bplg.ArgumentError, "norm must be"),
    (lambda: pipeline().resize(0), bplg.ArgumentError, "a length from 1"),
    (lambda: bplg.butterfly(softmax, [1, 2, 3]), bplg.ArgumentError, "int64 does not hold"),
    (
        lambda: bplg.scan([1], op=ops.max, exclusive=True, identity=-np.inf),
        bplg.ArgumentError,
        "does not hold",
    ),
    (lambda: bplg.scan([1], op=ops.max, dtype=np.uint8), TypeError, "32 or 64 bits"),
    (lambda: pipeline().scan().map(np.add, X)(X[:, :1]), bplg.ArgumentError, "the lines there have 1"),
    (lambda: pipeline().map(np.add, X)(X, axis=(0, 1)), bplg.ArgumentError, "takes one axis"),
    (lambda: bplg.scan(X, op=ops.max, exclusive=True), TypeError, "identity="),
]


@pytest.mark.parametrize(("call", "error", "cause"), BAD_CALLS)
def test_a_bad_call_names_its_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
