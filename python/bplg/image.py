"""Filters, morphology, distances, projections and dithering, for images and volumes on any device.

A function that `scipy.ndimage` or scikit-image has takes their name, arguments, borders and centres. Each
also takes `device` and `out`, and most take `axes`, to leave out a batch or channels. Integer results are
rounded once and saturate.
"""

from ._image_filters import (
    convolve,
    correlate,
    gaussian_filter,
    grey_closing,
    grey_dilation,
    grey_erosion,
    grey_opening,
    median_filter,
    rank_filter,
    sobel,
    uniform_filter,
)
from ._image_points import adjust, linear_combination, lookup, mean
from ._image_radon import iradon, radon
from ._image_shapes import distance_transform_edt, dither, edges, regional_maxima

__all__ = [
    "correlate", "convolve", "gaussian_filter", "uniform_filter", "sobel", "edges",
    "rank_filter", "median_filter", "grey_erosion", "grey_dilation", "grey_opening", "grey_closing",
    "lookup", "adjust", "linear_combination", "mean",
    "regional_maxima", "distance_transform_edt", "radon", "iradon", "dither",
]  # fmt: skip
