"""The GPU report as a user runs it, on the simulator and on a mock of a GPU node."""

import json
import os
import re
import runpy
import signal
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import mock_node
import numpy as np
import pytest
from conftest import BUILD
from support import ROOT, shared_data

CUT = "CUT SHORT"


@pytest.fixture
def bundle(simulator, tmp_path):
    return mock_node.Bundle(tmp_path)


@pytest.fixture(scope="module")
def faulty_tests(tmp_path_factory):
    program = tmp_path_factory.mktemp("programs") / "test_mock"
    return mock_node.compile_to(program, mock_node.TESTS, "-lgtest_main", "-lgtest", "-pthread")


def cells(markdown, first):
    """The row that starts so, by the titles of its table."""
    (table,) = [part for part in markdown.split("\n\n") if f"\n| {first} " in part]
    header, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return next(dict(zip(header, row)) for row in rows if row[0] == first)


def test_without_a_gpu_it_says_so_and_finds_the_mains_hum_on_the_simulator(bundle):
    (bundle.folder / "data" / "ecg.npy").symlink_to(shared_data("ecg.npy"))
    output = bundle.report("--only=ecg")
    for text in (output, bundle.markdown):
        assert "SIMULATOR, because this machine has no GPU" in text
        assert "fft on cuda:0" in text and "within the limit" in text
        assert "is 17,996 (59.99 Hz), of magnitude 481.09: the known answer" in text
    assert bundle.json["simulated"] and bundle.json["passed"]


def test_another_answer_is_a_failure_and_no_recording_a_skip(bundle):
    assert "skipped: the bundle has no data/ecg.npy" in bundle.report("--only=ecg")
    hum = np.cos(2 * np.pi * 17_996 * np.arange(108_000) / 108_000) / 54_000 * 481.2
    np.save(bundle.folder / "data" / "ecg.npy", hum.astype(np.float32))
    assert "magnitude 481.20, but the known answer" in bundle.report("--only=ecg", status=1)
    assert bundle.verdicts("The electrocardiogram") == {
        "bplg fft --check": "passed",
        "the mains hum": "FAILED",
    }


def test_the_opencl_phase_tries_the_nodes_driver_and_says_why_it_cannot(bundle, tmp_path):
    output = bundle.report("--only=opencl", OCL_ICD_VENDORS=str(bundle.tools))
    assert "OpenCL: skipped" in output and "no OpenCL platform" in bundle.markdown
    oclgrind = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
    if not oclgrind.exists():
        pytest.skip("Oclgrind is not installed")
    (bundle.folder / "data" / "ecg.npy").symlink_to(shared_data("ecg.npy"))
    bundle.add_program(BUILD / "bin" / "test_faults")
    bundle.report("--only=opencl", OCL_ICD_VENDORS=str(oclgrind))
    assert "fft on opencl:0" in bundle.markdown and "481.09: the known answer" in bundle.markdown
    assert set(bundle.verdicts("OpenCL").values()) == {"passed"}

    (bundle.tools / "clang-19").write_text("#!/bin/sh\necho clang version 14.0.6")
    (bundle.tools / "clang-19").chmod(0o755)
    bundle.report("--only=opencl", OCL_ICD_VENDORS=str(oclgrind), BPLG_CACHE_DIR=str(tmp_path / "empty"))
    assert set(bundle.verdicts("OpenCL").values()) == {"skipped"}


def test_a_broken_gpu_fails_and_only_an_option_puts_the_simulator_in_its_place(bundle):
    bundle.add_gpu()
    assert "This is a real GPU" in bundle.report("--only=ecg")
    output = bundle.report(status=1, BPLG_SIM_DEVICES="0")
    for text in (output, bundle.markdown):
        assert "no GPU that works" in text and "CUDA_ERROR_NO_DEVICE" in text and "SIMULATOR" not in text
    assert "SIMULATOR, as --simulator asks" in bundle.report("--only=ecg", "--simulator")


def test_a_card_or_its_device_file_shows_a_gpu_that_has_no_driver(simulator, tmp_path):
    signs_of_a_gpu = runpy.run_path(ROOT / "scripts" / "report" / "node.py")["signs_of_a_gpu"]
    card = tmp_path / "sys" / "bus" / "pci" / "devices" / "0000:17:00.0"
    card.mkdir(parents=True)
    (card / "class").write_text("0x030200\n")
    for vendor, sign in (("0x8086\n", ""), ("0x10de\n", "an NVIDIA card at 0000:17:00.0")):
        (card / "vendor").write_text(vendor)
        assert signs_of_a_gpu(tmp_path) == sign
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev" / "nvidia0").touch()
    assert signs_of_a_gpu(tmp_path).endswith("dev/nvidia0")


def test_each_failure_has_its_name_and_text_and_hides_no_other_test(bundle, faulty_tests):
    bundle.add_program(faulty_tests)
    bundle.report("--only=cpu-tests,tests", status=1)
    verdicts = bundle.verdicts("test_mock")
    others = {name: verdict for name, verdict in verdicts.items() if verdict != "passed"}
    assert others == {"Faulty.Fails": "FAILED", "Faulty.Crashes": "FAILED", "Faulty.Skips": "skipped"}
    assert len(verdicts) == 8
    assert bundle.json["results"][-1]["name"] == "Sound.OnTheCpu"
    assert re.search(r"### test_mock: Faulty.Fails\n\n(    .*\n)*    bin 7 is wrong", bundle.markdown)
    assert "### test_mock: Faulty.Crashes\n\n    last words\n" in bundle.markdown
    assert bundle.files == ["logs.tar.gz", "report.json", "report.md"]
    with tarfile.open(bundle.out / "logs.tar.gz") as logs:
        assert any(b"bin 7 is wrong" in logs.extractfile(log).read() for log in logs)


def test_a_phase_that_is_cut_keeps_what_it_has_and_names_what_it_lacks(bundle, faulty_tests):
    bundle.add_program(faulty_tests)
    bundle.report("--only=tests,cpu-tests", "--seconds=6", status=1, HANG="1")
    verdicts = bundle.verdicts("test_mock")
    assert [verdicts[name] for name in ("Faulty.Passes", "Slow.MayHang", "Slow.FollowsAHang")] == [
        "passed",
        CUT,
        CUT,
    ]
    assert "- test_mock: `Slow.MayHang` (while it ran), `Slow.FollowsAHang`\n" in bundle.markdown
    assert bundle.json["phases_pending"] == [] and not bundle.json["passed"]


def test_a_fault_of_the_report_itself_costs_only_its_phase(bundle, faulty_tests):
    bundle.add_program(faulty_tests)
    bundle.report("--only=host,cpu-tests", status=1)  # this bundle lacks the benchmarks
    assert re.search(r"### The report: host\n\n(    .*\n)*.*bench_planning", bundle.markdown)
    assert bundle.verdicts("test_mock, on the CPU") == {"Sound.OnTheCpu": "passed"}


def test_the_report_is_on_disk_after_each_phase_and_after_an_interruption(bundle, faulty_tests):
    bundle.add_program(faulty_tests)
    command = [sys.executable, bundle.folder / "report", "--only=ecg,tests,cpu-tests", bundle.out]
    environment = os.environ | bundle.variables | {"HANG": "1"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as report:
        try:
            next(line for line in report.stdout if line.startswith("==> tests"))
            assert "The electrocardiogram" in bundle.markdown
            assert "did not end: tests, cpu-tests" in bundle.markdown and not bundle.json["passed"]
            time.sleep(0.5)
        finally:
            report.send_signal(signal.SIGTERM)
        assert report.wait(30) == 1
    assert CUT in bundle.verdicts("test_mock").values()
    assert bundle.json["phases_pending"] == ["cpu-tests"]


def test_a_flood_of_output_leaves_every_file_under_16_mib(bundle):
    flood = "import os, sys; os.write(1, b'first\\n' + os.urandom(17 << 20)); sys.exit('last')"
    bundle.add_script(bundle.folder / "bin" / "test_flood", flood)
    bundle.report("--only=tests", status=1)
    assert max(file.stat().st_size for file in bundle.out.iterdir()) < 16 << 20
    assert "    first\n" in bundle.markdown and "last\n    (exit status 1)" in bundle.markdown


def test_a_sanitizers_finding_fails_its_test_and_so_does_a_filter_that_matches_none(bundle, faulty_tests):
    bundle.add_program(faulty_tests)
    bundle.add_script(bundle.tools / "compute-sanitizer", mock_node.SANITIZER)
    assert "skipped: it needs a real GPU" in bundle.report("--only=sanitizer")
    bundle.add_gpu()
    (bundle.folder / "sanitized.txt").write_text(
        "memcheck,racecheck test_mock Slow.*\nmemcheck test_mock Gone.*\n"
    )
    bundle.report("--only=sanitizer", status=1)
    assert bundle.verdicts("memcheck on test_mock") == {
        "Slow.MayHang": "passed",
        "Slow.FollowsAHang": "passed",
    }
    assert bundle.verdicts("racecheck on test_mock") == {
        "Slow.MayHang": "FAILED",
        "Slow.FollowsAHang": "passed",
    }
    assert "Race reported between" in bundle.markdown
    assert "Gone.*\n\n    no test of test_mock matches" in bundle.markdown


def test_each_filter_of_the_sanitizers_sample_matches_a_test_and_each_tool_meets_the_solver(simulator):
    lines = (ROOT / "scripts" / "report" / "sanitized.txt").read_text().splitlines()
    covered = set()
    for tools, name, pattern in (line.split() for line in lines if not line.startswith("#")):
        program = max(BUILD.glob(f"bin/{name}_simulated"), default=BUILD / "bin" / name)
        command = [program, "--gtest_list_tests", f"--gtest_filter={pattern}"]
        listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert ":" not in pattern and re.search(r"^  \w", listing, re.MULTILINE), pattern
        covered |= {(tool, name) for tool in tools.split(",")}
    for name in ("test_tridiagonal", "test_tridiagonal_block", "test_transforms"):
        assert {(tool, name) for tool in ("memcheck", "racecheck", "synccheck")} <= covered


def test_the_simulator_gives_a_modelled_time_at_the_real_size_and_no_measured_one(bundle):
    bundle.add_program(BUILD / "bin" / "bench_gpu")
    bundle.report("--only=benchmarks,model", "--cases=^fft/complex64/[0-9]+x64/")
    assert bundle.verdicts("bench_gpu") == {
        f"fft/complex64/3x64/{name}": "passed" for name in ("bplg", "copy")
    }
    row = cells(bundle.markdown, "fft/complex64/1048576x64/bplg")
    assert list(row) == ["Case", "Modelled µs"]
    assert 1 <= float(row["Modelled µs"]) / (2**30 / 3e6) < 2  # 1 GiB moves at 3 TB/s
    assert not any("seconds" in case for run in bundle.json["benchmarks"] for case in run["cases"])
    bundle.report("--only=model", "--cases=nothing", status=1)
    assert "no case matches" in bundle.markdown


def test_a_gpu_takes_15_samples_and_restores_what_a_wheels_cusparse_solves_in_place(bundle, tmp_path):
    bundle.add_program(BUILD / "bin" / "bench_gpu")
    wheel = tmp_path / "site" / "nvidia" / "cu13" / "lib"
    mock_node.compile_to(
        wheel / "libcusparse.so.12", mock_node.CUSPARSE, "-shared", "-fPIC", bundle.add_gpu()
    )
    problem = "tridiagonal-small/float32/16x512"
    bundle.report(
        "--only=benchmarks",
        f"--cases=^{problem}/",
        CUDA_HOME=str(tmp_path),
        PYTHONPATH=str(tmp_path / "site"),
    )
    (run,) = bundle.json["benchmarks"]
    assert {case["name"]: case["samples"] for case in run["cases"]} == {
        f"{problem}/{library}": 15 for library in ("bplg", "cusparse_gtsv2StridedBatch", "copy")
    }
    assert all(case["call_seconds"] > 0 for case in run["cases"])


# Its times are made up. It dies in the second of three cases.
DYING_BENCHMARK = """
import json, sys
options = dict(word.partition("=")[::2] for word in sys.argv[1:])
if "--plan" in options: sys.exit()
cases = [{"name": f"fft/complex64/8x1024/{name}", "bytes": 12e6, "seconds": seconds}
         for name, seconds in (("bplg", 6e-6), ("cufft", None), ("copy", 3e-6))][int(options["--skip"]):]
if "--model" in options: cases = [{"name": cases[0]["name"], "modelled_seconds": 4e-6}]
done = next((i for i, case in enumerate(cases) if None in case.values()), len(cases))
run = {"machine": "mock", "cases": cases[:done], "unfinished": [case["name"] for case in cases[done:]]}
json.dump(run, open(options["--json"], "w"))
sys.exit("an illegal address" if run["unfinished"] else 0)
"""


def test_a_row_has_both_times_and_a_case_that_kills_the_program_costs_only_itself(bundle):
    bundle.add_gpu()
    bundle.add_script(bundle.folder / "bin" / "bench_gpu", DYING_BENCHMARK)
    bundle.report("--only=benchmarks,model", status=1, BPLG_JOBS="1")
    ours, copy = (cells(bundle.markdown, f"fft/complex64/8x1024/{name}") for name in ("bplg", "copy"))
    assert [ours[title] for title in ("Measured µs", "Modelled µs", "Measured over modelled", "GB/s")] == [
        "6.0",
        "4.0",
        "1.50",
        "2000",
    ]
    assert (copy["Modelled µs"], copy["Time over bplg's"]) == ("", "0.50")
    assert cells(bundle.markdown, "The same up to 4096, against a copy")["Verdict"] == "**missed**"
    assert "### bench_gpu: fft/complex64/8x1024/cufft\n\n    an illegal address" in bundle.markdown


def test_a_fault_of_the_driver_ends_the_benchmark_with_the_case_unfinished(bundle, tmp_path):
    command = [
        BUILD / "bin" / "bench_gpu",
        "--benchmark_filter=^fft-small/complex64/1x64/",
        "--json=run.json",
    ]
    hung = os.environ | {"BPLG_SIM_MAX_STEPS": "5"}
    assert subprocess.run(command, cwd=tmp_path, env=hung, capture_output=True).returncode == 1
    run = json.loads((tmp_path / "run.json").read_text())
    assert (run["cases"], len(run["unfinished"])) == ([], 2)
    subprocess.run([*command, "--skip=1"], cwd=tmp_path, env=hung, capture_output=True, check=True)
    run = json.loads((tmp_path / "run.json").read_text())
    assert [case["name"] for case in run["cases"]] == ["fft-small/complex64/1x64/copy"]


def test_nsight_computes_counts_stand_beside_the_simulators_for_the_same_grid(bundle):
    bundle.add_program(BUILD / "bin" / "bench_gpu")
    bundle.add_gpu()
    bundle.add_script(bundle.tools / "ncu", mock_node.NCU)
    case, script = "fft/complex64/1048576x64/bplg", bundle.folder / "counters.py"
    script.write_text(f"{script.read_text()}\nCASES = ({case!r},)\n")
    bundle.report("--only=counters", status=1, GRID="1")
    blocks = re.search(r"the GPU ran grids of \[1\] blocks, and the simulator of \[(\d+)\]", bundle.markdown)[
        1
    ]
    bundle.report("--only=counters", GRID=blocks)
    counts = {row["count"]: row for row in bundle.json["counters"]}
    assert {title: row["measured"] for title, row in counts.items()} == {
        "Warp instructions": 1e6,
        "Shared wavefronts": 2e6,
        "DRAM bytes": 2e6,
    }
    assert counts["DRAM bytes"]["simulated"] == pytest.approx(2**30, rel=0.01)
    assert cells(bundle.markdown, case)["Nsight Compute"] == "1,000,000"
    bundle.add_script(
        bundle.tools / "ncu", "exit('==ERROR== ERR_NVGPUCTRPERM - The user does not have permission')"
    )
    assert "skipped: this user may not read" in bundle.report("--only=counters")


def test_the_profiled_cases_exist_and_the_solver_is_among_the_first_to_be_timed(simulator, tmp_path):
    # With no memory each case fails at once, and is still named.
    command = [BUILD / "bin" / "bench_gpu", "--model", "--json=run.json"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"BPLG_SIM_MEMORY": "1"}, capture_output=True)
    names = [case["name"] for case in json.loads((tmp_path / "run.json").read_text())["cases"]]
    profiled = re.findall(r'"(\S+/bplg)"', (ROOT / "scripts" / "report" / "counters.py").read_text())
    assert len(profiled) == 5 and set(profiled) <= set(names)
    assert "tridiagonal/float32/65536x512/bplg" in names[:10]


def test_a_module_for_another_python_fails_on_a_gpu_and_is_skipped_on_the_simulator(bundle):
    (bundle.folder / "python").unlink()
    (bundle.folder / "python" / "bplg").mkdir(parents=True)
    (bundle.folder / "python" / "bplg" / "_core.cpython-38-x86_64-linux-gnu.so").touch()
    assert "skipped: this Python needs _core.cpython-3" in bundle.report("--only=python")
    bundle.add_gpu()
    assert "The Python module: FAILED" in bundle.report("--only=python", status=1)
    assert "but the bundle has _core.cpython-38" in bundle.markdown


def test_a_library_that_finds_no_gpu_fails_and_the_others_are_still_checked(bundle, tmp_path):
    bundle.add_gpu()
    (tmp_path / "cupy.py").write_text("raise RuntimeError('cudaErrorNoDevice')")
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules.update(torch=None, jax=None)")
    bundle.report("--only=python", status=1, PYTHONPATH=str(tmp_path))
    assert bundle.verdicts("Python with numpy") == dict.fromkeys(
        ("fft", "view", "solve", "operator"), "passed"
    )
    assert bundle.verdicts("Python with cupy") == dict.fromkeys(
        ("fft", "view", "solve", "operator", "graph"), "FAILED"
    )
    assert bundle.verdicts("Python with jax") == {"jax": "skipped"}
    assert "RuntimeError: cudaErrorNoDevice" in bundle.markdown


def test_each_check_of_gradients_is_run_where_its_library_is_installed(bundle, tmp_path):
    bundle.add_gpu()
    (tmp_path / "torch.py").write_text("raise RuntimeError('no CUDA GPUs are available')")
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules.update(jax=None)")
    bundle.report("--only=gradients", status=1, PYTHONPATH=str(tmp_path))
    checks = "1/4", "2/4", "3/4", "4/4", "compile", "graph"
    assert bundle.verdicts("Gradients in torch") == dict.fromkeys(checks, "FAILED")
    assert bundle.verdicts("Gradients in jax") == {"jax": "skipped"}
    assert "no CUDA GPUs are available" in bundle.markdown


def test_tuning_merges_entries_and_keeps_an_earlier_report(bundle):
    # The default heuristic must replace a policy that cannot run, so the tuner has an entry to write.
    entry = {
        "target": "sm_75",
        "operator": "fft",
        "type": "complex64",
        "length": 770,
        "policy": {"radices": [3]},
    }
    bundle.out.mkdir()
    (bundle.out / "tuned.json").write_text("// mine\n" + json.dumps({"version": 1, "entries": [entry]}))
    (bundle.out / "report.md").write_text("an earlier report")
    problems = "# a comment\n\n3 fft --length 770 --candidates 0\n1 fft --length 8 --candidates 0\n"
    (bundle.folder / "tuned.txt").write_text(problems)
    output = bundle.report("--simulator", "--tune=600")
    assert "1 entry written" in output and "fft complex64 8:" in output
    assert re.search(r'// mine.*"origin": "modelled"', (bundle.out / "tuned.json").read_text(), re.DOTALL)
    assert bundle.markdown == "an earlier report"
    assert bundle.files == ["report.md", "tuned.json", "tuning-logs.tar.gz"]
    (bundle.out / "tuned.json").write_text("{")
    assert re.search("tuning failed.*tuned.json", bundle.report("--simulator", "--tune", status=1))


def test_bad_options_are_refused_before_anything_runs(bundle):
    for option, words in (("--tune=soon", "whole seconds"), ("--only=ecg,tets", "no phase 'tets'")):
        assert words in bundle.report(option, status=2)
    assert not bundle.out.exists()
