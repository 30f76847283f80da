"""bplg.fft beside scipy.fft: the same signatures, values, types and exceptions."""

import inspect
import pickle

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from support import assert_close, noise, run_python

import bplg

FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TRIGONOMETRIC = ["dct", "idct", "dst", "idst"]
ONE_AXIS = FOURIER + TRIGONOMETRIC
SEVERAL_AXES = [name + "n" for name in ONE_AXIS] + [name + "2" for name in FOURIER]
NORMS = [None, "backward", "ortho", "forward"]


def input_for(name, shape, precision=np.float64):
    real = name.startswith(("rfft", "ihfft", *TRIGONOMETRIC))
    return noise(shape, precision if real else np.result_type(precision, 1j))


def assert_like_scipy(name, *arguments, device=None, **options):
    """The same result, or an exception that a handler written for SciPy's would catch."""
    try:
        expected = getattr(scipy.fft, name)(*arguments, **options)
    except Exception as error:
        with pytest.raises(type(error)) as ours:
            getattr(bplg.fft, name)(*arguments, **options)
        assert "\n" not in str(ours.value)
        return False
    assert_close(getattr(bplg.fft, name)(*arguments, **options, device=device), expected)
    return True


@pytest.mark.parametrize("name", ONE_AXIS + SEVERAL_AXES + ["fftshift", "ifftshift", "fftfreq", "rfftfreq"])
def test_takes_scipys_parameters_in_order_with_its_defaults(name):
    theirs = inspect.signature(getattr(scipy.fft, name)).parameters.values()
    ours = inspect.signature(getattr(bplg.fft, name)).parameters
    for position, parameter in enumerate(theirs):
        assert parameter.default in (parameter.empty, ours[parameter.name].default)
        assert ours[parameter.name].kind <= parameter.kind
        assert parameter.kind == parameter.KEYWORD_ONLY or list(ours)[position] == parameter.name
    assert pickle.loads(pickle.dumps(getattr(bplg.fft, name))) is getattr(bplg.fft, name)


@pytest.mark.parametrize("name", ONE_AXIS)
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_one_axis_matches_at_any_length_axis_and_norm(name, precision):
    x = input_for(name, (6, 17, 8), precision)
    for axis in (0, 1, -1):
        for n in (None, 1, 5, 12, 67):
            for norm in NORMS:
                assert assert_like_scipy(name, x, n=n, axis=axis, norm=norm)


@pytest.mark.parametrize("name", SEVERAL_AXES)
def test_several_axes_match_in_any_order_padded_or_cut(name):
    x = input_for(name, (4, 7, 6))
    for options in (
        {},
        {"s": (9, 4)},
        {"s": (-1, 11)},
        {"axes": (2, 0)},
        {"axes": 1},
        {"s": np.array([3, 8]), "axes": range(2)},
        {"s": (2, 9, 5), "axes": (1, -1, 0)},
    ):
        for norm in NORMS:
            assert assert_like_scipy(name, x, norm=norm, **options)


@pytest.mark.parametrize("name", TRIGONOMETRIC + [name + "n" for name in TRIGONOMETRIC])
@pytest.mark.parametrize("type", [1, 2, 3, 4])
def test_every_cosine_and_sine_type_matches(name, type):
    for norm in NORMS:
        assert assert_like_scipy(name, noise((5, 12), complex)[::-1, ::2], type, norm=norm)
        for orthogonalize in (None, False, True):
            assert assert_like_scipy(name, noise((5, 12)), type, norm=norm, orthogonalize=orthogonalize)


def test_complex_input_is_orthogonalized_as_its_parts_are():
    x = noise(9, complex)
    parts = [scipy.fft.dct(part, orthogonalize=True) for part in (x.real, x.imag)]
    assert_close(bplg.fft.dct(x, orthogonalize=True), parts[0] + 1j * parts[1])


@pytest.mark.parametrize("name", ONE_AXIS + SEVERAL_AXES)
def test_promotes_every_type_as_scipy_does(name):
    for dtype in [*"?bBhHiIlLqQefdFD", ">f4", ">f8", ">c8", ">i4", ">f2"]:
        x = noise((3, 6), dtype)
        if dtype == ">f2":  # SciPy overlooks this one
            assert_close(getattr(bplg.fft, name)(x), getattr(scipy.fft, name)(x.astype("e")))
        else:
            assert_like_scipy(name, x)
    assert assert_like_scipy(name, [[1, 2, 3], [4, 5, 7]])
    assert assert_like_scipy(name, np.array([[1, 2.5], [3, 4]], object))


@pytest.mark.parametrize("name", ONE_AXIS + SEVERAL_AXES)
def test_bad_arguments_raise_what_scipy_raises(name):
    x = input_for(name, (4, 6))
    cases = [{"norm": "unit"}, {"workers": 0}, {"workers": -(10**6)}, {"workers": 1.5}]
    if name in ONE_AXIS:
        cases += [{"axis": 2}, {"axis": -3}, {"axis": 1.0}, {"axis": None}, {"n": 2.5}]
        cases += [] if name in ("irfft", "hfft") else [{"n": 0}, {"n": -4}]
    else:
        cases += [] if hasattr(np.fft, name) else [{"axes": (0, 0)}]
        cases += [{"axes": (0, 2)}, {"axes": (-3, 0)}, {"axes": (0.0, 1.0)}]
        cases += [{"s": (0, 2)}, {"s": (-2, 2)}, {"s": (2, 2, 2)}, {"s": (2,), "axes": (0, 1)}, {"s": "ab"}]
    cases += (
        [{"type": 0}, {"type": 5}, {"type": 2.5}] if name.startswith(tuple(TRIGONOMETRIC)) else [{"plan": 1}]
    )
    for options in cases:
        assert not assert_like_scipy(name, x, **options), options
    for bad in ([], np.zeros((3, 0)), [["a", "b"], ["c", "d"]], [[1, 2], [3]]):
        assert not assert_like_scipy(name, bad), bad


@pytest.mark.parametrize("name", ONE_AXIS + SEVERAL_AXES)
def test_degenerate_shapes_go_as_in_scipy(name):
    for shape in ((), (1,), (1, 1), (3, 1), (0, 2, 16)):
        assert_like_scipy(name, np.ones(shape))
    if name in ONE_AXIS:
        assert assert_like_scipy(name, np.ones((2, 0)), n=4)
    else:
        assert_like_scipy(name, np.ones((2, 3)), axes=())


def test_type_one_cosine_of_one_point_names_the_least_length():
    assert not assert_like_scipy("dct", [5.0], 1)
    with pytest.raises(ValueError, match="at least 2"):
        bplg.fft.dct([5.0], 1)


@pytest.mark.parametrize("norm", NORMS)
def test_hartley_is_real_less_imaginary_part_of_the_fft(norm):
    def of(spectrum):
        return spectrum.real - spectrum.imag

    x = noise((5, 6))
    assert_close(bplg.fft.dht(x, 9, 0, norm), of(scipy.fft.fft(x, 9, 0, norm)))
    assert_close(bplg.fft.dhtn(x, (4, 8), norm=norm), of(scipy.fft.fftn(x, (4, 8), norm=norm)))
    in_turn = of(scipy.fft.fft(of(scipy.fft.fft(x, axis=0, norm=norm)), norm=norm))
    assert_close(bplg.fft.dhtn(x, norm=norm, separable=True), in_turn)
    assert_close(bplg.fft.idhtn(in_turn, norm=norm, separable=True), x)
    assert_close(bplg.fft.idhtn(of(scipy.fft.fftn(x, norm=norm)), norm=norm), x)
    assert_close(bplg.fft.idht(of(scipy.fft.fft(x, norm=norm)), norm=norm), x)
    with pytest.raises(TypeError, match="real"):
        bplg.fft.dht(x + 1j)


@pytest.mark.parametrize("name", ["fft", "ifft2", "rfft", "hfft", "dct"])
def test_host_arrays_go_to_the_gpu_and_back(name, gpu):
    assert assert_like_scipy(name, input_for(name, (16, 16), np.float32), device=gpu)


def test_shifts_and_frequencies_match():
    x = np.arange(60).reshape(3, 4, 5)
    for name in ("fftshift", "ifftshift"):
        for axes in (None, 0, (2, -2), ()):
            assert np.array_equal(
                getattr(bplg.fft, name)(x, axes), getattr(np.fft, name)(x, axes) if axes != () else x
            )
    assert bplg.fft.fftshift([0, 1, 2, -2, -1]).tolist() == [-2, -1, 0, 1, 2]
    assert bplg.fft.fftfreq(4, 0.5).tolist() == [0, 0.5, -1, -0.5]
    assert bplg.fft.rfftfreq(4, 0.5, xp=np).tolist() == [0, 0.5, 1]
    with pytest.raises(ValueError, match="xp="):
        bplg.fft.fftfreq(4, device="cuda")


@pytest.mark.parametrize("real", [False, True])
def test_fast_lengths_are_the_nearest_with_no_factor_over_seven(real):
    fast = [n for n in range(1, 400) if 210**9 % n == 0 and (n == 1 or not real or n % 2 == 0)]
    for target in range(1, 300):
        assert bplg.fft.next_fast_len(target, real) == min(n for n in fast if n >= target)
        assert bplg.fft.prev_fast_len(np.int16(target), real) == max(n for n in fast if n <= target)
    for function in (bplg.fft.next_fast_len, bplg.fft.prev_fast_len):
        assert function(0, real) == 0
        with pytest.raises(ValueError, match="target"):
            function(-1)
        with pytest.raises(TypeError):
            function(2.0)


def test_scipy_signal_runs_unchanged_on_the_back_end_alone():
    x, taps = noise(3000), noise(101)

    def work():
        return scipy.signal.fftconvolve(x, taps), scipy.signal.welch(x)[1], scipy.signal.hilbert(x)

    expected = work()
    bplg.clear_caches()
    with scipy.fft.set_backend(bplg.fft, only=True):
        results = work()
    assert bplg.cache_bytes() > 0
    for actual, wanted in zip(results, expected):
        assert_close(actual, wanted)


def test_back_end_declines_long_double_and_scipy_takes_over():
    x = noise(8, np.longdouble)
    with pytest.raises(TypeError, match="long double"):
        bplg.fft.fft(x)
    with scipy.fft.set_backend(bplg.fft):
        assert scipy.fft.fft(x).dtype == np.clongdouble
        assert scipy.fft.fht(noise(8), 0.1, 0).shape == (8,)
    with scipy.fft.set_backend(bplg.fft, only=True), pytest.raises(NotImplementedError):
        scipy.fft.fft(x)


@pytest.mark.parametrize("name", ["fft", "ifft", "fft2", "ifft2", "fftn", "ifftn"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_real_input_gives_exact_conjugate_symmetry(name, dtype):
    axes = {"2": (1, 2), "n": (0, 1, 2)}.get(name[-1], (2,))
    for shape in ((1, 1, 74), (3, 6, 37), (4, 37, 10), (2, 9, 1000)):
        x = noise(shape, dtype)
        for norm in NORMS:
            bins = getattr(bplg.fft, name)(x, norm=norm)
            assert_close(bins, getattr(scipy.fft, name)(x, norm=norm))
            assert np.array_equal(np.roll(np.flip(bins, axes), 1, axes), bins.conj())


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("name", ONE_AXIS + ["irfft2", "idctn"])
@pytest.mark.parametrize("shape", [(1, 4097), (1, 8192), (2, 10935)])
def test_tiny_values_keep_their_digits(name, shape):
    x = input_for(name, shape, np.float32) * np.float32(1e-36)
    norm = "backward" if name.startswith("i") else "forward"
    expected = getattr(scipy.fft, name)(x.astype(np.result_type(x, np.float64)), norm=norm)
    assert relative_error(getattr(bplg.fft, name)(x, norm=norm), expected) < 1e-6


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
@pytest.mark.parametrize("shapes", [((5000,), (3000,)), ((50000,), (40,)), ((70, 90), (60, 50))])
def test_a_tiny_filter_keeps_its_digits(dtype, shapes):
    signal, taps = noise(shapes[0], dtype), noise(shapes[1], dtype, 1) * np.float32(2e-38)
    expected = scipy.signal.fftconvolve(signal.astype(complex), taps.astype(complex))
    assert relative_error(bplg.convolve(signal, taps, axes=range(signal.ndim)), expected) < 1e-6


def test_the_latest_large_plan_is_kept_unless_the_limit_was_set():
    script = """
import numpy, bplg
bplg.fft.rfft(numpy.ones(4194319))
assert bplg.cache_bytes() > bplg.cache_limit()
bplg.fft.rfft(numpy.ones(8))
assert bplg.cache_bytes() > bplg.cache_limit()
bplg.set_cache_limit(bplg.cache_limit())
assert 0 < bplg.cache_bytes() <= bplg.cache_limit()
"""
    run_python("-c", script)
