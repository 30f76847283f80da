"""Each way that pip can install bplg, from a copy of the checkout that is gone before the package is used.

Every build has the same relative paths and flags as the one under test, so ccache compiles little again.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import FULL, ROOT

pytestmark = pytest.mark.skipif(not FULL, reason="scripts/test --full runs it")

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
SAME_FOLDER = "--config-settings=build-dir=build"
QUICKLY = ["--no-deps", "--no-build-isolation", SAME_FOLDER]
STABLE_ABI = ["3.12", "3.13", "3.14", "3.15"]
OF_THE_PACKAGE = (
    "conversion dlpack families fft numpy operator_compiling operator_errors plan scans "
    "solver_contract tridiagonal"
)
USE = """
import importlib.metadata, sys, bplg
assert bplg.__file__.startswith(sys.argv[1]), bplg.__file__
assert bplg.__version__ == importlib.metadata.version("bplg")
assert bplg.fft.fft([1, 2, 3, 4], device=sys.argv[2]).tolist() == [10, -2 + 2j, -2, -2 - 2j]
assert bplg.pipeline().map(lambda x: x * x)([1, 2], device=sys.argv[2]).tolist() == [1, 4]
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    environment = os.environ | {"CCACHE_BASEDIR": str(base), "TMPDIR": str(base), "PYTHONPATH": ""}
    environment.setdefault("CXX", "c++")  # as CMake calls it; under Python's name for it, ccache would miss
    cache = (ROOT / os.environ.get("BPLG_BUILD_DIR", "build") / "CMakeCache.txt").read_text()
    environment["CMAKE_ARGS"] = "-DBPLG_WERROR=" + re.search(r"^BPLG_WERROR:BOOL=(.*)", cache, re.M)[1]

    def call(*command, cwd=base, status=0, **variables):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        result = subprocess.run(list(map(str, command)), cwd=cwd, env=environment | variables, **options)
        assert result.returncode == status, result.stdout[-6000:]
        return result.stdout

    return call


def copy_of_checkout(run, folder):
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.mark.parametrize("route", ["folder", "sdist", "git"])
def test_pip_installs_from(route, run, tmp_path):
    source, target = copy_of_checkout(run, tmp_path / "source"), tmp_path / "installed"
    arguments = [*QUICKLY, "."]
    if route == "sdist":
        run(sys.executable, "-m", "build", "--sdist", "--no-isolation", cwd=source)
        arguments = [*QUICKLY, *source.glob("dist/*.tar.gz")]
    elif route == "git":
        for command in (
            "init -q",
            "add -A",
            "-c user.name=test -c user.email=test@invalid commit -q -m copy",
        ):
            run("git", *command.split(), cwd=source)
        # This one also shows that pyproject.toml names all that a build needs.
        arguments = ["--no-deps", SAME_FOLDER, f"git+{source.as_uri()}"]
    run(*PIP, "install", "--no-cache-dir", "--target", target, *arguments, cwd=source)
    shutil.rmtree(source)
    run(sys.executable, "-c", USE, target, "cpu", PYTHONPATH=str(target))


@pytest.fixture(scope="module")
def wheel(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(*PIP, "wheel", *QUICKLY, "--wheel-dir", folder, ".", cwd=copy_of_checkout(run, folder / "source"))
    shutil.rmtree(folder / "source")
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    (built,) = folder.glob("*.whl")
    return built


def install(run, wheel, extra=""):
    python = wheel.parent / "venv" / "bin" / "python"
    run(*PIP, "--python", python, "install", "--no-compile", f"{wheel}{extra}")
    return python, "-c", USE, wheel.parent / "venv"


def test_the_wheel_is_typed_and_holds_only_the_package(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {"bplg/py.typed", "bplg/_core.pyi"} <= set(names)
    assert all(name.startswith("bplg/") or ".dist-info/" in name for name in names)


def test_one_wheel_serves_a_machine_with_a_gpu_and_one_without(wheel, run, device):
    driver = {"BPLG_CUDA_DRIVER": "/nowhere/libcuda.so"} if device == "cpu" else {}
    run(*install(run, wheel), device, **driver)


@pytest.mark.parametrize("major", [12, 13])
def test_an_extra_brings_an_nvrtc_that_compiles_the_kernels(major, wheel, run, simulator, tmp_path):
    python, _, code, venv = install(run, wheel, f"[cuda{major}]")
    code += "print(*{line.split()[-1] for line in open('/proc/self/maps') if 'libnvrtc' in line})"
    # A bare name passes over this machine's toolkit, and asks the loader, as a machine with none does.
    variables = {"BPLG_NVRTC": f"libnvrtc.so.{major}", "BPLG_CACHE_DIR": str(tmp_path), "LD_LIBRARY_PATH": ""}
    loaded = run(python, "-c", code, venv, "cuda", **variables).split()
    assert any(f"builtins.so.{major}" in path for path in loaded)
    assert all(path.startswith(str(venv)) for path in loaded)


def find_python(run, version):
    """Its path, or nothing, by the scripts' own search."""
    return run(
        "bash", "-c", f"source scripts/support/setup.sh; find_python {version} || true", cwd=ROOT
    ).strip()


def new_environment(run, version, folder):
    if not (python := find_python(run, version)):
        pytest.skip(f"Python {version} is not on the PATH, nor pyenv's or uv's")
    run(python, "-m", "venv", folder)
    return folder / "bin" / "python"


@pytest.mark.parametrize("version", ["3.10", "3.11"])
def test_a_python_too_old_for_the_stable_abi_builds_from_source(version, run, tmp_path):
    python = new_environment(run, version, tmp_path / "venv")
    source = copy_of_checkout(run, tmp_path / "source")
    run(python, *PIP[1:], "install", "--no-cache-dir", SAME_FOLDER, ".", cwd=source)
    shutil.rmtree(source)
    run(python, "-c", USE, tmp_path / "venv", "cpu")
    assert list(tmp_path.glob(f"venv/lib/*/site-packages/bplg/_core.cpython-{version.replace('.', '')}-*.so"))


@pytest.fixture(scope="module")
def stable_wheel(run, tmp_path_factory):
    """The script fails unless auditwheel and abi3audit pass it."""
    if not any(find_python(run, version) for version in STABLE_ABI):
        pytest.skip("no Python 3.12 or newer is on the PATH, nor pyenv's or uv's")
    folder = tmp_path_factory.mktemp("stable_wheel")
    source = copy_of_checkout(run, folder / "source")
    if (ROOT / ".venv").exists():
        (source / ".venv").symlink_to(ROOT / ".venv")
    run(source / "scripts" / "wheel", BPLG_BUILD_DIR="build")
    (source / "dist").rename(folder / "dist")
    shutil.rmtree(source)
    (built,) = folder.glob("dist/*")
    return built


def test_the_stable_wheel_is_manylinux_and_bundles_no_library(stable_wheel):
    assert re.fullmatch(r"bplg-[\d.]+-cp312-abi3-.*manylinux_2_\d+_\w+\.whl", stable_wheel.name)
    libraries = [name for name in zipfile.ZipFile(stable_wheel).namelist() if ".so" in name]
    assert libraries == ["bplg/_core.abi3.so"]


@pytest.mark.parametrize("version", STABLE_ABI)
def test_the_stable_wheel_passes_the_packages_tests_under(version, stable_wheel, run, tmp_path):
    python = new_environment(run, version, tmp_path / "venv")
    run(python, *PIP[1:], "install", "--no-compile", "--only-binary=:all:", stable_wheel, "scipy", "pytest")
    run(python, "-c", USE, tmp_path / "venv", "cpu")
    files = [ROOT / "tests" / "python" / f"test_{name}.py" for name in OF_THE_PACKAGE.split()]
    run(python, "-B", "-m", "pytest", "-q", *files, BPLG_TEST_INSTALLED="1", BPLG_TEST_FULL="0")
