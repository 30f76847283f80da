"""Compresses an image as JPEG does: a cosine transform of each 8 x 8 block, then coarse rounding.

Most coefficients round to zero. The size reported is that of the rounded coefficients under zlib.
"""

import zlib

import common
import numpy as np
from common import Floats

import bplg

BLOCK = 8


def steps_for(coarseness: float) -> Floats:
    """The eye minds an error less at a high frequency, so the steps grow with it."""
    frequency = np.add.outer(np.arange(BLOCK), np.arange(BLOCK))
    return np.asarray(coarseness * (1 + frequency / 4))[:, None, :, None]


def encode(image: Floats, coarseness: float, device: str) -> Floats:
    """Whole numbers, by block row, vertical frequency, block column, horizontal frequency and channel."""
    padding = [(0, -length % BLOCK) for length in image.shape[:2]]
    padded = np.pad(image - 128, [*padding, (0, 0)], mode="edge")
    # Splitting each axis in two makes the blocks a batch, without moving a pixel.
    blocks = padded.reshape(len(padded) // BLOCK, BLOCK, -1, BLOCK, image.shape[2])
    coefficients = bplg.fft.dctn(blocks, axes=(1, 3), norm="ortho", device=device)
    return np.asarray(np.rint(coefficients / steps_for(coarseness)))


def decode(levels: Floats, coarseness: float, device: str) -> Floats:
    blocks = bplg.fft.idctn(levels * steps_for(coarseness), axes=(1, 3), norm="ortho", device=device)
    return np.asarray(np.clip(blocks.reshape(len(blocks) * BLOCK, -1, blocks.shape[-1]) + 128, 0, 255))


def rings_and_bars() -> Floats:
    """Rings that grow finer outwards, above flat bars with sharp edges."""
    y, x = np.mgrid[:300, :300]
    rings = 128 + 110 * np.cos(((x - 150) ** 2 + (y - 110) ** 2) / 400)
    return np.asarray(np.where(y < 228, rings, x // 38 * 36.0).round())


def main() -> None:
    parser = common.options(
        __doc__, "a .npy image from 0 to 255, grey (h, w) or RGB (h, w, 3)", "compress.png"
    )
    parser.add_argument("--coarseness", type=common.positive, default=24, help="the least rounding step (24)")
    arguments = parser.parse_args()
    given = common.read_array(arguments.file, (2, 3)) if arguments.file else rings_and_bars()
    image = np.atleast_3d(given)
    if image.shape[2] not in (1, 3) or image.min() < 0 or image.max() > 255:
        raise ValueError(f"{arguments.file} must have 1 or 3 channels, with values from 0 to 255")

    levels = encode(image, arguments.coarseness, arguments.device)
    restored = decode(levels, arguments.coarseness, arguments.device)[: image.shape[0], : image.shape[1]]

    # Like frequencies go together, which gives zlib long runs of zeros.
    size = len(zlib.compress(levels.transpose(4, 1, 3, 0, 2).astype(np.int32).tobytes(), 9))
    error = restored - image
    print(f"coefficients kept: {100 * np.count_nonzero(levels) / levels.size:.1f}%")
    print(f"size: {size} bytes, from {image.size}")
    print(
        f"peak signal-to-noise ratio: {10 * np.log10(255**2 / max(float(np.mean(error**2)), 1e-30)):.2f} dB"
    )
    shown = {"image": image, "compressed": restored, "4 x the difference": 128 + 4 * error}
    panels = {title: each.clip(0, 255).repeat(3 // image.shape[2], 2) / 255 for title, each in shown.items()}
    common.write_results(arguments, restored.reshape(given.shape), panels)


if __name__ == "__main__":
    common.run(main)
