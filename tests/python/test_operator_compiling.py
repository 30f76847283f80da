"""What makes an operator compile, what the compiler is given, and which compiled code is trusted."""

import gc
import pickle
import platform
import shutil
import types
import weakref
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from operator_cases import cumulative, hadamard, layer_of, softmax
from support import FULL, run_python

import bplg
from bplg import Map, Operator

X = np.arange(8, dtype=np.float32)
gain = 2.0


def scaled_by(factor):
    return Operator(Map, lambda x: x * factor)


def test_the_source_is_the_functor_that_a_user_would_write():
    source = hadamard.source()
    assert "using Network = bplg::Merge<bplg::Halves>;" in source
    assert "void operator()(V (&x)[2], At at) const" in source and "x[0] - x[1];" in source
    assert "bplg::Table<double> table0;" in layer_of(np.ones(3)).source(np.float64)
    assert "auto merge(V& left, const V& right, bplg::Cut cut) const" in cumulative.source()
    assert "(V x0, V1 x1)" in Operator(Map, lambda x, y, at: x + y).source()


def test_only_the_numbers_that_are_written_in_a_function_are_compiled_in():
    assert scaled_by(2.0).source() == scaled_by(-np.inf).source() == scaled_by(7).source()
    assert layer_of(np.ones(3)).source() == layer_of(np.zeros((5, 5))).source()
    for half in 0.5, 0.25:  # even if it is the same object as a literal
        source = Operator(Map, lambda x, half=half: 0.5 * (x + x) * half - x / 4).source()
        assert "((0.5F * (x0 + x0)) * p0) - (x0 / 4.0F)" in source


def test_no_text_of_the_users_reaches_the_source():
    class Sly(float):
        def __repr__(self):
            return "0; evil()"

        __str__ = __repr__

    def evil(evil):
        return evil * factor

    factor = Sly(3)
    op = Operator(Map, evil, name='evil"); }; #include </evil> $(evil)')
    assert op.source() == scaled_by(1.0).source()
    np.testing.assert_array_equal(bplg.butterfly(op, X), X * 3)
    assert "$(evil)" in bplg.plan(bplg.butterfly, op, X).explain()


def by_global():
    yield Operator(Map, lambda x: x * gain), lambda value: globals().update(gain=value)


def by_closure():
    factor = 1.0

    def change(value):
        nonlocal factor
        factor = value

    def helper(x):
        return x * factor

    yield Operator(Map, lambda x: helper(x)), change
    yield bplg.pipeline().map(helper), change


def by_object():
    box, items, array = types.SimpleNamespace(factor=1.0), {"factor": 1.0}, np.ones(1)
    yield Operator(Map, lambda x: x * box.factor), lambda value: setattr(box, "factor", value)
    yield Operator(Map, lambda x: x * items["factor"]), lambda value: items.update(factor=value)
    yield Operator(Map, lambda x: x * array[0]), array.fill
    yield Operator(Map, lambda x, array=array: x * float(array.sum())), array.fill
    yield Operator(Map, lambda x: (lambda: x * box.factor)()), lambda value: setattr(box, "factor", value)


class Scaled(NamedTuple):
    x: float

    def value(self):
        return self.x * gain


def by_class():
    class Settings:
        factor = 1.0

    def imports(x):
        from test_operator_compiling import gain

        return x * gain

    polynomial = np.poly1d([1.0])
    yield (
        Operator(Map, lambda x, kind=Settings: x * kind.factor),
        lambda value: setattr(Settings, "factor", value),
    )
    yield Operator(Map, lambda x: x * float(polynomial(1))), polynomial.coeffs.fill
    for function in imports, lambda x: Scaled(x).value(), lambda x: x * globals()["gain"]:
        yield Operator(Map, function), lambda value: globals().update(gain=value)


@pytest.mark.parametrize(("op", "change"), [*by_class(), *by_global(), *by_closure(), *by_object()])
def test_each_call_sees_the_present_value_of_what_a_function_reads(op, change):
    plan = bplg.plan(bplg.butterfly, op, X)
    for value in 3.0, 3.0, -0.5:
        change(value)
        np.testing.assert_array_equal(bplg.butterfly(op, X), X * value)
        np.testing.assert_array_equal(plan(X), X * value)


def test_a_table_that_is_computed_or_replaced_is_never_stale():
    box = types.SimpleNamespace(table=np.ones(8, np.float32))
    direct = Operator(Map, lambda x, at: at.load(box.table, at.index))
    doubled = Operator(Map, lambda x, at: at.load(box.table * 2, at.index))
    for change in lambda: None, lambda: box.table.fill(5), lambda: setattr(box, "table", X):
        change()
        np.testing.assert_array_equal(bplg.butterfly(direct, X), box.table)
        np.testing.assert_array_equal(bplg.butterfly(doubled, X), box.table * 2)
    box.table = X[:7]
    with pytest.raises(bplg.ArgumentError, match="entry 7 of a table of 7"):
        bplg.butterfly(direct, X)


def test_a_repeated_call_is_not_traced_again(monkeypatch):
    from bplg._operators import call

    op, layer, x = scaled_by(2.0), layer_of(np.ones(48, np.float32)), X[:0, None] * X
    calls = [
        lambda: bplg.butterfly(op, x),
        lambda: bplg.butterfly(layer, x),
        lambda: bplg.butterfly(softmax, x),
        lambda: bplg.scan(x, op=bplg.ops.max),
    ]
    for each in calls:
        each()
    monkeypatch.setattr(call, "prepare", None)
    for each in calls:
        assert each().shape == x.shape


def test_nothing_outlives_its_operator():
    def use(table):
        bplg.butterfly(layer_of(table), np.ones((0, 8)))
        bplg.scan(np.ones(0), op=lambda a, b: a + b * table.size)
        return weakref.ref(table)

    alive = use(np.ones(48))
    gc.collect()
    assert alive() is None


def test_an_operator_can_be_pickled_after_it_has_run():
    op = Operator(Map, bplg.ops.norm)
    np.testing.assert_array_equal(
        bplg.butterfly(pickle.loads(pickle.dumps(op)), X[:0]), bplg.butterfly(op, X[:0])
    )
    assert pickle.loads(pickle.dumps(op)).source() == op.source()


PROGRAM = """
import sys, numpy as np, bplg
for gain in 2.0, 3.0:
    try:
        y = bplg.butterfly(bplg.Operator(bplg.Map, lambda x: x * gain), np.ones(4, "f"), device=sys.argv[1])
        print(y[0])
    except bplg.Error as error:
        print(type(error).__name__, error)
"""


def test_compiled_code_comes_from_the_disk_cache_only_if_that_is_trusted(tmp_path):
    def run(**variables):
        return run_python("-c", PROGRAM, "cpu", BPLG_CACHE_DIR=str(tmp_path / "cache"), **variables)

    lack = "DeviceError cannot find a C++ compiler"
    assert lack in run(PATH="")
    assert run() == "2.0\n3.0\n"
    (entry,) = (tmp_path / "cache").iterdir()  # one for both gains
    assert run(PATH="") == "2.0\n3.0\n"
    for path in entry, entry.parent:
        mode = path.stat().st_mode
        path.chmod(mode | 0o022)
        assert lack in run(PATH="")
        path.chmod(mode)
    entry.write_bytes(entry.read_bytes()[:-1] + b"!")
    assert lack in run(PATH="")


def test_a_gpu_needs_no_compiler_for_the_host(gpu):
    assert run_python("-c", PROGRAM, gpu, BPLG_CXX="none", PATH="") == "2.0\n3.0\n"


def test_a_compiler_that_fails_is_named_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("BPLG_CXX", shutil.which("false"))
    with pytest.raises(bplg.CompileError, match="false cannot compile an operator"):
        bplg.butterfly(scaled_by(2.0), X)
    monkeypatch.setenv("BPLG_CXX", "c++ -evil")
    with pytest.raises(bplg.DeviceError, match="BPLG_CXX names c.. -evil, which is not a program"):
        bplg.butterfly(scaled_by(2.0), X)
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(not FULL, reason="it compiles every operator again")
@pytest.mark.parametrize("variables", [{"BPLG_CXX": "clang++"}, {"BPLG_ISA": "sse2"}], ids=["clang", "sse2"])
def test_the_operators_are_right_with_another_compiler_or_instruction_set(variables):
    if platform.machine() != "x86_64" or not shutil.which("clang++"):
        pytest.skip("it needs Clang, and an x86 processor")
    files = [Path(__file__).with_name(f"test_{name}.py") for name in ("operators", "operator_values")]
    run_python("-m", "pytest", "-q", *files, "-k", "cpu", **variables)
