"""The Python in the manual runs, and its assertions hold."""

import re
import sys

import pytest
import stand_ins
from support import ROOT

BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page for page in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text())
]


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
