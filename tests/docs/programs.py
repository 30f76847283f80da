"""The manual's whole programs, in C++, C and Fortran.

programs.py extract FOLDER     writes FOLDER/PAGE/N.SUFFIX, N.txt and the page's headers; lists the sources
programs.py run PROGRAM TEXT   fails unless it succeeds, and prints what the file TEXT says
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import manual

SUFFIXES = {"cpp": "cpp", "c": "c", "fortran": "f90"}


def write(path: Path, text: str) -> None:
    """An unchanged file keeps its time, so that it is not compiled again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def extract(root: Path) -> None:
    sources = []
    for page in manual.PAGES:
        folder = root / page.stem.lower()
        for block in filter(manual.Block.header_name, manual.blocks_of(page, "cpp")):
            write(folder / block.header_name(), block.code)
        programs = [
            (block, suffix)
            for language, suffix in SUFFIXES.items()
            for block in manual.blocks_of(page, language)
            if block.is_program()
        ]
        for number, (block, suffix) in enumerate(programs, 1):
            assert block.output, f"{page}:{block.line}: say what the program prints"
            sources.append(folder / f"{number}.{suffix}")
            write(sources[-1], block.code)
            write(sources[-1].with_suffix(".txt"), block.output)
    assert sources, "the manual has no programs"
    print(*sources, sep=";", end="")


def run(program: str, text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run([program], cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    promised = Path(text).read_text()
    if result.returncode != 0 or not manual.agrees(result.stdout, promised):
        sys.exit(
            f"It exited with {result.returncode}, and printed:\n{result.stdout}The page says:\n{promised}"
        )


if __name__ == "__main__":
    if sys.argv[1] == "extract":
        extract(Path(sys.argv[2]))
    else:
        run(*sys.argv[2:])
