"""The manual's pages, and their blocks of code."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted(
    page
    for pattern in ("*.md", "docs/**/*.md", "bench/*.md", "scripts/**/*.md", "tests/**/*.md")
    for page in ROOT.glob(pattern)
)
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n(?:\nIt prints:\n\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)


@dataclass
class Block:
    page: Path
    line: int
    code: str
    output: str  # what the page says that it prints, if it does

    def is_program(self) -> bool:
        return "int main(" in self.code or bool(re.search(r"^end program", self.code, re.MULTILINE))

    def header_name(self) -> str:
        found = re.match(r"// (\w+\.hpp)\n", self.code)
        return found[1] if found else ""


def blocks_of(page: Path, language: str) -> list[Block]:
    """A generated page has none: its signatures come from code that is compiled."""
    text = page.read_text()
    return [
        Block(page, text.count("\n", 0, found.start(2)) + 1, found[2], found[3] or "")
        for found in BLOCK.finditer(text)
        if found[1] == language and not text.startswith("<!-- Generated")
    ]


def agrees(printed: str, promised: str) -> bool:
    """A … in the promise stands for any text. Spaces at the ends of lines do not count."""
    pattern = ".*".join(map(re.escape, promised.split("…")))
    return not promised or bool(re.fullmatch(pattern, re.sub(" +\n", "\n", printed), re.DOTALL))
