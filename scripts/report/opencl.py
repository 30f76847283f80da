"""The node's OpenCL driver: the electrocardiogram, and a sample of each kind of kernel."""

import dataclasses
import os
import re
import tarfile
from pathlib import Path

import ecg
import suites
from findings import FAILED, SKIPPED, Findings
from node import Node

CHECK = "OpenCL"


def unpack_kernels(node: Node) -> None:
    """scripts/bundle compiled them for the limits of NVIDIA's driver, so that the node needs no Clang."""
    archive, cache = node.bundle / "opencl_kernels.tar.xz", Path(node.environment["BPLG_CACHE_DIR"])
    if not archive.exists():
        return
    cache.mkdir(0o700, parents=True, exist_ok=True)
    with tarfile.open(archive) as kernels:
        for member in kernels:
            if contents := kernels.extractfile(member):
                entry = cache / Path(member.name).name
                entry.touch(0o600)
                entry.write_bytes(contents.read())


def run(node: Node, findings: Findings) -> None:
    # The report is of NVIDIA's GPU. A container may have that driver, and list another or none.
    chosen = os.environ.get("OCL_ICD_VENDORS")
    prefix = ["env", "BPLG_TEST_OPENCL=1", f"OCL_ICD_VENDORS={chosen or 'libnvidia-opencl.so.1'}"]
    info = node.run("opencl-info", [*prefix, node.program("bplg"), "info"]).output
    device = re.search(r"^opencl:.*", info, re.MULTILINE)
    if device is None or not device[0].startswith("opencl:0") or ("not a GPU" in device[0] and not chosen):
        findings.add(CHECK, "a GPU's driver", SKIPPED, device[0] if device else info)
        return
    findings.sections[CHECK] = device[0] + "\n"
    unpack_kernels(node)

    earlier = len(findings.results)
    ecg.transform(node, findings, "opencl", prefix)
    program = node.program("test_faults")
    tests = suites.list_tests(node, findings, CHECK, program, "KernelSample.*/opencl", prefix)
    suites.run_jobs(node, findings, suites.jobs_of(CHECK, [*prefix, program], tests, 1))
    for i, result in enumerate(findings.results[earlier:], earlier):
        if result.verdict == FAILED and re.search("cannot find Clang|too old to compile", result.text):
            findings.results[i] = dataclasses.replace(result, verdict=SKIPPED)
