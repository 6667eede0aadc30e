"""From a vector for each token to one for the text, as the model's publisher does it."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.errors import InputError
from engines.files import read_structured
from engines.i18n import _
from engines.models.hub_layout import optional_config

POOLING_FILE = "1_Pooling/config.json"
_MODES = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max", "lasttoken": "lasttoken"}
# ONNX copies often leave out the pooling file, but name their original. These families each have one way.
_FAMILIES = {
    "sentence-transformers/all-": "mean",
    "sentence-transformers/paraphrase-": "mean",
    "intfloat/e5-": "mean",
    "intfloat/multilingual-e5-": "mean",
    "BAAI/bge-": "cls",
}


def read_pooling(folder: Path) -> Any:
    """Never a guess: the wrong way would give plausible, worse vectors."""
    if "Dense" in str(_modules(folder)):
        raise InputError(_("{path}: layers after pooling must be in the graph, as sentence_embedding.", path=folder))
    stated = optional_config(folder / POOLING_FILE)
    modes = [name.removeprefix("pooling_mode_") for name, on in stated.items() if "pooling_mode_" in name and on]
    modes = [_MODES.get(mode, mode) for mode in modes or filter(None, [stated.get("pooling_mode")])]
    if not stated:
        original = str(optional_config(folder / "config.json").get("_name_or_path"))
        modes = [mode for family, mode in _FAMILIES.items() if original.startswith(family)]
    if len(modes) != 1 or modes[0] not in _MODES.values():
        message = _(
            "{path}: the model does not say how its tokens are pooled. Put {example} in {file}, "
            "with mean, cls, max or lasttoken as its publisher says.",
            path=folder,
            example='{"pooling_mode": "mean"}',
            file=POOLING_FILE,
        )
        raise InputError(message)
    return modes[0]


def _modules(folder: Path) -> list[object]:
    file = folder / "modules.json"
    return read_structured(file, list[object]) if file.is_file() else []


def pooled(tokens: NDArray[np.floating], mode: str) -> NDArray[np.floating]:
    """`tokens` is one text's, without padding."""
    if mode in ("cls", "lasttoken"):
        return np.asarray(tokens[0 if mode == "cls" else -1])
    return np.asarray(tokens.mean(axis=0, dtype=np.float32) if mode == "mean" else tokens.max(axis=0))
