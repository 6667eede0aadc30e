"""Exporting transformers' image models to ONNX. It needs the convert extra."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import msgspec
import torch
import transformers
from PIL import Image

from engines.files import read_structured
from engines.models.described.description import ClassScores, Detr, Segments
from engines.models.described.preprocessing import fitted
from engines.models.described.published import from_transformers

_HEADS: dict[type, tuple[str, list[str]]] = {
    ClassScores: ("AutoModelForImageClassification", ["logits"]),
    Detr: ("AutoModelForObjectDetection", ["logits", "pred_boxes"]),
    Segments: ("AutoModelForSemanticSegmentation", ["logits"]),
}
_SAFELY = {"use_safetensors": True, "trust_remote_code": False}
# From timm's names for a ResNet's weights to those of transformers' own ResNet, in this order.
_RESNET_NAMES: list[tuple[str, Any]] = [
    (r"^(conv|bn)1", r"embedder.embedder.\1"),
    (r"^layer(\d)", lambda found: f"encoder.stages.{int(found[1]) - 1}.layers"),
    (r"\.(conv|bn)(\d)", lambda found: f".layer.{int(found[2]) - 1}.{found[1]}"),
    (r"\.downsample\.0", ".shortcut.conv"),
    (r"\.downsample\.1", ".shortcut.bn"),
    (r"\.conv\.", ".convolution."),
    (r"\.bn\.", ".normalization."),
]
_RESNET_DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}


def _renamed(key: str) -> str:
    prefix, backbone, name = key.partition("backbone.conv_encoder.model.")
    for pattern, replacement in _RESNET_NAMES:
        name = re.sub(pattern, replacement, name)
    return prefix + backbone + name


def _without_timm(folder: Path, scratch: Path) -> Path:
    """DETR is published with timm's ResNet. transformers' own is the same network under other names."""
    from safetensors.torch import load_file, save_file

    config = read_structured(folder / "config.json", dict[str, Any])
    depths = _RESNET_DEPTHS.get(config.get("backbone") or "")
    if not depths or config.get("dilation") or config.get("backbone_config"):
        return folder
    backbone = {"model_type": "resnet", "depths": depths, "out_features": ["stage4"]}
    config |= {"backbone": None, "use_timm_backbone": False, "backbone_config": backbone}
    (scratch / "config.json").write_bytes(msgspec.json.encode(config))
    weights = load_file(folder / "model.safetensors")
    save_file({_renamed(key): value for key, value in weights.items()}, scratch / "model.safetensors")
    return scratch


def _loaded(loader: Any, folder: Path) -> Any:
    model, report = loader.from_pretrained(folder, output_loading_info=True, **_SAFELY)
    if report["missing_keys"]:  # They would be filled at random.
        raise ValueError(f"no weights for {min(report['missing_keys'])}")
    return model.eval()


class _Outputs(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, pixel_values: Any) -> tuple[Any, ...]:
        outputs = self.model(pixel_values=pixel_values)
        return tuple(outputs[name] for name in self.names)


def export(folder: Path, target: Path) -> None:
    """Writes `target`, a new folder."""
    description = from_transformers(folder)
    loader, outputs = _HEADS[type(description.output)]
    steps = description.input
    any_size = steps.resize in ("shorter_side", "none") and not steps.crop
    width, height = fitted(Image.new("RGB", (640, 480)), steps)[0].size
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        model = _loaded(getattr(transformers, loader), _without_timm(folder, Path(scratch)))
        program = torch.onnx.export(
            _Outputs(model, outputs).eval(),
            (torch.zeros(1, 3, height, width),),
            input_names=["pixel_values"],
            output_names=outputs,
            dynamic_shapes=({2: "height", 3: "width"},) if any_size else None,
            verbose=False,
        )
        for node in program.model.graph:
            node.metadata_props.clear()  # Stack traces would put this machine's paths into the model's hash.
        target.mkdir()
        program.save(target / "model.onnx")
    for name in ("config.json", "preprocessor_config.json"):
        shutil.copyfile(folder / name, target / name)
