"""A processor with SSE2 alone must meet no wider instruction.

usage: test_baseline.py read FILE...           wide instructions stand only in the entries of wide loops
       test_baseline.py run QEMU COMMAND...    COMMAND succeeds on an emulated processor that lacks them
"""

import os
import re
import signal
import subprocess
import sys
import tempfile

SKIPPED = 77
# VEX and EVEX encodings, mask registers, and what else the wide targets bring: BMI2, SSSE3, SSE4 and POPCNT.
WIDE = re.compile(
    r"\t(v[a-z]|k[a-z]+ |(sh[lr]x|sarx|rorx|mulx|bzhi|pdep|pext|popcnt|pshufb|palignr|pmulld|ptest) "
    r"|p?blend|pmov[sz]x|round[sp]|pinsr[bdq]|pextr[bdq]|insertps|extractps)"
)
# cpu::Target<a wide set>::run and cpu::Binary16<a wide set>::run, which only the choice of that set reaches.
ENTRY = re.compile(r"_ZN4bplg6detail3cpu(6Target|8Binary16)ILNS1_3IsaE[1-9]EE3run")
HEADING = re.compile(r"[0-9a-f]+ <(.*)>:$")


def linked(archive: str, folder: str) -> str:
    """objdump takes minutes on an archive, where each inline function is a section of its own."""
    program = f"{folder}/whole"
    options = f"-Wl,--unresolved-symbols=ignore-all,--whole-archive,{archive},--no-whole-archive"
    subprocess.run(["c++", "-no-pie", options, "-o", program], check=True)
    return program


def read(path: str, folder: str) -> None:
    code = linked(path, folder) if path.endswith(".a") else path
    command = ["objdump", "--disassemble", "--no-show-raw-insn", code]
    entries, strays, function = set(), {}, None
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as objdump:
        for line in objdump.stdout:
            if heading := HEADING.match(line):
                function = heading[1]
            elif function not in entries and WIDE.search(line):
                if ENTRY.match(function):
                    entries.add(function)
                else:
                    strays.setdefault(function, line.strip())
    assert objdump.returncode == 0
    assert entries, f"{path} has no wide loop, so nothing shows that one would be seen"
    assert not strays, f"wide instructions in {len(strays)} baseline functions: {list(strays.items())[:5]}"
    print(f"{path}: wide instructions in {len(entries)} entries of wide loops, and nowhere else")


def run(qemu: str, *command: str) -> None:
    emulated = [qemu, "-cpu", "qemu64,-pni,-popcnt"]
    with tempfile.TemporaryDirectory() as folder:
        source = 'int main(void) { __asm__("vzeroupper"); }'
        subprocess.run(["cc", "-xc", "-", "-o", "avx"], input=source, text=True, cwd=folder, check=True)
        control = subprocess.run([*emulated, "./avx"], cwd=folder, capture_output=True)
    assert control.returncode == -signal.SIGILL, "the emulator lets AVX pass"
    subprocess.run([*emulated, *command], env=os.environ | {"BPLG_TEST_FULL": "0"}, check=True)


if __name__ == "__main__":
    if os.environ.get("BPLG_TEST_FULL") != "1":
        print("scripts/test --full runs it")
        sys.exit(SKIPPED)
    if sys.argv[1] == "read":
        with tempfile.TemporaryDirectory() as scratch:
            for file in sys.argv[2:]:
                read(file, scratch)
    else:
        run(*sys.argv[2:])
