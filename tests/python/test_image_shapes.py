"""The rest of bplg.image, against NumPy, SciPy, scikit-image, Octave and plain loops."""

import shutil
import subprocess

import numpy as np
import pytest
import scipy.ndimage as ndi
from support import assert_close, noise, shared_data

import bplg
from bplg import image

morphology = pytest.importorskip("skimage.morphology")
transform = pytest.importorskip("skimage.transform")

pytestmark = pytest.mark.filterwarnings("ignore:Radon transform", "ignore:maxima can't exist")


def integers(dtype, shape, seed=0):
    return np.random.default_rng(seed).integers(
        np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True
    )


def test_lookup_indexes_as_numpy_does(device):
    for source, result in (
        ("uint8", "uint8"),
        ("int16", "float32"),
        ("uint16", "int64"),
        ("uint8", "float16"),
    ):
        x, table = integers(source, (37, 129)), noise(256 ** np.dtype(source).itemsize, result)
        for part in (x, x[1:, ::2]):
            y = image.lookup(part, table, device=device)
            assert (y.dtype, y.tolist()) == (table.dtype, table[part].tolist())
    stored_as_255 = np.array([0, 255] * 40, np.uint8).view(bool)
    assert image.lookup(stored_as_255, np.array([4, -7], np.int8), device=device).tolist() == [4, -7] * 40


@pytest.mark.parametrize("gamma", [1, 0.45])
def test_adjust_follows_its_curve(device, gamma):
    for x in (integers("uint8", (9, 50)), integers("int16", (9, 50)) // 100, 200 * noise((9, 50))):
        exact = 250 - 240 * ((x.astype(float) - 20) / 150).clip(0, 1) ** gamma
        y = image.adjust(x, (20, 170), (250, 10), gamma, device=device)
        assert np.abs(y - exact).max() <= (1e-12 if x.dtype == float else 0.5001)


def test_adjust_converts_between_types_by_default():
    x = np.arange(256, dtype=np.uint8)
    assert np.array_equal(image.adjust(x, output=np.uint16), x * np.uint16(257))
    assert np.array_equal(image.adjust(image.adjust(x, output=np.float32), output=np.uint8), x)


def test_a_linear_combination_rounds_once(device):
    for count in (1, 2, 3, 4, 9) if device == "cpu" else (5,):
        images = [integers("uint8", (20, 70), k) for k in range(count - 1)] + [noise(70, np.float32)]
        weights = np.linspace(1.25, -1, count)
        exact = sum(w * x.astype(float) for w, x in zip(weights, images)) + 7
        y = image.linear_combination(weights, images, 7, output=np.uint8, device=device)
        assert np.abs(y - exact.clip(0, 255)).max() <= 0.5001
    assert np.array_equal(bplg.plan(image.linear_combination, weights, images, 7, device=device)(images), y)


def test_means_agree_with_numpy(device):
    x = integers("uint16", (3, 130, 70))
    for axes in (None, (1, 2), 0):
        assert np.array_equal(image.mean(x, axes=axes, device=device), x.mean(axes))
    tenths = np.full((500, 700), 0.1, np.float32)
    assert image.mean(tenths, device=device) == pytest.approx(0.1, rel=2e-6)


def test_edges_thin_a_step_to_one_line(device):
    x = np.tile(np.array([0, 0, 0, 60, 200, 200, 200], np.uint8), (5, 1))
    assert image.edges(x, 0.1, device=device).tolist() == [[0, 0, 0, 1, 0, 0, 0]] * 5
    assert image.edges(x, 0.1, thinning=False, device=device).tolist() == [[0, 0, 1, 1, 1, 0, 0]] * 5
    assert not image.edges(x, 0.1, "horizontal", device=device).any()


def test_a_sharp_step_keeps_one_of_its_equal_sides(device):
    x = np.tile(np.array([0, 0, 0, 200, 200, 200], np.uint8), (5, 1))
    for step in (x, 200 - x):
        assert image.edges(step, 0.1, device=device).tolist() == [[0, 0, 0, 1, 0, 0]] * 5
        assert image.edges(step.T, 0.1, device=device).T.tolist() == [[0, 0, 0, 1, 0, 0]] * 5


def test_a_nan_hides_no_edge_outside_its_window():
    x = np.tile([0, 0, 0, 0.3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1], (9, 1))
    x[8, 15] = np.nan
    assert np.array_equal(image.edges(x), np.tile(np.arange(16) == 3, (9, 1)))


def test_edges_are_octaves(tmp_path):
    if not shutil.which("octave-cli"):
        pytest.skip("scripts/test --full installs Octave and its image package")
    x = 0.5 + 0.5 * np.tanh(3 * ndi.gaussian_filter(noise((60, 80)), 1.5))
    cases = [
        (y, t, d, thin)
        for y in (x, (x * 255).astype(np.uint8))
        for t in (None, 0.051)
        for d in ("both", "horizontal", "vertical")
        for thin in (0, 1)
    ]
    script = ["pkg load image"]
    for k, (y, threshold, direction, thin) in enumerate(cases):
        np.savetxt(tmp_path / f"{k}.txt", y, "%.17g")
        arguments = f"'sobel', [{threshold or ''}], '{direction}', '{'thinning' if thin else 'nothinning'}'"
        script.append(
            f"dlmwrite('{k}.out', edge({'double' if y is x else 'uint8'}(load('{k}.txt')), {arguments}))"
        )
    subprocess.run(["octave-cli", "--no-init-file", "--eval", ";".join(script)], cwd=tmp_path, check=True)
    for k, (y, threshold, direction, thin) in enumerate(cases):
        ours, theirs = (
            image.edges(y, threshold, direction, thin),
            np.loadtxt(tmp_path / f"{k}.out", delimiter=",") != 0,
        )
        assert theirs.any()
        # Between equal neighbours, Octave's rounding decides.
        strength = sum(
            ndi.sobel(y, a, float, "nearest") ** 2
            for a in (0, 1)
            if direction != ("vertical", "horizontal")[a]
        )
        tied = np.any(
            [strength == np.roll(strength, shift, axis) for shift in (1, -1) for axis in (0, 1)], axis=0
        )
        assert not ((ours != theirs) & ~(tied & bool(thin) & (y is not x))).any()


def test_regional_maxima_are_scikit_images(device):
    for seed in range(200 if device == "cpu" else 3):
        random = np.random.default_rng(seed)
        rank = (2, 3, 1)[seed % 3]
        field = ndi.uniform_filter(
            random.random(random.integers(1, 40 if rank < 3 else 12, rank)), random.integers(1, 5)
        )
        x = (
            (field * random.integers(1, 12))
            .astype(int)
            .astype(random.choice(["uint8", "int64", "float32", "float64"]))
        )
        options = {"connectivity": int(random.integers(1, rank + 1)), "allow_borders": random.random() < 0.7}
        if seed % 5 == 4:
            half = random.random((3,) * rank) < 0.2
            half.flat[[0, half.size // 2]] = True  # scikit-image drops one element, as the centre
            options["footprint"] = half | np.flip(half)
        x = np.asfortranarray(x) if seed % 2 else x
        assert np.array_equal(
            image.regional_maxima(x, device=device, **options), morphology.local_maxima(x, **options)
        )


def test_a_winding_plateau_is_beaten_from_its_far_end(device):
    x = np.zeros((2, 41, 30), np.uint8)
    x[:, ::2] = x[:, 1::4, -1] = x[:, 3::4, 0] = 5
    x[1, 0, 0] = 6
    found = image.regional_maxima(x, axes=(1, 2), device=device)
    assert np.array_equal(found[0], x[0] == 5)
    assert np.array_equal(found[1], x[1] == 6)
    assert np.array_equal(image.regional_maxima(x[1], indices=True), [[0], [0]])


def test_a_nan_is_no_maximum_and_hides_none():
    assert image.regional_maxima(np.array([np.nan, 0, 2, np.nan, 1, 0])).tolist() == [0, 0, 1, 0, 1, 0]


def test_distances_are_scipys_and_indices_point_to_a_nearest_zero(device):
    for seed in range(100 if device == "cpu" else 2):
        random = np.random.default_rng(seed)
        rank = (2, 3, 1, 4)[seed % 4]
        x = random.random(random.integers(1, 50 if rank < 3 else 10, rank)) > random.choice(
            [0.002, 0.05, 0.7]
        )
        x.flat[random.integers(x.size)] = False
        x = np.asfortranarray(x) if seed % 3 else x
        sampling = random.uniform(0.3, 3, rank) if seed % 2 else np.ones(rank)
        expected = ndi.distance_transform_edt(x, sampling)
        assert np.allclose(
            image.distance_transform_edt(x, sampling, device=device),
            expected,
            rtol=1e-15 * (seed % 2),
            atol=0,
        )
        distances, nearest = image.distance_transform_edt(x, sampling, return_indices=True, device=device)
        assert not x[tuple(nearest)].any()
        gaps = np.moveaxis(nearest - np.indices(x.shape), 0, -1) * sampling
        assert np.allclose([np.linalg.norm(gaps, axis=-1), distances], expected, rtol=1e-15, atol=0)


def test_no_background_is_infinitely_far(device):
    x = np.ones((4, 5, 2))
    x[0, 0, 1] = 0
    distances, nearest = image.distance_transform_edt(x, return_indices=True, axes=(0, 1), device=device)
    assert np.isposinf(distances[..., 0]).all()
    assert (nearest[..., 0] == -1).all()
    assert distances[3, 4, 1] == 5


def test_squared_distances_do_not_overflow(device):
    x = np.ones((2, 70000), bool)
    x[0, 0] = False
    assert np.array_equal(image.distance_transform_edt(x, device=device)[0], np.arange(70000))


@pytest.mark.parametrize(("shape", "circle"), [((32, 32), True), ((33, 40), True), ((20, 13), False)])
def test_radon_is_scikit_images(device, shape, circle):
    x, theta = noise(shape), [0, 13.5, 45, 90, 171, -300]
    assert np.allclose(
        image.radon(x, theta, circle, device=device), transform.radon(x, theta, circle), rtol=0, atol=1e-12
    )
    for y in (x.astype(np.float32), integers("uint8", shape)) if device == "cpu" else ():
        ours, theirs = image.radon(y, circle=circle), transform.radon(y, circle=circle)
        assert ours.dtype == theirs.dtype
        assert np.allclose(ours, theirs, rtol=0, atol=1e-4 if y.dtype == np.float32 else 1e-12)


def test_radon_turns_about_element_n_over_2(device):
    x = np.zeros((8, 8))
    x[4, 5] = 1
    assert np.allclose(image.radon(x, [0, 180], device=device), np.eye(8)[:, [5, 3]], rtol=0, atol=1e-15)


@pytest.mark.parametrize("interpolation", ["linear", "nearest", "cubic"])
def test_iradon_is_scikit_images(device, interpolation):
    names = ("ramp", "shepp-logan", "cosine", "hamming", "hann", None)
    for k, name in enumerate(names if device == "cpu" else names[:1]):
        sinogram = noise((25 + 7 * k, 11), seed=k)
        options = {
            "filter_name": name,
            "interpolation": interpolation,
            "circle": k % 2 == 0,
            "output_size": (None, None, 60)[k % 3],
        }
        options["theta"] = None if k == 0 else np.random.default_rng(k).uniform(0, 180, 11)
        assert np.allclose(
            image.iradon(sinogram, device=device, **options),
            transform.iradon(sinogram, **options),
            rtol=0,
            atol=1e-12,
        )


def test_a_batch_of_projections_is_each_images():
    x = noise((16, 3, 16), np.float32)
    sinograms = image.radon(x, axes=(0, 2))
    assert np.array_equal(sinograms[:, 1], image.radon(x[:, 1]))
    assert_close(image.iradon(sinograms, axes=(0, 2))[:, 1], image.iradon(sinograms[:, 1]))


def diffused(x, white):
    work, result = np.pad(x, 1), np.zeros(x.shape, bool)
    for i, j in np.ndindex(x.shape):
        result[i, j] = work[i + 1, j + 1] >= white / 2
        error = work[i + 1, j + 1] - x.dtype.type(white * result[i, j])
        for down, right, sixteenths in ((0, 1, 7), (1, -1, 3), (1, 0, 5), (1, 1, 1)):
            work[i + 1 + down, j + 1 + right] += error * x.dtype.type(sixteenths / 16)
    return result


@pytest.mark.parametrize("shape", [(1, 9), (9, 1), (270, 23)])
def test_dither_has_the_bits_of_the_serial_loop(device, shape):
    x = np.random.default_rng(0).random(shape)
    for y in (x, x.astype(np.float32)):
        assert np.array_equal(image.dither(y, device=device), diffused(y, 1))
    grey = integers("uint8", (*shape, 2))
    assert np.array_equal(
        image.dither(grey, axes=(0, 1), device=device)[..., 1], diffused(grey[..., 1].astype(np.float32), 255)
    )


def test_a_photograph_goes_through_every_class_of_function():
    x = np.load(shared_data("ascent.npy"))
    assert np.array_equal(image.median_filter(x, 7), ndi.median_filter(x, 7))
    assert np.array_equal(image.regional_maxima(x), morphology.local_maxima(x))
    assert np.array_equal(image.distance_transform_edt(x > 60), ndi.distance_transform_edt(x > 60))
    assert image.dither(x).mean() == pytest.approx(x.mean() / 255, abs=1e-3)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: image.lookup(x.astype(np.uint8), [1, 2]), "needs 256 entries"),
        (lambda x: image.lookup(x, np.zeros(256)), "bool, uint8, int16 or uint16"),
        (lambda x: image.adjust(x, (1, 1)), "in_range must rise"),
        (lambda x: image.adjust(x, gamma=0), "gamma"),
        (lambda x: image.linear_combination([1], [x, x]), "one weight for each"),
        (lambda x: image.linear_combination([1, 1], [x, x.T]), "do not broadcast"),
        (lambda x: image.mean(x[:0]), "no elements"),
        (lambda x: image.edges(x, direction="up"), "direction"),
        (lambda x: image.edges(x[0]), "2 axes"),
        (lambda x: image.regional_maxima(x, np.tri(3)), "symmetric"),
        (lambda x: image.regional_maxima(x, np.ones((5, 5))), r"shape \(3, 3\)"),
        (lambda x: image.distance_transform_edt(x, 0), "sampling"),
        (lambda x: image.radon(x, [np.nan]), "angle must be finite"),
        (lambda x: image.iradon(x, [0, 1]), "theta has 2 angles"),
        (lambda x: image.iradon(x, filter_name="sharp"), "filter"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises((bplg.Error, TypeError), match=words):
        call(np.zeros((5, 6)))
