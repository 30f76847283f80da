"""The Python and the command lines in the manual run, its links lead somewhere, and its site builds."""

import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
import stand_ins
from conftest import BUILD
from support import ROOT

import bplg

sys.path.append(str(ROOT / "tests" / "docs"))
import manual  # noqa: E402

WITH_PYTHON = [page for page in manual.PAGES if manual.blocks_of(page, "python")]
# Triton, which PyTorch imports when it first needs it, crashes if PoCL's LLVM is already loaded.
WITH_PYTHON.sort(key=lambda page: any("opencl" in each.code for each in manual.blocks_of(page, "python")))


def name_of(page):
    return str(page.relative_to(ROOT))


def test_the_tutorial_is_among_the_pages_that_are_run():
    assert ROOT / "docs" / "tutorial.md" in WITH_PYTHON


def test_a_promised_output_must_match_but_for_its_dots():
    assert manual.agrees("error 1e-7 \nok\n", "error …\nok\n")
    assert not manual.agrees("error 1e-7\nwrong\n", "error …\nok\n")


@pytest.mark.parametrize("page", WITH_PYTHON, ids=name_of)
def test_each_block_of_python_runs_alone_and_prints_what_the_page_says(
    page, request, monkeypatch, tmp_path, capsys
):
    monkeypatch.chdir(tmp_path)
    for block in manual.blocks_of(page, "python"):
        # At its own line of the page, so that a failure points there.
        code = compile("\n" * (block.line - 1) + block.code, page, "exec")
        if "cupy" in block.code:
            gpu = stand_ins.Gpu(request.getfixturevalue("simulator"))
            request.addfinalizer(gpu.close)
            monkeypatch.setitem(sys.modules, "cupy", stand_ins.cupy(gpu))
        if "opencl" in block.code and os.environ.get("BPLG_TEST_OPENCL") != "1":
            pytest.skip("BPLG_TEST_OPENCL=1 runs it")
        exec(code, {})
        printed = capsys.readouterr().out
        assert manual.agrees(printed, block.output), printed


def test_the_command_lines_run(gpu, tmp_path):
    """But for tuning, which takes minutes, and what needs its file."""
    if not (BUILD / "bin" / "bplg").exists():
        pytest.skip("the command-line tool is not built")
    for name in ("signal", "image", "diagonal", "b", "in"):
        np.save(tmp_path / name, np.full((16, 16), 4, np.float32))
    shell = "".join(block.code for page in manual.PAGES for block in manual.blocks_of(page, "sh"))
    lines = re.findall(r"^(?:BPLG_CUDA_DRIVER=\S+ )?(?:build/bin/)?bplg (?!tune|.*--config)(.*)", shell, re.M)
    assert len(lines) >= 5
    for line in lines:
        command = [BUILD / "bin" / "bplg", *shlex.split(line, comments=True)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, f"bplg {line}: {result.stderr}"


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", manual.PAGES, ids=name_of)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", prose_of(page))
    for name, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), f"{name} is missing"
        assert not anchor or anchor in anchors_of(target), f"{target.name} has no heading {anchor}"


def test_the_generated_reference_is_up_to_date():
    subprocess.run([sys.executable, "-B", ROOT / "scripts/manual/generate.py", "--check"], check=True)


def test_the_reference_has_a_heading_or_a_signature_for_each_name_of_the_first_release():
    cpp = "".join(page.read_text() for page in ROOT.glob("docs/reference/cpp/*.md"))
    program = "".join(source.read_text() for source in ROOT.glob("tests/compatibility/*.[ch]*"))
    names = set(re.findall(r"\bbplg::(?:reference::)?(\w+)", program))
    assert len(names) > 100
    assert {name for name in names if not re.search(rf"\b{name}\b", cpp)} == set()

    python = (ROOT / "docs/reference/python-api.md").read_text()
    for module in (bplg, bplg.fft):
        for name in set(module.__all__) - {"__version__"}:
            assert re.search(rf"^(class |## `)?{module.__name__}\.{name}\b", python, re.M), name


def test_the_site_builds_without_a_warning_and_leads_to_every_page(tmp_path):
    """Sphinx warns of a page that the README's table does not lead to."""
    options = ["--quiet", "--fail-on-warning", "--conf-dir", ROOT / "scripts/manual"]
    subprocess.run([sys.executable, "-B", "-m", "sphinx", *options, ROOT, tmp_path], check=True)
    start = (tmp_path / "index.html").read_text()
    for page in manual.PAGES:
        assert f'href="{page.relative_to(ROOT).with_suffix(".html")}"' in start or page.parent == ROOT, page
