from pathlib import Path

from engines.i18n import N_
from engines.models.hub_layout import stated_config

KIND, TITLE, DRIVER = "vision_language", N_("Local multimodal model"), "engines.models.vision_language.driver"
ORDER, IS_FOLDER, CONVERTER = 30, True, "engines.models.vision_language.converting"
MODEL_TYPES = ("idefics3", "smolvlm")
VISION_GRAPH, TOKEN_GRAPH = "vision_encoder.onnx", "embed_tokens.onnx"


def recognises(path: Path) -> bool:
    return stated_config(path).get("model_type") in MODEL_TYPES
