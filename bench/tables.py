#!/usr/bin/env python3
"""Turns benchmark runs into Markdown: ratios, their geometric means, and each figure beside its target.

A ratio is another library's time over bplg's, so above 1 bplg is the faster.
"""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from runs import OURS, Times, ratios, read_runs, table
from targets import GPU, GROUPS, is_measured, verdicts


def ratio_table(times: Times, every_case: bool) -> str:
    others = sorted({library for each in times.values() for library in each} - {OURS})
    groups: dict[str, list[str]] = defaultdict(list)
    for problem in times:
        groups[problem.rsplit("/", 1)[0]].append(problem)

    def cells(problems: list[str]) -> list[str]:
        chosen = {problem: times[problem] for problem in problems}
        found = ([ratio.value for ratio in ratios(chosen, ".*", re.escape(name))] for name in others)
        return [f"{geometric_mean(each):.2f}" if each else "" for each in found]

    rows = []
    for group, problems in groups.items():
        for problem in problems if every_case or not others else []:
            ours = f"{times[problem][OURS] * 1e6:.3f}" if OURS in times[problem] else ""
            rows.append([problem, ours, *cells([problem])])
        if others:
            rows.append([f"{group}, geometric mean of {len(problems)}", "", *cells(problems)])
    return table(["Problem", "bplg, µs", *(f"{library} over bplg" for library in others)], rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, help="files written with --json, or a report.json")
    parser.add_argument("--means", action="store_true", help="leave out the single cases")
    parser.add_argument("--targets", action="store_true", help="give only the targets")
    arguments = parser.parse_args()
    try:
        runs = [run for path in arguments.runs for run in read_runs(path)]
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read a run: {error!r}")

    for run in [] if arguments.targets else runs:
        print(f"## {run.machine}\n")
        print(ratio_table(run.times, not arguments.means) if run.times else "Nothing was timed.\n")
    for run in runs:
        for title, targets in GROUPS.items():
            if is_measured(targets, run.times):
                # A GPU's run may have been stopped, and then it must show what it lacks.
                print(f"## {title}\n\n{verdicts(targets, run.times, measured_only=targets is not GPU)}")
    failures = [failure for run in runs for failure in run.failures]
    for failure in failures:
        print(f"FAILED: {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
