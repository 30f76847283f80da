"""The benchmark from Python, and the verdicts and the page that bench/ makes of runs with made-up times."""

import json
import re
import shutil

import pytest
from support import ROOT, run_python


def run_of(times):
    return {
        "machine": "a machine",
        "cases": [{"name": name, "seconds": each} for name, each in times.items()],
    }


@pytest.fixture
def tool(tmp_path):
    def call(name, document, *options, status=0):
        (tmp_path / "run.json").write_text(json.dumps(document))
        return run_python(ROOT / "bench" / f"{name}.py", tmp_path / "run.json", *options, status=status)

    return call


def row(text, title):
    (line,) = [line for line in text.splitlines() if line.startswith(f"| {title}")]
    return [cell.strip() for cell in line.split("|")[2:-1]]


CPU = {
    "fft-cache/complex64/4x64/bplg": 1,
    "fft-cache/complex64/4x64/fftw": 8,
    "fft-cache/complex64/4x64/mkl": 9,
    "fft-cache/complex64/2x128/bplg": 1,
    "fft-cache/complex64/2x128/fftw": 9,
    "fft-cache/complex64/2x128/ducc0": 0.5,
    "dht-single/float64/1x4/bplg": 40e-9,
    "dht-single/float64/1x4/fftw": 8e-9,
    "fft-threads/complex64/4x64/bplg": 3,
    "fft-threads/complex64/4x64/bplg_two_threads": 2,
}
GPU = {
    "fft/complex64/8x1024/bplg": 1,
    "fft/complex64/8x1024/cufft": 1.5,
    "fft/complex64/8x1024/copy": 0.9,
    "fft/complex64/8x16384/bplg": 1,
    "fft/complex64/8x16384/cufft": 0.9,
    "fft/complex64/8x16384/copy": 0.1,
    "tridiagonal_interleaved/float32/8x64/bplg": 1,
    "tridiagonal_interleaved/float32/8x64/cusparse_gtsvInterleavedBatch": 3,
    "tridiagonal_interleaved/float32/8x64/cusparse_gtsvInterleavedBatch_lu": 9,
}


def test_each_length_is_judged_against_its_own_fastest_peer(tool):
    output = tool("tables", run_of(CPU), "--targets")
    assert row(output, "FFT in cache, float") == ["2", "2.00×", "≥ 1.3×", "met"]
    assert row(output, "Two threads") == ["1", "1.50×", "≥ 1.7×", "**missed**"]
    assert row(output, "The worst")[1::2] == ["0.50×, at fft-cache/complex64/2x128", "**missed**"]


def test_the_worst_case_is_allowed_thirty_nanoseconds(tool):
    output = tool("tables", run_of({name: each for name, each in CPU.items() if "dht" in name}), "--targets")
    assert row(output, "The worst") == ["1", "0.80×", "≥ 0.7×", "met"]


def test_a_gpu_report_gets_a_verdict_on_every_target(tool):
    output = tool("tables", {"benchmarks": [run_of(GPU)]}, "--targets")
    assert row(output, "FFT, single-pass")[1::2] == ["0.90×, at fft/complex64/8x16384", "**missed**"]
    assert row(output, "The same up to 4096")[1::2] == ["0.90×", "met"]
    assert row(output, "Batched tridiagonal")[1::2] == ["3.00×", "met"]
    assert row(output, "Hartley")[-1] == "not measured"


def test_a_run_that_ended_early_fails_with_the_case_that_it_was_in(tool):
    run = run_of(GPU) | {"unfinished": ["dht/float32/8x64/bplg", "dht/float32/8x64/copy"]}
    assert "FAILED: dht/float32/8x64/bplg: the program ended here" in tool("tables", run, status=1)


def test_large_unaligned_batches_have_a_target_and_small_or_modelled_cases_meet_none(tool):
    times = {"tridiagonal_halo/float32/65536x129": 0.7, "tridiagonal_halo/float32/2048x129": 0.1}
    times |= {"tridiagonal_interleaved-odd/float64/65537x513": 0.9, "fft-small/complex64/1x64": 0.1}
    run = run_of({f"{name}/bplg": 1 for name in times} | {f"{name}/copy": times[name] for name in times})
    run["cases"] += [
        {"name": f"fft/complex64/8x64/{name}", "modelled_seconds": 1} for name in ("bplg", "copy")
    ]
    output = tool("tables", run, "--targets")
    assert row(output, "With 65,537")[:2] == ["2", "0.70×, at tridiagonal_halo/float32/65536x129"]
    assert row(output, "The same up to 4096")[-1] == "not measured"


def from_python(tmp_path, *options, before="", status=0):
    """Runs the benchmark after the statements `before`, and gives its cases by name."""
    program = (
        f"import sys; sys.path.insert(0, {str(ROOT / 'bench')!r}); import bplg, from_python, numpy, time"
    )
    path = tmp_path / "python.json"
    source = f"{program}\n{before}\nsys.exit(from_python.main())"
    run_python("-c", source, "--json", path, *options, status=status)
    return {case.pop("name"): case for case in json.loads(path.read_text())["cases"]}


@pytest.fixture(scope="module")
def checked_calls(tmp_path_factory):
    return from_python(tmp_path_factory.mktemp("checked"), "--check")


def test_every_call_from_python_is_right_and_has_a_peer_and_checking_times_none(checked_calls):
    assert all(case == {} for case in checked_calls.values())
    problems = [name.rsplit("/", 1)[0] for name in checked_calls]
    assert "python-solve_pivots/float32/256" in problems
    assert all(f"{problem}/bplg" in checked_calls and problems.count(problem) > 1 for problem in problems)


@pytest.mark.parametrize("result", ["-numpy.sort(-x)", "numpy.sort(x).astype(float)", "x * numpy.nan"])
def test_a_wrong_call_from_python_fails_and_gets_no_time(tmp_path, result):
    cases = from_python(
        tmp_path, "--filter=sort/float32/1024x", before=f"bplg.sort = lambda x: {result}", status=1
    )
    assert list(cases["python-sort/float32/1024x1024/bplg"]) == ["failure"]
    assert cases["python-sort/float32/1024x1024/numpy.sort"] == {}


def test_each_library_gets_the_time_of_one_of_its_own_calls(tmp_path):
    clock = """
now, cumsum = [0], numpy.cumsum
def lasting(seconds):
    def call(x, axis=-1):
        now[0] += seconds
        return cumsum(x, axis)
    return call
bplg.scan, numpy.cumsum, time.perf_counter = lasting(3e-4), lasting(1e-5), lambda: now[0]
"""
    cases = from_python(tmp_path, "--filter=scan-small/float64", "--seconds=0.01", before=clock)
    assert [case["seconds"] for case in cases.values()] == pytest.approx([3e-4, 1e-5])


# One case or more for each row of the page.
PAGE_CASES = {
    "fftw": "fft 4x256, fft 4x1024, fft-memory 4x64, fft-single 1x16, fft-single 1x4096, convolve 4x128"
    ", poisson_walls 8x8x8, poisson_duct 8x8x8, poisson_channel 8x8x8",
    "mkl": "fft 4x256, rfft 4x256",
    "ducc0": "dct2 4x256",
    "lapack": "tridiagonal 4x64, tridiagonal_pivots 4x64, tridiagonal_pivots 1x64, pentadiagonal 4x64"
    ", one_matrix_few_rows 64x2",
    "mkl_dtsvb": "tridiagonal 4x64",
    "loop": "recurrence 4x64, one_matrix 1x16x16, one_matrix 16x16x1, one_matrix_periodic 1x16x16"
    ", one_matrix_periodic 16x16x1",
    "bplg_two_threads": "fft-threads 4x64",
}


@pytest.fixture
def runs(checked_calls):
    """What scripts/bench --publish leaves, with bplg twice as fast as each peer."""
    times = {}
    for library, problems in PAGE_CASES.items():
        for family, shape in map(str.split, problems.split(", ")):
            for precision in "float32", "float64":
                times |= {
                    f"{family}/{precision}/{shape}/bplg": 1,
                    f"{family}/{precision}/{shape}/{library}": 2,
                }
    return {
        "cpu": run_of(times) | {"machine": "a chip, avx2, g++; fftw-3-sse2-avx-avx2; MKL 1"},
        "python": run_of({name: 1 if name.endswith("/bplg") else 2 for name in checked_calls}),
        "planning": run_of(
            {"plan-new-fft/complex64/1x8/bplg": 0.7, "plan-cached-fft/complex64/1x8/bplg": 3e-3}
        ),
    }


@pytest.fixture
def page(tmp_path):
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs" / "performance.md", tmp_path / "docs")
    return tmp_path / "docs" / "performance.md"


def publish(runs, page, status=0):
    results = page.parents[1] / "results"
    results.mkdir()
    (results / "machine.txt").write_text("two cores\nNVRTC 1.0\n")
    for name, run in runs.items():
        (results / f"{name}.json").write_text(json.dumps(run))
    return run_python(ROOT / "bench" / "publish.py", results, "--docs", page.parent, status=status)


def parts(page):
    pieces = re.split(r"<!-- ([a-z0-9 ]+) -->\n(.*?)<!-- end -->", page.read_text(), flags=re.DOTALL)
    return pieces[::3], dict(zip(pieces[1::3], pieces[2::3]))


def set_time(run, name, seconds):
    run["cases"] = [case for case in run["cases"] if case["name"] != name] + [
        {"name": name, "seconds": seconds}
    ]


def test_publishing_rewrites_every_table_and_plot_and_no_prose(runs, page):
    prose, before = parts(page)
    publish(runs, page)
    same_prose, after = parts(page)
    assert same_prose == prose
    assert {name for name in after if after[name] == before[name]} == {
        "gpu measured",
        "opencl",
        "images",
        "gpu images",
        "training",
        "operators",
        "interfaces",
    }
    assert row(after["summary"], "Real FFT batch") == ["2.0", "2.0"]
    assert after["losses"] == "Nowhere.\n"
    assert not re.search(r"target|verdict|missed", page.read_text(), re.IGNORECASE)
    images = re.findall(r"!\[.*?\]\((.*?)\)", page.read_text(), re.DOTALL)
    assert sorted(images) == sorted(path.name for path in page.parent.glob("*.png"))


def test_the_page_shows_each_loss_against_the_fastest_peer(runs, page):
    set_time(runs["cpu"], "fft/float64/4x256/mkl", 0.125)
    set_time(runs["cpu"], "rfft/float64/4x256/mkl", 0.97)  # a tie
    set_time(runs["cpu"], "tridiagonal/float32/4x64/bplg_thomas", 0.1)  # no peer
    set_time(runs["cpu"], "novel/float32/4x64/bplg", 4)  # in no row of the summary
    set_time(runs["cpu"], "novel/float32/4x64/fftw", 1)
    set_time(runs["python"], "python-solve_shared/float32/256x256/NumPy loop", 0.5)
    publish(runs, page)
    _, after = parts(page)
    assert row(after["summary"], "FFT batch, in cache") == ["2.0", "**0.50**"]
    assert row(after["python"], "… shared matrix")[2:4] == ["**0.50**", "2.0"]
    assert row(after["transforms"], "FFT batch, double")[1] == "**0.12**"
    assert row(after["losses"], "C++: FFT batch, in cache") == ["1/4", "0.12", "MKL", "float64, 4×256"]
    assert row(after["losses"], "Python: Solve with a shared")[:3] == ["1/4", "0.50", "NumPy loop"]
    assert row(after["losses"], "`novel`")[1] == "0.25"
    assert len(after["losses"].splitlines()) == 2 + 3


def assert_refused(runs, page, reason):
    before = page.read_text()
    assert reason in publish(runs, page, status=1)
    assert page.read_text() == before
    assert list(page.parent.iterdir()) == [page]


@pytest.mark.parametrize(
    ("run", "cases", "reason"),
    [
        *(("cpu", f"/{peer}$", f"without {peer}") for peer in ("fftw", "mkl", "ducc0", "lapack")),
        ("cpu", "^fft-memory/float64", "out of cache"),
        ("python", "sort", "Sort"),
        ("planning", "cached", "making a GPU plan"),
    ],
)
def test_runs_that_lack_a_peer_or_a_row_are_not_published(runs, page, run, cases, reason):
    runs[run]["cases"] = [case for case in runs[run]["cases"] if not re.search(cases, case["name"])]
    assert_refused(runs, page, reason)


@pytest.mark.parametrize(("ours", "fftw"), [("avx2", "sse2-avx"), ("avx512", "sse2-avx-avx2-avx2_128")])
def test_an_fftw_with_narrower_instructions_than_ours_is_not_published(runs, page, ours, fftw):
    runs["cpu"]["machine"] = f"a chip, {ours}, g++; fftw-3.3.10-{fftw}; MKL 1"
    assert_refused(runs, page, f"bplg ran with {ours}")


def test_a_run_with_a_wrong_result_is_not_published(runs, page):
    runs["python"]["cases"].append({"name": "python-fft/float32/8/bplg", "failure": "wrong result"})
    assert_refused(runs, page, "wrong result")


def test_a_page_that_has_lost_a_block_is_not_published(runs, page):
    page.write_text(page.read_text().replace("<!-- losses -->", ""))
    assert_refused(runs, page, "no block <!-- losses -->")


def test_of_a_gpu_report_only_the_gpu_is_published_and_as_plain_ratios(tool, page):
    _, before = parts(page)
    novel = {"novel/float32/8x64/bplg": 1, "novel/float32/8x64/cub": 0.002}
    tool("publish", {"benchmarks": [run_of(CPU), run_of(GPU | novel)]}, "--docs", page.parent)
    _, after = parts(page)
    assert {name for name in after if after[name] != before[name]} == {"gpu measured"}
    assert row(after["gpu measured"], "FFT, powers") == ["cuFFT", "1.2 (**0.90**)", "30%"]
    assert row(after["gpu measured"], "… interleaved") == ["cuSPARSE", "3.0", ""]
    assert row(after["gpu measured"], "`novel`") == ["CUB", "**0.002**", ""]


def test_a_report_from_the_simulator_is_not_published_as_measured(tool, page):
    model = {"name": "sort/float32/8x1024/bplg", "modelled_seconds": 4e-3, "modelled_copy_seconds": 1e-3}
    report = {"benchmarks": [{"machine": "a simulator", "cases": [model]}, run_of(CPU)]}
    assert "no time that was measured on a GPU" in tool("publish", report, "--docs", page.parent, status=1)


def test_a_run_through_opencl_is_published_against_the_faster_method_of_each_peer(tool, page):
    seconds = {"bplg": 2e-3, "vkfft": 4e-3, "vkfft_cbs": 3e-3, "clfft_cbs": 1e-3}
    times = {f"fft-opencl/complex64/8x64/{library}": each for library, each in seconds.items()}
    times["plan-fft-opencl/complex64/8x64/bplg"] = 0.6
    tool("publish", run_of(times), "--docs", page.parent)
    block = parts(page)[1]["opencl"]
    assert [row(block, title) for title in ("Against VkFFT", "Against clFFT")] == [["1.5"], ["**0.50**"]]
    assert "0.6 s" in block
    del times["fft-opencl/complex64/8x64/clfft_cbs"]
    assert "without clFFT" in tool("publish", run_of(times), "--docs", page.parent, status=1)


def test_runs_of_images_are_published_by_where_they_ran(tool, page):
    on_cpu = {"image-median3/uint8/8x8/bplg": 2e-3, "image-median3/uint8/8x8/opencv": 1e-3}
    seconds = {"bplg": 1e-3, "npp": 3e-3, "image_copy": 1e-4}
    on_gpu = {f"gpu-image-erode9/float32/8x8/{library}": each for library, each in seconds.items()}
    tool("publish", {"benchmarks": [run_of(on_cpu), run_of(on_gpu)]}, "--docs", page.parent)
    _, after = parts(page)
    assert row(after["images"], "Median, 3 × 3")[0] == "uint8: 2.0 ms, OpenCV **0.50**"
    assert row(after["gpu images"], "Erosion, 9 × 9")[0] == "float32: 1.0 ms, NPP 3.0"


def test_a_run_of_training_is_published_alone(tool, page):
    times = {"training-dct/float32/4x8/bplg": 1e-3, "training-dct/float32/4x8/torch.fft": 4e-3}
    tool("publish", run_of(times), "--docs", page.parent)
    assert row(parts(page)[1]["training"], "DCT") == ["4 × 8", "1.0 ms", "`torch.fft`", "4.0"]


def test_a_run_of_operators_is_published_alone(tool, page):
    times = {"operator-layer/float32/4x8/bplg": 1e-3, "operator-layer/float32/4x8/c++": 1e-3}
    times |= {f"operator-{kind}_layer/float32/1x8/bplg": 2e-3 for kind in ("first", "cached", "small")}
    times |= {"operator-welch/float32/900x256/bplg": 1e-3, "operator-welch/float32/900x256/scipy": 5e-3}
    tool("publish", run_of(times), "--docs", page.parent)
    block = parts(page)[1]["operators"]
    assert row(block, "Layer")[:4] == ["4 × 8", "1.0 ms", "1.0", "2.0 ms"]
    assert row(block, "`welch`")[:3] == ["256", "1.0 ms", "5.0"]
