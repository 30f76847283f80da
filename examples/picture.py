"""Removes the noise from a picture, and shows its edges, the distance from them, and a dithered copy.

Colour is read at 8 bits a channel and becomes grey. What is transparent becomes white. Of several frames the
first is taken.
"""

from pathlib import Path

import common
import imageio.v3 as iio
import numpy as np
from common import Floats

from bplg import image

LUMA = (0.299, 0.587, 0.114)


def read_picture(path: Path) -> Floats:
    """With its channels last."""
    if path.suffix == ".npy":
        return common.read_array(path, (2, 3))
    try:
        file = iio.imopen(path, "r", plugin="pillow")
    except OSError as error:
        raise ValueError(f"{path} cannot be read as a picture: {error.__cause__ or error}") from error
    with file:
        # Pillow resolves palettes and other colour spaces, but would clip deep greys to 8 bits.
        is_deep = file.metadata(index=0)["mode"].startswith(("I", "F"))
        return np.asarray(file.read(index=0, mode=None if is_deep else "RGBA", rotate=True))


def grey_of(pixels: Floats, device: str) -> Floats:
    """From 0 for its darkest to 1 for its brightest."""
    channels = list(np.moveaxis(np.atleast_3d(pixels), -1, 0))
    if len(channels) not in (1, 3, 4):
        raise ValueError(f"a picture must have 1, 3 or 4 channels, not {len(channels)}")
    weights = LUMA if len(channels) > 1 else (1,)
    grey = image.linear_combination(weights, channels[:3], output=np.float32, device=device)
    if len(channels) == 4:
        grey += (255 - grey) * (1 - channels[3] / np.float32(255))
    if not np.isfinite(grey).all() or grey.min() == grey.max():
        raise ValueError("the picture must have finite values, and more than one")
    return np.asarray(image.adjust(grey, (grey.min(), grey.max()), device=device))


def speckled_discs() -> Floats:
    y, x = np.mgrid[:300, :300]
    discs = 0.1 + x / 1000 + 0.5 * (np.hypot(x - 100, y - 110) < 70) + 0.3 * (np.hypot(x - 215, y - 215) < 45)
    return np.asarray(np.where(np.random.default_rng(0).random(x.shape) < 0.05, 1, discs))


def main() -> None:
    parser = common.options(__doc__, "a PNG, a TIFF or a .npy image", "picture.png")
    arguments = parser.parse_args()
    if arguments.file and arguments.file.resolve() == arguments.picture.resolve():
        raise ValueError(f"{arguments.file} would be overwritten; name another file with --picture")
    device = arguments.device
    grey = grey_of(read_picture(arguments.file) if arguments.file else speckled_discs(), device)

    clean = image.gaussian_filter(image.median_filter(grey, 3, device=device), 1, device=device)
    edges = image.edges(clean, device=device)
    distance = image.distance_transform_edt(~edges, device=device)
    print(f"edges: {100 * edges.mean():.1f}% of the pixels")
    print(f"the farthest from one: {distance.max():.1f} pixels")
    panels = {"image": grey, "denoised": clean, "edges": edges, "distance": distance}
    common.write_results(
        arguments, distance, panels | {"dithered": image.dither(clean, device=device)}, colours="gray"
    )


if __name__ == "__main__":
    common.run(main)
