"""The programs that train: the examples, the benchmark, and the GPU report's checks, all on the CPU."""

import importlib.util
import re

import pytest
from support import FULL, ROOT, run_python

pytestmark = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ["torch", "jax"])), reason="scripts/test installs PyTorch and JAX"
)
only_in_full = pytest.mark.skipif(not FULL, reason="scripts/test --full runs it")


@pytest.mark.parametrize("options", [(), pytest.param(["--compile"], marks=only_in_full)])
def test_the_long_convolution_learns_the_echoes(options):
    output = run_python(ROOT / "examples" / "long_convolution.py", *options, OMP_NUM_THREADS="1")
    losses = [float(text) for text in re.findall(r"loss at step \d+: (\S+)", output)]
    assert losses[-1] < losses[0] / 30
    assert "delays learnt: 0 300 700" in output


def test_the_diffusivities_are_recovered():
    found = run_python(ROOT / "examples" / "diffusivity.py").partition("recovered:")[2].split()
    assert [float(text) for text in found] == pytest.approx([0.5, 2, 1, 0.25], rel=0.02)


@only_in_full
def test_the_benchmark_agrees_with_the_frameworks_own_functions():
    assert run_python(ROOT / "bench" / "training.py", "--check").count("bplg: right") >= 5


@only_in_full
@pytest.mark.parametrize("check", ["torch 1/4", "torch compile", "jax 1/4"])
def test_the_reports_checks_pass(check):
    run_python(ROOT / "scripts" / "report" / "gradients.py", *check.split(), "cpu")
