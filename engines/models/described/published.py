"""The description that a publisher's own configuration implies. What cannot be followed exactly is refused."""

import ast
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from engines.errors import InputError
from engines.files import read_structured
from engines.i18n import _
from engines.models.described.description import Description
from engines.models.onnx_session import read_graph

# Families whose steps can be described. In the first group a bare size is the shorter side; in the second, a square.
_SHORTER_SIDE_FAMILIES = (
    "ConvNext",
    "CLIP",
    "Bit",
    "MobileNetV1",
    "MobileNetV2",
    "VideoMAE",
    "Detr",
    "ConditionalDetr",
)
_SQUARE_FAMILIES = ("", "ViT", "DeiT", "Beit", "Siglip", "Pvt", "Segformer", "RTDetr")
_CONVNEXT_WARPS_FROM = 384
_PILLOW_FILTERS = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")
_ULTRALYTICS_HEADS = {"detect": "boxes", "segment": "instances", "obb": "rotated_boxes", "pose": "keypoints"}

Table = dict[str, Any]


class _Size(Struct, frozen=True):
    height: int | None = None
    width: int | None = None
    shortest_edge: int | None = None
    longest_edge: int | None = None


class _Processor(Struct, frozen=True, kw_only=True):
    image_processor_type: str = ""
    feature_extractor_type: str = ""
    do_resize: bool = True
    size: int | _Size
    max_size: int | None = None
    resample: int = 2
    crop_pct: float | None = None
    do_center_crop: bool | None = None
    crop_size: int | _Size | None = None
    do_rescale: bool = True
    rescale_factor: float = 1 / 255
    do_normalize: bool = True
    image_mean: float | tuple[float, float, float] = 0.5
    image_std: float | tuple[float, float, float] = 0.5

    @property
    def family(self) -> str:
        name = self.image_processor_type or self.feature_extractor_type
        return name.partition("ImageProcessor")[0].partition("FeatureExtractor")[0]


class _Network(Struct, frozen=True):
    architectures: tuple[str, ...] = ()
    model_type: str = ""
    num_frames: int = 16
    num_queries: int = 100


def _sides(size: int | _Size | None) -> object:
    return (size.width, size.height) if isinstance(size, _Size) else size


def _resizing(config: _Processor) -> Table:
    size, crop = config.size, _sides(config.crop_size) if config.do_center_crop else None
    shorter = size.shortest_edge if isinstance(size, _Size) else size * (config.family in _SHORTER_SIDE_FAMILIES)
    if not config.do_resize:
        return {"resize": "none", "crop": crop}
    if not shorter:
        return {"resize": "stretch", "size": _sides(size), "crop": crop}
    if config.family == "ConvNext":
        if shorter >= _CONVNEXT_WARPS_FROM:
            return {"resize": "stretch", "size": shorter}
        return {"resize": "shorter_side", "size": int(shorter / (config.crop_pct or 0.875)), "crop": shorter}
    longer = size.longest_edge if isinstance(size, _Size) else config.max_size
    return {"resize": "shorter_side", "size": shorter, "longer_side": longer, "crop": crop}


def published_input(folder: Path) -> Table:
    path = folder / "preprocessor_config.json"
    config = read_structured(path, _Processor)
    if config.family not in _SHORTER_SIDE_FAMILIES + _SQUARE_FAMILIES or not 0 <= config.resample < 6:
        raise InputError(_("{path}: the preprocessing of “{name}” is not supported.", path=path, name=config.family))
    return {
        "kind": "image",
        **_resizing(config),
        "resample": _PILLOW_FILTERS[config.resample],
        "divide_by": round(1 / config.rescale_factor, 9) if config.do_rescale and config.rescale_factor else 1,
        "mean": config.image_mean if config.do_normalize else 0,
        "std": config.image_std if config.do_normalize else 1,
    }


def _checked(inputs: Table, outputs: Table, path: Path) -> Description:
    try:
        return msgspec.convert({"input": inputs, "output": outputs}, Description)
    except msgspec.ValidationError as error:
        raise InputError(_("{path}: the description cannot be used ({cause}).", path=path, cause=error)) from None


def from_transformers(folder: Path) -> Description:
    path = folder / "config.json"
    inputs, network = published_input(folder), read_structured(path, _Network)
    head = "".join(network.architectures[:1]).partition("For")[2] if network.architectures else "ImageClassification"
    outputs: Table = {"style": "classes", "classes": path.name}
    if head == "ObjectDetection":
        scores = "softmax" if network.model_type in ("detr", "table-transformer") else "sigmoid"
        most = 100 if network.model_type == "conditional_detr" else network.num_queries
        outputs |= {"style": "detr", "scores": scores, "min_score": 0, "max_objects": most}
    elif head == "SemanticSegmentation":
        outputs |= {"style": "segments"}
    elif head == "VideoClassification":
        inputs |= {"kind": "clip", "frames": network.num_frames, "layout": "TCHW"}
    elif not head.startswith("ImageClassification"):
        message = _(
            "{path}: what a “{name}” model gives cannot be inferred. Describe it with `hengjian models describe`.",
            path=path,
            name=network.architectures[0],
        )
        raise InputError(message)
    return _checked(inputs, outputs, path)


def from_ultralytics(graph: Path) -> Description | None:
    """Ultralytics' exporter writes its settings into the ONNX file, as Python literals."""
    notes = {entry.key: entry.value for entry in read_graph(graph).metadata_props}
    task = notes.get("task")
    if task not in (*_ULTRALYTICS_HEADS, "classify") or "RT-DETR" in notes.get("description", "").upper():
        return None
    try:
        values = {key: ast.literal_eval(notes[key]) for key in ("names", "imgsz", "kpt_shape", "args") if key in notes}
        classes, (height, width) = [values["names"][number] for number in range(len(values["names"]))], values["imgsz"]
        is_final = notes.get("end2end") == "True" or values.get("args", {}).get("nms")
    except (ValueError, SyntaxError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    inputs: Table = {"kind": "image", "divide_by": 255, "mean": 0, "std": 1}
    if task == "classify":
        inputs |= {"resize": "shorter_side", "size": min(width, height), "crop": (width, height)}
        return _checked(inputs, {"style": "classes", "classes": classes}, graph)
    outputs = {
        "style": "yolo",
        "classes": classes,
        "head": _ULTRALYTICS_HEADS[task],
        "rows": "final" if is_final else "class_scores",
        "keypoints": values.get("kpt_shape", (17, 3)),
    }
    return _checked(inputs | {"resize": "letterbox", "size": (width, height), "resample": "opencv"}, outputs, graph)
