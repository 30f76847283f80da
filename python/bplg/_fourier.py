"""The complex, real and Hermitian FFTs, with the signatures of scipy.fft and the names of numpy.fft."""

from typing import SupportsIndex

from ._arguments import Integers, Lengths
from ._kind import Array
from ._transform import input_of, transformed

# A parameter a line would make each of these a page long.
# fmt: off


def fft(
    x: Array = None, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the discrete Fourier transform along one axis, as SciPy's and NumPy's `fft` do.

    The result is y[k] = Σ x[j] exp(−2πi jk / n), for any length n. The other axes are a batch.

    - `x`: an array of NumPy, CuPy, PyTorch or JAX in any memory layout, or anything that NumPy can convert.
      `a` is NumPy's name for it; pass one of the two.
    - `n`: the length of the transform. `x` is truncated or padded with zeros to it. The default is the length
      of `x` along the axis.
    - `axis`: the axis to transform.
    - `norm`: which direction is scaled. `"backward"`, the default, divides the inverse by n; `"forward"`
      divides the forward transform by n; `"ortho"` divides both by √n.
    - `overwrite_x`: if true, the result is written over `x` when it has the same type and shape. An array in
      this place is taken as `out`, which is NumPy's fifth argument.
    - `workers`: the number of CPU threads. -1 is one for each core, -2 one fewer, and so on. The default is
      that of `get_workers`.
    - `plan`: accepted for compatibility with SciPy, and must be `None`. To keep a plan, use `bplg.plan`.
    - `device`: where to compute. The default is where `x` lives. `"cuda"`, `"cuda:N"`, `"opencl"` or
      `"opencl:N"` copies a host array to that device, and the result back.
    - `out`: an array to write the result to, with the result's library, shape and type, in any memory layout.
      It may be `x` itself. JAX's arrays cannot be written, so they take no `out`. In place of single
      precision it may have 16-bit floats, such as float16 or `torch.complex32`, to which the result is
      rounded once. As in NumPy's FFTs, a NumPy array may also have another precision, or overlap `x` in any
      way; the result is then copied to it.

    Returns a complex array of the same library as `x`, on the same device. Input in single or half precision
    gives complex64. Input in double precision and integers give complex128, or complex64 in JAX without its
    64-bit types. For CuPy and PyTorch on a GPU, the work is queued in the current stream and the call does
    not wait for it.

    Raises `IndexError` for an axis out of range, and `TypeError` for long double or an `out` of the wrong
    type. Raises `bplg.ArgumentError`, a `ValueError`, for any other bad value, which includes masked elements
    and integers that the floating-point type would round. Raises `bplg.DeviceError` if the GPU cannot be
    used.
    """
    return transformed("fft", (), input_of(x, a, plan), n, axis, norm, overwrite_x, workers, device, out)


def fft2(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the 2-D discrete Fourier transform. It is `fftn` with the last two axes as the default."""
    return transformed("fftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def fftn(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the discrete Fourier transform over several axes, by default all of them.

    - `s`: the length of the transform along each of the axes. `x` is truncated or padded with zeros to it,
      and -1 or `None` keeps an axis's length. The default is the lengths of `x`.
    - `axes`: the axes to transform. The default is the last `len(s)` axes if `s` is given, and otherwise all.
      As in NumPy, `fftn`, `ifftn`, `rfftn` and `irfftn` transform an axis as often as it is named. The other
      transforms, and `bplg.plan`, take each axis once.

    The other arguments and the result are as in `fft`, where the n of `norm` is the product of the lengths.
    Raises `bplg.ArgumentError` for an axis out of range, which is then also an `IndexError`.
    """
    return transformed("fftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def ifft(
    x: Array = None, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the inverse discrete Fourier transform along one axis.

    With the default `norm`, the result is y[j] = (1 / n) Σ x[k] exp(2πi jk / n). The arguments are as in
    `fft`.
    """
    return transformed("ifft", (), input_of(x, a, plan), n, axis, norm, overwrite_x, workers, device, out)


def ifft2(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the inverse of `fft2`. It is `ifftn` with the last two axes as the default."""
    return transformed("ifftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def ifftn(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the inverse discrete Fourier transform over several axes. The arguments are as in `fftn`."""
    return transformed("ifftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def rfft(
    x: Array = None, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the discrete Fourier transform of real data, without its negative frequencies.

    The result has n // 2 + 1 complex values along the axis; the others would be their conjugates. The
    arguments are as in `fft`. Raises `TypeError` for complex input.
    """
    return transformed("rfft", (), input_of(x, a, plan), n, axis, norm, overwrite_x, workers, device, out)


def rfft2(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the 2-D transform of real data. It is `rfftn` with the last two axes as the default."""
    return transformed("rfftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def rfftn(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the discrete Fourier transform of real data over several axes.

    Along the last of `axes` the result has n // 2 + 1 values, as in `rfft`; the others keep their full
    length. The arguments are as in `fftn`. Raises `TypeError` for complex input.
    """
    return transformed("rfftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def irfft(
    x: Array = None, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the inverse of `rfft`, which is real.

    `n` is the length of the result, and `x` is truncated or padded with zeros to n // 2 + 1 values. For m
    values the default is 2 (m − 1), so pass `n` to recover a signal of odd length. The other arguments are as
    in `fft`.
    """
    return transformed("irfft", (), input_of(x, a, plan), n, axis, norm, overwrite_x, workers, device, out)


def irfft2(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the inverse of `rfft2`. It is `irfftn` with the last two axes as the default."""
    return transformed("irfftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def irfftn(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the inverse of `rfftn`, which is real.

    `s` gives the lengths of the result. By default, or if its entry in `s` is `None`, the last of `axes` gets
    the length 2 (m − 1) for m values, so give that length if it was odd. The other arguments are as in
    `fftn`.
    """
    return transformed("irfftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def hfft(
    x: Array = None, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the discrete Fourier transform of a Hermitian signal, whose spectrum is real.

    `x` is the first half of the signal, and x[n − j] is taken to be the conjugate of x[j]. `n` is the length
    of the result, by default 2 (m − 1) for m values. The other arguments are as in `fft`.
    """
    return transformed("hfft", (), input_of(x, a, plan), n, axis, norm, overwrite_x, workers, device, out)


def hfft2(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the 2-D transform of a Hermitian signal: `hfftn` with the last two axes as the default."""
    return transformed("hfftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def hfftn(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the discrete Fourier transform of a Hermitian signal over several axes. The result is real.

    Along the last of `axes`, `x` holds the first half of the signal, as in `hfft`. `s` gives the lengths of
    the result, as in `irfftn`. The other arguments are as in `fftn`.
    """
    return transformed("hfftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def ihfft(
    x: Array = None, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the inverse of `hfft`: the first n // 2 + 1 values of the `ifft` of real data.

    The arguments are as in `fft`. Raises `TypeError` for complex input.
    """
    return transformed("ihfft", (), input_of(x, a, plan), n, axis, norm, overwrite_x, workers, device, out)


def ihfft2(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = (-2, -1), norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the inverse of `hfft2`. It is `ihfftn` with the last two axes as the default."""
    return transformed("ihfftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)


def ihfftn(
    x: Array = None, s: Lengths | None = None, axes: Integers | None = None, norm: str | None = None,
    overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, device: object = None,
    out: Array = None, a: Array = None,
) -> Array:
    """Computes the inverse of `hfftn`, from real data.

    Along the last of `axes` the result has n // 2 + 1 values. The arguments are as in `fftn`.
    """
    return transformed("ihfftn", (), input_of(x, a, plan), s, axes, norm, overwrite_x, workers, device, out)
