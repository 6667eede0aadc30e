"""The parts of onnxruntime-genai's genai_config.json that decoding needs."""

from pathlib import Path

from msgspec import Struct

from engines.files import read_structured


class InputNames(Struct, frozen=True):
    input_ids: str = "input_ids"
    attention_mask: str = "attention_mask"
    position_ids: str = "position_ids"
    past_key_names: str = "past_key_values.%d.key"
    past_value_names: str = "past_key_values.%d.value"


class OutputNames(Struct, frozen=True):
    logits: str = "logits"
    present_key_names: str = "present.%d.key"
    present_value_names: str = "present.%d.value"


class DecoderConfig(Struct, frozen=True):
    filename: str
    head_size: int
    num_hidden_layers: int
    num_key_value_heads: int
    inputs: InputNames = InputNames()
    outputs: OutputNames = OutputNames()


class ModelConfig(Struct, frozen=True):
    context_length: int
    eos_token_id: int | list[int]
    decoder: DecoderConfig


class SearchConfig(Struct, frozen=True):
    past_present_share_buffer: bool = False


class GenaiConfig(Struct, frozen=True):
    model: ModelConfig
    search: SearchConfig = SearchConfig()

    @property
    def end_tokens(self) -> frozenset[int]:
        ends = self.model.eos_token_id
        return frozenset(ends if isinstance(ends, list) else [ends])


def read_config(folder: Path) -> GenaiConfig:
    return read_structured(folder / "genai_config.json", GenaiConfig)
