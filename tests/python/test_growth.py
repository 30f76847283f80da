"""At ten times the size, the command-line tool's work and memory grow as its algorithms should.

Work is the instructions that Valgrind counts, which no load on the machine changes. Both measures cover
reading the files, planning, running and writing, less what the smallest problem takes.
"""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import FULL, ROOT, noise

pytestmark = pytest.mark.skipif(not FULL, reason="scripts/test --full runs it")

TOOL = ROOT / os.environ.get("BPLG_BUILD_DIR", "build") / "bin" / "bplg"
ON_ONE_CORE = ["--device", "cpu", "--threads", "1"]


def valgrind(tool, options, arguments):
    command = ["valgrind", f"--tool={tool}", f"--{tool}-out-file=counts", *options, TOOL, *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return Path("counts").read_text()


def instructions(arguments):
    return int(re.search(r"^summary: (\d+)", valgrind("cachegrind", ["--cache-sim=no"], arguments), re.M)[1])


def heap_bytes(arguments):
    return max(map(int, re.findall(r"^mem_heap_B=(\d+)", valgrind("massif", [], arguments), re.M)))


def growth(measure, prepare, sizes):
    least, usual, tenfold = (measure(prepare(size)) for size in sizes)
    return (tenfold - least) / (usual - least)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


# From 10^5 to 10^6, N log N grows 12 times. A schedule may suit one length a quarter better than another, and
# a prime's convolution is padded by up to as much.
@pytest.mark.parametrize(
    ("command", "dtype", "sizes", "work"),
    [
        ("fft", np.complex64, (10, 10**5, 10**6), 12),
        ("fft", np.complex64, (10, 100_003, 1_000_003), 12),
        ("dct", np.float64, (10, 10**5, 10**6), 12),
        ("fft", np.complex64, ((1, 1000), (100, 1000), (1000, 1000)), 10),
        ("solve 1 4 1", np.float64, (10, 10**5, 10**6), 10),
    ],
)
def test_a_command_on_ten_times_the_data(command, dtype, sizes, work):
    def prepare(shape):
        np.save("in.npy", noise(shape, dtype))
        return [*command.split(), "in.npy", "out.npy", *ON_ONE_CORE]

    assert growth(instructions, prepare, sizes) <= 1.25 * work
    assert growth(heap_bytes, prepare, sizes) <= 1.25 * 10


def test_a_tuning_file_of_ten_times_the_entries():
    def prepare(count):
        entry = {"target": "sm_90", "operator": "fft", "type": "complex64", "policy": {"items_per_thread": 8}}
        entries = [entry | {"length": length} for length in range(1, count + 1)]
        Path("tuned.json").write_text(json.dumps({"version": 1, "entries": entries}))
        return ["explain", "fft", "--shape", "64", "--device", "cpu", "--config", "tuned.json"]

    assert growth(instructions, prepare, (1, 1000, 10_000)) <= 1.25 * 10
