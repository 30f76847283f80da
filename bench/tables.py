#!/usr/bin/env python3
"""Turns benchmark runs into Markdown: ratios, their geometric means, and each figure beside its target.

A ratio is another library's time over bplg's, so above 1 bplg is the faster.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Optional

OURS = "bplg"
Times = dict[str, dict[str, float]]  # by "family/type/shape", then by library


@dataclass(frozen=True)
class Target:
    """Either the least geometric mean of the ratios against `library`, or the most seconds of any case."""

    what: str
    pattern: str  # of "family/type/shape"
    bound: float
    library: Optional[str] = None


BATCHED = r"\d+x(" + "|".join(str(2**power) for power in range(6, 17)) + ")"
SEVERAL = r"(?!1x)\d+x\d+"


def against_fftw(what: str, family: str, shape: str, single: float, double: float) -> list[Target]:
    return [
        Target(f"{what}, float", f"{family}/(float32|complex64)/{shape}", single, "fftw"),
        Target(f"{what}, double", f"{family}/(float64|complex128)/{shape}", double, "fftw"),
    ]


TARGETS = [
    *against_fftw("FFT, 64 to 65536", "fft", BATCHED, 1.0, 1.0),
    *against_fftw("Real FFT, 64 to 65536", "rfft", BATCHED, 1.3, 1.3),
    *against_fftw("DCT-II, 64 to 65536", "dct2", BATCHED, 6.0, 3.5),
    *against_fftw("DCT-IV, 64 to 65536", "dct4", BATCHED, 6.0, 3.5),
    *against_fftw("Hartley, 64 to 65536", "dht", BATCHED, 6.0, 3.5),
    *against_fftw("FFT of 1009", "fft", r"\d+x1009", 2.0, 2.0),
    *against_fftw("One FFT of 2^20", "fft", "1x1048576", 1.5, 1.5),
    *against_fftw("FFT of 1024 × 1024", "fft-2d", "1x1024x1024", 1.2, 1.2),
    Target("Convolution up to 4096, real", "convolve/float32/.*", 1.3, "fftw"),
    Target("Convolution up to 4096, complex", "convolve/complex64/.*", 1.3, "fftw"),
    Target("A user's Walsh-Hadamard of 4096", r"operator/float32/\d+x4096", 4.0, "loop"),
    Target("Tridiagonal, 64 to 4096, float", f"tridiagonal/float32/{SEVERAL}", 6.0, "lapack"),
    Target("Tridiagonal, 64 to 4096, double", f"tridiagonal/float64/{SEVERAL}", 4.0, "lapack"),
    Target("Tridiagonal, one system", r"tridiagonal/\w+/1x\d+", 0.7, "lapack"),
    Target("Tridiagonal, a batch that needs pivots", rf"tridiagonal_pivots/\w+/{SEVERAL}", 0.7, "lapack"),
    Target("Planning a new kernel, the slowest", "plan-new-.*", 1.0),
    Target("Planning from the disk cache, the slowest", "plan-cached-.*", 0.010),
]


@dataclass
class Run:
    machine: str
    times: Times
    failures: list[str]


def read_runs(path: Path) -> list[Run]:
    """Takes a program's --json file, or the GPU report, which holds several."""
    document = json.loads(path.read_text(encoding="utf-8"))
    runs = []
    for part in document.get("benchmarks", [document]):
        run = Run(part["machine"], defaultdict(dict), [])
        for case in part["cases"]:
            problem, library = case["name"].rsplit("/", 1)
            if "failure" in case:
                run.failures.append(f"{case['name']}: {case['failure']}")
            elif "seconds" in case:
                run.times[problem][library] = case["seconds"]
        runs.append(run)
    return runs


def ratios(times: Times, pattern: str, library: str) -> list[float]:
    return [
        each[library] / each[OURS]
        for problem, each in times.items()
        if re.fullmatch(pattern, problem) and library in each and OURS in each
    ]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, *rows]
    widths = [max(3, *(len(line[i]) for line in lines)) for i in range(len(header))]
    lines.insert(1, ["-" * width for width in widths])
    return "".join("| " + " | ".join(map(str.ljust, line, widths)) + " |\n" for line in lines)


def ratio_table(times: Times, every_case: bool) -> str:
    others = sorted({library for each in times.values() for library in each} - {OURS})
    groups: dict[str, list[str]] = defaultdict(list)
    for problem in times:
        groups[problem.rsplit("/", 1)[0]].append(problem)

    def cells(pattern: str) -> list[str]:
        found = (ratios(times, pattern, library) for library in others)
        return [f"{geometric_mean(each):.2f}" if each else "" for each in found]

    rows = []
    for group, problems in groups.items():
        for problem in problems if every_case or not others else []:
            ours = f"{times[problem][OURS] * 1e6:.1f}" if OURS in times[problem] else ""
            rows.append([problem, ours, *cells(re.escape(problem))])
        if others:
            rows.append([f"{group}, geometric mean of {len(problems)}", "", *cells(re.escape(group) + "/.*")])
    return table(["Problem", "bplg, µs", *(f"{library} over bplg" for library in others)], rows)


def target_row(target: Target, times: Times) -> Optional[list[str]]:
    if target.library:
        found = ratios(times, target.pattern, target.library)
        if not found:
            return None
        mean = geometric_mean(found)
        figure, goal, met = f"{mean:.2f}×", f"≥ {target.bound}× {target.library}", mean >= target.bound
    else:
        found = [
            each[OURS] for name, each in times.items() if re.fullmatch(target.pattern, name) and OURS in each
        ]
        if not found:
            return None
        most = max(found)
        figure, goal, met = f"{most * 1e3:.1f} ms", f"≤ {target.bound * 1e3:g} ms", most <= target.bound
    return [target.what, str(len(found)), figure, goal, "met" if met else "MISSED"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, help="files written with --json, or a report.json")
    parser.add_argument("--means", action="store_true", help="leave out the single cases")
    arguments = parser.parse_args()
    try:
        runs = [run for path in arguments.runs for run in read_runs(path)]
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read a run: {error!r}")

    for run in runs:
        print(f"## {run.machine}\n")
        print(ratio_table(run.times, not arguments.means) if run.times else "Nothing was timed.\n")
    rows = [row for run in runs for target in TARGETS if (row := target_row(target, run.times))]
    if rows:
        print("## Targets\n\n" + table(["Figure", "Cases", "Measured", "Target", ""], rows))
    failures = [failure for run in runs for failure in run.failures]
    for failure in failures:
        print(f"FAILED: {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
