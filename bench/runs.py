"""Benchmark runs as the programs write them, and the ratios in them.

A ratio is another library's time over bplg's, so above 1 bplg is the faster.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OURS = "bplg"
Times = dict[str, dict[str, float]]  # seconds, by "family/type/shape" and then by library


@dataclass
class Run:
    machine: str
    times: Times
    failures: list[str]


@dataclass(frozen=True, order=True)
class Ratio:
    value: float
    problem: str
    peer: str


def run_of(document: dict[str, Any]) -> Run:
    """Takes what a program writes with --json. Modelled times are left out."""
    run = Run(document["machine"], defaultdict(dict), [])
    for case in document["cases"]:
        problem, library = case["name"].rsplit("/", 1)
        if "failure" in case:
            run.failures.append(f"{case['name']}: {case['failure']}")
        elif "seconds" in case:
            run.times[problem][library] = case["seconds"]
    if unfinished := document.get("unfinished"):
        run.failures.append(f"{unfinished[0]}: the program ended here, with {len(unfinished)} cases left")
    return run


def read_runs(path: Path) -> list[Run]:
    """Takes a program's --json file, or the GPU report, which holds several."""
    document = json.loads(path.read_text(encoding="utf-8"))
    return [run_of(part) for part in document.get("benchmarks", [document])]


def ratios(times: Times, problems: str, peers: str, ours: str = OURS, allowance: float = 0) -> list[Ratio]:
    """Against the fastest of `peers` at each of `problems`; both are patterns.

    `allowance` is taken off our time, in seconds.
    """
    found = []
    for problem, each in times.items():
        others = [(seconds, name) for name, seconds in each.items() if re.fullmatch(peers, name)]
        if re.fullmatch(problems, problem) and others and ours in each:
            seconds, peer = min(others)
            found.append(Ratio(seconds / max(each[ours] - allowance, 1e-9), problem, peer))
    return found


def shape_of(problem: str) -> list[int]:
    return [int(length) for length in problem.rsplit("/", 1)[1].split("x")]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, *rows]
    widths = [max(3, *(len(line[i]) for line in lines)) for i in range(len(header))]
    lines.insert(1, ["-" * width for width in widths])
    return "".join("| " + " | ".join(map(str.ljust, line, widths)) + " |\n" for line in lines)
