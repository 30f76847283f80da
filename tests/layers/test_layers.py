"""Holds the source tree to its architecture: who may include whom, and who may know what.

Each rule is a function from the sources to its breaches, and is also shown a breach that it must find.
"""

import posixpath
import re
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Sources = dict[str, str]

# A folder may include itself and those of lower rank. Folders of one rank may not include each other.
RANKS = {
    "bplg/core/": 0,
    "bplg/network/": 1,
    "bplg/ir/": 2,
    "bplg/runtime/": 3,
    "bplg/gpu/": 4,
    "bplg/cpu/": 4,
    "bplg/plan/": 5,
    "bplg/interop/": 6,
    "bplg/tune/": 6,
    "algorithms/": 7,
    "c/": 8,
    "fortran/": 9,
    "fftw/": 9,
    "tests/": 9,
    "bench/": 9,
    "examples/": 9,
    "python/": 9,
    "cli/": 9,
}
USER_RANK = 9
ENGINE = ("bplg/gpu/", "bplg/cpu/", "bplg/plan/", "bplg/ir/", "bplg/network/", "bplg/tune/")

BACK_ENDS = ("bplg/cpu/", "bplg/gpu/", "bplg/runtime/cuda/", "bplg/runtime/jit/", "bplg/runtime/opencl/")
DRIVER_HEADERS = ("bplg/runtime/buffer.hpp", "bplg/runtime/context.hpp", "bplg/runtime/gpu_info.hpp")
PUBLIC_PLANNER = "bplg/planner.hpp"
PICKS_A_BACK_END = ("bplg/plan/devices.hpp", "bplg/plan/devices.cpp")
# The CPU's loops are compiled with each operator, so whatever erases its type must see them.
COMPILES_CPU_LOOPS = (
    "bplg/plan/make_step.hpp",
    "bplg/plan/fuse.hpp",
    "bplg/plan/make_line_step.hpp",
    "bplg/plan/make_volume_step.hpp",
    "bplg/plan/operator_checks.hpp",
)
# These run inside a user's kernel.
BLOCK_HEADER = re.compile(r"algorithms/(block_\w+|\w+/block)\.hpp")

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"]+)', re.MULTILINE)
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
ALGORITHM = re.compile(r"fft|dct|hartley|tridiag|bluestein", re.IGNORECASE)
HARDWARE = re.compile(
    r"<<<|\b(__global__|__shared__|__launch_bounds__|threadIdx|blockIdx|blockDim|gridDim|warpSize"
    r"|__sync\w+|__threadfence\w*|__shfl\w*|__ballot\w*|__ld[gc]\w*|__[fd]\w+_r[nzud]|atomic[A-Z]\w+"
    r"|asm|__asm__|_mm\d*_\w+|__m(128|256|512)\w*|v\w+q_[fsu]\d+|vector_size|\w+intrin\.h|arm_neon\.h"
    r"|__builtin_(ia32_\w+|shuffle\w*|convertvector))\b"
)
DEVICE_QUESTION = re.compile(r"\bis_(cpu|cuda|opencl)\(")
# A variable in a function or a class, unless it is one that needs no guard.
GUARDED = re.compile(
    r"^[ \t]+static (?!constexpr |thread_local |inline |std::atomic<|char \w+;)[^(=;]*[=;{]", re.MULTILINE
)


def read_sources() -> Sources:
    folders = {name.split("/")[0] for name in RANKS}
    return {
        path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
        for folder in sorted(folders)
        for path in sorted((ROOT / folder).rglob("*"))
        if path.suffix in (".hpp", ".cpp", ".h", ".cu", ".cuh")
    }


def is_umbrella(file: str) -> bool:
    return posixpath.dirname(file) == "bplg"


def folder_of(file: str) -> str:
    return next((folder for folder in RANKS if file.startswith(folder)), "")


def includes_of(file: str, sources: Sources) -> Iterator[str]:
    """Gives the project's own headers by their path in the tree, and others as they are written."""
    for bracket, name in INCLUDE.findall(sources[file]):
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), name))
        if bracket == '"' and beside in sources:
            yield beside
        else:
            yield re.sub(r"^bplg/algorithms/", "algorithms/", name)


def dependencies_of(file: str, sources: Sources) -> set[str]:
    """An umbrella header has no rank of its own: it stands for what it includes."""
    found: set[str] = set()
    pending = [file]
    while pending:
        fresh = set(includes_of(pending.pop(), sources)) - found
        found |= fresh
        pending += [name for name in fresh if is_umbrella(name) and name in sources]
    return found


def files_in_no_layer(sources: Sources) -> Iterator[str]:
    for file in sources:
        if not folder_of(file) and not is_umbrella(file):
            yield f"{file} is in no folder that RANKS knows"


def upward_includes(sources: Sources) -> Iterator[str]:
    for file in sources:
        home = folder_of(file)
        rank = RANKS.get(home, USER_RANK)
        for name in sorted(dependencies_of(file, sources)):
            target = folder_of(name)
            both_users = bool(home) and rank == USER_RANK
            if target and target != home and RANKS[target] >= rank and not both_users:
                yield f"{file} includes {name}"


def simulator_using_the_library(sources: Sources) -> Iterator[str]:
    for file in sources:
        if file.startswith("tests/simulator/"):
            for name in includes_of(file, sources):
                if name.startswith(("bplg/", "algorithms/", "tests/support/")):
                    yield f"{file} includes {name}"


def stray_libraries(sources: Sources) -> Iterator[str]:
    """A user of the library needs Eigen and Thrust only for what is named after them, and never CUDA."""
    homes = {
        r"(unsupported/)?Eigen/|thrust/": ("bplg/interop/", "algorithms/reference"),
        r"cuda\.h|cuda_runtime|nvrtc\.h": ("bplg/runtime/cuda/",),
        r"CL/": ("bplg/runtime/opencl/api.hpp",),
        r"nlohmann/": ("bplg/runtime/config/config_file.cpp",),
        r"xxhash\.h": ("bplg/runtime/jit/digest.cpp",),
    }
    for file in sources:
        if file.startswith(("bplg/", "algorithms/")):
            for name in includes_of(file, sources):
                if any(
                    re.match(library, name) and not file.startswith(home) for library, home in homes.items()
                ):
                    yield f"{file} includes {name}"


def hardware_in_algorithms(sources: Sources) -> Iterator[str]:
    for file, text in sources.items():
        if file.startswith("algorithms/") and (found := HARDWARE.search(COMMENT.sub("", text))):
            yield f"{file} uses {found.group()}"


def is_above_the_back_ends(file: str) -> bool:
    return (
        file.startswith(("algorithms/", "bplg/plan/", "bplg/tune"))
        and not file.startswith("algorithms/reference")
        and not BLOCK_HEADER.fullmatch(file)
        and file not in PICKS_A_BACK_END
    )


def back_ends_named_above(sources: Sources) -> Iterator[str]:
    for file in filter(is_above_the_back_ends, sources):
        for name in includes_of(file, sources):
            loops = file in COMPILES_CPU_LOOPS and name.startswith("bplg/cpu/kernels/")
            if name.startswith(BACK_ENDS + DRIVER_HEADERS) and not loops:
                yield f"{file} includes {name}"
        # is_on_host, there, asks it of a view.
        if file != "bplg/plan/overlap.hpp" and (
            found := DEVICE_QUESTION.search(COMMENT.sub("", sources[file]))
        ):
            yield f"{file} asks {found.group()}); ask the Backend, or Planner::limits"


def private_planning_in_algorithms(sources: Sources) -> Iterator[str]:
    public = set(includes_of(PUBLIC_PLANNER, sources)) if PUBLIC_PLANNER in sources else set()
    for file in sources:
        if file.startswith("algorithms/"):
            for name in includes_of(file, sources):
                if name.startswith(("bplg/plan/", "bplg/ir/")) and name not in public:
                    yield f"{file} includes {name}, which is no part of {PUBLIC_PLANNER}"


def algorithms_in_the_engine(sources: Sources) -> Iterator[str]:
    for file, text in sources.items():
        if file.startswith(ENGINE) and (found := ALGORITHM.search(f"{file}\n{text}")):
            yield f"{file} names {found.group()}"


def guarded_statics(sources: Sources) -> Iterator[str]:
    """A child that is forked while another thread initialises one would wait for it for ever."""
    for file, text in sources.items():
        in_library = file.startswith(("bplg/", "algorithms/", "c/"))
        if in_library and (found := GUARDED.search(COMMENT.sub("", text))):
            yield f"{file} has `{found.group().strip()}`; use immortal<T>()"


class Layers(unittest.TestCase):
    maxDiff = None
    sources = read_sources()

    def check(self, rule: Callable[[Sources], Iterator[str]], *breaches: Sources) -> None:
        self.assertEqual(list(rule(self.sources)), [])
        for breach in breaches:
            self.assertNotEqual(list(rule(breach)), [], breach)

    def test_every_file_is_in_a_layer(self) -> None:
        self.assertIn("bplg/core/error.hpp", self.sources)
        self.check(files_in_no_layer, {"bplg/misc/a.hpp": ""})

    def test_includes_point_down_only(self) -> None:
        self.check(
            upward_includes,
            {"bplg/plan/a.cpp": "#include <bplg/algorithms/fft.hpp>"},
            {"bplg/runtime/a.hpp": "#include <bplg/gpu/plan/lower.hpp>"},
            {"bplg/cpu/a.hpp": '#include "../gpu/b.hpp"', "bplg/gpu/b.hpp": ""},
            {"bplg/core/a.hpp": "#include <bplg/all.hpp>", "bplg/all.hpp": "#include <bplg/plan/plan.hpp>"},
            {"bplg/all.hpp": "#include <tests/support/environment.hpp>"},
        )

    def test_the_simulator_shares_no_code_with_what_it_checks(self) -> None:
        self.check(simulator_using_the_library, {"tests/simulator/a.cpp": "#include <bplg/core/error.hpp>"})

    def test_each_library_stays_where_it_is_needed(self) -> None:
        self.check(
            stray_libraries,
            {"algorithms/fft.hpp": "#include <Eigen/Core>"},
            {"bplg/runtime/jit/kernel.hpp": "#include <cuda.h>"},
        )

    def test_algorithms_hold_no_kernel_thread_index_barrier_or_intrinsic(self) -> None:
        uses = ("__global__ void f();", "threadIdx.x", "__syncthreads();", "_mm256_add_ps(a, b)")
        self.check(hardware_in_algorithms, *({"algorithms/a.hpp": use} for use in uses))

    def test_nothing_above_the_backend_interface_tells_devices_apart(self) -> None:
        self.check(
            back_ends_named_above,
            {"algorithms/a.cpp": "#include <bplg/gpu/plan/lower.hpp>"},
            {"algorithms/a.cpp": "#include <bplg/runtime/context.hpp>"},
            {"algorithms/a.cpp": "if (planner.device().is_cpu()) return;"},
            {"bplg/plan/a.cpp": "#include <bplg/cpu/kernels/kernels.hpp>"},
            {"bplg/tune/a.cpp": "device.is_cuda()"},
        )

    def test_algorithms_plan_as_a_user_can(self) -> None:
        self.check(private_planning_in_algorithms, {"algorithms/a.cpp": "#include <bplg/plan/program.hpp>"})

    def test_the_engine_names_no_algorithm(self) -> None:
        self.check(algorithms_in_the_engine, {"bplg/gpu/a.hpp": "// for the FFT"}, {"bplg/cpu/dct.hpp": ""})

    def test_no_static_has_a_guard_that_a_forked_child_could_inherit(self) -> None:
        uses = ("  static const int n = count();", "  static const Policy none;", "  static Table t{1};")
        self.check(guarded_statics, *({"bplg/cpu/a.cpp": use} for use in uses))


if __name__ == "__main__":
    unittest.main()
