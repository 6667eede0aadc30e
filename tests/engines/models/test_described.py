"""Each output style, on graphs whose answers are known. A 256 × 128 picture letterboxed to 64 × 64 is scaled by a
quarter and lies 16 pixels down, so the input's (x, y) is the picture's (4x, 4(y − 16))."""

import json
import math

import numpy as np
import pytest
from PIL import Image

from app.models.registry import add_local_model
from engines.datasets.items import Media
from engines.datasets.media import media_kind_of
from engines.errors import InputError
from engines.models import sources
from engines.models.interface import Message, Request
from engines.settings import Settings
from engines.vision import masks
from engines.vision.shapes import Anomaly, Scene, as_shape
from tests.support.graphs import LETTERBOX, PLAIN, constant_graph, flat_frames, mean_graph, write_graph, write_video

PETS, COLOURS = ["cat", "狗"], ["red", "green", "blue"]
YOLO = {"style": "yolo", "classes": PETS}


@pytest.fixture
def picture(tmp_path):
    """Blue, with a red patch from (64, 32) to (128, 96)."""
    image = Image.new("RGB", (256, 128), "blue")
    image.paste("red", (64, 32, 128, 96))
    image.save(tmp_path / "图.png")
    return tmp_path / "图.png"


def respond(folder, *files):
    source = sources.local_source(folder)
    request = Request((Message("user", "", tuple(Media(media_kind_of(file), file.name, str(file)) for file in files)),))
    steps = sources.driver_of(source).open_model(source).respond([request], Settings())
    ((_position, response),) = (pair for step in steps for pair in step)
    return response


def answer(folder, *files):
    return json.loads(respond(folder, *files).output)


def objects(folder, *files):
    return as_shape(answer(folder, *files), Scene).objects


def summary(regions):
    return [(region.label, region.box, round(region.score, 4)) for region in regions]


def columns(rows):
    return np.array(rows).T[None]


def test_yolo_suppresses_within_a_class_and_undoes_the_letterbox(tmp_path, picture):
    rows = [
        [24, 32, 16, 16, 0.9, 0.1],
        [25, 32, 16, 16, 0.8, 0],
        [24, 32, 16, 16, 0, 0.7],
        [60, 20, 16, 16, 0.2, 0],
        [5, 30, 4, 4, 0, 0],
    ]
    assert summary(objects(constant_graph(tmp_path, [columns(rows)], (LETTERBOX, YOLO)), picture)) == [
        ("cat", (64, 32, 64, 64), 0.9),
        ("狗", (64, 32, 64, 64), 0.7),
        ("cat", (208, 0, 48, 48), 0.2),  # clipped to the picture
    ]


@pytest.mark.parametrize(
    ("style", "tensors"),
    [
        (YOLO | {"rows": "objectness"}, [[[[24, 32, 16, 16, 0.5, 0.1, 0.8]]]]),
        (YOLO | {"rows": "final"}, [[[[16, 24, 32, 40, 0.4, 1], [0, 0, 0, 0, 0, 0]]]]),
        ({"style": "listed", "classes": PETS}, [[[16, 24, 32, 40]], [1], [0.4]]),
        (
            {"style": "detr", "classes": PETS, "scores": "softmax"},
            [np.log([[[0.1, 0.4, 0.5]]]), [[[0.375, 0.5, 0.25, 0.25]]]],
        ),
        (
            {"style": "detr", "classes": PETS, "scores": "sigmoid"},
            [[[[-20, math.log(0.4 / 0.6)]]], [[[0.375, 0.5, 0.25, 0.25]]]],
        ),
    ],
)
def test_every_box_convention_gives_the_same_box(tmp_path, picture, style, tensors):
    assert summary(objects(constant_graph(tmp_path, tensors, (LETTERBOX, style)), picture)) == [
        ("狗", (64, 32, 64, 64), 0.4)
    ]


@pytest.mark.parametrize(("head", "extras"), [("boxes", 0), ("rotated_boxes", 1), ("keypoints", 51), ("instances", 2)])
def test_finding_nothing_is_an_answer(tmp_path, picture, head, extras):
    tensors = [np.zeros((1, 6 + extras, 9)), np.zeros((1, 2, 16, 16))]
    assert objects(constant_graph(tmp_path, tensors, (LETTERBOX, YOLO | {"head": head})), picture) == ()


def test_rotated_boxes_are_suppressed_by_their_own_overlap(tmp_path, picture):
    slope = math.atan2(3, 4)
    rows = [
        [32, 32, 20, 10, 0.9, 0, slope],
        [32, 32, 20, 10, 0.8, 0, slope + 0.01],
        [32, 32, 20, 10, 0.7, 0, slope + math.pi / 2],
    ]
    found = objects(constant_graph(tmp_path, [columns(rows)], (LETTERBOX, YOLO | {"head": "rotated_boxes"})), picture)
    assert [round(region.score, 3) for region in found] == [0.9, 0.7]
    # About (128, 64), with half sides (32, 24) and (−12, 16).
    assert found[0].corners == pytest.approx((108, 24, 172, 72, 148, 104, 84, 56))


def test_poses(tmp_path, picture):
    rows = [[24, 32, 16, 16, 0.9, 0, 20, 26, 0.75, 30, 38, 0.25]]
    style = YOLO | {"head": "keypoints", "keypoints": [2, 3]}
    (found,) = objects(constant_graph(tmp_path / "a", [columns(rows)], (LETTERBOX, style)), picture)
    assert found.keypoints == (80, 40, 0.75, 120, 88, 0.25)
    heat = np.zeros((1, 2, 16, 8))
    heat[0, 0, 6, 2], heat[0, 1, 9, 3] = 0.75, 0.25  # cells of 8 × 4, with centres (20, 26) and (28, 38)
    (found,) = objects(
        constant_graph(tmp_path / "b", [heat], (LETTERBOX, {"style": "heatmaps", "classes": ["cat"]})), picture
    )
    assert (found.keypoints, found.score) == ((80, 40, 0.75, 112, 88, 0.25), 0.5)


def test_instance_masks_are_mixed_from_prototypes_and_cut_to_their_box(tmp_path, picture):
    prototypes = np.ones((1, 2, 16, 16))
    prototypes[0, 1, :, 6:] = -1  # The second is positive left of x = 24, which is the picture's 96.
    rows = [[24, 32, 16, 16, 0.9, 0, 0, 1], [24, 32, 16, 16, 0, 0.8, 1, 0]]
    found = objects(
        constant_graph(tmp_path / "a", [columns(rows), prototypes], (LETTERBOX, YOLO | {"head": "instances"})), picture
    )
    assert [(masks.bounds(each.mask), masks.area(each.mask)) for each in found] == [
        ((64, 32, 32, 64), 2048),
        ((64, 32, 64, 64), 4096),
    ]
    tensors = [[[16, 24, 32, 40]], [0], [0.9], (prototypes[:, 1:] + 1) / 2]
    (listed,) = objects(
        constant_graph(tmp_path / "b", tensors, (LETTERBOX, {"style": "listed", "classes": PETS, "masks": True})),
        picture,
    )
    assert listed.mask == found[0].mask


@pytest.mark.parametrize("node", [("Identity", ["x"], "y", {}), ("ArgMax", ["x"], "y", {"axis": 1})])
def test_semantic_masks_from_scores_or_class_numbers(tmp_path, picture, node):
    steps = LETTERBOX | {"resample": "box"}
    red, blue = objects(
        write_graph(tmp_path, [node], ["y"], (steps, {"style": "segments", "classes": COLOURS})), picture
    )
    assert (red.label, masks.bounds(red.mask), blue.label) == ("red", (64, 32, 64, 64), "blue")
    assert 4096 - 4 * 3 <= masks.area(red.mask) <= 4096  # Interpolation rounds each corner by up to three pixels.
    assert masks.area(red.mask) + masks.area(blue.mask) == 256 * 128


def redness(folder, **options):
    description = (LETTERBOX | {"resample": "box", "fill": 0}, {"style": "anomaly", "threshold": 0.5})
    return write_graph(
        folder, [("Gather", ["x", "red"], "y", {"axis": 1})], ["y"], description, constants={"red": [0]}, **options
    )


def test_anomaly_maps(tmp_path, picture):
    found = as_shape(answer(redness(tmp_path), picture), Anomaly)
    assert (found.anomalous, found.score, [masks.bounds(each.mask) for each in found.objects]) == (
        True,
        1,
        [(64, 32, 64, 64)],
    )
    Image.new("RGB", (90, 70), (51, 0, 0)).save(tmp_path / "sound.png")
    found = as_shape(answer(tmp_path, tmp_path / "sound.png"), Anomaly)
    assert (found.anomalous, found.score, found.objects) == (False, pytest.approx(0.2), ())


def test_a_graph_with_two_inputs_compares_two_pictures(tmp_path, picture):
    nodes = [("Sub", ["x", "z"], "d", {}), ("ReduceL1", ["d"], "y", {"axes": [1]})]
    write_graph(
        tmp_path, nodes, ["y"], (PLAIN | {"resample": "box"}, {"style": "anomaly", "threshold": 1}), inputs=("x", "z")
    )
    Image.new("RGB", (256, 128), "blue").save(tmp_path / "before.png")
    (change,) = as_shape(answer(tmp_path, tmp_path / "before.png", picture), Anomaly).objects
    assert masks.bounds(change.mask) == (64, 32, 64, 64)
    with pytest.raises(InputError, match="takes 2 files at a time, and an item has 1"):
        answer(tmp_path, picture)


@pytest.mark.parametrize(
    ("steps", "axes", "shape", "expected"),
    [
        ({}, [2, 3], (1, 3, 64, 64), [0.125, 0, 0.875]),
        ({"channels": "BGR"}, [1, 2], (1, 64, 64, 3), [0.875, 0, 0.125]),
        ({"mean": [0, 0.5, 1], "std": [0.5, 0.25, 1]}, [1, 2], (3, 64, 64), [0.25, -2, -0.125]),
        ({"channels": "grey", "divide_by": 1}, [2, 3], (1, 1, 64, 64), [76 / 8 + 29 * 7 / 8]),
    ],
)
def test_embeddings_follow_the_channels_and_the_layout(tmp_path, picture, steps, axes, shape, expected):
    mean_graph(tmp_path, axes, (PLAIN | {"resample": "box"} | steps, {"style": "embedding"}), shape=shape)
    assert answer(tmp_path, picture, picture)["embeddings"] == [pytest.approx(expected)] * 2


@pytest.mark.parametrize(("frame_step", "expected"), [(None, "red"), (2, "green")])
@pytest.mark.parametrize(("axes", "shape"), [([1, 3, 4], (1, 8, 3, 64, 64)), ([2, 3, 4], (1, 3, 8, 64, 64))])
def test_clips_are_spread_over_the_video_or_taken_from_its_middle(tmp_path, frame_step, expected, axes, shape):
    red, green = (255, 0, 0), (0, 255, 0)
    video = write_video(tmp_path / "视频.mp4", flat_frames([red] * 30 + [green] * 20 + [red] * 30))
    steps = PLAIN | {"kind": "clip", "frames": 8} | ({"frame_step": frame_step} if frame_step else {})
    mean_graph(tmp_path, axes, (steps, {"style": "classes", "classes": COLOURS}), shape=shape)
    assert answer(tmp_path, video)[0]["label"] == expected


def test_a_video_is_shown_to_a_picture_model_frame_by_frame(tmp_path):
    video = write_video(tmp_path / "a.mp4", flat_frames([(0, 0, 255), (255, 0, 0), (0, 0, 255)]))
    found = as_shape(answer(redness(tmp_path / "a"), video), Anomaly)
    assert (found.anomalous, [each.frame for each in found.objects]) == (True, [2])
    scene = as_shape(
        answer(constant_graph(tmp_path / "b", [columns([[24, 32, 16, 16, 0.9, 0]])], (PLAIN, YOLO)), video), Scene
    )
    assert ([each.frame for each in scene.objects], scene.size, scene.frame_rate) == ([1, 2, 3], (64, 48), 25)


def test_ultralytics_notes_stand_for_a_description(tmp_path, picture):
    notes = {"task": "detect", "names": "{0: 'cat', 1: '狗'}", "imgsz": "[64, 64]"}
    constant_graph(tmp_path, [columns([[24, 32, 16, 16, 0, 0.4]])], notes=notes)
    assert summary(objects(tmp_path, picture)) == [("狗", (64, 32, 64, 64), 0.4)]


def test_a_description_and_its_classes_are_read_as_saved_and_hashed_with_the_model(tmp_path, picture):
    mean_graph(tmp_path, [2, 3], (PLAIN, {"style": "classes", "classes": "类别.txt"}))
    (tmp_path / "类别.txt").write_bytes("红色物体\r\n绿色物体\r\n\r\n蓝色物体\r\n".encode("gbk"))
    (tmp_path / "model.toml").write_text((tmp_path / "model.toml").read_text("utf-8"), "utf-8-sig")
    assert answer(tmp_path, picture)[0] == {"label": "蓝色物体", "score": pytest.approx(0.875, abs=0.01)}
    assert set(sources.identify(sources.local_source(tmp_path / "model.onnx")).files) == {
        "model.onnx",
        "model.toml",
        "类别.txt",
    }


@pytest.mark.parametrize(
    ("description", "tensor", "cause"),
    [
        (None, [1], "description is missing"),
        ((PLAIN, YOLO), np.zeros((1, 84, 10)), "is 1 × 84 × 10, and 6 × . was expected"),
        ((PLAIN, YOLO), columns([[1, 1, 1, 1, 7, 0]]), "scores are not between 0 and 1"),
        ((PLAIN, YOLO | {"rows": "final"}), [[[1, 1, 2, 2, 0.5, 2]]], "class numbers"),
        ((PLAIN, {"style": "embedding"}), np.zeros((1, 197, 8)), "is 197 × 8"),
        ((PLAIN | {"size": 32}, YOLO), [1], "refuses its input"),
        ((PLAIN | {"size": 99_999}, YOLO), [1], "from 1 to 8192"),
        ((PLAIN | {"std": [1, 0, 1]}, YOLO), [1], "above 0"),
        ((PLAIN | {"maen": 0}, YOLO), [1], "unknown field `maen`"),
        ((PLAIN | {"crop": 32}, {"style": "segments", "classes": PETS}), [1], "cropped"),
        ((PLAIN, YOLO | {"classes": "../names.txt"}), [1], "outside its folder"),
    ],
)
def test_a_description_that_does_not_fit_is_refused_with_its_cause(tmp_path, picture, description, tensor, cause):
    with pytest.raises(InputError, match=cause):
        answer(constant_graph(tmp_path, [tensor], description), picture)


def test_choices_may_be_typed_in_any_case_and_numbers_in_quotes(tmp_path, picture):
    typed = PLAIN | {"kind": "Image", "channels": "bgr", "size": "64", "resample": "BOX"}
    assert answer(mean_graph(tmp_path, [2, 3], (typed, {"style": "Embedding "})), picture)["embeddings"] == [
        pytest.approx([0.875, 0, 0.125])
    ]


def test_nan_is_a_fault_and_never_an_answer(tmp_path, picture):
    assert (
        respond(constant_graph(tmp_path, [columns([[1, 1, 1, 1, math.nan, 0]])], (PLAIN, YOLO)), picture).finish
        == "fault"
    )


def test_a_provider_that_is_missing_is_an_error_and_no_fall_back(tmp_path, worker):
    with pytest.raises(InputError, match="“cann” is not installed here"):
        add_local_model(worker, str(redness(tmp_path)), provider="cann")
