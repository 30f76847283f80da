"""The machine that the report runs on: its GPU or the simulator, its tools, and running a program there."""

import contextlib
import ctypes
import itertools
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

MOST_JOBS = 16  # each takes a context on the GPU, and up to 2 GB of its memory
SECONDS_TO_END = 3  # between SIGTERM and SIGKILL
SECONDS_TO_START = 60  # for a driver that hangs


class UnusableError(Exception):
    """Nothing can run on this node."""


@dataclass(frozen=True)
class Outcome:
    status: Optional[int]  # None if the deadline came first; negative for a signal
    output: str

    @property
    def cut(self) -> bool:
        return self.status is None

    def explanation(self) -> str:
        if self.status is None:
            ending = "stopped at the time limit"
        else:
            ending = f"killed by signal {-self.status}" if self.status < 0 else f"exit status {self.status}"
        return f"{self.output.rstrip()}\n({ending})".lstrip()


class Node:
    """Programs run in `scratch`, which also takes their logs."""

    def __init__(self, bundle: Path, scratch: Path, cases: str = ".") -> None:
        self.bundle, self.scratch = bundle, scratch
        self.cases = cases  # the filter for bench_gpu
        self.logs = scratch / "logs"
        self.logs.mkdir()
        self.python = os.environ.get("PYTHON") or sys.executable
        self.toolkit = Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda")
        self.jobs = int(os.environ.get("BPLG_JOBS") or min(len(os.sched_getaffinity(0)), MOST_JOBS))
        self.deadline = math.inf
        self.interrupted = False
        self.simulated = False
        self.info = ""
        self._numbers = itertools.count()

        unwanted = ("BPLG_TEST_FULL", "BPLG_CONFIG", "BPLG_CUDA_DRIVER", "BPLG_SIM_SAMPLE", "GTEST_")
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(unwanted)
        }
        self.environment["BPLG_CACHE_DIR"] = os.environ.get("BPLG_CACHE_DIR") or str(scratch / "kernels")

    def program(self, name: str) -> Path:
        return self.bundle / "bin" / name

    def new_log(self, name: str, suffix: str) -> Path:
        return self.logs / f"{next(self._numbers):04}-{re.sub(r'[^A-Za-z0-9_.]+', '-', name)[:70]}{suffix}"

    def out_of_time(self) -> bool:
        return self.interrupted or time.monotonic() >= self.deadline

    @contextlib.contextmanager
    def part_of_the_time(self, share: float) -> Iterator[None]:
        whole, now = self.deadline, time.monotonic()
        self.deadline = now + (whole - now) * share
        try:
            yield
        finally:
            self.deadline = whole

    def run(
        self,
        name: str,
        command: Sequence[object],
        variables: Optional[Mapping[str, str]] = None,
        errors: Optional[Path] = None,
    ) -> Outcome:
        """Runs a program until it ends or the deadline comes. Its output is logged, apart from `errors`."""
        if self.out_of_time():
            return Outcome(None, "")
        log = self.new_log(name, ".log")
        with log.open("ab") as file, (errors or log).open("ab") as error_file:
            process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=error_file,
                cwd=self.scratch,
                env={**self.environment, **(variables or {})},
                start_new_session=True,  # so that its own children can be stopped with it
            )
        while process.poll() is None and not self.out_of_time():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        status = process.poll()
        for ending in (signal.SIGTERM, signal.SIGKILL) if status is None else ():
            with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, ending)
                process.wait(SECONDS_TO_END)
        return Outcome(status, log.read_text(encoding="utf-8", errors="replace"))

    def in_parallel(self, work: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        """The items start in their order."""
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(work, items))

    def find_tool(self, name: str) -> Optional[str]:
        profilers = sorted(Path("/opt/nvidia/nsight-compute").glob("*"), reverse=True)
        folders = [self.environment.get("PATH", os.defpath), self.toolkit / "bin", *profilers]
        return shutil.which(name, path=os.pathsep.join(map(str, folders)))

    def simulator(self) -> dict[str, str]:
        """The variables that put a program on the simulator, as a chip like this node's."""
        variables = {"BPLG_CUDA_DRIVER": str(self.bundle / "lib" / "libbplg_simulator.so")}
        if chip := re.search(r"^cuda:0: .*, (sm_\d+),", self.info, re.MULTILINE):
            variables["BPLG_SIM_ARCH"] = chip[1]
        return variables

    def prepare(self, on_simulator: bool) -> str:
        """Finds the libraries and chooses the device. Returns which it is and why, as a sentence."""
        self.deadline = time.monotonic() + SECONDS_TO_START
        self._find_libraries()
        self.simulated = on_simulator or not (signs := signs_of_a_gpu())
        if self.simulated:
            self.environment.update(self.simulator())
        outcome = self.run("info", [self.program("bplg"), "info"])
        self.info = outcome.output.strip()
        device = re.search(r"^cuda:0: ([^,]*)", self.info, re.MULTILINE)
        if self.simulated and device:
            why = "as --simulator asks" if on_simulator else "because this machine has no GPU"
            return f"This is the SIMULATOR, {why}. It checks results; any GPU time is modelled."
        if device:
            return f"This is a real GPU: {device[1]}."
        if self.simulated:
            raise UnusableError(f"the simulator does not start:\n{outcome.explanation()}")
        raise UnusableError(
            f"this machine has {signs}, but no GPU that works. Fix that, or pass --simulator to check the "
            f"bundle without one.\n{outcome.explanation()}"
        )

    def _find_libraries(self) -> None:
        def search(*folders: object) -> list[str]:
            self.environment["LD_LIBRARY_PATH"] = os.pathsep.join(str(each) for each in folders if each)
            return self._unresolved()

        folders = [self.bundle / "lib", os.environ.get("LD_LIBRARY_PATH"), *self._wheel_folders()]
        if search(*folders) and (missing := search(self.bundle / "lib" / "fallback", *folders)):
            raise UnusableError(f"this system is older than the one that built the bundle: {missing[0]}")

    def _unresolved(self) -> list[str]:
        """What the dynamic loader cannot find for the programs."""
        lines = []
        for program in sorted((self.bundle / "bin").iterdir()):
            tracing = {**self.environment, "LD_TRACE_LOADED_OBJECTS": "1"}
            traced = subprocess.run([program], env=tracing, capture_output=True, text=True)
            lines += (traced.stdout + traced.stderr).splitlines()
        return [line.strip() for line in lines if "not found" in line]

    def _wheel_folders(self) -> list[Path]:
        """Where NVIDIA's wheels have the libraries that the toolkit lacks."""
        lacking = [
            pattern
            for pattern in ("libnvrtc.so.*", "libcufft.so.*", "libcusparse.so.*")
            if not any((self.toolkit / "lib64").glob(pattern))
        ]
        if not lacking or not shutil.which(self.python):
            return []
        listing = self.run("python-path", [self.python, "-c", "import sys; print(*sys.path, sep='\\n')"])
        folders = [
            library.parent
            for site in listing.output.splitlines()
            for pattern in lacking
            for library in sorted(Path(site).glob(f"nvidia/*/lib/{pattern}"))
            if library.is_absolute()
        ]
        return list(dict.fromkeys(folders))


def signs_of_a_gpu(root: Path = Path("/")) -> str:
    """What shows that this machine is meant to have a GPU, whether or not it works; else nothing."""
    with contextlib.suppress(OSError):
        ctypes.CDLL("libcuda.so.1")
        return "NVIDIA's driver"
    for file in root.glob("dev/nvidia[0-9]*"):
        return f"the device file {file}"
    for device in root.glob("sys/bus/pci/devices/*"):
        with contextlib.suppress(OSError):
            maker, kind = ((device / name).read_text().strip() for name in ("vendor", "class"))
            if maker == "0x10de" and kind.startswith("0x03"):  # NVIDIA's, and a display or 3-D controller
                return f"an NVIDIA card at {device.name}"
    return ""
