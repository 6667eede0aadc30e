import json
import shutil

import msgspec
import numpy as np
import pytest
from PIL import Image

from engines.errors import InputError
from engines.models import sources
from engines.models.described.description import ImageInput
from engines.models.described.preprocessing import fitted, to_numbers
from engines.models.described.published import published_input
from models_local import REFERENCE_MODELS
from tests.support.command import hengjian_json
from tests.support.files import read_jsonl
from tests.support.hub import DETR, RESNET50, hub_model
from tests.support.shared import DATA, needs_data


@needs_data
def test_resnet50_agrees_with_its_publishers_pipeline(tmp_path):
    photos, answers = DATA / "imagenet-photos", tmp_path / "answers.jsonl"
    reference = json.loads((photos / "reference-model.json").read_text("utf-8"))
    model = ("--model", hub_model(RESNET50).location, "--workspace", tmp_path / "w")
    result = hengjian_json(
        "run", "--task", "45288.4/6.1.1", "--data", photos, *model, "--runs", 1, "--answers", answers
    )
    best = {row["id"]: json.loads(row["output"])[0] for row in read_jsonl(answers)}
    for name, expected in reference["items"].items():
        assert best[name]["label"].partition(" #")[0] == expected["label"]
        assert best[name]["score"] == pytest.approx(expected["score"], abs=1e-3)
    assert [result["metrics"][name]["value"] for name in ("top1", "top5")] == [0.895, 0.98]
    assert result["latency"]["requests"] == 200


@pytest.mark.parametrize(
    "family", ["ConvNext", "ViT", "CLIP", "DeiT", "MobileNetV2", "Siglip", "Bit", "Beit", "Detr", "Segformer", "RTDetr"]
)
@pytest.mark.parametrize("size", [(301, 457), (640, 233)])
def test_preprocessing_equals_transformers(tmp_path, family, size):
    import transformers

    processor = getattr(transformers, f"{family}ImageProcessorPil")()
    processor.save_pretrained(tmp_path)
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8))
    expected = processor(image, return_tensors="np")["pixel_values"][0]
    steps = msgspec.convert(published_input(tmp_path), ImageInput)
    np.testing.assert_allclose(to_numbers(fitted(image, steps)[0], steps), expected, atol=1e-5)


def test_a_model_is_every_one_of_its_files(tmp_path):
    folder = shutil.copytree(REFERENCE_MODELS["shapes-small"], tmp_path / "model")
    identity = sources.identify(sources.local_source(folder))
    assert list(identity.files) == ["config.json", "model.onnx", "preprocessor_config.json"]
    assert identity.is_same_model(sources.identify(sources.local_source(folder / "model.onnx")))
    with (folder / "config.json").open("a") as file:
        file.write(" ")
    with pytest.raises(InputError, match="have changed"):
        sources.load(identity)


@needs_data
@pytest.mark.extended
def test_detr_agrees_with_its_publishers_pipeline(tmp_path):
    photos, answers = DATA / "coco-photos", tmp_path / "answers.jsonl"
    reference = json.loads((photos / "reference-model.json").read_text("utf-8"))
    model = ("--model", hub_model(DETR).location, "--workspace", tmp_path / "w")
    data = ("--data", photos / "annotations" / "instances_val2017.json")
    result = hengjian_json("run", "--task", "45288.4/6.1.4", *data, *model, "--runs", 1, "--answers", answers)
    assert result["metrics"]["ap"]["value"] == pytest.approx(reference["totals"]["AP"], abs=0.005)
    assert result["metrics"]["ap50"]["value"] == pytest.approx(reference["totals"]["AP50"], abs=0.005)
    surest = [json.loads(row["output"])["objects"][0] for row in read_jsonl(answers)]
    expected = sorted((item["label"], item["bbox"]) for item in reference["items"].values())
    for (label, box), (true_label, true_box) in zip(
        sorted((each["label"], each["box"]) for each in surest), expected, strict=True
    ):
        assert (label, box) == (true_label, pytest.approx(true_box, abs=0.1))
