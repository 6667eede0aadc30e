"""Sound as the numbers that models take."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from engines.datasets.audio import Samples

# Slaney's mel scale is linear up to 1 kHz, which is 15 mel, and gains 27 mel for each factor of 6.4 above it.
_KNEE_HERTZ, _KNEE_MEL, _MEL_PER_LOG = 1000, 15, 27 / np.log(6.4)


def standardised(samples: Samples) -> Samples:
    return np.asarray((samples - samples.mean()) / np.sqrt(samples.var() + 1e-7), np.float32)


@cache
def _mel_filters(bands: int, window: int, rate: int) -> NDArray[np.float32]:
    """Triangles of equal area: bands × frequencies."""
    mels = np.linspace(0, _KNEE_MEL + _MEL_PER_LOG * np.log(rate / 2 / _KNEE_HERTZ), bands + 2)
    corners = _KNEE_HERTZ * np.where(mels < _KNEE_MEL, mels / _KNEE_MEL, np.exp((mels - _KNEE_MEL) / _MEL_PER_LOG))
    hertz = fft.rfftfreq(window, 1 / rate)
    triangles = (corners[band : band + 3] for band in range(bands))
    return np.array([np.interp(hertz, each, [0, 2 / (each[2] - each[0]), 0]) for each in triangles], np.float32)


def whisper_features(samples: Samples, rate: int, bands: int, window: int, hop: int, length: int) -> Samples:
    """The log-mel spectrogram, bands × frames, of the sound followed by silence up to `length` samples."""
    padded = np.pad(np.pad(samples, (0, length - len(samples))), window // 2, "reflect")
    heard = min(length // hop, (len(samples) + window) // hop + 1)  # The silent frames need no transform.
    frames = np.lib.stride_tricks.sliding_window_view(padded, window)[::hop][:heard]
    power = np.abs(fft.rfft(frames * np.hanning(window + 1)[:-1].astype(np.float32))) ** 2
    mel = np.zeros((bands, length // hop), np.float32)
    # Not by `@`: BLAS would leave threads spinning while ONNX Runtime needs the cores.
    mel[:, :heard] = np.einsum("bf,tf->bt", _mel_filters(bands, window, rate), power)
    levels = np.log10(np.maximum(mel, 1e-10))
    return np.asarray((np.maximum(levels, levels.max() - 8) + 4) / 4, np.float32)
