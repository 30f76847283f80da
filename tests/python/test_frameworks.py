"""The real PyTorch and JAX, on the CPU. Each is skipped unless it is installed."""

import warnings

import numpy as np
import pytest
import scipy.fft
from support import assert_close, noise

import bplg


def imported(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pytest.importorskip(name)


@pytest.fixture
def torch():
    return imported("torch")


@pytest.fixture
def jax():
    jax = imported("jax")
    with jax.default_device(jax.devices("cpu")[0]):
        yield jax


@pytest.fixture(params=["torch", "jax"])
def convert(request):
    module = request.getfixturevalue(request.param)
    return module.tensor if request.param == "torch" else module.numpy.asarray


CALLS = {
    "fft": lambda x: bplg.fft.fft(x),
    "rfft2": lambda x: bplg.fft.rfft2(x, s=(5, 12)),
    "hfft": lambda x: bplg.fft.hfft(bplg.fft.ihfft(x)),
    "dct": lambda x: bplg.fft.dctn(x.T, norm="ortho"),
    "fftshift": lambda x: bplg.fft.fftshift(x),
    "solve": lambda x: bplg.solve_tridiagonal(1, np.full(8, 4, np.float32), 1, x),
    "convolve": lambda x: bplg.convolve(x, x[0, :3], "same", axes=-1),
    "wht": lambda x: bplg.wht(x),
    "scan": lambda x: bplg.scan(x, axis=0),
    "sort": lambda x: bplg.sort(x),
    "empty": lambda x: bplg.fft.rfft(x[:0]),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_result_is_of_the_inputs_kind_and_as_numpys(convert, name):
    x = noise((4, 8), np.float32)
    given = convert(x)
    result = CALLS[name](given)
    assert type(result) is type(given)
    assert_close(np.asarray(result), CALLS[name](x))
    assert np.array_equal(np.asarray(given), x)


def test_integers_keep_their_type_or_become_floats(convert):
    x = convert(np.arange(1, 5, dtype=np.int32))
    assert bplg.intt(bplg.ntt(x, 17), 17).tolist() == [1, 2, 3, 4]
    assert bplg.fft.dht(x).tolist() == [10, -4, -2, 0]


def test_a_singular_system_raises_or_is_flagged(convert):
    system = (1, convert(np.float32([[2, 3], [1, 1]])), 1, convert(np.float32([[4, 7], [1, 2]])))
    assert bplg.solve_tridiagonal(*system, return_status=True)[1].tolist() == [0, 2]
    with pytest.raises(np.linalg.LinAlgError, match=r"system \[1\]"):
        bplg.solve_tridiagonal(*system)


def test_a_tensor_is_overwritten_in_its_own_memory_in_any_layout(torch):
    x = noise((6, 10), complex)
    tensor = torch.tensor(x).T[::2]
    assert bplg.fft.fft(tensor, overwrite_x=True).data_ptr() == tensor.data_ptr()
    assert_close(tensor.numpy(), scipy.fft.fft(x.T[::2]))


def test_a_lazy_conjugate_is_resolved(torch):
    x = noise(8, complex)
    assert_close(bplg.fft.fft(torch.tensor(x).conj()).numpy(), scipy.fft.fft(x.conj()))


def test_gradients_are_never_silently_lost_or_spoilt(torch):
    weights, x = torch.ones(8, requires_grad=True), torch.ones(8)
    with pytest.raises(TypeError, match="requires gradients"):
        bplg.fft.fft(weights)
    loss = (weights * x).sum()
    bplg.fft.dct(x, overwrite_x=True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_jax_cannot_trace_a_call_and_says_so(jax):
    for trace in (jax.jit, jax.vmap, jax.jacrev):
        with pytest.raises(TypeError, match="outside jit"):
            trace(bplg.fft.dct)(jax.numpy.ones((2, 8)))
