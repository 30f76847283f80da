"""bplg.fft in the place of numpy.fft: the same calls give the same values, types and exceptions."""

import inspect
import os
import pickle
import random
import re
import warnings

import numpy as np
import pytest
from support import FULL, ROOT, assert_close, noise, run_python

import bplg.fft as fft
from bplg import ArgumentError, plan

pytestmark = pytest.mark.skipif(
    np.__version__.startswith("1."), reason="NumPy 1 has no out=, and only double precision"
)

TRANSFORMS = [name for name in np.fft.__all__ if not name.endswith(("shift", "freq"))]


def numpys(name, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of None in `s`, and of `s` without `axes`
        return getattr(np.fft, name)(*arguments, **options)


def input_for(name, shape):
    return noise(shape, float if name.startswith(("rfft", "ihfft")) else complex)


def random_call(draw, name):
    """Axes may repeat. An option that is left out may leave the others at odds with the array."""
    shape = [draw.randint(2, 7) for _ in range(draw.randint(1, 4))]
    types = [*"?bHiqfd", ">f8", *("" if name.startswith(("rfft", "ihfft")) else "FDFD")]
    x = noise(shape, draw.choice(types), draw.randrange(99))
    count = 1 if name.endswith("fft") else draw.randint(1, 3)
    axes = [draw.randrange(-x.ndim, x.ndim) for _ in range(count)]
    lengths = draw.choices([None, None, 2, 3, 4, 9, 16] + [-1, -1] * (not name.endswith("fft")), k=count)
    options = {"n": lengths[0], "axis": axes[0]} if name.endswith("fft") else {"s": lengths, "axes": axes}
    options["norm"] = draw.choice([None, "backward", "ortho", "forward"])
    kept = {key: value for key, value in options.items() if draw.random() < 0.8}
    return draw.choice([x, x.T, x[::-1], x.tolist()]), kept


@pytest.mark.parametrize("name", TRANSFORMS)
def test_random_calls_give_numpys_result_or_its_exception(name):
    draw, calls, results = random.Random(name), 3000 if FULL else 100, 0
    for _ in range(calls):
        x, options = random_call(draw, name)
        try:
            expected = numpys(name, a=x, **options)
        except (ValueError, IndexError) as error:
            with pytest.raises(type(error)):
                getattr(fft, name)(a=x, **options)
            continue
        actual = getattr(fft, name)(a=x, **options)
        if abs(expected).max() < 1e-12:  # a repeated axis may cancel to zero, which has no relative error
            assert actual.shape == expected.shape and abs(actual).max() < 1e-12
        else:
            assert_close(actual, expected)
            results += 1
    assert results > calls / 2


@pytest.mark.parametrize("name", np.fft.__all__)
def test_takes_numpys_parameters_by_name_with_its_defaults(name):
    assert name in fft.__all__
    ours = inspect.signature(getattr(fft, name)).parameters
    for position, parameter in enumerate(inspect.signature(getattr(np.fft, name)).parameters.values()):
        assert parameter.default in (parameter.empty, ours[parameter.name].default)
        assert list(ours)[position] == {"a": "x", "out": "overwrite_x"}.get(parameter.name, parameter.name)


def test_the_array_and_out_are_each_given_once():
    x = noise(4, complex)
    for call in fft.fft, lambda: fft.fft(x, a=x), lambda: fft.fft(x, None, -1, None, x, out=x):
        with pytest.raises(TypeError, match="one array|twice"):
            call()


@pytest.mark.parametrize("name", TRANSFORMS)
def test_bad_arguments_raise_what_numpy_raises(name):
    cases = [{"norm": "unit"}]
    if name.endswith("fft"):
        cases += [{"axis": 2}, {"axis": -3, "n": 4}, {"axis": 1.0}, {"n": 2.5}, {"n": 0}, {"n": -1}]
    else:
        cases += [{"axes": (0, 2)}, {"axes": (-3, 0), "s": (2, 2)}, {"s": (2, 2, 2)}, {"s": (2.5, 2)}]
        cases += [{"s": (0, 2)}, {"s": (2, -2)}, {"s": (2,), "axes": (0, 1)}, {"s": (2,), "axes": (0, 0)}]
        cases += [{"axes": (), "s": ()}] if "rfft" in name else []
    for options in cases:
        with pytest.raises((ValueError, IndexError, TypeError)) as theirs:
            numpys(name, input_for(name, (4, 6)), **options)
        with pytest.raises(theirs.type) as ours:
            getattr(fft, name)(input_for(name, (4, 6)), **options)
        assert str(pickle.loads(pickle.dumps(ours.value))) == str(ours.value)  # as a pool's worker sends it


@pytest.mark.parametrize("name", TRANSFORMS)
def test_out_may_be_the_fifth_argument_in_any_layout_and_precision(name):
    x = input_for(name, (4, 6))
    expected = numpys(name, x)
    axes = -1 if name.endswith("fft") else (0, 1)
    unaligned = np.zeros(expected.nbytes + 1, np.uint8)[1:].view(expected.dtype).reshape(expected.shape)
    others = [expected.dtype.newbyteorder(), np.complex64, np.clongdouble]
    for out in np.zeros_like(expected, order="F"), unaligned, *(np.zeros_like(expected, t) for t in others):
        assert getattr(fft, name)(x, None, axes, None, out) is out
        precision = np.complex64 if out.dtype == np.complex64 else complex
        assert_close(out.astype(precision), expected.astype(precision))
    for wrong in (int, *[float] * np.iscomplexobj(expected)):
        with pytest.raises(TypeError, match="must hold"):
            getattr(fft, name)(x, out=np.zeros(expected.shape, wrong))


@pytest.mark.parametrize("name", TRANSFORMS)
def test_out_may_overlap_the_input_in_any_way(name):
    draw = random.Random(name)

    def view(memory, like):
        start = draw.choice([0, 0, 1, 5])
        part = memory.view(like.dtype)[start : start + like.size]
        rows = part.reshape(like.shape)
        return draw.choice([rows, rows, rows[::-1], rows[:, ::-1], part.reshape(like.shape, order="F")])

    values = input_for(name, (6, 6))
    for _ in range(25):
        n = draw.choice([None, 4, 6, 9])
        options = {"n": n, "axis": draw.randrange(2)} if name.endswith("fft") else {"s": (n, 7)}
        expected, memory = numpys(name, values, **options), noise(200)
        x, out = view(memory, values), view(memory, expected)
        x[...] = values
        before = memory.copy()
        assert getattr(fft, name)(x, **options, out=out) is out
        assert_close(out, expected)
        out[...] = np.nan * (1 + 1j if np.iscomplexobj(out) else 1)
        assert np.array_equal(memory[~np.isnan(memory)], before[~np.isnan(memory)])


def test_a_repeated_axis_writes_only_the_last_result_to_out():
    x, options = noise((4, 6)), {"s": (3, 8, 5), "axes": (0, 1, 0)}
    out = np.zeros((3, 8), complex)
    assert fft.rfftn(x, **options, out=out) is out
    assert_close(out, numpys("rfftn", x, **options))


def test_no_axes_leave_the_values_as_they_are():
    x, out = noise((2, 3)), np.zeros((2, 3), complex)
    assert fft.fftn(x, axes=()) is x
    assert fft.ifft2(x, axes=(), out=out) is out and np.array_equal(out, x)
    shifted = fft.fftshift(x, ())
    assert np.array_equal(shifted, x) and not np.shares_memory(shifted, x)


def test_frequencies_take_numpys_device():
    assert fft.fftfreq(4, 0.5, "cpu").tolist() == [0, 0.5, -1, -0.5]
    assert fft.rfftfreq(4, device="cpu").tolist() == [0, 0.25, 0.5]


def test_the_transforms_that_numpy_lacks_take_none_too():
    x = noise((4, 6))
    assert_close(fft.dctn(x, s=(None, 9)), fft.dctn(x, s=(4, 9)))
    assert_close(fft.hfftn(x, (3, None)), fft.hfftn(x, (3, 10)))


def test_a_plan_takes_numpys_arguments_and_keeps_no_out():
    x, out = noise((4, 6), complex), np.zeros((4, 6), np.complex64)
    by_name = plan(fft.irfftn, a=x, s=(None, None))
    for result in by_name(x), by_name(a=x):
        assert_close(result, np.fft.irfftn(x))
    with_out = plan(fft.fft, x, None, -1, None, out)
    first, _ = with_out(x), with_out(2 * x)
    assert_close(first, np.fft.fft(x))
    for axes in (0, 0), ():
        with pytest.raises(ArgumentError, match="unique|at least 1 axis"):
            plan(fft.fftn, x, axes=axes, out=out)
    assert not out.any()
    assert_close(with_out(x, out=out), first.astype(out.dtype))


@pytest.mark.skipif(not FULL, reason="scripts/test --full runs it")
def test_numpys_own_tests_pass_on_our_functions(tmp_path):
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(ROOT / "tests" / "python")])
    options = ["-q", "-p", "numpy_plugin", "-p", "no:cacheprovider", "--pyargs", "numpy.fft"]
    output = run_python("-m", "pytest", *options, cwd=tmp_path, PYTHONPATH=path)
    print(*output.splitlines()[-2:], sep="\n")
    assert int(re.search(r"bplg answered (\d+) calls", output)[1]) > 3000
