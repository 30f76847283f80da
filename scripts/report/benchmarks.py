"""The benchmark programs: times measured on the GPU, the simulator's modelled times, and their tables."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Optional

from findings import CUT, FAILED, PASSED, SKIPPED, Findings
from node import Node
from runs import OURS, run_of, table
from targets import GPU, PLANNING, is_measured, verdicts

Case = dict[str, Any]  # as in the programs' JSON

ON_THE_GPU = "Benchmarks on the GPU"
OF_PLANNING = "Planning for the GPU"
ON_THE_CPU = "Benchmarks on the CPU"
CPU_SAMPLE = "^(fft|rfft|dct2|tridiagonal)/(complex64|float32)/[0-9]+x(64|1024)/"


def run_cases(
    node: Node,
    findings: Findings,
    check: str,
    command: Sequence[object],
    variables: Optional[Mapping[str, str]] = None,
    resumes: bool = True,
) -> dict[str, Any]:
    """Runs a benchmark program, and returns its JSON. If it dies in a case, it resumes after that one."""
    cases: list[Case] = []
    machine, left = "", []
    while True:
        file = node.new_log(check, ".json")
        outcome = node.run(check, [*command, f"--skip={len(cases)}", f"--json={file}"], variables)
        if not file.exists():
            findings.add(check, "starting", CUT if outcome.cut else FAILED, outcome.explanation())
            break
        run = json.loads(file.read_text(encoding="utf-8", errors="replace"))
        machine, left = run["machine"], run["unfinished"]
        cases += run["cases"]
        if left and outcome.cut:
            findings.add(check, left.pop(0), CUT, "stopped at the time limit")
        elif left:
            last_words = "\n".join(outcome.explanation().splitlines()[-8:])
            cases.append({"name": left.pop(0), "failure": last_words})
            if left and resumes:
                continue
        elif outcome.status not in (0, 1):  # 1 is for a case that failed, or for no case at all
            findings.add_outcome(check, "ending", outcome)
        break
    for case in cases:
        findings.add(check, case["name"], FAILED if "failure" in case else PASSED, case.get("failure", ""))
    for name in left:
        findings.add(check, name, CUT)
    return {"machine": machine, "cases": cases}


def run_shards(
    node: Node, findings: Findings, check: str, command: Sequence[object], variables: Mapping[str, str]
) -> list[Case]:
    """The same on every core, for work that is not timed. The cases come back in the program's order."""
    runs = node.in_parallel(
        lambda shard: run_cases(node, findings, check, [*command, f"--shard={shard}/{node.jobs}"], variables),
        range(node.jobs),
    )
    placed = [
        (index, shard, case) for shard, run in enumerate(runs) for index, case in enumerate(run["cases"])
    ]
    return [case for _, _, case in sorted(placed, key=lambda each: each[:2])]


def require_cases(findings: Findings, check: str, pattern: str) -> None:
    if not any(result.check == check for result in findings.results):
        findings.add(check, pattern, FAILED, "no case matches")


def run_on_gpu(node: Node, findings: Findings) -> None:
    command = [node.program("bench_gpu"), f"--benchmark_filter={node.cases}"]
    if node.simulated:
        run_shards(node, findings, "bench_gpu", [*command, "--check"], {})
    else:
        # The kernels are compiled first, on every core. What fails here fails again below.
        with node.part_of_the_time(0.5):
            node.in_parallel(
                lambda shard: node.run("compiling", [*command, "--plan", f"--shard={shard}/{node.jobs}"]),
                range(node.jobs),
            )
        findings.runs[ON_THE_GPU] = run_cases(node, findings, "bench_gpu", command)
    require_cases(findings, "bench_gpu", node.cases)


def run_model(node: Node, findings: Findings) -> None:
    check = "bench_gpu --model"
    chip = node.run("info", [node.program("bplg"), "info"], node.simulator())
    if not chip.cut and "cuda:0:" not in chip.output:
        findings.add(check, check, SKIPPED, f"the simulator has no {node.simulator().get('BPLG_SIM_ARCH')}")
        return
    command = [node.program("bench_gpu"), f"--benchmark_filter={node.cases}", "--model"]
    for case in run_shards(node, findings, check, command, node.simulator()):
        if "modelled_seconds" in case:
            findings.modelled[case["name"]] = case["modelled_seconds"]
    require_cases(findings, check, node.cases)


def run_on_host(node: Node, findings: Findings) -> None:
    mode = ["--check"] if node.simulated else []
    with node.part_of_the_time(0.7):
        planning = run_cases(node, findings, "bench_planning", [node.program("bench_planning"), *mode])
    # Its libraries take turns, so it cannot start again in the middle of a problem.
    command = [node.program("bench_cpu"), f"--benchmark_filter={CPU_SAMPLE}", *mode]
    cpu = run_cases(node, findings, "bench_cpu", command, resumes=False)
    findings.runs.update({OF_PLANNING: planning, ON_THE_CPU: cpu})


def case_table(cases: Sequence[Case]) -> str:
    """Leaves out the cases that have no time of either kind, and the columns that are empty."""
    measured = {case["name"]: case["seconds"] for case in cases if "seconds" in case}

    def quotient(above: Optional[float], below: Optional[float], decimals: int) -> str:
        return f"{above / below:.{decimals}f}" if above and below else ""

    rows = []
    for case in cases:
        seconds, modelled = case.get("seconds"), case.get("modelled_seconds")
        ours = measured.get(f"{case['name'].rsplit('/', 1)[0]}/{OURS}")
        row = {
            "Case": case["name"],
            "Error": f"{case['error']:.1e}" if "error" in case else "",
            "Measured µs": quotient(seconds, 1e-6, 1),
            "Modelled µs": quotient(modelled, 1e-6, 1),
            "Measured over modelled": quotient(seconds, modelled, 2),
            "The call, µs": quotient(case.get("call_seconds"), 1e-6, 1),
            "GB/s": quotient(case.get("bytes", 0) / 1e9, seconds, 0),
            "Time over bplg's": quotient(seconds, ours, 2),
        }
        if seconds is not None or modelled is not None:
            rows.append(row)
    header = [title for title in (rows[0] if rows else ()) if any(row[title] for row in rows)]
    return table(header, ([row[title] for title in header] for row in rows)) if rows else ""


def tabulate(findings: Findings) -> None:
    """Joins the modelled times to the measured ones, and rewrites the sections that show them."""
    if findings.modelled:
        gpu = findings.runs.setdefault(ON_THE_GPU, {"machine": "the simulator's model", "cases": []})
        known = {case["name"] for case in gpu["cases"]}
        gpu["cases"] += [{"name": name} for name in findings.modelled if name not in known]
    for title, run in findings.runs.items():
        for case in run["cases"] if title not in (OF_PLANNING, ON_THE_CPU) else ():
            if case["name"] in findings.modelled:
                case["modelled_seconds"] = findings.modelled[case["name"]]
        times = run_of(run).times
        judged = [verdicts(targets, times) for targets in (GPU, PLANNING) if is_measured(targets, times)]
        if cases := case_table(run["cases"]):
            findings.sections[title] = "\n".join([f"{run['machine']}\n", *judged, cases])
