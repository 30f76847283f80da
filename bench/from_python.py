#!/usr/bin/env python3
"""Times whole calls from Python beside NumPy's and SciPy's, and writes them as the other benchmarks do.

Each result is checked before it is timed, and the libraries take turns.
"""

import argparse
import json
import platform
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import scipy
from python_cases import CASES, Array, Calls, Shape
from runs import OURS

import bplg

Case = dict[str, Any]  # as in the programs' JSON

# These catch a wrong result, and no more: NumPy's running sum of 2^20 floats is off by about 1e-5.
LIMITS = {"float32": 1e-4, "float64": 1e-12}
SHORTEST_SAMPLE = 1e-3  # far longer than reading the clock
FEWEST_TURNS = 7
LONGEST_CHECKED_AXIS = 256


def fault_of(result: Array, expected: Array, precision: str) -> str:
    if result.shape != expected.shape or result.real.dtype != precision:
        return f"wrong result: it is {result.dtype} of shape {result.shape}"
    error = np.linalg.norm(result - expected) / np.linalg.norm(expected)
    return "" if error <= LIMITS[precision] else f"wrong result: the error is {error:.1e}"


def seconds_of(call: Callable[[], Array], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return time.perf_counter() - start


def take_turns(calls: Calls, seconds: float) -> dict[str, float]:
    """Each library's median time for a call, from about `seconds` of samples a library."""
    counts = dict.fromkeys(calls, 1)
    for library, call in calls.items():
        while seconds_of(call, counts[library]) < SHORTEST_SAMPLE:
            counts[library] *= 2
    samples: dict[str, list[float]] = {library: [] for library in calls}
    end = time.perf_counter() + seconds * len(calls)
    while len(samples[OURS]) < FEWEST_TURNS or time.perf_counter() < end:
        for library, call in calls.items():
            call()  # the last library has had the caches and the heap
            samples[library].append(seconds_of(call, counts[library]) / counts[library])
    return {library: median(each) for library, each in samples.items()}


def contest(make: Callable[[Array], Calls], shape: Shape, precision: str, seconds: float) -> dict[str, Case]:
    """Each library's failure or time. With no seconds, nothing is timed."""
    x = np.random.default_rng(0).standard_normal(shape, np.float32)
    # The answer is that of the first peer, in double.
    expected = next(call for library, call in make(x.astype(np.float64)).items() if library != OURS)()
    calls = make(x.astype(precision))
    faults = {library: fault_of(call(), expected, precision) for library, call in calls.items()}
    if any(faults.values()) or not seconds:
        return {library: {"failure": fault} if fault else {} for library, fault in faults.items()}
    return {library: {"seconds": each} for library, each in take_turns(calls, seconds).items()}


def summary(case: Case) -> str:
    if "failure" in case:
        return f"FAILED: {case['failure']}"
    return f"{case['seconds'] * 1e6:.1f} µs" if "seconds" in case else "right"


def parse_options(description: "str | None", seconds: float) -> argparse.Namespace:
    """Those of every benchmark in Python."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--json", type=Path, help="the file to write, for tables.py or publish.py")
    parser.add_argument("--filter", type=re.compile, default="", help="a pattern for family/type/shape")
    parser.add_argument(
        "--seconds", type=float, default=seconds, help=f"how long to time each case ({seconds})"
    )
    parser.add_argument("--check", action="store_true", help="check each case at a small size; time nothing")
    arguments = parser.parse_args()
    if not arguments.seconds > 0:
        parser.error("--seconds needs a positive number")
    return arguments


def shown(problem: str, results: dict[str, Case]) -> list[Case]:
    print(
        problem, *(f"{library}: {summary(case)}" for library, case in results.items()), sep="  ", flush=True
    )
    return [{"name": f"{problem}/{library}", **case} for library, case in results.items()]


def finish(arguments: argparse.Namespace, cases: list[Case], machine: str, example: str) -> int:
    """Writes the run, and gives the exit status."""
    if not cases:
        print(f"no case matches the filter; names are like {example}", file=sys.stderr)
        return 2
    if arguments.json:
        arguments.json.write_text(json.dumps({"machine": machine, "cases": cases}), encoding="utf-8")
    return 1 if any("failure" in case for case in cases) else 0


def main() -> int:
    arguments = parse_options(__doc__, 0.5)
    cases = []
    problems = [
        (family, make, shape, precision)
        for family, (make, shapes) in CASES.items()
        for shape in shapes
        for precision in LIMITS
    ]
    for family, make, shape, precision in problems:
        if arguments.check:
            shape = tuple(min(length, LONGEST_CHECKED_AXIS) for length in shape)
        problem = f"python-{family}/{precision}/{'x'.join(map(str, shape))}"
        if not arguments.filter.search(problem):
            continue
        with bplg.fft.set_workers(1):
            results = contest(make, shape, precision, 0 if arguments.check else arguments.seconds)
        cases += shown(problem, results)
    machine = f"Python {platform.python_version()}, NumPy {np.__version__}, SciPy {scipy.__version__}"
    return finish(arguments, cases, machine, "python-fft/float32/1024x1024")


if __name__ == "__main__":
    sys.exit(main())
