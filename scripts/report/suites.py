"""The GoogleTest programs, on their own and under compute-sanitizer.

A kernel's fault leaves its process no use of the GPU. So a process takes a few tests, and after a failure
a new one takes those that are left.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from findings import CUT, FAILED, PASSED, SKIPPED, Findings
from node import Node, Outcome

FOUND_NO_GPU = 77  # the exit code of a program that nvcc built
TESTS_A_PROCESS = 4  # starting the driver and NVRTC takes about as long as a test
VERDICTS = {"OK": PASSED, "FAILED": FAILED, "SKIPPED": SKIPPED}


@dataclass(frozen=True)
class Job:
    check: str
    command: Sequence[object]
    tests: Sequence[str]
    place: float  # from 0 to 1, among the jobs of its check


def list_tests(
    node: Node, findings: Findings, check: str, program: Path, pattern: str = "*", prefix: Sequence[str] = ()
) -> list[str]:
    """Finding none is a failure, though GoogleTest takes it for success."""
    outcome = node.run(
        f"list-{program.name}", [*prefix, program, "--gtest_list_tests", f"--gtest_filter={pattern}"]
    )
    if node.simulated and outcome.status == FOUND_NO_GPU:
        findings.add(check, pattern, SKIPPED, "it needs a real GPU")
        return []
    if outcome.status != 0:
        findings.add_outcome(check, f"listing {pattern}", outcome)
        return []
    tests, suite = [], ""
    for indent, name in re.findall(r"^(  )?([\w/]+\.?)(?:  #.*)?$", outcome.output, re.MULTILINE):
        if not indent:
            suite = name
        elif "DISABLED_" not in suite + name:
            tests.append(suite + name)
    if not tests:
        findings.add(check, pattern, FAILED, f"no test of {program.name} matches")
    return tests


def needs_no_gpu(program: Path, test: str) -> bool:
    name = f"{program.name} {test}".lower()
    return "cpu" in name and "cuda" not in name and "gpu" not in name


def jobs_of(check: str, command: Sequence[object], tests: Sequence[str], size: int) -> list[Job]:
    return [Job(check, command, tests[i : i + size], i / len(tests)) for i in range(0, len(tests), size)]


def judged(tests: Sequence[str], outcome: Outcome) -> Iterator[tuple[str, str, str]]:
    """The name, verdict and text of each test, up to the first that failed."""
    for test in tests:
        _, started, rest = outcome.output.partition(f"[ RUN      ] {test}\n")
        end = re.search(rf"\[ +(OK|FAILED|SKIPPED) +\] {re.escape(test)}(?![\w/])", rest)
        if end is None and outcome.cut:
            yield test, CUT, Outcome(None, rest).explanation() if started else ""
        elif end is None:
            yield test, FAILED, Outcome(outcome.status, rest if started else outcome.output).explanation()
            return
        elif end[1] == "FAILED":
            yield test, FAILED, rest[: end.start()]
            return
        elif test == tests[-1] and outcome.status != 0:  # a sanitizer's finding, or a crash or hang at exit
            yield test, CUT if outcome.cut else FAILED, outcome.explanation()
        else:
            yield test, VERDICTS[end[1]], rest[: end.start()] if end[1] == "SKIPPED" else ""


def run_jobs(node: Node, findings: Findings, jobs: list[Job]) -> None:
    """Every check advances at the same pace, so that a cut costs each its tail and none its whole."""

    def run(job: Job) -> None:
        left = list(job.tests)
        while left:
            options = [f"--gtest_filter={':'.join(left)}", "--gtest_fail_fast", "--gtest_color=no"]
            results = list(judged(left, node.run(f"{job.check}-{left[0]}", [*job.command, *options])))
            for result in results:
                findings.add(job.check, *result)
            del left[: len(results)]

    node.in_parallel(run, sorted(jobs, key=lambda job: job.place))


def run_tests(node: Node, findings: Findings, cpu_only: bool = False) -> None:
    def plan(program: Path) -> list[Job]:
        check = program.name + (", on the CPU" if cpu_only else "")
        tests = list_tests(node, findings, check, program)
        chosen = [test for test in tests if needs_no_gpu(program, test) == cpu_only]
        return jobs_of(check, [program], chosen, TESTS_A_PROCESS)

    programs = sorted((node.bundle / "bin").glob("test_*"))
    run_jobs(node, findings, [job for jobs in node.in_parallel(plan, programs) for job in jobs])


def run_cpu_tests(node: Node, findings: Findings) -> None:
    run_tests(node, findings, cpu_only=True)


def read_sample(path: Path) -> list[tuple[list[str], str, str]]:
    """The tools, the program and the filter of each line of sanitized.txt."""
    lines = [line.split() for line in path.read_text().splitlines() if line and not line.startswith("#")]
    return [(tools.split(","), program, pattern) for tools, program, pattern in lines]


def run_sanitizer(node: Node, findings: Findings) -> None:
    sanitizer = node.find_tool("compute-sanitizer")
    if node.simulated or sanitizer is None:
        reason = "it needs a real GPU" if node.simulated else "it is not installed"
        findings.add("compute-sanitizer", "compute-sanitizer", SKIPPED, reason)
        return
    options = [
        "--error-exitcode=1",
        "--report-api-errors=no",  # the library asks about pointers that may be the host's
        f"--max-connections={4 * node.jobs}",  # each process takes a port, and by default there are 10
    ]

    def plan(line: tuple[list[str], str, str]) -> list[Job]:
        tools, name, pattern = line
        program = node.program(name)
        tests = list_tests(node, findings, f"compute-sanitizer on {name}", program, pattern)
        # One test a process, since only the exit status tells of a finding.
        return [
            job
            for tool in tools
            for job in jobs_of(
                f"{tool} on {name}", [sanitizer, f"--tool={tool}", *options, program], tests, 1
            )
        ]

    planned = node.in_parallel(plan, read_sample(node.bundle / "sanitized.txt"))
    run_jobs(node, findings, [job for jobs in planned for job in jobs])
