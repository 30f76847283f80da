"""Compiles the fragments of C++ in the manual: test_snippets.py host|cuda COMPILER FLAG...

A block is definitions and statements. Its statements go into a function that can see the names of `given`,
which the pages use without declaring them.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import manual

DEFINITION = re.compile(
    r"^(?:struct |__global__ |bplg::Plan plan_).*?^\};?$|^using [^\n]*$", re.DOTALL | re.MULTILINE
)
INCLUDE = re.compile(r"^#include (.*)$", re.MULTILINE)

GIVEN = {
    "host": """
#include <bplg/algorithms/all.hpp>
#include <bplg/algorithms/reference.hpp>
#include <bplg/interop/eigen.hpp>
#include <bplg/interop/opencl.hpp>
#include <examples/operators/hadamard.hpp>
#include <examples/operators/spectrum_hooks.hpp>
#include <iostream>
namespace given {
extern std::vector<float> values, diagonals, hann, power;
extern std::vector<std::complex<float>> gains, other_gains;
extern bplg::View<float> in, out, signal, filter, lower, diagonal, upper, shift, rhs, x, y, expected;
extern bplg::View<std::complex<float>> z, filtered;
extern bplg::View<int> status;
extern bplg::Options options;
extern bplg::Stream stream;
extern _cl_command_queue* queue;
extern _cl_mem* buffer;
extern bplg::Size rows, n, frames;
extern const char *text;
extern Hadamard op;
struct Times {
  using Network = bplg::Map;
  template <class V, class W> BPLG_FN V operator()(V x, W gain) const { return x * gain; }
};
}
""",
    "cuda": """
#include <bplg/operator.hpp>
#include <thrust/device_vector.h>
namespace given {
extern bplg::Complex<float>* rows;
extern int count;
}
""",
}


def is_cuda(code: str) -> bool:
    return "__shared__" in code


def as_source(number: int, page: Path, line: int, code: str) -> str:
    code = INCLUDE.sub("", code)
    place = f'#line {line} "{page}"\n'
    if code.lstrip().startswith("template <"):
        return f"struct Members{number} {{\n{place}{code}}};\n"
    definitions = "\n".join(DEFINITION.findall(code))
    statements = DEFINITION.sub(lambda found: "\n" * found[0].count("\n"), code)
    # A name that the block takes a view of is a container there.
    viewed = sorted(set(re.findall(r"view\((x|y)\b", statements)))
    containers = "".join(f"extern std::vector<float> {name};\n" for name in viewed)
    kernel = "__global__ " if "__shared__" in statements else ""
    return (
        f"namespace given::block{number} {{\n{containers}{place}{definitions}\n"
        f"{kernel}void run() {{\n{place}{statements}}}\n}}\n"
    )


def main(kind: str, *command: str) -> int:
    blocks = [
        (page, block.line, block.code)
        for page in manual.PAGES
        for block in manual.blocks_of(page, "cpp")
        if not (block.is_program() or block.header_name()) and is_cuda(block.code) == (kind == "cuda")
    ]
    assert blocks, f"the manual has no {kind} code"
    headers = {name for _, _, code in blocks for name in INCLUDE.findall(code) if name.startswith("<")}
    source = "".join(f"#include {name}\n" for name in sorted(headers)) + GIVEN[kind]
    source += "".join(as_source(number, *block) for number, block in enumerate(blocks))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / ("manual.cu" if kind == "cuda" else "manual.cpp")
        file.write_text(source)
        return subprocess.run([*command, str(file)], cwd=folder, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
