#!/usr/bin/env python3
"""Writes benchmark runs into the manual: each table between <!-- NAME --> and <!-- end -->, and the plots.

A table that the runs say nothing about is left as it is. A CPU run with AVX-512 has its own table.
"""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import targets
from runs import OURS, Ratio, Run, Times, ratios, read_runs, shape_of, table
from targets import CPU_PEERS, FAMILIES, PRECISIONS, SEVERAL, is_measured, verdicts

COMPLEX = [
    ("fft-cache", "FFT in cache"),
    ("fft", "FFT, 2^18 points"),
    ("fft-memory", "FFT out of cache"),
    ("fft-single", "One FFT"),
]
REAL = [(family, title) for family, title in FAMILIES.items() if family != "fft"]
SINGLE_REAL = [(f"{family}-single", f"One {title.replace('Real', 'real')}") for family, title in REAL]
PEER_NAMES = {"fftw": "FFTW", "mkl": "MKL", "ducc0": "ducc0"}


def spell(length: int) -> str:
    return f"2^{length.bit_length() - 1}" if length > 65536 and length & (length - 1) == 0 else str(length)


def by_length(times: Times, rows: Sequence[tuple[str, str, str]], lengths: Sequence[int], corner: str) -> str:
    """A row for each (title, problems, peers)."""
    lines = []
    for title, problems, peers in rows:
        found = {shape_of(ratio.problem)[-1]: ratio.value for ratio in ratios(times, problems, peers)}
        lines.append([title, *(f"{found[n]:.2f}" if n in found else "" for n in lengths)])
    return table([corner, *map(spell, lengths)], lines)


def transform_rows(series: Sequence[tuple[str, str]]) -> list[tuple[str, str, str]]:
    return [
        (f"{title}, {precision}", f"{family}/{types}/.*", CPU_PEERS)
        for family, title in series
        for precision, types in PRECISIONS.items()
    ]


def losses(times: Times) -> str:
    lines = []
    series = [*COMPLEX, ("fft-2d", "2-D FFT"), *REAL, *SINGLE_REAL]
    for title, problems, peers in transform_rows(series):
        # Less than this is within the noise.
        if lost := [ratio for ratio in ratios(times, problems, peers) if ratio.value < 0.95]:
            worst: Ratio = min(lost)
            lengths = sorted(shape_of(ratio.problem)[-1] for ratio in lost)
            where = f"{worst.value:.2f}× {PEER_NAMES[worst.peer]}, at {spell(shape_of(worst.problem)[-1])}"
            lines.append([title, ", ".join(map(spell, lengths)), where])
    return table(["Case", "Lengths", "The worst"], lines) if lines else "Nowhere.\n"


def algorithms(times: Times) -> dict[str, str]:
    rows = [
        ("A user's Walsh–Hadamard operator, beside the plain nested loop", "operator/.*", "loop"),
        ("`sort`, beside `std::sort`", "sort/.*", "std"),
    ]
    alone = [
        [f"`{name.split('/')[0]}`, {name.split('/')[1]}", f"{each[OURS] * 1e9 / 2**18:.1f}"]
        for name, each in times.items()
        if re.fullmatch(r"(wht|ntt)/.*x4096", name)
    ]
    # The problems are named by the signal's length, which the 129 taps extend.
    padded = {
        f"{name.rsplit('x', 1)[0]}x{shape_of(name)[-1] + 128}": each
        for name, each in times.items()
        if name.startswith("convolve/")
    }
    filters = [("float", "convolve/float32/.*", "fftw"), ("complex float", "convolve/complex64/.*", "fftw")]
    return {
        "rows": by_length(times, rows, [64, 4096], "Rows of floats")
        + "\n"
        + table(["Rows of 4096", "ns a point"], alone),
        "convolution": by_length(padded, filters, targets.powers(256, 4096), "Padded length"),
        "algorithm targets": verdicts(targets.ALGORITHMS, times),
    }


def scans(run: Run) -> str:
    kinds = [
        ("`scan`, beside `std::partial_sum`", "scan", "std"),
        ("`recurrence`, beside the plain loop", "recurrence", "loop"),
        ("The `Tree` of `examples/02_tree.cpp`, likewise", "leaky", "loop"),
    ]
    rows = [
        [
            title,
            found.problem.split("/")[1],
            " × ".join(map(str, shape_of(found.problem))),
            f"{found.value:.2f}",
        ]
        for title, family, peer in kinds
        for found in ratios(run.times, f"{family}/.*", peer)
    ]
    return f"{machine_of(run)}\n{table(['Case', 'Type', 'Shape', 'Ratio'], rows)}"


def solvers(times: Times) -> str:
    kinds = [
        ("Dominant batch", "tridiagonal", SEVERAL),
        ("The same, interleaved", "tridiagonal_interleaved", SEVERAL),
        ("Batch that needs pivots", "tridiagonal_pivots", SEVERAL),
        ("One dominant system", "tridiagonal", r"1x\d+"),
        ("One that needs pivots", "tridiagonal_pivots", r"1x\d+"),
    ]
    rows = [
        (f"{title}, {precision}", f"{family}/{types}/{shape}", "lapack")
        for title, family, shape in kinds
        for precision, types in PRECISIONS.items()
    ]
    return by_length(times, rows, [64, 256, 1024, 4096, 2**20], "Rows")


def planning(times: Times) -> str:
    rows: dict[str, list[str]] = defaultdict(list)
    for kind, unit, scale in ("new", "s", 1), ("cached", "ms", 1e3):
        for name, each in times.items():
            if found := re.fullmatch(rf"plan-{kind}-(\w+)/(\w+)/\d+x(\d+)", name):
                rows[f"{FAMILIES[found[1]]} of {found[3]}, {found[2]}"].append(
                    f"{each[OURS] * scale:.2f} {unit}"
                )
    header = ["Plan", "A new kernel", "From the disk cache"]
    return table(header, ([plan, *cells] for plan, cells in rows.items()))


def small_calls(run: Run) -> str:
    names = [name.removeprefix("call-").split("/") for name in run.times]
    header = ["µs", *(f"`{function}`, {shape.replace('x', ' × ')}" for function, _, shape in names)]
    rows = [
        [title, *(f"{each[library] * 1e6:.1f}" for each in run.times.values())]
        for library, title in ((OURS, "bplg"), ("scipy", "SciPy"))
    ]
    return f"With {run.machine}:\n\n{table(header, rows)}"


def machine_of(run: Run) -> str:
    return "".join(f"- {part}\n" for part in run.machine.split("; "))


def is_of_avx512(run: Run) -> bool:
    """The first part of the machine is bplg's; FFTW's version may name the set too."""
    return is_measured(targets.CPU, run.times) and "avx512" in run.machine.split("; ")[0]


def sections_of(run: Run) -> dict[str, str]:
    times, sections = run.times, {}
    if is_of_avx512(run):
        return {"avx512 targets": f"{machine_of(run)}\n{verdicts(targets.CPU + targets.SOLVERS, times)}"}
    if is_measured(targets.CPU, times):
        batches = transform_rows(COMPLEX[:3] + REAL)
        sections["cpu machine"] = machine_of(run)
        sections["cpu targets"] = verdicts(targets.CPU, times)
        sections["cpu lengths"] = by_length(times, batches, [64, 256, 1024, 4096, 16384, 65536], "Batched")
        sections["cpu losses"] = losses(times)
    if is_measured(targets.FFTW, times):
        sections["fftw targets"] = verdicts(targets.FFTW, times)
    if is_measured(targets.ALGORITHMS, times):
        sections.update(algorithms(times))
    if is_measured(targets.SCANS, times):
        sections["scans"] = scans(run)
    if is_measured(targets.SOLVERS, times):
        sections["solver times"] = solvers(times)
    if is_measured(targets.PYTHON, times):
        sections["small calls"] = small_calls(run)
    if is_measured(targets.PLANNING, times):
        sections["planning"] = planning(times)
    if is_measured(targets.GPU, times):
        sections["gpu targets"] = f"Measured on {run.machine}.\n\n{verdicts(targets.GPU, times)}"
    return sections


def rewrite(page: Path, sections: dict[str, str]) -> None:
    def replace(found: re.Match[str]) -> str:
        return f"<!-- {found[1]} -->\n{sections[found[1]]}<!-- end -->" if found[1] in sections else found[0]

    before = page.read_text(encoding="utf-8")
    after = re.sub(r"<!-- ([a-z0-9 ]+) -->\n.*?<!-- end -->", replace, before, flags=re.DOTALL)
    if after != before:
        page.write_text(after, encoding="utf-8")
        print(f"Wrote {page}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, help="files written with --json, or a report.json")
    parser.add_argument("--docs", type=Path, default=Path(__file__).resolve().parents[1] / "docs")
    parser.add_argument(
        "--no-plots", action="store_true", help="write only the tables; plots need matplotlib"
    )
    arguments = parser.parse_args()
    try:
        runs = [run for path in arguments.runs for run in read_runs(path)]
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read a run: {error!r}")

    if len(runs) > len(arguments.runs):  # a GPU report, whose other runs are only samples
        runs = [run for run in runs if is_measured(targets.GPU, run.times)]
    sections = {}
    for run in runs:
        if run.failures:
            sys.exit(f"nothing is published, since a case failed: {run.failures[0]}")
        sections.update(sections_of(run))
    if not sections:
        sys.exit("nothing is published, since the runs have no times beside a peer's")
    for page in sorted(arguments.docs.glob("*.md")):
        rewrite(page, sections)
    for run in runs:
        if is_measured(targets.CPU, run.times) and not (arguments.no_plots or is_of_avx512(run)):
            from plots import plot  # only this needs matplotlib

            plot(run.times, COMPLEX, arguments.docs / "performance-fft.png")
            plot(run.times, REAL, arguments.docs / "performance-real.png")
    return 0


if __name__ == "__main__":
    sys.exit(main())
