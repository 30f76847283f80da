"""The GPU report's rows for CuPy and PyTorch: its checks, on a stand-in, and its way of skipping."""

import contextlib
import runpy
import sys

import pytest
import stand_ins
from support import ROOT, run_python

SCRIPT = ROOT / "scripts" / "report" / "frameworks.py"


def test_the_checks_pass_a_sound_exchange_and_fail_a_faulty_one(simulator, monkeypatch):
    script, gpu = runpy.run_path(SCRIPT), stand_ins.Gpu(simulator)
    monkeypatch.setitem(sys.modules, "cupy", stand_ins.cupy(gpu))
    sound = {
        "upload": sys.modules["cupy"].asarray,
        "download": lambda x: x.to_host(),
        "own_stream": contextlib.nullcontext,
        "wait": gpu.wait,
        "allocated_bytes": lambda: sum(size for _, size in gpu.allocations),
        "fft": None,
    }
    assert script["check"](script["Framework"](**sound), (16, 16)).shape == (16, 16)
    for fault, words in (
        ({"download": lambda x: x.to_host().conj()}, "relative error"),
        ({"allocated_bytes": lambda: 0}, "allocator"),
    ):
        with pytest.raises(SystemExit, match=words):
            script["check"](script["Framework"](**sound | fault), (16, 16))
    gpu.close()


def test_a_framework_that_cannot_load_is_skipped_with_the_reason_and_gets_no_times(tmp_path):
    (tmp_path / "cupy.py").write_text("raise ImportError('no such\\ndriver')")
    output = run_python(SCRIPT, "cupy", tmp_path / "table.md", status=77, PYTHONPATH=str(tmp_path))
    assert output == "no such driver\n"
    assert not (tmp_path / "table.md").exists()
