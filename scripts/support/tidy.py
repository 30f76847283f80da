"""Runs clang-tidy on C and C++ files, many to a translation unit.

Most of its time goes on the headers of GoogleTest, Eigen and the standard library, so files with the same
flags are included into one unit, which reads those once. Files that define the same name go into different
units. Should a unit still not compile, the files at fault are checked alone, so the grouping changes the
time and never the verdict. A header that no listed source reaches is checked too, as plain C++.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FILES_IN_A_UNIT = 24  # few enough that the units of one build keep several cores busy
FEWER_INSTANCES = "-DBPLG_WITHOUT_AVX512"  # its loops are the same source as the others
SOURCES = (".cpp", ".c")
Flags = tuple[str, ...]
Homes = dict[str, set[Path]]  # the files that declare each name

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)', re.MULTILINE)
TOOLKIT_ABSENT = re.compile(r"'((?:cuda|nvrtc|thrust/)[\w/]*\.h)' file not found")
# The format leaves namespaces unindented, so what starts a line is defined at namespace scope.
DEFINITION = re.compile(
    r"^(?:TEST\w*\((\w+,\s*\w+)|(?:struct|class|union|enum(?: class)?|using(?! namespace)|#define) (\w+)"
    r"|(?!namespace|using|template|static_assert|INSTANTIATE|TYPED_TEST)"
    r"[\w\[][^(={;\n]*?([\w:~]+) ?[(={;\[])",
    re.MULTILINE,
)


@dataclass
class Unit:
    flags: Flags
    files: list[Path] = field(default_factory=list)
    homes: Homes = field(default_factory=dict)

    def admits(self, flags: Flags, homes: Homes) -> bool:
        agree = all(homes[name] & self.homes[name] for name in homes.keys() & self.homes.keys())
        return agree and flags == self.flags and len(self.files) < FILES_IN_A_UNIT


def flags_by_source(build: Path) -> dict[Path, Flags]:
    """Keeps the flags that change what a file means, and the warnings."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["directory"], entry["file"]).resolve()
        words = shlex.split(entry["command"])
        kept = [
            word
            for previous, word in zip(["", *words], words)
            if previous in ("-isystem", "-include")
            or (re.match(r"-(I|D|std=|W|m|isystem|include)", word) and word != "-Werror")
        ]
        if source.suffix in SOURCES:
            flags[source] = tuple(kept)
    return flags


def flags_for(file: Path, flags: dict[Path, Flags]) -> Flags:
    """A file that this build does not compile borrows its nearest neighbour's, and every library's path."""
    if file in flags:
        return flags[file]
    alike = [other for other in flags if (other.suffix == ".c") == (file.suffix == ".c")]
    borrowed = flags[max(alike, key=lambda other: len(os.path.commonpath([file, other])))]
    libraries = {b for words in flags.values() for a, b in zip(words, words[1:]) if a == "-isystem"}
    libraries |= {f"{folder}/cccl" for folder in libraries}
    return (*borrowed, *(f"-isystem{folder}" for folder in sorted(libraries)))


def headers_reached(sources: list[Path], flags: dict[Path, Flags]) -> set[Path]:
    folders = {Path(word[2:]) for words in flags.values() for word in words if word.startswith("-I")}
    reached: set[Path] = set()
    pending = list(sources)
    while pending:
        file = pending.pop()
        places = (
            folder / name for name in INCLUDE.findall(file.read_text()) for folder in (file.parent, *folders)
        )
        fresh = {place.resolve() for place in places if place.is_file()} - reached
        reached |= fresh
        pending += fresh
    return reached


def homes_in(file: Path, flags: Flags) -> Homes:
    """With the tests' headers, whose names may clash with those of a test that does not include them."""
    headers = [
        header for header in headers_reached([file], {file: flags}) if ROOT / "tests" in header.parents
    ]
    homes: Homes = {}
    for each in (file, *headers):
        for groups in DEFINITION.findall(each.read_text()):
            homes.setdefault("".join(groups), set()).add(each)
    return homes


def make_units(files: list[Path], flags: dict[Path, Flags]) -> list[Unit]:
    sources = [file for file in files if file.suffix in SOURCES]
    reached = headers_reached(sources, flags)
    headers = [file for file in files if file.suffix in (".hpp", ".h") and file not in reached]
    units: list[Unit] = []
    for file in sources + headers:
        wanted = flags_for(file, flags)
        homes = homes_in(file, wanted)
        for unit in units:
            if unit.admits(wanted, homes):
                break
        else:
            unit = Unit(wanted)
            units.append(unit)
        unit.files.append(file)
        unit.homes |= homes
    return sorted(units, key=lambda unit: -len(unit.files))


def run_clang_tidy(files: list[Path], flags: Flags) -> tuple[bool, str]:
    with tempfile.NamedTemporaryFile("w", suffix=".c" if files[0].suffix == ".c" else ".cpp") as unit:
        unit.writelines(f'#include "{file}"\n' for file in files)
        unit.flush()
        config = f"--config-file={ROOT / '.clang-tidy'}"
        result = subprocess.run(
            ["clang-tidy-14", "--quiet", config, unit.name, "--", *flags, FEWER_INSTANCES],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    return result.returncode == 0, re.sub(r"(?m)^\d+ warnings? .*generated\.\n", "", result.stdout)


def check(files: list[Path], flags: Flags) -> bool:
    start = time.monotonic()
    passed, output = run_clang_tidy(files, flags)
    others = f" and {len(files) - 1} more" if len(files) > 1 else ""
    label = f"{files[0].relative_to(ROOT)}{others}: {time.monotonic() - start:.0f} s"
    if len(files) == 1 and (absent := TOOLKIT_ABSENT.search(output)):
        print(f"    {label}; skipped, since this build lacks {absent[1]}", flush=True)
        return True
    if len(files) == 1 or "[clang-diagnostic-error]" not in output:
        print(f"{output}    {label}", flush=True)
        return passed

    alone = [file for file in files if re.search(rf"{re.escape(str(file))}:\d+:\d+: error", output)] or files
    print(f"    {label}; apart now: {', '.join(file.name for file in alone)}", flush=True)
    parts = [[file] for file in alone] + [[file for file in files if file not in alone]]
    verdicts = [check(part, flags) for part in parts if part]
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs clang-tidy on C++ files, many to a translation unit.")
    parser.add_argument("--build", type=Path, required=True, help="the folder with compile_commands.json")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    units = make_units([file.resolve() for file in arguments.files], flags_by_source(arguments.build))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        verdicts = list(pool.map(lambda unit: check(unit.files, unit.flags), units))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
