"""What the report has found so far, and its three files: report.md, report.json and logs.tar.gz."""

import io
import json
import tarfile
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from node import Outcome
from runs import table

PASSED, FAILED, CUT, SKIPPED = "passed", "FAILED", "CUT SHORT", "skipped"

# Each file stays under 16 MiB, for a node that gives back little.
MOST_LOG_BYTES = 14 << 20  # of all logs together
MOST_TEXT_BYTES = 3000  # of one failure; the rest is in its log
MOST_CUT_NAMES = 12  # of one check in report.md; report.json has them all


@dataclass(frozen=True)
class Result:
    check: str  # its row in the report, such as a test program
    name: str
    verdict: str
    text: str


@dataclass
class Findings:
    revision: str
    pending: list[str]  # the phases that have yet to end
    simulated: bool = False
    device: str = ""
    machine: str = ""
    results: list[Result] = field(default_factory=list)
    sections: dict[str, str] = field(default_factory=dict)  # Markdown, by its title
    runs: dict[str, dict[str, Any]] = field(default_factory=dict)  # as the benchmark programs write them
    modelled: dict[str, float] = field(default_factory=dict)  # seconds, by the name of a GPU's case
    counters: list[dict[str, Any]] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # of each phase

    def add(self, check: str, name: str, verdict: str, text: str = "") -> None:
        """Any thread may call this."""
        short = clipped(text.strip().encode(), MOST_TEXT_BYTES).decode(errors="ignore")
        self.results.append(Result(check, name, verdict, short))

    def add_outcome(self, check: str, name: str, outcome: Outcome) -> bool:
        """Judges a program by its exit status, and returns whether it passed."""
        verdict = CUT if outcome.cut else FAILED if outcome.status else PASSED
        self.add(check, name, verdict, "" if verdict == PASSED else outcome.explanation())
        return verdict == PASSED

    def passed(self) -> bool:
        return not self.pending and all(result.verdict in (PASSED, SKIPPED) for result in self.results)

    def conclusion(self) -> str:
        counts = Counter(result.verdict for result in self.results)
        words = ", ".join(
            f"{counts[verdict]} {verdict.lower()}" for verdict in (PASSED, FAILED, CUT, SKIPPED)
        )
        unfinished = f" These phases did not end: {', '.join(self.pending)}." if self.pending else ""
        return f"{'Passed' if self.passed() else 'NOT PASSED'}: {words}.{unfinished}"

    def write(self, folder: Path, logs: Path) -> None:
        document = {
            "revision": self.revision,
            "simulated": self.simulated,
            "passed": self.passed(),
            "machine": self.machine,
            "phases_pending": self.pending,
            "phase_seconds": self.seconds,
            "results": [asdict(result) for result in self.results],
            "benchmarks": list(self.runs.values()),
            "counters": self.counters,
        }
        replace(folder / "report.md", self.markdown().encode())
        replace(folder / "report.json", json.dumps(document, indent=1, ensure_ascii=False).encode())
        pack(logs, folder / "logs.tar.gz")

    def markdown(self) -> str:
        checks = by_check(self.results)
        rows = []
        for check, results in checks.items():
            counts = Counter(result.verdict for result in results)
            cells = [str(counts[verdict] or "") for verdict in (PASSED, FAILED, CUT, SKIPPED)]
            rows.append([check, verdict_of(results), *cells])
        parts = [
            f"# bplg {self.revision} on the {'simulator' if self.simulated else 'GPU'}",
            f"{self.device} **{self.conclusion()}**".lstrip(),
            indented(self.machine),
            table(["Check", "Result", "Passed", "Failed", "Cut", "Skipped"], rows),
            "Seconds: " + ", ".join(f"{phase} {seconds:.0f}" for phase, seconds in self.seconds.items()),
        ]
        failures = [result for result in self.results if result.verdict == FAILED]
        parts += ["## Failures"] if failures else []
        parts += [f"### {each.check}: {each.name}\n\n{indented(each.text)}" for each in failures]
        if cuts := by_check([result for result in self.results if result.verdict == CUT]):
            parts.append("## Cut short by the time limit")
            parts += [cut_list(check, results) for check, results in cuts.items()]
        parts += [f"## {title}\n\n{text}" for title, text in self.sections.items()]
        return "\n\n".join(part.rstrip() for part in parts if part) + "\n"


def by_check(results: list[Result]) -> dict[str, list[Result]]:
    checks: dict[str, list[Result]] = {}
    for result in results:
        checks.setdefault(result.check, []).append(result)
    return checks


def verdict_of(results: list[Result]) -> str:
    """The worst, or the reason if all were skipped."""
    for verdict in (FAILED, CUT, PASSED):
        if any(result.verdict == verdict for result in results):
            return verdict
    return f"{SKIPPED}: {' '.join(results[0].text.replace('|', '/').split())[-160:]}"


def cut_list(check: str, results: list[Result]) -> str:
    """Those with a text had started, and come first: one of them may have hung."""
    ordered = sorted(results, key=lambda result: not result.text)
    names = [f"`{each.name}`{' (while it ran)' if each.text else ''}" for each in ordered[:MOST_CUT_NAMES]]
    more = f", and {len(results) - len(names)} more" if len(results) > len(names) else ""
    return f"- {check}: {', '.join(names)}{more}"


def indented(text: str) -> str:
    return "".join(f"    {line}\n" for line in text.splitlines())


def clipped(data: bytes, most: int) -> bytes:
    """Keeps both ends: the first error, and how the program ended."""
    gap = b"\n[...]\n"
    half = max((most - len(gap)) // 2, 1)
    return data if len(data) <= most else data[:half] + gap + data[-half:]


def replace(path: Path, data: bytes) -> None:
    """A report that is killed leaves whole files, and at most one more."""
    partial = path.with_name("partial")
    partial.write_bytes(data)
    partial.replace(path)


def pack(logs: Path, archive: Path) -> None:
    """Short logs go in whole, and the long ones share the room that is left."""
    files = sorted(logs.iterdir(), key=lambda file: file.stat().st_size)
    room, contents = MOST_LOG_BYTES, {}
    for index, file in enumerate(files):
        contents[file] = clipped(file.read_bytes(), room // (len(files) - index))
        room -= len(contents[file])
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=6) as tar:
        for file, data in sorted(contents.items()):
            entry = tarfile.TarInfo(f"logs/{file.name}")
            entry.size, entry.mtime = len(data), int(file.stat().st_mtime)
            tar.addfile(entry, io.BytesIO(data))
    replace(archive, packed.getvalue())
