import io
from itertools import accumulate, cycle, islice

import msgspec
import numpy as np
import pytest
import soundfile
from PIL import Image

from engines.datasets.items import DataSet, Item, Media
from engines.datasets.loading import load_dataset
from engines.errors import InputError
from engines.settings import Settings
from engines.standards.catalogue import find_task
from engines.terminals.frames import frame_pictures, frame_times, timing_of
from engines.terminals.noise import write_noisy
from tests.support.devices import grey_of, screen_recording
from tests.support.shared import DATA, needs_data

# As a phone records: quickly while the screen changes, and not at all while it stands still.
STAMPS = [0, *accumulate(islice(cycle([17, 16, 17, 900, 8, 33, 250]), 59))]


@pytest.mark.parametrize(("name", "offset"), [("a.mp4", 0), ("a.mkv", 0), ("late.mkv", 5)])
def test_times_and_pictures_are_right_at_a_varying_frame_rate(tmp_path, name, offset):
    path = screen_recording(tmp_path / name, STAMPS, "-output_ts_offset", offset)
    times = frame_times(path)
    assert times == pytest.approx([offset + stamp / 1000 for stamp in STAMPS], abs=1e-9)
    timing = timing_of(times, 3, 12, name)
    assert (timing.seconds, timing.resolution) == pytest.approx(((STAMPS[11] - STAMPS[2]) / 1000, 0.9))
    for first in (1, 6, 23, 47, 58):
        greys = [
            Image.open(io.BytesIO(each)).convert("L").getpixel((9, 9)) for each in frame_pictures(path, times, first, 5)
        ]
        assert greys == pytest.approx([grey_of(number) for number in range(first, min(first + 5, 61))], abs=3)
    with pytest.raises(InputError, match="frames 1 to 60"):
        timing_of(times, 0, 61, name)


def test_a_file_that_is_no_recording_is_refused(tmp_path):
    (tmp_path / "a.mp4").write_text("#EXTM3U\nother.mp4\n")
    with pytest.raises(InputError, match="cannot be read"):
        frame_times(tmp_path / "a.mp4")


def achieved(clean, folder, row):
    speech, mixed = soundfile.read(clean)[0], soundfile.read(folder / row["audio"])[0]
    assert abs(mixed).max() < 1
    return 10 * np.log10(speech.var() / (mixed / row["gain"] - speech).var())


def rows_of(folder):
    return msgspec.json.Decoder().decode_lines((folder / f"{folder.name}.jsonl").read_bytes())


@pytest.mark.parametrize("ratio", [-10, 0, 15, 60])
def test_loud_speech_is_mixed_at_the_set_ratio_without_clipping(tmp_path, ratio):
    soundfile.write(clean := tmp_path / "a.wav", 0.99 * np.sin(np.arange(8000) / 5), 16000)
    dataset = DataSet("a", (Item("1", reference="a", media=(Media("audio", "a.wav", str(clean)),)),))
    write_noisy(dataset, "Pink", ratio, 0, folder := tmp_path / "noisy")
    assert achieved(clean, folder, rows_of(folder)[0]) == pytest.approx(ratio, abs=0.001)


@needs_data
@pytest.mark.parametrize("noise", ["white", "recorded"])
def test_real_speech_is_mixed_at_the_set_ratio_and_loads_as_data(tmp_path, noise):
    task = find_task("taf254/7.1.1")
    dataset = load_dataset(DATA / "aishell-asr", task, Settings())
    noise = noise if noise == "white" else str(min((DATA / "esc10").rglob("*.ogg")))
    write_noisy(dataset, noise, 5, 0, folder := tmp_path / "noisy")
    ratios = [
        achieved(item.media[0].path, folder, row) for item, row in zip(dataset.items, rows_of(folder), strict=True)
    ]
    assert ratios == pytest.approx([5] * 10, abs=0.001)
    noisy = load_dataset(folder, task, Settings())
    assert [(item.id, item.reference) for item in noisy.items] == [(item.id, item.reference) for item in dataset.items]


def test_silence_has_no_ratio_and_leaves_no_files(tmp_path):
    soundfile.write(clean := tmp_path / "a.wav", np.zeros(800), 16000)
    with pytest.raises(InputError, match="silent"):
        write_noisy(DataSet("a", (Item("1", media=(Media("audio", "a", str(clean)),)),)), "pink", 5, 0, tmp_path / "n")
    assert list(tmp_path.iterdir()) == [clean]
