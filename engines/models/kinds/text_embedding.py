from pathlib import Path
from typing import Any

from engines.i18n import N_
from engines.models.hub_layout import description_kinds, has_head, hub_graphs, stated_config
from engines.models.hub_layout import files_of as files_of

KIND, TITLE, DRIVER = "text_embedding", N_("Local text encoder"), "engines.models.encoders.text"
ORDER, CONVERTER = 60, "engines.models.encoders.converting"
_FAMILIES = ("bert", "roberta", "xlm-roberta", "mpnet", "distilbert", "modernbert", "ernie", "electra", "albert")


def is_text_encoder(config: dict[str, Any]) -> bool:
    """A classifier or a tagger on the same body is not one."""
    return config.get("model_type") in _FAMILIES and has_head(config, "Model", "ForMaskedLM")


def recognises(path: Path) -> bool:
    return list(description_kinds(path).values()) == ["text"] or is_text_encoder(stated_config(path))


def hub_files(files: list[str]) -> list[str] | None:
    return hub_graphs(files, "model.onnx") if {"modules.json", "tokenizer.json"} <= set(files) else None
