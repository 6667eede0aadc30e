"""The public data sets, against their reference tools' results."""

import json
import shutil

import numpy as np
import pytest
from shapely import Polygon, affinity

from engines.datasets.items import DataSet
from engines.datasets.loading import load_dataset
from engines.datasets.predictions import load_predictions
from engines.errors import InputError
from engines.metrics.cider import caption_tokens, cider_by_item
from engines.settings import Settings
from engines.standards.catalogue import find_task
from engines.vision.geometry import POLYGONS
from engines.vision.shapes import Region, Scene, as_shape
from tests.support.shared import DATA, needs_data
from tests.support.vision import result_of, score

pytestmark = needs_data
VOC = DATA / "voc-boxes"
DETECTIONS = VOC / "detections_abs_xywh"
ORDER = {"classes": VOC / "voc.names", "box_format": "xywh"}
STATS = {"AP": "ap", "AP50": "ap50", "AP75": "ap75", "APs": "ap_small", "APm": "ap_medium", "APl": "ap_large"}


def expected(folder):
    return json.loads((DATA / folder / "expected.json").read_text())


def close(value):
    return pytest.approx(value, abs=1e-6)


def assert_coco(found, stats):
    wanted = {ours: stats[name] for name, ours in (STATS | {"AR100": "ar", "AR": "ar"}).items() if name in stats}
    assert {name: found[name] for name in wanted} == close(wanted)


@pytest.mark.parametrize(("task", "kind"), [("6.1.4", "bbox"), ("6.1.3", "segm")])
def test_coco_boxes_and_masks_are_found_in_their_folder(task, kind):
    folder = DATA / "coco-instances"
    assert_coco(score(task, folder, folder), expected("coco-instances")[kind]["stats"])


@pytest.mark.parametrize(
    ("task", "data", "outputs"),
    [("6.1.4", "coco-instances", "coco-instances"), ("6.1.2", "voc-masks", "voc-masks/SegmentationClass_second")],
)
def test_a_data_set_keeps_its_class_numbers_once_its_files_are_gone(task, data, outputs):
    task = find_task(f"45288.4/{task}")
    dataset = load_dataset(DATA / data, task, Settings())
    stored = DataSet("a name.json", dataset.items, dataset.classes)
    assert load_predictions(DATA / outputs, stored, task, Settings()) == load_predictions(
        DATA / outputs, dataset, task, Settings()
    )


def test_coco_keypoints():
    folder, wanted = DATA / "coco-keypoints", expected("coco-keypoints")
    found = score("6.2.3", folder / "example_coco_val.json", folder / "example_coco_preds.json")
    assert_coco(found, wanted["stats"])
    assert found["oks_coco"] == close(np.mean(list(wanted["best_oks_per_gt_annotation_id"].values())))


def test_the_four_formats_of_the_same_boxes_agree_and_only_voc_can_mark_difficult_ones():
    wanted = expected("voc-boxes")
    voc, coco, cvat, yolo = (
        result_of("6.1.4", VOC / name, DETECTIONS, **ORDER, sizes=VOC / "voc_xml").metrics
        for name in ("voc_xml", "coco", "cvat", "yolo")
    )
    for name, figure in coco.items():
        for other in (cvat, yolo, *([voc] if name.startswith(("ap", "ar")) else [])):
            assert (other[name].value, other[name].low, other[name].high) == close(
                (figure.value, figure.low, figure.high)
            )
    assert_coco({name: figure.value for name, figure in voc.items()}, wanted["coco"]["stats"])
    assert voc["map"].value == close(wanted["voc"]["difficult_ignored"]["mAP"])
    assert coco["map"].value == close(wanted["voc"]["difficult_counted"]["mAP"])


@pytest.mark.parametrize(
    ("data", "settings", "asked"),
    [
        ("voc_xml", {"box_format": "xywh"}, "classes=.*voc.names"),
        ("yolo", {"box_format": "xywh", "sizes": "500x375"}, "classes=.*voc.names"),
        ("coco", {"classes": VOC / "voc.names"}, "Set box_format"),
        ("coco", ORDER | {"box_format": "xyxy"}, r"2007_\d+.txt, row 1: .*negative"),
        ("yolo/labels", ORDER, "Set sizes"),
        (".", ORDER, "Choose one: coco/instances_default.json, cvat/annotations.xml, voc_xml, yolo/labels"),
    ],
)
def test_what_cannot_be_known_is_asked_for(data, settings, asked):
    with pytest.raises(InputError, match=asked):
        score("6.1.4", VOC / data, DETECTIONS, **settings)


@pytest.mark.parametrize(
    ("task", "folder", "count"),
    [
        ("6.1.4", "voc-boxes/voc_xml", 30),
        ("6.1.4", "voc-boxes/cvat", 30),
        ("6.1.4", "coco-photos", 50),
        ("A.1.1", "coco-photos", 50),
        ("6.1.2", "voc-masks", 3),
        ("6.1.5", "dota-rotated", 1),
    ],
)
def test_photos_beside_the_labels_are_attached(task, folder, count):
    items = load_dataset(DATA / folder, find_task(f"45288.4/{task}"), Settings()).items
    paths = [file.path for item in items for file in item.media]
    assert len(set(paths)) == count
    assert not any("Segmentation" in path for path in paths)


def test_palette_masks_with_and_without_their_class_names(tmp_path):
    folder, wanted = DATA / "voc-masks", expected("voc-masks")
    for name in ("SegmentationClass", "SegmentationClass_second"):
        shutil.copytree(folder / name, tmp_path / name)
    for root in (folder, tmp_path):
        assert score("6.1.2", root, root / "SegmentationClass_second") == close(
            {
                "miou": wanted["mean_iou"],
                "pixel_accuracy": wanted["mean_of_per_image_pixel_accuracy"],
                "pixel_accuracy_pooled": wanted["pixel_accuracy"],
            }
        )


@pytest.mark.parametrize(
    ("task", "data", "labels"),
    [
        ("6.1.3", "voc-masks", "voc-masks/SegmentationObject"),
        ("6.1.5", "dota-rotated", "dota-rotated/labelTxt"),
        ("6.1.3", "coco-photos", "coco-photos/annotations/instances_val2017.json"),
        ("6.1.4", "voc-boxes/coco", "voc-boxes/yolo"),
    ],
)
def test_labels_given_as_outputs_are_perfect_even_where_objects_overlap(task, data, labels):
    assert list(score(task, DATA / data, DATA / labels).values()) == close(
        [1] * len(find_task(f"45288.4/{task}").metrics)
    )


def test_rotated_boxes_overlap_as_shapely_has_it():
    items = load_dataset(DATA / "dota-rotated", find_task("45288.4/6.1.5"), Settings()).items
    files, checked = expected("dota-rotated")["files"], 0
    for item in items:
        for region, wanted in zip(as_shape(item.reference, Scene).objects, files[f"{item.id}.txt"], strict=True):
            if wanted["valid"]:
                polygon = Polygon(np.reshape(region.corners, (4, 2)))
                moved = (affinity.translate(polygon, 3, 2), affinity.rotate(polygon, 10, "centroid"))
                found = [Region(corners=tuple(np.ravel(each.exterior.coords[:4]))) for each in moved]
                assert list(POLYGONS.overlaps(found, [region])[:, 0]) == close(
                    [wanted["iou_shifted"], wanted["iou_rotated"]]
                )
                checked += 1
    assert checked == 59


def test_tracking():
    folder, wanted = DATA / "mot-tud-campus", expected("mot-tud-campus")
    result = result_of("6.2.4", folder / "gt.txt", folder / "test.txt")
    assert result == result_of("6.2.4", folder, folder)
    for name in ("MOTA", "MOTP", "IDF1", "HOTA"):
        assert result.metrics[name.lower()].value == close(wanted["trackeval"][name])
    assert result.metrics["mota_error"].value == close(wanted["errors_over_gt"])
    assert result.totals == {"true_boxes": 359, "fp": 13, "fn": 150, "switches": 7}


@pytest.mark.parametrize("alignment", ["none", "se3", "sim3"])
def test_trajectories(alignment):
    folder = DATA / "tum-fr1-xyz"
    for name, wanted in expected("tum-fr1-xyz")["results"].items():
        result = result_of("B.2.3", folder, folder / name, alignment=alignment)
        assert result.metrics["ate"].value == close(wanted[alignment]["rmse"])
        assert result.totals["poses"] == wanted["matched_poses"]


@pytest.mark.parametrize("name", ["abstract-captions", "coco-photos"])
def test_captions(name):
    folder, wanted = DATA / name, expected(name)
    assert score("A.1.1", folder, folder)["cider"] == close(wanted["cider_d"])
    items = load_dataset(folder, find_task("45288.4/A.1.1"), Settings()).items
    stanford = json.loads((folder / "ptb_tokenised.json").read_text())
    assert {item.id: list(map(caption_tokens, item.reference)) for item in items} == stanford["references"]
    outputs = stanford["candidates"]
    groups = [[*np.atleast_1d(outputs[item.id]), *map(caption_tokens, item.reference)] for item in items]
    assert list(cider_by_item(groups)) == close([wanted["cider_d_per_image"][item.id] for item in items])


def test_image_similarity():
    folder, pairs = DATA / "image-similarity", expected("image-similarity")["pairs"]
    for name, wanted in pairs.items():
        assert score("A.2.8", folder / f"{name}.png", folder / wanted["other"]) == close(
            {
                "ssim": wanted["ssim_whole_image_grey"],
                "ssim_windowed": wanted["ssim_gaussian_grey"],
                "psnr": wanted["psnr_rgb"],
            }
        )
    assert score("A.2.8", folder, folder)["ssim"] == close(
        np.mean([each["ssim_whole_image_grey"] for each in pairs.values()])
    )
