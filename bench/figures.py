"""The tables of docs/performance.md. A ratio is the fastest other library's time over bplg's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from runs import OURS, Ratio, Run, Times, ratios, shape_of, table
from targets import CONTIGUOUS, PRECISIONS, SEVERAL, STRIDED, powers, rows_of

OTHERS = f"(?!{OURS}|copy|in_float).*"
TIE = 0.95  # a smaller loss is within the spread between runs


class IncompleteError(Exception):
    """The runs lack something that the page shows."""


@dataclass(frozen=True)
class Task:
    title: str
    families: str  # a pattern, as `shapes` is
    shapes: str = ".*"

    def problems(self, types: str = r"\w+") -> str:
        return f"({self.families})/{types}/({self.shapes})"

    def ratios(self, times: Times, types: str = r"\w+") -> list[Ratio]:
        return ratios(times, self.problems(types), OTHERS)

    def mean(self, times: Times, types: str) -> float:
        if not (found := self.ratios(times, types)):
            raise IncompleteError(f'the runs have no case of "{self.title}" beside a peer')
        return geometric_mean(ratio.value for ratio in found)


SHORT = rows_of(range(1, 1025))
ONE = r"1x\d+"

# The rows of the summary, of its plot and of the losses.
SUMMARY = {
    "From Python, against NumPy and SciPy": [
        Task("FFT and DCT, large arrays", "python-(fft|rfft|dct|fft2)"),
        Task("FFT and DCT, small arrays", "python-(fft|rfft|dct|fft2)-small"),
        Task("First FFT at a new length", "python-fft_first"),
        Task("Convolution", "python-convolve"),
        Task("Tridiagonal solve", "python-solve"),
        Task("Solve with a shared matrix", "python-solve_shared.*"),
        Task("One system needing pivots", "python-solve_pivots"),
        Task("Running sum", "python-scan"),
        Task("Recurrence", "python-recurrence"),
        Task("Small solve or running sum", "python-(solve|scan)-small"),
        Task("Sum and maximum", "python-(sum|max)"),
        Task("Sort", "python-sort"),
    ],
    "From C++, against FFTW, MKL, ducc0 and LAPACK": [
        Task("FFT batch, in cache", "fft|fft-cache"),
        Task("FFT batch, out of cache", "fft-memory"),
        Task("Real FFT batch", "rfft"),
        Task("One FFT, up to 1024 points", "r?fft-single", SHORT),
        Task("One longer FFT", "r?fft-single|fft-2d", f"(?!({SHORT})$).*"),
        Task("DCT and Hartley", "(dct2|dct4|dht)(-single)?"),
        Task("Tridiagonal solve", "tridiagonal|tridiagonal_interleaved"),
        Task("Batch needing pivots", "tridiagonal_pivots", SEVERAL),
        Task("One system needing pivots", "tridiagonal_pivots", ONE),
        Task("Pentadiagonal solve", "pentadiagonal.*"),
    ],
    "From C++, against a plain loop": [Task("Running sum and recurrence", "scan|recurrence|leaky")],
}

# These are measured in double alone.
GRIDS = [
    Task("One matrix, along a strided axis", "one_matrix(-in_place)?", STRIDED),
    Task("One matrix, along the contiguous axis", "one_matrix(-in_place)?", CONTIGUOUS),
    Task("One periodic matrix, along a strided axis", "one_matrix_periodic.*", STRIDED),
    Task("One periodic matrix, along the contiguous axis", "one_matrix_periodic.*", CONTIGUOUS),
    Task("One matrix of 2 to 16 rows", "one_matrix_few_rows"),
    Task("Poisson, walls all round", "poisson_walls"),
    Task("Poisson, one periodic axis", "poisson_duct"),
    Task("Poisson, two periodic axes", "poisson_channel"),
]

PYTHON_CALLS = {
    "fft": "`fft.fft`",
    "rfft": "`fft.rfft`",
    "dct": "`fft.dct`",
    "fft2": "`fft.fft2`",
    "fft_first": "`fft.fft`, 100 new lengths",
    "convolve": "`convolve`, 129 taps",
    "solve": "`solve_tridiagonal`",
    "solve_pivots": "… needing pivots",
    "solve_shared": "… shared matrix",
    "solve_shared_columns": "… shared, `axis=0`",
    "scan": "`scan`",
    "recurrence": "`recurrence`",
    "sum": "`reduce`, sum",
    "max": "`reduce`, max",
    "sort": "`sort`",
}
POWERS = rows_of(powers(1, 16384))
ON_A_GPU = [
    Task("FFT, powers of two up to 16,384", "fft", POWERS),
    Task("FFT, other lengths up to 3000", "fft", rf"(?!({POWERS})$)\d+x\d{{1,4}}"),
    Task("FFT, 32,768 to 2^22 points", "fft", rf"(?!({POWERS})$)\d+x\d{{5,}}"),
    Task("2-D and 3-D FFT", "fft-[23]d"),
    Task("Real FFT", "rfft"),
    Task("Cosine and sine", "d[cs]t[24]"),
    Task("2-D cosine", "dct2-2d"),
    Task("Hartley", "dht"),
    Task("Convolution", "convolve"),
    Task("Small batches of transforms", "(r?fft|dct2)-small"),
    Task("Tridiagonal solve", "tridiagonal", SEVERAL),
    Task("… interleaved", "tridiagonal_interleaved"),
    Task("… odd batches and halos", "tridiagonal_(interleaved-odd|halo)", r"6553[67]x\d+"),
    Task("… 2,049 systems or fewer", "tridiagonal.*", r"(1|16|204[89])x\d{3}"),
    Task("… one matrix", "tridiagonal_shared.*"),
    Task("… one long system", "tridiagonal", ONE),
    Task("… a batch needing pivots", "tridiagonal_pivots", SEVERAL),
    Task("… one long system needing pivots", "tridiagonal_pivots", ONE),
    Task("Pentadiagonal solve", "pentadiagonal"),
    Task("… interleaved", "pentadiagonal_interleaved"),
    Task("Poisson, 512³", "poisson_.*"),
    Task("Running sum of rows", "scan", SEVERAL),
    Task("Running sum of one long line", "scan", ONE),
    Task("Sort", "sort"),
    Task("Walsh–Hadamard", "wht"),
    Task("NTT", "ntt"),
]
# By family, less its number.
IMAGE_TASKS = {
    "correlate": "Any weights, {0} × {0}",
    "convolve": "Any weights, {0} × {0}",
    "gaussian": "Gaussian, σ = {0}",
    "box": "Mean of {0} × {0}",
    "erode": "Erosion, {0} × {0}",
    "median": "Median, {0} × {0}",
    "distance_sparse": "Distance, to a few points",
    "maxima": "Regional maxima",
}
LIBRARIES = {
    "fftw": "FFTW",
    "mkl": "MKL",
    "mkl_dtsvb": "MKL",
    "lapack": "LAPACK",
    "std": "a loop",
    "loop": "a loop",
    "cufft": "cuFFT",
    "cusparse": "cuSPARSE",
    "cub": "CUB",
    "opencv": "OpenCV",
    "ndimage": "SciPy",
    "skimage": "scikit-image",
    "npp": "NPP",
    "cupy": "CuPy",
}


def figure(ratio: float) -> str:
    if ratio < 0.01:
        return f"{ratio:.1g}"
    return f"{ratio:.2f}" if ratio < 0.995 else f"{ratio:.1f}"


def marked(ratio: float) -> str:
    return f"**{figure(ratio)}**" if ratio < TIE else figure(ratio)


def mean_and_worst(found: Sequence[Ratio]) -> str:
    if not found:
        return ""
    mean = geometric_mean(ratio.value for ratio in found)
    worst = min(found).value
    return f"{marked(mean)} ({marked(worst)})" if len(found) > 1 else marked(mean)


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 0.5 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.{1 if seconds * scale < 10 else 0}f} {unit}"


def spelled(shape: Sequence[int]) -> str:
    return "×".join(f"2^{n.bit_length() - 1}" if n > 65536 and n & (n - 1) == 0 else str(n) for n in shape)


def summary(times: Times) -> str:
    rows = []
    for heading, tasks in SUMMARY.items():
        rows.append([f"*{heading}*", "", ""])
        rows += [
            [task.title, *(marked(task.mean(times, each)) for each in PRECISIONS.values())] for task in tasks
        ]
    return table(["Task", *PRECISIONS], rows)


def python_calls(times: Times) -> str:
    found: dict[tuple[str, str], list[Ratio]] = defaultdict(list)
    for precision in "float32", "float64":
        for ratio in ratios(times, f"python-.*/{precision}/.*", OTHERS):
            found[ratio.problem.split("/")[0].split("-")[1], spelled(shape_of(ratio.problem))].append(ratio)
    rows = [
        [
            PYTHON_CALLS[family],
            shape,
            " or ".join(dict.fromkeys(ratio.peer for ratio in pair)),
            *(marked(ratio.value) for ratio in pair),
            duration(times[pair[-1].problem][OURS]),
        ]
        for (family, shape), pair in sorted(
            found.items(), key=lambda each: list(PYTHON_CALLS).index(each[0][0])
        )
    ]
    return table(["bplg's call", "Shape", "Fastest other", *PRECISIONS, "bplg's time in double"], rows)


def by_length(times: Times, tasks: Sequence[Task], lengths: Sequence[int], corner: str) -> str:
    rows = []
    for task in tasks:
        for precision, types in PRECISIONS.items():
            found = {shape_of(ratio.problem)[-1]: ratio.value for ratio in task.ratios(times, types)}
            rows.append(
                [f"{task.title}, {precision}", *(marked(found[n]) if n in found else "" for n in lengths)]
            )
    return table([corner, *(spelled([n]) for n in lengths)], rows)


def transforms(times: Times) -> str:
    tasks = [
        Task("FFT batch", "fft"),
        Task("One FFT", "fft-single"),
        Task("Real FFT batch", "rfft"),
        Task("DCT-II batch", "dct2"),
    ]
    return by_length(times, tasks, [16, 256, 1000, 1009, 1024, 4096, 65536], "Length")


def solvers(times: Times) -> str:
    tasks = [
        Task("Batch", "tridiagonal", SEVERAL),
        Task("Interleaved batch", "tridiagonal_interleaved"),
        Task("One system", "tridiagonal", ONE),
    ]
    return by_length(times, tasks, [64, 256, 4096], "Rows")


def grids(times: Times) -> str:
    rows = [[task.title, marked(task.mean(times, "float64"))] for task in GRIDS]
    return table(["Task", "double"], rows)


def losses(times: Times) -> str:
    """Every loss is in some row: one that no task of the summary covers is listed under its family."""
    named = [
        (f"{re.split('[ ,]', heading)[1]}: {task.title}", task.ratios(times))
        for heading, tasks in SUMMARY.items()
        for task in tasks
    ]
    named += [(f"C++: {task.title}", task.ratios(times)) for task in GRIDS]
    covered = {ratio.problem for _, found in named for ratio in found}
    rest: dict[str, list[Ratio]] = defaultdict(list)
    for ratio in ratios(times, ".*", OTHERS):
        if ratio.problem not in covered:
            rest[f"`{ratio.problem.split('/')[0]}`"].append(ratio)
    rows = []
    for title, found in [*named, *rest.items()]:
        if lost := [ratio for ratio in found if ratio.value < TIE]:
            worst = min(lost)
            where = f"{worst.problem.split('/')[1]}, {spelled(shape_of(worst.problem))}"
            peer = LIBRARIES.get(worst.peer, worst.peer)
            rows.append([title, f"{len(lost)}/{len(found)}", figure(worst.value), peer, where])
    return table(["Task", "Cases lost", "Worst", "Against", "At"], rows) if rows else "Nowhere.\n"


def two_threads(times: Times) -> str:
    if not (found := ratios(times, r"\w+-threads/.*", OURS, ours="bplg_two_threads")):
        raise IncompleteError("the runs have no case on two threads")
    gain = geometric_mean(ratio.value for ratio in found)
    return f"A second thread makes bplg's batches of FFTs and DCTs {figure(gain)} times as fast.\n"


def measured_on_gpu(run: Run) -> str:
    """Every case is in some row: one that no task covers is listed under its family."""

    def is_covered(problem: str) -> bool:
        return any(re.fullmatch(task.problems(), problem) for task in ON_A_GPU)

    rest = dict.fromkeys(problem.split("/")[0] for problem in run.times if not is_covered(problem))
    rows = []
    for task in [*ON_A_GPU, *(Task(f"`{family}`", family) for family in rest)]:
        peers, copies = task.ratios(run.times), ratios(run.times, task.problems(), "copy")
        names = sorted({ratio.peer.split("_")[0] for ratio in peers})
        share = f"{geometric_mean(ratio.value for ratio in copies):.0%}" if copies else ""
        if peers or copies:
            library = ", ".join(LIBRARIES.get(name, name) for name in names)
            rows.append([task.title, library, mean_and_worst(peers), share])
    header = ["Task", "Library", "Against it (worst)", "Of a copy's speed"]
    return f"Measured on {run.machine}.\n\n" + table(header, rows)


def through_opencl(run: Run) -> str:
    ffts = [problem for problem in run.times if problem.startswith("fft-")]
    rows = [["bplg", *(duration(run.times[problem][OURS]) for problem in ffts)]]
    for peer, title in ("vkfft", "VkFFT"), ("clfft", "clFFT"):
        found = ratios(run.times, "fft-.*", f"{peer}(_cbs)?")
        if not found or len(found) != len(ffts):
            raise IncompleteError(f"bench_opencl ran without {title}; see bench/README.md")
        rows.append([f"Against {title}", *(marked(ratio.value) for ratio in found)])
    if not (plans := [each[OURS] for problem, each in run.times.items() if problem.startswith("plan-")]):
        raise IncompleteError("the run has no time for making a plan")
    return (
        f"Measured on {re.sub(r' [(]/.*', '', run.machine)}.\n\n"  # less the compiler's path
        + table(["Length", *(spelled(shape_of(problem)[1:]) for problem in ffts)], rows)
        + f"\nPlanning a new kernel takes up to {duration(max(plans))}, besides the driver's compiler.\n"
    )


def images(run: Run) -> str:
    """A row for each family, with a cell for each of its types."""
    cells: dict[str, list[str]] = defaultdict(list)
    for problem, each in run.times.items():
        family, dtype, _ = problem.partition("image-")[2].split("/")
        name = family.rstrip("0123456789")
        title = IMAGE_TASKS.get(name, name.capitalize()).format(family[len(name) :])
        peers = (
            f"{LIBRARIES.get(peer, peer)} {marked(seconds / each[OURS])}"
            for peer, seconds in each.items()
            if not re.fullmatch(f"{OURS}|image_copy", peer)
        )
        cells[title].append(", ".join([f"{dtype}: {duration(each[OURS])}", *peers]))
    rows = ([title, *each, ""][:3] for title, each in cells.items())
    return f"Measured with {run.machine}.\n\n" + table(["Task", "Time, and ratios", "In another type"], rows)


def training(run: Run) -> str:
    titles = {"causal": "Causal convolution", "dct": "DCT", "solve": "Tridiagonal solve"}
    rows = []
    for found in ratios(run.times, "training-.*", f"(?!{OURS}).*"):
        family = found.problem.partition("-")[2].partition("/")[0]
        title = titles.get(family, f"`{family.removeprefix('small_')}`, with no gradient")
        shape, seconds = " × ".join(map(str, shape_of(found.problem))), run.times[found.problem][OURS]
        rows.append([title, shape, duration(seconds), f"`{found.peer}`", marked(found.value)])
    return f"Measured with {run.machine}.\n\n" + table(["Task", "Shape", "Time", "Against", "Ratio"], rows)


def operators(run: Run) -> str:
    def ours(kind: str, name: str) -> str:
        return duration(
            next(each[OURS] for key, each in run.times.items() if key.startswith(f"operator-{kind}_{name}/"))
        )

    twins, spectra = [], []
    for found in ratios(run.times, "operator-.*", r"c\+\+|scipy"):
        name, time = (
            found.problem.partition("-")[2].partition("/")[0],
            duration(run.times[found.problem][OURS]),
        )
        shape = shape_of(found.problem)
        if found.peer == "scipy":
            legacy = ratios(run.times, re.escape(found.problem), "legacy")
            spectra.append(
                [
                    f"`{name}`",
                    str(shape[-1]),
                    time,
                    marked(found.value),
                    *([marked(x.value) for x in legacy] or [""]),
                ]
            )
        else:
            delays = (ours(kind, name) for kind in ("first", "cached", "small"))
            twins.append(
                [
                    name.replace("_", " ").capitalize(),
                    " × ".join(map(str, shape)),
                    time,
                    marked(found.value),
                    *delays,
                ]
            )
    header = [
        "Operator",
        "Shape",
        "Time",
        "Against C++",
        "First call",
        "From the disk cache",
        "One short line",
    ]
    return "\n".join(
        [
            f"Measured with {run.machine}.\n",
            table(header, twins),
            table(["Function", "Segment", "Time", "Against SciPy", "Against `signal.stft`"], spectra),
        ]
    )


def interfaces(run: Run) -> str:
    def against_fftw(problems: str) -> str:
        if not (found := ratios(run.times, f"interface-{problems}", "fftw")):
            raise IncompleteError(f"the run has no case of interface-{problems}")
        return mean_and_worst(found)

    def call_cost(library: str) -> str:
        calls = (each for problem, each in run.times.items() if problem.startswith("interface-call"))
        return f"{max(each[library] - each['c++'] for each in calls) * 1e9:.0f} ns"

    titles = {"fft": "FFT", "rfft": "r2c", "dct2": "REDFT10", "dht": "DHT", "r2hc": "R2HC", "hc2r": "HC2R"}
    columns = ["run_{}/float32", "run_{}/float64", r"plan_{}/\w+", r"replan_{}/\w+"]
    rows = [
        [title, *(against_fftw(f"{column.format(name)}/.*") for column in columns)]
        for name, title in titles.items()
    ]
    gain = against_fftw("pressure/.*")
    solver = next(each for problem, each in run.times.items() if problem.startswith("interface-pressure"))
    return (
        f"Measured on {run.machine}.\n\n"
        + table(["Transform", "Running, float", "Running, double", "Planning", "Planning again"], rows)
        + f"\nA call costs at most {call_cost(OURS)} more than in C++, and through `<bplg/bplg.h>` "
        f"{call_cost('bplg_c')}.\n"
        f"The Fortran pressure solver at 128³ takes {duration(solver['fftw'])} with FFTW. "
        f"Linked with bplg it takes {duration(solver[OURS])}, a ratio of {gain}.\n"
        f"Written with the module `bplg`, it takes {duration(solver['bplg_module'])}.\n"
    )


def compiling(times: Times) -> str:
    def span(kind: str) -> str:
        if not (found := [each[OURS] for name, each in times.items() if name.startswith(f"plan-{kind}-")]):
            raise IncompleteError("the runs have no time for making a GPU plan")
        return f"{duration(min(found))} to {duration(max(found))}"

    return (
        f"Making an FFT or DCT plan takes {span('new')} if its kernel has to be compiled, "
        f"and {span('cached')} once the kernel is in the disk cache.\n"
    )
