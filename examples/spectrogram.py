"""Removes mains hum from a recording, and draws its spectrogram before and after.

One long real FFT finds the hum, near 50 or 60 Hz, and cuts a narrow notch at it and at each harmonic that
stands out. The spectrogram is a batch of short FFTs of overlapping windows.
"""

import wave
from pathlib import Path

import common
import numpy as np
import numpy.typing as npt
from common import Floats

import bplg

MAINS = (50, 60)
DRIFT = 0.5  # Hz: how far from those a grid's frequency is looked for


def remove_hum(signal: Floats, rate: float, width: float, device: str) -> tuple[Floats, float]:
    spectrum = bplg.fft.rfft(signal, device=device)
    frequencies = bplg.fft.rfftfreq(len(signal), 1 / rate)
    candidates = np.flatnonzero(np.abs(np.subtract.outer(frequencies, MAINS)).min(1) <= DRIFT)
    if len(signal) < rate or len(candidates) == 0:
        raise ValueError("to find the hum, a recording must last a second and have 100 samples in each")
    hum = frequencies[candidates[np.abs(spectrum[candidates]).argmax()]]

    harmonic = np.maximum(np.rint(frequencies / hum), 1).astype(int)
    distance = np.abs(frequencies - hum * harmonic)

    def peaks(where: npt.NDArray[np.bool_]) -> Floats:
        highest = np.zeros(harmonic[-1] + 1)
        np.maximum.at(highest, harmonic[where], np.abs(spectrum[where]))
        return highest

    # A notch where there is no hum would only harm the recording.
    hums = peaks(distance <= width) > 2 * peaks((distance > width) & (distance <= width + 2))
    # Flat at the bottom, for a hum that drifts; smooth at the sides, or the notch would ring.
    notches = np.sin(np.pi / 2 * np.clip(2 * distance / width - 1, 0, 1)) ** 2
    spectrum *= np.where(hums[harmonic], notches, 1)
    return bplg.fft.irfft(spectrum, len(signal), device=device), hum


def spectrogram(signal: Floats, rate: float, device: str) -> Floats:
    """Decibels, with time across and the lowest 256 bins, of about 2 Hz each, upwards."""
    length = min(bplg.fft.next_fast_len(max(int(rate / 2), 512), real=True), len(signal))
    windows = np.lib.stride_tricks.sliding_window_view(signal, length)
    chosen = windows[np.linspace(0, len(windows) - 1, 480).astype(int)]
    spectra = bplg.fft.rfft(chosen * np.hanning(length), device=device)
    return np.asarray(20 * np.log10(np.abs(spectra[:, :256]) + 1e-12).T[::-1])


def read_wave(path: Path) -> tuple[Floats, float]:
    """The mean of the channels, and the sampling rate."""
    try:
        with wave.open(str(path)) as file:
            if file.getsampwidth() != 2:
                raise wave.Error(f"its samples have {8 * file.getsampwidth()} bits")
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
            return samples.reshape(-1, file.getnchannels()).mean(1) / 2**15, file.getframerate()
    except (wave.Error, EOFError) as error:
        raise ValueError(f"{path} is not a 16-bit WAV file: {str(error) or 'it ends early'}") from None


def known_recording(rate: float) -> tuple[Floats, Floats]:
    """Twenty seconds of a warbling tone with hum, and without."""
    t = np.arange(int(20 * rate)) / rate
    tone = np.sin(2 * np.pi * 270 * t + 400 * np.sin(2 * np.pi * t / 5)) * np.sin(np.pi * t / 20)
    clean = tone + 0.02 * np.random.default_rng(1).standard_normal(len(t))
    hum = np.sum([np.sin(2 * np.pi * 50.1 * k * t + k) / k for k in (1, 2, 3, 5)], 0)
    return clean + hum, clean


def main() -> None:
    parser = common.options(__doc__, "a 16-bit .wav file, or a 1-D .npy array with --rate", "spectrogram.png")
    parser.add_argument("--rate", type=common.positive, help="the samples a second of a .npy array")
    parser.add_argument("--width", type=common.positive, default=0.4, help="of a notch's floor, in Hz (0.4)")
    arguments = parser.parse_args()
    clean, rate = None, arguments.rate
    if arguments.file is None:
        rate = 1024
        signal, clean = known_recording(rate)
    elif arguments.file.suffix.lower() == ".wav":
        signal, rate = read_wave(arguments.file)
    elif rate is None:
        raise ValueError("a .npy recording needs its sampling rate; give it with --rate")
    else:
        signal = common.read_array(arguments.file, (1,))
    if len(signal) == 0:
        raise ValueError(f"{arguments.file} holds no samples")

    cleaned, hum = remove_hum(signal, rate, arguments.width, arguments.device)

    print(f"hum: {hum:.2f} Hz")
    if clean is not None:
        before, after = (np.linalg.norm(each - clean) / np.linalg.norm(clean) for each in (signal, cleaned))
        print(f"relative error against the clean recording: {before:.3f} before, {after:.3f} after")
    noisy, quiet = (spectrogram(each, rate, arguments.device) for each in (signal, cleaned))
    panels = {"before, with frequency upwards": noisy, "after": quiet}
    common.write_results(arguments, cleaned, panels, noisy.max() - 80, noisy.max())


if __name__ == "__main__":
    common.run(main)
