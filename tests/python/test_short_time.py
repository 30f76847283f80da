"""stft, istft and welch. The oracle is SciPy, in double precision.

Each distinct step compiles for a second, so the default run keeps to real signals in single precision.
"""

import contextlib
import sys
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
import scipy.signal
from scipy.signal import ShortTimeFFT
from support import FULL, assert_close, imported, noise, peak_bytes, shared_data

import bplg

only_in_full = pytest.mark.skipif(not FULL, reason="BPLG_TEST_FULL=1 runs it")
TYPES = [np.float32, np.float64, np.complex64, np.complex128] if FULL else [np.float32]
each_type = pytest.mark.parametrize("dtype", TYPES)
ROUNDS = 400 if FULL else 100

X = noise(100, np.float32)
HANN = scipy.signal.get_window("hann", 16)
S = ShortTimeFFT(HANN, 4, 1).stft(X).astype(np.complex64)


def wide(x):
    return x.astype(np.result_type(x, np.float64))


def rounded(expected, like):
    """In the precision of `like`."""
    real = np.finfo(like.dtype).dtype
    return expected.astype(np.result_type(real, np.complex64) if np.iscomplexobj(expected) else real)


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def between(rng, least, most):
    return int(rng.integers(least, most + 1))


def random_signal(rng, n, dtype):
    """With the axis of time, which may count from either end."""
    shape = pick(rng, [], [3], [2, 3])[:]
    axis = between(rng, 0, len(shape))
    shape.insert(axis, n)
    return noise(shape, dtype, between(rng, 0, 999)), pick(rng, axis, axis - len(shape))


def random_slicing(rng, dtype, *, zeros):
    """A window, a hop, a rate and the shared options. With `zeros`, the windows may leave gaps."""
    m = between(rng, 1, 24)
    modes = ["twosided", "centered"] * FULL + ["onesided", "onesided2X"] * (np.dtype(dtype).kind == "f")
    mode = pick(rng, *modes)
    win = rng.uniform(0.5, 1, m)
    if "onesided" not in mode and rng.integers(2):
        win = win * np.exp(1j * rng.uniform(-1, 1, m))
    if zeros and rng.integers(2):
        first = between(rng, 0, m - 1)
        win[:first] = win[between(rng, first + 1, m) :] = 0
    mfft = m + pick(rng, 0, between(rng, 1, 9))
    options = {
        "fft_mode": mode,
        "mfft": mfft,
        "scale_to": pick(rng, "magnitude", "psd", *[None] * (mode != "onesided2X")),
        "phase_shift": pick(rng, 0, None, between(rng, 1 - mfft, mfft - 1)),
    }
    return win, between(rng, 1, m + 3 * zeros), rng.uniform(0.5, 500), options


def scipy_stft(oracle, x, axis, **options):
    """A line at a time, since SciPy pads to mfft along the wrong axis of a 3-D array."""
    lines = np.apply_along_axis(oracle.stft, -1, np.moveaxis(wide(x), axis, -1), **options)
    return rounded(np.moveaxis(lines, -2, axis % x.ndim), x)


@each_type
def test_stft_is_scipys_for_random_options(dtype):
    rng = np.random.default_rng(1)
    for _ in range(ROUNDS):
        win, hop, fs, shared = random_slicing(rng, dtype, zeros=True)
        oracle, n = ShortTimeFFT(win, hop, fs, **shared), between(rng, (len(win) + 1) // 2, 60)
        x, axis = random_signal(rng, n, dtype)
        options = {"padding": pick(rng, "zeros", "edge", "even", "odd")}
        if rng.integers(2):
            p0 = between(rng, oracle.p_min, oracle.p_max(n) - 1)
            options.update(p0=p0, p1=between(rng, p0 + 1, oracle.p_max(n)))
        start = options.get("p0", oracle.p_min) * hop - len(win) // 2
        if rng.integers(2) or start >= n:  # the first slice keeps a sample of the signal
            options["k_offset"] = between(rng, 1 - len(win), n - 1) - start
        actual = bplg.stft(x, win, hop, fs, axis=axis, **shared, **options)
        assert_close(actual, scipy_stft(oracle, x, axis, **options))


@each_type
def test_istft_is_scipys_for_random_spectra_and_options(dtype):
    rng = np.random.default_rng(2)
    for _ in range(ROUNDS):
        has_dual = bool(rng.integers(2))
        win, hop, fs, shared = random_slicing(rng, dtype, zeros=has_dual)
        hop = min(hop, len(win))  # with gaps, SciPy fails on some ranges
        shared["dual_win"] = rng.uniform(0.5, 1, len(win)) if has_dual else None
        oracle, half = ShortTimeFFT(win, hop, fs, **shared), (len(win) + 1) // 2
        n = between(rng, half, 60)
        spectra = noise((*pick(rng, [], [2], [2, 3]), oracle.f_pts, oracle.p_num(n)), complex, n)
        f_axis, t_axis = map(int, rng.permutation(spectra.ndim)[:2] - pick(rng, 0, spectra.ndim))
        spectra = rounded(np.moveaxis(spectra, (-2, -1), (f_axis, t_axis)), np.empty(0, dtype))
        options = {"f_axis": f_axis, "t_axis": t_axis}
        if rng.integers(2):
            k0 = between(rng, 0, oracle.k_max(n) - half)
            options.update(k0=k0, k1=between(rng, k0 + half, oracle.k_max(n)))
            if k0 % hop > half - 1 - (half - 1) // hop * hop:  # SciPy fails if its first slice ends before k0
                options["k0"] -= k0 % hop
        actual = bplg.istft(spectra, win, hop, fs, **shared, **options)
        assert_close(actual, rounded(oracle.istft(wide(spectra), **options), spectra))


@each_type
def test_istft_recovers_any_range_of_the_signal_and_zeros_round_it(dtype):
    rng = np.random.default_rng(3)
    for _ in range(ROUNDS):
        win, hop, fs, shared = random_slicing(rng, dtype, zeros=False)
        oracle, half = ShortTimeFFT(win, hop, fs, **shared), (len(win) + 1) // 2
        x = noise(between(rng, half, 60), dtype)
        k0 = between(rng, oracle.k_min, len(x) - half)
        k1 = between(rng, k0 + half, len(x))
        y = bplg.istft(bplg.stft(x, win, hop, fs, **shared), win, hop, fs, k0=k0, k1=k1, **shared)
        # Errors are relative to the slices, which reach beyond the range.
        whole = np.concatenate([np.zeros(-oracle.k_min), x]).astype(y.dtype)
        actual = whole.copy()
        actual[k0 - oracle.k_min : k1 - oracle.k_min] = y
        assert_close(actual, whole)


@each_type
def test_welch_is_scipys_for_random_options(dtype):
    rng = np.random.default_rng(4)
    for _ in range(ROUNDS):
        m = between(rng, 8, 40)
        x, axis = random_signal(rng, between(rng, m, 200), dtype)
        options = {
            "fs": rng.uniform(0.5, 500),
            "window": pick(rng, "hann", "hamming", ("tukey", 0.3), rng.uniform(0.5, 1, m)),
            "nperseg": m,
            "noverlap": pick(rng, None, between(rng, -3, m - 1)),
            "nfft": pick(rng, None, m + between(rng, 0, 9)),
            "detrend": pick(rng, "constant", "linear", False),
            "return_onesided": not (FULL and rng.integers(2)),
            "scaling": pick(rng, "density", "spectrum"),
            "axis": axis,
            "average": pick(rng, "mean", "median"),
        }
        (f, power), expected = bplg.welch(x, **options), scipy.signal.welch(wide(x), **options)
        assert_close(f, expected[0])
        assert_close(power, rounded(expected[1], x))


@pytest.mark.parametrize("m", [256, 1024])
def test_an_electrocardiogram_has_scipys_spectra_and_comes_back(m):
    x, win = np.load(shared_data("ecg.npy")), scipy.signal.get_window("hann", m)
    spectra = bplg.stft(x, win, m // 2, 360)
    assert_close(spectra, rounded(ShortTimeFFT(win, m // 2, 360).stft(wide(x)), x))
    assert_close(bplg.istft(spectra, win, m // 2, 360, k1=len(x)), x)
    f, power = bplg.welch(x, 360, nperseg=m)
    assert_close(power, rounded(scipy.signal.welch(wide(x), 360, nperseg=m)[1], x))
    assert f[f > 50][power[f > 50].argmax()] == pytest.approx(60, abs=360 / m)


def test_a_gpu_gives_scipys_slices(gpu):
    assert_close(bplg.stft(X[:20], HANN, 4, device=gpu), scipy_stft(ShortTimeFFT(HANN, 4, 1), X[:20], 0))


@only_in_full
def test_a_gpu_inverts_them_and_gives_scipys_power(gpu):
    assert_close(bplg.istft(S, HANN, 4, k1=20, device=gpu), X[:20])
    power = bplg.welch(X[:40], nperseg=16, device=gpu)[1]
    assert_close(power, rounded(scipy.signal.welch(wide(X[:40]), nperseg=16)[1], X))


def test_the_frames_are_never_copied():
    x, win = noise(20_000, np.float32), np.hanning(256)
    out = bplg.stft(x, win, 8)
    assert peak_bytes(lambda: bplg.stft(x, win, 8, out=out)) < 2 * x.nbytes
    bplg.welch(x, noverlap=248)
    # The powers take half of what the frames would.
    assert peak_bytes(lambda: bplg.welch(x, noverlap=248)) < 0.6 * 32 * x.nbytes


def test_out_is_written_and_returned():
    x = noise((100, 2), np.float32)
    spectra = scipy_stft(ShortTimeFFT(HANN, 4, 1), x, 0)
    out, back = np.zeros(spectra.shape, np.complex64), np.zeros_like(x)
    assert bplg.stft(x, HANN, 4, axis=0, out=out) is out
    assert_close(out, spectra)
    assert bplg.istft(out, HANN, 4, k1=100, f_axis=0, out=back) is back
    assert_close(back, x)


def test_plans_run_both_directions_without_the_cache():
    forward, inverse = bplg.plan(bplg.stft, 0 * X, HANN, 4), bplg.plan(bplg.istft, 0 * S, HANN, 4, k1=100)
    bplg.clear_caches()
    assert_close(forward(X, HANN), S)
    assert_close(inverse(S, HANN), X)
    assert bplg.cache_bytes() == 0


def test_slices_that_k_offset_moves_off_the_signal_are_zero():
    for k_offset in -500, 500:
        assert_close(bplg.stft(X, HANN, 4, k_offset=k_offset), 0 * S)


def test_an_empty_batch_gives_empty_results():
    assert bplg.stft(np.empty((0, 100), np.float32), HANN, 4).shape == (0, *S.shape)
    assert bplg.istft(np.empty((0, *S.shape), np.complex64), HANN, 4, k1=100).shape == (0, 100)
    for x in np.empty(0), np.empty((3, 0)), np.empty((0, 300)):
        assert [each.shape for each in bplg.welch(x)] == [each.shape for each in scipy.signal.welch(x)]


@pytest.mark.parametrize("n", [1, 2, 100])
def test_welch_shortens_a_named_window_to_the_signal_and_warns_at_the_callers_line(n):
    with pytest.warns(UserWarning, match=f"nperseg=256 is greater .* {n} is used") as caught:
        power = bplg.welch(X[:n], detrend=False)[1]
    assert caught[0].filename == __file__
    assert_close(power, rounded(scipy.signal.welch(wide(X[:n]), nperseg=n, detrend=False)[1], X))


def test_welch_needs_scipy_only_for_windows_other_than_hann(monkeypatch):
    expected = rounded(scipy.signal.welch(wide(X), nperseg=16)[1], X)
    monkeypatch.setitem(sys.modules, "scipy.signal", None)
    assert_close(bplg.welch(X, nperseg=16)[1], expected)
    with pytest.raises(bplg.ArgumentError, match="'hamming' needs SciPy"):
        bplg.welch(X, window="hamming", nperseg=16)


def test_a_detrending_function_may_overwrite_its_segments():
    def detrend(segments):
        segments -= segments[..., :1]
        return segments

    x = X.copy()
    expected = scipy.signal.welch(wide(X), nperseg=16, detrend=lambda each: each - each[0])[1]
    assert_close(bplg.welch(x, nperseg=16, detrend=detrend)[1], rounded(expected, X))
    assert np.array_equal(x, X)


def test_a_nan_spoils_the_median_and_only_the_slices_that_hold_it():
    x = np.where(np.arange(100) == 50, np.nan, X)
    assert np.isnan(bplg.welch(x, nperseg=16, average="median")[1]).all()
    spoiled = np.isnan(bplg.stft(x, HANN, 4, mfft=32, p0=0)).any(0)
    assert list(np.flatnonzero(spoiled)) == [11, 12, 13, 14]


def test_the_mean_of_a_million_segments_keeps_single_precision():
    x = np.tile(X[:4], 10**6)
    expected = scipy.signal.welch(wide(X[:4]), nperseg=4)[1]
    assert_close(bplg.welch(x, nperseg=4, noverlap=0)[1], rounded(expected, X))


@pytest.mark.parametrize("dtype", [np.int16, np.float16, *[np.int32] * FULL])
def test_welch_of_other_types_has_scipys_type(dtype):
    x = noise(100, dtype)
    expected = scipy.signal.welch(wide(x), nperseg=16)[1]
    assert_close(bplg.welch(x, nperseg=16)[1], expected.astype(scipy.signal.welch(x, nperseg=16)[1].dtype))


@only_in_full
def test_lists_of_integers_are_transformed_in_double_precision():
    x, win = list(range(20)), [1, 2, 3, 2]
    spectra = bplg.stft(x, win, 2)
    assert_close(spectra, ShortTimeFFT(np.array(win), 2, 1).stft(np.array(x)))
    assert_close(bplg.istft(spectra, win, 2, k1=20), np.arange(20.0))


@only_in_full
def test_welch_takes_a_complex_window():
    options = {"window": HANN * np.exp(0.3j * np.arange(16)), "return_onesided": False}
    assert_close(bplg.welch(X, **options)[1], rounded(scipy.signal.welch(wide(X), **options)[1], X))


BAD_SLICING = [
    ({"win": np.ones((2, 8))}, "win must be 1-D"),
    ({"win": []}, "not empty"),
    ({"win": HANN + np.inf}, "NaN or an infinity"),
    ({"win": HANN * 1j}, "win is complex"),
    ({"win": np.tile([1, -1], 8), "scale_to": "magnitude"}, "sums to zero"),
    ({"hop": 0}, "hop must be at least 1"),
    ({"fs": 0}, "fs must be"),
    ({"fs": np.nan}, "fs must be"),
    ({"mfft": 15}, "mfft must be at least the window's length, 16"),
    ({"fft_mode": "both"}, "fft_mode must be one of"),
    ({"fft_mode": "onesided2X"}, "needs scale_to"),
    ({"scale_to": "density"}, "scale_to must be one of"),
    ({"phase_shift": -16}, "phase_shift must lie"),
    ({"out": np.empty(3)}, "out must hold"),
    ({"win": "hann"}, "not a name"),
    ({"hop": 2.5}, "integer"),
    ({"device": "abacus"}, "the device must be"),
]
BAD = {
    bplg.stft: [
        *BAD_SLICING,
        ({"x": X * 1j}, "x is complex"),
        ({"x": X[:7]}, "x has 7 samples"),
        ({"p0": -2}, "-1 <= p0 < p1 <= 27"),
        ({"p1": 28}, "-1 <= p0 < p1 <= 27"),
        ({"p0": 3, "p1": 3}, "p0=3 and p1=3"),
        ({"padding": "wrap"}, "padding must be one of"),
        ({"padding": "even", "k_offset": 500}, "wholly outside"),
        ({"out": S.T.copy()}, r"out must have the shape \(9, 28\)"),
    ],
    bplg.istft: [
        *BAD_SLICING,
        ({"hop": 16}, "not invertible.*smaller hop"),
        ({"hop": 17}, "not invertible.*exceeds"),
        ({"S": S[:8]}, "S has 8 bins"),
        ({"S": S[:, :2]}, "S has 2 slices"),
        ({"f_axis": 1}, "must differ"),
        ({"k0": -13}, "-12 <= k0"),
        ({"k1": 113}, "k1 <= 112"),
        ({"k0": 5, "k1": 12}, r"k0 \+ 8 <= k1"),
        ({"dual_win": HANN[1:]}, "dual_win has 15 values"),
        ({"dual_win": HANN * 1j}, "dual_win is complex"),
    ],
    bplg.welch: [
        ({"nperseg": 0}, "nperseg must be at least 1"),
        ({"noverlap": 16}, "noverlap must be less"),
        ({"nfft": 15}, "nfft must be at least"),
        ({"window": HANN[1:]}, "nperseg is 16, but the window has 15"),
        ({"window": HANN, "x": X[:15]}, "the signal only 15"),
        ({"window": HANN * 1j}, "return_onesided must be False"),
        ({"window": "nobody's"}, "cannot make the window"),
        ({"detrend": True}, "detrend must be one of"),
        ({"detrend": lambda segments: segments[..., 1:]}, "detrend must keep the shape"),
        ({"scaling": "psd"}, "scaling must be one of"),
        ({"average": "mode"}, "average must be one of"),
        ({"fs": -1}, "fs must be"),
        ({"device": "abacus"}, "the device must be"),
    ],
}
GOOD = {
    bplg.stft: {"x": X, "win": HANN, "hop": 4},
    bplg.istft: {"S": S, "win": HANN, "hop": 4},
    bplg.welch: {"x": X, "nperseg": 16},
}


@pytest.mark.parametrize("function, change, words", [(f, *case) for f in BAD for case in BAD[f]])
def test_bad_input_is_refused_with_its_cause(function, change, words):
    wrong_type = words in ("out must hold", "not a name", "integer")
    with pytest.raises(TypeError if wrong_type else bplg.ArgumentError, match=words):
        function(**GOOD[function] | change)


@pytest.mark.parametrize("function", GOOD)
def test_arrays_of_another_library_are_refused(function):
    class Other:
        def __dlpack__(self):
            raise AssertionError

        def __dlpack_device__(self):
            return 1, 0

        def __array_namespace__(self):
            return ModuleType("other")

    with pytest.raises(TypeError, match=f"{function.__name__} takes arrays of .* not those of other"):
        function(Other(), HANN, 4)


# The same three calls for every library, with SciPy's results.
SIGNALS, TAPER = noise((2, 30)), np.hanning(9)[:-1]
OPTIONS = {"mfft": 10, "scale_to": "psd"}
ORACLE = ShortTimeFFT(TAPER, 3, 2, **OPTIONS)
CALLS = {
    "stft": (
        lambda x, w: bplg.stft(x, w, 3, 2, padding="odd", p1=11, **OPTIONS),
        lambda x: ORACLE.stft(x, padding="odd", p1=11),
    ),
    "istft": (
        lambda x, w: bplg.istft(x.reshape(6, 10) * (1 + 2j), w, 3, 2, **OPTIONS),
        lambda x: ORACLE.istft(x.reshape(6, 10) * (1 + 2j)),
    ),
    "welch": (
        lambda x, w: bplg.welch(x, 2, w)[1],
        lambda x: scipy.signal.welch(x, 2, TAPER)[1],
    ),
    "median": (
        lambda x, w: bplg.welch(x, 2, w, detrend="linear", average="median")[1],
        lambda x: scipy.signal.welch(x, 2, TAPER, detrend="linear", average="median")[1],
    ),
}
each_call = pytest.mark.parametrize("call, oracle", CALLS.values(), ids=CALLS)


@only_in_full
@each_call
def test_pytorch_gets_scipys_values_and_the_gradients_of_signal_and_window(call, oracle):
    torch = imported("torch")
    x, w = torch.tensor(SIGNALS), torch.tensor(TAPER)
    assert_close(call(x, w).numpy(), oracle(SIGNALS))
    assert_close(call(x, TAPER).numpy(), oracle(SIGNALS))
    batched = torch.vmap(call, (0, None))(torch.stack([2 * x, x]), w)
    assert_close(batched[1].numpy(), oracle(SIGNALS))
    assert torch.autograd.gradcheck(call, (x.requires_grad_(), (w + 0.1).requires_grad_()), fast_mode=True)


@only_in_full
@each_call
@pytest.mark.filterwarnings("ignore::DeprecationWarning:torch", "ignore:The .grad attribute")
def test_torch_compile_runs_them_between_graphs(call, oracle):
    torch = imported("torch")
    torch.compiler.reset()
    x, w = torch.tensor(SIGNALS, requires_grad=True), torch.tensor(TAPER)
    y = torch.compile(lambda x: 2 * call(x / 2, w), backend="aot_eager")(x)
    assert_close(y.detach().numpy(), 2 * oracle(SIGNALS / 2))
    actual, expected = (torch.autograd.grad(each.abs().sum(), x)[0] for each in (y, 2 * call(x / 2, w)))
    assert_close(actual.numpy(), expected.numpy())


@only_in_full
@each_call
def test_jax_gets_scipys_values_and_the_gradients_of_signal_and_window(call, oracle):
    jax, check_grads = imported("jax"), imported("jax.test_util").check_grads
    single = call(jax.numpy.asarray(SIGNALS), TAPER)
    assert isinstance(single, jax.Array)
    assert_close(np.asarray(single), rounded(oracle(SIGNALS), X))
    with jax.enable_x64():
        x, w = jax.numpy.asarray(SIGNALS), jax.numpy.asarray(TAPER)
        for y in call(x, w), jax.jit(call)(x, w), jax.jit(lambda x: call(x, w))(x):
            assert_close(np.asarray(y), oracle(SIGNALS))
        check_grads(jax.jit(call), (x, w + 0.1), order=1, eps=1e-6)


@only_in_full
def test_a_windows_zeros_count_under_grad_and_a_hidden_window_needs_p1():
    torch, jax = imported("torch"), imported("jax")
    x = X[:97]  # the last slice that reaches it has only the window's zero there
    shape = ShortTimeFFT(HANN, 4, 1).stft(x).shape
    assert shape != ShortTimeFFT(HANN + 1, 4, 1).stft(x).shape

    def loss(w):
        spectra = bplg.stft(x, w, 4)
        assert tuple(spectra.shape) == shape
        return abs(spectra).sum()

    torch.func.grad(loss)(torch.tensor(HANN))
    jax.grad(loss)(HANN)
    for hidden in lambda: jax.jit(loss)(HANN), lambda: torch.vmap(loss)(torch.tensor(HANN[None])):
        with pytest.raises(TypeError, match="pass a NumPy window, or p1"):
            hidden()


@only_in_full
@each_call
def test_cupy_computes_on_the_device_of_its_array(call, oracle, monkeypatch):
    """This CuPy is NumPy under another name, since the one on the simulator has no arithmetic."""
    entered = []

    @contextlib.contextmanager
    def device():
        entered.append(True)
        yield
        entered.pop()

    class Array(np.ndarray):
        device = property(lambda _: device())

    def on_its_device(function):
        def checked(*arguments):
            assert entered
            return function(*arguments).view(Array)

        return checked

    cupy = ModuleType("cupy")
    names = "asarray broadcast_to concatenate empty flip isnan moveaxis sort where zeros_like"
    vars(cupy).update(
        {name: on_its_device(getattr(np, name)) for name in names.split()},
        ndarray=Array,
        asnumpy=np.array,
        cuda=SimpleNamespace(get_current_stream=lambda: SimpleNamespace(ptr=0)),
        lib=SimpleNamespace(
            stride_tricks=SimpleNamespace(as_strided=on_its_device(np.lib.stride_tricks.as_strided))
        ),
    )
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    y = call(SIGNALS.view(Array), TAPER.view(Array))
    assert isinstance(y, Array)
    assert_close(np.asarray(y), oracle(SIGNALS))
