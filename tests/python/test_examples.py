"""The Python examples, run as programs, against answers that are known some other way."""

import re
import wave

import numpy as np
import pytest
import scipy.fft
from matplotlib.image import imread
from PIL import Image
from support import FULL, ROOT, noise, run_python, shared_data


@pytest.fixture
def example(tmp_path):
    """Runs one, checks that it left a picture of something, and gives its output and its result."""

    def run(name, *arguments, given=None, status=0):
        if given is not None:
            np.save(tmp_path / "given.npy", given)
            arguments = ("given.npy", *arguments)
        script = ROOT / "examples" / f"{name}.py"
        output = run_python(script, *arguments, "--save", "result.npy", cwd=tmp_path, status=status)
        if status != 0:
            return output
        # Below the titles, whose edges would be shaded even over blank panels.
        assert len(np.unique(imread(tmp_path / f"{name}.png")[150:250])) > 16
        return output, np.load(tmp_path / "result.npy")

    return run


def figure(output, label):
    return float(re.search(rf"{label}[^:]*: ([-+.e\d]+)", output)[1])


def test_poisson_converges_to_the_continuous_solution_at_second_order(example):
    coarse, fine = (figure(example("poisson", "--cells", n)[0], "largest error") for n in (32, 64))
    assert fine < 1e-3
    assert coarse / fine == pytest.approx(4, rel=0.05)


def test_poisson_matches_a_dense_solve_of_the_users_source(example):
    def second_difference(n, mirror):
        matrix = np.eye(n, k=1) + np.eye(n, k=-1) - 2 * np.eye(n)
        matrix[[0, -1], [0, -1]] += mirror
        return matrix

    f = noise((5, 6, 7))
    across = np.kron(second_difference(6, 1), np.eye(7)) + np.kron(np.eye(6), second_difference(7, 1))
    matrix = 5**2 * (np.kron(second_difference(5, -1), np.eye(42)) + np.kron(np.eye(5), across))
    output, u = example("poisson", given=f)
    assert np.allclose(u.ravel(), np.linalg.solve(matrix, f.ravel()), rtol=0, atol=1e-14)
    assert figure(output, "largest residual") < 1e-13


def test_heat_follows_the_exact_spread_of_hot_spots(example):
    output, temperature = example("heat")
    assert figure(output, "largest error") < 1e-3 * temperature.max()


def test_heat_damps_a_cosine_at_its_known_rate_and_keeps_the_mean(example):
    y, x = (np.mgrid[:48, :64] + 0.5) / 64
    mode = np.cos(np.pi * y / 0.75) * np.cos(2 * np.pi * x)
    _, temperature = example("heat", "--time", 0.02, given=20 + mode)
    decay = np.exp(-0.02 * np.pi**2 * (1 / 0.75**2 + 4))
    assert np.abs(temperature - 20 - decay * mode).max() < 1e-3 * decay
    assert temperature.mean() == pytest.approx(20, abs=1e-12)


def test_compress_matches_the_cosine_matrix_block_by_block(example):
    image = np.random.default_rng(0).uniform(0, 255, (13, 21, 3))
    matrix = np.cos(np.pi / 8 * np.outer(range(8), np.arange(8) + 0.5)) / 2
    matrix[0] /= np.sqrt(2)
    steps = 10 * (1 + np.add.outer(range(8), range(8)) / 4)
    block = image[:8, 8:16, 1] - 128
    expected = matrix.T @ (np.rint(matrix @ block @ matrix.T / steps) * steps) @ matrix + 128
    _, restored = example("compress", "--coarseness", 10, given=image)
    assert restored.shape == image.shape
    assert np.allclose(restored[:8, 8:16, 1], expected.clip(0, 255), rtol=0, atol=1e-11)


@pytest.mark.parametrize("photograph", [None, "ascent.npy"])
def test_compress_keeps_a_good_picture_in_a_fifth_of_the_coefficients(example, photograph):
    output, _ = example("compress", *([shared_data(photograph)] if photograph else []))
    assert figure(output, "coefficients kept") < 20
    assert figure(output, "peak signal-to-noise") > 30


def test_spectrogram_recovers_its_own_recording(example):
    output, _ = example("spectrogram")
    assert figure(output, "hum") == 50.10
    before, after = map(float, re.search(r"([.\d]+) before, ([.\d]+) after", output).groups())
    assert before > 1.5
    assert after < 0.06  # the tone crosses one notch, and leaves a little of itself there


def test_spectrogram_takes_the_hum_out_of_a_wav_file_and_leaves_the_tone(example, tmp_path):
    t = np.arange(16000) / 8000
    tone = 0.3 * np.sin(2 * np.pi * 445 * t)
    humming = tone + 0.2 * np.sin(2 * np.pi * 60 * t) + 0.1 * np.cos(2 * np.pi * 180 * t)
    with wave.open(str(tmp_path / "in.wav"), "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.rint(humming * 2**15).astype("<i2").repeat(2).tobytes())
    _, cleaned = example("spectrogram", "in.wav")
    assert np.abs(cleaned - tone).max() < 2**-15


def test_spectrogram_finds_the_mains_in_an_electrocardiogram(example):
    path = shared_data("ecg.npy")
    output, cleaned = example("spectrogram", path, "--rate", 360)
    assert figure(output, "hum") == 59.99
    before, after = scipy.fft.rfft(np.load(path).astype(float)), scipy.fft.rfft(cleaned)
    assert abs(before[17996]) == pytest.approx(481.09, abs=0.01)
    assert abs(after[17996]) < 1e-9
    assert np.allclose(after[:17000], before[:17000], rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "arguments", "given", "words"),
    [
        ("poisson", [], np.ones((4, 4)), "3-D"),
        ("heat", ["absent.npy"], None, "absent.npy"),
        ("compress", [], np.full((8, 8), 300), "0 to 255"),
        ("spectrogram", [], np.ones(999), "--rate"),
    ],
)
def test_a_wrong_file_gets_one_line(example, name, arguments, given, words):
    assert re.fullmatch(rf"error: .*{words}.*\n", example(name, *arguments, given=given, status=1))


def test_a_picture_gives_the_same_distances_however_it_was_saved(example, tmp_path):
    grey = np.full((60, 70), 255, np.uint8)
    grey[15:45, 20:55] = 0
    output, expected = example("picture", given=grey)
    assert figure(output, "edges") < 10
    assert 13 <= expected[30, 37] <= 15  # the middle of the box
    opaque = np.stack([0 * grey] * 3 + [255 - grey], -1)
    files = {
        "grey.png": grey,
        "deep.png": grey * np.uint16(257),
        "rgb.tif": np.dstack([grey] * 3),
        "clear.png": opaque,
        "bits.png": grey > 0,
        "floats.tif": grey / np.float32(255),
    }
    for name, pixels in files.items():
        Image.fromarray(pixels).save(tmp_path / name)
    Image.fromarray(grey).quantize(2).save(tmp_path / "palette.png")
    for name in (*files, "palette.png") if FULL else ("deep.png", "rgb.tif", "clear.png"):
        assert np.array_equal(example("picture", name)[1], expected), name


def test_a_picture_that_is_none_or_would_be_overwritten_is_refused(example, tmp_path):
    (tmp_path / "words.png").write_text("no picture")
    assert "words.png" in example("picture", "words.png", status=1)
    assert "would be overwritten" in example("picture", "picture.png", status=1)
