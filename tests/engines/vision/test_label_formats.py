"""Labels and outputs as users really have them."""

import numpy as np
import pytest
from PIL import Image

from engines.datasets.loading import load_dataset
from engines.errors import InputError
from engines.settings import Settings
from engines.standards.catalogue import find_task
from tests.support.vision import result_of, score, write


def picture(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.array(pixels, np.uint8)).save(path)
    return path


def block(rows, value=255):
    pixels = np.zeros((10, 10))
    pixels[:rows] = value
    return pixels


def voc(name="行人", right=50):
    box = f"<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>{right}</xmax><ymax>60</ymax></bndbox>"
    size = "<size><width>200</width><height>100</height></size>"
    body = f"<annotation>{size}<object><name>{name}</name>{box}</object></annotation>"
    return f'<?xml version="1.0" encoding="utf-8"?>{body}'


@pytest.fixture
def truth(tmp_path):
    return write(tmp_path / "labels-xml" / "街道.xml", voc()).parent


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content", "settings"),
    [
        ("街道.xml", voc(right=40), {}),
        ("街道.txt", "行人 0.9 10 20 40 60\r\n\r\n", {"box_format": "xyxy"}),
        ("街道.txt", "行人 10 20 30 40 0.9", {"box_format": "XYWH"}),
        ("街道.txt", "1,0.9,25,40,30,40", {"box_format": "cxcywh", "classes": "车，行人"}),
        ("街道.txt", "行人 0.125 0.4 0.15 0.4 0.9", {"box_format": "yolo"}),
        ("街道.txt", "行人 0.9 0.125 0.4 0.15 0.4", {"box_format": "yolo_score_first"}),
        ("街道.txt", "imagesource:camera\n10 20 40 20 40 60 10 60 行人 0.9", {}),
        ("Task1_行人.txt", "街道 1 10 20 40 20 40 60 10 60", {}),
        (
            "boxes.csv",
            "检测结果\n文件名;类别;XMin;YMin;XMax;YMax;置信度\n\nimages\\街道.JPG;行人;１０;20,0;40;60;0,9\n合计;;10;20;40;60;",
            {},
        ),
        (
            "街道.json",
            '{"shapes": [{"label": "行人", "points": [[40, 60], [10, 20]], "shape_type": "rectangle"}], '
            '"imageWidth": 200, "imageHeight": 100}',
            {},
        ),
        (
            "results.json",
            '[{"image_id": "街道", "category_id": 0, "bbox": [10, 20, 30, 40], "score": 1}]',
            {"classes": "行人,车"},
        ),
    ],
)
def test_one_box_in_every_format_and_encoding(tmp_path, truth, name, content, settings, encoding):
    (tmp_path / "found").mkdir()
    (tmp_path / "found" / name).write_bytes(content.encode(encoding))
    assert score("6.1.4", truth, tmp_path / "found", **settings)["iou"] == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("other.xml", voc(), "“other” is not one item"),
        ("街道.xml", voc(right=5), "街道.xml: .*negative"),
        ("街道.xml", voc(right="nan"), "街道.xml: .*impossible"),
        ("街道.xml", voc()[:-5], "街道.xml: the file cannot be read"),
        ("街道.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotation>&b;</annotation>', "街道.xml: the file cannot be read"),
        ("街道.txt", "行人 0.9 10 20 40 60\n行人 0.9 10 2O 40 60", "街道.txt, row 2: .*“2O” is not a number"),
        ("街道.txt", "行人 0.9 10 20 40 60\n行人 0.9 10", "街道.txt, row 2: .*four numbers"),
        ("街道.txt", "行人 nan 10 20 40 60", "街道"),
        ("街道.txt", "行人 0.1 0.2 0.3 0.4 0.5", "yolo_score_first"),
        ("results.json", '[{"image_id": "街道", "category_id": 1, "bbox": [1, 2, 3, 4]}]', "Set classes"),
    ],
)
def test_outputs_that_cannot_be_used_are_named_with_the_cause(tmp_path, truth, name, content, cause):
    with pytest.raises(InputError, match=cause):
        score("6.1.4", truth, write(tmp_path / "found" / name, content).parent, box_format="xyxy")


def test_a_yolo_set_has_its_names_its_empty_images_and_sizes_as_a_person_sees_them(tmp_path):
    write(tmp_path / "data.yaml", "names:\n  0: car\n  1: traffic light\n")
    for split in ("train", "val"):
        write(tmp_path / "labels" / split / "a.txt", "1 0.5 0.5 0.5 0.5\n")
    picture(tmp_path / "images/val/empty.png", block(0))
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "images/val/a.jpg", exif=turned)
    first, second = load_dataset(tmp_path, find_task("45288.4/6.1.4"), Settings()).items
    assert first.reference == {"objects": ({"label": "traffic light", "box": (5, 10, 10, 20)},), "size": (20, 40)}
    assert (second.id, second.reference["objects"], len(second.media)) == ("empty", (), 1)


def test_cvat_masks_polygons_and_turned_boxes(tmp_path):
    def cvat(name, shape):
        return write(
            tmp_path / name, f'<annotations><image name="a.png" width="10" height="10">{shape}</image></annotations>'
        )

    mask = cvat("mask.xml", '<mask label="a" rle="0, 8, 4" left="2" top="2" width="4" height="3"/>')
    polygon = cvat("polygon.xml", '<polygon label="a" points="2,2;6,2;6,6;2,6"/>')
    assert score("6.1.3", mask, polygon)["iou"] == 0.5
    turned = cvat("turned.xml", '<box label="a" xtl="3" ytl="2" xbr="5" ybr="6" rotation="45"/>')
    assert score("6.1.5", turned, cvat("back.xml", '<box label="a" xtl="3" ytl="2" xbr="5" ybr="6" rotation="135"/>'))[
        "polygon_iou"
    ] == pytest.approx(1 / 3)


def test_cvat_tracks_count_frames_from_zero(tmp_path):
    boxes = "".join(
        f'<box frame="{frame}" outside="{frame // 2}" xtl="0" ytl="0" xbr="9" ybr="9"/>' for frame in range(3)
    )
    size = "<meta><original_size><width>20</width><height>20</height></original_size></meta>"
    truth = write(tmp_path / "a.xml", f'<annotations>{size}<track id="0" label="car">{boxes}</track></annotations>')
    assert score("6.2.4", truth, write(tmp_path / "found.txt", "1,4,0,0,9,9\n2,4,0,0,9,9\n"))["mota"] == 1


def test_white_is_the_foreground_of_a_black_and_white_mask_and_is_not_ignored(tmp_path):
    picture(tmp_path / "masks/a.png", block(4))
    for value in (1, 255):
        found = score("6.1.2", tmp_path / "masks", picture(tmp_path / "found/a.png", block(2, value)).parent)
        assert (found["pixel_accuracy"], found["miou"]) == pytest.approx((0.8, (0.5 + 0.75) / 2))


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [(np.zeros((5, 5)), "not of the image's size"), (np.full((10, 10, 3), (9, 0, 0)), "palette or greyscale")],
)
def test_a_mask_of_another_size_or_in_colour_is_refused(tmp_path, pixels, cause):
    with pytest.raises(InputError, match=cause):
        score("6.1.2", picture(tmp_path / "masks/a.png", block(4)), picture(tmp_path / "found/a.png", pixels))


def test_mvtec_folders_against_a_folder_of_masks(tmp_path):
    for name in ("test/good/000", "test/crack/000", "train/good/000", "found/good/000"):
        picture(tmp_path / f"{name}.png", block(0))
    picture(tmp_path / "ground_truth/crack/000_mask.png", block(4))
    picture(tmp_path / "found/crack/000.png", block(3))
    for data in (tmp_path, tmp_path / "test"):
        found = score("6.1.6", data, tmp_path / "found")
        assert (found["accuracy"], found["region_iou"]) == (1, 0.75)


def test_changes_as_folders_and_as_a_table_that_names_masks(tmp_path):
    for name, rows in (("A/1", 0), ("B/1", 0), ("label/1", 2), ("found/1", 8)):
        picture(tmp_path / f"{name}.png", block(rows))
    for data in (tmp_path, write(tmp_path / "items.csv", "id,reference\n1,label/1.png")):
        assert score("6.2.5", data, tmp_path / "found")["region_iou"] == 0.25
    assert len(load_dataset(tmp_path, find_task("45288.4/6.2.5"), Settings()).items[0].media) == 2


def test_events_in_a_table_with_clock_times_and_a_video_with_none(tmp_path):
    truth = tmp_path / "events.csv"
    truth.write_bytes(
        "事件标注\n视频,事件,开始时间,结束时间\na.mp4,摔倒,1:00,1:10\na.mp4,奔跑,0:02:00,0:02:10\nb.mp4,,,\n".encode(
            "gbk"
        )
    )
    found = write(tmp_path / "found.csv", "video,label,start (s),end (s),score\na,摔倒,62,70,0.9\n")
    figures = score("6.2.2", truth, found)
    assert [figures[name] for name in ("accuracy", "time_iou", "precision", "recall")] == pytest.approx(
        [0.5, 0.4, 1, 0.5]
    )
    assert score("45288.2/5.1.29", truth, found)["false_alarm_rate"] == 0
    with pytest.raises(InputError, match=r"row 2: .*does not end after"):
        score("6.2.2", truth, write(found, "video,label,start,end\na,摔倒,70,62\n"))


def test_kitti_poses_are_paired_in_order_and_a_lost_sequence_lowers_the_coverage(tmp_path):
    def poses(name, count, height=0):
        return write(
            tmp_path / name, "".join(f"1 0 0 {step} 0 1 0 {step**2} 0 0 1 {height}\n" for step in range(count))
        )

    poses("true/00.txt", 5), poses("true/01.txt", 5), poses("found/00.txt", 5, 2), poses("found/01.txt", 0)
    figure = result_of("B.2.3", tmp_path / "true", tmp_path / "found", alignment="none").metrics["ate"]
    assert (figure.value, figure.coverage) == (2, 0.5)
    with pytest.raises(InputError, match="it has 4 and the truth has 5"):
        score("B.2.3", tmp_path / "true", poses("found/00.txt", 4).parent)


@pytest.mark.parametrize(
    ("row", "cause"),
    [("2,1,0,0,9", "row 3: a row needs 6"), ("2,1,0,x,9,9", "row 3"), ("1,1,5,5,9,9", "two boxes in one frame")],
)
def test_a_faulty_row_of_tracks_is_named(tmp_path, row, cause):
    with pytest.raises(InputError, match=cause):
        score(
            "6.2.4",
            write(tmp_path / "gt.txt", "1,1,0,0,9,9\n"),
            write(tmp_path / "found.txt", f"frame,id,x,y,w,h\n1,1,0,0,9,9\n{row}\n"),
        )


def test_yolo_outlines_rotated_boxes_and_poses_and_rolabelimg(tmp_path):
    true = write(tmp_path / "true/a.txt", "0 0.1 0.1 0.5 0.1 0.5 0.5 0.1 0.5").parent
    found = write(tmp_path / "found/a.txt", "0 0.1 0.1 0.4 0.1 0.4 0.5 0.1 0.5 0.9").parent
    assert score("6.1.3", true, found, sizes="100x100")["iou"] == 0.75
    assert score("6.1.5", true, found, sizes="100x100")["polygon_iou"] == pytest.approx(0.75)
    box = "<robndbox><cx>30</cx><cy>20</cy><w>20</w><h>40</h><angle>1.5707963268</angle></robndbox>"
    turned = write(tmp_path / "a.xml", f"<annotation><object><name>0</name>{box}</object></annotation>")
    assert score("6.1.5", true, turned, sizes="100x100")["polygon_iou"] == pytest.approx(0.5)
    write(true / "a.txt", "0 0.5 0.5 0.2 0.2 0.5 0.5 2 0.4 0.4 0")
    write(found / "a.txt", "0 0.5 0.5 0.2 0.2 0.54 0.5 0.9 0.9 0.9 0.9 0.8")
    assert score("6.2.3", true, found, sizes="100x100", sigmas=0.1)["oks"] == pytest.approx(np.exp(-0.5))


def test_euroc_times_are_nanoseconds(tmp_path):
    rows = "".join(f"{(1403636580 + step) * 10**9},{step},0,0{',0' * 13}\n" for step in range(3))
    found = write(tmp_path / "found.txt", "".join(f"{1403636580 + step} {step} 3 0 0 0 0 1\n" for step in range(3)))
    assert score("B.2.3", write(tmp_path / "data.csv", f"#timestamp, p_x\n{rows}"), found, alignment="none")["ate"] == 3
