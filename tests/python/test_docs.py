"""The Python and the command lines in the manual run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import stand_ins
from conftest import BUILD
from support import ROOT

BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
MANUAL = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if BLOCK.search(page.read_text())]


def blocks_of(page, on_gpu):
    """Each is compiled at its own line of the page, so that a failure points there."""
    text = page.read_text()
    for block in BLOCK.finditer(text):
        if bool(re.search("cuda|cupy", block[1])) == on_gpu:
            yield compile("\n" * text.count("\n", 0, block.start(1)) + block[1], page, "exec")


def test_the_page_on_python_is_among_those_that_are_run():
    assert ROOT / "docs" / "python.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_of_a_page_runs(page, request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks_of(page, on_gpu=False):
        exec(block, names)
    for block in blocks_of(page, on_gpu=True):
        gpu = stand_ins.Gpu(request.getfixturevalue("simulator"))
        monkeypatch.setitem(sys.modules, "cupy", stand_ins.cupy(gpu))
        exec(block, names)
        gpu.close()


def test_the_command_lines_run(gpu, tmp_path):
    """But for tuning, which takes minutes, and what needs its file."""
    if not (BUILD / "bin" / "bplg").exists():
        pytest.skip("the command-line tool is not built")
    for name in ("signal", "image", "diagonal", "b", "in"):
        np.save(tmp_path / name, np.full((16, 16), 4, np.float32))
    shell = "".join(re.findall(r"^```sh\n(.*?)^```", "".join(map(Path.read_text, MANUAL)), re.S | re.M))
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


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", prose_of(page))
    for name, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), f"{name} is missing"
        assert not anchor or anchor in anchors_of(target), f"{target.name} has no heading {anchor}"
