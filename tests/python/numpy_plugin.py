"""A pytest plug-in that puts bplg's functions in the place of numpy.fft's, and counts their calls."""

import contextlib
import functools
import re
from unittest import mock

import numpy as np
import pytest

import bplg

# The tests that must fail, the words of that failure, and why.
DIFFERENCES = [
    (r"test_identity_long_short\w*\[longdouble\]", "long double is not offered", "bplg has no long double"),
    (r"test_s_axes_none", "DID NOT WARN", "SciPy takes `s` without `axes`, so it is not deprecated"),
    (r"test_s_contains_none", "DID NOT WARN", "None inside `s` is not deprecated"),
    (
        r"test_fft_bad_out|test_ifft\[|test_fftn_out_and_s_interaction",
        "Regex pattern did not match",
        "the exception has NumPy's type, but other words",
    ),
]

calls = 0


def counted(function):
    @functools.wraps(function)
    def call(*args, **kwargs):
        global calls
        calls += 1
        return function(*args, **kwargs)

    return call


def raises_any_words(error, match=None, raises=pytest.raises):
    return raises(error)


def need_not_warn(match):
    return contextlib.nullcontext()


def pytest_configure():
    for name in np.fft.__all__:
        setattr(np.fft, name, counted(getattr(bplg.fft, name)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    for pattern, words, reason in DIFFERENCES:
        if re.match(pattern, item.name):
            with pytest.raises((Exception, pytest.fail.Exception), match=words):
                yield
            if "long double" not in reason:  # all else that the test asserts must hold
                with mock.patch.multiple(pytest, raises=raises_any_words, warns=need_not_warn):
                    item.runtest()
            pytest.xfail(reason)
    return (yield)


def pytest_runtest_setup():
    np.random.seed(0)  # the tests draw from it, and some allow only five units in the last place


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"bplg answered {calls} calls")
