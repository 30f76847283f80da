"""Programs that were written for FFTW, with FFTW and with libbplg_fftw. CMake gives their paths."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

LIBRARY = os.environ["BPLG_FFTW_LIBRARY"]
PROGRAMS = Path(os.environ["BPLG_FFTW_PROGRAMS"])
PLANNED = "bplg_fftw: planned: "


def program(name):
    if not (PROGRAMS / name).exists():
        pytest.skip("this build has no Fortran, or FFTW has none")
    return PROGRAMS / name


def run(*command, preload=False):
    """Returns the output, and the plans that bplg made."""
    variables = {**os.environ, "BPLG_FFTW_LOG": "1", **({"LD_PRELOAD": LIBRARY} if preload else {})}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    ours = [line for line in done.stderr.splitlines() if "bplg" in line or "different size" in line]
    assert all(line.startswith(PLANNED) for line in ours), ours
    return done.stdout, [line.removeprefix(PLANNED) for line in ours]


def with_each(name, way, *arguments):
    """The program's output with FFTW and with bplg, and bplg's plans."""
    theirs, no_plans = run(program(f"{name}_on_fftw"), *arguments)
    assert no_plans == []
    preload = way == "preloaded"
    return theirs, *run(program(f"{name}_on_{'fftw' if preload else 'bplg'}"), *arguments, preload=preload)


def rows_of(output):
    return {name: np.array(values, float) for name, *values in map(str.split, output.splitlines())}


@pytest.mark.parametrize("way", ["linked", "preloaded"])
@pytest.mark.parametrize(("precision", "tolerance"), [("double", 2e-15), ("single", 1e-6)])
def test_the_legacy_fortran_entries_do_what_fftws_do(way, precision, tolerance):
    theirs, ours, plans = with_each(f"legacy_{precision}", way)
    theirs, ours = rows_of(theirs), rows_of(ours)
    assert len(plans) == 27
    assert ours.keys() == theirs.keys()
    for name, expected in theirs.items():
        assert np.linalg.norm(ours[name] - expected) <= tolerance * np.linalg.norm(expected), name


@pytest.mark.parametrize("way", ["linked", "preloaded"])
@pytest.mark.parametrize("cells", ["32", "21"])
def test_the_pressure_is_the_same_with_either_library(way, cells):
    *outputs, plans = with_each("pressure", way, cells)
    theirs, ours = (np.array(re.search("pressure:(.*)", each)[1].split(), float) for each in outputs)
    assert len(plans) == 2
    np.testing.assert_allclose(ours, theirs, rtol=1e-9)


@pytest.mark.parametrize(("value", "words"), [("2", "on 2 threads"), ("0", "one thread will be used")])
def test_bplg_threads_is_used_or_reported_and_the_answer_is_right(value, words):
    variables = {**os.environ, "BPLG_FFTW_LOG": "1", "BPLG_THREADS": value}
    done = subprocess.run(
        program("pressure_on_bplg"), env=variables, capture_output=True, text=True, check=True
    )
    assert words in done.stderr


def test_fftws_wisdom_is_still_good_after_a_program_has_exported_over_it(tmp_path):
    file = tmp_path / "wisdom"
    assert run(program("wisdom_on_fftw"), file)[0].split() == ["known", "F"]
    assert len(run(program("wisdom_on_bplg"), file)[1]) == 2
    assert run(program("wisdom_on_fftw"), file)[0].split() == ["known", "T"]


def test_it_has_every_public_symbol_of_fftw():
    """One that it lacked would, under LD_PRELOAD, take bplg's plan to FFTW."""

    def exported(library):
        listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
        return {line.split()[-1] for line in listing.splitlines()}

    header = subprocess.check_output(["cpp", os.environ["BPLG_FFTW_HEADER"]], text=True)
    theirs = set().union(*map(exported, os.environ["BPLG_FFTW_ORIGINALS"].split(":")))
    public = {name for name in theirs if re.match("[ds]fftw_", name) or re.search(rf"\b{name}\b", header)}
    assert {"fftwf_plan_guru64_r2r", "fftw_init_threads", "fftw_version"} <= public
    assert public - exported(LIBRARY) == set()


def octave(script):
    if os.environ.get("BPLG_TEST_FULL") != "1" or not shutil.which("octave-cli"):
        pytest.skip("BPLG_TEST_FULL=1 runs it, where Octave is installed")
    return run("octave-cli", "--no-init-file", "--eval", script, preload=True)


@pytest.mark.parametrize("function", ["fft", "fft2", "fftconv", "fftfilt", "freqz", "interpft"])
def test_octave_passes_its_own_tests(function):
    output, plans = octave(f"""
        addpath(fullfile(__octave_config_info__("octtestsdir"), "libinterp", "corefcn"));
        file = file_in_loadpath({{"{function}.cc-tst", "{function}.m"}});
        [passed, total] = test(file, "quiet", stdout);
        printf("passed %d of %d", passed, total);
    """)
    passed, total = map(int, re.search(r"passed (\d+) of (\d+)", output).groups())
    assert passed == total > 0, output
    assert plans


def test_octaves_fftn_agrees_with_the_matrix_of_the_dft():
    """Octave 7 has no test of its own for fftn."""
    _, plans = octave("""
        randn("state", 1);
        dft = @(n) exp(-2i * pi * mod((0:n-1)' * (0:n-1), n) / n);
        matrix = kron(dft(5), dft(7), dft(6));
        for type = {"double", "single"}
          for x = {randn(6, 7, 5), complex(randn(6, 7, 5), randn(6, 7, 5))}
            given = cast(x{1}, type{1});
            expected = matrix * double(given(:));
            assert(norm(fftn(given)(:) - expected) < 8 * eps(type{1}) * norm(expected));
            assert(norm(ifftn(fftn(given))(:) - given(:)) < 8 * eps(type{1}) * norm(given(:)));
          end
        end
    """)
    for family in ("dft", "backward dft", "dft_r2c"):
        for precision in ("float32", "float64"):
            assert any(plan.startswith(f"{family} in {precision}, lengths (5, 7, 6)") for plan in plans), (
                plans
            )
