"""report --tune: runs the tuner on the problems of tuned.txt, and merges its entries into tuned.json."""

import sys
import time
from pathlib import Path

from findings import pack
from node import Node

SECONDS_TO_OVERRUN = 30  # the tuner ends the candidate in hand and confirms its leader after the budget


def tune(node: Node, folder: Path, seconds: float) -> int:
    """The lines share the time by their weights, and what one leaves goes to those after it."""
    text = (node.bundle / "tuned.txt").read_text()
    lines = [line.split() for line in text.splitlines() if line and not line.startswith("#")]
    weights = [int(line[0]) for line in lines]
    end = time.monotonic() + seconds
    node.deadline = end + SECONDS_TO_OVERRUN
    status = 0
    for index, (_, functions, *options) in enumerate(lines):
        budget = (end - time.monotonic()) * weights[index] / sum(weights[index:])
        if budget < 0.001 or node.interrupted:
            print(f"No time was left for {functions} {' '.join(options)}")
            continue
        command = [node.program("bplg"), "tune", functions, folder / "tuned.json", *options]
        progress = node.new_log(f"candidates-{functions}", ".log")
        outcome = node.run(
            f"tune-{functions}", [*command, "--device", "cuda", "--seconds", f"{budget:.3f}"], errors=progress
        )
        print(outcome.output, end="", flush=True)
        pack(node.logs, folder / "tuning-logs.tar.gz")
        if outcome.status != 0:
            status = 1
            cause = "it was stopped" if outcome.cut else progress.read_text(errors="replace")[-1000:].strip()
            print(
                f"error: tuning failed for {functions}: {(cause.splitlines() or [''])[-1]}", file=sys.stderr
            )
    print(f"==> Name {folder / 'tuned.json'} in BPLG_CONFIG to use it; tuning-logs.tar.gz has each candidate")
    return status
