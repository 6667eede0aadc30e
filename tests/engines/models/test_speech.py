import json
from pathlib import Path

import jiwer
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

from app.testing.preparing import Order, prepare_test
from app.testing.running import run_test
from engines.datasets.items import Media
from engines.errors import InputError
from engines.models.sources import local_source
from engines.models.speech.features import whisper_features
from engines.models.speech.windows import joined, split_at_pauses
from tests.support.hub import hub_model
from tests.support.local_models import asking, open_local, responses, write_graph, write_json
from tests.support.reports import report_text
from tests.support.shared import DATA, needs_data

WHISPER, WAV2VEC2 = "openai/whisper-tiny", "facebook/wav2vec2-base-960h"


def clip(path):
    return Media("audio", path.name, str(path))


def published(data):
    return json.loads((DATA / data / "reference-model.json").read_text("utf-8"))


@given(st.integers(1, 2000), st.integers(0, 99))
def test_splitting_loses_no_sample_and_leaves_no_scrap(length, seed):
    samples = np.random.default_rng(seed).normal(size=length).astype(np.float32)
    pieces = split_at_pauses(samples, 300, 10)
    assert np.array_equal(np.concatenate(pieces), samples)
    assert all(min(length, 50) <= len(piece) <= 300 for piece in pieces)


def test_the_cut_is_in_the_pause():
    samples = np.ones(45_000, np.float32)
    samples[24_000:24_200] = 0
    assert len(split_at_pauses(samples, 30_000, 1000)[0]) == pytest.approx(24_100, abs=1)
    assert joined([" One.", " Two", "", "今天。", "天气"]) == "One. Two 今天。天气"


@pytest.mark.parametrize(("bands", "length"), [(80, 1), (80, 23_456), (128, 480_000)])
def test_features_equal_transformers(bands, length):
    from transformers import WhisperFeatureExtractor

    samples = np.random.default_rng(0).normal(0, 0.1, length).astype(np.float32)
    expected = WhisperFeatureExtractor(bands)(samples, sampling_rate=16000).input_features[0]
    assert np.abs(whisper_features(samples, 16000, bands, 400, 160, 480_000) - expected).max() < 1e-3


# Each sample is a moment, and its level, in eighths, is its symbol.
CTC = """ctc (float[1, n] input_values) => (float[1, n, 5] logits) {
    scaled = Mul (input_values, eight)
    rounded = Round (scaled)
    symbols = Cast <to = 7> (rounded)
    logits = Gather (table, symbols)
}"""


def test_a_ctc_model_runs_the_task_and_a_broken_clip_costs_only_itself(tmp_path, workspace, worker):
    model, data = tmp_path / "model", tmp_path / "data"
    write_graph(model / "model.onnx", CTC, eight=8.0, table=np.eye(5))
    write_json(
        model,
        config={"architectures": ["Wav2Vec2ForCTC"]},
        preprocessor_config={"sampling_rate": 16000, "do_normalize": False},
        vocab={"<pad>": 0, "|": 1, "N": 2, "O": 3, "<unk>": 4},
    )
    data.mkdir()
    for name, symbols in {"a": [2, 2, 3, 0, 3, 3, 2, 1, 1, 0, 1, 3, 2], "b": [2, 3], "c": [0]}.items():
        soundfile.write(data / f"{name}.flac", np.array(symbols) / 8, 16000)
    (data / "labels.csv").write_text("file,reference\na.flac,Noon on.\nb.flac,on\nc.flac,no\n")
    found = responses(open_local(model), [asking("", clip(data / name)) for name in ("a.flac", "labels.csv")])
    assert [(each.output, each.finish) for each in found] == [("NOON ON", "stop"), (None, "fault")]
    order = Order(task="speech-recognition", data=data, model=local_source(model), runs=1)
    metrics = run_test(workspace, worker, prepare_test(workspace, worker, order)).metrics
    assert (metrics["cer"].value, metrics["wer"].value) == pytest.approx((4 / 10, 2 / 4))


@pytest.fixture(scope="module")
def whisper():
    return open_local(Path(hub_model(WHISPER).location))


@pytest.mark.extended
@needs_data
def test_whisper_gives_the_published_error_rates_in_a_report(workspace, worker):
    wanted = {"librivox-asr": ("wer", "basic"), "aishell-asr": ("cer", "basic_simplified")}
    tests, shown = [], []
    for data, (metric, normalised) in wanted.items():
        order = Order(task="speech-recognition", data=DATA / data, model=hub_model(WHISPER), runs=1)
        tests.append(prepare_test(workspace, worker, order))
        metrics, totals = run_test(workspace, worker, tests[-1]).metrics, published(data)["totals"]
        assert metrics[metric].value == pytest.approx(totals[normalised][metric], abs=0.01)
        assert metrics[f"{metric}_raw"].value == pytest.approx(totals["none"][metric], abs=0.01)
        shown.append(f"{metrics[metric].value:.1%}".removesuffix("%"))
    text = report_text(workspace, worker, tests)
    assert all(figure in text for figure in shown)


@pytest.mark.extended
@needs_data
@pytest.mark.parametrize("repository", [WHISPER, "Xenova/whisper-tiny"])
def test_both_layouts_tell_the_language_and_write_the_published_transcripts(repository):
    items = [*published("librivox-asr")["items"].items()][1:3], [*published("aishell-asr")["items"].items()][2:4]
    files = [
        DATA / data / name
        for data, some in zip(("librivox-asr", "aishell-asr"), items, strict=True)
        for name, _ in some
    ]
    model = open_local(Path(hub_model(repository).location))
    for concurrency in (None, 1):
        found = responses(model, [asking("", clip(file)) for file in files], concurrency=concurrency)
        assert [each.output for each in found] == [text.strip() for some in items for _name, text in some]


@pytest.mark.extended
@needs_data
def test_whisper_hears_any_format_and_all_of_a_long_recording(whisper, tmp_path):
    items = published("librivox-asr")["items"]
    sounds = [soundfile.read(DATA / "librivox-asr" / name)[0] for name in items]
    soundfile.write(tmp_path / "long.flac", np.concatenate(sounds + sounds[::-1]), 16000)  # 49 s
    names = {"a.wav": 8000, "a.flac": 48000, "a.ogg": 44100, "a.mp3": 44100}
    for name, rate in names.items():
        soundfile.write(tmp_path / name, np.tile(resample_poly(sounds[4], rate, 16000)[:, None], 2), rate)
    long, *short = responses(
        whisper, [asking("", clip(tmp_path / name), language="英语") for name in ("long.flac", *names)]
    )
    texts = [text.strip() for text in items.values()]
    assert jiwer.cer(" ".join(texts + texts[::-1]), long.output) < 0.06
    assert all(jiwer.cer(texts[4], each.output) < 0.1 for each in short)
    with pytest.raises(InputError, match="knows no language “xx”"):
        responses(whisper, [asking("", clip(tmp_path / "a.wav"), language="xx")])


@pytest.mark.extended
@needs_data
def test_wav2vec2_writes_transformers_transcripts():
    from transformers import pipeline

    files = sorted((DATA / "librivox-asr").glob("*.wav"))[1:4]
    found = responses(open_local(Path(hub_model(WAV2VEC2).location)), [asking("", clip(file)) for file in files])
    reference = pipeline("automatic-speech-recognition", WAV2VEC2)
    assert [each.output for each in found] == [reference(soundfile.read(file)[0])["text"] for file in files]
