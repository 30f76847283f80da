#!/usr/bin/env python3
"""The GPU report: checks and measures bplg on this machine's GPU, or on the simulator if it has none.

It runs from a bundle (scripts/bundle), and rewrites report.md, report.json and logs.tar.gz after each phase.
The exit status is 1 if anything failed or was cut short.
"""

import argparse
import math
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import benchmarks
import counters
import ecg
import opencl
import python_package
import suites
import tuning
from findings import FAILED, Findings, by_check, verdict_of
from node import Node, UnusableError

TUNING_SECONDS = 420


@dataclass(frozen=True)
class Phase:
    name: str
    seconds: int  # its share of the time; what it leaves goes to the next
    what: str
    run: Callable[[Node, Findings], None]


# What only a GPU can tell comes first. The tests compile the kernels that the sanitizer then runs.
PHASES = (
    Phase("ecg", 25, "the FFT of an electrocardiogram, and its known answer", ecg.transform),
    Phase("benchmarks", 105, "bench_gpu, beside cuFFT, cuSPARSE, CUB and a copy", benchmarks.run_on_gpu),
    Phase(
        "python", 50, "the Python package with NumPy, CuPy, PyTorch and JAX", python_package.run_frameworks
    ),
    Phase("gradients", 50, "derivatives in PyTorch and JAX", python_package.run_gradients),
    Phase("images", 50, "the image toolbox, beside NPP and CuPy", python_package.run_images),
    Phase("tests", 100, "the tests that may use the GPU", suites.run_tests),
    Phase("sanitizer", 65, "a sample of them under compute-sanitizer", suites.run_sanitizer),
    Phase("counters", 25, "the simulator's counts beside Nsight Compute's", counters.run_profiler),
    Phase("opencl", 25, "the electrocardiogram and a sample of kernels, through OpenCL", opencl.run),
    Phase("model", 35, "the modelled time of each of bplg's benchmarks", benchmarks.run_model),
    Phase("host", 20, "bench_planning, and a sample of bench_cpu", benchmarks.run_on_host),
    Phase("cpu-tests", 20, "the tests of the CPU alone", suites.run_cpu_tests),
)
REPORT_SECONDS = sum(phase.seconds for phase in PHASES)


def whole_seconds(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text) < 10**7):
        raise argparse.ArgumentTypeError(f"it takes whole seconds, such as 300, not {text!r}")
    return int(text)


def phases_named(text: str) -> list[Phase]:
    names = text.split(",")
    if unknown := set(names) - {phase.name for phase in PHASES}:
        raise argparse.ArgumentTypeError(f"there is no phase {min(unknown)!r}; see report --help")
    return [phase for phase in PHASES if phase.name in names]


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="report",
        description=__doc__,
        epilog="phases:\n" + "".join(f"  {phase.name:12}{phase.what}\n" for phase in PHASES),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "folder",
        nargs="?",
        type=Path,
        default=Path("gpu-report"),
        metavar="FOLDER",
        help="by default gpu-report",
    )
    add("--simulator", action="store_true", help="run on the simulator even if there is a GPU")
    add("--only", type=phases_named, default=PHASES, metavar="PHASE,...", help="run only these phases")
    add("--cases", default=".", metavar="REGEX", help="take only the cases of bench_gpu whose names match")
    add(
        "--seconds",
        type=whole_seconds,
        help=f"the time for all phases: {REPORT_SECONDS}; on the simulator, any",
    )
    add(
        "--tune",
        type=whole_seconds,
        metavar="SECONDS",
        help=f"instead, tune into FOLDER/tuned.json; plain --tune is --tune={TUNING_SECONDS}",
    )
    return parser.parse_args([f"--tune={TUNING_SECONDS}" if word == "--tune" else word for word in words])


def run_phase(phase: Phase, node: Node, findings: Findings) -> None:
    print(f"==> {phase.name}: {phase.what}", flush=True)
    start, earlier = time.monotonic(), len(findings.results)
    try:
        phase.run(node, findings)
        benchmarks.tabulate(findings)
    except Exception:  # a fault of the report's own must not cost the other phases
        findings.add("The report", phase.name, FAILED, traceback.format_exc())
    findings.seconds[phase.name] = round(time.monotonic() - start, 1)
    findings.pending.remove(phase.name)
    findings.results[earlier:] = sorted(findings.results[earlier:], key=lambda result: result.check)
    # A node may show only the end of the output, so each check gets one line.
    for check, results in by_check(findings.results[earlier:]).items():
        failed = [result.name for result in results if result.verdict == FAILED]
        which = f" ({len(failed)} of {len(results)}, such as {failed[0]})" if failed else ""
        print(f"{check}: {verdict_of(results)}{which}", flush=True)


def report(node: Node, arguments: argparse.Namespace, folder: Path) -> int:
    start, phases = time.monotonic(), list(arguments.only)
    revision = (node.bundle / "revision").read_text().strip()
    findings = Findings(revision, pending=[phase.name for phase in phases])
    try:
        findings.device = node.prepare(arguments.simulator)
        print(f"{node.info}\n==> {findings.device}", flush=True)
    except UnusableError as error:
        print(f"error: {error}", file=sys.stderr)
        findings.add("The machine", "starting", FAILED, str(error))
        phases = []
    findings.simulated, findings.machine = node.simulated, node.info
    findings.write(folder, node.logs)

    end = start + (arguments.seconds or (math.inf if node.simulated else REPORT_SECONDS))
    node.deadline = time.monotonic()
    left, shares = end - node.deadline, sum(phase.seconds for phase in phases)
    for phase in phases:
        if node.interrupted:
            break
        node.deadline += left * phase.seconds / shares
        run_phase(phase, node, findings)
        findings.write(folder, node.logs)
    print(f"==> {findings.device} {findings.conclusion()}\n==> Wrote {folder / 'report.md'}")
    return 0 if findings.passed() else 1


def main() -> int:
    arguments = parse(sys.argv[1:])
    bundle, folder = Path(__file__).absolute().parent, arguments.folder.absolute()
    try:
        if not (bundle / "bin" / "bplg").exists():
            raise UnusableError("this runs from a bundle; make one with scripts/bundle")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="bplg-report-") as scratch:
            node = Node(bundle, Path(scratch), arguments.cases)
            for ending in (signal.SIGINT, signal.SIGTERM):  # the phase in hand is cut short, and written
                signal.signal(ending, lambda *_: setattr(node, "interrupted", True))
            if arguments.tune is None:
                return report(node, arguments, folder)
            print(f"==> {node.prepare(arguments.simulator)} Tuning for {arguments.tune} s.", flush=True)
            return tuning.tune(node, folder, arguments.tune)
    except (UnusableError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
