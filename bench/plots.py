"""Throughput against length, for bplg and its peers."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import Image
from runs import Times, shape_of
from targets import PRECISIONS

# Told apart without colour too.
STYLES: dict[str, dict[str, Any]] = {
    "bplg": {"label": "bplg", "color": "#0072b2", "marker": "o", "linewidth": 2.2, "zorder": 3},
    "fftw": {"label": "FFTW", "color": "#d55e00", "marker": "s", "linewidth": 1.2},
    "mkl": {"label": "MKL", "color": "#009e73", "marker": "^", "linewidth": 1.2},
    "ducc0": {"label": "ducc0", "color": "#777777", "marker": "x", "linewidth": 1.2},
}


def throughputs(times: Times, problems: str, library: str) -> list[tuple[int, float]]:
    """Millions of points a second, at each power of two."""
    points = []
    for problem, each in times.items():
        if re.fullmatch(problems, problem) and library in each:
            rows, length = shape_of(problem)
            if length & (length - 1) == 0:
                points.append((length, rows * length / each[library] / 1e6))
    return sorted(points)


def plot(times: Times, series: Sequence[tuple[str, str]], path: Path) -> None:
    """A row of panels for each (family, title), and a column for each precision."""
    figure = Figure(figsize=(9, 0.6 + 2.2 * len(series)), layout="constrained")
    legend = {}
    for (family, title), panels in zip(series, figure.subplots(len(series), 2, squeeze=False)):
        for (precision, types), panel in zip(PRECISIONS.items(), panels):
            for library, style in STYLES.items():
                if points := throughputs(times, f"{family}/{types}/.*", library):
                    (legend[library],) = panel.plot(*zip(*points), markersize=4, **style)
            panel.set_title(f"{title}, {precision}", fontsize=10)
            panel.set_xscale("log", base=2)
            panel.set_ylim(bottom=0)
            panel.grid(color="#e4e4e4")
            panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Length", fontsize=10)
    figure.supylabel("Millions of points a second", fontsize=10)
    figure.legend(handles=list(legend.values()), loc="outside upper center", ncols=4, frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    # A palette makes the file a third the size.
    Image.open(picture).convert("RGB").quantize(128).save(path, optimize=True)
