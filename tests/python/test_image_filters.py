"""bplg.image's filters against scipy.ndimage: seeded draws of every argument, and hard cases."""

import numpy as np
import pytest
import scipy.ndimage as ndi
import scipy.signal
from support import noise

import bplg
from bplg import image

MODES = ("reflect", "constant", "nearest", "mirror", "wrap")
TYPES = ("uint8", "int16", "uint16", "int32", "int64", "float32", "float64")


def draws(device, count):
    """Each kernel for a GPU takes a second to compile."""
    return [np.random.default_rng(seed) for seed in range(count if device == "cpu" else count // 50)]


def any_image(random, dtype=None, longest=40):
    """An array in any layout, and one to three of its axes in rising order."""
    rank = random.integers(1, 5)
    shape = [int(random.integers(1, longest if rank < 3 else 9)) for _ in range(rank)]
    shape[random.integers(rank)] *= int(random.choice([1, 1, 9]))
    dtype = np.dtype(dtype or random.choice(TYPES))
    x = random.normal(size=shape) if dtype.kind == "f" else random.integers(-30000, 30000, shape)
    order = random.permutation(rank) if random.random() < 0.3 else np.arange(rank)
    x = x.astype(dtype).transpose(order).copy().transpose(np.argsort(order))
    axes = sorted(int(axis) for axis in random.permutation(rank)[: random.integers(1, 4)])
    return (np.flip(x, random.integers(rank)) if random.random() < 0.2 else x), axes


def any_window(random, x, axes):
    """SciPy misreads a border that is several images away, so the box reaches at most one."""
    box = [int(random.integers(1, min(7, 2 * x.shape[axis]) + 1)) for axis in axes]
    origin = [int(random.integers(-(n // 2), (n - 1) // 2 + 1)) for n in box]
    return box, {"origin": origin, "mode": str(random.choice(MODES)), "cval": 3, "axes": axes}


def assert_rounded(actual, exact, scale):
    """`scale` bounds the sum of the terms' sizes."""
    slack = scale * (1e-14 if actual.itemsize > 2 and actual.dtype != np.float32 else 1e-6)
    if actual.dtype.kind in "iu":
        exact, slack = exact.clip(np.iinfo(actual.dtype).min, np.iinfo(actual.dtype).max), slack + 0.5
    assert actual.shape == exact.shape
    assert np.abs(actual - exact).max() <= slack


def size_of(x):
    return np.abs(x.astype(float)).max() + 3


@pytest.mark.parametrize("method", ["auto", "separable", "fft"])
def test_any_weights_agree_with_scipy_by_every_method(device, method):
    for random in draws(device, 200 if method == "auto" else 100):
        x, axes = any_image(random)
        box, options = any_window(random, x, axes)
        weights = random.normal(size=box) * (random.random(box) < 0.8)
        if method == "separable":
            weights = np.prod(np.meshgrid(*(random.normal(size=n) for n in box), indexing="ij"), axis=0)
        name = random.choice(["correlate", "convolve"])
        y = getattr(image, name)(x, weights, method=method, device=device, **options)
        assert y.dtype == x.dtype
        assert_rounded(
            y, getattr(ndi, name)(x, weights, float, **options), size_of(x) * np.abs(weights).sum()
        )


def test_separable_filters_agree_with_scipy(device):
    for random in draws(device, 150):
        x, axes = any_image(random)
        box, options = any_window(random, x, axes)
        options["mode"] = [str(mode) for mode in random.choice(MODES, len(axes))]
        box[0] += 60 * (random.random() < 0.3)
        exact = ndi.uniform_filter(x, box, float, **options)
        assert_rounded(image.uniform_filter(x, box, device=device, **options), exact, 10 * size_of(x))

        del options["origin"]
        sigma, order = random.choice([0, 0.6, 1, 2.5], len(axes)), random.integers(0, 3, len(axes))
        options |= {"truncate": 2.5} if random.random() < 0.5 else {"radius": [None, 2, 0][-len(axes) :]}
        exact = ndi.gaussian_filter(x, sigma, order, float, **options)
        assert_rounded(
            image.gaussian_filter(x, sigma, order, device=device, **options), exact, 10 * size_of(x)
        )

        options = {"mode": options["mode"][0], "cval": 3}
        assert_rounded(
            image.sobel(x, axes[0], device=device, **options),
            ndi.sobel(x, axes[0], float, **options),
            200 * size_of(x),
        )


def test_ranks_and_morphology_have_scipys_bits(device):
    for random in draws(device, 300):
        x, axes = any_image(random, random.choice([*TYPES, "int8", "uint32"]))
        box, options = any_window(random, x, axes)
        footprint = random.random(box) < random.choice([0.6, 1])
        footprint.flat[random.integers(footprint.size)] = True
        rank = int(random.integers(-footprint.sum(), footprint.sum()))
        y = image.rank_filter(x, rank, footprint=footprint, device=device, **options)
        assert y.dtype == x.dtype
        # SciPy's own path for one axis misreads holes and far borders, so it gets a batch of one.
        assert np.array_equal(y, ndi.rank_filter(x[..., None], rank, footprint=footprint, **options)[..., 0])
        name = random.choice(["grey_erosion", "grey_dilation", "grey_opening", "grey_closing"])
        y = getattr(image, name)(x, footprint=footprint, device=device, **options)
        assert np.array_equal(y, getattr(ndi, name)(x, footprint=footprint, **options))
        if x.dtype.kind == "f":
            options |= {"footprint": footprint, "structure": random.normal(size=box)}
            assert_rounded(
                getattr(image, name)(x, device=device, **options),
                getattr(ndi, name)(x, output=float, **options),
                20,
            )


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "uint16", "int64", "float32", "float64"])
def test_medians_and_long_boxes_of_every_type(dtype):
    x = np.random.default_rng(1).integers(-(2**15), 2**15, (70, 300, 3))
    x = (x > 0 if dtype == "bool" else x).astype(dtype)
    for size, mode in zip((3, 5, 7, 17), MODES):
        part = x[:40, :70] if size > 7 else x
        assert np.array_equal(
            image.median_filter(part, size, mode=mode, axes=(0, 1)),
            ndi.median_filter(part, size, mode=mode, axes=(0, 1)),
        )
    for size, mode in zip((16, 33, (64, 101), (101, 2), 700), MODES):
        for part in (x, x[..., 0].copy()):
            options = {"size": size, "mode": mode, "axes": (0, 1)}
            assert np.array_equal(image.grey_closing(part, **options), ndi.grey_closing(part, **options))


@pytest.mark.parametrize("size", [3, 5, 7, 70])
def test_a_nan_stays_within_its_window(device, size):
    x = noise((90, 100), np.float32)
    x[40, 50] = np.nan
    touched = ndi.maximum_filter(np.isnan(x), size)
    filters = [image.uniform_filter, image.grey_erosion] + [image.median_filter] * (size < 70)
    for function in filters if device == "cpu" else filters[-1:]:
        assert np.array_equal(np.isnan(function(x, size, device=device)), touched)


def test_an_fft_spreads_neither_a_nan_nor_a_huge_value(device):
    x, weights = noise((64, 80), np.float32), noise((5, 6), seed=1)
    for value in (np.nan, np.inf, -3e38, 1e12):
        x[30, 30] = value
        exact, far = ndi.correlate(x, weights / 30, float), np.ones(x.shape, bool)
        far[25:36, 25:36] = False
        y = image.correlate(x, weights / 30, method="fft", device=device)
        assert np.allclose(y, exact, rtol=1e-3, atol=1e-6, equal_nan=True)
        assert np.abs(y[far] - exact[far]).max() < 1e-6


def test_ranks_order_infinities_and_the_least_numbers():
    values = np.array([-np.inf, -3e38, -1e-45, 0, 1e-45, 3e38, np.inf], np.float32)
    x = np.random.default_rng(0).choice(values, (20, 50))
    for rank in range(6):
        assert np.array_equal(image.rank_filter(x, rank, (2, 3)), ndi.rank_filter(x, rank, (2, 3)))
    wide = 2**62 + np.arange(30).reshape(5, 6)
    assert np.array_equal(image.median_filter(wide, (1, 3))[:, 1:-1], wide[:, 1:-1])


def test_the_cases_that_other_libraries_get_wrong(device):
    spike = np.array([0.0, 0, 1, 0, 0])
    assert image.correlate(spike, [1, 2], device=device).tolist() == [0, 0, 2, 1, 0]
    assert image.correlate(spike, [1, 2], origin=-1, device=device).tolist() == [0, 2, 1, 0, 0]
    ones = np.where(np.arange(8) == 2, np.nan, 1)
    assert np.flatnonzero(np.isnan(image.uniform_filter(ones, 3, device=device))).tolist() == [1, 2, 3]
    assert (image.uniform_filter(np.full((20, 20), 255, np.uint8), 7, device=device) == 255).all()
    once = image.grey_opening(np.array([0, 5, 5, 0, 9, 0, 0], np.uint8), footprint=[1, 1], device=device)
    assert (
        once.tolist()
        == image.grey_opening(once, footprint=[1, 1], device=device).tolist()
        == [0, 5, 5, 0, 0, 0, 0]
    )


def test_integers_round_to_even_and_saturate(device):
    x = np.array([-1e30, -40000.0, -1.5, -0.5, 0.5, 1.5, 2.5, 254.6, 70000, 1e30, np.nan] * 7, np.float32)
    for dtype in ("uint8", "int16", "uint16", "int8", "int32", "uint32"):
        expected = np.rint(np.nan_to_num(x.astype(float))).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
        assert np.array_equal(image.correlate(x, [1], dtype, device=device), expected)


def test_a_border_may_be_many_images_away(device):
    x, weights = noise((3, 2)), noise((15, 11), seed=1)
    for mode, padding in zip(MODES, ("symmetric", "constant", "edge", "reflect", "wrap")):
        exact = scipy.signal.correlate2d(np.pad(x, [(7, 7), (5, 5)], padding), weights, "valid")
        assert np.allclose(image.correlate(x, weights, mode=mode, device=device), exact, rtol=0, atol=1e-13)


def test_a_constant_that_the_image_cannot_hold_reaches_a_wider_output():
    x = np.full((3, 3), 9, np.uint8)
    assert image.grey_erosion(x, 3, output=float, mode="constant", cval=-0.5)[0, 0] == -0.5
    assert image.grey_erosion(x, 3, mode="constant", cval=-5)[0, 0] == 0


def test_in_place_and_plans_give_the_same(device):
    x = noise((30, 200), np.float32)
    expected = image.gaussian_filter(x, 1.5, device=device)
    plan = bplg.plan(image.gaussian_filter, x, 1.5, output=np.float32, device=device)
    assert "passes: 1" in plan.explain()
    assert np.array_equal(plan(x), expected)
    assert image.gaussian_filter(x, 1.5, output=x, device=device) is x
    assert np.array_equal(x, expected)
    with pytest.raises(bplg.ArgumentError, match="overlaps"):
        image.gaussian_filter(x[1:], 1.5, out=x[:-1])


def test_the_method_is_chosen_by_cost():
    x, bell = np.zeros((512, 512), np.float32), np.hanning(35)

    def steps(function, *arguments):
        return [
            line.partition(": ")[2]
            for line in bplg.plan(function, x, *arguments).explain().splitlines()
            if line.startswith("pass ")
        ]

    for function in (image.correlate, bplg.convolve):
        assert steps(function, noise((3, 3), np.float32)) == ["weighted_sum"]
        assert any("fft" in step for step in steps(function, noise((51, 51), np.float32)))
    assert steps(image.correlate, np.outer(bell, bell)) == ["weighted_sum, weighted_sum"]
    assert steps(image.grey_erosion, 101) == ["van_herk", "van_herk"]
    short_rows = bplg.plan(bplg.convolve, x.reshape(-1, 8), np.ones(5, np.float32), axes=1)
    assert "weighted_sum" not in short_rows.explain()


def test_convolve_takes_a_separable_filter_in_passes(device):
    x, weights = noise((60, 70)), np.outer(noise(31, seed=1), noise(24, seed=2))
    x[0, 0] = np.nan  # which an FFT would spread
    for mode in ("full", "same", "valid"):
        exact = scipy.signal.convolve2d(x, weights, mode)
        assert np.allclose(
            bplg.convolve(x, weights, mode, device=device), exact, rtol=0, atol=1e-12, equal_nan=True
        )


def test_threads_give_the_same_bits():
    x = noise((300, 1100), np.float32)
    for call in (
        lambda: image.gaussian_filter(x, 2),
        lambda: image.grey_erosion(x, 31),
        lambda: image.radon(x, [5, 50]),
    ):
        expected = call()
        with bplg.fft.set_workers(3):
            assert np.array_equal(call(), expected)


def test_empty_images_give_empty_results():
    for function in (image.gaussian_filter, image.uniform_filter, image.median_filter, image.grey_opening):
        assert function(np.zeros((0, 4), np.uint8), 3).shape == (0, 4)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: image.grey_erosion(x, footprint=np.zeros((3, 3))), "footprint .* is empty"),
        (lambda x: image.median_filter(x, (3, 0)), "empty"),
        (lambda x: image.median_filter(x), "size or a footprint"),
        (
            lambda x: image.correlate(x, [1, 2, 1]),
            r"kernel has shape \(3\), but needs one axis for each of the 2",
        ),
        (lambda x: image.grey_dilation(x, footprint=[1, 1]), "one axis for each"),
        (lambda x: image.correlate(x, np.ones((0, 3))), "empty"),
        (lambda x: image.uniform_filter(x, mode="edge"), "mode must be one of 'reflect'.*'edge'"),
        (lambda x: image.uniform_filter(x, mode=["wrap"] * 3), "mode has 3 entries"),
        (lambda x: image.uniform_filter(x, 4, origin=2), "origin must be from -2 to 1"),
        (lambda x: image.rank_filter(x, 9, 3), "rank must be from -9 to 8"),
        (lambda x: image.gaussian_filter(x, -1), "sigma"),
        (lambda x: image.gaussian_filter(x, 1, -1), "order"),
        (lambda x: image.correlate(x, np.eye(3), method="separable"), "outer product"),
        (lambda x: image.correlate(x[None, None], np.ones((1, 1, 1, 1))), "1 to 3 axes"),
        (lambda x: image.grey_erosion(x, footprint=np.eye(3), structure=np.eye(2)), "structure has shape"),
        (lambda x: image.grey_erosion(x.astype(np.uint64), 3), "uint64"),
        (lambda x: image.sobel(x + 0j), "real"),
        (lambda x: image.sobel(x, 0, axes=1), "one of `axes`"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises((bplg.Error, TypeError), match=words):
        call(np.zeros((5, 6)))
