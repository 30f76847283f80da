#!/usr/bin/env python3
"""Times small calls of bplg.fft beside scipy.fft's, and writes them as the other benchmarks do."""

import argparse
import json
import platform
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import scipy
import scipy.fft

import bplg

CALLS = [("fft", (16,)), ("rfft", (64,)), ("dct", (16,)), ("fft2", (8, 8))]
LIBRARIES = {"bplg": bplg.fft, "scipy": scipy.fft}
TURNS, CALLS_A_TURN = 300, 20


def cases_of(name: str, shape: tuple[int, ...]) -> list[dict[str, object]]:
    x = np.random.default_rng(0).standard_normal(shape).astype(complex if name.startswith("fft") else float)
    calls = [partial(getattr(library, name), x) for library in LIBRARIES.values()]
    names = [f"call-{name}/{x.dtype}/{'x'.join(map(str, shape))}/{library}" for library in LIBRARIES]
    if not np.allclose(calls[0](), calls[1](), rtol=0, atol=1e-12):
        return [{"name": names[0], "failure": "the result is not SciPy's"}]
    turns = [[timeit.timeit(call, number=CALLS_A_TURN) for call in calls] for _ in range(TURNS)]
    seconds = np.median(turns, axis=0) / CALLS_A_TURN
    return [{"name": case, "seconds": float(each)} for case, each in zip(names, seconds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="the file to write, for tables.py or publish.py")
    path = parser.parse_args().json
    machine = f"Python {platform.python_version()}, NumPy {np.__version__}, SciPy {scipy.__version__}"
    cases = [case for call in CALLS for case in cases_of(*call)]
    path.write_text(json.dumps({"machine": machine, "cases": cases}), encoding="utf-8")


if __name__ == "__main__":
    main()
