"""Sphinx's settings. The source folder is the checkout, so that plain Markdown links to its files work."""

import re
import shutil
from pathlib import Path
from typing import Optional

from sphinx.application import Sphinx

project = html_title = "bplg"
extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["*.md", "docs/**.md", "bench/README.md", "scripts/**/README.md", "tests/**README.md"]
exclude_patterns = ["build*", "bundle", "dist", ".*"]
nitpicky = True
smartquotes = False  # it would join the dashes of --option
myst_heading_anchors = 4
html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["wide.css"]
html_show_copyright = html_copy_source = False

# A row of the README's table of contents: the part's name in bold, and its links.
PART = re.compile(r"^\| \*\*(.*?)\*\* \|(.*)", re.MULTILINE)
LINK = re.compile(r"\]\(([\w./-]+)\.md\)")


def add_contents(_app: Sphinx, name: str, source: list[str]) -> None:
    """Makes the site's navigation from the pages' own links, which keeps Sphinx's markup out of them."""
    if name == root_doc:
        parts = [(f":caption: {part}", LINK.findall(row)) for part, row in PART.findall(source[0])]
    else:  # a page leads to those in the folder of its own name
        parts = [("", [link for link in LINK.findall(source[0]) if link.startswith(f"{Path(name).name}/")])]
    for caption, pages in parts:
        if pages:
            source[0] += "\n".join(["\n```{toctree}", ":hidden:", caption, *pages, "```\n"])


def add_index(app: Sphinx, error: Optional[Exception]) -> None:
    if not error:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index)
