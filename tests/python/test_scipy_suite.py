"""SciPy's own tests of scipy.fft, from its installed package, with bplg as the back end."""

import os
import re
from pathlib import Path

import pytest
from support import FULL, run_python


@pytest.mark.skipif(not FULL, reason="long; scripts/test --full runs it")
def test_scipys_own_tests_pass_on_our_back_end(tmp_path):
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(Path(__file__).parent)])
    options = ["-q", "-p", "scipy_plugin", "-p", "no:cacheprovider", "--pyargs", "scipy.fft"]
    output = run_python("-m", "pytest", *options, cwd=tmp_path, PYTHONPATH=path)
    print(*output.splitlines()[-2:], sep="\n")
    assert int(re.search(r"bplg answered (\d+) calls", output)[1]) > 10_000
