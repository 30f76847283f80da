"""The plots of docs/performance.md."""

import io
import re
from pathlib import Path
from typing import Any

from figures import SUMMARY, TIE, figure
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image
from runs import Times, shape_of
from targets import PRECISIONS

# The darker shade is for double.
FASTER, EVEN, SLOWER = ("#7db8dc", "#0072b2"), ("#c4c4c4", "#777777"), ("#f0ad7a", "#d55e00")

# Told apart without colour too.
STYLES: dict[str, dict[str, Any]] = {
    "bplg": {"label": "bplg", "color": "#0072b2", "marker": "o", "linewidth": 2.2, "zorder": 3},
    "fftw": {"label": "FFTW", "color": "#d55e00", "marker": "s", "linewidth": 1.2},
    "mkl": {"label": "MKL", "color": "#009e73", "marker": "^", "linewidth": 1.2},
    "ducc0": {"label": "ducc0", "color": "#777777", "marker": "x", "linewidth": 1.2},
}
FFTS = {"fft": "Batch of FFTs", "fft-single": "One FFT"}


def save(drawing: Figure, path: Path) -> None:
    picture = io.BytesIO()
    drawing.savefig(picture, format="png", dpi=120)
    # A palette makes the file a third the size.
    Image.open(picture).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


def plot_summary(times: Times, path: Path) -> None:
    """A panel for each of the summary's first two groups, and a bar from 1 to each ratio."""
    drawing = Figure(figsize=(10, 5.2), layout="constrained")
    panels = drawing.subplots(1, 2, sharex=True)
    means = [1.0]
    for (heading, tasks), panel in zip(SUMMARY.items(), panels):
        for row, task in enumerate(tasks):
            for shade, types in enumerate(PRECISIONS.values()):
                means.append(mean := task.mean(times, types))
                colours = SLOWER if mean < TIE else FASTER if mean > 1 / TIE else EVEN
                y, side = row + 0.38 * (shade - 0.5), -1 if mean < 1 else 1
                panel.barh(y, mean - 1, left=1, height=0.36, color=colours[shade])
                place = {"ha": "right" if mean < 1 else "left", "va": "center", "textcoords": "offset points"}
                panel.annotate(f"{figure(mean)}×", (mean, y), (3 * side, -0.5), fontsize=9, **place)
        panel.set_title(heading.replace(", against", ",\nagainst the fastest of"), fontsize=11, loc="right")
        panel.set_yticks(range(len(tasks)), [task.title for task in tasks], fontsize=10.5)
        panel.set_ylim(len(tasks) - 0.4, -0.6)
        panel.set_xscale("log")
        panel.set_xticks([1], ["← slower     faster →  "], fontsize=10.5)
        panel.minorticks_off()
        panel.tick_params(length=0)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.spines[:].set_visible(False)
    panels[0].set_xlim(min(means) / 3, max(means) * 2)
    drawing.suptitle("bplg's speed relative to other libraries, on one CPU core", fontsize=13, weight="bold")
    shades = [Patch(color=colour, label=name) for colour, name in zip(FASTER, PRECISIONS)]
    drawing.legend(handles=shades, loc="outside lower center", ncols=2, frameon=False)
    save(drawing, path)


def throughputs(times: Times, problems: str, library: str) -> list[tuple[int, float]]:
    """Millions of points a second, at each power of two."""
    points = []
    for problem, each in times.items():
        if re.fullmatch(problems, problem) and library in each:
            rows, length = shape_of(problem)
            if length & (length - 1) == 0:
                points.append((length, rows * length / each[library] / 1e6))
    return sorted(points)


def plot_ffts(times: Times, path: Path) -> None:
    """Throughput against length: a row of panels for each of FFTS, and a column for each precision."""
    drawing = Figure(figsize=(9, 5), layout="constrained")
    legend = {}
    for (family, title), panels in zip(FFTS.items(), drawing.subplots(len(FFTS), 2)):
        for (precision, types), panel in zip(PRECISIONS.items(), panels):
            for library, style in STYLES.items():
                if points := throughputs(times, f"{family}/{types}/.*", library):
                    (legend[library],) = panel.plot(*zip(*points), markersize=4, **style)
            panel.set_title(f"{title}, {precision}", fontsize=10)
            panel.set_xscale("log", base=2)
            panel.set_ylim(bottom=0)
            panel.grid(color="#e4e4e4")
            panel.spines[["top", "right"]].set_visible(False)
    drawing.supxlabel("Length", fontsize=10)
    drawing.supylabel("Millions of points a second", fontsize=10)
    drawing.legend(handles=list(legend.values()), loc="outside upper center", ncols=4, frameon=False)
    save(drawing, path)
