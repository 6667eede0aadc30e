import json
import shutil

import msgspec
import numpy as np
import pytest
import soundfile
from PIL import Image

from app.models.registry import add_local_model
from app.testing.preparing import Order, prepare_test
from app.testing.running import run_test
from engines.datasets.items import Media
from engines.errors import InputError
from engines.models.encoders.description import SoundDescription
from engines.models.encoders.sound import to_numbers, windows
from engines.models.sources import driver_of, identify, local_source
from engines.settings import Settings
from tests.support.hub import hub_model
from tests.support.local_models import asking, open_local, responses, write_graph, write_tokenizer

SOUND = {"kind": "audio", "rate": 16000, "full_scale": 1, "normalise": "none"}
EMBEDDING = {"style": "embedding"}
NOISE = np.random.default_rng(0).normal(0, 0.1, 20_000).astype(np.float32)


def describe(graph, steps, output=EMBEDDING):
    graph.with_suffix(".toml").write_bytes(msgspec.toml.encode({"input": steps, "output": output}))
    return graph


def heard(samples, **steps):
    steps = msgspec.convert({"input": SOUND | steps, "output": EMBEDDING}, SoundDescription).input
    (window,) = windows(samples, steps)
    return to_numbers(window, steps)


def test_features_equal_transformers_for_ast_clap_wav2vec2_and_kaldi():
    import transformers

    with pytest.warns(UserWarning, match="mel filter"):  # AST has more bands than its transform fills.
        ast = transformers.ASTFeatureExtractor()(NOISE, sampling_rate=16000).input_values[0]
    ours = heard(NOISE, features="fbank", bands=128, taper="hann", frames=1024, mean=-4.2677393, std=2 * 4.5689974)
    assert np.abs(ours - ast).max() < 1e-3

    kaldi = transformers.SeamlessM4TFeatureExtractor(stride=1)
    banks = kaldi(NOISE, sampling_rate=16000, do_normalize_per_mel_bins=False, pad_to_multiple_of=1).input_features[0]
    ours = heard(NOISE, features="fbank", bands=80, taper="povey", full_scale=32768, normalise="mean")
    assert np.abs(ours - (banks - banks.mean(axis=0))).max() < 1e-3

    clap = transformers.ClapFeatureExtractor(truncation="rand_trunc", frequency_min=50)(NOISE, sampling_rate=48000)
    sizes = {"rate": 48000, "bands": 64, "window": 1024, "hop": 480, "low": 50, "high": 14000, "seconds": 10}
    assert np.abs(heard(NOISE, features="log_mel", fill="repeat", **sizes) - clap.input_features[0][0]).max() < 1e-2

    wave = transformers.Wav2Vec2FeatureExtractor()(NOISE, sampling_rate=16000).input_values[0]
    assert np.abs(heard(NOISE, features="waveform", normalise="mean_and_variance") - wave).max() < 1e-5


# The mean of the waveform, and its negative
LEVEL = """level (float[1, 800] sound) => (float[1, 2] out) {
    mean = ReduceMean (sound)
    out = Mul (mean, signs)
}"""
WAVEFORM = SOUND | {"features": "waveform", "rate": 8000, "seconds": 0.1}


def write_sound(path, *levels):
    soundfile.write(path, np.repeat(levels, 800), 8000, "FLOAT")
    return Media("audio", path.name, str(path))


def test_a_classifier_hears_all_of_a_long_sound_and_its_class_file_is_hashed(tmp_path, workspace, worker):
    graph = write_graph(tmp_path / "model/level.onnx", LEVEL, signs=[1.0, -1.0])
    describe(graph, WAVEFORM, {"style": "classes", "classes": "names.txt"})
    (tmp_path / "model/names.txt").write_text("狗叫\n雨声\n", "utf-8")
    for name, levels in {"a": [0.5], "b": [0.1, 0.1, -0.9], "c": [0.2]}.items():
        write_sound(tmp_path / f"{name}.wav", *levels)
    (tmp_path / "labels.csv").write_text("file,label\na.wav,狗叫\nb.wav,雨声\nc.wav,雨声\n", "utf-8")
    source = add_local_model(worker, str(graph))
    assert set(identify(source).files) == {"level.onnx", "level.toml", "names.txt"}
    order = Order(task="sound-classification", data=tmp_path / "labels.csv", model=source, runs=1)
    result = run_test(workspace, worker, prepare_test(workspace, worker, order))
    assert result.metrics["accuracy"].value == pytest.approx(2 / 3)


def embeddings(found):
    return [
        np.round(json.loads(each.output)["embeddings"], 5).tolist() if each.output else each.finish for each in found
    ]


def test_a_speaker_encoder_gives_a_vector_for_each_recording(tmp_path):
    model = open_local(describe(write_graph(tmp_path / "m.onnx", LEVEL, signs=[1.0, -1.0]), WAVEFORM))
    pair = write_sound(tmp_path / "a.wav", 0.5), write_sound(tmp_path / "b.wav", -0.25, 0.75)
    found = responses(model, [asking("", Media("audio", "gone", str(tmp_path / "gone"))), asking("", *pair)])
    assert embeddings(found) == ["fault", [[0.5, -0.5], [0.25, -0.25]]]


def test_a_speaker_encoder_verifies_pairs(tmp_path, workspace, worker):
    graph = describe(write_graph(tmp_path / "model/m.onnx", LEVEL, signs=[1.0, -1.0]), WAVEFORM)
    for name, level in {"a": 0.5, "b": 0.2, "c": -0.4}.items():
        write_sound(tmp_path / f"{name}.wav", level)
    pairs = [(["a.wav", "b.wav"], "same"), (["a.wav", "c.wav"], "different"), (["b.wav", "c.wav"], "same")]
    rows = [json.dumps({"audio": files, "reference": truth}) for files, truth in pairs]
    (tmp_path / "pairs.jsonl").write_text("\n".join(rows))
    order = Order(task="speaker-recognition", data=tmp_path / "pairs.jsonl", model=local_source(graph), runs=1)
    result = run_test(workspace, worker, prepare_test(workspace, worker, order))
    assert result.metrics["accuracy"].value == pytest.approx(2 / 3)


def test_a_description_that_omits_the_scale_or_does_not_fit_is_refused(tmp_path):
    graph = write_graph(tmp_path / "m.onnx", LEVEL, signs=[1.0, -1.0])
    with pytest.raises(InputError, match=r"m\.toml.*full_scale"):
        open_local(describe(graph, {name: value for name, value in WAVEFORM.items() if name != "full_scale"}))
    with pytest.raises(InputError, match="refuses its input"):
        responses(
            open_local(describe(graph, WAVEFORM | {"seconds": 2})), [asking("", write_sound(tmp_path / "a.wav", 0.5))]
        )


# As CLIP's text half often is: a fixed length, and no mask
WORDS = """words (int32[b, 3] text) => (float[b, 2] out) {
    vectors = Gather (table, text)
    out = ReduceSum <keepdims = 0> (vectors, along)
}"""
COLOUR = """colour (float[1, 3, 2, 2] pixels) => (float[1, n] out) {
    means = ReduceMean <keepdims = 0> (pixels, sides)
    out = MatMul (means, colours)
}"""
PICTURE = {"kind": "image", "resize": "stretch", "size": 2, "divide_by": 255, "mean": 0, "std": 1}


def test_paired_encoders_each_take_their_own_medium(tmp_path, worker):
    folder = tmp_path / "model"
    words = write_graph(folder / "text.onnx", WORDS, table=[[9.0, 9.0], [3.0, 0.0], [0.0, 4.0], [0.0, 0.0]], along=[1])
    describe(words, {"kind": "text", "max_tokens": 77, "pad_token": 3})
    write_tokenizer(folder, ["?", "red", "blue", "pad"])
    describe(write_graph(folder / "image.onnx", COLOUR, sides=[2, 3], colours=[[1.0, 0], [0, 0], [0, 1]]), PICTURE)
    describe(write_graph(folder / "audio.onnx", LEVEL, signs=[1.0, -1.0]), WAVEFORM)
    Image.new("RGB", (5, 4), "blue").save(tmp_path / "blue.png")
    source = add_local_model(worker, str(folder))
    assert set(driver_of(source).traits(source).inputs) == {"text", "image", "audio"}
    requests = [
        asking("red blue"),
        asking("", Media("image", "blue.png", str(tmp_path / "blue.png"))),
        asking("", write_sound(tmp_path / "a.wav", 0.5)),
        asking("red"),
        asking("red red red red"),
        asking("", Media("video", "a.mp4")),
        asking("", write_sound(tmp_path / "b.wav", 0.25), Media("image", "blue.png", str(tmp_path / "blue.png"))),
    ]
    expected = [[[0.6, 0.8]], [[0, 1]], [[0.5, -0.5]], [[1, 0]], "too_long", "fault", [[0.25, -0.25], [0, 1]]]
    assert embeddings(responses(open_local(folder), requests)) == expected
    assert set(identify(local_source(words)).files) == {"text.onnx", "text.toml", "tokenizer.json"}


@pytest.mark.extended
def test_minilm_as_the_text_half_of_a_pair_finds_pictures_by_their_colour(tmp_path, workspace, worker):
    folder = shutil.copytree(hub_model("Xenova/all-MiniLM-L6-v2").location, tmp_path / "model")
    names = {"red": "A red sports car", "green": "Green leaves in spring", "blue": "The sky is blue today"}
    colours = [vector for (vector,) in embeddings(responses(open_local(folder), [*map(asking, names)]))]
    describe(folder / "onnx/model.onnx", {"kind": "text", "max_tokens": 512, "pooling": "mean"})
    describe(write_graph(folder / "onnx/image.onnx", COLOUR, sides=[2, 3], colours=colours), PICTURE)
    for name in names:
        Image.new("RGB", (4, 4), name).save(tmp_path / f"{name}.png")
    rows = [f"{name}.png,{text}" for name, text in names.items()]
    (tmp_path / "pairs.csv").write_text("\n".join(["image,text", *rows]))
    settings, source = Settings(options={"top_k": 1}), add_local_model(worker, str(folder), "pair")
    order = Order(task="image-text-retrieval", data=tmp_path / "pairs.csv", model=source, runs=1, settings=settings)
    test = prepare_test(workspace, worker, order)
    assert run_test(workspace, worker, test).metrics["accuracy"].value == 1
