"""Frozen at release 0.1: test_names.py python PACKAGE_FOLDER, or test_names.py cli PROGRAM.

Each line of python.txt or cli.txt must still hold. New names, and new parameters with defaults, pass.
"""

import inspect
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import reduce
from pathlib import Path


def stored(name: str) -> list[str]:
    lines = (Path(__file__).parent / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def signature_faults(function: Callable[..., object], parameters: str) -> Iterator[str]:
    names = {}
    exec(f"def stored({parameters}): pass", names)
    old = inspect.signature(names["stored"]).parameters
    new = inspect.signature(function).parameters
    for position, (name, was) in enumerate(old.items()):
        if name not in new:
            yield f"{name} is gone"
        elif was.default is not was.empty and repr(new[name].default) != repr(was.default):
            yield f"{name} has another default"
        elif was.kind != was.KEYWORD_ONLY and (new[name].kind, list(new).index(name)) != (was.kind, position):
            yield f"{name} has moved"
    for name, now in new.items():
        if name not in old and now.default is now.empty:
            yield f"{name} is new, and has no default"


def python_faults(folder: str) -> Iterator[str]:
    sys.path.insert(0, folder)
    import bplg

    for line in stored("python.txt"):
        kind, name, inside = re.fullmatch(r"(def|class|text) ([\w.]+)(?:\((.*)\))?", line).groups()
        found = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), bplg)
        if found is None:
            yield f"{name} is gone"
        elif kind == "def":
            yield from (f"{name}: {fault}" for fault in signature_faults(found, inside))
        elif kind == "class":
            ancestors = [ancestor.__name__ for ancestor in found.__mro__]
            yield from (f"{name} is no {base}" for base in inside.split(", ") if base not in ancestors)
        elif not isinstance(found, str):
            yield f"{name} is not text"


def cli_faults(program: str) -> Iterator[str]:
    for line in stored("cli.txt"):
        commands, positional, options = (part.split() for part in line.split("|"))
        for command in commands or [""]:
            result = subprocess.run([program, *command.split(), "--help"], capture_output=True, text=True)
            usage = re.search(rf"{command or 'bplg'} \[OPTIONS\](.*)", result.stdout)
            if result.returncode != 0 or not usage:
                yield f"bplg {command} is gone"
                continue
            taken = usage[1].split()
            if taken[: len(positional)] != positional or any(w[0] != "[" for w in taken[len(positional) :]):
                yield f"bplg {command} takes {taken}, not {positional}"
            declared = re.findall(r"^ +((?:-[\w-]+,? ?)+)", result.stdout, re.MULTILINE)
            offered = re.findall(r"-[\w-]+", " ".join(declared))
            yield from (f"bplg {command} has no {option}" for option in options if option not in offered)


if __name__ == "__main__":
    faults = list({"python": python_faults, "cli": cli_faults}[sys.argv[1]](sys.argv[2]))
    sys.exit("\n".join(faults) or 0)
