#!/usr/bin/env python3
"""Times FFTW's interface, C and Fortran: bench_interfaces, and then the two Fortran pressure solvers.

BPLG_BUILD_DIR names the build. The solver's FFTW is the one that the loader finds.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from from_python import Case, finish, parse_options, shown
from runs import OURS

BUILD = Path(os.environ.get("BPLG_BUILD_DIR", "build"))
SOLVERS = {
    OURS: "tests/fftw/pressure_on_bplg",
    "bplg_module": "bin/example_pressure",
    "fftw": "tests/fftw/pressure_on_fftw",
}
TURNS = 5


def pressure(cells: int) -> dict[str, Case]:
    """Each program checks its answer, and prints the least time of its solves."""
    times: dict[str, list[float]] = {library: [] for library in SOLVERS}
    for _ in range(TURNS):
        for library, program in SOLVERS.items():
            done = subprocess.run([BUILD / program, str(cells)], capture_output=True, text=True, check=False)
            found = re.search(r"milliseconds a solve: *(\S+)", done.stdout)
            if done.returncode != 0 or not found:
                return {library: {"failure": done.stderr.strip()}}
            times[library].append(float(found[1]) / 1000)
    return {library: {"seconds": statistics.median(each)} for library, each in times.items()}


def main() -> int:
    arguments = parse_options(__doc__, 0.2)
    with tempfile.NamedTemporaryFile("r") as file:
        options = [f"--json={file.name}", f"--benchmark_filter={arguments.filter.pattern or '.'}"]
        options.append("--check" if arguments.check else f"--seconds={arguments.seconds}")
        subprocess.run([BUILD / "bin/bench_interfaces", *options], check=False)
        run = json.loads(Path(file.name).read_text(encoding="utf-8") or '{"machine": "", "cases": []}')
    cells = 16 if arguments.check else 128
    problem = f"interface-pressure/float64/{cells}x{cells}x{cells}"
    if arguments.filter.search(problem):
        run["cases"] += shown(problem, pressure(cells))
    run["cases"] += [
        {"name": name, "failure": "the program ended early"} for name in run.get("unfinished", [])
    ]
    return finish(arguments, run["cases"], run["machine"], "interface-run_fft/float32/4096x64")


if __name__ == "__main__":
    sys.exit(main())
