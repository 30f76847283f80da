"""The Python package under the node's Python: runs each check in a process of its own."""

import json
import os
import shutil

from findings import FAILED, PASSED, SKIPPED, Findings
from node import Node

MODULE = "The Python module"
# Only CuPy and PyTorch show their streams, and so can capture a graph.
CHECKS = {
    "numpy": ("fft", "view", "solve", "operator"),
    "cupy": ("fft", "view", "solve", "operator", "graph"),
    "torch": ("fft", "view", "solve", "operator", "graph"),
    "jax": ("fft", "view", "solve", "operator"),
}
PARTS = ("1/4", "2/4", "3/4", "4/4")  # of the cases, whose kernels are compiled at once
GRADIENTS = {"torch": (*PARTS, "compile", "graph"), "jax": PARTS}
TIMED = ("cupy", "torch", "jax")
PROBE = """
import importlib.util, sys, sysconfig
print(sysconfig.get_config_var("EXT_SUFFIX"), *filter(importlib.util.find_spec, sys.argv[1:]))
"""


def usable_libraries(node: Node, findings: Findings) -> list[str]:
    """Those that the node's Python has, provided that the bundle has a module for that Python."""
    if shutil.which(node.python) is None:
        findings.add(MODULE, node.python, FAILED, "PYTHON names no program")
        return []
    outcome = node.run("python-probe", [node.python, "-c", PROBE, *CHECKS])
    if outcome.status != 0:
        findings.add_outcome(MODULE, node.python, outcome)
        return []
    suffix, *installed = outcome.output.splitlines()[-1].split()
    wanted = f"_core{suffix}"
    built = sorted(file.name for file in (node.bundle / "python" / "bplg").glob("_core.*.so"))
    if wanted not in built:
        # A GPU is too rare to leave the checks out quietly.
        text = f"this Python needs {wanted}, but the bundle has {', '.join(built)}; see scripts/bundle --help"
        findings.add(MODULE, wanted, SKIPPED if node.simulated else FAILED, text)
        return []
    findings.add(MODULE, wanted, PASSED)
    usable = []
    for name in CHECKS:
        if node.simulated and name != "numpy":
            findings.add(f"Python with {name}", name, SKIPPED, "it needs a real GPU")
        elif name not in installed:
            findings.add(f"Python with {name}", name, SKIPPED, f"{node.python} does not have it")
        else:
            usable.append(name)
    return usable


def variables_for(node: Node) -> dict[str, str]:
    return {
        "PYTHONPATH": os.pathsep.join(
            filter(None, [str(node.bundle / "python"), os.environ.get("PYTHONPATH")])
        ),
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # else each process takes most of the GPU's memory
    }


def run_images(node: Node, findings: Findings) -> None:
    check = "The image toolbox"
    if "cupy" not in usable_libraries(node, Findings("", [])):  # the phase before reports on the module
        findings.add(check, "times", SKIPPED, "it needs a real GPU, and a Python with bplg's module and CuPy")
        return
    file = node.new_log("images", ".json")
    outcome = node.run(
        "images", [node.python, "-B", node.bundle / "gpu_images.py", file], variables_for(node)
    )
    if findings.add_outcome(check, "times", outcome):
        findings.runs["Images on the GPU"] = json.loads(file.read_text())


def run_gradients(node: Node, findings: Findings) -> None:
    def run(name: str, check: str) -> None:
        command = [node.python, "-B", node.bundle / "gradients.py", name, check]
        outcome = node.run(f"gradients-{name}-{check.partition('/')[0]}", command, variables_for(node))
        findings.add_outcome(f"Gradients in {name}", check, outcome)

    usable = usable_libraries(node, Findings("", []))
    for name in sorted(GRADIENTS.keys() - usable):
        findings.add(f"Gradients in {name}", name, SKIPPED, f"it needs a real GPU, and a Python with {name}")
    pairs = [(name, check) for name in usable for check in GRADIENTS.get(name, ())]
    node.in_parallel(lambda pair: run(*pair), pairs)


def run_frameworks(node: Node, findings: Findings) -> None:
    variables = variables_for(node)

    def run(name: str, check: str, *arguments: object) -> bool:
        command = [node.python, "-B", node.bundle / "frameworks.py", name, check, *arguments]
        outcome = node.run(f"python-{name}-{check}", command, variables)
        return findings.add_outcome(f"Python with {name}", check, outcome)

    pairs = [(name, check) for name in usable_libraries(node, findings) for check in CHECKS[name]]
    passed = dict(zip(pairs, node.in_parallel(lambda pair: run(*pair), pairs)))
    for name in TIMED:  # one at a time, with the GPU to itself
        file = node.new_log(f"python-{name}", ".json")
        if passed.get((name, "fft")) and run(name, "times", file):
            findings.runs[f"Calls from Python, with {name}"] = json.loads(file.read_text())
