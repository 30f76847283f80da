"""The real PyTorch and JAX, on the CPU, in calls that nothing differentiates."""

import numpy as np
import pytest
import scipy.fft
from support import assert_close, imported, noise, run_python

import bplg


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


def test_a_write_to_a_tensor_that_autograd_saved_is_noticed(torch):
    weights, x = torch.ones(8, requires_grad=True), torch.ones(8)
    loss = (weights * x).sum()
    bplg.fft.dct(x, overwrite_x=True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_repeated_call_follows_every_argument_and_flag(torch):
    x = noise((4, 6), complex)
    tensor = torch.tensor(x)
    length = torch.tensor(4)
    for _ in range(2):
        for options in {}, {"n": 5}, {"axis": 0}, {"norm": "ortho"}, {"n": length}:
            plain = {key: int(value) if value is length else value for key, value in options.items()}
            for name in "fft", "irfft", "hfft", "dct":
                expected = getattr(scipy.fft, name)(x, **plain)
                assert_close(getattr(bplg.fft, name)(tensor, **options).numpy(), expected)
        length += 3
        assert_close(bplg.fft.fft(tensor.conj()).numpy(), scipy.fft.fft(x.conj()))
        assert_close(bplg.fft.fft(tensor.T.contiguous().T).numpy(), scipy.fft.fft(x))
        assert_close(bplg.fft.irfft(tensor.real).numpy(), scipy.fft.irfft(x.real))
        assert bplg.fft.fft(tensor.clone().requires_grad_()).requires_grad


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_convolve_keeps_16_bit_floats(convert, name):
    x = convert(np.float32([1, 2, 3]))
    half = x.astype(name) if hasattr(x, "astype") else getattr(x, {"float16": "half"}.get(name, name))()
    y = bplg.convolve(half, half[:2], "causal")
    assert (y.dtype, y.tolist()) == (half.dtype, [1, 4, 7])
    assert bplg.convolve(half, x).dtype == x.dtype


@pytest.mark.parametrize("name", ["complex32", "bcomplex32"])
@pytest.mark.filterwarnings("ignore:.*experimental")
def test_16_bit_complex_numbers_keep_their_imaginary_parts(torch, name):
    if not hasattr(torch, name):
        pytest.skip(f"this PyTorch has no {name}")
    x = torch.tensor([1 + 2j, 3j]).to(getattr(torch, name))
    try:
        y = bplg.convolve(x, x)
    except BufferError as error:  # PyTorch 2.16 cannot export the type
        assert name == "bcomplex32" and "BComplex32" in str(error)
    else:
        assert y.dtype == x.dtype
        assert y.to(torch.complex64).tolist() == pytest.approx([-3 + 4j, -12 + 6j, -9], abs=1e-5)
    assert bplg.recurrence(1, x).tolist() == [1 + 2j, 1 + 5j]
    assert bplg.solve_tridiagonal(0, 2, 0, x).tolist() == [0.5 + 1j, 1.5j]
    for refused in (
        lambda: bplg.scan(x, dtype=torch.float32),
        lambda: bplg.image.correlate(x.new_ones(2, dtype=torch.float32), x),
    ):
        with pytest.raises(TypeError, match=name):
            refused()


def test_importing_bplg_and_calling_it_imports_no_framework():
    run_python("-c", "import sys, bplg; bplg.fft.dct([1, 2]); assert not {'torch', 'jax'} & set(sys.modules)")
