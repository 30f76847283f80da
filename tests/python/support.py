"""Data, comparisons and child processes for the tests."""

import os
import runpy
import subprocess
import sys
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
FULL = os.environ.get("BPLG_TEST_FULL") == "1"


def imported(name):
    """PyTorch or JAX, which scripts/test installs."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pytest.importorskip(name)


def gradient_cases(every=FULL):
    """A parameter `case`: a sample of the calls that have gradients, or in a full run all."""
    cases = runpy.run_path(ROOT / "scripts" / "report" / "gradient_cases.py")
    chosen = cases["every_case"]() if every else cases["SAMPLE"]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case.name)


def noise(shape, dtype=np.float64, seed=0):
    generator = np.random.default_rng(seed)
    values = generator.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.standard_normal(shape)
    return (values if np.dtype(dtype).kind in "fc" else np.abs(values) * 9).astype(dtype)


def assert_close(actual, expected):
    """The same shape and type, within the library's promised error, which the oracle is allowed as well."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    bound = 2 * (1e-6 if actual.dtype in (np.float32, np.complex64) else 2e-15)
    assert np.linalg.norm((actual - expected).ravel()) <= bound * np.linalg.norm(expected.ravel())


def peak_bytes(call):
    """The most that NumPy and Python held at once during the call."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def run_python(*arguments, cwd=None, status=0, **variables):
    command = [sys.executable, "-B", *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    output = result.stdout + result.stderr
    assert result.returncode == status, output[-6000:]
    return output


def shared_data(name):
    path = Path(os.environ.get("BPLG_TEST_DATA") or ROOT.parent / "shared" / "data", name)
    if not path.exists():
        pytest.skip(f"{path} is missing; set BPLG_TEST_DATA")
    return path
