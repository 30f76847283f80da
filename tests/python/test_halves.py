"""Transforms and convolutions that read or write 16-bit floats, beside SciPy in double precision."""

import sys

import dlpack
import numpy as np
import pytest
import scipy.fft
import scipy.signal
import stand_ins
from support import assert_close, noise, peak_bytes

import bplg

X = noise((12, 16), np.float16)
EXACT = X.astype(np.float64)


def assert_rounded_once(actual, exact):
    """Beyond half a unit in float16's last place, the error is that of single precision."""
    assert (actual.shape, actual.dtype) == (exact.shape, np.float16)
    excess = np.abs(actual - exact) - np.spacing(np.abs(actual)).astype(np.float64) / 2
    assert np.linalg.norm(np.maximum(excess, 0)) <= 1e-6 * np.linalg.norm(exact)


@pytest.mark.parametrize("name", ["fft", "rfft2", "irfft", "hfft", "ihfft", "dct", "idstn"])
def test_without_out_the_promotion_is_scipys(name):
    assert_close(getattr(bplg.fft, name)(X), getattr(scipy.fft, name)(X))


def test_float16_is_read_without_a_copy_and_never_overwritten_by_floats():
    x = noise((64, 1024), np.float16)
    kept = x.copy()
    assert peak_bytes(lambda: bplg.fft.dct(x)) < 3 * x.nbytes
    assert bplg.fft.dct(x, overwrite_x=True).dtype == np.float32
    assert np.array_equal(x, kept)


@pytest.mark.parametrize("name", ["dctn", "irfft2"])
def test_out_asks_for_float16(name, device):
    exact = getattr(scipy.fft, name)(EXACT)
    out = np.empty(exact.shape, np.float16)
    assert getattr(bplg.fft, name)(X, out=out, device=device) is out
    assert_rounded_once(out, exact)


def test_convolve_keeps_16_bits_unless_out_or_an_input_has_more(device):
    taps = noise((1, 5), np.float16, seed=1)
    exact = scipy.signal.convolve2d(EXACT, taps.astype(np.float64), "same")
    assert_rounded_once(bplg.convolve(X, taps, "same", device=device), exact)
    single = exact.astype(np.float32)
    assert_close(bplg.convolve(X, taps, "same", out=np.empty_like(single), device=device), single)
    assert_close(bplg.convolve(X, taps.astype(np.float32), "same"), single)


def test_float16_stands_only_for_float32():
    with pytest.raises(TypeError, match="must hold float64, but holds float16"):
        bplg.fft.dct(EXACT, out=np.empty_like(X))
    with pytest.raises(TypeError, match="must hold complex64, but holds float16"):
        bplg.fft.fft(X, out=np.empty_like(X))


def test_a_plan_takes_any_type_that_is_computed_in_its_own():
    single = X.astype(np.float32)
    for example, given in [(X, single), (single, X)]:
        assert_close(bplg.plan(bplg.fft.dct, example)(given), scipy.fft.dct(single))


@pytest.fixture
def torch(simulator, monkeypatch):
    gpu = stand_ins.Gpu(simulator)
    monkeypatch.setitem(sys.modules, "torch", stand_ins.torch(gpu))
    yield sys.modules["torch"]
    gpu.close()


@pytest.mark.parametrize(
    ("real", "pairs", "code", "one", "sixteen"),
    [("float16", "complex32", 5, 0x3C00, 0x4C00), ("bfloat16", "bcomplex32", 18, 0x3F80, 0x4180)],
)
def test_dlpack_carries_the_types_that_numpy_lacks(torch, monkeypatch, real, pairs, code, one, sixteen):
    monkeypatch.setitem(dlpack.CODES, "i", 4 if real == "bfloat16" else 2)
    monkeypatch.setitem(dlpack.CODES, "u", code)

    def tensor(bits, name):
        """Integers hold the bits, and the codes above say what they are."""
        array = torch.array(bits)
        array.__class__ = type("Tensor", (torch.Tensor,), {"dtype": f"torch.{name}"})
        return array

    ones = np.full(16, one, np.int16)
    bins = bplg.fft.rfft(tensor(ones, real), out=tensor(np.ones(9, np.uint32), pairs))
    assert (bins.to_host() & 0x7FFF7FFF).tolist() == [sixteen] + 8 * [0]
    back = bplg.fft.irfft(bins, out=tensor(np.zeros_like(ones), real))
    assert np.array_equal(back.to_host(), ones)
    assert_close(bplg.fft.irfft(bins).to_host(), np.ones(16, np.float32))
