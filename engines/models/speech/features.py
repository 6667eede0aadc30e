"""Sound as the numbers that models take."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from engines.datasets.audio import Samples

# Slaney's mel scale is linear up to 1 kHz, which is 15 mel, and gains 27 mel for each factor of 6.4 above it.
_KNEE_HERTZ, _KNEE_MEL, _MEL_PER_LOG = 1000, 15, 27 / np.log(6.4)
_SILENCE_DB = -100


def standardised(samples: Samples) -> Samples:
    return np.asarray((samples - samples.mean(axis=0)) / np.sqrt(samples.var(axis=0) + 1e-7), np.float32)


def _slaney(hertz: float) -> float:
    ratio = hertz / _KNEE_HERTZ
    return _KNEE_MEL * ratio if ratio < 1 else float(_KNEE_MEL + _MEL_PER_LOG * np.log(ratio))


def _triangles(places: NDArray[np.float64], corners: NDArray[np.float64]) -> Samples:
    bands = np.lib.stride_tricks.sliding_window_view(corners, 3)
    return np.array([np.interp(places, band, [0, 1, 0]) for band in bands], np.float32)


@cache
def _slaney_filters(bands: int, window: int, rate: int, low: float, high: float) -> Samples:
    """Triangles of equal area: bands × frequencies."""
    mels = np.linspace(_slaney(low), _slaney(high), bands + 2)
    corners = _KNEE_HERTZ * np.where(mels < _KNEE_MEL, mels / _KNEE_MEL, np.exp((mels - _KNEE_MEL) / _MEL_PER_LOG))
    heights = (2 / (corners[2:] - corners[:-2])).astype(np.float32)
    return np.asarray(_triangles(fft.rfftfreq(window, 1 / rate), corners) * heights[:, None])


@cache
def _kaldi_filters(bands: int, size: int, rate: int) -> Samples:
    """Triangles of equal height on a logarithmic mel scale, from 20 Hz."""
    mels = np.log1p(fft.rfftfreq(size, 1 / rate) / 700)
    return _triangles(mels, np.linspace(np.log1p(20 / 700), mels[-1], bands + 2))


def _band_power(frames: Samples, size: int, filters: Samples) -> Samples:
    # Not by `@`: BLAS would leave threads spinning while ONNX Runtime needs the cores.
    return np.asarray(np.einsum("tf,bf->tb", np.abs(fft.rfft(frames, size)) ** 2, filters))


def _frames(samples: Samples, window: int, hop: int) -> Samples:
    return np.lib.stride_tricks.sliding_window_view(samples, window)[::hop]


def log_mel(samples: Samples, rate: int, bands: int, window: int, hop: int, low: float, high: float) -> Samples:
    """Frames × bands, in decibels, from centred frames."""
    frames = _frames(np.pad(samples, window // 2, "reflect"), window, hop) * np.hanning(window + 1)[:-1].astype("f")
    power = _band_power(frames, window, _slaney_filters(bands, window, rate, low, high))
    return np.asarray(10 * np.log10(np.maximum(power, 10 ** (_SILENCE_DB / 10))))


def whisper_features(samples: Samples, rate: int, bands: int, window: int, hop: int, length: int) -> Samples:
    """Bands × frames, of the sound followed by silence up to `length` samples."""
    heard = np.pad(samples, (0, min(2 * window, length - len(samples))))  # The silence needs no transform.
    frames = log_mel(heard, rate, bands, window, hop, 0, rate / 2)[: length // hop]
    levels = np.pad(frames.T, ((0, 0), (0, length // hop - len(frames))), constant_values=_SILENCE_DB)
    return np.asarray(np.maximum(levels, levels.max() - 80) / 40 + 1, np.float32)


def kaldi_sizes(rate: int) -> tuple[int, int]:
    """A frame of 25 ms, every 10 ms."""
    return rate // 40, rate // 100


def kaldi_fbank(samples: Samples, rate: int, bands: int, taper: str) -> Samples:
    """Frames × bands, as Kaldi's log filter banks with its default settings and no dither."""
    window, hop = kaldi_sizes(rate)
    frames = _frames(np.pad(samples, (0, max(0, window - len(samples)))), window, hop)
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames -= 0.97 * np.concatenate([frames[:, :1], frames[:, :-1]], axis=1)
    weights = {"hann": np.hanning(window), "povey": np.hanning(window) ** 0.85, "hamming": np.hamming(window)}[taper]
    size = 1 << (window - 1).bit_length()
    power = _band_power(frames * weights.astype("f"), size, _kaldi_filters(bands, size, rate))
    return np.asarray(np.log(np.maximum(power, np.finfo(np.float32).eps)))
