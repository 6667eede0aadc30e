import io
import shutil
import subprocess

import numpy as np
import pytest
import soundfile

from engines.datasets import audio
from engines.datasets.audio import as_wav, read_audio
from engines.datasets.items import Media
from engines.errors import InputError
from tests.support.shared import DATA, needs_data

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def tone(rate, seconds=1.0):
    return 0.4 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)


def media(path):
    return Media("audio", "clip", str(path))


def assert_is_the_tone(samples):
    """One second at 16 kHz, so the spectrum's bins are hertz."""
    spectrum = np.abs(np.fft.rfft(samples[:16000])) / 8000
    assert (samples.dtype, samples.ndim, spectrum.argmax()) == (np.float32, 1, 440)
    assert spectrum.max() == pytest.approx(0.4, abs=0.025)
    assert len(samples) == pytest.approx(16000, abs=400)


@pytest.mark.parametrize(
    ("form", "rate", "subtype"),
    [
        ("WAV", 8000, "PCM_16"),
        ("WAV", 8000, "ULAW"),
        ("WAV", 48000, "PCM_24"),
        ("FLAC", 22050, None),
        ("OGG", 44100, "VORBIS"),
        ("OGG", 48000, "OPUS"),
        pytest.param("MP3", 44100, None, marks=needs_ffmpeg),
    ],
)
def test_any_rate_and_format_in_stereo_gives_the_same_sound(tmp_path, form, rate, subtype):
    channels = np.stack([1.5 * tone(rate), 0.5 * tone(rate)], axis=1)
    soundfile.write(tmp_path / "录音", channels, rate, subtype, format=form)
    assert_is_the_tone(read_audio(media(tmp_path / "录音"), 16000))


@needs_ffmpeg
def test_m4a_is_read(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(44100), 44100)
    subprocess.run(["ffmpeg", "-v", "error", "-i", tmp_path / "a.wav", "-f", "ipod", tmp_path / "-a"], check=True)
    assert_is_the_tone(read_audio(media(tmp_path / "-a"), 16000))


@needs_ffmpeg
@pytest.mark.parametrize("form", ["wav", "flac", "mp3"])
def test_a_file_that_was_written_as_a_stream_and_states_no_length_is_read_whole(tmp_path, form):
    loud_then_silent = np.pad(np.random.default_rng(0).normal(0, 0.2, 16000), (0, 9 * 16000))
    soundfile.write(tmp_path / "a.wav", loud_then_silent, 16000)
    command = ["ffmpeg", "-v", "error", "-i", tmp_path / "a.wav", "-q:a", "0", "-f", form, "-"]
    (tmp_path / "stream").write_bytes(subprocess.check_output(command))
    assert len(read_audio(media(tmp_path / "stream"), 16000)) / 16000 == pytest.approx(10, abs=0.2)


@pytest.mark.parametrize("form", ["WAV", "FLAC", "OGG", pytest.param("MP3", marks=needs_ffmpeg)])
def test_half_of_a_file_is_not_taken_for_the_whole(tmp_path, form):
    soundfile.write(whole := io.BytesIO(), np.random.default_rng(0).normal(0, 0.2, 160_000), 16000, format=form)
    (tmp_path / "half").write_bytes(whole.getvalue()[: len(whole.getvalue()) // 2])
    with pytest.raises(InputError, match="cannot be read"):
        read_audio(media(tmp_path / "half"), 16000)


@needs_ffmpeg
@needs_data
def test_a_video_gives_its_sound_track_or_says_that_it_has_none():
    samples = read_audio(media(DATA / "videos/big_buck_bunny_small.mp4"), 16000)
    assert len(samples) / 16000 == pytest.approx(5.3, abs=0.05)
    with pytest.raises(InputError, match="no sound track"):
        read_audio(media(DATA / "videos/book.mkv"), 16000)


@needs_ffmpeg
def test_a_playlist_is_not_followed(tmp_path):
    soundfile.write(tmp_path / "other.wav", tone(8000), 8000)
    (tmp_path / "list.m4a").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="no known format"):
        read_audio(media(tmp_path / "list.m4a"), 16000)


def test_wav_that_is_already_right_keeps_every_sample(tmp_path):
    levels = np.array([-32768, -1, 0, 1, 12345, 32767], np.int16)
    soundfile.write(tmp_path / "a.wav", levels, 16000)
    found, rate = soundfile.read(io.BytesIO(as_wav(media(tmp_path / "a.wav"))), dtype="int16")
    assert (found.tolist(), rate) == (levels.tolist(), 16000)


@pytest.mark.parametrize(
    ("samples", "cause"), [([], "holds no sound"), ([np.nan], "no known scale"), ([0.0] * 601, "limit of 1 minutes")]
)
def test_unusable_sound_is_named(tmp_path, monkeypatch, samples, cause):
    monkeypatch.setattr(audio, "MAX_MINUTES", 1)
    soundfile.write(tmp_path / "a.wav", np.array(samples), 10, "FLOAT")
    with pytest.raises(InputError, match=f"clip: .*{cause}"):
        read_audio(media(tmp_path / "a.wav"), 16000)
