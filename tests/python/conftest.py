"""Finds the package in the build folder, and a GPU or else the simulator. Child processes inherit both."""

import ctypes
import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BPLG_BUILD_DIR", "build")
SIMULATOR = BUILD / "lib" / "libbplg_simulator.so"


def real_gpu_present():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    return driver.cuInit(0) == 0 and driver.cuDeviceGetCount(ctypes.byref(count)) == 0 and count.value > 0


if not os.environ.get("BPLG_CUDA_DRIVER") and not real_gpu_present() and SIMULATOR.exists():
    os.environ["BPLG_CUDA_DRIVER"] = str(SIMULATOR)
os.environ.setdefault("BPLG_CACHE_DIR", str(BUILD / "kernel_cache"))
for variable in ("BPLG_CONFIG", "BPLG_THREADS"):
    os.environ.pop(variable, None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"
if os.environ.get("BPLG_TEST_INSTALLED") != "1":  # with which they test the bplg that pip installed
    os.environ["PYTHONPATH"] = str(BUILD / "python")
    sys.path.insert(0, str(BUILD / "python"))
pytest.register_assert_rewrite("support", "hard_systems")


@pytest.fixture
def gpu():
    import bplg

    if bplg.gpu_count() == 0:
        pytest.skip("there is neither a GPU nor the simulator")
    return "cuda"


@pytest.fixture
def simulator(gpu):
    if "bplg_simulator" not in os.environ.get("BPLG_CUDA_DRIVER", ""):
        pytest.skip("this needs the simulator's checks")
    return ctypes.CDLL(os.environ["BPLG_CUDA_DRIVER"])


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return request.getfixturevalue("gpu") if request.param == "cuda" else "cpu"
