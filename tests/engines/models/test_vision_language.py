import json
from pathlib import Path

import numpy as np
import pytest
from msgspec import convert
from PIL import Image

from app.testing.preparing import Order, prepare_test
from app.testing.running import run_test
from engines.datasets.items import Media
from engines.models.vision_language.tiles import Tiling
from engines.settings import Settings
from tests.support.hub import hub_model
from tests.support.local_models import asking, open_local, responses
from tests.support.reports import report_text
from tests.support.shared import DATA, needs_data

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.mark.parametrize("splits", [True, False])
def test_tiles_equal_transformers_for_any_shape(splits):
    from transformers import Idefics3ImageProcessorPil

    config = {"size": {"longest_edge": 120}, "max_image_size": {"longest_edge": 32}, "do_image_splitting": splits}
    config |= {"image_mean": [0.4, 0.5, 0.6], "image_std": [0.2, 0.3, 0.4]}
    reference, tiling, random = Idefics3ImageProcessorPil(**config), convert(config, Tiling), np.random.default_rng(0)
    for size in [(64, 64), (400, 5), (5, 400), (100, 75), (75, 100), *random.integers(4, 200, (40, 2))]:
        image = Image.fromarray(random.integers(0, 256, (*size, 3), np.uint8))
        expected = reference(images=[image], return_row_col_info=True)
        assert tiling.grid(image.size) == (expected["cols"][0][0], expected["rows"][0][0])
        pixels = np.array([tiling.pixels(tile) for tile in tiling.tiles(image)])
        assert np.abs(pixels - np.asarray(expected["pixel_values"][0])).max() < 1e-5


def photos_of(*names):
    """For each class, the photo in which it is largest, by COCO's own labels."""
    labels = json.loads((DATA / "coco-photos/annotations/instances_val2017.json").read_text())
    classes = {each["name"]: each["id"] for each in labels["categories"]}
    files = {each["id"]: DATA / "coco-photos/images" / each["file_name"] for each in labels["images"]}
    largest = {each["category_id"]: each for each in sorted(labels["annotations"], key=lambda each: each["area"])}
    return {name: files[largest[classes[name]]["image_id"]] for name in names}


@pytest.mark.extended
@needs_data
def test_smolvlm_answers_questions_on_photos_in_a_report(tmp_path, workspace, worker):
    rows = [
        {"input": f"Is there a {asked} in this picture? Answer yes or no.", "image": str(photo), "reference": answer}
        for name, photo in photos_of("toilet", "cat", "motorcycle").items()
        for asked, answer in ((name, "yes"), ("giraffe", "no"))
    ]
    (tmp_path / "questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    settings = Settings(template="{input}", max_new_tokens=8)
    order = Order(
        task="image-qa", data=tmp_path / "questions.jsonl", model=hub_model(SMOLVLM), runs=1, settings=settings
    )
    test = prepare_test(workspace, worker, order)
    assert run_test(workspace, worker, test).metrics["accuracy"].value >= 5 / 6
    assert "SmolVLM-256M" in report_text(workspace, worker, [test])


@pytest.mark.extended
@needs_data
def test_several_pictures_and_a_video_give_transformers_replies(tmp_path):
    import torch
    from transformers import AutoModelForImageTextToText, AutoProcessor

    from engines.datasets.video import read_frames

    # The same weights with small pictures, so that the test is short.
    for file in Path(hub_model(SMOLVLM).location).iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    config = json.loads((tmp_path / "preprocessor_config.json").read_text())
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(config | {"do_image_splitting": False}))
    photos, video = list(photos_of("cat", "toilet").values()), str(DATA / "videos/big_buck_bunny_small.mp4")
    pictures = [Media("image", photo.name, str(photo)) for photo in photos]
    requests = [
        asking("Describe the second picture.", *pictures),
        asking("Describe the first picture.", *pictures),
        asking("What is in this video?", Media("video", "film", video)),
        asking("Say hello."),
        asking("What does <image> mean?", pictures[1]),
        asking("What is this?", Media("image", "broken", __file__)),
    ]
    *found, sly, broken = responses(open_local(tmp_path), requests, max_new_tokens=10)
    assert (bool(sly.output), sly.input_tokens < 100, broken.finish) == (True, True, "fault")

    processor = AutoProcessor.from_pretrained(SMOLVLM)
    model = AutoModelForImageTextToText.from_pretrained(SMOLVLM, dtype=torch.float32)
    frames = list(read_frames(video, "film", [8, 24, 41, 57, 74, 90, 107, 123]))  # of 132
    opened = [Image.open(photo).convert("RGB") for photo in photos]
    for request, images, ours in zip(requests, (opened, opened, frames, []), found, strict=False):
        content = [*({"type": "image"} for _image in images), {"type": "text", "text": request.messages[0].text}]
        text = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        sizes = {"do_image_splitting": False, "do_resize": images is not frames}
        inputs = processor(text=text, images=images or None, return_tensors="pt", **sizes)
        tokens = model.generate(**inputs, max_new_tokens=10, do_sample=False)[0, inputs["input_ids"].shape[1] :]
        assert (ours.output, ours.input_tokens) == (
            processor.decode(tokens, skip_special_tokens=True),
            inputs["input_ids"].shape[1],
        )
