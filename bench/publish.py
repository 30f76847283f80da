#!/usr/bin/env python3
"""Writes benchmark runs into docs/performance.md: each block between <!-- NAME --> and <!-- end -->.

The folder of results from scripts/bench --publish gives every table and plot. A GPU report gives only the
times measured on its GPU, and a run of bench_opencl or of a script such as images.py only its own.
Nothing is written unless everything can be.
"""

import argparse
import re
import sys
from pathlib import Path

import figures
from figures import IncompleteError
from runs import Run, Times, read_runs

PEERS = ["fftw", "mkl", "ducc0", "lapack", "mkl_dtsvb"]
BLOCK = re.compile(r"<!-- ([a-z0-9 ]+) -->\n.*?<!-- end -->", re.DOTALL)


def sound_runs(path: Path) -> list[Run]:
    runs = read_runs(path)
    if failures := [failure for run in runs for failure in run.failures]:
        raise IncompleteError(f"a case failed: {failures[0]}")
    return runs


def libraries_of(run: Run) -> set[str]:
    return {library for each in run.times.values() for library in each}


def require_fair_peers(cpu: Run) -> None:
    if missing := [peer for peer in PEERS if peer not in libraries_of(cpu)]:
        raise IncompleteError(f"bench_cpu ran without {', '.join(missing)}; see bench/README.md")
    require_fair_fftw(cpu)


def require_fair_fftw(cpu: Run) -> None:
    # The machine is "processor, bplg's instruction set, compiler; fftw-3.3.10-sse2-avx; ...".
    ours, *peers = cpu.machine.split("; ")
    fftw = next((version for version in peers if version.startswith("fftw")), "this FFTW")
    for wide in {"avx2", "avx512"} & set(ours.split(", ")):
        if wide not in fftw.split("-"):
            raise IncompleteError(f"bplg ran with {wide} and {fftw} lacks it; scripts/get-peers builds one")


def own_blocks(path: Path) -> dict[str, str]:
    """Only bench_gpu times a copy. A report's runs on the CPU are samples, and not of the page's machine."""
    blocks = {}
    for run in sound_runs(path):
        if any("-opencl/" in problem for problem in run.times):
            blocks["opencl"] = figures.through_opencl(run)
        elif any(problem.startswith(("image-", "gpu-image-")) for problem in run.times):
            blocks["gpu images" if "image_copy" in libraries_of(run) else "images"] = figures.images(run)
        elif any(problem.startswith("training-") for problem in run.times):
            blocks["training"] = figures.training(run)
        elif any(problem.startswith("operator-") for problem in run.times):
            blocks["operators"] = figures.operators(run)
        elif any(problem.startswith("interface-") for problem in run.times):
            require_fair_fftw(run)
            blocks["interfaces"] = figures.interfaces(run)
        elif "copy" in libraries_of(run):
            blocks["gpu measured"] = figures.measured_on_gpu(run)
    if not blocks:
        raise IncompleteError(f"{path} has no time that was measured on a GPU")
    return blocks


def all_blocks(results: Path) -> tuple[dict[str, str], Times]:
    """Also gives the times on the CPU, for the plots."""
    cpu, python, planning = (
        sound_runs(results / f"{name}.json")[0] for name in ("cpu", "python", "planning")
    )
    require_fair_peers(cpu)
    times = cpu.times | python.times
    ours, *peers = cpu.machine.split("; ")
    processor, compiler = (results / "machine.txt").read_text(encoding="utf-8").splitlines()
    machine = [f"{ours}; {processor}", "; ".join(peers), f"{python.machine}; {compiler}"]
    blocks = {
        "summary": figures.summary(times),
        "python": figures.python_calls(times),
        "transforms": figures.transforms(times),
        "solvers": figures.solvers(times),
        "grids": figures.grids(times),
        "threads": figures.two_threads(times),
        "losses": figures.losses(times),
        "compiling": figures.compiling(planning.times),
        "machine": "".join(f"- {line}\n" for line in machine),
    }
    if (results / "gpu.json").exists():
        blocks |= own_blocks(results / "gpu.json")
    return blocks, times


def rewritten(page: Path, blocks: dict[str, str]) -> str:
    def replace(found: re.Match[str]) -> str:
        return f"<!-- {found[1]} -->\n{blocks[found[1]]}<!-- end -->" if found[1] in blocks else found[0]

    text = page.read_text(encoding="utf-8")
    if missing := sorted(set(blocks) - set(BLOCK.findall(text))):
        raise IncompleteError(f"{page} has no block <!-- {missing[0]} -->")
    return BLOCK.sub(replace, text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "results",
        type=Path,
        help="the folder of results, one run such as images.json, or a GPU's report.json",
    )
    parser.add_argument("--docs", type=Path, default=Path(__file__).resolve().parents[1] / "docs")
    arguments = parser.parse_args()
    page, results = arguments.docs / "performance.md", arguments.results
    try:
        blocks, times = all_blocks(results) if results.is_dir() else (own_blocks(results), {})
        text = rewritten(page, blocks)
    except IncompleteError as error:
        sys.exit(f"nothing is published, since {error}")
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"nothing is published, since a file cannot be read: {type(error).__name__}: {error}")
    if times:
        import plots  # only this needs matplotlib

        plots.plot_summary(times, arguments.docs / "performance.png")
        plots.plot_ffts(times, arguments.docs / "performance-fft.png")
    page.write_text(text, encoding="utf-8")
    print(f"Wrote {page}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
