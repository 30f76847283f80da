"""Compares the simulator's counts with the hardware's, which Nsight Compute reads, on five benchmarks."""

import csv
import json
import math
from typing import Any

from findings import FAILED, PASSED, SKIPPED, Findings
from node import Node
from runs import table

CHECK = "Nsight Compute"
CASES = (
    "fft/complex64/65536x1024/bplg",
    "tridiagonal/float32/65536x512/bplg",
    "tridiagonal_interleaved-odd/float32/65537x513/bplg",
    "fft/complex64/66510x1009/bplg",
    "dct2/float32/131072x1024/bplg",
)
SHARED = "l1tex__data_pipe_lsu_wavefronts_mem_shared"  # in all it counts shuffles too, unlike the simulator
# A field of the simulator's report, and the metrics whose sum it stands for.
COUNTS = {
    "Warp instructions": ("issue_slots", ["smsp__inst_executed.sum"]),
    "Shared wavefronts": ("shared_wavefronts", [f"{SHARED}_op_ld.sum", f"{SHARED}_op_st.sum"]),
    "DRAM bytes": ("dram_bytes", ["dram__bytes_read.sum", "dram__bytes_write.sum"]),
}
DATA_KERNEL = "write_systems"  # the benchmark's own
NOT_PERMITTED = "ERR_NVGPUCTRPERM"


def read_profile(output: str) -> list[dict[str, str]]:
    """The launches on ncu's raw page: a row of names, one of units, then one a launch, amid other output."""
    rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return [row for row in rows if row["ID"] and DATA_KERNEL not in row["Kernel Name"]]


def compared(
    case: str, profile: list[dict[str, str]], launches: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    grids = [math.prod(map(int, row["Grid Size"].strip("()").split(","))) for row in profile]
    simulated_grids = [launch["blocks"] for launch in launches]
    if not grids or grids != simulated_grids:
        raise ValueError(f"the GPU ran grids of {grids} blocks, and the simulator of {simulated_grids}")
    return [
        {
            "case": case,
            "launch": number,
            "count": title,
            "measured": sum(float(row[metric].replace(",", "")) for metric in metrics),
            "simulated": launch[field],
        }
        for number, (row, launch) in enumerate(zip(profile, launches), 1)
        for title, (field, metrics) in COUNTS.items()
    ]


def run_profiler(node: Node, findings: Findings) -> None:
    ncu = node.find_tool("ncu")
    if node.simulated or ncu is None:
        findings.add(
            CHECK, "ncu", SKIPPED, "it needs a real GPU" if node.simulated else "it is not installed"
        )
        return
    metrics = ",".join(metric for _, each in COUNTS.values() for metric in each)
    # By default ncu would lock the GPU's clocks, which is not ours to do.
    profiler = [
        ncu,
        "--clock-control=none",
        "--csv",
        "--page=raw",
        "--print-units=base",
        f"--metrics={metrics}",
    ]

    def bench(case: str) -> list[object]:
        return [node.program("bench_gpu"), f"--benchmark_filter=^{case}$"]

    reports = {case: node.new_log(f"simulated-{case}", ".jsonl") for case in CASES}
    simulations = node.in_parallel(
        lambda case: node.run(
            f"model-{case}",
            [*bench(case), "--model"],
            {**node.simulator(), "BPLG_SIM_REPORT": str(reports[case])},
        ),
        CASES,
    )
    for case, simulation in zip(CASES, simulations):  # only one profiler can have the counters at a time
        outcome = node.run(f"ncu-{case}", [*profiler, *bench(case), "--samples=0"], {"LC_ALL": "C"})
        if NOT_PERMITTED in outcome.output:
            findings.add(CHECK, case, SKIPPED, f"this user may not read the GPU's counters ({NOT_PERMITTED})")
            return
        if outcome.status != 0 or simulation.status != 0:
            findings.add_outcome(CHECK, case, outcome if outcome.status != 0 else simulation)
            continue
        try:
            launches = [json.loads(line) for line in reports[case].read_text().splitlines()]
            findings.counters += compared(case, read_profile(outcome.output), launches)
            findings.add(CHECK, case, PASSED)
        except (KeyError, ValueError) as error:
            findings.add(CHECK, case, FAILED, f"cannot compare the counts: {error!r}\n{outcome.output}")
    if findings.counters:
        findings.sections["The simulator's counts beside the hardware's"] = table(
            ["Case", "Launch", "Count", "Nsight Compute", "Simulator", "Simulator over Nsight Compute"],
            map(cells_of, findings.counters),
        )


def cells_of(row: dict[str, Any]) -> list[str]:
    measured, simulated = row["measured"], row["simulated"]
    ratio = f"{simulated / measured:.2f}" if measured else ""
    return [row["case"], str(row["launch"]), row["count"], f"{measured:,.0f}", f"{simulated:,.0f}", ratio]
