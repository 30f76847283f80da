"""What bplg aims for, and the verdict of a run on each aim."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Optional, Union

from runs import OURS, Times, ratios, table

CPU_PEERS = "fftw|mkl|ducc0"
PRECISIONS = {"float": "(float32|complex64)", "double": "(float64|complex128)"}
TRANSFORMS = r"(fft|rfft|dct2|dct4|dht)(-cache|-memory|-single|-2d)?/.*"
HEADER = ["Figure", "Cases", "Measured", "Target", "Verdict"]


@dataclass(frozen=True)
class Speed:
    """The least ratio against the fastest of `peers`: of the geometric mean, or with `each` of every case."""

    what: str
    problems: str
    bound: float
    peers: str
    each: bool = False
    allowance: float = 0
    ours: str = OURS

    def goal(self) -> str:
        return f"≥ {self.bound}×"

    def judge(self, times: Times) -> Optional[tuple[int, str, bool]]:
        found = ratios(times, self.problems, self.peers, self.ours, self.allowance)
        if not found:
            return None
        worst = min(found)
        value = worst.value if self.each else geometric_mean(ratio.value for ratio in found)
        where = f", at {worst.problem}" if self.each and len(found) > 1 else ""
        return len(found), f"{value:.2f}×{where}", value >= self.bound


@dataclass(frozen=True)
class Delay:
    """The most seconds of any case."""

    what: str
    problems: str
    bound: float

    def goal(self) -> str:
        return f"≤ {self.bound * 1e3:g} ms"

    def judge(self, times: Times) -> Optional[tuple[int, str, bool]]:
        found = [
            each[OURS] for name, each in times.items() if re.fullmatch(self.problems, name) and OURS in each
        ]
        return (len(found), f"{max(found) * 1e3:.3g} ms", max(found) <= self.bound) if found else None


Target = Union[Speed, Delay]


def rows_of(lengths: Iterable[int]) -> str:
    return rf"\d+x({'|'.join(map(str, lengths))})"


def powers(first: int, last: int) -> list[int]:
    return [2**power for power in range(31) if first <= 2**power <= last]


def both(what: str, family: str, shape: str, bounds: tuple[float, float], peers: str) -> list[Target]:
    return [
        Speed(f"{what}, {precision}", f"{family}/{types}/{shape}", bound, peers)
        for (precision, types), bound in zip(PRECISIONS.items(), bounds)
    ]


BATCHED = rows_of(powers(64, 65536))
SEVERAL = r"(?!1x)\d+x\d+"

CPU: list[Target] = [
    *both("FFT in cache", "fft-cache", BATCHED, (1.3, 1.3), CPU_PEERS),
    Speed("The same, at every length", rf"fft-cache/\w+/{BATCHED}", 1.0, CPU_PEERS, True),
    *both("FFT out of cache", "fft-memory", BATCHED, (1.4, 1.4), CPU_PEERS),
    *both("Real FFT", "rfft", BATCHED, (1.3, 1.5), CPU_PEERS),
    *both("DCT-II", "dct2", BATCHED, (2.0, 2.0), CPU_PEERS),
    *both("DCT-IV", "dct4", BATCHED, (2.0, 2.0), CPU_PEERS),
    *both("Hartley", "dht", BATCHED, (2.0, 2.0), CPU_PEERS),
    Speed(
        "Those three in double, at every length", f"(dct2|dct4|dht)/float64/{BATCHED}", 1.2, CPU_PEERS, True
    ),
    Speed(
        "Real FFT and DCT at 1000, 1080 and 3000, double",
        f"(rfft|dct2|dct4)/float64/{rows_of([1000, 1080, 3000])}",
        1.3,
        CPU_PEERS,
        True,
    ),
    Speed("One FFT of 64 to 512", rf"fft-single/\w+/{rows_of(powers(64, 512))}", 0.9, CPU_PEERS, True),
    Speed(
        "One FFT of 4 to 32, with 10 ns allowed",
        rf"fft-single/\w+/{rows_of(powers(4, 32))}",
        1.0,
        CPU_PEERS,
        True,
        10e-9,
    ),
    Speed("FFT of 1024 × 1024, double", "fft-2d/complex128/1x1024x1024", 1.4, CPU_PEERS),
    Speed("The worst case, with 30 ns a call allowed", TRANSFORMS, 0.7, CPU_PEERS, True, 30e-9),
    Speed("Two threads against one", r"\w+-threads/.*", 1.7, OURS, ours="bplg_two_threads"),
]

FFTW: list[Target] = [
    *both("FFT", "fft", BATCHED, (1.0, 1.0), "fftw"),
    *both("Real FFT", "rfft", BATCHED, (1.3, 1.3), "fftw"),
    *both("DCT-II", "dct2", BATCHED, (6.0, 3.5), "fftw"),
    *both("DCT-IV", "dct4", BATCHED, (6.0, 3.5), "fftw"),
    *both("Hartley", "dht", BATCHED, (6.0, 3.5), "fftw"),
    *both("FFT of 1009, batched", "fft", rows_of([1009]), (2.0, 2.0), "fftw"),
    *both("One FFT of 2^20", "fft-single", "1x1048576", (1.5, 1.5), "fftw"),
    *both("FFT of 1024 × 1024", "fft-2d", "1x1024x1024", (1.2, 1.2), "fftw"),
]

ALGORITHMS: list[Target] = [
    Speed("Convolution up to 4096, real, against FFTW", "convolve/float32/.*", 1.3, "fftw"),
    Speed("Convolution up to 4096, complex, against FFTW", "convolve/complex64/.*", 1.5, "fftw"),
    Speed("A user's Walsh–Hadamard of 4096, against the loop", r"operator/float32/\d+x4096", 4.0, "loop"),
    Speed("Walsh–Hadamard in float16, against float", "wht/float16/.*", 0.7, "in_float", True),
]

SCANS: list[Target] = [
    Speed("A scan of one long line, against the loop", r"scan/float64/1x\d+", 1.0, "std"),
    Speed("A user's recurrence, 1024 × 1024, against the loop", r"leaky/\w+/1024x1024", 3.0, "loop"),
    Speed("A user's recurrence, one long line, against the loop", r"leaky/\w+/1x\d+", 1.5, "loop"),
]

SOLVERS: list[Target] = [
    *both("Tridiagonal, 64 to 4096", "tridiagonal", SEVERAL, (6.0, 4.0), "lapack"),
    Speed("Tridiagonal, one system", r"tridiagonal/\w+/1x\d+", 0.7, "lapack"),
    Speed("Tridiagonal, a batch that needs pivots", rf"tridiagonal_pivots/\w+/{SEVERAL}", 0.7, "lapack"),
    Speed("One matrix of 2 to 16 rows", "one_matrix_few_rows/.*", 1.0, "lapack", True),
    Speed("Pentadiagonal batches", "pentadiagonal.*", 5.0, "lapack", True),
]

STRIDED, CONTIGUOUS = r"\d+x\d+x\d\d+", r"\d+x\d+x1"

GRIDS: list[Target] = [
    Speed("One matrix, a strided axis", rf"one_matrix(-in_place)?/\w+/{STRIDED}", 0.9, "loop"),
    Speed("The same, periodic", rf"one_matrix_periodic(-in_place)?/\w+/{STRIDED}", 0.9, "loop"),
    Speed("One matrix, the contiguous axis", rf"one_matrix(-in_place)?/\w+/{CONTIGUOUS}", 3.0, "loop"),
    Speed("Poisson, walls all round", "poisson_walls/.*", 2.0, "fftw"),
    Speed("Poisson, one periodic axis", "poisson_duct/.*", 2.0, "fftw"),
    Speed("Poisson, two periodic axes", "poisson_channel/.*", 2.0, "fftw"),
]

PLANNING: list[Target] = [
    Delay("Planning a new kernel, the slowest", "plan-new-.*", 1.0),
    Delay("The same for the longest sort or convolution in one kernel", "plan-long-.*", 3.0),
    Delay("Planning from the disk cache, the slowest", "plan-cached-.*", 0.010),
]

PYTHON: list[Target] = [
    Speed("A small transform, against SciPy", r"python-\w+-small/.*", 1.0, r"scipy\.fft", True),
    Speed("The first call at a new length, against SciPy", "python-fft_first/.*", 0.5, r"scipy\.fft"),
    Speed("Sort, rows of 512", r"python-sort/\w+/2048x512", 0.8, r"numpy\.sort", True),
    Speed("Sort, rows of 513", r"python-sort/\w+/2048x513", 0.6, r"numpy\.sort", True),
    Speed("Sort, one long line", r"python-sort/\w+/1048576", 0.5, r"numpy\.sort", True),
]

# What takes one pass over memory on sm_90.
ONE_PASS_FFT = f"fft/(complex64/{rows_of(powers(8, 16384))}|complex128/{rows_of(powers(8, 8192))})"
ONE_PASS_SOLVE = rf"tridiagonal/\w+/{SEVERAL}|tridiagonal_interleaved/\w+/{rows_of(powers(64, 1024))}"
UNALIGNED_SOLVE = r"tridiagonal_(interleaved-odd|halo)/\w+/6553[67]x\d+"
LONG_POWERS = f"fft/complex64/{rows_of(powers(2**16, 2**20))}"
SHORT_POWERS = rf"fft/\w+/{rows_of(powers(8, 4096))}"

GPU: list[Target] = [
    Speed("FFT, single-pass powers of two, against cuFFT", ONE_PASS_FFT, 0.97, "cufft", True),
    Speed("The same up to 4096, against a copy", SHORT_POWERS, 0.85, "copy", True),
    Speed(
        "Other lengths up to 4096, against cuFFT: geometric mean",
        rf"fft/\w+/{rows_of(n for n in range(1, 4096) if n & (n - 1))}",
        1.2,
        "cufft",
    ),
    Speed("FFT of 1009, against a copy", f"fft/complex64/{rows_of([1009])}", 0.9, "copy"),
    Speed("FFT of 32768, likewise", f"fft/complex64/{rows_of([32768])}", 0.7, "copy"),
    Speed("FFT of 2^16 to 2^20, likewise", LONG_POWERS, 0.65, "copy", True),
    Speed("2-D and 3-D FFT, against cuFFT", "fft-[23]d/.*", 1.0, "cufft", True),
    Speed("DCT, against the same built on cuFFT", "dct[24]/.*", 2.2, "cufft", True),
    Speed("Hartley, likewise", "dht/.*", 1.6, "cufft", True),
    Speed("Fused convolution, likewise", "convolve/.*", 2.0, "cufft", True),
    Speed("Real convolution of 4096, against a copy", f"convolve/float32/{rows_of([4096])}", 0.8, "copy"),
    Speed(
        "Batched tridiagonal, against cuSPARSE's fastest",
        rf"tridiagonal(_interleaved)?/\w+/{SEVERAL}",
        2.0,
        "cusparse_.*",
        True,
    ),
    Speed("The same where it takes one pass, against a copy", ONE_PASS_SOLVE, 0.7, "copy", True),
    Speed("With 65,537 interleaved systems or a halo, likewise", UNALIGNED_SOLVE, 0.8, "copy", True),
    Speed(
        "One matrix, against a copy of the right-hand sides", "tridiagonal_shared.*x512", 0.85, "copy", True
    ),
    Speed("Pentadiagonal, against a copy", "pentadiagonal.*x512", 0.6, "copy", True),
]

OPENCL_PEERS = "(vkfft|clfft)(_cbs)?"

OPENCL: list[Target] = [
    Speed("Batched FFT, against the faster of VkFFT and clFFT", "fft-opencl/.*", 1.2, OPENCL_PEERS),
    Speed("FFT of 512 × 512, likewise", "fft-2d-opencl/.*", 1.0, OPENCL_PEERS),
    Delay("Planning a new kernel, the slowest", "plan-fft-opencl/.*", 1.5),
]

FILTERS = r"image-(correlate\d|gaussian\d|erode\d|median[35])/.*"

IMAGES: list[Target] = [
    Speed("Filters, erosion and small medians, against OpenCV", FILTERS, 0.8, "opencv"),
    Speed("The same, in every case", FILTERS, 0.5, "opencv", True),
    Speed("The same against scipy.ndimage, in every case", FILTERS, 8, "ndimage", True),
    Speed(
        "Erosion by 101 × 101 and the median of 7 × 7, against OpenCV",
        "image-(erode101|median7)/.*",
        1.5,
        "opencv",
        True,
    ),
    Speed("The distance transform, against edt", "image-distance.*", 1.0, "edt", True),
    *both("The Radon transform, against scikit-image", "image-radon", ".*", (10, 10), "skimage"),
]

TRAINING: list[Target] = [
    Speed("A causal convolution, against torch.fft", r"training-causal/.*", 2.5, "torch.fft", True),
    Speed("The DCT, against one built on torch.fft", "training-dct/.*", 3, "torch.fft", True),
    Speed("Tridiagonal batches, against jax.lax", "training-solve/.*", 3, "jax.lax", True),
    Speed("A small call without a gradient, against torch.fft", "training-small.*", 0.5, "torch.fft", True),
]

OPERATORS: list[Target] = [
    Speed(
        "An operator in Python, against the same in C++", "operator-(?!welch|stft).*", 0.9, "c\\+\\+", True
    ),
    Delay("The first call", "operator-first_.*", 4),
    Delay("The first call in a later process", "operator-cached_.*", 0.05),
    Delay("A later call on one short line", "operator-small_.*", 15e-6),
    Speed("welch, against SciPy's", "operator-welch/.*", 4, "scipy", True),
    Speed("stft, against SciPy's ShortTimeFFT", "operator-stft/.*", 3, "scipy", True),
]

INTERFACES: list[Target] = [
    Speed(
        "A call through FFTW's interface, against C++ and 10 ns", "interface-call.*", 1, r"c\+\+", True, 10e-9
    ),
    Speed("The same in C", "interface-call.*", 1, r"c\+\+", True, 10e-9, "bplg_c"),
    Speed("Planning, against FFTW_ESTIMATE", "interface-plan_.*", 0.33, "fftw"),
    Speed("The same, in every case", "interface-plan_.*", 0.33, "fftw", True),
    Speed("Planning a problem again, in every case", "interface-replan_.*", 0.33, "fftw", True),
    Speed("Running, against C++", "interface-run_.*", 0.98, r"c\+\+"),
    *both("FFT, against FFTW_MEASURE", "interface-run_fft", ".*", (1.0, 1.0), "fftw"),
    *both("Real FFT", "interface-run_rfft", ".*", (1.3, 1.3), "fftw"),
    *both("DCT-II", "interface-run_dct2", ".*", (6.0, 3.5), "fftw"),
    *both("Hartley", "interface-run_dht", ".*", (6.0, 3.5), "fftw"),
    Speed("The Fortran pressure solver, linked anew", "interface-pressure/.*", 2, "fftw"),
]

GROUPS: dict[str, list[Target]] = {
    "On a CPU, against the fastest peer": CPU,
    "On a CPU, against FFTW": FFTW,
    "Other algorithms on a CPU": ALGORITHMS,
    "Scans on a CPU": SCANS,
    "Solvers on a CPU, against LAPACK": SOLVERS,
    "Grids of 128³ on a CPU, against a prefactored loop or FFTW": GRIDS,
    "From Python": PYTHON,
    "Images on a CPU": IMAGES,
    "Forward and backward on a CPU": TRAINING,
    "Operators written in Python": OPERATORS,
    "Through FFTW's interface, C and Fortran": INTERFACES,
    "Planning for a GPU": PLANNING,
    "On a GPU; the targets are for an H100": GPU,
    "Through OpenCL; the targets are for PoCL 7": OPENCL,
}


def is_measured(targets: Sequence[Target], times: Times) -> bool:
    return any(target.judge(times) for target in targets)


def verdicts(targets: Sequence[Target], times: Times, measured_only: bool = False) -> str:
    rows = []
    for target in targets:
        if judged := target.judge(times):
            count, figure, met = judged
            rows.append([target.what, str(count), figure, target.goal(), "met" if met else "**missed**"])
        elif not measured_only:
            rows.append([target.what, "", "", target.goal(), "not measured"])
    return table(HEADER, rows)
