"""Converting text encoders' safetensors weights. It needs the convert extra."""

from pathlib import Path
from typing import Any

from engines.models.kinds.text_embedding import is_text_encoder


def converts(config: dict[str, Any]) -> bool:
    return is_text_encoder(config)


def convert(folder: Path, target: Path, _precision: str) -> None:
    import torch
    from transformers import AutoTokenizer

    from engines.models.torch_export import copy_files, export_graph, load_weights

    export_graph(
        load_weights("AutoModel", folder),
        lambda model, tokens, mask: model(input_ids=tokens, attention_mask=mask).last_hidden_state,
        {name: torch.ones(2, 8, dtype=torch.int64) for name in ("input_ids", "attention_mask")},
        ["last_hidden_state"],
        target / "model.onnx",
        {0: "texts", 1: "tokens"},
    )
    copy_files(folder, target, ["*config*.json", "tokenizer.json", "modules.json", "*_Pooling/config.json"])
    if not (target / "tokenizer.json").is_file():  # Older models have only vocab.txt.
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
