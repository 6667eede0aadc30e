"""A form for a model that nothing describes."""

from pathlib import Path
from typing import Any

import msgspec

from engines.errors import InputError
from engines.i18n import N_, _
from engines.models.onnx_session import read_graph

_IMAGENET = {
    "kind": "image",
    "resize": "stretch",
    "divide_by": 255,
    "mean": [0.485, 0.456, 0.406],
    "std": [0.229, 0.224, 0.225],
}
_LETTERBOX = {"kind": "image", "resize": "letterbox", "resample": "opencv", "divide_by": 255, "mean": 0, "std": 1}
_NAMES = {"classes": "classes.txt"}
_YOLO = {"style": "yolo", **_NAMES, "rows": "class_scores"}

# By name: its title, and the values that such models usually have.
FORMS: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {
    "classes": (N_("Image classes"), _IMAGENET, {"style": "classes", **_NAMES}),
    "clip": (N_("Video classes"), _IMAGENET | {"kind": "clip", "frames": 16}, {"style": "classes", **_NAMES}),
    "detr": (N_("DETR boxes"), _IMAGENET, {"style": "detr", **_NAMES, "scores": "softmax"}),
    "yolo": (N_("YOLO boxes"), _LETTERBOX, _YOLO),
    "yolo-instances": (N_("YOLO instance masks"), _LETTERBOX, _YOLO | {"head": "instances"}),
    "yolo-rotated": (N_("YOLO rotated boxes"), _LETTERBOX, _YOLO | {"head": "rotated_boxes"}),
    "yolo-pose": (N_("YOLO poses"), _LETTERBOX, _YOLO | {"head": "keypoints", "keypoints": [17, 3]}),
    "listed": (
        N_("Lists of boxes, classes and scores"),
        _IMAGENET | {"mean": 0, "std": 1},
        {"style": "listed", **_NAMES, "masks": False},
    ),
    "segments": (N_("Semantic masks"), _IMAGENET, {"style": "segments", **_NAMES}),
    "heatmaps": (N_("Keypoint heatmaps"), _IMAGENET, {"style": "heatmaps", "classes": ["person"]}),
    "anomaly": (N_("Anomaly maps"), _IMAGENET, {"style": "anomaly", "threshold": 0.5}),
    "embedding": (N_("Embeddings"), _IMAGENET, {"style": "embedding"}),
}


def _shape(port: Any) -> list[int]:
    """0 for a size that is left open."""
    return [axis.dim_value for axis in port.type.tensor_type.shape.dim]


def ports_of(path: Path) -> list[str]:
    """The graph's inputs and outputs with their shapes, for a person to compare with the description."""
    graph = read_graph(path).graph
    weights = {tensor.name for tensor in graph.initializer}
    return [
        f"{side} {port.name}: {' × '.join(str(size or '?') for size in _shape(port)) or '?'}"
        for side, ports in (("→", graph.input), ("←", graph.output))
        for port in ports
        if port.name not in weights
    ]


def blank_description(path: Path, style: str) -> str:
    if style not in FORMS:
        raise InputError(_("There is no style “{name}”. The styles are: {names}.", name=style, names=", ".join(FORMS)))
    _title, inputs, outputs = FORMS[style]
    shape = next(map(_shape, read_graph(path).graph.input), [])
    height, width = [0, 0, *(shape[:-1] if shape[-1:] in ([1], [3]) else shape)][-2:]
    sized = inputs | {"size": [width or 640, height or 640], "channels": "RGB"}
    return msgspec.toml.encode({"input": sized, "output": outputs}).decode()
