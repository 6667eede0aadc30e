"""Converting speech recognisers' safetensors weights. It needs the convert extra."""

from pathlib import Path
from typing import Any

from engines.files import read_structured
from engines.models.hub_layout import has_head
from engines.models.language.converting import convert as build


def converts(config: dict[str, Any]) -> bool:
    return has_head(config, "WhisperForConditionalGeneration", "ForCTC")


def convert(folder: Path, target: Path, precision: str) -> None:
    import torch

    from engines.models.torch_export import copy_files, export_graph, load_weights

    if read_structured(folder / "config.json", dict[str, Any]).get("model_type") == "whisper":
        build(folder, target, precision)
        copy_files(folder, target, ["generation_config.json"])
    else:
        export_graph(
            load_weights("AutoModelForCTC", folder),
            lambda model, samples: model(samples).logits,
            {"input_values": torch.zeros(1, 16000)},
            ["logits"],
            target / "model.onnx",
            {1: "samples"},
        )
        copy_files(folder, target, ["vocab.json", "added_tokens.json", "tokenizer_config.json"])
    copy_files(folder, target, ["config.json", "preprocessor_config.json"])
