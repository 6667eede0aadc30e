from pathlib import Path
from typing import Any

from engines.i18n import N_
from engines.models.hub_layout import has_head, hub_graphs, stated_config

KIND, TITLE, DRIVER = "text_embedding", N_("Local text encoder"), "engines.models.text_embedding.driver"
ORDER, CONVERTER = 60, "engines.models.text_embedding.converting"
_FAMILIES = ("bert", "roberta", "xlm-roberta", "mpnet", "distilbert", "modernbert", "ernie", "electra", "albert")


def is_text_encoder(config: dict[str, Any]) -> bool:
    """A classifier or a tagger on the same body is not one."""
    return config.get("model_type") in _FAMILIES and has_head(config, "Model", "ForMaskedLM")


def recognises(path: Path) -> bool:
    return is_text_encoder(stated_config(path))


def hub_files(files: list[str]) -> list[str] | None:
    return hub_graphs(files, "model.onnx") if {"modules.json", "tokenizer.json"} <= set(files) else None
