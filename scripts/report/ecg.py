"""A real job with a known answer: the mains hum in the spectrum of an electrocardiogram."""

import array
import ast
import struct
from collections.abc import Sequence
from pathlib import Path

from findings import FAILED, PASSED, SKIPPED, Findings, indented
from node import Node

CHECK = "The electrocardiogram"
SAMPLES_A_SECOND = 360
BINS = range(17_000, 19_001)
KNOWN = 17_996, "481.09"  # the largest of those bins, and its magnitude


def read_spectrum(path: Path) -> list[complex]:
    """A .npy file of complex64, in version 1, as the command-line tool writes it."""
    data = path.read_bytes()
    start = 10 + struct.unpack_from("<H", data, 8)[0]
    header = ast.literal_eval(data[10:start].decode())
    if header["descr"] != "<c8" or len(header["shape"]) != 1:
        raise ValueError(f"the spectrum is not a line of complex64, but {header}")
    parts = array.array("f", data[start:])
    return list(map(complex, parts[::2], parts[1::2]))


def transform(node: Node, findings: Findings, device: str = "cuda", prefix: Sequence[str] = ()) -> None:
    check = CHECK if device == "cuda" else f"{CHECK}, on {device}"
    recording, output = node.bundle / "data" / "ecg.npy", node.scratch / "spectrum.npy"
    if not recording.exists():
        findings.add(check, "ecg.npy", SKIPPED, "the bundle has no data/ecg.npy; see scripts/bundle --help")
        return
    outcome = node.run(
        "ecg", [*prefix, node.program("bplg"), "fft", recording, output, "--device", device, "--check"]
    )
    if not findings.add_outcome(check, "bplg fft --check", outcome):
        return
    spectrum = read_spectrum(output)
    peak = max(BINS, key=lambda k: abs(spectrum[k]))
    magnitude = f"{abs(spectrum[peak]):.2f}"
    answer = (
        f"the largest of bins {BINS[0]:,} to {BINS[-1]:,} is {peak:,} "
        f"({peak * SAMPLES_A_SECOND / len(spectrum):.2f} Hz), of magnitude {magnitude}"
    )
    right = (peak, magnitude) == KNOWN
    answer += ": the known answer" if right else f", but the known answer is {KNOWN[0]:,} and {KNOWN[1]}"
    findings.add(check, "the mains hum", PASSED if right else FAILED, answer)
    findings.sections[check] = indented(outcome.output + answer)
    print(findings.sections[check], end="", flush=True)
