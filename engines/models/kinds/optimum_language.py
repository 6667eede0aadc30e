from pathlib import Path

from engines.i18n import N_
from engines.models.hub_layout import MERGED_DECODER, has_head, hub_graphs, stated_config
from engines.models.hub_layout import files_of as files_of

# The model is one graph and not its folder, which often holds quantised variants too.
KIND, TITLE, DRIVER = "optimum_language", N_("Local language model"), "engines.models.language.driver"
ORDER = 51


def recognises(path: Path) -> bool:
    return has_head(stated_config(path), "ForCausalLM", "LMHeadModel")


def hub_files(files: list[str]) -> list[str] | None:
    """Safetensors come first, since the builder's graphs run faster."""
    if "tokenizer.json" not in files or any(name.endswith(".safetensors") for name in files):
        return None
    return hub_graphs(files, MERGED_DECODER) or hub_graphs(files, "model.onnx")
