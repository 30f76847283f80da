"""Fourier, cosine, sine and Hartley transforms, with the arguments, result types and exceptions of SciPy's.

Each transform also takes `device` and `out`. `fft` and `fftn` describe the arguments that all of them share.
The module stands in for `numpy.fft` too, and is a back end for SciPy: `scipy.fft.set_backend(bplg.fft)`.
"""

# ruff: noqa: I001
import sys as _sys
import typing as _typing

from . import _errors, _runtime
from ._fourier import (
    fft, fft2, fftn, hfft, hfft2, hfftn, ifft, ifft2, ifftn,
    ihfft, ihfft2, ihfftn, irfft, irfft2, irfftn, rfft, rfft2, rfftn,
)  # fmt: skip
from ._runtime import get_workers, set_workers
from ._spectra import fftfreq, fftshift, ifftshift, next_fast_len, prev_fast_len, rfftfreq
from ._trigonometric import dct, dctn, dht, dhtn, dst, dstn, idct, idctn, idht, idhtn, idst, idstn

__all__ = [
    "fft", "ifft", "fft2", "ifft2", "fftn", "ifftn",
    "rfft", "irfft", "rfft2", "irfft2", "rfftn", "irfftn",
    "hfft", "ihfft", "hfft2", "ihfft2", "hfftn", "ihfftn",
    "dct", "idct", "dctn", "idctn", "dst", "idst", "dstn", "idstn", "dht", "idht", "dhtn", "idhtn",
    "fftshift", "ifftshift", "fftfreq", "rfftfreq",
    "next_fast_len", "prev_fast_len", "get_workers", "set_workers",
]  # fmt: skip

_OFFERED = {name: globals()[name] for name in __all__}

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(  # noqa: N807
    method: _typing.Callable[..., object], args: tuple[object, ...], kwargs: dict[str, object]
) -> object:
    """SciPy's way in. NotImplemented sends it on to its next back end."""
    function = _OFFERED.get(method.__name__)
    if function is None:
        return NotImplemented
    try:
        # Code that was written for SciPy sets its workers there.
        workers = _sys.modules["scipy.fft"].get_workers()
        if workers == 1 or _runtime.chosen_workers.count:
            return function(*args, **kwargs)
        with set_workers(workers):
            return function(*args, **kwargs)
    except _errors.NotOfferedError:
        return NotImplemented
