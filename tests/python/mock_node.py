"""A small bundle for the tests of the GPU report, and mocks of what a GPU node has."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, SIMULATOR
from support import ROOT, run_python

# The solver of contiguous float systems, which works in place. It refuses any right-hand side but the
# first that it saw, and so a benchmark that does not restore it.
CUSPARSE = """
#include <cstddef>
#include <vector>

extern "C" {

int cuMemcpyDtoH_v2(void* to, const void* from, std::size_t bytes);
int cuMemcpyHtoD_v2(void* to, const void* from, std::size_t bytes);

int cusparseCreate(void**) { return 0; }
int cusparseDestroy(void*) { return 0; }

int cusparseSgtsv2StridedBatch_bufferSizeExt(void*, int, const float*,
                                             const float*, const float*,
                                             const float*, int, int,
                                             std::size_t* bytes) {
  *bytes = 0;
  return 0;
}

int cusparseSgtsv2StridedBatch(void*, int n, const float* lower, const float* diagonal,
                               const float* upper, float* x, int batch, int, void*) {
  const int rows = n * batch;
  const auto download = [rows](const float* from) {
    std::vector<float> values(rows);
    cuMemcpyDtoH_v2(values.data(), from, rows * sizeof(float));
    return values;
  };
  const std::vector<float> a = download(lower);
  const std::vector<float> c = download(upper);
  std::vector<float> b = download(diagonal);
  std::vector<float> d = download(x);
  static const std::vector<float> first = d;
  if (d != first) return 3;
  // cuSPARSE wants zeros at the unused ends, and with those the batch is one long system.
  for (int i = 1; i < rows; ++i) {
    b[i] -= a[i] / b[i - 1] * c[i - 1];
    d[i] -= a[i] / b[i - 1] * d[i - 1];
  }
  for (int i = rows - 1; i >= 0; --i) d[i] = (d[i] - (i + 1 < rows ? c[i] * d[i + 1] : 0)) / b[i];
  return cuMemcpyHtoD_v2(x, d.data(), rows * sizeof(float));
}
}
"""

TESTS = """
#include <gtest/gtest.h>
#include <unistd.h>

bool spoilt = false;  // as a GPU is after a kernel's fault
TEST(Faulty, Passes) {}
TEST(Faulty, Fails) { spoilt = true; FAIL() << "bin 7 is wrong"; }
TEST(Faulty, FollowsAFailure) { EXPECT_FALSE(spoilt); }
TEST(Faulty, Crashes) { std::puts("last words"); std::fflush(stdout); std::abort(); }
TEST(Faulty, FollowsACrash) {}
TEST(Faulty, Skips) { GTEST_SKIP() << "no data"; }
TEST(Sound, OnTheCpu) {}
TEST(Slow, MayHang) { if (std::getenv("HANG")) pause(); }
TEST(Slow, FollowsAHang) {}
"""

# The columns and their format are those of ncu 2025.3 with --csv --page raw.
NCU = r"""
import csv, os, sys
options = dict(word.split("=", 1) for word in sys.argv[1:] if "=" in word)
assert options["--clock-control"] == "none" and options["--page"] == "raw" and "--csv" in sys.argv
metrics = sorted(options["--metrics"].split(","))
print("==PROF== Connected to process 7 (bench_gpu)")
rows = csv.writer(sys.stdout, quoting=csv.QUOTE_ALL)
rows.writerow(["ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Context", "Stream",
               "Block Size", "Grid Size", "Device", "CC", *metrics])
rows.writerow([""] * 11 + ["byte"] * len(metrics))
launches = [("void write_systems<float>(T)", 9), ("void k(A, B)", os.environ["GRID"])]
for number, (kernel, blocks) in enumerate(launches):
    rows.writerow([number, 7, "bench_gpu", "node", kernel, 1, 7, "(64, 1, 1)", f"({blocks}, 1, 1)", 0, "9.0",
                   *["1,000,000"] * len(metrics)])
"""

# It runs the program, and has a finding in one test under one tool.
SANITIZER = """
import subprocess, sys
program = next(i for i, word in enumerate(sys.argv) if i and not word.startswith("--"))
status = subprocess.run(sys.argv[program:]).returncode
if "--tool=racecheck" in sys.argv and "--gtest_filter=Slow.MayHang" in sys.argv:
    print("========= Error: Race reported between Write access at k+0x70 and Read access at k+0xa0")
    status = int("--error-exitcode=1" in sys.argv)
sys.exit(status)
"""


def compile_to(path, source, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["c++", "-std=c++17", "-x", "c++", "-", "-x", "none", *map(str, options), "-o", path]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    if result.returncode != 0 and "gtest.h: No such file" in result.stderr:
        pytest.skip("GoogleTest is not installed for the system's compiler")
    assert result.returncode == 0, result.stderr
    return path


class Bundle:
    """The report's scripts around links to the build. It has no test programs until a test adds some."""

    def __init__(self, folder):
        self.folder, self.out = folder / "bundle", folder / "out"
        self.tools, self.libraries = folder / "tools", folder / "libraries"
        for each in (self.folder / "bin", self.folder / "data", self.tools, self.libraries):
            each.mkdir(parents=True)
        for file in (*ROOT.glob("scripts/report/*.*"), ROOT / "bench/runs.py", ROOT / "bench/targets.py"):
            shutil.copy(file, self.folder / file.name.replace("main.py", "report"))
        (self.folder / "revision").write_text("abc123\n")
        for name in ("lib", "python"):
            (self.folder / name).symlink_to(BUILD / name)
        self.variables = {"BPLG_JOBS": "2", "PATH": f"{self.tools}:{os.environ['PATH']}"}
        self.add_program(BUILD / "bin" / "bplg")

    def add_program(self, path):
        if not path.exists():
            pytest.skip(f"{path.name} is not built")
        (self.folder / "bin" / path.name).symlink_to(path)

    def add_script(self, path, source):
        Path(path).write_text(f"#!{sys.executable}\n{source}")
        Path(path).chmod(0o755)

    def add_gpu(self):
        """The simulator passes for a GPU under the driver's name, with its own functions renamed."""
        driver = self.libraries / "libcuda.so.1"
        driver.write_bytes(SIMULATOR.read_bytes().replace(b"bplg_sim_", b"mock_gpu_"))
        self.variables["LD_LIBRARY_PATH"] = str(self.libraries)
        return driver

    def report(self, *options, status=0, **variables):
        """Returns what it printed."""
        return run_python(
            self.folder / "report", *options, self.out, status=status, **self.variables | variables
        )

    @property
    def files(self):
        return sorted(file.name for file in self.out.iterdir())

    @property
    def markdown(self):
        return (self.out / "report.md").read_text()

    @property
    def json(self):
        return json.loads((self.out / "report.json").read_text())

    def verdicts(self, check):
        return {each["name"]: each["verdict"] for each in self.json["results"] if each["check"] == check}
