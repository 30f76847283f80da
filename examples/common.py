"""What the Python examples share: their options, reading an array, and writing a picture."""

import argparse
import struct
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

import bplg

Floats: TypeAlias = npt.NDArray[np.floating[Any]]

# From dark to light, so that the picture still reads in grey.
HEAT = np.array([[8, 8, 32], [72, 24, 120], [190, 56, 96], [248, 144, 48], [255, 248, 192]])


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


def paint(values: Floats, low: float, high: float) -> Floats:
    """An RGB panel, enlarged if it is small."""
    zoom = max(1, 256 // max(values.shape))
    levels = (values.repeat(zoom, 0).repeat(zoom, 1) - low) / ((high - low) or 1)
    stops = np.linspace(0, 1, len(HEAT))
    return np.stack([np.interp(levels, stops, channel) for channel in HEAT.T], -1)


def write_results(arguments: argparse.Namespace, result: Floats, panels: list[Floats], legend: str) -> None:
    """Writes the panels side by side, as a PNG."""
    height = max(len(panel) for panel in panels) + 8
    framed = [np.pad(p, ((4, height - len(p) - 4), (4, 4), (0, 0)), constant_values=255) for p in panels]
    pixels = np.hstack(framed).round().astype(np.uint8)
    header = struct.pack(">IIBBBBB", pixels.shape[1], height, 8, 2, 0, 0, 0)  # 8-bit RGB
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    with arguments.picture.open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        for name, body in ((b"IHDR", header), (b"IDAT", rows), (b"IEND", b"")):
            file.write(
                struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
            )
    print(f"wrote {arguments.picture}: {legend}")
    if arguments.save:
        np.save(arguments.save, result)


def run(main: Callable[[], None]) -> None:
    try:
        main()
    except (OSError, ValueError, bplg.Error) as error:
        sys.exit(f"error: {error}")
