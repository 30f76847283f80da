#!/usr/bin/env python3
"""Times bplg.image beside OpenCV, scipy.ndimage, edt and scikit-image, on one thread.

Every library writes to an array that it is given, where it can. Each result is checked before it is timed.
"""

import sys
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version

import cv2
import edt
import numpy as np
import scipy.ndimage as ndi
from from_python import Case, finish, parse_options, shown, take_turns
from python_cases import Array, Calls
from runs import OURS
from skimage.data import camera
from skimage.morphology import disk, local_maxima
from skimage.transform import iradon, radon

import bplg
from bplg import image

Contest = tuple[str, Array, Calls]  # a family, its input, and its calls; the last is the oracle

BORDER = cv2.BORDER_REFLECT


def photograph(side: int, dtype: str) -> Array:
    """Enlarged, with noise. Sorting and flooding take a time that depends on the values."""
    smooth = cv2.resize(camera(), (side, side), interpolation=cv2.INTER_CUBIC)
    noisy = smooth + np.random.default_rng(0).normal(0, 4, smooth.shape)
    return np.asarray(noisy.clip(0, 255).astype(dtype))


def filters(x: Array) -> Iterator[Contest]:
    y = np.empty_like(x)

    def contest(
        family: str, name: str, opencv: "partial[Array] | None", *arguments: object, **options: str
    ) -> Contest:
        calls: Calls = {OURS: partial(getattr(image, name), x, *arguments, output=y, **options)}
        if opencv:
            calls["opencv"] = partial(opencv, dst=y)
        return family, x, calls | {"ndimage": partial(getattr(ndi, name), x, *arguments, output=y, **options)}

    for side in (3, 5, 7, 9):
        weights = np.random.default_rng(side).random((side, side), np.float32)
        weights /= weights.sum()
        yield contest(
            f"correlate{side}", "correlate", partial(cv2.filter2D, x, -1, weights, borderType=BORDER), weights
        )
    for sigma in (1, 2, 4):
        blur = partial(cv2.GaussianBlur, x, (8 * sigma + 1,) * 2, sigma, borderType=BORDER)
        yield contest(f"gaussian{sigma}", "gaussian_filter", blur, sigma)
    for side in (3, 9, 101):
        yield contest(
            f"erode{side}", "grey_erosion", partial(cv2.erode, x, np.ones((side, side), np.uint8)), side
        )
    for side in (3, 5, 7):
        median = partial(cv2.medianBlur, x, side) if side < 7 or x.dtype == np.uint8 else None
        yield contest(f"median{side}", "median_filter", median, side, mode="nearest")


def others(side: int) -> Iterator[Contest]:
    grey = photograph(side, "uint8")
    for family, mask in (
        ("distance", grey > 100),
        ("distance_sparse", np.random.default_rng(0).random(grey.shape) > 1e-3),
    ):
        ours = partial(image.distance_transform_edt, mask, out=np.empty(mask.shape, np.float32))
        yield (
            family,
            mask,
            {OURS: ours, "edt": partial(edt.edt, mask), "ndimage": partial(ndi.distance_transform_edt, mask)},
        )
    yield (
        "maxima",
        grey,
        {OURS: partial(image.regional_maxima, grey), "skimage": partial(local_maxima, grey)},
    )
    for dtype in ("float32", "float64"):
        disc = photograph(side // 4, dtype) * disk(side // 8)[:-1, :-1]
        sinogram = image.radon(disc)
        yield "radon", disc, {OURS: partial(image.radon, disc), "skimage": partial(radon, disc)}
        yield (
            "iradon",
            disc,
            {OURS: partial(image.iradon, sinogram), "skimage": partial(iradon, sinogram)},
        )


def bplg_isa() -> str:
    explained = bplg.plan(image.uniform_filter, np.zeros(8)).explain()
    return explained.partition("schedule: ")[2].partition(",")[0].upper()


def faults_of(calls: Calls) -> dict[str, str]:
    """SciPy truncates an integer after each pass, and OpenCV has weights of 8 bits."""
    results = {library: np.array(call()) for library, call in calls.items()}
    expected = list(results.values())[-1]
    limit = 3 if expected.dtype == np.uint8 else 1e-4 * expected.max()
    errors = {library: np.abs(y.astype(float) - expected).max() for library, y in results.items()}
    return {
        library: f"wrong result: the error is {error:.1e}"
        for library, error in errors.items()
        if not error <= limit
    }


def main() -> int:
    arguments = parse_options(__doc__, 0.3)
    cv2.setNumThreads(1)
    side = 256 if arguments.check else 2048

    cases: list[Case] = []
    for family, x, calls in (
        *filters(photograph(side, "uint8")),
        *filters(photograph(side, "float32")),
        *others(side),
    ):
        problem = f"image-{family}/{x.dtype}/{len(x)}x{len(x)}"
        if not arguments.filter.search(problem):
            continue
        results: dict[str, Case] = {
            library: {"failure": fault} for library, fault in faults_of(calls).items()
        }
        if not results:
            times = {} if arguments.check else take_turns(calls, arguments.seconds)
            results = {library: {"seconds": times[library]} if times else {} for library in calls}
        cases += shown(problem, results)
    peers = ", ".join(f"{name} {version(name)}" for name in ("SciPy", "edt", "scikit-image"))
    return finish(
        arguments, cases, f"{bplg_isa()}; OpenCV {cv2.__version__}, {peers}", "image-median3/uint8/2048x2048"
    )


if __name__ == "__main__":
    sys.exit(main())
