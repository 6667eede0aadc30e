"""For each vision kind, two items and a mistake whose figures are worked out by hand."""

import math

import numpy as np


def scene(**fields):
    return {"objects": [{"label": "cat", **fields}], "size": [100, 100]}


def rectangle(width):
    return [0, 0, width, 0, width, 40, 0, 40]


def pose(shift):
    return scene(box=[0, 0, 50, 50], keypoints=[number for point in range(17) for number in (point + shift, point, 2)])


def tracks(*numbers):
    return [{"frame": frame, "track": number, "box": [0, 0, 9, 9]} for frame, number in enumerate(numbers, 1)]


def path(*heights):
    return {
        "times": [0, 1, 2, 3],
        "positions": [[x, y, z] for (x, y), z in zip([(0, 0), (9, 0), (9, 9), (0, 9)], heights, strict=True)],
    }


BOX, MASK, NARROW = scene(box=[0, 0, 40, 40]), scene(polygons=[rectangle(40)]), scene(polygons=[rectangle(10)])
SIGMAS = np.array([26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89]) / 1000
HALF = {"accuracy": 0.5, "top1": 0.5}
# By kind: two references, the imperfect model's output for the second, and its figures. It gets the first right.
CASES = {
    "label": ("cat", "dog", "cat", HALF),
    "behaviour": ("fall", "normal", "fall", HALF | {"false_alarm_rate": 1, "miss_rate": 0}),
    "short_text": ("left of", "above", "below", HALF),
    "phrase": ("red", "dark green", "dark blue", HALF | {"rouge_l": 0.75}),
    "boxes": (
        BOX,
        BOX,
        scene(box=[0, 0, 10, 40], score=0.5),
        {"mean_precision": 0.5, "recall": 0.5, "iou": 0.625, "ap": 51 / 101, "accuracy": 1 / 3},
    ),
    "rotated_boxes": (
        scene(corners=rectangle(40)),
        scene(corners=rectangle(40)),
        scene(corners=rectangle(10)),
        {"polygon_iou": 0.625},
    ),
    "mask": (
        MASK,
        MASK,
        NARROW,
        {"pixel_accuracy": 0.94, "miou": (2000 / 3200 + 16800 / 18000) / 2, "accuracy": 0.94, "recall": 0.625},
    ),
    "instances": (MASK, MASK, NARROW, {"pixel_accuracy": 0.94, "miou": 0.625, "iou": 0.625, "recall": 0.5}),
    "interactions": (MASK, MASK, {"turns": [NARROW, NARROW, MASK]}, {"interactions": 2, "accuracy": 1}),
    "keypoints": (pose(0), pose(0), pose(5), {"oks": (1 + np.exp(-25 / (2 * 2500 * (2 * SIGMAS) ** 2)).mean()) / 2}),
    "tracks": (
        tracks(1, 1),
        tracks(1, 1),
        tracks(5, 6),
        {"mota": 0.75, "mota_error": 0.25, "idf1": 0.75, "hota": math.sqrt(0.75)},
    ),
    "intervals": (
        [{"start": 0, "end": 4}],
        [{"start": 2, "end": 6}],
        [{"start": 5, "end": 6}],
        HALF | {"time_iou": 0.625},
    ),
    "trajectory": (path(0, 0, 0, 0), path(0, 0, 0, 0), path(1, -1, 1, -1), {"ate": math.sqrt(0.5)}),
    "anomaly": (
        "异常",
        "正常",
        "异常",
        HALF | {"recognition_rate": 0.5, "false_rate": 0.5, "missed_rate": 0, "false_alarm_rate": 1},
    ),
    "identity": (
        "different",
        "same",
        {"embeddings": [[1, 0], [0, 1]]},
        {"recognition_rate": 0.5, "false_rate": 0, "missed_rate": 0.5, "miss_rate": 1},
    ),
    "measurement": ("4 m", "2 m", "约 250 厘米", {"mape": 0.125, "mae": 0.25}),
    "ocr": (
        "衡鉴实验室",
        "AB 123",
        "A8 12",
        {"recognition_rate": 0.8, "false_rate": 0.1, "missed_rate": 0.1, "cer": 0.2},
    ),
    "codes": (
        "007",
        ["690", "691", "692"],
        "690\n999",
        {"recognition_rate": 0.5, "false_rate": 0.25, "missed_rate": 0.25},
    ),
    "caption": ("a cat sits on grass", "two dogs run in snow", "nothing", {"cider": 5, "rouge_l": 0.5}),
    "likeness": ("100.png", "100.png", "50.png", {"ssim": (1 + (10_000 + 2.55**2) / (12_500 + 2.55**2)) / 2}),
}
PERFECT = {"cider": 10, "interactions": 1, "psnr": None, "response_time": None}
