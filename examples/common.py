"""What the Python examples share: their options, reading an array, and writing a picture."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from matplotlib.figure import Figure

import bplg

Floats: TypeAlias = npt.NDArray[np.floating[Any]]


def options(description: str | None, file_help: str, picture: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, help=f"{file_help}; without one, it makes its own")
    parser.add_argument("--picture", type=Path, default=Path(picture), help=f"the PNG to write ({picture})")
    parser.add_argument("--save", type=Path, help="a .npy file for the result")
    parser.add_argument("--device", default="cpu", help="cpu (the default), cuda or cuda:N")
    return parser


def positive(text: str) -> float:
    if not 0 < float(text) < np.inf:
        raise argparse.ArgumentTypeError(f"must be a positive number, but is {text}")
    return float(text)


def read_array(path: Path, ranks: tuple[int, ...]) -> Floats:
    with path.open("rb") as file:
        if file.read(6) != b"\x93NUMPY":
            raise ValueError(f"{path} is not a .npy file")
    array = np.load(path)
    if array.ndim not in ranks or array.size == 0 or array.dtype.kind not in "biuf":
        wanted = " or ".join(f"{rank}-D" for rank in ranks)
        raise ValueError(f"{path} must hold a real {wanted} array, not {array.dtype} of shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{path} holds values that are not finite")
    return np.asarray(array, np.float64)


def write_results(
    arguments: argparse.Namespace,
    result: Floats,
    panels: dict[str, Floats],
    low: float | None = None,
    high: float | None = None,
    colours: str = "inferno",
) -> None:
    """Draws the panels side by side. Each has a colour scale of its own, unless one is given."""
    figure = Figure(figsize=(4 * len(panels), 4), layout="constrained")
    for axes, (title, values) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        axes.imshow(values, cmap=colours, vmin=low, vmax=high)
        axes.set(title=title, xticks=[], yticks=[])
    figure.savefig(arguments.picture, format="png")
    print(f"wrote {arguments.picture}: {'; '.join(panels)}")
    if arguments.save:
        np.save(arguments.save, result)


def run(main: Callable[[], None]) -> None:
    try:
        main()
    except (OSError, ValueError, bplg.Error) as error:
        sys.exit(f"error: {error}")
