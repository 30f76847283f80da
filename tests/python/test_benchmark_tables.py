"""The verdicts and tables that bench/ makes of a run, on runs whose times are made up."""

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
    assert row(output, "FFT in cache, float") == ["2", "2.00×", "≥ 1.0×", "met"]
    assert row(output, "Two threads") == ["1", "1.50×", "≥ 1.6×", "**missed**"]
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


@pytest.fixture
def page(tmp_path):
    shutil.copy(ROOT / "docs" / "performance.md", tmp_path)
    return tmp_path / "performance.md"


def parts(page):
    pieces = re.split(r"<!-- ([a-z0-9 ]+) -->\n(.*?)<!-- end -->", page.read_text(), flags=re.DOTALL)
    return pieces[::3], dict(zip(pieces[1::3], pieces[2::3]))


def test_publishing_rewrites_the_tables_that_were_measured_and_nothing_else(tool, page):
    prose, before = parts(page)
    tool("publish", run_of(CPU), "--docs", page.parent, "--no-plots")
    same_prose, after = parts(page)
    assert same_prose == prose
    changed = {name for name in after if after[name] != before[name]}
    assert changed == {"cpu machine", "cpu targets", "cpu lengths", "cpu losses"}
    assert row(after["cpu losses"], "FFT in cache, float") == ["128", "0.50× ducc0, at 128"]


@pytest.mark.parametrize(
    ("machine", "table"),
    [("a chip, avx512; fftw-avx2", "avx512 targets"), ("a chip, avx2; fftw-avx512", "cpu targets")],
)
def test_avx512_and_avx2_keep_their_own_figures(tool, page, machine, table):
    _, before = parts(page)
    tool("publish", run_of(CPU) | {"machine": machine}, "--docs", page.parent, "--no-plots")
    _, after = parts(page)
    assert {name for name in ("avx512 targets", "cpu targets") if after[name] != before[name]} == {table}


def test_of_a_gpu_report_only_the_gpu_is_published(tool, page):
    _, before = parts(page)
    tool("publish", {"benchmarks": [run_of(GPU), run_of(CPU)]}, "--docs", page.parent)
    _, after = parts(page)
    assert {name for name in after if after[name] != before[name]} == {"gpu targets"}


def test_a_run_with_a_wrong_result_is_not_published(tool, page):
    before, run = page.read_text(), run_of(CPU)
    run["cases"].append({"name": "fft/complex64/1x8/bplg", "failure": "wrong result"})
    assert "wrong result" in tool("publish", run, "--docs", page.parent, status=1)
    assert page.read_text() == before
